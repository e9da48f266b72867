//! Integers, choices, wide ranges and rules.

use crate::domain::{Axis, Domain, When};
use crate::problem::{Problem, Task};
use crate::random::Random;
use crate::synthetic::{bowl, effects, normal_noise, offsets, squared_distance, task, weights};

pub const PROBLEMS: &[Problem] = &[
    Problem {
        name: "wide-large",
        kind: "1..1000, the best large",
        budget: 500,
        games: 3,
        draw: wide_large,
    },
    Problem {
        name: "wide-small",
        kind: "1..1000, the best small",
        budget: 500,
        games: 3,
        draw: wide_small,
    },
    Problem { name: "choices", kind: "20 choices of five", budget: 2_000, games: 5, draw: choices },
    Problem {
        name: "small-space-repeats",
        kind: "48 combinations, no noise",
        budget: 100,
        games: 1,
        draw: small_space,
    },
    Problem {
        name: "small-integers",
        kind: "10 integers in 0..5",
        budget: 800,
        games: 4,
        draw: small_integers,
    },
    Problem {
        name: "conditional",
        kind: "settings that apply at times",
        budget: 600,
        games: 3,
        draw: conditional,
    },
    Problem {
        name: "forbidden",
        kind: "the best on a forbidden edge",
        budget: 600,
        games: 3,
        draw: forbidden,
    },
];

/// Far from the best it is flat, at 10.
fn wide_large(random: &mut Random) -> Task {
    let centre: Vec<_> = random.uniforms(4, 600.0, 950.0).into_iter().map(f64::round).collect();
    let loss =
        move |point: &[f64]| -10.0 * (-squared_distance(point, &centre) / 350f64.powi(2)).exp_m1();
    task(Domain::cube(Axis::int(1, 1000), 4), loss, normal_noise(random, 1.0))
}

/// Ratios matter, but the user has not said `log`.
fn wide_small(random: &mut Random) -> Task {
    let logs = random.uniforms(4, 1.0, 3.7);
    let centre: Vec<_> = logs.iter().map(|log| log.exp().round().ln()).collect();
    let loss = move |point: &[f64]| {
        let logs: Vec<_> = point.iter().map(|x| x.ln()).collect();
        0.25 * squared_distance(&logs, &centre)
    };
    task(Domain::cube(Axis::int(1, 1000), 4), loss, normal_noise(random, 1.0))
}

fn choices(random: &mut Random) -> Task {
    let effects: Vec<_> = (0..20).map(|_| effects(random, 5, 0.2, 1.5)).collect();
    let loss = move |point: &[f64]| {
        point.iter().zip(&effects).map(|(&choice, effects)| effects[choice as usize]).sum()
    };
    task(Domain::cube(Axis::choice(5), 20), loss, normal_noise(random, 1.0))
}

/// No combination says anything about another.
fn small_space(random: &mut Random) -> Task {
    let losses = effects(random, 48, 10.0, 1000.0);
    let loss = move |point: &[f64]| losses[(12.0 * point[0] + 3.0 * point[1] + point[2]) as usize];
    task(Domain::new([4, 4, 3].map(Axis::choice)), loss, normal_noise(random, 0.0))
}

/// Each setting interacts with the next.
fn small_integers(random: &mut Random) -> Task {
    let centre: Vec<_> = (0..10).map(|_| random.below(6) as f64).collect();
    let bowl = bowl(centre.clone(), weights(random, 10, 0.04, 0.4));
    let loss = move |point: &[f64]| {
        let offsets = offsets(point, &centre);
        bowl(point) + offsets.windows(2).map(|it| 0.05 * (it[0] - it[1]).powi(2)).sum::<f64>()
    };
    task(Domain::cube(Axis::int(0, 5), 10), loss, normal_noise(random, 1.0))
}

/// Three algorithms with three settings each, and a rate that they share. The best algorithm is
/// the most sensitive to its settings.
fn conditional(random: &mut Random) -> Task {
    let mut axes = vec![Axis::choice(3), Axis::log_real(1e-5, 1.0)];
    axes.extend([Axis::UNIT; 9]);
    let when = (0..9).map(|index| When { setting: 2 + index, parent: 0, choice: index / 3 });
    let algorithms = random.shuffled([(0.0, 8.0), (0.4, 4.0), (0.8, 2.0)]);
    let (rates, centre) = (random.uniforms(3, -4.0, -1.0), random.uniforms(9, 0.1, 0.9));
    let loss = move |point: &[f64]| {
        let algorithm = point[0] as usize;
        let ((floor, weight), own) = (algorithms[algorithm], 3 * algorithm..3 * algorithm + 3);
        floor
            + 0.3 * (point[1].log10() - rates[algorithm]).powi(2)
            + weight * squared_distance(&point[2..][own.clone()], &centre[own])
    };
    task(Domain { when: when.collect(), ..Domain::new(axes) }, loss, normal_noise(random, 0.4))
}

/// Three of the five settings share a limit, and each would like more.
fn forbidden(random: &mut Random) -> Task {
    const WANTED: f64 = 0.15;
    let mut centre = random.uniforms(3, 0.2, 0.6);
    let limit: f64 = centre.iter().sum();
    centre.iter_mut().for_each(|share| *share += WANTED);
    centre.extend(random.uniforms(2, 0.15, 0.85));
    let loss =
        move |point: &[f64]| 6.0 * (squared_distance(point, &centre) - 3.0 * WANTED * WANTED);
    let forbid = vec![format!("x0 + x1 + x2 > {limit}")];
    task(Domain { forbid, ..Domain::cube(Axis::UNIT, 5) }, loss, normal_noise(random, 0.3))
}
