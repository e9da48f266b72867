//! Oh and Cho's rules: escape a danger, and otherwise take the cheapest path.

mod cost_map;
mod costs;
mod graph;
mod paths;

use cost_map::{CostMap, Pills};
use costs::{Costs, settings};
use graph::TileGraph;
use paths::PathFinder;

use super::interface::{Agent, AgentKind};
use super::moves::{best_move, toward};
use super::nearest::nearest;
use crate::maze::Direction;
use crate::setup::Setup;
use crate::state::State;
use crate::tally::Decisions;

pub const KIND: AgentKind =
    AgentKind { name: "dijkstra", settings, create: |setup| Ok(Box::new(RuleAgent::new(setup))) };

pub struct RuleAgent {
    costs: Costs,
    finder: PathFinder,
    pills: Pills,
    decisions: Decisions,
}

impl RuleAgent {
    pub fn new(setup: &Setup) -> Self {
        Self {
            costs: Costs::new(setup.settings),
            finder: PathFinder::default(),
            pills: Pills::new(),
            decisions: Decisions::default(),
        }
    }

    /// Her way from a tile, unless every path has a toll over the threshold.
    pub fn decide(&mut self, state: &State) -> Option<Direction> {
        let graph = TileGraph::of_level(state.tally.level);
        let here = graph.tile(state.pacman)?;
        self.pills.update(state, graph, here);

        let (mut ways, mut must_turn) = (state.maze.open(state.pacman), false);
        for (way, walk) in dangers(state, graph, here, self.costs.danger) {
            if way == state.heading {
                let power_pill = nearest(state, state.power_pills.iter().copied());
                if let Some(pill) = power_pill
                    && state.path_to(pill) < walk / 2
                {
                    self.decisions.escape += 1;
                    return toward(state, pill);
                }
                must_turn = true;
            }
            ways = ways.without(way);
        }
        let cost_map = CostMap::new(state, graph, &self.pills, &self.costs);
        let way = self.finder.cheapest(&cost_map, &self.costs, ways)?;
        if must_turn {
            self.decisions.escape += 1;
        } else {
            self.decisions.path += 1;
        }
        Some(way)
    }

    /// Her last resort: away from the nearest threat.
    fn flee(&mut self, state: &State) -> Option<Direction> {
        self.decisions.escape += 1;
        best_move(state, |next| {
            let threats = state.ghosts_out().filter(|ghost| !ghost.is_edible());
            threats.map(|ghost| state.maze.path(ghost.node, next).into()).min().unwrap_or(0)
        })
    }
}

/// Each threat that can be on her tile within `danger` ticks: which way it lies, and its walk.
fn dangers(
    state: &State,
    graph: &TileGraph,
    here: u16,
    danger: u8,
) -> impl Iterator<Item = (Option<Direction>, u8)> {
    state.ghosts_out().filter_map(move |ghost| {
        let (ticks, walks) = graph.walks(state.maze, ghost);
        let walk = ticks.saturating_add(walks[usize::from(here)]);
        if !(ghost.edible_time..=danger).contains(&walk) {
            return None;
        }
        Some((toward(state, ghost.node), walk))
    })
}

impl Agent for RuleAgent {
    fn choose(&mut self, state: &State) -> Option<Direction> {
        if !state.maze.is_on_tile(state.pacman) {
            return None;
        }
        self.decide(state).or_else(|| self.flee(state))
    }

    fn decisions(&self) -> Decisions {
        self.decisions
    }
}
