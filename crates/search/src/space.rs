//! The box that a search moves in: one range for each tuned setting.
//!
//! Methods that model the box see it as the unit cube, and get their points from here.

use std::sync::Arc;

use uphill_game::Value;

use crate::{Range, Rules};

/// A value for each of a [`Space`]'s dimensions, of its range's kind.
pub type Point = Arc<[Value]>;

/// The tuned settings and their ranges.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Space {
    /// One for each tuned setting, in the game's order.
    pub dimensions: Vec<Dimension>,
    /// What the study lays over them. A method need not look at these.
    pub rules: Rules,
}

/// One tuned setting.
#[derive(Clone, Debug, PartialEq)]
pub struct Dimension {
    /// Its name.
    pub name: String,
    /// The values that it may take.
    pub range: Range,
    /// The value in every search's first evaluation, in place of a random one.
    pub start: Option<Value>,
}

impl Space {
    /// A space without rules.
    pub fn new(dimensions: Vec<Dimension>) -> Self {
        Self { dimensions, rules: Rules::default() }
    }

    /// The point at a place in the unit cube, or at the nearest inside it. It may be forbidden.
    pub fn at(&self, place: &[f64]) -> Point {
        self.ranges().zip(place).map(|(range, &place)| range.at(place)).collect()
    }

    /// Where `point` lies in the unit cube.
    pub fn place(&self, point: &[Value]) -> Vec<f64> {
        self.ranges().zip(point).map(|(range, value)| range.place(value)).collect()
    }

    /// Where a search begins: at `drawn`, but for the dimensions that fix their start.
    pub fn start(&self, drawn: &[Value]) -> Point {
        let pairs = self.dimensions.iter().zip(drawn);
        pairs.map(|(dimension, drawn)| dimension.start.as_ref().unwrap_or(drawn).clone()).collect()
    }

    /// `point`, with each value that is out of range moved to the nearest in range.
    pub fn nearest(&self, point: &[Value]) -> Point {
        let within = |(range, value): (&Range, &Value)| {
            if range.contains(value) { value.clone() } else { range.at(range.place(value)) }
        };
        self.ranges().zip(point).map(within).collect()
    }

    /// The middle of every range.
    pub fn middle(&self) -> Point {
        self.ranges().map(|range| range.at(0.5)).collect()
    }

    /// The point of every lowest value, and that of every highest.
    pub fn corners(&self) -> [Point; 2] {
        [0, 1].map(|end| self.ranges().map(|range| range.ends()[end].clone()).collect())
    }

    /// Whether `point` could be played here.
    pub fn contains(&self, point: &[Value]) -> bool {
        let may_lack = |value: &Value| *value == Value::Absent && !self.rules.when.is_empty();
        point.len() == self.dimensions.len()
            && self
                .ranges()
                .zip(point)
                .all(|(range, value)| range.contains(value) || may_lack(value))
    }

    /// The place of the dimension that is a network to evolve, if there is one.
    pub fn network(&self) -> Option<usize> {
        self.ranges().position(|range| matches!(range, Range::Network(_)))
    }

    pub(crate) fn ranges(&self) -> impl Iterator<Item = &Range> {
        self.dimensions.iter().map(|dimension| &dimension.range)
    }
}
