//! Two coordinates for her and for each ghost, from which their gap is plain vector arithmetic.
//!
//! For `euclidean` and `manhattan` they are x and y, which a chart gives. For `path` they follow
//! from the spots' numbers and the [routes](super::routes): `u` measures along the walks that leave
//! her corridor by its first end, and `v` along those by its last.

use fearless_simd::{Simd, i16x16, prelude::*};

use super::lanes::Block;
use super::state::{Ghosts, Her};
use super::track::{Spot, Track};
use crate::metric::Metric;

/// A point as one number: x in the low byte and y in the high one.
pub type Packed = i16;

/// The point of each spot, one place up. Any 16 bits are an index, so a look-up needs no check.
pub struct Chart(Box<[Packed; (1 << 16) + 2]>);

impl Chart {
    pub fn new(track: &Track) -> Self {
        let mut points = vec![0; (1 << 16) + 2];
        for (packed, &node) in points[1..].iter_mut().zip(&track.nodes) {
            let point = track.maze.point(node);
            *packed = i16::from_le_bytes([point.x, point.y]);
        }
        Self(points.try_into().expect("the lengths agree"))
    }

    #[inline(always)]
    pub fn points(&self) -> &[Packed; (1 << 16) + 2] {
        &self.0
    }
}

/// The points of the spot before, the spot itself and the spot after.
#[inline(always)]
pub fn around(points: &[Packed; (1 << 16) + 2], spot: Spot) -> [Packed; 3] {
    let index = usize::from(spot.0 as u16);
    [points[index], points[index + 1], points[index + 2]]
}

#[derive(Clone, Copy)]
pub struct Marks<S: Simd> {
    pub u: i16x16<S>,
    pub v: i16x16<S>,
}

impl<S: Simd> Marks<S> {
    #[inline(always)]
    fn unpack(points: i16x16<S>) -> Self {
        Self { u: points & 0xFF, v: points >> 8 }
    }

    /// The [gaps](Metric::gap) between her and a ghost.
    #[inline(always)]
    pub fn gap(self, metric: Metric, ghost: Self) -> i16x16<S> {
        let (du, dv) = (self.u - ghost.u, self.v - ghost.v);
        match metric {
            Metric::Path => du.abs().min(dv.abs()),
            Metric::Euclidean => du * du + dv * dv,
            Metric::Manhattan => du.abs() + dv.abs(),
        }
    }
}

impl Her {
    /// The marks of the spot that is `step` from hers: -1, 0 or 1.
    #[inline(always)]
    pub fn marks<S: Simd>(&self, simd: S, metric: Metric, block: Block, step: i16) -> Marks<S> {
        if metric != Metric::Path {
            return Marks::unpack(self.points[(step + 1) as usize].load(simd, block));
        }
        let spot = self.at.load(simd, block) + step;
        Marks { u: -spot, v: spot }
    }
}

impl Ghosts {
    #[inline(always)]
    pub fn marks<S: Simd>(&self, simd: S, metric: Metric, block: Block) -> Marks<S> {
        if metric != Metric::Path {
            return Marks::unpack(self.point.load(simd, block));
        }
        let (spot, [a, b, c, d]) = (self.at.load(simd, block), &self.routes);
        Marks {
            u: (a.load(simd, block) + spot).min(b.load(simd, block) - spot),
            v: (c.load(simd, block) + spot).min(d.load(simd, block) - spot),
        }
    }
}
