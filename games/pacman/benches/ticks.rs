//! Times a tick on one core, and prints a Markdown table.
//!
//! `cargo bench -p uphill-pacman -- COMMAND…` also times a peer, in turns with our own runs. The
//! command gets `PATH|EUCLID|MANHATTAN GAMES POWER GHOST EDIBLE PILL JUNCTION` as further
//! arguments, and must print `ns/tick=N`. `UPHILL_ENGINE` chooses the engine.

use std::env;
use std::error::Error;
use std::hint::black_box;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Instant;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use uphill_game::{Game, Settings, play_all};
use uphill_pacman::Pacman;

type Fallible<T> = Result<T, Box<dyn Error>>;

/// Every figure is the best of this many runs.
const ROUNDS: usize = 5;
const PEER_GAMES: &str = "300";
/// As in a search, the settings change after this many games.
const GAMES_PER_SETTING: u64 = 10;

/// A metric, the peer's name for it, and the thesis's best weights.
const METRICS: [(&str, &str, [&str; 5]); 3] = [
    ("path", "PATH", ["109", "382", "400", "10", "2"]),
    ("euclidean", "EUCLID", ["279", "106", "292", "26", "2"]),
    ("manhattan", "MANHATTAN", ["43", "123", "273", "33", "2"]),
];
const WEIGHTS: [&str; 5] = ["power", "ghost", "edible", "pill", "junction"];

/// A row's name, its number of games, and its changes to the thesis's weights. `a..b` is drawn.
const CASES: [(&str, u64, &[&str]); 13] = [
    ("the thesis's weights", 5000, &[]),
    ("random weights", 5000, &[RANDOM]),
    ("random, `ghosts=aggressive`", 3000, &[RANDOM, "ghosts=aggressive"]),
    ("random, `ghosts=random`", 2000, &[RANDOM, "ghosts=random"]),
    ("random, `ghosts=legacy`", 3000, &[RANDOM, "ghosts=legacy"]),
    ("random, `ghosts=legacy2`", 3000, &[RANDOM, "ghosts=legacy2"]),
    ("random, `radius`, `lure` and `blink` too", 3000, &[RANDOM, COUNTS]),
    ("any legal weights", 5000, &[LEGAL]),
    ("standing at junctions", 5000, &["power=0 ghost=0 edible=0 pill=0 junction=4 radius=250"]),
    ("a tie at every move", 10_000, &["power=0 ghost=0 edible=0 pill=0 junction=0"]),
    ("one game alone", 1, &[]),
    ("`agent=nearest`", 500, &["agent=nearest"]),
    ("`agent=starter`", 500, &["agent=starter"]),
];
const RANDOM: &str = "power=1..400 ghost=1..400 edible=1..400 pill=1..40 junction=0..4";
const COUNTS: &str = "radius=0..250 lure=0..4 blink=0..200";
const LEGAL: &str = "power=-10000..10000 ghost=-10000..10000 edible=-10000..10000 \
    pill=-10000..10000 junction=-10000..10000";

