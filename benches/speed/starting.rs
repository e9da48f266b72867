//! Small commands, from start to exit.

use std::fs;
use std::time::Instant;

use crate::support::{Study, header, watch};

/// Each figure is the median of this many runs.
const RUNS: usize = 11;

const TEN_GAMES: &str = "game = 'pacman'\nvalidate.final_games = 10";

pub fn report() {
    header("command | time");
    let study = Study::new(TEN_GAMES);
    for name in ["quick", "thesis"] {
        let example = format!("{}/examples/{name}.toml", env!("CARGO_MANIFEST_DIR"));
        fs::copy(example, study.path(&format!("{name}.toml"))).unwrap();
    }
    let time = |words: &str| {
        let began = Instant::now();
        assert!(study.command(words).status().unwrap().success(), "{words}");
        began.elapsed().as_secs_f64()
    };
    let row = |label: &str, run: &dyn Fn() -> f64| {
        let mut times = [(); RUNS].map(|()| {
            let _ = fs::remove_dir_all(study.path("runs"));
            run()
        });
        times.sort_by(f64::total_cmp);
        println!("| {label} | {:.0} ms |", times[RUNS / 2] * 1e3);
    };
    row("`uphill play pacman`", &|| time("play pacman"));
    row("the same with `--seed 3`, a game that reaches three mazes", &|| {
        time("play pacman --seed 3")
    });
    row("`uphill check examples/thesis.toml`", &|| time("check thesis.toml"));
    row("`uphill run` of ten games, with its report", &|| time("run s.toml"));
    row("`uphill worker` for those ten games", &|| {
        let coordinator = study.command("coordinator s.toml").spawn().unwrap();
        while !study.out().join("ticket").exists() {
            std::thread::yield_now();
        }
        let seconds = time("worker runs/s/ticket");
        watch(coordinator);
        seconds
    });
    row("`uphill run examples/quick.toml`", &|| time("run quick.toml"));
}
