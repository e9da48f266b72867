//! A tick of Ms. Pac-Man on one core, in turns with a peer's.
//!
//! The command in `UPHILL_PEER` gets `PATH|EUCLID|MANHATTAN GAMES POWER GHOST EDIBLE PILL JUNCTION`
//! as further arguments, and must print `ns/tick=N`.

use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Instant;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use uphill_game::{Game, Job, Schema, play_all};
use uphill_pacman::Pacman;

use crate::support::{gigahertz, header, or_missing, play_rate};

/// Every figure is the best of this many runs.
const ROUNDS: usize = 5;
const PEER_GAMES: &str = "300";
/// As in a search, the settings change after this many games.
const GAMES_PER_SETTING: u64 = 10;

/// The peer's name for each metric, and the thesis's best weights for it.
pub const METRICS: [(&str, &str); 3] = [
    ("PATH", "metric=path power=109 ghost=382 edible=400 pill=10 junction=2"),
    ("EUCLID", "metric=euclidean power=279 ghost=106 edible=292 pill=26 junction=2"),
    ("MANHATTAN", "metric=manhattan power=43 ghost=123 edible=273 pill=33 junction=2"),
];

/// A row's name, its number of games, and its changes to the thesis's weights. `a..b` is drawn.
type Case = (&'static str, u64, &'static [&'static str]);

const CASES: [Case; 14] = [
    ("the thesis's weights", 5000, &[]),
    ("random weights", 5000, &[RANDOM]),
    ("random, `ghosts=aggressive`", 3000, &[RANDOM, "ghosts=aggressive"]),
    ("random, `ghosts=random`", 2000, &[RANDOM, "ghosts=random"]),
    ("random, `ghosts=legacy`", 3000, &[RANDOM, "ghosts=legacy"]),
    ("random, `ghosts=legacy2`", 3000, &[RANDOM, "ghosts=legacy2"]),
    ("random, `radius`, `lure` and `blink` too", 3000, &[RANDOM, COUNTS]),
    ("any legal weights", 5000, &[LEGAL]),
    ("a tie at every move", 10_000, &[ZERO]),
    ("standing at junctions", 10_000, &[ZERO, "junction=4 radius=250"]),
    ("the same, `ghosts=legacy2`", 10_000, &[ZERO, "junction=4 radius=250 ghosts=legacy2"]),
    ("`agent=nearest`", 500, &["agent=nearest"]),
    ("`agent=starter`", 500, &["agent=starter"]),
    ("one game alone", 1, &[]),
];
const ZERO: &str = "power=0 ghost=0 edible=0 pill=0 junction=0";
const RANDOM: &str = "power=1..400 ghost=1..400 edible=1..400 pill=1..40 junction=0..4";
const COUNTS: &str = "radius=0..250 lure=0..4 blink=0..200";
const LEGAL: &str = "power=-10000..10000 ghost=-10000..10000 edible=-10000..10000 \
    pill=-10000..10000 junction=-10000..10000";

/// A row's name, and what times it in nanoseconds a tick, given a metric's weights.
type Row = (String, Box<dyn Fn(&str) -> f64>);

pub fn report() {
    let rows = rows();
    let mut ours = vec![[f64::INFINITY; METRICS.len()]; rows.len()];
    let mut theirs = [None; METRICS.len()];
    for _ in 0..ROUNDS {
        for (column, (metric, weights)) in METRICS.into_iter().enumerate() {
            theirs[column] =
                time_peer(metric, weights).map(|ns| ns.min(theirs[column].unwrap_or(ns)));
            for (best, (_, time)) in ours.iter_mut().zip(&rows) {
                best[column] = best[column].min(time(weights));
            }
        }
    }

    let clock = gigahertz();
    println!(
        "\nOn the `{}` engine. Nanoseconds, cycles, and the ratio to the peer.",
        Pacman::new().engine_name()
    );
    header("games | `path` | `euclidean` | `manhattan`");
    println!(
        "| the peer | {} |",
        theirs.map(|it| or_missing(it, |ns| format!("{ns:.0} ns"))).join(" | ")
    );
    for ((name, _), times) in rows.iter().zip(ours) {
        let cell = |(ns, peer): (&f64, Option<f64>)| {
            let ratio = peer.map_or(String::new(), |peer| format!(", {:.0}×", peer / ns));
            format!("{ns:.1} ns, {:.0}{ratio}", ns * clock)
        };
        println!("| {name} | {} |", Vec::from_iter(times.iter().zip(theirs).map(cell)).join(" | "));
    }
}

fn rows() -> Vec<Row> {
    let row = |pacman: Pacman, name: String, case: Case| -> Row {
        (name, Box::new(move |weights| time_ours(&pacman, games(pacman.schema(), weights, case))))
    };
    let played = |weights: &str| 1e9 / play_rate(&format!("{weights} --games 50000 --threads 1"));
    let mut rows: Vec<Row> = vec![("`uphill play`, the thesis's weights".into(), Box::new(played))];
    rows.extend(CASES.map(|case| row(Pacman::new(), case.0.into(), case)));
    let avx2 = Pacman::with_engine("avx2").ok().filter(|_| Pacman::new().engine_name() != "avx2");
    for (pacman, case) in avx2.iter().cycle().zip(&CASES[..2]) {
        rows.push(row(pacman.clone(), format!("{}, on `avx2`", case.0), *case));
    }
    rows
}

fn games(schema: &Schema, weights: &str, (_, count, changes): Case) -> Vec<Job> {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut games = Vec::new();
    for first in (0..count).step_by(GAMES_PER_SETTING as usize) {
        let mut settings = schema.defaults();
        for change in [weights].iter().chain(changes).flat_map(|words| words.split_whitespace()) {
            let (name, text) = change.split_once('=').unwrap();
            let value = text.split_once("..").map_or(text.to_owned(), |(min, max)| {
                rng.random_range(min.parse::<i64>().unwrap()..=max.parse().unwrap()).to_string()
            });
            settings = schema.assign(settings, [(name, &*value)]).unwrap();
        }
        let settings = Arc::new(settings);
        let seeds = first..count.min(first + GAMES_PER_SETTING);
        games.extend(seeds.map(|seed| Job::new(Arc::clone(&settings), seed)));
    }
    games
}

fn time_ours(pacman: &Pacman, games: Vec<Job>) -> f64 {
    let (column, start) = (pacman.schema().outcome_index("ticks").unwrap(), Instant::now());
    let ticks: f64 = play_all(pacman.engine(), games)
        .map(|it| it.unwrap().values[column].as_real().unwrap())
        .sum();
    start.elapsed().as_secs_f64() * 1e9 / ticks
}

fn time_peer(metric: &str, weights: &str) -> Option<f64> {
    let words = shlex::split(&std::env::var("UPHILL_PEER").ok()?).expect("a command");
    let values = weights.split(' ').skip(1).filter_map(|word| word.split('=').nth(1));
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).args([metric, PEER_GAMES]).args(values).stderr(Stdio::inherit());
    let text = String::from_utf8(command.output().expect("the peer runs").stdout).unwrap();
    let figure = text.split_whitespace().find_map(|word| word.strip_prefix("ns/tick="));
    Some(figure.expect("the peer prints ns/tick").parse().unwrap())
}
