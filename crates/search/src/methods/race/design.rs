//! Designs a batch: draws a pool of candidates about the model's optimum, and picks from it.
//!
//! The pool has rivals, which are drawn at every temperature and might be the real optimum, and
//! probes, which are drawn at about the temperature whose points have lately been the most useful.

use std::collections::BTreeSet;

use rand::{Rng, RngExt};

use super::acquisition::Acquisition;
use super::chain::Landscape;
use super::model::Posterior;
use super::observation::Candidate;
use crate::linear::{dot, widely};
use crate::{Moments, Point};

/// The pool has as many rivals and pairs of probes as the batch has points, or this many.
const FEWEST_DRAWS: usize = 16;

/// A temperature of 1 is this many times the signal, over the root of the number of axes. Draws
/// then lie a little further out than the observations.
const UNIT_TEMPERATURE: f64 = 3.0;
/// A walk's shortest step at that temperature, in standard deviations of the observations.
const SHORTEST_STEP: f64 = 1.5;

/// The rivals get colder until this share of the pool might be better than the optimum.
const PLAUSIBLE_SHARE: f64 = 0.22;
const COLDEST_LIMITS: (f64, f64) = (1e-5, 0.5);

/// The logarithm of a probe's temperature is within this of their middle's, which drifts up unless
/// the picks hold it down.
const PROBE_SPAN: f64 = 1.5;
const PROBE_DRIFT: f64 = 1.3;
/// Only noise makes far probes worth while, and they keep the model from zooming in. So their
/// temperature is at most this many times the noise over the model's uncertainty, within limits.
const NOISE_HEAT: f64 = 4.0;
const HOTTEST_PROBES: (f64, f64) = (0.07, 2.5);
/// This share of the probes are factorial, at so many times the others' distance along each axis.
const FACTORIAL_SHARE: f64 = 0.5;
const FACTORIAL_LEVEL: f64 = 1.3;

/// In case the model is wrong to trust the far slopes, this share of a batch stays at this share of
/// the probes' temperature.
const HEDGE_SHARE: f64 = 0.35;
const HEDGE_TEMPERATURE: f64 = 0.2;

/// The search for the optimum tries this many other hills, for a few sweeps each.
const OTHER_SUMMITS: usize = 2;
const TRIAL_SWEEPS: usize = 12;
const FINAL_SWEEPS: usize = 28;

/// The temperatures, which each batch hands on to the next.
pub struct Designer {
    /// The lowest of the rivals' temperatures.
    coldest: f64,
    /// The middle of the probes'.
    probing: f64,
}

pub struct Design {
    pub batch: Vec<Candidate>,
    /// The mean variance of their utilities' differences from the optimum's.
    pub uncertainty: f64,
}

/// Different candidates, of which the first is the optimum.
struct Pool<F> {
    candidates: Vec<Candidate>,
    temperatures: Vec<f64>,
    seen: BTreeSet<Point>,
    is_known: F,
    /// How many draws gave nothing new.
    repeats: usize,
}

impl Default for Designer {
    fn default() -> Self {
        Self { coldest: 0.03, probing: 0.3 }
    }
}

impl Designer {
    /// Up to `size` candidates. One that `is_known` is not worth a game, and `noise` is the variance
    /// of a new observation.
    pub fn design(
        &mut self,
        landscape: &Landscape,
        pending: &[Candidate],
        is_known: impl Fn(&Candidate) -> bool,
        size: usize,
        noise: f64,
        rng: &mut impl Rng,
    ) -> Design {
        let mut pool = Pool::new(optimum(landscape, rng), is_known);
        self.fill(&mut pool, landscape, size.max(FEWEST_DRAWS), rng);
        let posterior = landscape.model.posterior(&[&pool.candidates, pending].concat());

        let near = pool.nearest_in_temperature(self.probing * HEDGE_TEMPERATURE);
        let hedges = (HEDGE_SHARE * (size - 1) as f64 + rng.random::<f64>()) as usize;
        let given: Vec<_> = [0].into_iter().chain(near.into_iter().take(hedges)).collect();
        let chosen = widely!({
            let mut acquisition = Acquisition::new(&posterior, pool.candidates.len(), noise);
            given.iter().for_each(|&index| acquisition.choose(index));
            while acquisition.chosen.len() < size
                && let Some(index) = acquisition.most_informative()
            {
                acquisition.choose(index);
            }
            acquisition.chosen
        });
        self.adapt(&pool, &posterior, &chosen[given.len()..]);

        let sds = chosen.iter().map(|&index| posterior.difference(0, index).1);
        let uncertainty = sds.map(|sd| sd * sd).sum::<f64>() / chosen.len() as f64;
        let hottest = (NOISE_HEAT * noise / uncertainty).clamp(HOTTEST_PROBES.0, HOTTEST_PROBES.1);
        self.probing = self.probing.min(hottest).max(self.coldest);
        let skipped = usize::from(chosen.len() > 1 && (pool.is_known)(&pool.candidates[0]));
        let batch = chosen[skipped..].iter().map(|&index| pool.candidates[index].clone()).collect();
        Design { batch, uncertainty }
    }

    fn fill(
        &self,
        pool: &mut Pool<impl Fn(&Candidate) -> bool>,
        landscape: &Landscape,
        draws: usize,
        rng: &mut impl Rng,
    ) {
        let optimum = pool.candidates[0].clone();
        for draw in 0..draws {
            let temperature = libm::pow(self.coldest, draw as f64 / (draws - 1) as f64);
            pool.add(walk(landscape, &optimum, temperature, rng), temperature);
        }
        let mut draw = || {
            let temperature = self.probing * libm::exp(PROBE_SPAN * rng.random_range(-1.0..1.0));
            (walk(landscape, &optimum, temperature, rng), temperature)
        };
        let probes: Vec<_> = (0..draws).map(|_| draw()).collect();
        self.add_pairs(pool, landscape, &probes, rng);
    }

