//! The vector pass between two ticks: it estimates her next move, and finds the games in which
//! something may have happened.

use fearless_simd::{Simd, f32x16, i16x16, i32x16, mask16x16, mask32x16, prelude::*};

use super::lanes::{Block, LaneSet};
use super::state::Batch;
use crate::maze::RIGHT_EDGE;
use crate::metric::{Metric, UNIT_STRENGTH};
use crate::rules::MEETING_DISTANCE;

/// The estimate is off by less than this many units of strength for each ghost, plus
/// `FIELD_ERROR` of the size of the other terms. `docs/engine.md` has the proof.
const GHOST_ERROR: f32 = 2.0;
const FIELD_ERROR: f32 = 1.0 / (1 << 20) as f32;

/// What the ghosts of a block add up to.
struct Haunting<S: Simd> {
    /// How much more they draw her ahead than behind.
    pull: f32x16<S>,
    /// The sum of the sizes of their weights.
    weight: f32x16<S>,
    near: i16x16<S>,
    hunting: mask16x16<S>,
    /// Where one may have met her, or may stand on a neighbour of hers.
    close: mask16x16<S>,
}

impl<S: Simd> Batch<S> {
    /// Ends the tick and proposes her next move. Returns the lanes to review.
    pub fn survey(&mut self) -> LaneSet {
        self.simd.vectorize(
            #[inline(always)]
            || match self.metric {
                // Each arm compiles to a loop for its own metric.
                Metric::Path => self.survey_by(Metric::Path),
                Metric::Euclidean => self.survey_by(Metric::Euclidean),
                Metric::Manhattan => self.survey_by(Metric::Manhattan),
            },
        )
    }

    #[inline(always)]
    fn survey_by(&mut self, metric: Metric) -> LaneSet {
        let simd = self.simd;
        let (mut eventful, mut doubtful) = (LaneSet::default(), LaneSet::default());
        for block in self.busy.blocks() {
            let tick = self.tick.load(simd, block) + 1;
            self.tick.store(block, tick);
            let ghosts = self.haunting(metric, block, tick);
            let (forward, sure) = self.estimate(block, &ghosts);

            let her = &mut self.her;
            let from = her.to.load(simd, block);
            let to = forward.select(from + 1, from - 1);
            her.from.store(block, from);
            her.to.store(block, to);
            let special = from.simd_eq(her.first.load(simd, block))
                | from.simd_eq(her.last.load(simd, block))
                | to.simd_eq(her.power_spot.load(simd, block));
            doubtful |= block.lanes_where(special | !sure);
            eventful |=
                block.lanes_where(ghosts.close | tick.simd_ge(self.alarm.load(simd, block)));
        }
        self.doubtful = (doubtful | eventful) & self.busy;
        eventful & self.busy
    }

    #[inline(always)]
    fn haunting(&mut self, metric: Metric, block: Block, tick: i16x16<S>) -> Haunting<S> {
        let (simd, weights) = (self.simd, &self.weights);
        let behind = Marks::signed(self.her.behind.load(simd, block));
        let here = Marks::signed(self.her.here.load(simd, block));
        let ahead = Marks::signed(self.her.ahead.load(simd, block));
        let (zero, nowhere) = (f32x16::splat(simd, 0.0), mask16x16::splat(simd, false));
        let near = i16x16::splat(simd, 0);
        let mut sum = Haunting { pull: zero, weight: zero, near, hunting: nowhere, close: nowhere };

        for ghost in &mut self.ghosts {
            ghost.from.store(block, ghost.to.load(simd, block));
            let mark = Marks::unsigned(ghost.mark.load(simd, block));
            let in_lair = ghost.out_at.load(simd, block).simd_gt(tick);
            let edible_time = ghost.edible_until.load(simd, block) - tick;
            let prey = edible_time.simd_gt(weights.blink.load(simd, block));
            let gap = here.gap(metric, mark);
            let far = gap.simd_gt(weights.near_gap.load(simd, block));
            sum.near -= (!(in_lair | prey | far)).to_vector();
            sum.hunting |= edible_time.simd_gt(0);
            sum.close |= !in_lair & here.may_meet(metric, mark, gap);

            // From the lair, both of her neighbours count as equally far.
            let one = i16x16::splat(simd, 1);
            let back = distance(metric, in_lair.select(one, behind.gap(metric, mark)));
            let forth = distance(metric, in_lair.select(one, ahead.gap(metric, mark)));
            let weight = widen(prey)
                .select(weights.prey.load(simd, block), weights.threat.load(simd, block));
            sum.pull += weight * ((back - forth) / (back * forth));
            sum.weight += weight.abs();
        }
        sum
    }

    /// Where the step forward seems better than the step back, and where that is certain.
    #[inline(always)]
    fn estimate(&self, block: Block, ghosts: &Haunting<S>) -> (mask16x16<S>, mask16x16<S>) {
        let (simd, her, weights) = (self.simd, &self.her, &self.weights);
        let lured = !ghosts.hunting & ghosts.near.simd_ge(weights.lure.load(simd, block));
        let power = weights.power.load(simd, block) * real(her.power_slope.load(simd, block));
        let power = widen(lured).select(power, -power);
        let pills = weights.pill.load(simd, block) * real(her.pill_reading.load(simd, block) >> 1);
        let junctions =
            weights.junction.load(simd, block) * real(her.junction_slope.load(simd, block));
        let junctions = widen(ghosts.near.simd_gt(1)).select(junctions, f32x16::splat(simd, 0.0));

        let lead = ghosts.pull * UNIT_STRENGTH as f32 + (power + pills + junctions);
        let error = ghosts.weight * GHOST_ERROR
            + (power.abs() + pills.abs() + junctions.abs()) * FIELD_ERROR;
        (narrow(lead.simd_gt(0.0)), narrow(lead.abs().simd_gt(error)))
    }
}

/// The [coordinates](super::chart) of a block, unpacked.
#[derive(Clone, Copy)]
struct Marks<S: Simd> {
    u: i16x16<S>,
    v: i16x16<S>,
}

impl<S: Simd> Marks<S> {
    #[inline(always)]
    fn signed(marks: i16x16<S>) -> Self {
        Self { u: marks << 8 >> 8, v: marks >> 8 }
    }

    #[inline(always)]
    fn unsigned(marks: i16x16<S>) -> Self {
        Self { u: marks & 0xFF, v: (marks.cast_unsigned() >> 8).cast_signed() }
    }

    #[inline(always)]
    fn gap(self, metric: Metric, other: Self) -> i16x16<S> {
        let (du, dv) = (self.u - other.u, self.v - other.v);
        match metric {
            Metric::Path => du.abs().min(dv.abs()),
            Metric::Euclidean => du * du + dv * dv,
            Metric::Manhattan => du.abs() + dv.abs(),
        }
    }

    /// A short walk is short by every metric, unless it goes through a tunnel.
    #[inline(always)]
    fn may_meet(self, metric: Metric, other: Self, gap: i16x16<S>) -> mask16x16<S> {
        let close = gap.simd_lt(metric.gap_at(MEETING_DISTANCE) as i16 + 1);
        let across = (self.u - other.u).abs().simd_gt(i16::from(RIGHT_EDGE - MEETING_DISTANCE));
        if metric == Metric::Path { close } else { close | across }
    }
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
