//! Times whole games on one core, and prints Markdown tables.
//!
//! `cargo bench -p uphill-scout -- paper|large|artificial` prints only that one.

#[path = "../tests/common/mod.rs"]
mod common;

use std::sync::Arc;
use std::time::Instant;

use common::{PATTERNS, STRATEGIES, maze, rooms, scattered, settings};
use uphill_game::{Game, Job, Settings, Value, play_all};
use uphill_scout::Scout;

/// Ten times the area, and ten times as long to explore it.
const LARGE: &str = "width=2530 height=1897 time_limit=8000";
/// The benchmarks' largest size, with time in proportion.
const SIDE: usize = 1024;
const SIDE_TIME: &str = "time_limit=1750";
/// What `uphill example scout-tune` finds.
const TUNED: &str =
    "alpha=0.4 grid=5.52 segment=1.07 feature=0.54 level1=1000 thin=false openness=-3.5 toll=0.17";

fn main() {
    let asked: Vec<_> = std::env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
    let wants = |name: &str| asked.is_empty() || asked.iter().any(|it| it == name);
    let drawn = |size| PATTERNS.map(|it| (it, format!("pattern={it} {size}"), None));
    if wants("paper") {
        table("800 × 600", 20, drawn(""));
    }
    if wants("large") {
        table("2,530 × 1,897", 3, drawn(LARGE));
    }
    if wants("artificial") {
        let maps = [
            ("no obstacles", scattered(SIDE, 0)),
            ("10% obstacles", scattered(SIDE, 10)),
            ("35% obstacles", scattered(SIDE, 35)),
            ("rooms of 8", rooms(SIDE, 8)),
            ("rooms of 64", rooms(SIDE, 64)),
            ("maze, 1 wide", maze(SIDE, 1)),
            ("maze, 32 wide", maze(SIDE, 32)),
        ];
        table("1,024 × 1,024", 2, maps.map(|(name, text)| (name, SIDE_TIME.into(), Some(text))));
    }
}

/// A row is a name, settings, and perhaps a map.
fn table<const N: usize>(title: &str, games: u64, rows: [(&str, String, Option<String>); N]) {
    println!("\nMilliseconds a game: the mean (the slowest) of {games}, and how many finished\n");
    println!("| {title} | {} | tuned |\n|{}", STRATEGIES.join(" | "), " --- |".repeat(6));
    for (name, words, map) in rows {
        let files = Vec::from_iter(map.as_deref().map(|text| ("map", text)));
        let columns = STRATEGIES.iter().map(|it| format!("strategy={it}")).chain([TUNED.into()]);
        let cells = Vec::from_iter(
            columns.map(|it| time(settings(&format!("{words} {it}"), &files), games)),
        );
        println!("| {name} | {} |", cells.join(" | "));
    }
}

fn time(settings: Settings, games: u64) -> String {
    let (game, settings) = (Scout::new(), Arc::new(settings));
    // This reads the map, which a process does once.
    game.check(&settings).expect("the settings are good");
    let (mut times, mut finished, mut began) = (Vec::new(), 0, Instant::now());
    for outcomes in
        play_all(game.engine(), (0..games).map(|seed| Job::new(Arc::clone(&settings), seed)))
    {
        times.push(1e3 * began.elapsed().as_secs_f64());
        finished +=
            u32::from(outcomes.expect("the game is played").values.contains(&Value::Bool(true)));
        began = Instant::now();
    }
    let (mean, slowest) =
        (times.iter().sum::<f64>() / games as f64, times.into_iter().fold(0.0, f64::max));
    format!("{mean:.0} ({slowest:.0}), {finished}")
}
