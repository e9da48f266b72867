//! Gaussian process regression with given hyperparameters.
//!
//! Two observations covary by the kernel, and by the effect of their seeds if they share them.
//! Each has noise of its own besides.

use std::sync::Arc;

use super::frame::Frame;
use super::kernel::{Inputs, Kernel, Sums, correlation};
use super::observation::{Candidate, Observation};
use super::parameters::{Parameters, Term};
use super::utility::Utilities;
use crate::Moments;
use crate::linear::{Triangle, add_scaled, dot, widely};

/// The share that is added to each variance, so that rounding cannot make the covariance singular.
const JITTER: f64 = 1e-12;

/// What a race believes about the utility of every point.
pub struct Model {
    pub observations: Arc<[Observation]>,
    pub frame: Frame,
    pub kernel: Kernel,
    pub inputs: Inputs,
    pub noise: Noise,
    /// The mean number of games in an observation.
    pub games: f64,
    /// Between each observation and those up to it.
    pub sums: Vec<Sums>,
    /// The Cholesky factor of the observations' covariance.
    pub factor: Triangle,
    /// With the scale of the utilities left free, and up to a constant.
    pub log_likelihood: f64,
    /// The lowest and the highest of the observed utilities.
    pub utility_range: [f64; 2],
    /// The posterior mean is the prior's, plus the kernel around each observation times its weight.
    pub weights: Vec<f64>,
    /// What those weights make of the kernel's constant, and of its bowl.
    pub level: f64,
    pub bowl_slope: f64,
    /// The observations by their posterior means, highest first, and the standard deviation of those.
    pub ranking: Vec<usize>,
    pub signal: f64,
}

/// The variances of an observation that has the mean number of games.
pub struct Noise {
    pub own: f64,
    pub seed: f64,
    pub seed_interaction: f64,
}

/// The joint distribution of some candidates' utilities.
pub struct Posterior {
    pub means: Vec<f64>,
    covariance: Triangle,
}

impl Model {
    /// It takes the likeliest of the `transformations`, of which there must be one.
    pub fn new(
        observations: Arc<[Observation]>,
        transformations: &[Utilities],
        frame: Frame,
        kernel: Kernel,
        parameters: &Parameters,
    ) -> Self {
        let inputs =
            kernel.inputs(frame.columns(observations.iter().map(|it| &*it.candidate.place)));
        let count = observations.len();
        let games = observations.iter().map(Observation::games).sum::<f64>() / count as f64;
        let noise = Noise {
            own: parameters.value(Term::Noise),
            seed: parameters.value(Term::Seed),
            seed_interaction: parameters.value(Term::SeedInteraction),
        };
        widely!({
            let mut sums = Vec::with_capacity(count);
            let mut prior = Triangle::from_fn(count, |_, _| 0.0);
            for a in 0..count {
                sums.push(kernel.sums(&inputs, a, &inputs, a + 1));
                let row = kernel.covariances(&sums[a], inputs.bowls[a], &inputs);
                prior.row_mut(a).copy_from_slice(&row);
            }
            let mut covariance = prior.clone();
            for (a, observation) in observations.iter().enumerate() {
                let (row, share) = (covariance.row_mut(a), games / observation.games());
                row[a] += share * noise.own + JITTER * row[a];
                for b in same_round(&observations, a) {
                    let likeness = correlation(kernel.residual_rate * sums[a].distances[b]);
                    row[b] += share * (noise.seed + noise.seed_interaction * likeness);
                }
            }
            let factor = covariance.cholesky();

            let prior_means: Vec<_> =
                inputs.bowls.iter().map(|it| kernel.bowl_mean() * it).collect();
            let (utilities, log_likelihood) = likeliest(transformations, &prior_means, &factor);
            let weights = factor.solve_transposed(whitened(utilities, &prior_means, &factor));
            let mut fitted = prior_means;
            for a in 0..count {
                fitted[a] += dot(prior.row(a), &weights);
                add_scaled(&mut fitted[..a], weights[a], prior.row(a));
            }
            let mut ranking: Vec<_> = (0..count).collect();
            ranking.sort_by(|&a, &b| fitted[b].total_cmp(&fitted[a]));
            Self {
                utility_range: [f64::min, f64::max]
                    .map(|pick| utilities.values.iter().copied().fold(0.0, pick)),
                level: weights.iter().sum(),
                bowl_slope: kernel.bowl_mean() + kernel.bowl * dot(&inputs.bowls, &weights),
                signal: Moments::of(&fitted).sd().unwrap_or(1.0),
                observations,
                frame,
                kernel,
                inputs,
                noise,
                games,
                sums,
                factor,
                log_likelihood,
                weights,
                ranking,
            }
        })
    }

