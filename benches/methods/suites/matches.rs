//! Wins, draws and losses, with small effects. The loss is in Elo.

use crate::domain::{Axis, Domain};
use crate::problem::{Problem, Task};
use crate::random::Random;
use crate::synthetic::{bowl, match_result, task, weights};

pub const PROBLEMS: &[Problem] = &[
    Problem {
        name: "elo-8",
        kind: "wins and losses, 8 settings",
        budget: 20_000,
        games: 200,
        draw: |random| engine(random, 8, 40.0),
    },
    Problem {
        name: "elo-40",
        kind: "wins and losses, 40 settings",
        budget: 60_000,
        games: 400,
        draw: |random| engine(random, 40, 10.0),
    },
    Problem {
        name: "worse-than-baseline",
        kind: "a good baseline, 30 settings",
        budget: 5_000,
        games: 50,
        draw: good_baseline,
    },
];

/// A setting that is a whole range from its best costs about `elo`. The opponent has the middles.
fn engine(random: &mut Random, size: usize, elo: f64) -> Task {
    let weight = elo / 200f64.powi(2);
    let centre = random.uniforms(size, -70.0, 70.0);
    let loss = bowl(centre, weights(random, size, 0.6 * weight, 1.6 * weight));
    let result = match_result(loss(&vec![0.0; size]));
    task(Domain::cube(Axis::real(-100.0, 100.0), size), loss, result)
}

/// The baseline is 15 Elo from the best, and a random point some hundreds.
fn good_baseline(random: &mut Random) -> Task {
    let today: Vec<_> = random.uniforms(30, 15.0, 85.0).into_iter().map(f64::round).collect();
    let best = today.iter().map(|today| today + 8.0 * random.sign()).collect();
    let loss = bowl(best, vec![0.008; 30]);
    let result = match_result(loss(&today));
    Task { baseline: Some(today), ..task(Domain::cube(Axis::int(0, 100), 30), loss, result) }
}
