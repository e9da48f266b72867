//! A point that is changed one setting at a time, and held to the rules after each change.

use uphill_game::Value;

use crate::{Condition, Point, Space};

/// It allocates nothing as it changes, since a tight rule has it tried thousands of times.
pub struct Candidate<'a> {
    pub space: &'a Space,
    point: Vec<Value>,
    /// The same, as it is played.
    rounded: Vec<Value>,
    digits: Vec<Option<usize>>,
    /// All the arm's settings, which is what conditions speak of.
    settings: Vec<Value>,
}

impl<'a> Candidate<'a> {
    pub fn new(space: &'a Space, point: &[Value]) -> Self {
        let mut digits = vec![None; point.len()];
        for &(dimension, places) in &space.rules.digits {
            digits[dimension] = Some(places);
        }
        let (rounded, settings) = (point.to_vec(), space.rules.settings.clone());
        let mut candidate = Self { space, point: point.to_vec(), rounded, digits, settings };
        for (dimension, value) in point.iter().enumerate() {
            candidate.set(dimension, value.clone());
        }
        candidate
    }

    pub fn point(&self) -> Point {
        self.point.as_slice().into()
    }

    pub fn get(&self, dimension: usize) -> &Value {
        &self.point[dimension]
    }

    /// Where the value that is played lies, from 0 to 1.
    pub fn place(&self, dimension: usize) -> f64 {
        self.space.dimensions[dimension].range.place(&self.rounded[dimension])
    }

    pub fn set(&mut self, dimension: usize, value: Value) {
        let rounded = match self.digits[dimension] {
            Some(digits) => self.space.dimensions[dimension].range.round(&value, digits),
            None => value.clone(),
        };
        self.settings[self.space.rules.tuned[dimension]] = rounded.clone();
        (self.point[dimension], self.rounded[dimension]) = (value, rounded);
    }

    pub fn move_to(&mut self, dimension: usize, place: f64) {
        self.set(dimension, self.space.dimensions[dimension].range.at(place));
    }

    /// Changes one value, unless the point would then be forbidden.
    pub fn try_set(&mut self, dimension: usize, value: Value) -> bool {
        let before = self.point[dimension].clone();
        self.set(dimension, value);
        let is_allowed = self.is_allowed();
        if !is_allowed {
            self.set(dimension, before);
        }
        is_allowed
    }

    pub fn is_allowed(&mut self) -> bool {
        self.broken_rule().is_none()
    }

    /// The place of the first rule that forbids it.
    pub fn broken_rule(&mut self) -> Option<usize> {
        self.apply_when();
        self.space.rules.forbid.iter().position(|rule| rule.holds(&self.settings))
    }

    pub fn margin(&mut self, rule: &Condition) -> f64 {
        self.apply_when();
        rule.margin(&self.settings)
    }

    /// The dimensions that make a rule hold here.
    pub fn culprits(&mut self, rule: &Condition) -> Vec<usize> {
        self.apply_when();
        self.space.behind(rule.deciding_settings(&self.settings).into_iter().collect())
    }

    fn apply_when(&mut self) {
        let rules = &self.space.rules;
        for (dimension, condition) in &rules.when {
            let applies = condition.holds(&self.settings);
            let value = if applies { self.rounded[*dimension].clone() } else { Value::Absent };
            self.settings[rules.tuned[*dimension]] = value;
        }
    }
}
