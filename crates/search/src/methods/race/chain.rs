//! Draws places from the model by the Metropolis algorithm: the higher a place, the likelier.
//!
//! This follows ridges and several peaks, and leaves a setting that does not matter wide open.

use rand::{Rng, RngExt};

use super::model::Model;
use crate::linear::widely;

/// The temperature is this much of the signal, shared out among the axes, so that new points close
/// in on the model's best at a steady pace...
const SIGNAL_TEMPERATURE: f64 = 0.5;
/// ...until it is down to this much of the noise, so that their differences can still be seen.
const NOISE_TEMPERATURE: f64 = 0.32;
/// The latter falls with this power of the number of axes.
const NOISE_COOLING: f64 = 0.42;

/// A walk tries this many steps, and each axis this many times, at the least.
const FEWEST_STEPS: usize = 25;
const FEWEST_SWEEPS: usize = 3;

/// The place for a new observation.
pub fn draw(model: &Model, rng: &mut impl Rng) -> Vec<f64> {
    let mut chain = Chain::among_the_best(model, 0.3, rng);
    chain.walk(temperature(model), rng);
    chain.place
}

/// A place for the elimination: on a summit when `looseness` is 0, and less surely so up to 1.
pub fn settle(model: &Model, looseness: f64, rng: &mut impl Rng) -> Vec<f64> {
    let mut chain = Chain::among_the_best(model, 0.1, rng);
    (0..4).for_each(|_| chain.walk(temperature(model) * looseness / 1.5, rng));
    chain.place
}

fn temperature(model: &Model) -> f64 {
    let axes = model.axes.len() as f64;
    let least = NOISE_TEMPERATURE * model.observation_noise / libm::pow(axes, NOISE_COOLING);
    least.max(SIGNAL_TEMPERATURE * model.signal / axes)
}

struct Chain<'a> {
    model: &'a Model,
    place: Vec<f64>,
    utility: f64,
    /// To each observation, squared. With these, a step along one axis costs no more with many
    /// axes.
    distances: Vec<f64>,
    tried: Vec<f64>,
}

impl<'a> Chain<'a> {
    #[inline(always)]
    fn new(model: &'a Model, place: Vec<f64>) -> Self {
        let distances = model.distances(&place);
        Self {
            model,
            place,
            utility: model.utility(&distances),
            tried: distances.clone(),
            distances,
        }
    }

    /// At one of this share of the observations, and most likely one of the first.
    fn among_the_best(model: &'a Model, share: f64, rng: &mut impl Rng) -> Self {
        let rank = rng.random::<f64>() * rng.random::<f64>() * share * model.ranking.len() as f64;
        let observation = model.ranking[rank as usize];
        Self::new(model, model.axes.iter().map(|axis| axis.observations[observation]).collect())
    }

    fn walk(&mut self, temperature: f64, rng: &mut impl Rng) {
        let axes = self.place.len();
        for _ in 0..FEWEST_STEPS.div_ceil(axes).max(FEWEST_SWEEPS) {
            widely!({
                for axis in 0..axes {
                    self.try_step(axis, temperature, rng);
                }
                self.try_leap(temperature, rng);
            });
        }
    }

    #[inline(always)]
    fn try_step(&mut self, index: usize, temperature: f64, rng: &mut impl Rng) {
        let (axis, from) = (&self.model.axes[index], self.place[index]);
        let to = axis.step(from, rng);
        let known = self.distances.iter().zip(&axis.observations);
        for (tried, (distance, &observation)) in self.tried.iter_mut().zip(known) {
            *tried = distance + axis.distance(to, observation) - axis.distance(from, observation);
        }
        let utility = self.model.utility(&self.tried);
        if self.accepts(utility, temperature, rng) {
            std::mem::swap(&mut self.distances, &mut self.tried);
            (self.place[index], self.utility) = (to, utility);
        }
    }

    /// Moves by part of the way from one good observation to another, which tends to lie along any
    /// ridge.
    #[inline(always)]
    fn try_leap(&mut self, temperature: f64, rng: &mut impl Rng) {
        let ranking = &self.model.ranking;
        let [a, b] = [(); 2].map(|()| ranking[rng.random_range(0..ranking.len().div_ceil(2))]);
        let part: f64 = rng.random();
        let moves = self.model.axes.iter().zip(&self.place);
        let place = moves.map(|(axis, &at)| {
            axis.shift(at, part * (axis.observations[a] - axis.observations[b]))
        });
        let leap = Self::new(self.model, place.collect());
        if self.accepts(leap.utility, temperature, rng) {
            *self = leap;
        }
    }

    fn accepts(&self, utility: f64, temperature: f64, rng: &mut impl Rng) -> bool {
        utility >= self.utility || utility - self.utility > temperature * libm::log(rng.random())
    }
}
