//! Real settings, with losses of many shapes.

use std::f64::consts::TAU;

use crate::domain::{Axis, Domain};
use crate::problem::{Problem, Task};
use crate::random::Random;
use crate::synthetic::{
    Rotation, bowl, dot, normal_noise, offsets, rotated_bowl, squared_distance, task, weights,
};

pub const PROBLEMS: &[Problem] = &[
    Problem {
        name: "valley",
        kind: "a rotated narrow valley",
        budget: 3_000,
        games: 1,
        draw: valley,
    },
    Problem {
        name: "cliff",
        kind: "the best beside disasters",
        budget: 600,
        games: 2,
        draw: cliff,
    },
    Problem {
        name: "few-games",
        kind: "60 games, 6 settings",
        budget: 60,
        games: 1,
        draw: few_games,
    },
    Problem {
        name: "sparse",
        kind: "5 of 60 settings matter",
        budget: 1_000,
        games: 5,
        draw: sparse,
    },
    Problem { name: "corner", kind: "the best on the bounds", budget: 500, games: 3, draw: corner },
    Problem { name: "steps", kind: "plateaus and steps", budget: 600, games: 2, draw: steps },
    Problem { name: "banana", kind: "a curved valley", budget: 2_000, games: 1, draw: banana },
    Problem {
        name: "ripples",
        kind: "many valleys, no noise",
        budget: 1_500,
        games: 1,
        draw: ripples,
    },
    Problem { name: "single", kind: "1 setting", budget: 200, games: 4, draw: single },
    Problem { name: "hundred", kind: "100 settings", budget: 5_000, games: 2, draw: hundred },
];

/// The noise is a hundredth of the loss, so a search can converge without end.
fn valley(random: &mut Random) -> Task {
    let (loss, offset) = (rotated_bowl(random, 8, [1.0, 1e4]), random.uniform(-20.0, 20.0));
    task(Domain::cube(Axis::UNIT, 8), loss, move |mut play| {
        offset + play.loss * play.luck.factor(0.01)
    })
}

/// The bowl's centre lies beyond a slanting edge, so the best point is on that edge.
fn cliff(random: &mut Random) -> Task {
    const BEYOND: f64 = 0.1;
    let centre = random.uniforms(5, 0.25, 0.75);
    let outward = Rotation::new(random, 5).0.remove(0);
    let loss = move |point: &[f64]| {
        let is_disaster = dot(&offsets(point, &centre), &outward) > -BEYOND;
        let slope = 10.0 * (squared_distance(point, &centre) - BEYOND * BEYOND);
        if is_disaster { 100.0 } else { slope }
    };
    task(Domain::cube(Axis::UNIT, 5), loss, normal_noise(random, 0.3))
}

/// It levels off far from the best, so that it is no exact quadratic.
fn few_games(random: &mut Random) -> Task {
    let bowl = rotated_bowl(random, 6, [0.5, 4.0]);
    let loss = move |point: &[f64]| bowl(point).ln_1p();
    task(Domain::cube(Axis::UNIT, 6), loss, normal_noise(random, 0.03))
}

fn sparse(random: &mut Random) -> Task {
    let (bowl, order) = (rotated_bowl(random, 5, [3.0, 12.0]), random.shuffled(0..60));
    let loss = move |point: &[f64]| bowl(&[0, 1, 2, 3, 4].map(|index| point[order[index]]));
    task(Domain::cube(Axis::UNIT, 60), loss, normal_noise(random, 0.5))
}

/// Five of the eight settings would be better still beyond an end.
fn corner(random: &mut Random) -> Task {
    let mut centre = random.uniforms(3, 0.2, 0.8);
    centre.extend((0..5).map(|_| 0.5 + random.sign() * random.uniform(0.6, 1.0)));
    let centre = random.shuffled(centre);
    let best: Vec<_> = centre.iter().map(|x| x.clamp(0.0, 1.0)).collect();
    let bowl = bowl(centre, weights(random, 8, 1.0, 4.0));
    let loss = move |point: &[f64]| bowl(point) - bowl(&best);
    task(Domain::cube(Axis::UNIT, 8), loss, normal_noise(random, 0.5))
}

fn steps(random: &mut Random) -> Task {
    let (centre, heights) = (random.uniforms(6, 0.1, 0.9), weights(random, 6, 0.3, 1.5));
    let loss = move |point: &[f64]| {
        let steps = offsets(point, &centre).into_iter().map(|it| (7.0 * it).round().abs().min(3.0));
        dot(&steps.collect::<Vec<_>>(), &heights)
    };
    task(Domain::cube(Axis::UNIT, 6), loss, normal_noise(random, 0.4))
}

/// Rosenbrock's function, rotated.
fn banana(random: &mut Random) -> Task {
    let (centre, rotation) = (random.uniforms(4, 0.25, 0.75), Rotation::new(random, 4));
    let loss = move |point: &[f64]| {
        let turned = rotation.apply(&offsets(point, &centre));
        let z: Vec<_> = turned.iter().map(|it| 1.0 + 4.0 * it).collect();
        z.windows(2).map(|z| 100.0 * (z[1] - z[0] * z[0]).powi(2) + (1.0 - z[0]).powi(2)).sum()
    };
    task(Domain::cube(Axis::UNIT, 4), loss, normal_noise(random, 0.1))
}

/// Rastrigin's function, rotated, with six valleys across each range.
fn ripples(random: &mut Random) -> Task {
    let (centre, rotation) = (random.uniforms(4, 0.2, 0.8), Rotation::new(random, 4));
    let loss = move |point: &[f64]| {
        let term = |z: f64| z * z + 3.0 * (1.0 - (TAU * z).cos());
        rotation.apply(&offsets(point, &centre)).iter().map(|it| term(6.0 * it)).sum()
    };
    task(Domain::cube(Axis::UNIT, 4), loss, normal_noise(random, 0.0))
}

/// One side is much steeper than the other.
fn single(random: &mut Random) -> Task {
    let (centre, side) = (random.uniform(0.15, 0.85), random.sign());
    let loss = move |point: &[f64]| {
        let z = 4.0 * side * (point[0] - centre);
        z.exp_m1() - z
    };
    task(Domain::cube(Axis::UNIT, 1), loss, normal_noise(random, 0.5))
}

fn hundred(random: &mut Random) -> Task {
    let bowl = bowl(random.uniforms(100, 0.15, 0.85), weights(random, 100, 0.2, 5.0));
    let loss = move |point: &[f64]| 20.0 * (bowl(point) / 20.0).ln_1p();
    task(Domain::cube(Axis::UNIT, 100), loss, normal_noise(random, 0.5))
}
