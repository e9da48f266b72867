//! Ms. Pac-Man by the rules of the Ms Pac-Man vs Ghosts competition, version 6.2.
//!
//! A [`State`] holds one game and applies the rules, and an [`Agent`](agent::Agent) chooses her
//! moves. An [`Episode`] puts the two together, tick by tick. [`Pacman`] is the [`Game`] for a study:
//! it plays many games of the default agent at once on SIMD vectors, to the very same outcomes.
//!
//! ```
//! use uphill_game::{Game, Job, Value, play_all};
//! use uphill_pacman::{Episode, Pacman, Setup};
//!
//! let game = Pacman::new();
//! let settings = game.schema().assign(game.schema().defaults(), [("ghosts", "legacy")])?;
//!
//! let mut episode = Episode::new(&Setup::new(&settings)?, 7)?;
//! while episode.tick().is_some() {}
//! let score = Value::Int(episode.state().tally.score.into());
//!
//! let outcomes = play_all(game.engine(), [Job::new(settings, 7)]).next().unwrap()?;
//! assert_eq!(outcomes.get(game.schema(), "score"), Some(&score));
//! # Ok::<(), uphill_game::Failure>(())
//! ```

pub mod agent;
mod backend;
mod batch;
pub mod maze;
mod metric;
mod plain;
mod rng;
mod rules;
mod setup;
mod state;
mod tally;
mod team;
mod view;

use backend::Backend;
pub use backend::EngineError;
pub use metric::Metric;
pub use plain::Episode;
use plain::PlainEngine;
pub use setup::{Influence, Setup};
pub use state::{Events, Ghost, State};
pub use tally::{Decisions, Tally};
pub use team::Team;
use uphill_game::{
    BadLine, Engine, Film, Game, Invalid, Job, Live, Outcomes, Picture, Schema, Settings, Viewer,
};

/// Raise this with any change that could alter an outcome.
const RULES_VERSION: u32 = 1;

/// The game, on one of its engines. Every engine gives the same outcomes.
#[derive(Clone, Debug)]
pub struct Pacman {
    schema: Schema,
    backend: Backend,
}

impl Pacman {
    /// The game on the fastest engine that this processor can run.
    pub fn new() -> Self {
        Self::on(Backend::available().last().expect("the plain engine runs anywhere"))
    }

    /// The game on the engine `plain`, `portable`, `avx2`, `avx512` or `neon`.
    pub fn with_engine(name: &str) -> Result<Self, EngineError> {
        Backend::named(name).map(Self::on)
    }

    /// The names of the engines that this processor can run, from the slowest to the fastest.
    pub fn engines() -> Vec<&'static str> {
        Backend::available().map(|backend| backend.name).collect()
    }

    fn on(backend: Backend) -> Self {
        let agents = agent::AGENTS.iter().map(|kind| (kind.name, (kind.settings)()));
        let schema = Schema {
            name: "pacman".into(),
            about: "Ms. Pac-Man against four ghosts, by the rules of the Essex competition".into(),
            rules: RULES_VERSION,
            settings: setup::settings(agents.collect()),
            outcomes: tally::outcomes(),
        };
        Self { schema, backend }
    }
}

impl Default for Pacman {
    fn default() -> Self {
        Self::new()
    }
}

impl Game for Pacman {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn check(&self, settings: &Settings) -> Result<(), Invalid> {
        Episode::new(&Setup::new(settings)?, 0).map(drop)
    }

    fn engine(&self) -> Box<dyn Engine> {
        self.backend.engine()
    }

    fn reference_engine(&self) -> Box<dyn Engine> {
        Box::new(PlainEngine::default())
    }

    fn lanes(&self, settings: &Settings) -> usize {
        let is_batched = Setup::new(settings).is_ok_and(|setup| setup.is_influence());
        if is_batched { batch::LANES } else { 1 }
    }

    fn engine_name(&self) -> &str {
        self.backend.name
    }

    fn mismatch_advice(&self) -> &str {
        "Build both from the same code; if only the plain engine was edited, set UPHILL_ENGINE=plain"
    }

    fn viewer(&self) -> Option<&dyn Viewer> {
        Some(self)
    }
}

impl Viewer for Pacman {
    fn film(&self, job: &Job) -> Result<Box<dyn Film>, Invalid> {
        let mut episode = Episode::new(&Setup::new(&job.settings)?, job.seed)?;
        Ok(Box::new(view::GameFilm(std::iter::from_fn(|| episode.tick().cloned()).collect())))
    }

    fn open(&self, text: &str) -> Option<Result<Box<dyn Film>, BadLine>> {
        Some(State::read_replay(text).map(|states| Box::new(view::GameFilm(states)) as _))
    }

    fn live(&self, job: &Job) -> Option<Result<Box<dyn Live>, Invalid>> {
        let start =
            |setup: Setup| view::KeyboardGame { state: State::new(job.seed), team: setup.team };
        Some(Setup::new(&job.settings).map(|setup| Box::new(start(setup)) as _))
    }

    fn pictures(&self, _: &Settings, games: &mut dyn Iterator<Item = Outcomes>) -> Vec<Picture> {
        view::heat_map(&self.schema, games).into_iter().collect()
    }
}
