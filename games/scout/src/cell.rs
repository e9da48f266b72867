//! Places on a map, and discs of them.

use std::ops::{Add, Mul, Sub};

/// A cell, or the way from one to another. `x` runs to the right and `y` down, both from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cell {
    pub x: i32,
    pub y: i32,
}

/// The cells whose middles lie within a radius of a cell's middle.
#[derive(Clone, Debug)]
pub struct Disc {
    pub radius: i32,
    /// How far each row reaches to either side, from the top row.
    pub halves: Vec<i32>,
    pub area: u32,
}

impl Cell {
    pub const SIDES: [Self; 4] =
        [Self::new(1, 0), Self::new(0, 1), Self::new(-1, 0), Self::new(0, -1)];

    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    pub fn transposed(self) -> Self {
        Self::new(self.y, self.x)
    }

    /// The first step on this way, which is diagonal for as long as it can be.
    pub fn heading(self) -> Self {
        Self::new(self.x.signum(), self.y.signum())
    }

    pub fn is_diagonal(self) -> bool {
        self.x != 0 && self.y != 0
    }

    pub fn length(self) -> f64 {
        f64::from(self.length_squared()).sqrt()
    }

    pub fn is_within(self, radius: i32) -> bool {
        self.length_squared() <= radius * radius
    }

    fn length_squared(self) -> i32 {
        self.x * self.x + self.y * self.y
    }

    /// The corners of the square that reaches `radius` to each side.
    pub fn square(self, radius: i32) -> [Self; 2] {
        [self - Self::new(radius, radius), self + Self::new(radius, radius)]
    }
}

impl Add for Cell {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Cell {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl Mul<i32> for Cell {
    type Output = Self;

    fn mul(self, times: i32) -> Self {
        Self::new(self.x * times, self.y * times)
    }
}

impl Disc {
    pub fn new(radius: i32) -> Self {
        let halves: Vec<_> =
            (-radius..=radius).map(|y| (radius * radius - y * y).isqrt()).collect();
        Self { radius, area: halves.iter().map(|&half| 2 * half as u32 + 1).sum(), halves }
    }

    pub fn cells(&self, center: Cell) -> impl Iterator<Item = Cell> {
        let rows = (-self.radius..).zip(&self.halves);
        rows.flat_map(move |(y, &half)| (-half..=half).map(move |x| center + Cell::new(x, y)))
    }
}
