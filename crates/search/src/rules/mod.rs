//! What a study lays over its box of settings: `when` a setting applies, what is forbidden, and
//! how many `digits` a value has.
//!
//! Methods need know none of it. They move in the whole box, and the driver plays what each of their
//! points [stands for](Space::realize).

mod candidate;
mod repair;
mod sample;

use std::collections::BTreeSet;
use std::sync::Arc;

use uphill_game::Value;

use crate::{Condition, Point, Space};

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
    /// Raise it whenever a forbidden draw or proposal could become another point. In a study that
    /// forbids anything, it is added to each method's own version.
    pub const VERSION: u32 = 1;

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
            point[dimension] = self.dimensions[dimension].range.round(&point[dimension], digits);
        }
        self.rules.apply(&point)
    }

    /// What is played for `point`, or for the [nearest](Self::nearest_allowed) that is allowed.
    pub fn realize(&self, point: &Point) -> Point {
        let played = self.admit(point).or_else(|_| self.admit(&self.nearest_allowed(point)));
        played.expect("the nearest allowed point is allowed")
    }

    /// The dimensions that decide whether a point is forbidden.
    fn ruled(&self) -> Vec<usize> {
        self.behind(self.rules.forbid.iter().flat_map(Condition::settings).collect())
    }

    /// The dimensions among these settings, and those that decide whether they apply.
    fn behind(&self, mut settings: BTreeSet<usize>) -> Vec<usize> {
        let Rules { when, tuned, .. } = &self.rules;
        for (dimension, condition) in when.iter().rev() {
            if settings.contains(&tuned[*dimension]) {
                settings.extend(condition.settings());
            }
        }
        (0..tuned.len()).filter(|&dimension| settings.contains(&tuned[dimension])).collect()
    }
}