    /// The variance of one game, apart from what its seed does to every point.
    pub fn noise_of_game(&self) -> f64 {
        (self.noise.own + self.noise.seed_interaction / 2.0) * self.games
    }

    pub fn posterior(&self, candidates: &[Candidate]) -> Posterior {
        let Self { kernel, inputs, .. } = self;
        let new = kernel.inputs(self.frame.columns(candidates.iter().map(|it| &*it.place)));
        widely!({
            let (mut means, mut explained) = (Vec::new(), Vec::new());
            let mut covariance = Triangle::from_fn(candidates.len(), |_, _| 0.0);
            for (a, &bowl) in new.bowls.iter().enumerate() {
                let sums = kernel.sums(&new, a, inputs, self.weights.len());
                let with_observations = kernel.covariances(&sums, bowl, inputs);
                means.push(kernel.bowl_mean() * bowl + dot(&with_observations, &self.weights));
                explained.push(self.factor.solve(with_observations));
                let prior = kernel.covariances(&kernel.sums(&new, a, &new, a + 1), bowl, &new);
                for (b, value) in covariance.row_mut(a).iter_mut().enumerate() {
                    *value = prior[b] - dot(&explained[a], &explained[b]);
                }
            }
            Posterior { means, covariance }
        })
    }
}

impl Posterior {
    #[inline(always)]
    pub fn covariance(&self, a: usize, b: usize) -> f64 {
        self.covariance.row(a.max(b))[a.min(b)]
    }

    /// By how much candidate `a` is expected to be better than `b`, and the standard deviation.
    pub fn difference(&self, a: usize, b: usize) -> (f64, f64) {
        let variance = self.covariance(a, a) + self.covariance(b, b) - 2.0 * self.covariance(a, b);
        (self.means[a] - self.means[b], variance.max(0.0).sqrt())
    }
}

/// The observations up to and with `last` that played its seeds.
#[inline(always)]
pub fn same_round(observations: &[Observation], last: usize) -> impl Iterator<Item = usize> {
    (0..=last).filter(move |&other| observations[other].round == observations[last].round)
}

/// The transformation under which the observations are likeliest, and its log likelihood.
#[inline(always)]
fn likeliest<'a>(all: &'a [Utilities], means: &[f64], factor: &Triangle) -> (&'a Utilities, f64) {
    let log_determinant: f64 = (0..means.len()).map(|row| libm::log(factor.row(row)[row])).sum();
    let mut best = (&all[0], f64::NEG_INFINITY);
    for utilities in all {
        let residuals = whitened(utilities, means, factor);
        let misfit = libm::log(dot(&residuals, &residuals).max(f64::MIN_POSITIVE));
        let likelihood =
            utilities.log_jacobian - log_determinant - means.len() as f64 / 2.0 * misfit;
        if likelihood >= best.1 {
            best = (utilities, likelihood);
        }
    }
    best
}

/// The utilities' departures from their prior means, as independent draws.
#[inline(always)]
fn whitened(utilities: &Utilities, means: &[f64], factor: &Triangle) -> Vec<f64> {
    factor.solve(utilities.values.iter().zip(means).map(|(value, mean)| value - mean).collect())
}
