//! Spall's simultaneous perturbation stochastic approximation, as Stockfish's Fishtest runs it.

use std::fmt;

use crate::domain::{Axis, numbers};
use crate::problem::{Game, Problem, median};
use crate::random::Random;
use crate::threads::in_parallel;

/// Spall's exponents for the steps and the perturbations, and his stability constant's share of the
/// iterations.
const ALPHA: f64 = 0.602;
const GAMMA: f64 = 0.101;
const STABILITY: f64 = 0.1;

const PERTURBATIONS: [f64; 4] = [0.02, 0.08, 0.16, 0.32];
const RATES: [f64; 7] = [0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0];

/// The gains are picked by successive halving: so many more pilot searches, and so many survivors.
const ROUNDS: [(u64, usize); 3] = [(1, 8), (2, 3), (4, 1)];
/// Pilot searches are numbered from here, so none of them is reported.
const FIRST_PILOT: u64 = 1 << 20;

/// The gains at the last iteration, in the unit cube.
#[derive(Clone, Copy)]
pub struct Gains {
    perturbation: f64,
    /// The step for a gradient of one `spread`, times the number of iterations.
    rate: f64,
    /// How widely the costs of random points vary.
    spread: f64,
}

/// Whether all its settings are numbers.
pub fn suits(problem: &Problem) -> bool {
    !problem.task(0).domain.axes.iter().any(|axis| matches!(axis, Axis::Choice { .. }))
}

impl Gains {
    /// The best on a grid. The pilots' games are free, and they see the true loss.
    pub fn pick(problem: &Problem, threads: usize) -> Self {
        let spread = spread(problem);
        let row =
            |perturbation| RATES.map(|rate| (Self { perturbation, rate, spread }, Vec::new()));
        let mut field: Vec<(Self, Vec<f64>)> = PERTURBATIONS.into_iter().flat_map(row).collect();
        for (pilots, survivors) in ROUNDS {
            field = in_parallel(threads, field, |(gains, mut losses)| {
                let first = FIRST_PILOT + losses.len() as u64;
                losses.extend((first..first + pilots).map(|pilot| gains.search(problem, pilot)));
                (gains, losses)
            });
            let key = |(gains, losses): &(Self, Vec<f64>)| {
                (median(losses.clone()), gains.rate, gains.perturbation)
            };
            field.sort_by(|a, b| key(a).partial_cmp(&key(b)).expect("losses are numbers"));
            field.truncate(survivors);
        }
        field[0].0
    }

    /// The loss at the end of a search from the baseline, or else from the middle.
    pub fn search(self, problem: &Problem, search: u64) -> f64 {
        let mut task = problem.task(search);
        let (axes, mut random) = (&task.domain.axes, Random::new([search]));
        let space = task.domain.space(None);
        let realize = |point: Vec<f64>| numbers(&space.realize(&task.domain.point(&point)));
        let mut places: Vec<_> = match &task.baseline {
            Some(baseline) => axes.iter().zip(baseline).map(|(axis, &it)| axis.place(it)).collect(),
            None => vec![0.5; axes.len()],
        };
        let pairs = problem.budget / 2;
        for pair in 0..pairs {
            let progress = (pair + 1) as f64 / pairs as f64;
            let perturbation = self.perturbation / progress.powf(GAMMA);
            let step =
                self.rate / pairs as f64 * ((STABILITY + 1.0) / (STABILITY + progress)).powf(ALPHA);
            let signs: Vec<_> = axes.iter().map(|_| random.sign()).collect();
            let game = |shift: f64| -> Game {
                let moves = axes.iter().zip(&places).zip(&signs);
                let point = moves.map(|((axis, place), sign)| axis.at(place + sign * shift));
                (realize(point.collect()), super::first_seed(search) + pair)
            };
            let costs = task.simulator.play(&[game(perturbation), game(-perturbation)]);
            let slope = (costs[0] - costs[1]) / (2.0 * perturbation * self.spread);
            for (place, sign) in places.iter_mut().zip(signs) {
                *place = (*place - step * slope * sign).clamp(0.0, 1.0);
            }
        }
        let point: Vec<_> = axes.iter().zip(places).map(|(axis, place)| axis.at(place)).collect();
        task.simulator.loss(&realize(point))
    }
}

impl fmt::Display for Gains {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "perturbation {}, rate {}", self.perturbation, self.rate)
    }
}

/// From the first decile of random games' costs to the last.
fn spread(problem: &Problem) -> f64 {
    let mut task = problem.task(FIRST_PILOT);
    let games: Vec<Game> = task.domain.sample(101).into_iter().zip(0..).collect();
    let mut costs = task.simulator.play(&games);
    costs.sort_by(f64::total_cmp);
    if costs[90] > costs[10] { costs[90] - costs[10] } else { 1.0 }
}
