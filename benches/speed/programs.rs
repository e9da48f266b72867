//! What uphill adds to an outside simulator. Each figure is of a whole `uphill run`.

use std::process::{Command, Stdio};
use std::thread;
use std::time::Instant;

use uphill_tables::{Field, Table, Tables};

use crate::support::{Study, cores, header, or_missing, python};

const SERVED_GAMES: u64 = 1_000_000;
const STARTED_GAMES: u64 = 20_000;
const SLOTS: u64 = 32;

const NOTHING: &str = r#"
import json, sys
for line in sys.stdin:
    print(json.dumps({"id": json.loads(line)["id"], "score": 0}), flush=True)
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

pub fn report() {
    let (threads, plain) = (cores() as u64, |games| format!("validate.final_games = {games}"));
    header("a simulator that does nothing | games a second");
    let (_, seconds) = run(&served(NOTHING), &plain(SERVED_GAMES), threads);
    println!("| through `serve`, in Python | {:.0} |", SERVED_GAMES as f64 / seconds);
    let optuna = or_missing(python("optuna_rate.py", "memory"), |rate| format!("{rate:.0}"));
    println!("| Optuna, with random draws, in memory, in one process | {optuna} |");
    let (_, seconds) = run(r#"run = ["/bin/echo", "0"]"#, &plain(STARTED_GAMES), threads);
    println!("| through `run`, with `echo` | {:.0} |", STARTED_GAMES as f64 / seconds);
    println!(
        "| only starting those processes and reading their output | {:.0} |",
        bare_rate(threads)
    );

    let race = "tune.x = { min = -3, max = 3 }\nsearch.budget = 2000";
    let (study, seconds) = run(&served(SLEEPER), race, SLOTS);
    let busy = 100.0 * seconds_slept(&study) / (seconds * SLOTS as f64);
    println!(
        "\nOne `race` of games that sleep for 0.5 to 1.5 s keeps {SLOTS} slots {busy:.0}% busy."
    );
}

fn served(script: &str) -> String {
    format!("serve = ['python3', '-c', '''{script}''']")
}

/// A finished study, and the seconds that it took.
fn run(command: &str, rest: &str, threads: u64) -> (Study, f64) {
    let study = Study::new(&format!("game = 'command'\ncommand.{command}\n{rest}"));
    let usage = study.watch(&format!("run s.toml --threads {threads}"));
    (study, usage.seconds)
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

fn seconds_slept(study: &Study) -> f64 {
    let tables = Tables::open(&study.out()).unwrap();
    let slept = Field::Outcome(tables.layout().outcomes.len() - 1);
    let mut cursor = tables.cursor(Table::Trials, &[slept]);
    let batches = cursor.read(0..tables.rows(Table::Trials));
    batches.map(|batch| batch.unwrap().reals(slept).iter().sum::<f64>()).sum()
}
