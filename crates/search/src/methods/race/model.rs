//! What a race believes about the merit of every place in the unit cube.

use rand::{Rng, RngExt};

use crate::linear::sum_pairs;

/// The longest step along an axis, in standard deviations of the observations.
const LONGEST_STEP: f64 = 4.0;

/// The posterior mean: a weighted kernel around each observation. Its utilities are merits on a
/// scale of their own, on which the observations' standard deviation is about 1.
pub struct Model {
    pub axes: Vec<Axis>,
    /// The weight of each observation's kernel.
    pub weights: Vec<f64>,
    /// The observations, highest first.
    pub ranking: Vec<usize>,
    /// The mean of the better observations, in which their errors cancel.
    pub centre: Vec<f64>,
    /// The merit in one unit of utility.
    pub scale: f64,
    /// The standard deviation of the observations' utilities, without their noise.
    pub signal: f64,
    /// The standard deviation of a typical observation's noise.
    pub observation_noise: f64,
    /// The variance of one game, apart from what its seed does to every point.
    pub noise: f64,
}

/// One dimension, as the model sees it.
#[derive(Clone, Default)]
pub struct Axis {
    pub grain: f64,
    pub is_ordered: bool,
    /// Each observation's coordinate, and their standard deviation.
    pub observations: Vec<f64>,
    pub spread: f64,
    /// How much the setting matters.
    pub weight: f64,
}

impl Model {
    /// To each observation, squared.
    #[inline(always)]
    pub fn distances(&self, place: &[f64]) -> Vec<f64> {
        let mut distances = vec![0.0; self.weights.len()];
        for (axis, at) in self.axes.iter().zip(place) {
            axis.add_distances(*at, &mut distances);
        }
        distances
    }

    /// The utility of the place that has these distances.
    #[inline(always)]
    pub fn utility(&self, distances: &[f64]) -> f64 {
        sum_pairs(&self.weights, distances, |weight, distance| weight * kernel(distance))
    }
}

/// The correlation of two places' utilities, by their squared distance.
pub fn kernel(distance: f64) -> f64 {
    1.0 / (1.0 + distance)
}

impl Axis {
    /// Squared. Any two names are equally far apart.
    #[inline(always)]
    pub fn distance(&self, a: f64, b: f64) -> f64 {
        let gap = (a - b).abs();
        self.weight * if self.is_ordered { gap * gap } else { f64::from(gap > self.grain / 2.0) }
    }

    #[inline(always)]
    pub fn add_distances(&self, from: f64, sums: &mut [f64]) {
        sums.iter_mut()
            .zip(&self.observations)
            .for_each(|(sum, observation)| *sum += self.distance(from, *observation));
    }

    /// A random move: to any name, or by about the observations' spread.
    pub fn step(&self, from: f64, rng: &mut impl Rng) -> f64 {
        let [length, side]: [f64; 2] = rng.random();
        if self.is_ordered {
            self.shift(from, LONGEST_STEP * self.spread * length * (2.0 * side - 1.0))
        } else {
            ((side / self.grain).floor() + 0.5) * self.grain
        }
    }

    /// A move stops at the end of the range, where the best value often is.
    pub fn shift(&self, from: f64, by: f64) -> f64 {
        if self.is_ordered { (from + by).clamp(0.0, 1.0) } else { from }
    }

    /// The middle of some observations: for names, the first one's.
    pub fn middle(&self, observations: &[usize]) -> f64 {
        let observations = if self.is_ordered { observations } else { &observations[..1] };
        observations.iter().map(|&observation| self.observations[observation]).sum::<f64>()
            / observations.len() as f64
    }
}
