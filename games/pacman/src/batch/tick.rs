//! One tick of a whole batch: vectors do what every game needs, and name the lanes that need more.

use fearless_simd::{Simd, i16x16, prelude::*};
use uphill_game::Finished;

use super::lanes::{Lane, LaneSet};
use super::marks::around;
use super::state::Batch;
use super::track::Spot;
use super::window::Slot;
use super::{for_each_metric, vectorized};
use crate::maze::RIGHT_EDGE;
use crate::metric::Metric;
use crate::rules::{EXTRA_LIFE_AT, MEETING_DISTANCE, PILL_SCORE};

impl<S: Simd> Batch<S> {
    pub fn tick(&mut self, finished: &mut Vec<Finished>) {
        let doubtful = self.step_her();
        let choosing = self.step_ghosts();
        let (entering, upset) = self.steer(doubtful & self.busy);
        self.turn_ghosts(choosing.map(|lanes| lanes & self.busy & !upset));
        self.enter_corridors(entering);
        self.look_up();
        let (eating, eventful) = self.notice();
        let milestones = self.eat_pills(eating & self.busy);
        for lane in (eventful & self.busy) | milestones {
            self.review(lane, finished);
        }
    }

    /// Copies what the tables say of everybody's new spots into columns.
    #[inline(never)]
    fn look_up(&mut self) {
        for block in self.busy.blocks() {
            block.lanes().for_each(|lane| self.look_up_slopes(lane));
            if self.metric != Metric::Path {
                block.lanes().for_each(|lane| self.look_up_points(lane));
            }
        }
    }

    #[inline(always)]
    pub fn look_up_slopes(&mut self, lane: Lane) {
        let (window, slot) = (&self.windows[lane], Slot::of(Spot(self.her.at[lane])));
        self.her.pill_reading[lane] = window.pills.at(slot);
        self.her.power_slope[lane] = window.power_pills.at(slot);
        self.her.junction_slope[lane] = window.junctions.at(slot);
    }

    #[inline(always)]
    pub fn look_up_points(&mut self, lane: Lane) {
        let chart = self.terrain[lane].chart.points();
        for (column, point) in
            self.her.points.iter_mut().zip(around(chart, Spot(self.her.at[lane])))
        {
            column[lane] = point;
        }
        for ghost in &mut self.ghosts {
            ghost.point[lane] = around(chart, Spot(ghost.at[lane]))[1];
        }
    }

    /// Counts the tick and measures the ghosts' gaps. Returns the lanes in which she stands on a
    /// pill, and those with an alarm or perhaps a meeting.
    fn notice(&mut self) -> (LaneSet, LaneSet) {
        let simd = self.simd;
        let (mut eating, mut eventful) = (LaneSet::default(), LaneSet::default());
        for_each_metric!(simd, self.metric, |metric| {
            for block in self.busy.blocks() {
                let tick = self.tick.load(simd, block) + 1;
                self.tick.store(block, tick);
                let her = self.her.marks(simd, metric, block, 0);
                let mut closest = i16x16::splat(simd, i16::MAX);
                for ghost in &mut self.ghosts {
                    let gap = her.gap(metric, ghost.marks(simd, metric, block));
                    ghost.gap.store(block, gap);
                    closest = closest.min(gap);
                }
                // A short walk is short by every metric, unless it goes through a tunnel.
                let mut may_meet = closest.simd_le(metric.gap_at(MEETING_DISTANCE) as i16);
                if metric != Metric::Path {
                    let to_edge = her.u.min(-her.u + i16::from(RIGHT_EDGE));
                    may_meet |= to_edge.simd_lt(i16::from(MEETING_DISTANCE));
                }
                eventful |=
                    block.lanes_where(may_meet | tick.simd_ge(self.alarm.load(simd, block)));
                let (low, high) = (self.her.pill_reading.load(simd, block) & 1).split();
                eating |= block.lanes_where(low.saturating_narrow(high).simd_eq(1));
            }
        });
        (eating, eventful)
    }

    /// Returns the lanes in which that was the last pill, or earned the extra life.
    fn eat_pills(&mut self, eating: LaneSet) -> LaneSet {
        let mut milestones = LaneSet::default();
        vectorized!(self.simd, {
            for lane in eating {
                let (game, spot) = (&mut self.games[lane], Spot(self.her.at[lane]));
                let slopes = &mut self.windows[lane].pills;
                game.pills.eat(self.simd, spot, slopes);
                game.tally.pills += 1;
                game.tally.score += PILL_SCORE;
                self.her.pill_reading[lane] = slopes.at(Slot::of(spot));
                self.weights.pill[lane] = game.pills.weight();
                let earns_life = game.tally.score.wrapping_sub(EXTRA_LIFE_AT) < PILL_SCORE;
                if game.pills.are_gone() || earns_life {
                    milestones.insert(lane);
                }
            }
        });
        milestones
    }
}
