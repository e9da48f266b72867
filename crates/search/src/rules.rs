//! What a study lays over its box of settings: `when` a setting applies, what is forbidden, and
//! how many `digits` a value has.
//!
//! Methods need know none of it. They move in the whole box, and the driver plays what each of their
//! points [stands for](Space::realize).

use std::sync::Arc;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use uphill_game::Value;

use crate::{Condition, Point, Range, Space};

/// How many draws may look for a point that is allowed.
const NEAR_DRAWS: usize = 100;
const FAR_DRAWS: usize = 10_000;

/// Which points of a space are played, and as what.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rules {
    /// By dimension, each after those that it depends on.
    pub when: Vec<(usize, Condition)>,
    /// A point at which any of these holds is not played.
    pub forbid: Vec<Condition>,
    /// The decimal places of those dimensions that are rounded.
    pub digits: Vec<(usize, usize)>,
    /// An arm's settings, which is what conditions speak of.
    pub settings: Vec<Value>,
    /// Each dimension's place among those settings.
    pub tuned: Vec<usize>,
}

impl Rules {
    /// Whether every point is played just as it is.
    pub fn is_empty(&self) -> bool {
        self.when.is_empty() && self.forbid.is_empty() && self.digits.is_empty()
    }

    /// `point` without the settings that do not apply, or the rule that forbids it.
    pub fn apply(&self, point: &[Value]) -> Result<Point, &Condition> {
        if self.is_empty() {
            return Ok(point.into());
        }
        let mut settings = self.settings.clone();
        for (&place, value) in self.tuned.iter().zip(point) {
            settings[place] = value.clone();
        }
        for (dimension, condition) in &self.when {
            if !condition.holds(&settings) {
                settings[self.tuned[*dimension]] = Value::Absent;
            }
        }
        match self.forbid.iter().find(|rule| rule.holds(&settings)) {
            Some(rule) => Err(rule),
            None => Ok(self.tuned.iter().map(|&place| settings[place].clone()).collect()),
        }
    }
}

impl Space {
    /// What is played for `point`, unless that is forbidden.
    pub fn admit(&self, point: &Point) -> Result<Point, &Condition> {
        if self.rules.is_empty() {
            return Ok(Arc::clone(point));
        }
        let mut point = point.to_vec();
        for &(dimension, digits) in &self.rules.digits {
            if let (Range::Real { min, max, .. }, Value::Real(real)) =
                (&self.dimensions[dimension].range, &mut point[dimension])
            {
                let rounded: f64 = format!("{real:.digits$}").parse().unwrap_or(*real);
                *real = rounded.clamp(*min, *max) + 0.0;
            }
        }
        self.rules.apply(&point)
    }

    /// What is played for `point`. A forbidden one has the settings that its rule names drawn
    /// again, in a way that depends on the point alone.
    pub fn realize(&self, point: &Point) -> Point {
        let mut rule = match self.admit(point) {
            Ok(played) => return played,
            Err(rule) => rule,
        };
        let mix = |seed: u64, place: f64| seed.rotate_left(17) ^ place.to_bits();
        let mut rng = ChaCha8Rng::seed_from_u64(self.place(point).into_iter().fold(0, mix));
        let mut point = point.to_vec();
        for _ in 0..NEAR_DRAWS {
            let named = rule.settings();
            for (dimension, place) in self.rules.tuned.iter().enumerate() {
                if named.contains(place) {
                    point[dimension] = self.dimensions[dimension].range.draw(&mut rng);
                }
            }
            match self.admit(&point.as_slice().into()) {
                Ok(played) => return played,
                Err(next) => rule = next,
            }
        }
        self.any_allowed().expect("a plan has checked that some point is allowed")
    }

    /// A point that is allowed, unless they are too rare to find.
    pub fn any_allowed(&self) -> Option<Point> {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let mut draw = || self.ranges().map(|range| range.draw(&mut rng)).collect();
        (0..FAR_DRAWS).find_map(|_| self.admit(&draw()).ok())
    }

    /// Draws until a point is allowed, or else gives the last.
    pub(crate) fn redraw(&self, mut draw: impl FnMut() -> Point) -> Point {
        let mut draws = std::iter::repeat_with(&mut draw).take(NEAR_DRAWS);
        draws.find(|point| self.admit(point).is_ok()).unwrap_or_else(draw)
    }
}
