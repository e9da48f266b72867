//! Several peaks, sharp ridges, long valleys, and weak signals that are not quadratic.

use crate::domain::{Axis, Domain};
use crate::problem::{Problem, Task};
use crate::random::Random;
use crate::synthetic::{
    Play, Rotation, bowl, normal_noise, offsets, rotated_bowl, squared_distance, task, weights,
};

pub const PROBLEMS: &[Problem] = &[
    Problem {
        name: "peaks",
        kind: "twelve peaks",
        budget: 1_000,
        games: 3,
        draw: |random| peaks(random, 4, 0.05),
    },
    Problem {
        name: "quiet-peaks",
        kind: "twelve peaks, no noise",
        budget: 4_000,
        games: 1,
        draw: |random| peaks(random, 5, 0.0),
    },
    Problem { name: "ridge", kind: "a sharp rotated ridge", budget: 3_000, games: 1, draw: ridge },
    Problem {
        name: "valley-20",
        kind: "a rotated valley, 20 settings",
        budget: 6_000,
        games: 1,
        draw: valley,
    },
    Problem {
        name: "triples",
        kind: "24 switches that interact",
        budget: 1_000,
        games: 1,
        draw: triples,
    },
    Problem {
        name: "best-baseline",
        kind: "nothing beats the baseline",
        budget: 500,
        games: 5,
        draw: |random| around_baseline(random, 8, 0.0),
    },
    Problem {
        name: "fair-baseline",
        kind: "little beats the baseline",
        budget: 500,
        games: 5,
        draw: |random| around_baseline(random, 8, 0.08),
    },
    Problem {
        name: "bell",
        kind: "a bell under heavy noise",
        budget: 10_000,
        games: 50,
        draw: bell,
    },
    Problem {
        name: "hard-instance",
        kind: "one instance outweighs the rest",
        budget: 1_000,
        games: 8,
        draw: hard_instance,
    },
    Problem {
        name: "rare-risk",
        kind: "a rare penalty that one setting invites",
        budget: 3_000,
        games: 20,
        draw: rare_risk,
    },
    Problem {
        name: "lopsided",
        kind: "lopsided, under heavy noise",
        budget: 20_000,
        games: 100,
        draw: lopsided,
    },
    Problem {
        name: "rosenbrock",
        kind: "a long curved valley, no noise",
        budget: 4_000,
        games: 1,
        draw: rosenbrock,
    },
];

fn peaks(random: &mut Random, size: usize, noise: f64) -> Task {
    let mut peak = |index: usize| {
        let height = if index == 0 { 1.0 } else { random.uniform(0.3, 0.85) };
        (height, rotated_bowl(random, size, [4.0, 30.0]))
    };
    let peaks: Vec<_> = (0..12).map(&mut peak).collect();
    let loss = move |point: &[f64]| {
        1.0 - peaks.iter().map(|(height, bowl)| height * (-bowl(point)).exp()).fold(0.0, f64::max)
    };
    task(Domain::cube(Axis::UNIT, size), loss, normal_noise(random, noise))
}

fn ridge(random: &mut Random) -> Task {
    let (centre, rotation) = (random.uniforms(6, 0.2, 0.8), Rotation::new(random, 6));
    let weights = weights(random, 6, 1.0, 30.0);
    let loss = move |point: &[f64]| {
        rotation
            .apply(&offsets(point, &centre))
            .iter()
            .zip(&weights)
            .map(|(z, w)| w * z.abs())
            .sum()
    };
    task(Domain::cube(Axis::UNIT, 6), loss, normal_noise(random, 0.0))
}

fn valley(random: &mut Random) -> Task {
    let bowl = rotated_bowl(random, 20, [1.0, 1e3]);
    let loss = move |point: &[f64]| bowl(point).powf(0.75);
    task(Domain::cube(Axis::UNIT, 20), loss, normal_noise(random, 0.0))
}

