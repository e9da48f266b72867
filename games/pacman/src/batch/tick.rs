//! One tick of a whole batch: vectors do what every game needs, and name the lanes that need more.

use fearless_simd::{Simd, i16x16, prelude::*};
use uphill_game::Finished;

use super::lanes::{Block, LaneSet};
use super::macros::{for_each_metric, vectorized};
use super::state::GameBatch;
use super::tables::Spot;
use crate::maze::RIGHT_EDGE;
use crate::metric::Metric;
use crate::rules::{EXTRA_LIFE_AT, MEETING_DISTANCE, PILL_SCORE};

impl<S: Simd> GameBatch<S> {
    pub fn tick(&mut self, finished: &mut Vec<Finished>) {
        let doubtful = self.step_her();
        let choosing = self.step_ghosts();
        let (entering, upset) = self.steer(doubtful & self.busy);
        self.approach_corridors(entering);
        let mut unsettled = self.busy;
        for lane in upset {
            if self.upset(lane) {
                unsettled.remove(lane);
            }
        }
        self.turn_ghosts(choosing.map(|lanes| lanes & unsettled));
        self.enter_corridors(entering);

        for block in self.busy.blocks() {
            self.look_up(block);
        }
        let (eating, eventful) = self.notice();
        let milestones = self.eat_pills(eating & self.busy);
        for lane in (eventful & self.busy) | milestones {
            self.review(lane, finished);
        }
    }

    /// Copies what the tables say of everybody's new spots into columns.
    #[inline(never)]
    pub fn look_up(&mut self, block: Block) {
        let her = &mut self.her;
        let (games, pages) = (self.games.block(block), self.landmarks.block(block));
        let (pills, landmarks) =
            (her.pill_reading.block_mut(block), her.landmarks.block_mut(block));
        for (lane, &spot) in her.at.block(block).iter().enumerate() {
            pills[lane] = games[lane].pills.readings.at(Spot(spot));
            landmarks[lane] = pages[lane].at(Spot(spot));
        }
        if self.metric != Metric::Path {
            self.point_table.look_around(her.at.block(block), her.points.block_mut(block));
            for ghost in &mut self.ghosts {
                self.point_table.look_up(ghost.at.block(block), ghost.point.block_mut(block));
            }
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
                let her = self.her.coords(simd, metric, block, 0);
                let mut closest = i16x16::splat(simd, i16::MAX);
                for ghost in &mut self.ghosts {
                    let gap = her.gap(metric, ghost.coords(simd, metric, block));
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
                game.pills.eat(self.simd, spot);
                self.her.pill_reading[lane] = game.pills.readings.at(spot);
                game.tally.pills += 1;
                game.tally.score += PILL_SCORE;
                self.weights.pill[lane] = game.pills.weight();
                let earns_life =
                    (EXTRA_LIFE_AT..EXTRA_LIFE_AT + PILL_SCORE).contains(&game.tally.score);
                if game.pills.are_gone() || earns_life {
                    milestones.insert(lane);
                }
            }
        });
        milestones
    }
}
