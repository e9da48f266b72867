//! Two small armies fight, frame by frame. It is a model of a StarCraft fight, and not StarCraft.
//!
//! A bot commands each army. Some follow a script, and two move each unit up a sum of potential
//! fields, whose strengths are the settings to tune. Those two and the scenarios follow Sajjad and
//! Mansur-ul-Islam's thesis *Asymmetric potential fields* (2011).
//!
//! ```
//! use uphill_game::{Game, Job, play_all};
//!
//! let game = uphill_skirmish::skirmish();
//! let changes = [("scenario", "mixed"), ("opponent", "chase")];
//! let settings = game.schema().assign(game.schema().defaults(), changes)?;
//! let outcomes = play_all(game.engine(), [Job::new(settings, 0)]).next().unwrap()?;
//! assert_eq!(outcomes.get(game.schema(), "won"), Some(&true.into()));
//! # Ok::<(), uphill_game::Failure>(())
//! ```

mod army;
mod bot;
mod fight;
mod plane;
mod scenario;
mod setup;
mod unit;
mod unit_set;
mod view;
mod walk;

use setup::Setup;
use uphill_game::{Direction, Engine, Game, Schema, Viewer, one_by_one};

/// Raise this with any change that could alter an outcome.
const RULES_VERSION: u32 = 1;

/// The game. Its seed decides only where the units stand at the start.
#[derive(Clone, Debug)]
pub struct Skirmish(Schema);

/// The game, with its schema.
pub fn skirmish() -> Skirmish {
    Skirmish(Schema {
        name: "skirmish".into(),
        about: "A small model of a StarCraft fight, with potential-field bots".into(),
        rules: RULES_VERSION,
        settings: setup::SETTINGS.clone(),
        outcomes: setup::outcomes(),
    })
}

impl Game for Skirmish {
    fn schema(&self) -> &Schema {
        &self.0
    }

    fn default_objective(&self) -> (Direction, &str) {
        (Direction::Maximize, "won")
    }

    fn engine(&self) -> Box<dyn Engine> {
        one_by_one(|job| {
            let setup = Setup::new(&job.settings);
            Ok(setup.outcomes(&setup.fight(job.seed).play(|_| {})))
        })
    }

    fn viewer(&self) -> Option<&dyn Viewer> {
        Some(self)
    }
}
