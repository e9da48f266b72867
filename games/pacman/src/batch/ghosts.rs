//! The ghosts' moves: along their corridors by vector, and at their forks one by one.

use std::hint::select_unpredictable;

use fearless_simd::{Simd, prelude::*};

use super::forks::{Fork, Way};
use super::lanes::{Lane, LaneSet};
use super::state::{Batch, Ghosts};
use super::track::Spot;
use crate::metric::Metric;
use crate::rules::{CROWDED, GHOSTS, SCATTER_CORNERS, SCATTER_DISTANCE};
use crate::setup::Team;

impl<S: Simd> Batch<S> {
    pub fn move_ghosts(&mut self) {
        self.simd.vectorize(
            #[inline(always)]
            || {
                for (number, choosing) in self.step_ghosts().into_iter().enumerate() {
                    for lane in choosing & self.busy {
                        let fork = self.fork(lane, number);
                        let way = fork.way(self.option(lane, number, fork));
                        self.ghosts[number].take(lane, way);
                    }
                }
            },
        );
    }

    /// Moves each ghost that is due, and returns the lanes where it has to choose instead.
    #[inline(always)]
    fn step_ghosts(&mut self) -> [LaneSet; GHOSTS] {
        let simd = self.simd;
        let mut choosing = [LaneSet::default(); GHOSTS];
        for block in self.busy.blocks() {
            let tick = self.tick.load(simd, block);
            let forced = self.forced.load(simd, block).simd_eq(tick);
            for (ghost, choosing) in self.ghosts.iter_mut().zip(&mut choosing) {
                let edible_time = ghost.edible_until.load(simd, block) - tick;
                let waits = ghost.out_at.load(simd, block).simd_gt(tick)
                    | (edible_time.simd_gt(0) & (edible_time & 1).simd_eq(0));
                let from = ghost.from.load(simd, block);
                let step = ghost.step.load(simd, block) & (forced | !waits).to_vector();
                ghost.to.store(block, from + step);
                let at_fork = from.simd_eq(ghost.end.load(simd, block));
                *choosing |= block.lanes_where(at_fork & !(waits | forced));
            }
        }
        choosing
    }

    /// Turns round each ghost that has a heading, and returns whether any had.
    #[cold]
    pub fn reverse_ghosts(&mut self, lane: Lane) -> bool {
        for ghost in self.ghosts.iter_mut().filter(|ghost| ghost.step[lane] != 0) {
            let corridor = self.games[lane].track.corridor(Spot(ghost.from[lane]));
            ghost.step[lane] = -ghost.step[lane];
            ghost.end[lane] = corridor.end(ghost.step[lane]).0;
            self.forced[lane] = self.tick[lane];
        }
        self.forced[lane] == self.tick[lane]
    }

    /// The option that a ghost is told to take, if it is due at the door with no heading.
    pub fn order_at_door(&self, lane: Lane, number: usize) -> Option<usize> {
        let ghost = &self.ghosts[number];
        let is_asked = ghost.step[lane] == 0 && ghost.is_due(lane, self.tick[lane]);
        is_asked.then(|| self.option(lane, number, self.fork(lane, number)))
    }

    /// Sends off the ghosts that are due, when all that are out stand at the door.
    pub fn leave_door(&mut self, lane: Lane, orders: [Option<usize>; GHOSTS]) {
        self.forced[lane] = self.tick[lane];
        for (number, order) in orders.into_iter().enumerate() {
            if self.ghosts[number].is_due(lane, self.tick[lane]) {
                let fork = self.fork(lane, number);
                let option = order.unwrap_or_else(|| self.fallback(lane, number, fork));
                self.ghosts[number].take(lane, fork.way(option));
            }
        }
    }

    #[inline(always)]
    fn fork(&self, lane: Lane, number: usize) -> &'static Fork {
        self.games[lane].track.forks.at(Spot(self.ghosts[number].from[lane]))
    }

    /// The option that a ghost takes at its fork, by its team's order.
    #[inline(always)]
    fn option(&self, lane: Lane, number: usize, fork: &Fork) -> usize {
        let (game, tick) = (&self.games[lane], self.tick[lane]);
        let (maze, her) = (game.track.maze, game.track.place(Spot(self.her.from[lane])));
        let afraid = (self.ghosts[number].edible_until[lane] > tick)
            | (her.by_power_pills & game.power_pills != 0);
        let draw = game.entry.chance.choice(tick as u32, number);
        let chase_by = |metric: Metric| {
            let gap = |&option: &usize| metric.gap(maze, fork.way(option).node, her.node);
            (0..fork.options).min_by_key(gap).unwrap_or(0)
        };

        match (game.entry.team, number) {
            (Team::Starter, _) => {
                let wander = draw.pick(fork.options);
                let bold = select_unpredictable(draw.attacks(), fork.toward(her.node), wander);
                select_unpredictable(afraid, fork.away_from(her.node), bold)
            }
            (Team::Aggressive, _) | (Team::Legacy, 0) => fork.toward(her.node),
            (Team::Legacy, 1) => chase_by(Metric::Euclidean),
            (Team::Legacy, 2) => chase_by(Metric::Manhattan),
            (Team::Legacy | Team::Random, _) => match fork.after_wild[draw.pick(5)] {
                Some(option) => option.into(),
                None => self.fallback(lane, number, fork),
            },
            (Team::Legacy2, _) if self.scatters(lane, number) => {
                fork.toward(maze.power_pills()[SCATTER_CORNERS[number]])
            }
            (Team::Legacy2, _) => {
                select_unpredictable(afraid, fork.away_from(her.node), fork.toward(her.node))
            }
        }
    }

    #[inline(always)]
    fn fallback(&self, lane: Lane, number: usize, fork: &Fork) -> usize {
        self.games[lane].entry.chance.fallback(self.tick[lane] as u32, number).pick(fork.options)
    }

    /// Whether the team is crowded, and this ghost not about to catch her.
    fn scatters(&self, lane: Lane, number: usize) -> bool {
        let (track, tick) = (self.games[lane].track, self.tick[lane]);
        let spots = self.ghosts.each_ref().map(|ghost| Spot(ghost.from[lane]));
        let out = self.ghosts.each_ref().map(|ghost| ghost.out_at[lane] <= tick);
        let mut spread = 0;
        for one in 0..GHOSTS {
            for other in 0..one {
                let apart = i32::from(track.path(spots[one], spots[other]));
                spread +=
                    if out[one] & out[other] { apart } else { -i32::from(out[one] | out[other]) };
            }
        }
        (spread < CROWDED)
            & (track.path(spots[number], Spot(self.her.from[lane])) >= SCATTER_DISTANCE)
    }
}

impl Ghosts {
    #[inline(always)]
    fn take(&mut self, lane: Lane, way: Way) {
        self.to[lane] = way.to.0;
        self.step[lane] = way.step;
        self.end[lane] = way.end.0;
    }

    fn is_due(&self, lane: Lane, tick: i16) -> bool {
        let edible_time = self.edible_until[lane] - tick;
        self.out_at[lane] <= tick && (edible_time <= 0 || edible_time % 2 == 1)
    }

    pub fn send_to_lair(&mut self, lane: Lane, door: Spot, out_at: i16) {
        self.from[lane] = door.0;
        self.take(lane, Way { to: door, step: 0, end: door, ..Way::default() });
        self.out_at[lane] = out_at;
        self.edible_until[lane] = 0;
    }
}
