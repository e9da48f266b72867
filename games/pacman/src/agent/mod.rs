//! The players of Ms. Pac-Man. A new one is a file here and a line in [`AGENTS`].

mod influence;
mod nearest;
mod starter;

use crate::maze::{Direction, Node};
use crate::plain::State;
use crate::setup::Setup;

/// Every agent, the default first.
pub static AGENTS: &[AgentKind] = &[
    AgentKind { name: "influence", create: |setup| Box::new(setup.influence) },
    AgentKind { name: "nearest", create: |_| Box::new(nearest::Nearest::default()) },
    AgentKind { name: "starter", create: |_| Box::new(starter::Starter::default()) },
];

/// Plays her side of one game.
pub trait Agent {
    /// Where she tries to go in the next tick. With `None` or a wall she keeps her heading.
    fn choose(&mut self, state: &State) -> Option<Direction>;
}

/// A value of the setting `agent`.
#[derive(Debug)]
pub struct AgentKind {
    pub name: &'static str,
    pub create: fn(&Setup) -> Box<dyn Agent>,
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

pub fn toward(state: &State, target: Node) -> Option<Direction> {
    best_move(state, |next| -i64::from(state.maze.path(target, next)))
}

pub fn away_from(state: &State, danger: Node) -> Option<Direction> {
    best_move(state, |next| state.maze.path(danger, next).into())
}
