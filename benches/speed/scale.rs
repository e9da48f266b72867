//! Large jobs, each at two sizes, to show that time is in line with the work and memory is not.
//!
//! The games are the shortest that we know, so that what is left is uphill's own cost.

use std::fmt::Write;
use std::fs;

use crate::support::{Study, Usage, header, or_missing, python};

/// She eats nothing and is soon caught.
const BRIEF: &str = "game = 'pacman'\nset = { power = 0, ghost = 0, edible = 0, junction = 0 }\n";
const TUNED: &str = "tune.pill = { min = -40, max = -1 }\n";

/// Gives a study's text for a size and a number of further final games.
type Text = fn(u64, u64) -> String;

pub fn report() {
    header("job | `run` | resuming it | `analyze` | Polars");
    let studies: [(&str, u64, Text); 3] = [
        ("starts", 200_000, starts),
        ("final games", 10_000_000, finals),
        ("rows of a `table`", 1_000_000, table),
    ];
    for (what, most, text) in studies {
        for size in [most / 10, most] {
            let study = Study::new(&text(size, 0));
            if text(size, 0).contains("sets.csv") {
                fs::write(study.path("sets.csv"), sets(size)).unwrap();
            }
            let run = study.watch("run s.toml");
            // One more game makes it walk the whole journal, and write everything again.
            study.write(&text(size, 1));
            let [resumed, analyzed] = ["run s.toml", "analyze runs/s"].map(|it| study.watch(it));
            let polars = python("polars_reductions.py", study.out());
            let cells = [run, resumed, analyzed].map(cell).join(" | ");
            println!(
                "| {size} {what} | {cells} | {} |",
                or_missing(polars, |it| format!("{it:.2} s"))
            );
        }
    }

    header("`uphill play pacman --format csv`, at the default weights | time");
    for games in [100_000, 1_000_000] {
        let usage = Study::new("").watch(&format!("play pacman --format csv --games {games}"));
        println!("| {games} games | {} |", cell(usage));
    }
}

fn cell(usage: Usage) -> String {
    format!("{:.2} s, {:.0} MB", usage.seconds, usage.peak_megabytes)
}

fn starts(size: u64, more: u64) -> String {
    format!(
        "{BRIEF}{TUNED}search = {{ methods = ['random'], starts = {size}, games = 2, budget = 10 }}\n\
         validate = {{ holdout_games = 2, final_games = {} }}",
        1000 + more
    )
}

/// Two arms, so that there is a paired test.
fn finals(size: u64, more: u64) -> String {
    format!("{BRIEF}compare.pill = [-10, -5]\nvalidate.final_games = {}", size / 2 + more)
}

fn table(_: u64, more: u64) -> String {
    format!(
        "{BRIEF}{TUNED}tune.radius = {{ min = 0, max = 250 }}\n\
         search = {{ methods = ['table'], table = 'sets.csv', games = 1 }}\nvalidate.final_games = {}",
        1000 + more
    )
}

fn sets(rows: u64) -> String {
    let (mut text, mut rng) = (String::from("pill,radius\n"), fastrand::Rng::with_seed(0));
    for _ in 0..rows {
        writeln!(text, "{:.6},{}", -1.0 - 39.0 * rng.f64(), rng.u8(..=250)).unwrap();
    }
    text
}
