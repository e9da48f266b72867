//! One unit explores an unknown map, after Si, Pisan and Tan, "A Scouting Strategy for Real-Time
//! Strategy Games".
//!
//! [`Scout`] is the [`Game`]. The unit looks, brings its knowledge and the frontier up to date, lets
//! its strategy choose a place, and walks there by a shortest path over the ground that it knows.
//!
//! ```
//! use uphill_game::{Game, Job, play_all};
//! use uphill_scout::Scout;
//!
//! let game = Scout::new();
//! let changes = [("strategy", "frontier"), ("width", "200"), ("height", "150")];
//! let settings = game.schema().assign(game.schema().defaults(), changes)?;
//! let outcomes = play_all(game.engine(), [Job::new(settings, 1)]).next().unwrap()?;
//! assert_eq!(outcomes.get(game.schema(), "finished"), Some(&true.into()));
//! # Ok::<(), uphill_game::Failure>(())
//! ```

mod cell;
mod cell_set;
mod episode;
mod film;
mod frontier;
mod knowledge;
mod map;
mod path;
mod setup;
mod strategy;
mod tally;
mod task;
mod utility;

use path::PathFinder;
use setup::Setup;
use uphill_game::{
    Direction, Engine, Film, Game, Invalid, Job, Schema, Settings, Viewer, one_by_one,
};

/// Raise this with any change that could alter an outcome.
const RULES_VERSION: u32 = 2;

/// The game. Its seed draws a map, unless the settings name one, and a place to start.
#[derive(Clone, Debug)]
pub struct Scout {
    schema: Schema,
}

impl Scout {
    /// The game, with its schema.
    pub fn new() -> Self {
        let schema = Schema {
            name: "scout".into(),
            about: "One unit explores an unknown map, by one of four strategies".into(),
            rules: RULES_VERSION,
            settings: setup::SETTINGS.clone(),
            outcomes: tally::outcomes(),
        };
        Self { schema }
    }
}

impl Default for Scout {
    fn default() -> Self {
        Self::new()
    }
}

impl Game for Scout {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn default_objective(&self) -> (Direction, &str) {
        (Direction::Minimize, "cost")
    }

    fn check(&self, settings: &Settings) -> Result<(), Invalid> {
        Setup::new(settings).map(drop)
    }

    fn engine(&self) -> Box<dyn Engine> {
        let mut finder = PathFinder::default();
        one_by_one(move |job| {
            let setup = Setup::new(&job.settings)?;
            let tally = episode::play(&setup, job.seed, &mut finder, |_| {});
            Ok(tally.outcomes(setup.task.terrain(job.seed)))
        })
    }

    fn viewer(&self) -> Option<&dyn Viewer> {
        Some(self)
    }
}

impl Viewer for Scout {
    fn film(&self, job: &Job) -> Result<Box<dyn Film>, Invalid> {
        Ok(Box::new(film::GameFilm::new(&Setup::new(&job.settings)?, job.seed)))
    }
}
