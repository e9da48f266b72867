//! One tick of a whole batch: vectors do what every game needs, and name the lanes that need more.

use fearless_simd::{Simd, prelude::*};
use uphill_game::Finished;

use super::lanes::{Lane, LaneSet};
use super::state::Batch;
use super::track::Spot;
use crate::rules::{EXTRA_LIFE_AT, PILL_SCORE};

impl<S: Simd> Batch<S> {
    pub fn tick(&mut self, finished: &mut Vec<Finished>) {
        self.steer();
        self.move_ghosts();
        self.look_up();
        self.eat_pills();
        for lane in self.survey() {
            self.review(lane, finished);
        }
    }

    /// Copies what the tables say of everybody's new spots into columns.
    fn look_up(&mut self) {
        for block in self.busy.blocks() {
            for lane in block.lanes() {
                let (game, her) = (&self.games[lane], &mut self.her);
                let spot = Spot(her.to[lane]);
                let site = &game.sites[spot.index()];
                her.behind[lane] = site.behind;
                her.here[lane] = site.here;
                her.ahead[lane] = site.ahead;
                her.junction_slope[lane] = site.junction_slope;
                her.power_slope[lane] = game.power_slopes[spot.index()];
                her.pill_reading[lane] = game.pills.reading(spot);
                for ghost in &mut self.ghosts {
                    ghost.mark[lane] = game.chart[Spot(ghost.to[lane]).index()];
                }
            }
        }
    }

    fn eat_pills(&mut self) {
        self.simd.vectorize(
            #[inline(always)]
            || {
                let mut eating = LaneSet::default();
                for block in self.busy.blocks() {
                    let (low, high) = (self.her.pill_reading.load(self.simd, block) & 1).split();
                    eating |= block.lanes_where(low.saturating_narrow(high).simd_eq(1));
                }
                for lane in eating & self.busy {
                    self.eat_pill(lane);
                }
            },
        );
    }

    #[inline(always)]
    fn eat_pill(&mut self, lane: Lane) {
        let (game, spot) = (&mut self.games[lane], Spot(self.her.to[lane]));
        game.pills.eat(self.simd, &game.terrain.pills, game.corridor, game.track.node(spot));
        game.tally.pills += 1;
        game.tally.score += PILL_SCORE;
        self.her.pill_reading[lane] = game.pills.reading(spot);
        let earns_life = (EXTRA_LIFE_AT..EXTRA_LIFE_AT + PILL_SCORE).contains(&game.tally.score);
        if game.pills.left == 0 || earns_life {
            self.alarm[lane] = 0;
        }
        self.weigh_pills(lane);
    }

    /// Brings up to date the settings that depend on the number of pills left.
    #[inline(always)]
    pub fn weigh_pills(&mut self, lane: Lane) {
        let game = &mut self.games[lane];
        let influence = &game.entry.influence;
        let all_pills = influence.pill as i32 * game.track.maze.pills().len() as i32;
        game.pill_weight = all_pills.checked_div(game.pills.left).unwrap_or(0);
        self.weights.pill[lane] = game.pill_weight as f32;
        self.weights.lure[lane] = if game.pills.left == 0 { 0 } else { influence.lure.into() };
    }
}
