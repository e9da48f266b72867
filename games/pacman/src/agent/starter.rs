//! The framework's sample agent: flee, else hunt, else eat.

use super::nearest::Nearest;
use super::{Agent, away_from, toward};
use crate::maze::Direction;
use crate::plain::State;

/// She flees from a ghost that is closer than this.
const TOO_CLOSE: u8 = 20;

pub struct Starter;

impl Agent for Starter {
    fn choose(&mut self, state: &State) -> Option<Direction> {
        let mut dangers = state.ghosts_out().filter(|ghost| !ghost.is_edible());
        if let Some(danger) = dangers.find(|ghost| state.path_to(ghost.node) < TOO_CLOSE) {
            return away_from(state, danger.node);
        }
        let prey = state.ghosts_out().filter(|ghost| ghost.is_edible());
        match prey.min_by_key(|ghost| state.path_to(ghost.node)) {
            Some(prey) => toward(state, prey.node),
            None => Nearest.choose(state),
        }
    }
}
