//! The agent that an evolved neural network steers.

use std::sync::Arc;

use uphill_game::{Domain, Invalid, Setting};
use uphill_neural::{Network, Shape};

use super::interface::{Agent, AgentKind};
use super::moves::toward;
use super::nearest::{nearest, nearest_pill};
use crate::maze::Direction;
use crate::setup::Setup;
use crate::state::State;
use crate::tally::Decisions;

/// What she senses the nearest of, and what of each: its distance, and which way it lies.
const THINGS: usize = 4;
const SENSES: usize = 1 + Direction::ALL.len();
const SHAPE: Shape = Shape { inputs: (THINGS * SENSES) as u32, outputs: 4 };

/// The walk whose length is sensed as a half.
const HALF_DISTANCE: f64 = 16.0;

pub const KIND: AgentKind = AgentKind {
    name: "network",
    settings: || {
        let domain = Domain::Network { inputs: SHAPE.inputs, outputs: SHAPE.outputs };
        vec![Setting::new(
            "network",
            "What steers her, and `hybrid` where its rules fail",
            domain,
            "",
        )]
    },
    create: |setup| Ok(Box::new(NetworkAgent::new(setup)?)),
};

pub struct NetworkAgent {
    network: Arc<Network>,
    values: Vec<f64>,
    decisions: u32,
}

impl NetworkAgent {
    pub fn new(setup: &Setup) -> Result<Self, Invalid> {
        let file = setup.settings.file("network")?.ok_or_else(|| {
            let agent = setup.agent;
            Invalid(format!(
                "the agent `{agent}` needs a `network`, such as examples/champion.json"
            ))
        })?;
        let network = file.parsed(Network::parse)?;
        if network.shape() != SHAPE {
            let sizes = |it: Shape| format!("{} inputs and {} outputs", it.inputs, it.outputs);
            let (found, wanted) = (sizes(network.shape()), sizes(SHAPE));
            return Err(Invalid(format!("{}: the network has {found}, not {wanted}", file.name)));
        }
        Ok(Self { network, values: Vec::new(), decisions: 0 })
    }

    /// The open direction with the highest output. The first wins a tie.
    pub fn decide(&mut self, state: &State) -> Option<Direction> {
        self.decisions += 1;
        let outputs = self.network.evaluate(senses(state).as_flattened(), &mut self.values);
        let higher = |a, b| if outputs[b as usize] > outputs[a as usize] { b } else { a };
        state.maze.open(state.pacman).reduce(higher)
    }
}

impl Agent for NetworkAgent {
    fn choose(&mut self, state: &State) -> Option<Direction> {
        if !state.maze.is_on_tile(state.pacman) {
            return None;
        }
        self.decide(state)
    }

    fn decisions(&self) -> Decisions {
        Decisions { network: self.decisions, ..Decisions::default() }
    }
}

/// Of the nearest threat, edible ghost, pill and power pill.
fn senses(state: &State) -> [[f64; SENSES]; THINGS] {
    let ghost = |edible| {
        let ghosts = state.ghosts_out().filter(move |ghost| ghost.is_edible() == edible);
        nearest(state, ghosts.map(|ghost| ghost.node))
    };
    let power_pill = nearest(state, state.power_pills.iter().copied());
    [ghost(false), ghost(true), nearest_pill(state), power_pill].map(|thing| {
        // What is not there is endlessly far, and lies in no direction.
        let mut senses = [1.0, 0.0, 0.0, 0.0, 0.0];
        if let Some(thing) = thing
            && let Some(way) = toward(state, thing)
        {
            let walk = f64::from(state.path_to(thing));
            senses[0] = walk / (walk + HALF_DISTANCE);
            senses[1 + way as usize] = 1.0;
        }
        senses
    })
}
