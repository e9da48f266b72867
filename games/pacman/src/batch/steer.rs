//! Her exact move, one lane at a time, at junctions and wherever the estimate will not do.

use fearless_simd::{Simd, f32x16, f64x4, f64x8, i16x16, i32x4, i32x8, i32x16, i64x4, prelude::*};

use super::coords::Coords;
use super::lanes::{Lane, LaneSet};
use super::macros::for_each_metric;
use super::state::GameBatch;
use super::tables::{MOST_EXITS, Moves, Spot};
use crate::metric::{Metric, UNIT_STRENGTH};
use crate::rules::GHOSTS;

impl<S: Simd> GameBatch<S> {
    /// Returns the lanes in which she steps into another corridor, and those that may be
    /// [upset](GameBatch::upset) by a power pill or a reversal.
    pub fn steer(&mut self, doubtful: LaneSet) -> (LaneSet, LaneSet) {
        let (mut entering, mut upset) = (LaneSet::default(), LaneSet::default());
        for_each_metric!(self.simd, self.metric, |metric| {
            // No branch waits for a move here, so the work on one lane overlaps that on the next.
            for lane in doubtful {
                let at = self.best_move(metric, lane).0;
                self.her.at[lane] = at;
                entering.insert_if(lane, (at < self.her.first[lane]) | (at > self.her.last[lane]));
                let power_pill = at == self.her.power_spot[lane];
                upset.insert_if(lane, power_pill | (self.tick[lane] == self.next_reversal[lane]));
            }
        });
        (entering, upset)
    }

    /// Weighs her moves side by side. Merits are whole numbers below 2⁵¹, so doubles hold them
    /// exactly, even less the quarters that break ties.
    #[inline(always)]
    fn best_move(&self, metric: Metric, lane: Lane) -> Spot {
        let (simd, weights) = (self.simd, &self.weights);
        let moves = self.tables[lane].moves.from(Spot(self.her.was[lane]));
        let readings = self.games[lane].pills.readings.four(moves.first_slot);
        let landmarks = self.landmarks[lane].four(moves.first_slot).as_flattened();
        let (low, high) = i32x8::from_slice(simd, landmarks).split();
        let (power, junctions) = low.deinterleave(high);
        let fields = real(i32x4::load_array_ref(simd, readings) >> 1)
            * f64::from(weights.pill[lane])
            + real(power) * f64::from(weights.power_now[lane])
            + real(junctions >> 1) * f64::from(weights.junction_now[lane]);

        let has_slope = f64x4::load_array(simd, moves.has_slope.map(f64::from));
        let order = f64x4::load_array(simd, moves.order.map(f64::from));
        let (low, high) = strengths(metric, self.gaps(metric, lane, moves));
        let ((blinky, pinky), (inky, sue)) = (low.split(), high.split());
        let pull = |strengths: f64x4<S>, number: usize| {
            strengths * f64::from(self.ghosts[number].weight[lane])
        };
        let ghosts = (pull(blinky, 0) + pull(pinky, 1)) + (pull(inky, 2) + pull(sue, 3));
        let merits = fields * has_slope - order * 0.25 + ghosts;
        let best = merits.simd_eq(merits.reduce_max()).to_bitmask().trailing_zeros();
        moves.targets.spot(best as usize)
    }

    /// For each ghost, its gap to where each of her moves leads.
    #[inline(always)]
    fn gaps(&self, metric: Metric, lane: Lane, moves: &Moves) -> i32x16<S> {
        let (simd, tables) = (self.simd, self.tables[lane]);
        if metric == Metric::Path {
            let mut paths = [i64x4::splat(simd, 0); GHOSTS];
            for (paths, ghost) in paths.iter_mut().zip(&self.ghosts) {
                let spot = Spot(ghost.was[lane]);
                let row = tables.routes.from(tables.track.corridor(spot).number);
                *paths = moves.targets.paths(simd, row, spot);
            }
            return paths[0].combine(paths[1]).narrow(paths[2].combine(paths[3]));
        }
        let hers = i16x16::from_fn(simd, |pair| moves.points[pair % MOST_EXITS]);
        let ghosts = i16x16::from_fn(simd, |pair| self.ghosts[pair / MOST_EXITS].point[lane]);
        let (low, high) = Coords::unpack(hers).gap(metric, Coords::unpack(ghosts)).widen();
        low.combine(high)
    }
}

/// The same as [`Metric::strengths`]: no quotient is so near a whole number as to round past it.
#[inline(always)]
fn strengths<S: Simd>(metric: Metric, gaps: i32x16<S>) -> (f64x8<S>, f64x8<S>) {
    let (simd, gaps) = (gaps.token(), gaps.to_float::<f32x16<S>>());
    if metric != Metric::Euclidean {
        return (f32x16::splat(simd, UNIT_STRENGTH as f32) / gaps.max(0.5)).floor().widen();
    }
    let (unit, (low, high)) = (f64x8::splat(simd, UNIT_STRENGTH.into()), gaps.widen());
    ((unit / low.sqrt().max(0.5)).floor(), (unit / high.sqrt().max(0.5)).floor())
}

#[inline(always)]
fn real<S: Simd>(integers: i32x4<S>) -> f64x4<S> {
    f64x4::load_array(integers.token(), integers.to_array().map(f64::from))
}

#[cfg(test)]
mod tests {
    use fearless_simd::Fallback;

    use super::*;

    #[test]
    fn floats_give_every_strength_exactly() {
        for (_, metric) in Metric::NAMED {
            for (gap, &expected) in (0..).zip(metric.strengths()) {
                let gaps = i32x16::splat(Fallback::new(), gap);
                assert_eq!(strengths(metric, gaps).0[0], f64::from(expected));
            }
        }
    }
}
