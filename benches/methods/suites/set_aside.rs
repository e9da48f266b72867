//! Problems that no method may be developed on. They are run once, when it is finished.

use crate::domain::{Axis, Domain};
use crate::problem::{Problem, Task};
use crate::random::Random;
use crate::synthetic::{
    Play, Rotation, bowl, dot, effects, match_result, normal_noise, offsets, rotated_bowl,
    squared_distance, task, weights,
};

pub const PROBLEMS: &[Problem] = &[
    problem("elo-coupled", "wins and losses, 16 that interact", 30_000, 200, coupled_engine),
    problem("success-rate", "yes or no, mostly no", 4_000, 20, success_rate),
    problem("creases", "a rotated valley with sharp creases", 1_500, 1, creases),
    problem("decoy", "a broad valley and a deeper narrow one", 800, 2, decoy),
    problem("training", "a learning rate that can diverge", 120, 1, training),
    problem("staffing", "counts, 3 integers", 400, 4, staffing),
    problem("switches", "30 switches that interact", 1_500, 3, switches),
    problem("many-names", "a choice of 60, and a number", 1_200, 4, many_names),
    problem("subspace", "3 directions matter in 25 settings", 700, 2, subspace),
    problem("timeouts", "running times with a cutoff", 1_400, 7, timeouts),
    problem("wild-noise", "heavy tails, widest at the best", 2_500, 8, wild_noise),
    problem("thresholds", "4 settings that must be in order", 400, 2, thresholds),
    problem("calibration", "15 settings, no noise", 2_500, 1, calibration),
    problem("thirty-games", "30 games, 3 settings", 30, 1, thirty_games),
    problem("baseline-near", "a baseline that is nearly best", 2_000, 20, near_baseline),
    problem("baseline-poor", "a poor baseline, mixed settings", 600, 3, poor_baseline),
    problem("baseline-few", "a fair baseline, 80 games", 80, 1, brief_baseline),
];

const fn problem(
    name: &'static str,
    kind: &'static str,
    budget: u64,
    games: u64,
    draw: fn(&mut Random) -> Task,
) -> Problem {
    Problem { name, kind, budget, games, draw }
}

/// The loss levels off, and the opponent is 30 Elo below the best.
fn coupled_engine(random: &mut Random) -> Task {
    let bowl = rotated_bowl(random, 16, [8.0, 150.0]);
    let loss = move |point: &[f64]| {
        let places: Vec<_> = point.iter().map(|x| x / 300.0).collect();
        100.0 * (bowl(&places) / 100.0).ln_1p()
    };
    task(Domain::cube(Axis::int(0, 300), 16), loss, match_result(30.0))
}

fn success_rate(random: &mut Random) -> Task {
    const BEST_RATE: f64 = 0.4;
    let bowl = rotated_bowl(random, 5, [2.0, 12.0]);
    let loss = move |point: &[f64]| -0.37 * (-bowl(point)).exp_m1();
    task(Domain::cube(Axis::UNIT, 5), loss, |mut play| {
        -f64::from(play.luck.chance(BEST_RATE - play.loss))
    })
}

fn creases(random: &mut Random) -> Task {
    let (centre, rotation) = (random.uniforms(7, 0.15, 0.85), Rotation::new(random, 7));
    let slopes = weights(random, 7, 1.0, 20.0);
    let loss = move |point: &[f64]| {
        let turned = rotation.apply(&offsets(point, &centre));
        turned.iter().zip(&slopes).map(|(z, slope)| slope * z.abs()).sum()
    };
    task(Domain::cube(Axis::UNIT, 7), loss, normal_noise(random, 0.05))
}

fn decoy(random: &mut Random) -> Task {
    let sides: Vec<_> = (0..3).map(|_| random.sign()).collect();
    let [best, decoy] = [1.0, -1.0].map(|way| -> Vec<_> {
        sides.iter().map(|side| 0.5 + way * side * random.uniform(0.1, 0.35)).collect()
    });
    let loss = move |point: &[f64]| {
        let narrow = -3.0 * (-squared_distance(point, &best) / 0.05).exp_m1();
        narrow.min(1.0 + 2.0 * squared_distance(point, &decoy))
    };
    task(Domain::cube(Axis::UNIT, 3), loss, normal_noise(random, 0.25))
}