/// Each term is paid unless three switches are as in the planted best, or all opposite.
fn triples(random: &mut Random) -> Task {
    let best: Vec<_> = (0..24).map(|_| random.below(2) as f64).collect();
    let terms: Vec<_> =
        (0..30).map(|_| (random.shuffled(0..24), random.uniform(0.3, 1.0))).collect();
    let loss = move |point: &[f64]| {
        let term = |(axes, weight): &(Vec<usize>, f64)| {
            let right = axes[..3].iter().filter(|&&axis| point[axis] == best[axis]).count();
            weight * [0.4, 1.0, 1.0, 0.0][right]
        };
        terms.iter().map(term).sum()
    };
    task(Domain::cube(Axis::choice(2), 24), loss, normal_noise(random, 0.3))
}

/// The baseline is `miss` from the best in each setting.
fn around_baseline(random: &mut Random, size: usize, miss: f64) -> Task {
    let centre = random.uniforms(size, 0.2, 0.8);
    let baseline = Some(centre.iter().map(|x| x + miss * random.sign()).collect());
    let loss = bowl(centre, weights(random, size, 0.5, 5.0));
    Task { baseline, ..task(Domain::cube(Axis::UNIT, size), loss, normal_noise(random, 1.0)) }
}

fn bell(random: &mut Random) -> Task {
    let centre = random.uniforms(6, 0.15, 0.85);
    let loss = move |point: &[f64]| -(-3.0 * squared_distance(point, &centre)).exp_m1();
    task(Domain::cube(Axis::UNIT, 6), loss, normal_noise(random, 1.5))
}

/// One instance in eight costs 30 times as much as each of the others, and wants other settings.
fn hard_instance(random: &mut Random) -> Task {
    let [easy, hard] = [(); 2].map(|()| random.uniforms(3, 0.1, 0.9));
    let best: Vec<_> = easy.iter().zip(&hard).map(|(a, b)| (7.0 * a + 30.0 * b) / 37.0).collect();
    let loss = move |point: &[f64]| 37.0 / 8.0 * squared_distance(point, &best);
    let cost = move |mut play: Play| {
        let (weight, centre) =
            if play.seed.is_multiple_of(8) { (30.0, &hard) } else { (1.0, &easy) };
        weight * squared_distance(play.point, centre) + 0.02 * play.luck.normal()
    };
    Task { instances: 8, ..task(Domain::cube(Axis::UNIT, 3), loss, cost) }
}

/// The usual game is best where the first setting is 1, and the mean where it is an eighth.
fn rare_risk(random: &mut Random) -> Task {
    let centre = random.uniform(0.2, 0.8);
    let loss = move |x: &[f64]| 4.0 * (x[0] - 0.125).powi(2) + (x[1] - centre).powi(2);
    task(Domain::cube(Axis::UNIT, 2), loss, |mut play| {
        let risk = 0.04 * play.point[0].powi(2);
        let penalty = if play.luck.chance(risk) { 100.0 } else { 0.0 };
        play.loss + penalty - 100.0 * risk + 0.05 * play.luck.normal()
    })
}

fn lopsided(random: &mut Random) -> Task {
    let (centre, rates) = (random.uniforms(10, 0.2, 0.8), random.uniforms(10, -5.0, 5.0));
    let loss = move |point: &[f64]| {
        let term = |(x, rate): (&f64, &f64)| ((rate * x).exp_m1() - rate * x) / (rate * rate);
        offsets(point, &centre).iter().zip(&rates).map(term).sum()
    };
    task(Domain::cube(Axis::UNIT, 10), loss, normal_noise(random, 1.0))
}

fn rosenbrock(random: &mut Random) -> Task {
    let centre = random.uniforms(8, 0.3, 0.7);
    let loss = move |point: &[f64]| {
        let z: Vec<_> = offsets(point, &centre).iter().map(|it| 1.0 + 6.0 * it).collect();
        z.windows(2).map(|z| 100.0 * (z[1] - z[0] * z[0]).powi(2) + (1.0 - z[0]).powi(2)).sum()
    };
    task(Domain::cube(Axis::UNIT, 8), loss, normal_noise(random, 0.0))
}
