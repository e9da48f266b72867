//! The framework's sample agent: flee, else hunt, else eat.

use super::interface::{Agent, AgentKind};
use super::moves::{away_from, toward};
use super::nearest::Nearest;
use crate::maze::Direction;
use crate::state::State;

/// She flees from a ghost that is this close.
const TOO_CLOSE: u8 = 19;

pub const KIND: AgentKind =
    AgentKind { name: "starter", settings: Vec::new, create: |_| Ok(Box::new(Starter::default())) };

#[derive(Default)]
pub struct Starter(Nearest);

impl Agent for Starter {
    fn choose(&mut self, state: &State) -> Option<Direction> {
        let mut dangers = state.ghosts_out().filter(|ghost| !ghost.is_edible());
        if let Some(danger) =
            dangers.find(|ghost| state.maze.is_within(state.pacman, ghost.node, TOO_CLOSE))
        {
            return away_from(state, danger.node);
        }
        let prey = state.ghosts_out().filter(|ghost| ghost.is_edible());
        match prey.min_by_key(|ghost| state.path_to(ghost.node)) {
            Some(prey) => toward(state, prey.node),
            None => self.0.choose(state),
        }
    }
}
