//! Where the ghosts may be as she follows a plan.
//!
//! Given her moves, the ghosts are independent of each other. So each has its own distribution, a
//! few [`PossibleGhost`]s, and their tree is the sum of four small ones instead of the product.

use std::ops::Range;

use super::config::LookaheadConfig;
use super::corridors::{CorridorTable, Place, Stop};
use crate::maze::{Maze, Node};
use crate::rules::{BY_POWER_PILL, MEETING_DISTANCE, Timing};
use crate::state::State;

/// A turn that is less likely than this is counted with the likeliest, which bounds the work.
const LEAST_CHANCE: f32 = 1.0 / 64.0;

/// One place where one ghost may be.
#[derive(Clone, Copy, Debug)]
pub struct PossibleGhost {
    pub ghost: u8,
    pub chance: f32,
    /// The door, while it is in the lair.
    pub place: Place,
    pub edible_time: u8,
    pub lair_time: u8,
}

/// A stretch of a plan in which she makes no choice.
#[derive(Clone, Copy)]
pub struct Leg<'a> {
    pub from: Node,
    /// Where she is after each tick.
    pub stops: &'a [Stop],
    /// The ticks from its start to the plan's end.
    pub ticks_left: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Meeting {
    pub ghost: u8,
    pub chance: f32,
    /// How many ticks into the leg.
    pub ticks: usize,
    pub is_prey: bool,
}

pub struct GhostForecast<'a> {
    state: &'a State,
    maze: &'static Maze,
    corridors: &'static CorridorTable,
    config: &'a LookaheadConfig,
    /// A stack of distributions: one for the end of each leg of the plan in hand.
    pub possibilities: Vec<PossibleGhost>,
    /// Those of the latest leg.
    pub meetings: Vec<Meeting>,
}

impl<'a> GhostForecast<'a> {
    pub fn new(state: &'a State, config: &'a LookaheadConfig) -> Self {
        let (maze, corridors) = (state.maze, CorridorTable::of_level(state.tally.level));
        let mut possibilities = Vec::with_capacity(64);
        possibilities.extend((0..).zip(state.ghosts).map(|(number, ghost)| PossibleGhost {
            ghost: number,
            chance: 1.0,
            place: if ghost.node == maze.lair() {
                Place::free(maze.door())
            } else {
                corridors.place(maze, ghost.node, ghost.heading)
            },
            edible_time: ghost.edible_time,
            lair_time: ghost.lair_time,
        }));
        Self { state, maze, corridors, config, possibilities, meetings: Vec::new() }
    }

    /// Moves the distribution at `before` along a leg, in place of all that came after it.
    pub fn follow(&mut self, before: Range<usize>, leg: Leg) -> Range<usize> {
        self.possibilities.truncate(before.end);
        self.meetings.clear();
        for index in before.clone() {
            self.advance(self.possibilities[index], &leg, 0);
        }
        before.end..self.possibilities.len()
    }

    /// Takes a ghost from `tick` to the leg's end, in strides too short to miss a meeting.
    fn advance(&mut self, mut possible: PossibleGhost, leg: &Leg, mut tick: usize) {
        loop {
            let her = if tick == 0 { leg.from } else { leg.stops[tick - 1].node };
            let (stop, left) = (self.corridors.stop(possible.place), leg.stops.len() - tick);
            if possible.lair_time > 0 {
                let wait = left.min(possible.lair_time.into());
                possible.lair_time -= wait as u8;
                tick += wait;
                if wait == left {
                    return self.possibilities.push(possible);
                }
                continue;
            }
            let gap = self.maze.path(her, stop.node);
            if gap <= MEETING_DISTANCE && tick > 0 {
                // One whose time ran out in this very tick is still edible, but she takes no chance.
                let PossibleGhost { ghost, chance, edible_time, .. } = possible;
                let is_prey = edible_time > 0;
                self.meetings.push(Meeting { ghost, chance, ticks: tick, is_prey });
                if !is_prey {
                    return;
                }
                let lair_time = Timing::of_level(self.state.tally.level).lair_when_eaten;
                let place = Place::free(self.maze.door());
                possible = PossibleGhost { place, edible_time: 0, lair_time, ..possible };
                continue;
            }
            if left == 0 {
                return self.possibilities.push(possible);
            }
            let free = possible.ticks_for(stop.ahead.into());
            if free == 0 {
                possible = self.turn(possible, leg, tick, her, gap);
                tick += 1;
            } else {
                let apart = usize::from(gap.saturating_sub(MEETING_DISTANCE)).div_ceil(2);
                let stride = free.min(left).min(apart.max(1));
                possible.place = possible.place.after(possible.pass(stride));
                tick += stride;
            }
        }
    }

    /// Plays a tick in which a ghost has a choice. It returns the likeliest, and follows the others.
    fn turn(
        &mut self,
        mut possible: PossibleGhost,
        leg: &Leg,
        tick: usize,
        her: Node,
        gap: u8,
    ) -> PossibleGhost {
        let (maze, corridors) = (self.maze, self.corridors);
        let Stop { node, options, .. } = corridors.stop(possible.place);
        let is_by = |&power: &Node| maze.path(power, her) < BY_POWER_PILL;
        let is_afraid = possible.edible_time > 0 || self.state.power_pills.iter().any(is_by);
        let pull = if is_afraid { -self.config.flight } else { self.config.pursuit };
        let distance =
            |way| i32::from(maze.path(corridors.stop(corridors.step(node, way)).node, her));
        let sign = if pull < 0.0 { -1 } else { 1 };
        let likeliest = options.min_by_key(|&way| sign * distance(way)).expect("no dead ends");

        possible.pass(1);
        let chance = possible.chance * (1.0 - pull.abs()) / options.len() as f32;
        let can_meet = usize::from(gap) <= 2 * (leg.ticks_left - tick + 1);
        if chance >= LEAST_CHANCE && can_meet {
            for way in options.without(Some(likeliest)) {
                self.advance(
                    PossibleGhost { chance, place: corridors.step(node, way), ..possible },
                    leg,
                    tick + 1,
                );
                possible.chance -= chance;
            }
        }
        PossibleGhost { place: corridors.step(node, likeliest), ..possible }
    }
}

impl PossibleGhost {
    /// The most ticks in which it takes no more than `steps`. It is slow while it is edible.
    fn ticks_for(&self, steps: usize) -> usize {
        let edible = usize::from(self.edible_time);
        (2 * steps + 1 - edible % 2).min(steps + edible / 2)
    }

    /// Lets time pass, and returns the steps that it takes meanwhile.
    fn pass(&mut self, ticks: usize) -> usize {
        let before = usize::from(self.edible_time);
        let after = before.saturating_sub(ticks);
        self.edible_time = after as u8;
        ticks - (before / 2 - after / 2)
    }
}
