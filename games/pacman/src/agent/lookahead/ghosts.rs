//! Where the ghosts may be as she follows a plan.
//!
//! Given her moves, the ghosts are independent of each other. So each has its own distribution, a
//! few [`Maybe`]s, and their tree is the sum of four small ones instead of the product.

use std::ops::Range;

use super::chart::{Chart, Place, Stop};
use super::config::Foresight;
use crate::maze::{Maze, Node};
use crate::rules::{BY_POWER_PILL, MEETING_DISTANCE, Timing};
use crate::state::State;

/// A turn that is less likely than this is counted with the likeliest, which bounds the work.
const LEAST_CHANCE: f32 = 1.0 / 64.0;

/// One place where one ghost may be.
#[derive(Clone, Copy, Debug)]
pub struct Maybe {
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

pub struct Ghosts<'a> {
    state: &'a State,
    maze: &'static Maze,
    chart: &'static Chart,
    foresight: &'a Foresight,
    /// A stack of distributions: one for the end of each leg of the plan in hand.
    pub maybes: Vec<Maybe>,
    /// Those of the latest leg.
    pub meetings: Vec<Meeting>,
}

impl<'a> Ghosts<'a> {
    pub fn new(state: &'a State, foresight: &'a Foresight) -> Self {
        let (maze, chart) = (state.maze, Chart::of_level(state.tally.level));
        let mut maybes = Vec::with_capacity(64);
        maybes.extend((0..).zip(state.ghosts).map(|(number, ghost)| Maybe {
            ghost: number,
            chance: 1.0,
            place: match ghost.node == maze.lair() {
                true => Place::free(maze.door()),
                false => chart.place(maze, ghost.node, ghost.heading),
            },
            edible_time: ghost.edible_time,
            lair_time: ghost.lair_time,
        }));
        Self { state, maze, chart, foresight, maybes, meetings: Vec::new() }
    }

    /// Moves the distribution at `before` along a leg, in place of all that came after it.
    pub fn follow(&mut self, before: Range<usize>, leg: Leg) -> Range<usize> {
        self.maybes.truncate(before.end);
        self.meetings.clear();
        for index in before.clone() {
            self.roam(self.maybes[index], &leg, 0);
        }
        before.end..self.maybes.len()
    }

    /// Takes a ghost from `tick` to the leg's end, in strides too short to miss a meeting.
    fn roam(&mut self, mut maybe: Maybe, leg: &Leg, mut tick: usize) {
        loop {
            let her = tick.checked_sub(1).map_or(leg.from, |last| leg.stops[last].node);
            let (stop, left) = (self.chart.stop(maybe.place), leg.stops.len() - tick);
            if maybe.lair_time > 0 {
                let wait = left.min(maybe.lair_time.into());
                maybe.lair_time -= wait as u8;
                tick += wait;
                if wait == left {
                    return self.maybes.push(maybe);
                }
                continue;
            }
            let gap = self.maze.path(her, stop.node);
            if gap <= MEETING_DISTANCE && tick > 0 {
                // One whose time ran out in this very tick is still edible, but she takes no chance.
                let Maybe { ghost, chance, edible_time, .. } = maybe;
                let is_prey = edible_time > 0;
                self.meetings.push(Meeting { ghost, chance, ticks: tick, is_prey });
                if !is_prey {
                    return;
                }
                let lair_time = Timing::of_level(self.state.tally.level).lair_when_eaten;
                let place = Place::free(self.maze.door());
                maybe = Maybe { place, edible_time: 0, lair_time, ..maybe };
                continue;
            }
            if left == 0 {
                return self.maybes.push(maybe);
            }
            let free = maybe.ticks_for(stop.ahead.into());
            if free == 0 {
                maybe = self.turn(maybe, leg, tick, her, gap);
                tick += 1;
            } else {
                let apart = usize::from(gap.saturating_sub(MEETING_DISTANCE)).div_ceil(2);
                let stride = free.min(left).min(apart.max(1));
                maybe.place = maybe.place.after(maybe.pass(stride));
                tick += stride;
            }
        }
    }

    /// Plays a tick in which a ghost has a choice. It returns the likeliest, and follows the others.
    fn turn(&mut self, mut maybe: Maybe, leg: &Leg, tick: usize, her: Node, gap: u8) -> Maybe {
        let (maze, chart) = (self.maze, self.chart);
        let Stop { node, options, .. } = chart.stop(maybe.place);
        let is_by = |&power: &Node| maze.path(power, her) < BY_POWER_PILL;
        let is_afraid = maybe.edible_time > 0 || self.state.power_pills.iter().any(is_by);
        let pull = if is_afraid { -self.foresight.flight } else { self.foresight.pursuit };
        let distance = |way| i32::from(maze.path(chart.stop(chart.step(node, way)).node, her));
        let sign = if pull < 0.0 { -1 } else { 1 };
        let likeliest = options.min_by_key(|&way| sign * distance(way)).expect("no dead ends");

        maybe.pass(1);
        let chance = maybe.chance * (1.0 - pull.abs()) / options.len() as f32;
        let can_meet = usize::from(gap) <= 2 * (leg.ticks_left - tick + 1);
        if chance >= LEAST_CHANCE && can_meet {
            for way in options.without(Some(likeliest)) {
                self.roam(Maybe { chance, place: chart.step(node, way), ..maybe }, leg, tick + 1);
                maybe.chance -= chance;
            }
        }
        Maybe { place: chart.step(node, likeliest), ..maybe }
    }
}

impl Maybe {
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
