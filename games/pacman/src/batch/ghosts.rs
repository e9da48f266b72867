//! The ghosts' moves: along their corridors by vector, and at their forks one by one.

use fearless_simd::{Simd, prelude::*};

use super::lanes::{Lane, LaneSet};
use super::macros::vectorized;
use super::state::{GameBatch, GhostColumns};
use super::tables::{MOST_EXITS, Row, Spot, Way};
use crate::metric::Metric;
use crate::rules::GHOSTS;
use crate::team::Team;

/// A bit for even ticks and another for odd ones.
pub fn beat(tick: i16) -> i16 {
    (tick & 1) + 1
}

impl<S: Simd> GameBatch<S> {
    /// Moves each ghost that is due, and returns the lanes where it has to choose instead.
    pub fn step_ghosts(&mut self) -> [LaneSet; GHOSTS] {
        let simd = self.simd;
        let mut choosing = [LaneSet::default(); GHOSTS];
        vectorized!(simd, {
            for block in self.busy.blocks() {
                let beat = (self.tick.load(simd, block) & 1) + 1;
                for (ghost, choosing) in self.ghosts.iter_mut().zip(&mut choosing) {
                    let due = (ghost.rhythm.load(simd, block) & beat).simd_eq(beat);
                    let was = ghost.at.load(simd, block);
                    ghost.was.store(block, was);
                    ghost.at.store(block, was + (ghost.step.load(simd, block) & due.to_vector()));
                    *choosing |= block.lanes_where(due & was.simd_eq(ghost.end.load(simd, block)));
                }
            }
        });
        choosing
    }

    pub fn turn_ghosts(&mut self, choosing: [LaneSet; GHOSTS]) {
        vectorized!(self.simd, {
            for (number, lanes) in choosing.into_iter().enumerate() {
                for lane in lanes {
                    // Keeping the other teams out of this loop leaves it more registers.
                    match self.games[lane].spec.team {
                        Team::Starter => self.turn_ghost(Team::Starter, lane, number),
                        _ => self.turn_any_ghost(lane, number),
                    }
                }
            }
        });
    }

    #[inline(never)]
    pub fn turn_any_ghost(&mut self, lane: Lane, number: usize) {
        vectorized!(self.simd, self.turn_ghost(self.games[lane].spec.team, lane, number));
    }

    #[inline(always)]
    fn turn_ghost(&mut self, team: Team, lane: Lane, number: usize) {
        let ghost = &self.ghosts[number];
        let fork = self.tables[lane].forks.at(Spot(ghost.was[lane]), ghost.step[lane]);
        let option = self.option(team, lane, number, fork);
        let ghost = &mut self.ghosts[number];
        ghost.go(lane, fork.targets.spot(option), fork.ways[option % MOST_EXITS]);
        if self.metric == Metric::Path {
            ghost.aim(lane, self.games[lane].routes, fork.targets.corridor(option));
        }
    }
}

impl GhostColumns {
    #[inline(always)]
    pub fn go(&mut self, lane: Lane, to: Spot, way: Way) {
        self.at[lane] = to.0;
        self.step[lane] = way.step;
        self.end[lane] = way.end.0;
    }

    /// Takes the routes to its corridor from her corridor's row.
    #[inline(always)]
    pub fn aim(&mut self, lane: Lane, hers: &Row, corridor: u8) {
        for (column, constant) in self.routes.iter_mut().zip(hers[usize::from(corridor)]) {
            column[lane] = constant;
        }
    }

    /// The [beats](beat) on which it is due, as its times stand in a tick.
    #[inline(always)]
    pub fn rhythm_in(&self, lane: Lane, tick: i16) -> i16 {
        let edible_until = self.edible_until[lane];
        let rhythm = if edible_until > tick { beat(edible_until - 1) } else { beat(0) | beat(1) };
        if self.out_at[lane] <= tick { rhythm } else { 0 }
    }

    pub fn send_to_lair(&mut self, lane: Lane, door: Spot, out_at: i16) {
        self.go(lane, door, Way { step: 0, end: door });
        self.out_at[lane] = out_at;
        self.edible_until[lane] = 0;
    }
}
