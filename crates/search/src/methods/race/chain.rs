//! Moves over the model's mean, within the study's rules and clear of disasters.
//!
//! A walk is the Metropolis algorithm: the higher a point, the likelier. It follows ridges and
//! several peaks, and leaves a setting that does not matter wide open.

use std::ops::Range;

use rand::{Rng, RngExt};
use uphill_game::Value;

use super::model::Model;
use super::observation::Candidate;
use super::surface::Surface;
use crate::Space;
use crate::linear::widely;

/// A walk's longest step along an axis, in standard deviations of the observations.
const LONGEST_STEP: f64 = 3.0;
/// A walk tries each axis this many times, unless its steps would then pass these limits.
const SWEEPS: usize = 3;
const FEWEST_STEPS: usize = 20;
const MOST_STEPS: usize = 150;
/// The trust region's squared radius is this for each number, and for a few to spare.
const REACH: f64 = 4.0;
const SPARE_AXES: usize = 3;
/// A point is safe if the model of disasters puts it this far from them toward the safe ones.
const SAFE_SHARE: f64 = 0.6;

/// What the chains on one model share.
pub struct Landscape<'a> {
    pub space: &'a Space,
    pub model: &'a Model,
    safety: Option<&'a Model>,
    /// The least safety at which a disaster is not expected.
    safe: f64,
    /// The settings that a `when` or a `forbid` speaks of.
    is_ruled: Vec<bool>,
    /// The trust region: the model is not believed at a greater remoteness.
    reach: f64,
}

pub struct Chain<'a> {
    landscape: &'a Landscape<'a>,
    state: State<'a>,
    tried: State<'a>,
}

#[derive(Clone)]
struct State<'a> {
    place: Vec<f64>,
    /// The same, without the settings that do not apply.
    played: Vec<Option<f64>>,
    utility: Surface<'a>,
    safety: Option<Surface<'a>>,
}

impl<'a> Landscape<'a> {
    pub fn new(space: &'a Space, model: &'a Model, safety: Option<&'a Model>) -> Self {
        let rules = &space.rules;
        let conditions = rules.when.iter().map(|(_, condition)| condition).chain(&rules.forbid);
        let named: Vec<_> = conditions.flat_map(|condition| condition.settings()).collect();
        let is_ruled = |axis| rules.tuned.get(axis).is_some_and(|place| named.contains(place));
        let numbers = space.ranges().filter(|range| range.is_ordered()).count();
        let safe = |model: &Model| {
            let [low, high] = model.utility_range;
            low + SAFE_SHARE * (high - low)
        };
        Self {
            space,
            model,
            safety,
            safe: safety.map_or(0.0, safe),
            is_ruled: (0..space.dimensions.len()).map(is_ruled).collect(),
            reach: REACH * (numbers + SPARE_AXES) as f64,
        }
    }

    pub fn chain(&self, start: &Candidate) -> Chain<'_> {
        let state = widely!(State {
            place: self.space.place(&start.point),
            played: start.place.to_vec(),
            utility: Surface::new(self.model, &start.place),
            safety: self.safety.map(|model| Surface::new(model, &start.place)),
        });
        Chain { landscape: self, tried: state.clone(), state }
    }

    pub fn is_safe(&self, candidate: &Candidate) -> bool {
        self.safety
            .is_none_or(|model| widely!(Surface::new(model, &candidate.place)).mean >= self.safe)
    }

    /// The nearest place that has a value.
    fn snap(&self, axis: usize, at: f64) -> f64 {
        let range = &self.space.dimensions[axis].range;
        if range.grain() > 0.0 { range.place(&range.at(at)) } else { at }
    }
}

