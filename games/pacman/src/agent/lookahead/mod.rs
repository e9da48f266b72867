//! The look-ahead agent: she takes the first move of the plan with the greatest expected utility.
//!
//! A plan's utility is a weighted sum of its features, and [`Foresight::plans`] finds those
//! without the weights. So a model of a player builds each tree once, and then tries many weights.

mod chart;
mod features;
mod ghosts;
mod prospects;
mod tree;

pub use features::{Feature, Features, Plan, Weights};
use uphill_game::{Setting, Settings};

use super::{Agent, AgentKind};
use crate::maze::Direction;
use crate::plain::State;

pub const KIND: AgentKind = AgentKind {
    name: "lookahead",
    settings: || {
        let slips = "The share of her moves that are random";
        [settings(), vec![Setting::real("slips", slips, 0.0..=1.0, 0.0)]].concat()
    },
    create: |setup| Ok(Box::new(Lookahead::new(setup.settings))),
};

/// How far she looks, and what she expects of the ghosts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Foresight {
    /// In tiles.
    depth: usize,
    patience: f32,
    pursuit: f32,
    flight: f32,
}

/// Those of a [`Foresight`] and of the [`Weights`].
pub fn settings() -> Vec<Setting> {
    let share = |name, about, min, default| Setting::real(name, about, min..=1.0, default);
    let foresight = [
        Setting::int("depth", "How many tiles she looks ahead", 1..=30, 6),
        Setting::real("patience", "What is this many ticks away counts half", 1.0..=1000.0, 22.0),
        share("pursuit", "How surely she expects a ghost to turn toward her", 0.0, 0.9),
        share("flight", "How surely she expects a frightened one to turn away", -1.0, 1.0),
    ];
    foresight.into_iter().chain(Feature::ALL.map(Feature::setting)).collect()
}

impl Foresight {
    pub fn new(settings: &Settings) -> Self {
        let [patience, pursuit, flight] =
            ["patience", "pursuit", "flight"].map(|name| settings.real(name) as f32);
        Self { depth: settings.int("depth") as usize, patience, pursuit, flight }
    }

    /// How much something counts that is so many ticks away.
    fn soon(&self, ticks: usize) -> f32 {
        self.patience / (self.patience + ticks as f32)
    }
}

struct Lookahead {
    foresight: Foresight,
    weights: Weights,
    slips: f64,
    plans: Vec<Plan>,
}

impl Lookahead {
    fn new(settings: &Settings) -> Self {
        let (foresight, weights) = (Foresight::new(settings), Weights::new(settings));
        Self { foresight, weights, slips: settings.real("slips"), plans: Vec::new() }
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
        let whim = state.whim();
        if whim.is_below(self.slips) {
            let mut open = state.maze.open(state.pacman);
            return open.nth(whim.pick(open.len()));
        }
        self.plans.clear();
        self.foresight.plans(state, |plan| self.plans.push(plan));
        Some(self.weights.choose(&self.plans))
    }
}

#[cfg(test)]
mod tests {
    use uphill_game::Game;

    use super::*;
    use crate::{Pacman, Play, Setup, Team};

    fn with<T>(changes: &str, act: impl FnOnce(&Setup) -> T) -> T {
        let schema = Pacman::new().schema().clone();
        let changes = changes.split_whitespace().filter_map(|word| word.split_once('='));
        let changes = changes.chain([("agent", "lookahead")]);
        act(&Setup::new(&schema.assign(schema.defaults(), changes).unwrap()).unwrap())
    }

    /// A failure here means that stored studies would resume with other games.
    #[test]
    fn games_are_pinned() {
        let scores = ["", "depth=10 ghosts=legacy flight=-0.5", "slips=0.1 pursuit=0"].map(|it| {
            let mut play = with(it, |setup| Play::new(setup, 1).unwrap());
            while play.tick().is_some() {}
            play.state().tally.score
        });
        assert_eq!(scores, [69320, 60270, 2990]);
    }

    #[test]
    fn she_cannot_see_the_games_draws() {
        let mut play = with("", |setup| Play::new(setup, 7).unwrap());
        let mut blind = with("", |setup| Lookahead::new(setup.settings));
        let mut line = play.state().replay_line();
        // A replay line has no seed, nor a bounty, which matters once she has eaten a ghost.
        while let Some(after) = play.tick().filter(|state| state.tally.ghosts_eaten == 0) {
            let before = &State::read_replay(&line).unwrap()[0];
            let way = blind.choose(before).or(before.heading);
            assert!(after.events.lost_life || way == after.heading, "{line}");
            line = after.replay_line();
        }
        assert!(play.state().tally.ticks > 200);
    }

    /// `aggressive` ghosts do just what she expects, so the tree must foresee the engine's deaths.
    #[test]
    fn she_foresees_whether_a_corridor_is_deadly() {
        let foresight = with("depth=2 pursuit=1 flight=-1", |setup| Foresight::new(setup.settings));
        let mut seen = [0; 2];
        for seed in 0..40 {
            let mut play =
                with("ghosts=aggressive slips=0.3", |setup| Play::new(setup, seed).unwrap());
            while let Some(state) = play.tick().filter(|state| !state.over) {
                let mut plans = Vec::new();
                foresight.plans(state, |plan| plans.push(plan));
                for ways in plans.chunk_by(|a, b| a.way == b.way) {
                    if let [plan] = ways
                        && let Some(dies) = dies_going_straight(state.clone(), plan.way)
                    {
                        let is_foreseen = plan.features[Feature::Life] < 0.0;
                        assert_eq!(is_foreseen, dies, "{:?} {}", plan.way, state.replay_line());
                        seen[usize::from(dies)] += 1;
                    }
                }
            }
        }
        assert!(seen.iter().all(|&count| count > 500), "{seen:?}");
    }

    /// Within two tiles, unless a bend, a reversal, the lair or a time limit comes into it.
    fn dies_going_straight(mut state: State, way: Direction) -> Option<bool> {
        let (reversal, level) = (state.last_reversal, state.tally.level);
        for _ in 0..2 * chart::TILE {
            state.maze.neighbour(state.pacman, way)?;
            if state.ghosts.iter().any(|ghost| ghost.lair_time == 1 || ghost.edible_time == 1) {
                return None;
            }
            state.tick(Some(way), Team::Aggressive);
            if state.last_reversal != reversal || state.tally.level != level {
                return None;
            }
            if state.events.lost_life {
                return Some(true);
            }
        }
        Some(false)
    }
}