/// The best rate grows with the batch, and five times that rate diverges.
fn training(random: &mut Random) -> Task {
    let axes = [
        Axis::log_real(1e-6, 1.0),
        Axis::log_int(8, 1024),
        Axis::log_real(1e-7, 0.1),
        Axis::real(0.0, 0.8),
        Axis::int(1, 8),
        Axis::choice(3),
    ];
    let best = axes.map(|axis| axis.at(random.uniform(0.2, 0.8)));
    let effects = effects(random, 3, 0.03, 0.15);
    let loss = move |x: &[f64]| {
        let batch = (x[1] / best[1]).log10();
        let rate = (x[0] / best[0]).log10() - 0.5 * batch;
        let decay = (x[2] / best[2]).log10();
        let excess = 0.2 * rate.powi(2)
            + 0.05 * batch.powi(2)
            + if decay > 0.0 { 0.04 } else { 0.004 } * decay.powi(2)
            + 0.6 * (x[3] - best[3]).powi(2)
            + 0.08 * (x[4] / best[4]).ln().powi(2)
            + effects[x[5] as usize];
        if rate > 0.7 { 2.0 } else { 2.0 * (excess / 2.0).tanh() }
    };
    task(Domain::new(axes), loss, |mut play| (0.3 + play.loss) * play.luck.factor(0.04))
}

/// Too few cost far more than too many. The cost is a Poisson count.
fn staffing(random: &mut Random) -> Task {
    let needed: Vec<_> = (0..3).map(|_| 6.0 + random.below(28) as f64).collect();
    let loss = move |point: &[f64]| {
        let cost = |spare: f64| if spare < 0.0 { 1.5 * (-spare).powf(1.2) } else { 0.3 * spare };
        offsets(point, &needed).into_iter().map(cost).sum()
    };
    task(Domain::cube(Axis::int(1, 40), 3), loss, |mut play| {
        let (mut time, mut count) = (0.0, -1.0);
        while time < 5.0 + play.loss {
            time -= play.luck.uniform(1.0, 0.0).ln();
            count += 1.0;
        }
        count
    })
}

/// Each has a cost of its own, and each of 20 pairs costs more unless both are right.
fn switches(random: &mut Random) -> Task {
    let best: Vec<_> = (0..30).map(|_| random.below(2) as f64).collect();
    let alone = weights(random, 30, 0.02, 0.6);
    let pairs: Vec<_> =
        (0..20).map(|_| (random.below(30), random.below(30), random.uniform(0.1, 0.6))).collect();
    let loss = move |point: &[f64]| {
        let wrong: Vec<_> = offsets(point, &best).into_iter().map(f64::abs).collect();
        let together = pairs.iter().map(|&(a, b, cost)| cost * wrong[a].max(wrong[b]));
        dot(&wrong, &alone) + together.sum::<f64>()
    };
    task(Domain::cube(Axis::choice(2), 30), loss, normal_noise(random, 1.5))
}

/// Each name likes a slightly different number.
fn many_names(random: &mut Random) -> Task {
    let (effects, usual) = (effects(random, 60, 0.15, 2.5), random.uniform(0.25, 0.75));
    let liked = random.uniforms(60, usual - 0.15, usual + 0.15);
    let loss = move |point: &[f64]| {
        let name = point[0] as usize;
        effects[name] + 5.0 * (point[1] - liked[name]).powi(2)
    };
    task(Domain::new([Axis::choice(60), Axis::UNIT]), loss, normal_noise(random, 0.8))
}

fn subspace(random: &mut Random) -> Task {
    let (centre, rotation) = (random.uniforms(25, -4.0, 4.0), Rotation::new(random, 25));
    let loss = move |point: &[f64]| {
        let turned = rotation.apply(&offsets(point, &centre));
        turned.iter().zip([0.3, 1.0, 3.0]).map(|(z, weight)| weight * (z.hypot(1.0) - 1.0)).sum()
    };
    task(Domain::cube(Axis::real(-5.0, 5.0), 25), loss, normal_noise(random, 0.3))
}

/// Times are exponential, and one past the cutoff counts as ten cutoffs.
fn timeouts(random: &mut Random) -> Task {
    const CUTOFF: f64 = 60.0;
    let mut axes = vec![Axis::choice(3), Axis::choice(2)];
    axes.extend([Axis::UNIT; 6]);
    let effects = [3, 2].map(|count| effects(random, count, 0.2, 0.7));
    let (bowl, sizes) = (rotated_bowl(random, 6, [1.0, 5.0]), weights(random, 7, 0.5, 15.0));
    let slowdown = move |x: &[f64]| {
        (effects[0][x[0] as usize] + effects[1][x[1] as usize] + bowl(&x[2..])).exp()
    };
    let expected = |mean: f64| mean + (9.0 * CUTOFF - mean) * (-CUTOFF / mean).exp();
    let loss = {
        let (slowdown, sizes) = (slowdown.clone(), sizes.clone());
        move |point: &[f64]| {
            let slowdown = slowdown(point);
            sizes.iter().map(|&size| expected(size * slowdown) - expected(size)).sum::<f64>() / 7.0
        }
    };
    let time = move |mut play: Play| {
        let mean = sizes[(play.seed % 7) as usize] * slowdown(play.point);
        let time = -mean * play.luck.uniform(1.0, 0.0).ln();
        if time < CUTOFF { time } else { 10.0 * CUTOFF }
    };
    Task { instances: 7, ..task(Domain::new(axes), loss, time) }
}

