//! Her step along a corridor, for every lane at once, from a float estimate with a known error.

use fearless_simd::{Simd, f32x16, i16x16, i32x16, mask16x16, mask32x16, prelude::*};

use super::lanes::{Block, LaneSet};
use super::macros::for_each_metric;
use super::state::GameBatch;
use crate::metric::{Metric, UNIT_STRENGTH};

/// The estimate is off by less than this many units of strength for each ghost, plus
/// `FIELD_ERROR` of the size of the other terms. `docs/engine.md` has the proof.
const GHOST_ERROR: f32 = 2.0;
const FIELD_ERROR: f32 = 1.0 / (1 << 20) as f32;

impl<S: Simd> GameBatch<S> {
    /// Moves her one spot on or back. Returns the lanes where that may be wrong, or is not all.
    pub fn step_her(&mut self) -> LaneSet {
        let simd = self.simd;
        let mut doubtful = LaneSet::default();
        for_each_metric!(simd, self.metric, |metric| {
            for block in self.busy.blocks() {
                let (lead, error) = self.estimate(metric, block);
                // A ghost on one of her neighbours makes the lead infinite or no number.
                let sure = lead.abs().simd_gt(error) & lead.abs().simd_lt(f32::INFINITY);

                let her = &mut self.her;
                let was = her.at.load(simd, block);
                let at = narrow(lead.simd_gt(0.0)).select(was + 1, was - 1);
                her.was.store(block, was);
                her.at.store(block, at);
                let special = was.simd_eq(her.first.load(simd, block))
                    | was.simd_eq(her.last.load(simd, block))
                    | at.simd_eq(her.power_spot.load(simd, block))
                    | self.tick.load(simd, block).simd_eq(self.next_reversal.load(simd, block));
                doubtful |= block.lanes_where(special | !narrow(sure));
            }
        });
        doubtful
    }

    /// By how much the step on beats the step back, and a bound on the error in that.
    #[inline(always)]
    fn estimate(&mut self, metric: Metric, block: Block) -> (f32x16<S>, f32x16<S>) {
        let (simd, her, weights) = (self.simd, &self.her, &mut self.weights);
        let behind = her.coords(simd, metric, block, -1);
        let ahead = her.coords(simd, metric, block, 1);
        let zero = f32x16::splat(simd, 0.0);
        let (mut ghosts, mut near) = (zero, i16x16::splat(simd, 0));
        for ghost in &self.ghosts {
            let coords = ghost.coords(simd, metric, block);
            let slope = slope(metric, behind.gap(metric, coords), ahead.gap(metric, coords));
            ghosts += ghost.weight.load(simd, block) * slope;
            let is_near = ghost.gap.load(simd, block).simd_lt(ghost.near_below.load(simd, block));
            near -= is_near.to_vector();
        }

        let lured = widen(near.simd_gt(weights.lure_above.load(simd, block)));
        let power = weights.power.load(simd, block);
        let power = lured.select(power, -power);
        let junction = widen(near.simd_gt(1)).select(weights.junction.load(simd, block), zero);
        weights.power_now.store(block, power);
        weights.junction_now.store(block, junction);

        let (power_slope, junction_reading) = her.landmarks.load_pairs(simd, block);
        let (junction_slope, tie_break) = (junction_reading >> 1, real(junction_reading & 1) - 0.5);
        let (power, junctions) = (power * real(power_slope), junction * real(junction_slope));
        let pill_slope = her.pill_reading.load(simd, block) >> 1;
        let pills = real(weights.pill.load(simd, block)) * real(pill_slope);

        let lead = ghosts * UNIT_STRENGTH as f32 + (power + pills + junctions) + tie_break;
        let error = weights.ghosts.load(simd, block) * GHOST_ERROR
            + (power.abs() + pills.abs() + junctions.abs()) * FIELD_ERROR;
        (lead, error)
    }
}

/// `1 / ahead - 1 / behind`, of the distances at two gaps.
#[inline(always)]
fn slope<S: Simd>(metric: Metric, behind: i16x16<S>, ahead: i16x16<S>) -> f32x16<S> {
    let (behind, ahead) = (distance(metric, behind), distance(metric, ahead));
    (behind - ahead) / (behind * ahead)
}

#[inline(always)]
fn distance<S: Simd>(metric: Metric, gap: i16x16<S>) -> f32x16<S> {
    let (low, high) = gap.widen();
    let gap = real(low.combine(high));
    if metric == Metric::Euclidean { gap.sqrt() } else { gap }
}

#[inline(always)]
fn real<S: Simd>(integers: i32x16<S>) -> f32x16<S> {
    integers.to_float()
}

#[inline(always)]
fn widen<S: Simd>(mask: mask16x16<S>) -> mask32x16<S> {
    let (low, high) = mask.widen();
    mask.token().combine_mask32x8(low, high)
}

#[inline(always)]
fn narrow<S: Simd>(mask: mask32x16<S>) -> mask16x16<S> {
    let (low, high) = mask.token().split_mask32x16(mask);
    low.narrow(high)
}
