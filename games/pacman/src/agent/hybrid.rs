//! Oh and Cho's hybrid: the rules of `dijkstra`, and the network where they find no path.

use super::dijkstra::Rules;
use super::interface::{Agent, AgentKind};
use super::network::Brain;
use crate::maze::Direction;
use crate::state::State;
use crate::tally::Decisions;

pub const KIND: AgentKind = AgentKind {
    name: "hybrid",
    settings: Vec::new,
    create: |setup| Ok(Box::new(Hybrid { rules: Rules::new(setup), brain: Brain::new(setup)? })),
};

struct Hybrid {
    rules: Rules,
    brain: Brain,
}

impl Agent for Hybrid {
    fn choose(&mut self, state: &State) -> Option<Direction> {
        let decide = || self.rules.decide(state).or_else(|| self.brain.decide(state));
        state.maze.is_on_tile(state.pacman).then(decide)?
    }

    fn decisions(&self) -> Decisions {
        Decisions { network: self.brain.decisions().network, ..self.rules.decisions() }
    }
}
