//! Oh and Cho's hybrid: the rules of `dijkstra`, and the network where they find no path.

use super::dijkstra::RuleAgent;
use super::interface::{Agent, AgentKind};
use super::network::NetworkAgent;
use crate::maze::Direction;
use crate::state::State;
use crate::tally::Decisions;

pub const KIND: AgentKind = AgentKind {
    name: "hybrid",
    settings: Vec::new,
    create: |setup| {
        Ok(Box::new(Hybrid { rules: RuleAgent::new(setup), network: NetworkAgent::new(setup)? }))
    },
};

struct Hybrid {
    rules: RuleAgent,
    network: NetworkAgent,
}

impl Agent for Hybrid {
    fn choose(&mut self, state: &State) -> Option<Direction> {
        if !state.maze.is_on_tile(state.pacman) {
            return None;
        }
        self.rules.decide(state).or_else(|| self.network.decide(state))
    }

    fn decisions(&self) -> Decisions {
        Decisions { network: self.network.decisions().network, ..self.rules.decisions() }
    }
}
