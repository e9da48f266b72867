//! The model's hyperparameters, which each fit moves a step toward their most probable values.
//!
//! The steps are Rprop's: they follow only the sign of the gradient, which suits variances that
//! may have to cross many orders of magnitude.

use crate::{Range, Space};

/// The standard deviation of the logarithm of an axis's relevance is this, shared out among the
/// axes within these limits: the fewer there are, the more the observations can tell about each.
const FREEDOM: f64 = 11.0;
const FREEDOM_LIMITS: (f64, f64) = (1.1, 1.5);
/// That prior is Student's, so that a few axes may matter far more than the rest.
const DEGREES_OF_FREEDOM: f64 = 3.0;

/// The signal's usual variance, and how closely its terms' priors follow it down in heavy noise.
const USUAL_SIGNAL: f64 = 0.7;
const SIGNAL_COUPLING: f64 = 0.7;

/// In a space with fewer points than this, a point may well be unlike all its neighbours.
const FEW_POINTS: f64 = 1e4;

/// The longest steps in a logarithm, and the limits of one.
const TERM_STEP: f64 = 1.2;
const RELEVANCE_STEP: f64 = 0.5;
const LIMITS: (f64, f64) = (-21.0, 6.0);

/// A variance, on the scale of utilities whose own is 1, or a rate of the kernel.
#[derive(Clone, Copy)]
pub enum Term {
    Linear,
    Quadratic,
    Bowl,
    Additive,
    Residual,
    Nugget,
    AdditiveRate,
    ResidualRate,
    /// What a seed does to every point, and what it does to neighbouring points alike.
    Seed,
    SeedInteraction,
    Noise,
}

const TERMS: usize = Term::Noise as usize + 1;
const TERMS_IN_ORDER: [Term; TERMS] = {
    use Term::*;
    [
        Linear,
        Quadratic,
        Bowl,
        Additive,
        Residual,
        Nugget,
        AdditiveRate,
        ResidualRate,
        Seed,
        SeedInteraction,
        Noise,
    ]
};
/// The first terms are the parts of the signal.
const SIGNAL_TERMS: usize = Term::Nugget as usize + 1;

#[derive(Clone)]
pub struct Parameters {
    terms: [Parameter; TERMS],
    relevances: Vec<Parameter>,
}

#[derive(Clone)]
struct Parameter {
    /// Of its logarithm, before any games.
    prior_mean: f64,
    prior_variance: f64,
    logarithm: f64,
    /// The last move. It grows while the slope keeps its sign, and shrinks when that turns.
    step: f64,
}

/// The log likelihood's slope in the logarithm of each parameter.
pub struct Gradient {
    terms: [f64; TERMS],
    pub relevances: Vec<f64>,
}

impl Parameters {
    pub fn new(space: &Space) -> Self {
        let axes = space.dimensions.len();
        let freedom = (FREEDOM / axes as f64).clamp(FREEDOM_LIMITS.0, FREEDOM_LIMITS.1);
        // Only repeats tell a nugget from noise, and one that is not there favours lucky points.
        let has_few_points = space.ranges().map(Range::grain).product::<f64>() > 1.0 / FEW_POINTS;
        let nugget = if has_few_points { -6.0 } else { -14.0 };
        let prior = |term| match term {
            Term::Bowl => Parameter::new(-1.0, 2.0),
            Term::Linear | Term::Additive | Term::Residual => Parameter::new(-1.3, 2.0),
            Term::Quadratic => Parameter::new(-3.0, 2.0),
            Term::Nugget => Parameter::new(nugget, 3.0),
            Term::AdditiveRate => Parameter::new(-2.0, 1.0),
            Term::ResidualRate => Parameter::new(-0.8, 1.0),
            Term::Seed => Parameter::new(-4.0, 2.5),
            Term::SeedInteraction => Parameter::new(-5.0, 2.5),
            Term::Noise => Parameter::new(-2.0, 2.5),
        };
        Self {
            terms: TERMS_IN_ORDER.map(prior),
            relevances: vec![Parameter::new(0.0, freedom); axes],
        }
    }

    pub fn value(&self, term: Term) -> f64 {
        self.terms[term as usize].value()
    }

    /// How much an axis matters. It is about 1 for an average one.
    pub fn relevance(&self, axis: usize) -> f64 {
        self.relevances[axis].value()
    }

    pub fn climb(&mut self, gradient: &Gradient) {
        // A weak signal is weak in all its terms, also those that the games say little about.
        let signal: f64 = self.terms[..SIGNAL_TERMS].iter().map(Parameter::value).sum();
        let shift = SIGNAL_COUPLING * libm::log(signal.min(1.0) / USUAL_SIGNAL);
        for (index, (term, slope)) in self.terms.iter_mut().zip(gradient.terms).enumerate() {
            let mean = term.prior_mean + if index < SIGNAL_TERMS { shift } else { 0.0 };
            term.climb(slope - (term.logarithm - mean) / term.prior_variance, TERM_STEP);
        }
        for (relevance, slope) in self.relevances.iter_mut().zip(&gradient.relevances) {
            let Parameter { logarithm, prior_variance, .. } = *relevance;
            let scale = DEGREES_OF_FREEDOM * prior_variance + logarithm * logarithm;
            relevance.climb(slope - (DEGREES_OF_FREEDOM + 1.0) * logarithm / scale, RELEVANCE_STEP);
        }
    }
}

impl Parameter {
    fn new(mean: f64, sd: f64) -> Self {
        Self { prior_mean: mean, prior_variance: sd * sd, logarithm: mean, step: 0.3 }
    }

    fn value(&self) -> f64 {
        libm::exp(self.logarithm)
    }

    fn climb(&mut self, slope: f64, longest_step: f64) {
        let growth = if slope * self.step > 0.0 { 1.4 } else { 0.5 };
        let length = (self.step.abs() * growth).clamp(0.05, longest_step);
        self.step = if slope > 0.0 { length } else { -length };
        self.logarithm = (self.logarithm + self.step).clamp(LIMITS.0, LIMITS.1);
    }
}

impl Gradient {
    pub fn new(axes: usize) -> Self {
        Self { terms: [0.0; TERMS], relevances: vec![0.0; axes] }
    }

    #[inline(always)]
    pub fn add(&mut self, term: Term, slope: f64) {
        self.terms[term as usize] += slope;
    }
}

#[cfg(test)]
impl Parameters {
    /// With one logarithm changed, in the order of a gradient's slopes.
    pub fn moved(&self, index: usize, by: f64) -> Self {
        let mut moved = self.clone();
        moved.terms.iter_mut().chain(&mut moved.relevances).nth(index).unwrap().logarithm += by;
        moved
    }
}

#[cfg(test)]
impl Gradient {
    pub fn slopes(self) -> impl Iterator<Item = f64> {
        self.terms.into_iter().chain(self.relevances)
    }
}
