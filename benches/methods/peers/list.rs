//! How each peer is set up, and how much of it is run.

use super::{Limits, Peer, Runner};
use crate::problem::Problem;

const FAST: Limits = Limits { searches: u64::MAX, games: u64::MAX, settings: usize::MAX };
/// For those that think for a second or two in each search.
const MIDDLING: Limits = Limits { searches: 9, ..FAST };
/// For those that think for many seconds, even with their trials capped.
const SLOW: Limits = Limits { searches: 5, games: 600, settings: 15 };
const SLOWEST: Limits = Limits { games: 300, ..SLOW };

pub const PEERS: &[Peer] = &[
    Peer { name: "spsa", runner: Runner::Spsa, limits: FAST },
    script("cma-es", "run_cmaes.py", FAST, |it| trial_sizes(it, 5_000, &[0.3, 1.0, 3.0])),
    script("tpe", "run_tpe.py", MIDDLING, |it| trial_sizes(it, 300, &[1.0, 3.0])),
    // It races over instances and seeds by itself.
    script("irace", "run_irace.R", MIDDLING, |it| vec![it.budget.div_ceil(1_000)]),
    script("gp", "run_gp.py", SLOW, few_trials),
    script("smac", "run_smac.py", SLOWEST, few_trials),
];

/// It looks for an optimum that is unknown, with [`LONG_BUDGETS`] times the budget.
pub const LONG_SEARCH: Peer =
    script("long", "run_cmaes.py", Limits { searches: 2, ..FAST }, |it| {
        trial_sizes(it, 5_000, &[1.0])
    });
pub const LONG_BUDGETS: u64 = 40;

const fn script(
    name: &'static str,
    file: &'static str,
    limits: Limits,
    games: fn(&Problem) -> Vec<u64>,
) -> Peer {
    Peer { name, runner: Runner::Script { file, games }, limits }
}

/// About a hundred trials at most, but a small budget is not spent on repeats to save time.
fn few_trials(problem: &Problem) -> Vec<u64> {
    trial_sizes(problem, if problem.budget <= 200 { 200 } else { 100 }, &[1.0])
}

/// Multiples of the problem's games a trial, raised so that there are at most `most_trials` and
/// each meets every instance alike.
fn trial_sizes(problem: &Problem, most_trials: u64, multiples: &[f64]) -> Vec<u64> {
    let (fewest, instances) = (problem.budget.div_ceil(most_trials), problem.task(0).instances);
    let size = |multiple: &f64| {
        let games = (multiple * problem.games as f64).round() as u64;
        games.max(fewest).next_multiple_of(instances)
    };
    let mut sizes: Vec<_> = multiples.iter().map(size).collect();
    sizes.dedup();
    sizes
}
