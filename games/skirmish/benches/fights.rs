//! Times every pairing in both scenarios on one core, and prints a Markdown table.

use std::env;
use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use uphill_game::{Game, Job, play_all};
use uphill_skirmish::skirmish;

const BOTS: [&str; 7] =
    ["asymmetric", "symmetric", "nearest", "focus", "encircle", "kite", "chase"];
const FIGHTS: u64 = 100;
/// Every figure is the best of this many runs.
const ROUNDS: usize = 3;

fn main() -> Result<(), Box<dyn Error>> {
    if !env::args().any(|arg| arg == "--bench") {
        // `cargo test --all-targets` runs this too.
        return Ok(());
    }
    println!("Fights a second, best of {ROUNDS} runs of {FIGHTS}.\n");
    println!("| scenario | bot | {} |", BOTS.join(" | "));
    println!("| --- | --- |{}", " --: |".repeat(BOTS.len()));
    for scenario in ["dragoons", "mixed"] {
        for bot in BOTS {
            print!("| {scenario} | {bot} |");
            for opponent in BOTS {
                let changes = [("scenario", scenario), ("bot", bot), ("opponent", opponent)];
                print!(" {:.0} |", fights_a_second(changes)?);
            }
            println!();
        }
    }
    Ok(())
}

fn fights_a_second(changes: [(&str, &str); 3]) -> Result<f64, Box<dyn Error>> {
    let game = skirmish();
    let settings = Arc::new(game.schema().assign(game.schema().defaults(), changes)?);
    let mut best = 0.0_f64;
    for _ in 0..ROUNDS {
        let start = Instant::now();
        let fights = (0..FIGHTS).map(|seed| Job::new(Arc::clone(&settings), seed));
        play_all(game.engine(), fights).try_for_each(|outcomes| outcomes.map(drop))?;
        best = best.max(FIGHTS as f64 / start.elapsed().as_secs_f64());
    }
    Ok(best)
}
