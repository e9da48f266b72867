//! The players of Ms. Pac-Man. A new one is a file here and a line in [`AGENTS`].

mod dijkstra;
mod hybrid;
mod influence;
pub mod lookahead;
mod nearest;
mod network;
mod starter;

use uphill_game::{Invalid, Setting};

use crate::maze::{Direction, Node};
use crate::plain::State;
use crate::setup::Setup;
use crate::tally::Decisions;

/// Every agent, the default first.
#[rustfmt::skip]
pub static AGENTS: &[AgentKind] = &[
    influence::KIND,
    nearest::KIND,
    starter::KIND,
    lookahead::KIND,
    dijkstra::KIND,
    network::KIND,
    hybrid::KIND,
];

/// Plays her side of one game.
pub trait Agent {
    /// Where she tries to go in the next tick. With `None` or a wall she keeps her heading.
    fn choose(&mut self, state: &State) -> Option<Direction>;

    /// How often each of its parts has decided, if it counts that.
    fn decisions(&self) -> Decisions {
        Decisions::default()
    }
}

/// A value of the setting `agent`.
#[derive(Debug)]
pub struct AgentKind {
    pub name: &'static str,
    /// The settings that it adds to the game's.
    pub settings: fn() -> Vec<Setting>,
    pub create: fn(&Setup) -> Result<Box<dyn Agent>, Invalid>,
}

impl AgentKind {
    /// Whether this is the one agent that the batch engine plays itself.
    pub(crate) fn is_influence(&self) -> bool {
        self.name == "influence"
    }
}

/// Her move to the neighbour with the greatest merit. The first direction wins a tie.
pub fn best_move(state: &State, merit: impl Fn(Node) -> i64) -> Option<Direction> {
    let exits = state.maze.exits(state.pacman);
    exits.min_by_key(|&(_, next)| -merit(next)).map(|(direction, _)| direction)
}

#[inline]
pub fn toward(state: &State, target: Node) -> Option<Direction> {
    let (maze, paths) = (state.maze, state.maze.paths_from(target));
    maze.cheapest(state.pacman, maze.open(state.pacman), |next| paths[next.index()].into())
}

#[inline]
pub fn away_from(state: &State, danger: Node) -> Option<Direction> {
    let (maze, paths) = (state.maze, state.maze.paths_from(danger));
    maze.cheapest(state.pacman, maze.open(state.pacman), |next| (!paths[next.index()]).into())
}