/// Student's t with three degrees of freedom, of which some comes from the seed.
fn wild_noise(random: &mut Random) -> Task {
    let bowl = rotated_bowl(random, 12, [1.0, 10.0]);
    let loss = move |point: &[f64]| bowl(point).powf(0.75);
    task(Domain::cube(Axis::UNIT, 12), loss, |mut play| {
        let squares: f64 = (0..3).map(|_| play.luck.normal().powi(2)).sum();
        let own = play.luck.normal() / (squares / 3.0).sqrt();
        play.loss + (0.3 + 1.0 / (1.0 + play.loss)) * own + Random::new([play.seed]).normal()
    })
}

/// The gaps between them matter as well as their places.
fn thresholds(random: &mut Random) -> Task {
    let mut best = random.uniforms(4, 5.0, 95.0);
    best.sort_by(f64::total_cmp);
    let loss = move |point: &[f64]| {
        let errors = offsets(point, &best);
        let gaps: f64 = errors.windows(2).map(|it| (it[1] - it[0]).powi(2)).sum();
        ((dot(&errors, &errors) + 2.0 * gaps) / 400.0).ln_1p()
    };
    let forbid = ["x0 > x1", "x1 > x2", "x2 > x3"].map(String::from).into();
    let domain = Domain { forbid, ..Domain::cube(Axis::real(0.0, 100.0), 4) };
    task(domain, loss, normal_noise(random, 0.3))
}

/// The least squares of a model that is not linear.
fn calibration(random: &mut Random) -> Task {
    let truth = random.uniforms(15, -1.4, 1.4);
    let rows: Vec<_> = (0..40).map(|_| random.uniforms(15, -0.5, 0.5)).collect();
    let loss = move |point: &[f64]| {
        rows.iter().map(|row| (dot(row, point).tanh() - dot(row, &truth).tanh()).powi(2)).sum()
    };
    task(Domain::cube(Axis::real(-2.0, 2.0), 15), loss, normal_noise(random, 0.0))
}

fn thirty_games(random: &mut Random) -> Task {
    let bowl = rotated_bowl(random, 3, [3.0, 20.0]);
    let loss = move |point: &[f64]| (1.0 + bowl(point)).sqrt() - 1.0;
    task(Domain::cube(Axis::UNIT, 3), loss, normal_noise(random, 0.08))
}

/// The baseline is a fortieth of the noise from the best.
fn near_baseline(random: &mut Random) -> Task {
    let best = random.uniforms(12, 0.1, 0.9);
    let today = best.iter().map(|best| best + 0.025 * random.sign()).collect();
    let loss = bowl(best, weights(random, 12, 1.0, 20.0));
    Task {
        baseline: Some(today),
        ..task(Domain::cube(Axis::UNIT, 12), loss, normal_noise(random, 2.0))
    }
}

/// Each of the baseline's numbers is at the end that is further from the best.
fn poor_baseline(random: &mut Random) -> Task {
    let (best, effects) = (random.uniforms(6, 0.15, 0.85), effects(random, 4, 0.3, 1.0));
    let mut today: Vec<_> = best.iter().map(|best| (1.0 - best).round()).collect();
    today.push(random.below(4) as f64);
    let bowl = bowl(best, weights(random, 6, 1.0, 8.0));
    let loss = move |point: &[f64]| 3.0 * (bowl(point) / 3.0).ln_1p() + effects[point[6] as usize];
    let domain = Domain::new([[Axis::UNIT; 6].as_slice(), &[Axis::choice(4)]].concat());
    Task { baseline: Some(today), ..task(domain, loss, normal_noise(random, 0.6)) }
}

fn brief_baseline(random: &mut Random) -> Task {
    let best = random.uniforms(9, 0.15, 0.85);
    let today = best.iter().map(|best| best + 0.1 * random.sign()).collect();
    let loss = bowl(best, weights(random, 9, 1.0, 8.0));
    Task {
        baseline: Some(today),
        ..task(Domain::cube(Axis::UNIT, 9), loss, normal_noise(random, 0.4))
    }
}
