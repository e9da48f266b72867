//! Sets of one army's units, and the questions that are asked of their places.

use std::ops::{BitAnd, BitOr, Sub};

use crate::plane::{MIDDLE, Point, Points};

/// The most units in an army.
pub const CAPACITY: usize = 16;

/// Where each of an army's units is, or fell.
pub type Places = Points<CAPACITY>;

/// A bit for each unit. It yields their numbers, from the lowest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct UnitSet(u32);

impl UnitSet {
    pub fn only(unit: usize) -> Self {
        Self(1 << unit)
    }

    pub fn has(self, unit: usize) -> bool {
        !(self & Self::only(unit)).is_empty()
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn size(self) -> u32 {
        self.0.count_ones()
    }

    /// These units, or `others` if there are none.
    pub fn or(self, others: Self) -> Self {
        if self.is_empty() { others } else { self }
    }

    /// The first unit with the least `cost`.
    pub fn least<T: PartialOrd>(self, cost: impl Fn(usize) -> T) -> Option<usize> {
        let costs = self.map(|unit| (unit, cost(unit)));
        Some(costs.reduce(|best, next| if next.1 < best.1 { next } else { best })?.0)
    }
}

impl Places {
    /// The units, living or not, that are at most `distance` from `point`.
    pub fn within(&self, distance: f32, point: Point) -> UnitSet {
        let bit = |unit| if self.get(unit).is_within(distance, point) { 1 << unit } else { 0 };
        UnitSet((0..CAPACITY).fold(0, |bits, unit| bits | bit(unit)))
    }

    pub fn nearest(&self, units: UnitSet, point: Point) -> Option<usize> {
        let squares = self.measure(point, |way| way.dot(way));
        units.least(|unit| squares[unit])
    }

    /// The mean place of at least one unit.
    pub fn centre(&self, units: UnitSet) -> Point {
        units.fold(MIDDLE, |sum, unit| sum + self.get(unit)) * (1.0 / units.size() as f32)
    }
}

impl Iterator for UnitSet {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        if self.is_empty() {
            return None;
        }
        let unit = self.0.trailing_zeros() as usize;
        self.0 &= self.0 - 1;
        Some(unit)
    }
}

impl FromIterator<usize> for UnitSet {
    fn from_iter<I: IntoIterator<Item = usize>>(units: I) -> Self {
        units.into_iter().map(Self::only).fold(Self::default(), BitOr::bitor)
    }
}

impl BitAnd for UnitSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for UnitSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Sub for UnitSet {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}
