//! Noise that is not normal, even and independent.

use crate::domain::{Axis, Domain};
use crate::problem::{Problem, Task};
use crate::random::Random;
use crate::synthetic::{Play, bowl, effects, rotated_bowl, task, weights};

pub const PROBLEMS: &[Problem] = &[
    Problem {
        name: "running-times",
        kind: "uneven instances, mixed settings",
        budget: 1_000,
        games: 10,
        draw: running_times,
    },
    Problem {
        name: "penalty-rare",
        kind: "1e12 on 2% of games",
        budget: 400,
        games: 2,
        draw: rare_penalty,
    },
    Problem {
        name: "shared-noise",
        kind: "noise mostly from the seed",
        budget: 800,
        games: 4,
        draw: shared,
    },
    Problem {
        name: "proportional",
        kind: "noise in line with the cost",
        budget: 1_000,
        games: 4,
        draw: proportional,
    },
    Problem {
        name: "skewed",
        kind: "the best mean is not the best median",
        budget: 3_000,
        games: 20,
        draw: skewed,
    },
];

/// The instances' times span a factor of 100, and are 10 on average at the optimum.
fn running_times(random: &mut Random) -> Task {
    let axes = [
        Axis::choice(4),
        Axis::choice(3),
        Axis::log_real(1e-4, 1.0),
        Axis::log_int(1, 1024),
        Axis::int(1, 20),
        Axis::UNIT,
        Axis::UNIT,
    ];
    let effects = [4, 3].map(|count| effects(random, count, 0.1, 0.6));
    let scaled = |x: &[f64]| [x[2].log10() / 4.0, x[3].log2() / 10.0, x[4] / 20.0, x[5], x[6]];
    let best = axes.map(|axis| axis.at(random.uniform(0.15, 0.85)));
    let bowl = bowl(scaled(&best).into(), random.uniforms(5, 1.0, 3.0));
    let loss = move |point: &[f64]| {
        let chosen = effects[0][point[0] as usize] + effects[1][point[1] as usize];
        10.0 * (chosen + bowl(&scaled(point))).exp_m1()
    };
    let sizes = weights(random, 10, 1.0, 100.0);
    let mean_size = sizes.iter().sum::<f64>() / 10.0;
    let time = move |mut play: Play| {
        sizes[(play.seed % 10) as usize] / mean_size * (10.0 + play.loss) * play.luck.factor(0.4)
    };
    Task { instances: 10, ..task(Domain::new(axes), loss, time) }
}

/// The penalty has nothing to do with the settings.
fn rare_penalty(random: &mut Random) -> Task {
    let loss = bowl(random.uniforms(4, 0.2, 0.8), vec![10.0; 4]);
    task(Domain::cube(Axis::UNIT, 4), loss, |mut play| {
        if play.luck.chance(0.02) { 1e12 } else { play.loss + 0.3 * play.luck.normal() }
    })
}

/// Common seeds cancel all but a twenty-fifth of the noise.
fn shared(random: &mut Random) -> Task {
    task(Domain::cube(Axis::UNIT, 8), rotated_bowl(random, 8, [1.0, 8.0]), |mut play| {
        play.loss + 5.0 * Random::new([play.seed]).normal() + 0.2 * play.luck.normal()
    })
}

fn proportional(random: &mut Random) -> Task {
    let bowl = rotated_bowl(random, 6, [2.0, 10.0]);
    let loss = move |point: &[f64]| bowl(point).exp_m1();
    task(Domain::cube(Axis::UNIT, 6), loss, |mut play| (1.0 + play.loss) * play.luck.factor(0.3))
}

/// One setting buys a better usual game with a greater risk of a very bad one.
fn skewed(random: &mut Random) -> Task {
    const DAMAGE: f64 = 20.0;
    let (risky, is_flipped) = (random.below(4), random.chance(0.5));
    let loss = bowl(random.uniforms(4, 0.25, 0.75), vec![6.0; 4]);
    task(Domain::cube(Axis::UNIT, 4), loss, move |mut play| {
        let boldness = if is_flipped { 1.0 - play.point[risky] } else { play.point[risky] };
        let risk = 0.2 * boldness;
        let damage = if play.luck.chance(risk) { DAMAGE * play.luck.factor(0.5) } else { 0.0 };
        play.loss + damage - risk * DAMAGE + 0.3 * play.luck.normal()
    })
}
