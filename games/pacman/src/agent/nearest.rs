//! The agent that heads for the nearest food and ignores the ghosts.

use super::interface::{Agent, AgentKind};
use super::moves::toward;
use crate::maze::{Direction, Node};
use crate::state::State;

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
    nearest(state, nearest_pill(state).into_iter().chain(state.power_pills.iter().copied()))
}

/// The first of the places that she has the shortest walk to.
pub fn nearest(state: &State, places: impl Iterator<Item = Node>) -> Option<Node> {
    places.min_by_key(|&place| state.path_to(place))
}

pub fn nearest_pill(state: &State) -> Option<Node> {
    let (maze, paths) = (state.maze, state.maze.paths_from(state.pacman));
    let row = |node: Node| maze.point(node).y;
    // No walk is shorter than the rows between its ends, and pills are in the order of their rows.
    // So the search spreads up and down the list from her, and mostly ends after a few.
    let (above, below) = state.pills.split_at(state.pills.partition_point(|&it| it < state.pacman));
    let mut nearest = (u8::MAX, None);
    let mut offer = |pill: Node| {
        nearest = nearest.min((paths[pill.index()], Some(pill)));
        row(pill).abs_diff(row(state.pacman)) <= nearest.0
    };
    for &pill in above.iter().rev() {
        if !offer(pill) {
            break;
        }
    }
    for &pill in below {
        if !offer(pill) {
            break;
        }
    }
    nearest.1
}
