//! The ghosts' moves: along their corridors by vector, and at their forks one by one.

use std::hint::select_unpredictable;

use fearless_simd::{Simd, prelude::*, u16x16};

use super::forks::{Fork, Way};
use super::lanes::{Lane, LaneSet};
use super::routes::{Row, Targets};
use super::state::{Batch, Ghosts};
use super::track::{MOST_EXITS, Spot};
use super::vectorized;
use crate::metric::Metric;
use crate::rules::{CROWDED, GHOSTS, SCATTER_CORNERS, SCATTER_DISTANCE};
use crate::setup::Team;

/// A bit for even ticks and another for odd ones.
pub fn beat(tick: i16) -> i16 {
    (tick & 1) + 1
}

impl<S: Simd> Batch<S> {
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
                    let fork = self.fork(lane, number);
                    self.take(lane, number, fork, self.option(lane, number, fork));
                }
            }
        });
    }

    /// Sends back each ghost that has a heading, and returns whether any had.
    pub fn reverse_ghosts(&mut self, lane: Lane) -> bool {
        let mut any = false;
        for ghost in self.ghosts.iter_mut().filter(|ghost| ghost.step[lane] != 0) {
            let (was, step) = (Spot(ghost.was[lane]), -ghost.step[lane]);
            let end = self.terrain[lane].track.corridor(was).end(step);
            ghost.go(lane, was.plus(step), Way { step, end });
            any = true;
        }
        any
    }

    /// The option that a ghost is told to take, if it is due at the door with no heading.
    pub fn order_at_door(&self, lane: Lane, number: usize) -> Option<usize> {
        let ghost = &self.ghosts[number];
        let is_asked = ghost.step[lane] == 0 && ghost.is_due(lane, self.tick[lane]);
        is_asked.then(|| self.option(lane, number, self.fork(lane, number)))
    }

    /// Sends off the ghosts that are due, when all that are out stand at the door.
    pub fn leave_door(&mut self, lane: Lane, orders: [Option<usize>; GHOSTS]) {
        for (number, order) in orders.into_iter().enumerate() {
            if self.ghosts[number].is_due(lane, self.tick[lane]) {
                let fork = self.fork(lane, number);
                let option = order.unwrap_or_else(|| self.fallback(lane, number, fork));
                self.take(lane, number, fork, option);
            }
        }
    }

    #[inline(always)]
    fn fork(&self, lane: Lane, number: usize) -> &'static Fork {
        self.terrain[lane].forks.at(Spot(self.ghosts[number].was[lane]))
    }

    #[inline(always)]
    fn take(&mut self, lane: Lane, number: usize, fork: &Fork, option: usize) {
        let ghost = &mut self.ghosts[number];
        ghost.go(lane, fork.targets.spot(option), fork.ways[option % MOST_EXITS]);
        if self.metric == Metric::Path {
            ghost.aim(lane, self.games[lane].routes, fork.targets.corridor(option));
        }
    }

    /// The option that a ghost takes at its fork, by its team's order.
    #[inline(always)]
    fn option(&self, lane: Lane, number: usize, fork: &Fork) -> usize {
        let (simd, game, terrain) = (self.simd, &self.games[lane], self.terrain[lane]);
        let (tick, her) = (self.tick[lane], Spot(self.her.was[lane]));
        let afraid = (self.ghosts[number].edible_until[lane] > tick)
            | (terrain.by_power_pills[her.index()] & game.power_pills != 0);
        let draw = game.entry.chance.choice(tick as u32, number);
        let chase_by = |metric: Metric| {
            let node = |spot| terrain.track.node(spot);
            let gap = |&option: &usize| {
                metric.gap(terrain.track.maze, node(fork.targets.spot(option)), node(her))
            };
            (0..MOST_EXITS - 1).min_by_key(gap).unwrap_or(0)
        };

        match (game.entry.team, number) {
            (Team::Starter, _) => {
                let bearing = bearing(simd, fork, game.routes, her, afraid);
                select_unpredictable(
                    afraid | draw.attacks(),
                    bearing,
                    draw.pick(fork.options.into()),
                )
            }
            (Team::Aggressive, _) | (Team::Legacy, 0) => {
                bearing(simd, fork, game.routes, her, false)
            }
            (Team::Legacy, 1) => chase_by(Metric::Euclidean),
            (Team::Legacy, 2) => chase_by(Metric::Manhattan),
            (Team::Legacy | Team::Random, _) => {
                let order = fork.after_wild[draw.pick(5)];
                let ordered = order.unwrap_or_default().into();
                select_unpredictable(order.is_some(), ordered, self.fallback(lane, number, fork))
            }
            (Team::Legacy2, _) => {
                let scatters = self.scatters(lane, number);
                let corner = terrain.power_spots[SCATTER_CORNERS[number]];
                let target = select_unpredictable(scatters, corner, her);
                let row = terrain.routes.from(terrain.track.corridor_number(target));
                bearing(simd, fork, row, target, afraid & !scatters)
            }
        }
    }

    #[inline(always)]
    fn fallback(&self, lane: Lane, number: usize, fork: &Fork) -> usize {
        let draw = self.games[lane].entry.chance.fallback(self.tick[lane] as u32, number);
        draw.pick(fork.options.into())
    }

    /// Whether the team is crowded, and this ghost not about to catch her.
    #[inline(always)]
    fn scatters(&self, lane: Lane, number: usize) -> bool {
        let (terrain, tick) = (self.terrain[lane], self.tick[lane]);
        let spots = self.ghosts.each_ref().map(|ghost| Spot(ghost.was[lane]));
        let out = self.ghosts.each_ref().map(|ghost| ghost.out_at[lane] <= tick);
        let team = Targets::new(&terrain.track, spots);
        let mut spread = 0;
        for one in 1..GHOSTS {
            let paths = team.paths(self.simd, terrain.routes.from(team.corridor(one)), spots[one]);
            for other in 0..one {
                let in_lair = -i32::from(out[one] | out[other]);
                spread += select_unpredictable(out[one] & out[other], paths[other] as i32, in_lair);
            }
        }
        let to_her = team.paths(self.simd, self.games[lane].routes, Spot(self.her.was[lane]));
        (spread < CROWDED) & (to_her[number] >= SCATTER_DISTANCE.into())
    }
}

/// The option toward a spot, or away from it. `row` is that of the spot's corridor.
#[inline(always)]
fn bearing<S: Simd>(simd: S, fork: &Fork, row: &Row, spot: Spot, away: bool) -> usize {
    const X: u16 = u16::MAX;
    let paths: u16x16<S> = fork.targets.paths(simd, row, spot).bitcast();
    let costs = (paths ^ (0xFF * u16::from(away))) << 2;
    let options = u16x16::load_array(simd, [0, X, X, X, 1, X, X, X, 2, X, X, X, 3, X, X, X]);
    usize::from((costs | options).reduce_min()) % MOST_EXITS
}

impl Ghosts {
    #[inline(always)]
    fn go(&mut self, lane: Lane, to: Spot, way: Way) {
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

    fn is_due(&self, lane: Lane, tick: i16) -> bool {
        self.rhythm_in(lane, tick) & beat(tick) != 0
    }

    pub fn send_to_lair(&mut self, lane: Lane, door: Spot, out_at: i16) {
        self.go(lane, door, Way { step: 0, end: door });
        self.out_at[lane] = out_at;
        self.edible_until[lane] = 0;
    }
}
