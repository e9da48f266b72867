//! The points that come before there is a model.

use rand::{Rng, RngExt};

use super::frame;
use super::observation::Candidate;
use crate::{Sobol, Space};

/// The share of each range that counts as near the anchor.
const NEAR_WIDTH: f64 = 0.5;

/// Two Sobol sequences in turn: one over the whole cube, and one near the anchor. With many
/// settings every point of the first lies far out.
pub struct InitialDesign {
    sequences: [Sobol; 2],
    taken: u64,
    /// Whether the anchor is more than the middle of the ranges.
    is_informed: bool,
}

impl InitialDesign {
    pub fn new(is_informed: bool, rng: &mut impl Rng) -> Self {
        Self { sequences: rng.random::<[u32; 2]>().map(Sobol), taken: 0, is_informed }
    }

    pub fn next(&mut self, space: &Space, anchor: &Candidate, rng: &mut impl Rng) -> Candidate {
        let (is_near, index) = (self.taken % 2 == 1, self.taken / 2);
        self.taken += 1;
        let mut place = self.sequences[usize::from(is_near)].place(index, space.dimensions.len());
        if is_near {
            let axes = space.ranges().zip(space.place(&anchor.point));
            for (at, (range, anchor)) in place.iter_mut().zip(axes) {
                if frame::is_wide(range) && !self.is_informed {
                    // The whole cube's points hardly ever have such a range's small values.
                    let root = 0.1 + 0.7 * *at;
                    *at = root * root * root;
                } else if range.is_ordered() {
                    *at = anchor + (*at - 0.5) * NEAR_WIDTH;
                }
            }
        }
        // To repair each forbidden one would put all the points on a tight rule's edge.
        let point = space.at(&place);
        Candidate::new(space, &if space.admit(&point).is_ok() { point } else { space.draw(rng) })
    }
}
