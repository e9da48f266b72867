//! The players of Ms. Pac-Man. A new one is a file here and a line in `AGENTS`.

mod dijkstra;
mod hybrid;
mod influence;
mod interface;
pub mod lookahead;
mod moves;
mod nearest;
mod network;
mod starter;

pub use interface::Agent;
use interface::AgentKind;
use uphill_game::{Invalid, Unknown};

use crate::setup::Setup;

/// Every agent, the default first.
#[rustfmt::skip]
pub(crate) static AGENTS: &[AgentKind] = &[
    influence::KIND,
    nearest::KIND,
    starter::KIND,
    lookahead::KIND,
    dijkstra::KIND,
    network::KIND,
    hybrid::KIND,
];

/// A new agent of the kind that `setup` names, for one game.
pub fn create(setup: &Setup) -> Result<Box<dyn Agent>, Invalid> {
    let place = Unknown::position("agent", setup.agent, AGENTS.iter().map(|kind| kind.name))?;
    (AGENTS[place].create)(setup)
}
