//! The thesis's `uphill run` against `uphill play`, in ticks a second on every core.
//!
//! `cargo bench --bench study -- STARTS` runs it with other than its 2,000 starts.

mod common;

use std::fs;
use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Instant;

use uphill_game::{Settings, Value, play_all};
use uphill_pacman::Pacman;
use uphill_study::{Catalog, Plan};
use uphill_tables::{Field, Table, Tables};

use crate::common::{argument, uphill, watch};

/// The tables keep no ticks of a search's games, so about this many evaluations are played again.
const SAMPLED_EVALUATIONS: u64 = 20_000;
const PLAY_GAMES: u64 = 100_000;

/// Each metric with the thesis's best weights for it.
const THESIS_WEIGHTS: [&str; 3] = [
    "metric=euclidean power=279 ghost=106 edible=292 pill=26",
    "metric=manhattan power=43 ghost=123 edible=273 pill=33",
    "metric=path power=109 ghost=382 edible=400 pill=10",
];

type Games = Vec<(Arc<Settings>, u64)>;

fn main() {
    let dir = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let (file, out) = (dir.path().join("thesis.toml"), dir.path().join("run"));
    let starts = format!("starts = {}", argument(2000));
    fs::write(&file, include_str!("../examples/thesis.toml").replace("starts = 2000", &starts))
        .unwrap();
    let plan = Plan::load(&file, &Catalog::new(vec![Arc::new(Pacman::new())])).unwrap();

    let (seconds, usage) =
        watch(uphill().arg("run").arg(&file).arg("--out").arg(&out).spawn().unwrap());
    let status = uphill().arg("status").arg(&out).arg("--json").stdout(Stdio::piped()).output();
    let status: serde_json::Value = serde_json::from_slice(&status.unwrap().stdout).unwrap();
    let games = status["games_done"].as_f64().unwrap();

    // Arms play about as many games each, but not as many ticks.
    let (mut sampled, mut ticks, mut engine_seconds, mut play_seconds) = (0.0, 0.0, 0.0, 0.0);
    for (arm_games, weights) in sample(&plan, &out).iter().zip(THESIS_WEIGHTS) {
        let (arm_ticks, took) = replay(&plan, arm_games);
        sampled += arm_games.len() as f64;
        ticks += arm_ticks;
        engine_seconds += took;
        play_seconds += arm_ticks / play_rate(weights);
    }
    let rate = ticks / sampled * games / seconds;
    println!("| what | figure |\n| --- | --- |");
    println!(
        "| games | {games} |\n| time | {seconds:.1} s |\n| CPU time | {:.1} s |",
        usage.cpu_seconds
    );
    println!(
        "| peak memory | {:.0} MB |\n| ticks a second | {:.1} million |",
        usage.peak_megabytes,
        rate / 1e6
    );
    println!(
        "| share of `uphill play` at the thesis's weights | {:.1}% |",
        100.0 * rate * play_seconds / ticks
    );
    println!(
        "| share of the bare engine on the study's own games | {:.1}% |",
        100.0 * rate * engine_seconds / ticks
    );
}

/// For each arm, the games of an even sample of the study's evaluations.
fn sample(plan: &Plan, out: &Path) -> Vec<Games> {
    let tables = Tables::open(out).unwrap();
    let settings = (0..plan.tuned.len()).map(Field::Setting);
    let fields: Vec<_> = [Field::Compare(0), Field::Seed].into_iter().chain(settings).collect();
    let (rows, mut cursor) =
        (tables.rows(Table::Evaluations), tables.cursor(Table::Evaluations, &fields));
    let mut arms = vec![Games::new(); plan.arms.len()];
    for row in (0..rows).step_by(rows.div_ceil(SAMPLED_EVALUATIONS) as usize) {
        let batch = cursor.read(row..row + 1).next().unwrap().unwrap();
        let values: Vec<Value> =
            fields.iter().map(|field| batch.value(*field, 0).unwrap()).collect();
        let arm = plan.arms.iter().position(|arm| arm.values[0] == values[0]).unwrap();
        let (settings, first) =
            (Arc::new(plan.settings(arm, &values[2..])), values[1].as_int().unwrap() as u64);
        arms[arm]
            .extend((first..first + plan.searches.games).map(|seed| (Arc::clone(&settings), seed)));
    }
    arms
}

/// The ticks in some games, and the seconds that engines on every core take for them.
fn replay(plan: &Plan, games: &Games) -> (f64, f64) {
    let column = plan.game.schema().outcome_index("ticks").unwrap();
    let ticks = |games: &[_]| -> f64 {
        let played = play_all(plan.game.engine(), games.iter().cloned());
        played.map(|outcomes| outcomes.unwrap()[column].as_real().unwrap()).sum()
    };
    // The engine builds its tables on first use.
    ticks(&games[..games.len().min(2000)]);
    let threads = std::thread::available_parallelism().unwrap().get();
    let timed = |thread| {
        let own: Games =
            games.chunks(10).skip(thread).step_by(threads).flatten().cloned().collect();
        let began = Instant::now();
        (ticks(&own), began.elapsed().as_secs_f64() / threads as f64)
    };
    std::thread::scope(|scope| {
        let shares: Vec<_> =
            (0..threads).map(|thread| scope.spawn(move || timed(thread))).collect();
        shares
            .into_iter()
            .map(|share| share.join().unwrap())
            .fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1))
    })
}

fn play_rate(weights: &str) -> f64 {
    let (mut play, began) = (uphill(), Instant::now());
    play.args(["play", "pacman", "--format", "csv", "--games", &PLAY_GAMES.to_string()]);
    let csv = play.args(weights.split(' ')).stdout(Stdio::piped()).output().unwrap().stdout;
    let seconds = began.elapsed().as_secs_f64();
    let ticks = |line: &str| line.split(',').nth(2).unwrap().parse::<f64>().unwrap();
    String::from_utf8(csv).unwrap().lines().skip(1).map(ticks).sum::<f64>() / seconds
}
