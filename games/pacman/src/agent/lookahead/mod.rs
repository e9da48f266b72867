//! The look-ahead agent: she takes the first move of the plan with the greatest expected utility.
//!
//! A plan's utility is a weighted sum of its features, and [`LookaheadConfig::plans`] finds those
//! without the weights. So a model of a player builds each tree once, and then tries many weights.

mod config;
mod corridors;
mod features;
mod ghosts;
mod leaf;
mod tree;

pub use config::LookaheadConfig;
pub use features::{Feature, Features, MovePlan, Weights};
use uphill_game::{Setting, Settings};

use super::interface::{Agent, AgentKind};
use crate::maze::Direction;
use crate::state::State;

pub(super) const KIND: AgentKind = AgentKind {
    name: "lookahead",
    settings: || {
        let slips = "The share of her moves that are random";
        [settings(), vec![Setting::real("slips", slips, 0.0..=1.0, 0.0)]].concat()
    },
    create: |setup| Ok(Box::new(Lookahead::new(setup.settings))),
};

/// Those of a [`LookaheadConfig`] and of the [`Weights`].
pub fn settings() -> Vec<Setting> {
    let share = |name, about, min, default| Setting::real(name, about, min..=1.0, default);
    let config = [
        Setting::int("depth", "How many tiles she looks ahead", 1..=30, 6),
        Setting::real("patience", "What is this many ticks away counts half", 1.0..=1000.0, 22.0),
        share("pursuit", "How surely she expects a ghost to turn toward her", 0.0, 0.9),
        share("flight", "How surely she expects a frightened one to turn away", -1.0, 1.0),
    ];
    config.into_iter().chain(Feature::ALL.map(Feature::setting)).collect()
}

struct Lookahead {
    config: LookaheadConfig,
    weights: Weights,
    slips: f64,
    plans: Vec<MovePlan>,
}

impl Lookahead {
    fn new(settings: &Settings) -> Self {
        let (config, weights) = (LookaheadConfig::new(settings), Weights::new(settings));
        Self { config, weights, slips: settings.real("slips"), plans: Vec::new() }
    }
}

impl Agent for Lookahead {
    /// She decides once a tile, and whenever a ghost has just turned round or been eaten.
    fn choose(&mut self, state: &State) -> Option<Direction> {
        let has_news = state.last_reversal.is_some_and(|tick| tick + 1 == state.tally.ticks)
            || state.events.ate_ghost.contains(&true);
        if !has_news && !state.maze.is_on_tile(state.pacman) {
            return None;
        }
        let draw = state.agent_draw();
        if draw.is_below(self.slips) {
            let mut open = state.maze.open(state.pacman);
            return open.nth(draw.pick(open.len()));
        }
        self.plans.clear();
        self.config.plans(state, |plan| self.plans.push(plan));
        Some(self.weights.choose(&self.plans))
    }
}