    /// Each probe gives a pair on opposite sides of the optimum, which cancels the curvature. Some
    /// are from a two-level factorial design, which says most about the slopes for how far it goes.
    fn add_pairs(
        &self,
        pool: &mut Pool<impl Fn(&Candidate) -> bool>,
        landscape: &Landscape,
        probes: &[(Candidate, f64)],
        rng: &mut impl Rng,
    ) {
        let (space, frame) = (landscape.space, &landscape.model.frame);
        let optimum = space.place(&pool.candidates[0].point);
        let centre = frame.coordinates(&pool.candidates[0].place);
        let mut offsets = frame.columns(probes.iter().map(|(probe, _)| &*probe.place));
        for (offsets, centre) in offsets.iter_mut().zip(centre) {
            offsets.iter_mut().for_each(|at| *at -= centre);
        }
        let levels: Vec<_> =
            offsets.iter().map(|it| (dot(it, it) / it.len() as f64).sqrt()).collect();

        for (index, (probe, temperature)) in probes.iter().enumerate() {
            let offset: Vec<_> = if rng.random_bool(FACTORIAL_SHARE) {
                let length = FACTORIAL_LEVEL * (temperature / self.probing).sqrt().sqrt();
                levels
                    .iter()
                    .map(|level| level * if rng.random() { length } else { -length })
                    .collect()
            } else {
                offsets.iter().map(|offsets| offsets[index]).collect()
            };
            for side in [1.0, -1.0] {
                let mut place = space.place(&probe.point);
                frame.displace(&mut place, &optimum, &offset, side);
                let candidate = Candidate::at(space, &place);
                if landscape.is_safe(&candidate) {
                    pool.add(candidate, *temperature);
                }
            }
        }
    }

    /// The coldest rivals should be about as good as the optimum for all that the model knows, and
    /// the next probes like those that were `picked`.
    fn adapt<F>(&mut self, pool: &Pool<F>, posterior: &Posterior, picked: &[usize]) {
        let is_plausible = |index: &usize| {
            let (behind, sd) = posterior.difference(0, *index);
            behind < sd
        };
        let plausible = (1..pool.candidates.len()).filter(is_plausible).count() + pool.repeats;
        let share = plausible as f64 / (pool.candidates.len() + pool.repeats) as f64;
        self.coldest = (self.coldest * libm::exp(4.0 * (share - PLAUSIBLE_SHARE)))
            .clamp(COLDEST_LIMITS.0, COLDEST_LIMITS.1);

        let mut logarithms = Moments::default();
        logarithms.extend(picked.iter().map(|&index| libm::log(pool.temperatures[index])));
        if !picked.is_empty() {
            self.probing = (self.probing * libm::exp(logarithms.mean()) * PROBE_DRIFT).sqrt();
        }
    }
}

impl<F: Fn(&Candidate) -> bool> Pool<F> {
    fn new(optimum: Candidate, is_known: F) -> Self {
        let seen = BTreeSet::from([optimum.played.clone()]);
        Self { candidates: vec![optimum], temperatures: vec![0.0], seen, is_known, repeats: 0 }
    }

    fn add(&mut self, candidate: Candidate, temperature: f64) {
        if (self.is_known)(&candidate) || !self.seen.insert(candidate.played.clone()) {
            self.repeats += 1;
        } else {
            self.candidates.push(candidate);
            self.temperatures.push(temperature);
        }
    }

    /// All but the optimum.
    fn nearest_in_temperature(&self, target: f64) -> Vec<usize> {
        let miss = |index: usize| {
            (self.temperatures[index] / target).max(target / self.temperatures[index])
        };
        let mut order: Vec<_> = (1..self.candidates.len()).collect();
        order.sort_by(|&a, &b| miss(a).total_cmp(&miss(b)));
        order
    }
}

/// The highest of the summits above a few good observations.
fn optimum(landscape: &Landscape, rng: &mut impl Rng) -> Candidate {
    let model = landscape.model;
    let mut best = landscape.chain(&model.observations[model.ranking[0]].candidate);
    best.climb(TRIAL_SWEEPS, rng);
    for _ in 0..OTHER_SUMMITS {
        let mut other = landscape.chain(among_the_best(landscape, rng));
        other.climb(TRIAL_SWEEPS, rng);
        if other.utility() > best.utility() {
            best = other;
        }
    }
    best.climb(FINAL_SWEEPS, rng);
    best.candidate()
}

/// A draw at some temperature. It begins at the optimum, or at a good observation that may be on
/// another hill.
fn walk(
    landscape: &Landscape,
    optimum: &Candidate,
    temperature: f64,
    rng: &mut impl Rng,
) -> Candidate {
    let axes = landscape.space.dimensions.len() as f64;
    let unit = UNIT_TEMPERATURE * landscape.model.signal / axes.sqrt();
    let start = if rng.random() { optimum } else { among_the_best(landscape, rng) };
    let mut chain = landscape.chain(start);
    chain.walk(unit * temperature, SHORTEST_STEP * temperature.min(1.0).sqrt(), rng);
    chain.candidate()
}

/// One of the better observations, and most likely one of the first.
fn among_the_best<'a>(landscape: &Landscape<'a>, rng: &mut impl Rng) -> &'a Candidate {
    let model = landscape.model;
    let rank = rng.random::<f64>() * rng.random::<f64>() * model.ranking.len() as f64 / 2.0;
    &model.observations[model.ranking[rank as usize]].candidate
}
