//! The unit cube as a race sees it.
//!
//! On a range like 1 to 400 the step from 4 to 40 tends to matter more than that from 360 to 396.
//! Such a range is seen by its cube root, which gives the small values more room.

use rand::Rng;
use uphill_game::Value;

use crate::{Point, Range, Space};

/// A range is warped if it lies above 0, and its top is this many times its bottom.
const WIDE_RATIO: f64 = 20.0;

pub fn place(space: &Space, point: &[Value]) -> Vec<f64> {
    warp(space, space.place(point), libm::cbrt)
}

/// The point at the place that `propose` draws.
pub fn draw_by<R: Rng>(
    space: &Space,
    rng: &mut R,
    mut propose: impl FnMut(&mut R) -> Vec<f64>,
) -> Point {
    space.draw_by(rng, |rng| warp(space, propose(rng), |at| at * at * at))
}

fn warp(space: &Space, place: Vec<f64>, curve: fn(f64) -> f64) -> Vec<f64> {
    let warped = |(range, at)| if is_wide(range) { curve(at) } else { at };
    space.ranges().zip(place).map(warped).collect()
}

fn is_wide(range: &Range) -> bool {
    let (min, max) = match *range {
        Range::Int { min, max, log: false, .. } => (min as f64, max as f64),
        Range::Real { min, max, log: false, .. } => (min, max),
        _ => return false,
    };
    min > 0.0 && max >= WIDE_RATIO * min
}
