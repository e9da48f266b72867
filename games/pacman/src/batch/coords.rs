//! Two coordinates for her and for each ghost, from which their gap is plain vector arithmetic.
//!
//! For `euclidean` and `manhattan` they are x and y. For `path` they follow from the spots' numbers
//! and the routes between corridors: `u` measures along the walks that leave her corridor by its
//! first end, and `v` along those that leave by its last.

use fearless_simd::{Simd, i16x16, prelude::*};

use super::lanes::Block;
use super::state::{GhostColumns, PacmanColumns};
use crate::metric::Metric;

#[derive(Clone, Copy)]
pub struct Coords<S: Simd> {
    pub u: i16x16<S>,
    pub v: i16x16<S>,
}

impl<S: Simd> Coords<S> {
    #[inline(always)]
    pub fn unpack(points: i16x16<S>) -> Self {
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

impl PacmanColumns {
    /// The coordinates of the spot that is `step` from hers: -1, 0 or 1.
    #[inline(always)]
    pub fn coords<S: Simd>(&self, simd: S, metric: Metric, block: Block, step: i16) -> Coords<S> {
        if metric != Metric::Path {
            return Coords::unpack(self.points.load_fours(simd, block)[(step + 1) as usize]);
        }
        let spot = self.at.load(simd, block) + step;
        Coords { u: -spot, v: spot }
    }
}

impl GhostColumns {
    #[inline(always)]
    pub fn coords<S: Simd>(&self, simd: S, metric: Metric, block: Block) -> Coords<S> {
        if metric != Metric::Path {
            return Coords::unpack(self.point.load(simd, block));
        }
        let (spot, [a, b, c, d]) = (self.at.load(simd, block), &self.routes);
        Coords {
            u: (a.load(simd, block) + spot).min(b.load(simd, block) - spot),
            v: (c.load(simd, block) + spot).min(d.load(simd, block) - spot),
        }
    }
}
