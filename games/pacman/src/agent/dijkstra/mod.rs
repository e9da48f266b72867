//! Oh and Cho's rules: escape a danger, and otherwise take the cheapest path.

mod board;
mod outlook;
mod paths;

use board::Board;
use outlook::{Outlook, Pills};
use paths::Finder;
use uphill_game::Setting;

use super::nearest::nearest;
use super::{Agent, AgentKind, best_move, toward};
use crate::maze::{Direction, TILE};
use crate::plain::State;
use crate::setup::Setup;
use crate::tally::Decisions;

pub const KIND: AgentKind =
    AgentKind { name: "dijkstra", settings, create: |setup| Ok(Box::new(Rules::new(setup))) };

fn settings() -> Vec<Setting> {
    let cost = |name, about, default| Setting::real(name, about, 0.0..=10_000.0, default);
    vec![
        Setting::int("danger", "She turns from a threat within this many tiles", 0..=30, 4),
        Setting::int("foresight", "How many tiles long a path is", 1..=60, 17),
        cost("threshold", "No path takes a tile with a higher toll", 2.0),
        Setting::real("threat_cost", "A tile's toll at a lead of one tick", 0.01..=10_000.0, 40.0),
        cost("trap_cost", "The cost of each tile by which threats cut a path short", 16.0),
        cost("turn_cost", "The cost of turning back", 0.5),
        cost("prey_cost", "How far costs fall at an edible ghost", 80.0),
        cost("power_cost", "How far costs fall at a power pill with all ghosts beside it", 60.0),
        cost("waste_cost", "How they rise again with each tile to the ghosts", 5.0),
    ]
}

/// The settings, with distances in ticks.
struct Costs {
    danger: u8,
    foresight: u8,
    threshold: f32,
    threat: f32,
    trap: f32,
    turn: f32,
    prey: f32,
    power: f32,
    waste: f32,
}

pub struct Rules {
    costs: Costs,
    finder: Finder,
    pills: Pills,
    decisions: Decisions,
}

impl Rules {
    pub fn new(setup: &Setup) -> Self {
        let ticks = |name| setup.settings.int(name) as u8 * TILE;
        let cost = |name| setup.settings.real(name) as f32;
        let costs = Costs {
            danger: ticks("danger"),
            foresight: ticks("foresight"),
            threshold: cost("threshold"),
            threat: cost("threat_cost"),
            trap: cost("trap_cost"),
            turn: cost("turn_cost"),
            prey: cost("prey_cost"),
            power: cost("power_cost"),
            waste: cost("waste_cost"),
        };
        let (finder, decisions) = Default::default();
        Self { costs, finder, pills: Pills::new(), decisions }
    }

    /// Her way from a tile, unless every path has a toll over the threshold.
    pub fn decide(&mut self, state: &State) -> Option<Direction> {
        let board = Board::of_level(state.tally.level);
        let here = board.tile(state.pacman)?;
        self.pills.update(state, board, here);

        let (mut ways, mut must_turn) = (state.maze.open(state.pacman), false);
        for (way, walk) in dangers(state, board, here, self.costs.danger) {
            if way == state.heading {
                let power_pill = nearest(state, state.power_pills.iter().copied());
                if let Some(pill) = power_pill.filter(|&pill| state.path_to(pill) < walk / 2) {
                    self.decisions.escape += 1;
                    return toward(state, pill);
                }
                must_turn = true;
            }
            ways = ways.without(way);
        }
        let outlook = Outlook::new(state, board, &self.pills, &self.costs);
        let way = self.finder.cheapest(&outlook, &self.costs, ways)?;
        *if must_turn { &mut self.decisions.escape } else { &mut self.decisions.path } += 1;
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
    board: &Board,
    here: u16,
    danger: u8,
) -> impl Iterator<Item = (Option<Direction>, u8)> {
    state.ghosts_out().filter_map(move |ghost| {
        let (ticks, walks) = board.walks(state.maze, ghost);
        let walk = ticks.saturating_add(walks[usize::from(here)]);
        (ghost.edible_time..=danger).contains(&walk).then(|| (toward(state, ghost.node), walk))
    })
}

impl Agent for Rules {
    fn choose(&mut self, state: &State) -> Option<Direction> {
        let decide = || self.decide(state).or_else(|| self.flee(state));
        state.maze.is_on_tile(state.pacman).then(decide)?
    }

    fn decisions(&self) -> Decisions {
        self.decisions
    }
}
