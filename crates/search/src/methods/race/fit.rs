//! Fits the model: Gaussian process regression, which tells what the settings do from the noise.
//!
//! Two observations' utilities covary by the kernel, and by the effect of their seeds if they share
//! them. Each observation has noise of its own besides. The sizes of these three, and the weight of
//! each axis, are parameters that every fit moves a little toward their most probable values.

use super::model::{Axis, Model, kernel};
use crate::linear::{Triangle, add_scaled, dot, sum_pairs, widely};
use crate::{Moments, Space};

/// Utilities beyond this are drawn in, so that a few awful scores do not flatten all the rest.
const USUAL_UTILITY: f64 = 2.0;
/// With fewer observations than this a step is cheap, and a fit takes several.
const FEW_OBSERVATIONS: usize = 48;
const MOST_STEPS: usize = 7;

/// The parameters' places. Each axis's own weight follows the one that they share.
const AMPLITUDE: usize = 0;
const NOISE: usize = 1;
const SEED_EFFECT: usize = 2;
const WEIGHT: usize = 3;
/// The mean and standard deviation of each one's logarithm, before any games.
const PRIORS: [(f64, f64); 4] = [(0.0, 1.0), (-1.0, 1.5), (-2.0, 2.0), (-0.6, 0.9)];
/// The standard deviation of an axis's own, shared out among the axes within these limits: the
/// fewer there are, the more the observations can tell about each.
const OWN_FREEDOM: f64 = 11.0;
const OWN_FREEDOM_LIMITS: (f64, f64) = (0.65, 2.2);

/// A place that has been played.
pub struct Observation {
    pub place: Vec<f64>,
    /// Observations of the same round played the same seeds.
    pub round: u64,
    pub merits: Moments,
}

pub struct Fitter {
    axes: Vec<Axis>,
    parameters: Vec<Parameter>,
}

struct Parameter {
    prior: (f64, f64),
    logarithm: f64,
    /// The last move. It grows while the slope keeps its sign, and shrinks when that turns.
    step: f64,
}

impl Fitter {
    pub fn new(space: &Space) -> Self {
        let axes = space.ranges().map(|range| Axis {
            grain: range.grain(),
            is_ordered: range.is_ordered(),
            ..Axis::default()
        });
        let (least, most) = OWN_FREEDOM_LIMITS;
        let freedom = (OWN_FREEDOM / space.dimensions.len() as f64).clamp(least, most);
        let priors = PRIORS.into_iter().chain(space.ranges().map(|_| (0.0, freedom)));
        let parameter = |prior: (f64, f64)| Parameter { prior, logarithm: prior.0, step: 0.3 };
        Self { axes: axes.collect(), parameters: priors.map(parameter).collect() }
    }

    /// There must be an observation.
    pub fn fit(&mut self, observations: &[Observation]) -> Model {
        for (index, axis) in self.axes.iter_mut().enumerate() {
            axis.observations =
                observations.iter().map(|observation| observation.place[index]).collect();
            let spread = Moments::of(&axis.observations).sd().unwrap_or(1.0);
            axis.spread = spread.max(axis.grain / 2.0).max(1e-12);
        }
        let mut step = || widely!(self.step(observations));
        for _ in 0..(FEW_OBSERVATIONS / observations.len()).pow(2).min(MOST_STEPS - 1) {
            step();
        }
        step()
    }

