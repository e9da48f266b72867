//! The agent that heads for the nearest food and ignores the ghosts.

use super::{Agent, toward};
use crate::maze::Direction;
use crate::plain::State;

pub struct Nearest;

impl Agent for Nearest {
    fn choose(&mut self, state: &State) -> Option<Direction> {
        let food = state.pills.iter().chain(&state.power_pills);
        toward(state, *food.min_by_key(|&&node| state.path_to(node))?)
    }
}
