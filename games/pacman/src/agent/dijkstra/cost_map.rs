//! What the maze holds for her at one moment: when a threat can be where, and what is worth a walk.

use super::costs::Costs;
use super::graph::{Step, TILES, TileGraph, Times, tiles};
use crate::agent::nearest::{nearest, nearest_pill};
use crate::maze::{Node, Tile};
use crate::rules::GHOSTS;
use crate::state::{Ghost, State};

/// A tile that is left to walk to a goal costs this much, so that getting nearer pays.
const REMAINDER: f32 = 2.0;
/// The ticks that she expects a chase to take, for each node that she is behind.
const CHASE: f32 = 4.0 / 3.0;
/// A ghost that is edible or in the lair counts as this many tiles from a power pill.
const OUT_OF_REACH: f32 = 20.0;

/// The ghosts, a power pill and a pill.
const MOST_GOALS: usize = GHOSTS + 2;

/// Which tiles hold a pill.
pub struct Pills {
    held: [bool; TILES],
    /// The level and the number of pills that this is true of.
    as_of: Option<(u32, usize)>,
}

pub struct CostMap<'a> {
    pub state: &'a State,
    pub graph: &'a TileGraph,
    pills: &'a Pills,
    /// The soonest that a ghost can be on each tile, and not be edible.
    threats: Times,
    goals: [Goal<'a>; MOST_GOALS],
    goal_count: usize,
    /// The most that any goal is worth.
    best_worth: f32,
    /// What a power pill is worth now. It is negative while it would be wasted.
    power_worth: f32,
}

#[derive(Clone, Copy, Default)]
struct Goal<'a> {
    /// From every node.
    walks: &'a [u8],
    worth: f32,
}

impl Pills {
    pub fn new() -> Self {
        Self { held: [false; TILES], as_of: None }
    }

    /// Mostly she has eaten no more than the pill on her own tile, which spares a look at the rest.
    pub fn update(&mut self, state: &State, graph: &TileGraph, here: u16) {
        let (level, left) = (state.tally.level, state.pills.len());
        let eaten = usize::from(std::mem::take(&mut self.held[usize::from(here)]));
        if self.as_of.replace((level, left)) != Some((level, left + eaten)) {
            self.held.fill(false);
            for tile in state.pills.iter().filter_map(|&pill| graph.tile(pill)) {
                self.held[usize::from(tile)] = true;
            }
        }
    }
}

impl<'a> CostMap<'a> {
    pub fn new(state: &'a State, graph: &'a TileGraph, pills: &'a Pills, costs: &Costs) -> Self {
        let (threats, goals) = (threats(state, graph), Default::default());
        let mut cost_map = Self {
            state,
            graph,
            pills,
            threats,
            goals,
            goal_count: 0,
            best_worth: 0.0,
            power_worth: 0.0,
        };
        for ghost in state.ghosts.iter().filter(|ghost| ghost.is_edible()) {
            if CHASE * f32::from(state.path_to(ghost.node)) < f32::from(ghost.edible_time) {
                cost_map.want(ghost.node, costs.prey);
            }
        }
        if let Some(pill) = nearest(state, state.power_pills.iter().copied()) {
            let gap = |ghost: Ghost| {
                if ghost.is_out() && !ghost.is_edible() {
                    tiles(state.maze.path(pill, ghost.node))
                } else {
                    OUT_OF_REACH
                }
            };
            let mean_gap = state.ghosts.map(gap).iter().sum::<f32>() / GHOSTS as f32;
            cost_map.power_worth = costs.power - costs.waste * mean_gap;
            if cost_map.power_worth > 0.0 || state.pills.is_empty() {
                cost_map.want(pill, cost_map.power_worth.max(0.0));
            }
        }
        if let Some(pill) = nearest_pill(state) {
            cost_map.want(pill, 0.0);
        }
        cost_map
    }

    fn want(&mut self, goal: Node, worth: f32) {
        self.goals[self.goal_count] = Goal { walks: self.state.maze.paths_from(goal), worth };
        self.goal_count += 1;
        self.best_worth = self.best_worth.max(worth);
    }

    /// How many ticks she is ahead of every threat, if she ends a step `ticks` from now.
    pub fn lead(&self, step: Step, ticks: u8) -> u8 {
        self.threats[usize::from(step.tile)].saturating_sub(ticks)
    }

    /// What it costs to make a step's end her destination: less near a goal, and 0 on the best.
    pub fn remainder(&self, step: Step) -> f32 {
        let cost = |goal: &Goal| REMAINDER * tiles(goal.walks[step.node.index()]) - goal.worth;
        let own = if self.pills.held[usize::from(step.tile)] { 0.0 } else { f32::INFINITY };
        self.best_worth + self.goals[..self.goal_count].iter().map(cost).fold(own, f32::min)
    }

    /// What it costs to eat the power pill on a node, if one is there.
    pub fn waste(&self, node: Node) -> Option<f32> {
        let State { maze, power_pills, .. } = self.state;
        let is_there = maze.tile(node) == Tile::PowerPill && power_pills.contains(&node);
        if is_there { Some((-self.power_worth).max(0.0)) } else { None }
    }
}

fn threats(state: &State, graph: &TileGraph) -> Times {
    let mut threats = [u8::MAX; TILES];
    for ghost in &state.ghosts {
        // While it is edible it moves at half speed.
        let ((ticks, walks), edible) = (graph.walks(state.maze, ghost), ghost.edible_time);
        let delay = ticks.saturating_add(edible / 2);
        for (threat, walk) in threats.iter_mut().zip(walks) {
            *threat = walk.saturating_add(delay).max(edible).min(*threat);
        }
    }
    threats
}