    /// The model with the present parameters, which then take one step.
    #[inline(always)]
    fn step(&mut self, observations: &[Observation]) -> Model {
        let value = |index: usize| libm::exp(self.parameters[index].logarithm);
        let [amplitude, noise, seed_effect, weight] =
            [AMPLITUDE, NOISE, SEED_EFFECT, WEIGHT].map(value);
        // Distances are in units of the observations' spread, so the model zooms in as they do.
        let shared_weight = weight / self.axes.len() as f64;
        for (axis, own) in self.axes.iter_mut().zip(WEIGHT + 1..) {
            let variance = if axis.is_ordered { axis.spread * axis.spread } else { 0.5 };
            axis.weight = shared_weight * value(own) / variance;
        }
        let (count, axes, (utilities, scale)) =
            (observations.len(), &self.axes, utilities(observations));
        let games =
            observations.iter().map(|observation| observation.merits.count() as f64).sum::<f64>()
                / count as f64;
        let share = |observation: usize| games / observations[observation].merits.count() as f64;
        let own = |a: usize, b: usize| if a == b { noise * share(a) } else { 0.0 };
        let shared = |a: usize, b: usize| {
            if observations[a].round == observations[b].round {
                seed_effect * share(a)
            } else {
                0.0
            }
        };

        let mut correlations = Triangle::from_fn(count, |_, _| 0.0);
        for observation in 0..count {
            let row = correlations.row_mut(observation);
            for axis in axes {
                axis.add_distances(axis.observations[observation], row);
            }
            row.iter_mut().for_each(|distance| *distance = kernel(*distance));
        }
        // The 1 is for the unknown level of all the utilities.
        let covariance = |a, b| 1.0 + amplitude * correlations.row(a)[b] + own(a, b) + shared(a, b);
        let factor = Triangle::from_fn(count, covariance).cholesky();
        let alpha = factor.solve_transposed(factor.solve(utilities));
        let weights: Vec<_> = alpha.iter().map(|part| amplitude * part).collect();

        // The log likelihood's slope in each element of the covariance is half of this.
        let mut gradient = factor.inverse_of_square();
        gradient.scale(-1.0);
        gradient.add_outer(1.0, &alpha);
        let (mut slopes, mut fitted) = (vec![0.0; self.parameters.len()], vec![0.0; count]);
        for a in 0..count {
            let (row, correlations) = (gradient.row_mut(a), correlations.row(a));
            // Every other element of the row stands for its mirror image too.
            row[a] /= 2.0;
            slopes[AMPLITUDE] += amplitude * dot(row, correlations);
            slopes[NOISE] += row[a] * own(a, a);
            slopes[SEED_EFFECT] += (0..=a).map(|b| row[b] * shared(a, b)).sum::<f64>();
            row.iter_mut().zip(correlations).for_each(|(slope, correlations)| {
                *slope *= -amplitude * correlations * correlations
            });
            for (axis, sum) in axes.iter().zip(&mut slopes[WEIGHT + 1..]) {
                let at = axis.observations[a];
                *sum += sum_pairs(row, &axis.observations, |slope, observation| {
                    slope * axis.distance(at, observation)
                });
            }
            fitted[a] += dot(correlations, &weights);
            add_scaled(&mut fitted[..a], weights[a], correlations);
        }
        slopes[WEIGHT] = slopes[WEIGHT + 1..].iter().sum();
        self.parameters
            .iter_mut()
            .zip(slopes)
            .for_each(|(parameter, slope)| parameter.climb(slope));

        let mut ranking: Vec<_> = (0..count).collect();
        ranking.sort_by(|&a, &b| fitted[b].total_cmp(&fitted[a]));
        Model {
            centre: axes.iter().map(|axis| axis.middle(&ranking[..count.div_ceil(3)])).collect(),
            axes: axes.clone(),
            weights,
            ranking,
            scale,
            signal: Moments::of(&fitted).sd().unwrap_or_default(),
            observation_noise: noise.sqrt(),
            noise: noise * games,
        }
    }
}

impl Parameter {
    fn climb(&mut self, likelihood_slope: f64) {
        let (mean, sd) = self.prior;
        let slope = likelihood_slope - (self.logarithm - mean) / (sd * sd);
        let growth = if slope * self.step > 0.0 { 1.3 } else { 0.5 };
        self.step = (self.step.abs() * growth).clamp(0.1, 0.8).copysign(slope);
        self.logarithm = (self.logarithm + self.step).clamp(-12.0, 8.0);
    }
}

/// The observations' means as utilities about their median, and the merit in one unit of utility.
fn utilities(observations: &[Observation]) -> (Vec<f64>, f64) {
    let means: Vec<_> = observations.iter().map(|observation| observation.merits.mean()).collect();
    let mut sorted = means.clone();
    sorted.sort_by(f64::total_cmp);
    let at = |share: f64| sorted[(share * (sorted.len() - 1) as f64).round() as usize];
    let spreads = [(at(0.84) - at(0.16)) / 2.0, (at(1.0) - at(0.0)) / 4.0];
    let scale = spreads.into_iter().find(|spread| *spread > 0.0).unwrap_or(1.0);
    let utility =
        |mean: &f64| USUAL_UTILITY * libm::asinh((mean - at(0.5)) / scale / USUAL_UTILITY);
    (means.iter().map(utility).collect(), scale)
}
