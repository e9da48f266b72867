//! Her exact move, one lane at a time, at junctions and wherever the estimate will not do.

use std::array::from_fn;
use std::hint::select_unpredictable;

use fearless_simd::{Simd, f64x4, i32x4, i64x4, prelude::*};

use super::lanes::{Lane, LaneSet};
use super::state::Batch;
use super::track::Spot;
use super::window::Slopes;
use super::{for_each_metric, vectorized};
use crate::metric::{Metric, UNIT_STRENGTH};
use crate::rules::{FIRST_BOUNTY, GHOSTS, POWER_PILL_SCORE, Timing};

impl<S: Simd> Batch<S> {
    /// Returns the lanes in which she enters a corridor, and those whose ghosts have been moved
    /// already, because of a power pill or a reversal.
    pub fn steer(&mut self, doubtful: LaneSet) -> (LaneSet, LaneSet) {
        let (mut entering, mut upset) = (LaneSet::default(), LaneSet::default());
        for_each_metric!(self.simd, self.metric, |metric| {
            // No branch waits for a move here, so the work on one lane overlaps that on the next.
            for lane in doubtful {
                let at = self.best_move(metric, lane).0;
                self.her.at[lane] = at;
                entering.insert_if(lane, (at < self.her.first[lane]) | (at > self.her.last[lane]));
                let power_pill = at == self.her.power_spot[lane];
                upset.insert_if(lane, power_pill | (self.tick[lane] == self.calm_until[lane]));
            }
            for lane in entering {
                self.approach_corridor(lane);
            }
        });
        for lane in upset {
            if !self.upset_ghosts(lane) {
                upset.remove(lane);
            }
        }
        (entering, upset)
    }

    /// Weighs her moves side by side. Every number is an integer below 2⁵³, so doubles are exact.
    #[inline(always)]
    fn best_move(&self, metric: Metric, lane: Lane) -> Spot {
        let (simd, terrain, window) = (self.simd, self.terrain[lane], &self.windows[lane]);
        let (weights, near) = (&self.weights, self.her.near[lane]);
        let moves = terrain.moves.from(Spot(self.her.was[lane]));
        let power = f64::from(weights.power[lane]);
        let power = select_unpredictable(near > weights.lure_above[lane], power, -power);
        let junction = select_unpredictable(near > 1, weights.junction[lane], 0.0);

        let [a, b, c, d] = moves.slope_at;
        let read = |it: &Slopes| [it.at(a), it.at(b), it.at(c), it.at(d)];
        let pills = real(i32x4::load_array(simd, read(&window.pills)) >> 1);
        let mut merits = pills * f64::from(weights.pill[lane])
            + real(i32x4::load_array(simd, read(&window.power_pills))) * power
            + real(i32x4::load_array(simd, read(&window.junctions))) * f64::from(junction);

        let x = i32x4::load_array(simd, moves.x.map(i32::from));
        let y = i32x4::load_array(simd, moves.y.map(i32::from));
        for ghost in &self.ghosts {
            let [ghost_x, ghost_y] = ghost.point[lane].to_le_bytes().map(i32::from);
            let (dx, dy) = (x - ghost_x, y - ghost_y);
            let gaps = match metric {
                Metric::Path => {
                    let spot = Spot(ghost.was[lane]);
                    let row = terrain.routes.from(terrain.track.corridor_number(spot));
                    narrow(moves.targets.paths(simd, row, spot))
                }
                Metric::Euclidean => dx * dx + dy * dy,
                Metric::Manhattan => dx.abs() + dy.abs(),
            };
            merits += strength(metric, gaps) * f64::from(ghost.weight[lane]);
        }
        let best = merits.simd_eq(merits.reduce_max()).to_bitmask().trailing_zeros();
        moves.targets.spot(best as usize)
    }

    /// Starts to fetch the slopes of the corridor that she is now in.
    #[inline(always)]
    pub fn approach_corridor(&mut self, lane: Lane) {
        let game = &mut self.games[lane];
        let corridor = self.terrain[lane].track.corridor(Spot(self.her.at[lane]));
        game.pills.enter(self.simd, corridor, &mut self.edge_lists[lane]);
        let power_pills = &game.fields.power_pills[usize::from(game.power_pills % 16)];
        for chunk in corridor.chunks.clone() {
            power_pills[chunk].prefetch(self.simd);
        }
    }

