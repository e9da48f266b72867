//! The agent that heads for the nearest food and ignores the ghosts.

use super::{Agent, AgentKind, toward};
use crate::maze::{Direction, Node};
use crate::plain::State;

pub const KIND: AgentKind =
    AgentKind { name: "nearest", settings: Vec::new, create: |_| Ok(Box::new(Nearest::default())) };

#[derive(Default)]
pub struct Nearest {
    /// The food that she last stepped toward, and the tick that followed.
    heading_for: Option<(Node, u32)>,
}

impl Agent for Nearest {
    fn choose(&mut self, state: &State) -> Option<Direction> {
        // A step toward the nearest food keeps it the nearest, as nothing else comes nearer faster.
        let was_reset = state.events.lost_life || state.level_ticks == 0;
        let target = match self.heading_for {
            Some((food, tick))
                if tick == state.tally.ticks && food != state.pacman && !was_reset =>
            {
                food
            }
            _ => nearest_food(state)?,
        };
        self.heading_for = Some((target, state.tally.ticks + 1));
        toward(state, target)
    }
}

/// On a tie pills come before power pills, then the lowest number.
fn nearest_food(state: &State) -> Option<Node> {
    let paths = state.maze.paths_from(state.pacman);
    let food = || state.pills.iter().chain(&state.power_pills).copied();
    // Two passes are quicker than one that has to remember where the least was.
    let least = food().fold(u8::MAX, |least, node| least.min(paths[node.index()]));
    food().find(|node| paths[node.index()] == least)
}
