//! Points in the arena, alone and in rows that the compiler turns into vectors.
//!
//! The origin is the arena's middle, so half a turn only changes signs and rounds nothing.

use std::array;
use std::ops::{Add, Mul, Neg, Sub};

/// The arena's south-east corner, in pixels.
pub const CORNER: Point = Point::new(640.0, 384.0);
pub const MIDDLE: Point = Point::new(0.0, 0.0);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    pub x: f32,
    pub y: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Points<const N: usize> {
    x: [f32; N],
    y: [f32; N],
}

impl Point {
    pub const fn new(x: f32, y: f32) -> Self {
        Self { x, y }
    }

    pub fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y
    }

    pub fn length(self) -> f32 {
        self.dot(self).sqrt()
    }

    pub fn is_within(self, distance: f32, of: Self) -> bool {
        (self - of).dot(self - of) <= distance * distance
    }

    /// The same direction with a length of 1, or nothing from nothing.
    pub fn direction(self) -> Self {
        self * (1.0 / self.length().max(f32::EPSILON))
    }

    /// The same direction, and no longer than `length`.
    pub fn at_most(self, length: f32) -> Self {
        self * (length / self.length().max(length))
    }

    /// Turned by the angle whose cosine and sine are `turn`.
    pub fn turned(self, turn: Self) -> Self {
        Self::new(self.x * turn.x - self.y * turn.y, self.x * turn.y + self.y * turn.x)
    }

    /// The nearest point that is at least `margin` inside the arena.
    pub fn inside(self, margin: f32) -> Self {
        let (x, y) = (CORNER.x - margin, CORNER.y - margin);
        Self::new(self.x.clamp(-x, x), self.y.clamp(-y, y))
    }
}

impl<const N: usize> Points<N> {
    pub fn new(points: [Point; N]) -> Self {
        Self { x: points.map(|it| it.x), y: points.map(|it| it.y) }
    }

    pub fn get(&self, index: usize) -> Point {
        Point::new(self.x[index], self.y[index])
    }

    pub fn set(&mut self, index: usize, point: Point) {
        (self.x[index], self.y[index]) = (point.x, point.y);
    }

    /// `measure` of the way from `origin` to each point.
    pub fn measure(&self, origin: Point, measure: impl Fn(Point) -> f32) -> [f32; N] {
        array::from_fn(|index| measure(self.get(index) - origin))
    }
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f32> for Point {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

impl Neg for Point {
    type Output = Self;

    fn neg(self) -> Self {
        Self::new(-self.x, -self.y)
    }
}
