//! Her move in exact integers, for the lanes where an estimate will not do.

use std::hint::select_unpredictable;

use fearless_simd::Simd;

use super::chart::gap;
use super::lanes::Lane;
use super::state::Batch;
use super::track::Spot;
use crate::metric::Metric;
use crate::rules::{FIRST_BOUNTY, GHOSTS, POWER_PILL_SCORE, Timing};

impl<S: Simd> Batch<S> {
    /// Moves her in the doubtful lanes, which include all with a power pill or a reversal to come.
    pub fn steer(&mut self) {
        self.simd.vectorize(
            #[inline(always)]
            || {
                for lane in self.doubtful & self.busy {
                    let to = match self.metric {
                        Metric::Path => self.best_move(Metric::Path, lane),
                        Metric::Euclidean => self.best_move(Metric::Euclidean, lane),
                        Metric::Manhattan => self.best_move(Metric::Manhattan, lane),
                    };
                    self.her.to[lane] = to.0;
                    if !(self.her.first[lane]..=self.her.last[lane]).contains(&to.0) {
                        self.enter_corridor(lane);
                    }
                    if to.0 == self.her.power_spot[lane] {
                        self.eat_power_pill(lane);
                    } else if self.games[lane].entry.chance.reverses(self.tick[lane] as u32) {
                        self.reverse_ghosts(lane);
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn best_move(&self, metric: Metric, lane: Lane) -> Spot {
        let (game, tick, from) = (&self.games[lane], self.tick[lane], Spot(self.her.from[lane]));
        let influence = &game.entry.influence;

        let (mut near, mut hunting) = (0, false);
        let mut ghosts = [(Spot::default(), 0); GHOSTS];
        for (ghost, (spot, weight)) in self.ghosts.iter().zip(&mut ghosts) {
            *spot = Spot(ghost.from[lane]);
            let (out, edible_time) = (ghost.out_at[lane] <= tick, ghost.edible_until[lane] - tick);
            let prey = edible_time > influence.blink.into();
            let gap = gap(metric, game.sites[from.index()].here, game.chart[spot.index()]);
            near += i16::from(out & !prey & (gap <= metric.gap_at(influence.radius)));
            hunting |= edible_time > 0;
            *weight =
                select_unpredictable(prey, influence.edible, -influence.ghost) * i64::from(out);
        }
        let lured = !hunting & (near >= self.weights.lure[lane]);
        let power = select_unpredictable(lured, influence.power, -influence.power);
        let junction = influence.junction * i64::from(near >= 2);

        let mut best = (i64::MIN, from);
        for step in game.track.moves(from) {
            let at = step.slope_at.unwrap_or(from);
            let fields = power * i64::from(game.power_slopes[at.index()])
                + i64::from(game.pill_weight) * i64::from(game.pills.slope(at))
                + junction * i64::from(game.sites[at.index()].junction_slope);
            let mut merit = fields * i64::from(step.slope_at.is_some());
            let chart = game.terrain.charts.of_corridor(game.track.place(step.to).corridor);
            for (spot, weight) in ghosts {
                let gap = gap(metric, game.sites[step.to.index()].here, chart[spot.index()]);
                merit += weight * i64::from(metric.strengths()[gap as usize]);
            }
            best = select_unpredictable(merit > best.0, (merit, step.to), best);
        }
        best.1
    }

    /// Turns the lane's tables to the corridor that she is going to.
    #[inline(always)]
    pub fn enter_corridor(&mut self, lane: Lane) {
        let (game, to) = (&mut self.games[lane], Spot(self.her.to[lane]));
        game.corridor = game.track.corridor(to);
        game.chart = game.terrain.charts.of_corridor(game.track.place(to).corridor);
        game.pills.enter(self.simd, &game.terrain.pills, game.corridor);
        let (first, last) = (game.corridor.first.0, game.corridor.last.0);
        self.her.first[lane] = first;
        self.her.last[lane] = last;
        self.her.power_spot[lane] = -1;
        for (bit, spot) in game.terrain.power_spots.iter().enumerate() {
            if (game.power_pills >> bit & 1 == 1) & (first..=last).contains(&spot.0) {
                self.her.power_spot[lane] = spot.0;
            }
        }
    }

    #[cold]
    fn eat_power_pill(&mut self, lane: Lane) {
        // The team gave its orders before she ate, in case no ghost has a heading to reverse.
        let orders: [_; GHOSTS] = std::array::from_fn(|ghost| self.order_at_door(lane, ghost));

        let (game, tick) = (&mut self.games[lane], self.tick[lane]);
        game.power_pills &= !game.track.place(Spot(self.her.to[lane])).by_power_pills;
        game.power_slopes = &game.terrain.power_slopes[usize::from(game.power_pills)];
        game.tally.power_pills += 1;
        game.tally.score += POWER_PILL_SCORE;
        game.bounty = FIRST_BOUNTY;
        self.her.power_spot[lane] = -1;
        self.alarm[lane] = 0;
        for ghost in self.ghosts.iter_mut().filter(|ghost| ghost.out_at[lane] <= tick) {
            ghost.edible_until[lane] = tick + i16::from(Timing::of_level(game.tally.level).edible);
        }
        if !self.reverse_ghosts(lane) {
            self.leave_door(lane, orders);
        }
    }
}