fn main() -> Fallible<()> {
    let (flags, peer): (Vec<_>, Vec<_>) = env::args().skip(1).partition(|arg| arg == "--bench");
    if flags.is_empty() {
        // `cargo test --all-targets` runs this too.
        return Ok(());
    }
    let pacman = match env::var("UPHILL_ENGINE") {
        Ok(name) => Pacman::with_engine(&name).map_err(|error| error.to_string())?,
        Err(_) => Pacman::new(),
    };

    let mut gigahertz = 0.0_f64;
    let mut ours = [[f64::INFINITY; CASES.len()]; METRICS.len()];
    let mut theirs = [f64::INFINITY; METRICS.len()];
    for round in 1..=ROUNDS {
        eprintln!("round {round} of {ROUNDS}");
        for (row, (metric, peers_metric, weights)) in METRICS.into_iter().enumerate() {
            if let [program, arguments @ ..] = &peer[..] {
                let mut command = Command::new(program);
                command.args(arguments).args([peers_metric, PEER_GAMES]).args(weights);
                theirs[row] = theirs[row].min(time_peer(command)?);
            }
            let schema = pacman.schema();
            let changes = WEIGHTS.into_iter().zip(weights).chain([("metric", metric)]);
            let base = schema.assign(schema.defaults(), changes)?;
            for (best, (_, count, changes)) in ours[row].iter_mut().zip(CASES) {
                *best = best.min(time_ours(&pacman, games(&pacman, &base, changes, count)?)?);
                gigahertz = gigahertz.max(clock_rate());
            }
        }
    }

    println!("Engine `{}`, {gigahertz:.2} GHz, best of {ROUNDS} runs.\n", pacman.engine_name());
    let columns = ["metric", "games", "ns a tick", "cycles a tick", "peer's ns a tick", "ratio"];
    let shown = if peer.is_empty() { 4 } else { 6 };
    let print = |cells: &[&str]| println!("| {} |", cells[..shown].join(" | "));
    print(&columns);
    print(&["---", "---", "--:", "--:", "--:", "--:"]);
    for (case, (name, ..)) in CASES.into_iter().enumerate() {
        for (row, (metric, ..)) in METRICS.into_iter().enumerate() {
            let (ns, peer) = (ours[row][case], theirs[row]);
            let [cycles, ratio, peer] =
                [ns * gigahertz, peer / ns, peer].map(|x| format!("{x:.0}"));
            print(&[metric, name, &format!("{ns:.1}"), &cycles, &peer, &format!("{ratio}×")]);
        }
    }
    Ok(())
}

fn games(
    pacman: &Pacman,
    base: &Settings,
    changes: &[&str],
    count: u64,
) -> Fallible<Vec<(Arc<Settings>, u64)>> {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut games = Vec::new();
    for first in (0..count).step_by(GAMES_PER_SETTING as usize) {
        let mut settings = base.clone();
        for change in changes.iter().flat_map(|words| words.split_whitespace()) {
            let (name, text) = change.split_once('=').ok_or("a change is name=value")?;
            let value = match text.split_once("..") {
                Some((min, max)) => {
                    rng.random_range(min.parse::<i64>()?..=max.parse()?).to_string()
                }
                None => text.to_owned(),
            };
            settings = pacman.schema().assign(settings, [(name, &*value)])?;
        }
        let settings = Arc::new(settings);
        let seeds = first..count.min(first + GAMES_PER_SETTING);
        games.extend(seeds.map(|seed| (Arc::clone(&settings), seed)));
    }
    Ok(games)
}

/// Nanoseconds a tick, by the wall clock.
fn time_ours(pacman: &Pacman, games: Vec<(Arc<Settings>, u64)>) -> Fallible<f64> {
    let column = pacman.schema().outcome_index("ticks")?;
    let mut ticks = 0.0;
    let start = Instant::now();
    for outcomes in play_all(pacman.engine(), games) {
        ticks += outcomes?[column].as_real().ok_or("ticks are a number")?;
    }
    Ok(start.elapsed().as_secs_f64() * 1e9 / ticks)
}

fn time_peer(mut command: Command) -> Fallible<f64> {
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.map_err(|error| format!("cannot run {command:?}: {error}"))?;
    let text = String::from_utf8_lossy(&output.stdout);
    let figure = text.split_whitespace().find_map(|word| word.strip_prefix("ns/tick="));
    Ok(figure.ok_or_else(|| format!("{command:?} printed no ns/tick"))?.parse()?)
}

/// Cycles a nanosecond, from a chain of operations that each take one and wait for the last.
fn clock_rate() -> f64 {
    const PAIRS: u32 = 5_000_000;
    let (flip, step) = black_box((3_u64, 5));
    let start = Instant::now();
    black_box((0..PAIRS).fold(black_box(0), |x: u64, _| (x ^ flip).wrapping_add(step)));
    2.0 * f64::from(PAIRS) / (start.elapsed().as_secs_f64() * 1e9)
}