impl Chain<'_> {
    pub fn utility(&self) -> f64 {
        self.state.utility.mean
    }

    pub fn candidate(&self) -> Candidate {
        Candidate::at(self.landscape.space, &self.state.place)
    }

    /// Its steps are of all lengths from `shortest` up, in the observations' standard deviations.
    pub fn walk(&mut self, temperature: f64, shortest: f64, rng: &mut impl Rng) {
        let axes = self.state.place.len();
        let span = libm::log(shortest / LONGEST_STEP);
        for _ in 0..FEWEST_STEPS.div_ceil(axes).max(SWEEPS).min(MOST_STEPS.div_ceil(axes)) {
            widely!({
                for axis in 0..axes {
                    let [length, side, luck]: [f64; 3] = rng.random();
                    let by = LONGEST_STEP * libm::exp(span * length) * (2.0 * side - 1.0);
                    self.try_step(axis, by, temperature * libm::log(luck), rng);
                }
            });
        }
    }

    /// Climbs to a summit by Hooke and Jeeves's pattern search.
    pub fn climb(&mut self, sweeps: usize, rng: &mut impl Rng) {
        let mut steps = vec![0.5; self.state.place.len()];
        let mut origin = self.state.place.clone();
        for sweep in 1..=sweeps {
            widely!({
                for (axis, step) in steps.iter_mut().enumerate() {
                    let gained = self.try_step(axis, *step, 0.0, rng);
                    *step *= if gained { 1.5 } else { -0.6 };
                }
                if sweep % 4 == 0 {
                    let here = self.state.place.clone();
                    while self.try_pattern(&origin) {}
                    origin = here;
                }
            });
        }
    }

    /// Moves along one of the model's axes, or to any name.
    #[inline(always)]
    fn try_step(&mut self, axis: usize, by: f64, least_gain: f64, rng: &mut impl Rng) -> bool {
        let (landscape, frame) = (self.landscape, &self.landscape.model.frame);
        let place = &mut self.tried.place;
        place.copy_from_slice(&self.state.place);
        let mut moved = axis..axis + 1;
        if !frame.axes[axis].is_ordered {
            place[axis] = landscape.snap(axis, rng.random());
        } else if let Some(whitening) = &frame.whitening {
            moved.end = place.len();
            for other in moved.clone().filter(|&other| whitening.row(other)[axis] != 0.0) {
                let to = frame.axes[other].shift(place[other], by * whitening.row(other)[axis]);
                place[other] = landscape.snap(other, to);
            }
        } else {
            place[axis] = landscape.snap(axis, frame.axes[axis].shift(place[axis], by));
        }
        self.decide(moved, least_gain)
    }

    /// Goes as far again from `origin`.
    #[inline(always)]
    fn try_pattern(&mut self, origin: &[f64]) -> bool {
        for (axis, &at) in self.state.place.iter().enumerate() {
            let is_ordered = self.landscape.model.frame.axes[axis].is_ordered;
            let to = if is_ordered { (2.0 * at - origin[axis]).clamp(0.0, 1.0) } else { at };
            self.tried.place[axis] = self.landscape.snap(axis, to);
        }
        self.decide(0..origin.len(), 0.0)
    }

    /// Takes the place that is being tried, if it is allowed and gains enough.
    #[inline(always)]
    fn decide(&mut self, mut moved: Range<usize>, least_gain: f64) -> bool {
        let Self { landscape, state, tried } = self;
        if tried.place[moved.clone()] == state.place[moved.clone()] {
            return false;
        }
        if landscape.is_ruled[moved.clone()].contains(&true) {
            let space = landscape.space;
            let Ok(values) = space.admit(&space.at(&tried.place)) else { return false };
            for (axis, value) in values.iter().enumerate() {
                tried.played[axis] = (*value != Value::Absent).then_some(tried.place[axis]);
            }
            moved = 0..values.len();
        } else {
            for (axis, played) in state.played.iter().enumerate() {
                tried.played[axis] = played.and(Some(tried.place[axis]));
            }
        }

        tried.utility.copy_from(&state.utility);
        tried.utility.move_to(&tried.played, moved.clone());
        let gains = tried.utility.mean - state.utility.mean > least_gain;
        if !gains || tried.utility.remoteness() > landscape.reach.max(state.utility.remoteness()) {
            return false;
        }
        if let (Some(safety), Some(before)) = (&mut tried.safety, &state.safety) {
            safety.copy_from(before);
            safety.move_to(&tried.played, moved);
            if safety.mean < landscape.safe.min(before.mean) {
                return false;
            }
        }
        std::mem::swap(state, tried);
        true
    }
}
