//! The literature's test functions, moved about the unit cube, with normal noise.

use std::f64::consts::{PI, TAU};

use crate::domain::{Axis, Domain};
use crate::problem::{Problem, Task};
use crate::random::Random;
use crate::synthetic::{normal_noise, task};

pub const PROBLEMS: &[Problem] = &[
    classic("branin", "Branin, 2 settings", |random| moved(random, branin, 2, 0.1, 5.0)),
    classic("hartmann", "Hartmann, 6 settings", |random| moved(random, hartmann, 6, 0.1, 0.5)),
    classic("levy", "Levy, 10 settings", |random| moved(random, levy, 10, 0.35, 10.0)),
    classic("styblinski", "Styblinski–Tang, 20 settings", |random| {
        moved(random, styblinski_tang, 20, 0.1, 50.0)
    }),
    classic("powers", "different powers, 30 settings", |random| {
        moved(random, different_powers, 30, 0.35, 0.2)
    }),
];

const fn classic(name: &'static str, kind: &'static str, draw: fn(&mut Random) -> Task) -> Problem {
    Problem { name, kind, budget: 1_000, games: 5, draw }
}

/// `function` with its axes shuffled, mirrored at random, and each shifted by up to `shift`.
fn moved(
    random: &mut Random,
    function: fn(&[f64]) -> f64,
    size: usize,
    shift: f64,
    sd: f64,
) -> Task {
    let order = random.shuffled(0..size).into_iter();
    let moves: Vec<_> =
        order.map(|axis| (axis, random.sign(), random.uniform(-shift, shift))).collect();
    let loss = move |point: &[f64]| {
        let moved =
            moves.iter().map(|&(axis, sign, shift)| 0.5 + sign * (point[axis] - 0.5) + shift);
        function(&moved.collect::<Vec<_>>())
    };
    task(Domain::cube(Axis::UNIT, size), loss, normal_noise(random, sd))
}

/// Each coordinate's distance from the middle.
fn offsets(x: &[f64]) -> impl Iterator<Item = f64> {
    x.iter().map(|x| x - 0.5)
}

fn branin(x: &[f64]) -> f64 {
    let (a, b) = (15.0 * x[0] - 5.0, 15.0 * x[1]);
    let valley = b - 5.1 / (4.0 * PI * PI) * a * a + 5.0 / PI * a - 6.0;
    valley * valley + 10.0 * (1.0 - 1.0 / (8.0 * PI)) * (a.cos() + 1.0)
}

fn hartmann(x: &[f64]) -> f64 {
    let wells = [
        (1.0, [10.0, 3.0, 17.0, 3.5, 1.7, 8.0], [1312, 1696, 5569, 124, 8283, 5886]),
        (1.2, [0.05, 10.0, 17.0, 0.1, 8.0, 14.0], [2329, 4135, 8307, 3736, 1004, 9991]),
        (3.0, [3.0, 3.5, 1.7, 10.0, 17.0, 8.0], [2348, 1451, 3522, 2883, 3047, 6650]),
        (3.2, [17.0, 8.0, 0.05, 10.0, 0.1, 14.0], [4047, 8828, 8732, 5743, 1091, 381]),
    ];
    let depth = |(depth, weights, centre): (f64, [f64; 6], [u16; 6])| {
        let distance =
            |axis: usize| weights[axis] * (x[axis] - f64::from(centre[axis]) / 1e4).powi(2);
        depth * (-(0..6).map(distance).sum::<f64>()).exp()
    };
    3.32237 - wells.into_iter().map(depth).sum::<f64>()
}

fn levy(x: &[f64]) -> f64 {
    let w: Vec<_> = offsets(x).map(|offset| 5.0 * offset).collect();
    let (last, others) = w.split_last().unwrap();
    let term = |w: &f64| w * w * (1.0 + 10.0 * (PI * w + 1.0).sin().powi(2));
    (PI * w[0]).sin().powi(2)
        + others.iter().map(term).sum::<f64>()
        + last * last * (1.0 + (TAU * last).sin().powi(2))
}

fn styblinski_tang(x: &[f64]) -> f64 {
    let term = |x: f64| (x.powi(4) - 16.0 * x * x + 5.0 * x) / 2.0 + 39.16617;
    x.iter().map(|x| term(10.0 * x - 5.0)).sum()
}

fn different_powers(x: &[f64]) -> f64 {
    let power = |axis: usize| 2.0 + 4.0 * axis as f64 / (x.len() - 1) as f64;
    offsets(x).enumerate().map(|(axis, it)| (2.0 * it.abs()).powf(power(axis))).sum::<f64>().sqrt()
}