    /// Turns some lanes to the corridors that she has [approached](Batch::approach_corridor).
    pub fn enter_corridors(&mut self, lanes: LaneSet) {
        vectorized!(self.simd, {
            for lane in lanes {
                let (game, window) = (&mut self.games[lane], &mut self.windows[lane]);
                let (terrain, at) = (self.terrain[lane], Spot(self.her.at[lane]));
                let corridor = terrain.track.corridor(at);
                self.her.first[lane] = corridor.first.0;
                self.her.last[lane] = corridor.last.0;
                let uneaten = game.power_pills & corridor.power_pill != 0;
                self.her.power_spot[lane] =
                    select_unpredictable(uneaten, corridor.power_spot.0, -1);

                game.routes = terrain.routes.from(terrain.track.corridor_number(at));
                if self.metric == Metric::Path {
                    for ghost in &mut self.ghosts {
                        ghost.aim(
                            lane,
                            game.routes,
                            terrain.track.corridor_number(Spot(ghost.at[lane])),
                        );
                    }
                }
                let power_pills = &game.fields.power_pills[usize::from(game.power_pills % 16)];
                for chunk in corridor.chunks.clone() {
                    *window.power_pills.chunk_mut(chunk) = power_pills[chunk].0;
                    *window.junctions.chunk_mut(chunk) = game.fields.junctions[chunk].0;
                }
                game.pills.sum(self.simd, &self.edge_lists[lane], &mut window.pills);
            }
        });
    }

    /// Returns whether the ghosts have moved.
    #[cold]
    fn upset_ghosts(&mut self, lane: Lane) -> bool {
        let (game, tick) = (&self.games[lane], self.tick[lane]);
        self.alarm[lane] = tick;
        if self.her.at[lane] != self.her.power_spot[lane] {
            return game.entry.chance.reverses(tick as u32) && self.reverse_ghosts(lane);
        }
        // The team gave its orders before she ate, in case no ghost has a heading to reverse.
        let orders: [_; GHOSTS] = from_fn(|ghost| self.order_at_door(lane, ghost));
        self.eat_power_pill(lane);
        if !self.reverse_ghosts(lane) {
            self.leave_door(lane, orders);
        }
        true
    }

    fn eat_power_pill(&mut self, lane: Lane) {
        let (game, tick) = (&mut self.games[lane], self.tick[lane]);
        let corridor = self.terrain[lane].track.corridor(Spot(self.her.at[lane]));
        game.power_pills &= !corridor.power_pill;
        game.tally.power_pills += 1;
        game.tally.score += POWER_PILL_SCORE;
        game.bounty = FIRST_BOUNTY;
        for chunk in corridor.chunks.clone() {
            *self.windows[lane].power_pills.chunk_mut(chunk) =
                game.fields.power_pills[usize::from(game.power_pills)][chunk].0;
        }
        self.her.power_spot[lane] = -1;
        for ghost in self.ghosts.iter_mut().filter(|ghost| ghost.out_at[lane] <= tick) {
            ghost.edible_until[lane] = tick + i16::from(Timing::of_level(game.tally.level).edible);
        }
    }
}

/// The same as [`Metric::strengths`]: no quotient is so near a whole number as to round past it.
#[inline(always)]
fn strength<S: Simd>(metric: Metric, gaps: i32x4<S>) -> f64x4<S> {
    let distance = if metric == Metric::Euclidean { real(gaps).sqrt() } else { real(gaps) };
    (f64x4::splat(gaps.token(), UNIT_STRENGTH.into()) / distance.max(0.5)).floor()
}

#[inline(always)]
fn real<S: Simd>(integers: i32x4<S>) -> f64x4<S> {
    f64x4::load_array(integers.token(), integers.to_array().map(f64::from))
}

#[inline(always)]
fn narrow<S: Simd>(integers: i64x4<S>) -> i32x4<S> {
    let (low, high) = integers.split();
    low.narrow(high)
}

#[cfg(test)]
mod tests {
    use fearless_simd::Fallback;

    use super::*;

    #[test]
    fn doubles_give_every_strength_exactly() {
        for (_, metric) in Metric::NAMED {
            for (gap, &expected) in (0..).zip(metric.strengths()) {
                assert_eq!(
                    strength(metric, i32x4::splat(Fallback::new(), gap))[0],
                    expected.into()
                );
            }
        }
    }
}
