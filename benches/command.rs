//! What uphill adds to an outside simulator: `cargo bench --bench command [-- THREADS]`.
//!
//! Each figure is of a whole `uphill run`, tables and analysis included. It needs `python3`, and
//! for one row `pip install optuna`.

#[allow(dead_code, reason = "it reports no memory")]
mod common;

use std::process::{Command, Stdio};
use std::time::Instant;
use std::{fs, thread};

use common::{argument, uphill, watch};
use tempfile::TempDir;
use uphill_tables::{Field, Table, Tables};

const SERVED_GAMES: u64 = 1_000_000;
const STARTED_GAMES: u64 = 20_000;
const SLOTS: u64 = 32;

const NOTHING: &str = r#"
import json, sys
for line in sys.stdin:
    print(json.dumps({"id": json.loads(line)["id"], "score": 0}), flush=True)
"#;

/// Its fastest way: random draws, kept in memory, with no log.
const OPTUNA: &str = r#"
import optuna, time
optuna.logging.set_verbosity(optuna.logging.ERROR)
study = optuna.create_study(sampler=optuna.samplers.RandomSampler())
began = time.perf_counter()
study.optimize(lambda trial: 0, n_trials=5000)
print(f"{5000 / (time.perf_counter() - began):.0f} games/s (version {optuna.__version__})")
"#;

const SLEEPER: &str = r#"
import json, random, sys, time
for line in sys.stdin:
    game = json.loads(line)
    x, luck = game["settings"]["x"], random.Random(line)
    slept = luck.uniform(0.5, 1.5)
    time.sleep(slept)
    print(json.dumps({"id": game["id"], "score": luck.gauss(-x * x, 1), "slept": slept}), flush=True)
"#;

fn main() {
    let threads = argument(2);
    let plain = |games| format!("validate.final_games = {games}");

    let (_, seconds) = run(&python(NOTHING), &plain(SERVED_GAMES), threads);
    println!("serve, with Python: {:.0} games/s", SERVED_GAMES as f64 / seconds);

    let (_, seconds) = run(r#"run = ["/bin/echo", "0"]"#, &plain(STARTED_GAMES), threads);
    let (rate, bare) = (STARTED_GAMES as f64 / seconds, bare_rate(threads));
    println!(
        "run, with echo: {rate:.0} games/s, {:.0}% of the bare {bare:.0}",
        100.0 * rate / bare
    );

    let optuna = Command::new("python3").args(["-c", OPTUNA]).output().expect("python3");
    match String::from_utf8_lossy(&optuna.stdout).trim() {
        "" => println!("Optuna: not installed"),
        rate => println!("Optuna: {rate}"),
    }

    let race = "tune.x = { min = -3, max = 3 }\nsearch.budget = 2000";
    let (dir, seconds) = run(&python(SLEEPER), race, SLOTS);
    let busy = 100.0 * seconds_slept(&dir) / (seconds * SLOTS as f64);
    println!("one race of games that sleep 0.5 to 1.5 s: {SLOTS} slots are {busy:.0}% busy");
}

fn python(script: &str) -> String {
    format!("serve = ['python3', '-c', '''{script}''']")
}

/// A study's folder, and the seconds that it took.
fn run(command: &str, rest: &str, threads: u64) -> (TempDir, f64) {
    let dir = TempDir::new().unwrap();
    fs::write(dir.path().join("s.toml"), format!("game = 'command'\ncommand.{command}\n{rest}"))
        .unwrap();
    let arguments = ["run", "s.toml", "--out", "out", "--threads", &threads.to_string()];
    let (seconds, _) = watch(uphill().args(arguments).current_dir(&dir).spawn().unwrap());
    (dir, seconds)
}

/// Starts the same processes and reads their output, and does nothing else.
fn bare_rate(threads: u64) -> f64 {
    let start = |_| drop(Command::new("/bin/echo").arg("0").stdin(Stdio::null()).output().unwrap());
    let began = Instant::now();
    thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| (0..STARTED_GAMES / threads).for_each(start));
        }
    });
    STARTED_GAMES as f64 / began.elapsed().as_secs_f64()
}

fn seconds_slept(dir: &TempDir) -> f64 {
    let tables = Tables::open(&dir.path().join("out")).unwrap();
    let slept = Field::Outcome(tables.layout().outcomes.len() - 1);
    let mut cursor = tables.cursor(Table::Trials, &[slept]);
    let batches = cursor.read(0..tables.rows(Table::Trials));
    batches.map(|batch| batch.unwrap().reals(slept).iter().sum::<f64>()).sum()
}
