//! What an agent must do, and how it joins the game's settings.

use uphill_game::{Invalid, Setting};

use crate::maze::Direction;
use crate::setup::Setup;
use crate::state::State;
use crate::tally::Decisions;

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
