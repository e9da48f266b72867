//! What uphill needs from a simulator.
//!
//! A [`Game`] has a [`Schema`] of settings and outcomes, and an [`Engine`] that plays a stream of
//! [`Job`]s. Its [`Capabilities`] tell the rest of uphill how to treat those games.
//!
//! ```
//! use uphill_game::{Engine, Game, Job, Kind, Outcome, Outcomes, Schema, Setting};
//! use uphill_game::{one_by_one, play_all};
//!
//! struct Die(Schema);
//!
//! impl Game for Die {
//!     fn schema(&self) -> &Schema {
//!         &self.0
//!     }
//!
//!     fn engine(&self) -> Box<dyn Engine> {
//!         one_by_one(|job| {
//!             let roll = 1 + job.seed as i64 % job.settings.int("sides");
//!             Ok(Outcomes::new([roll.into()]))
//!         })
//!     }
//! }
//!
//! let die = Die(Schema {
//!     name: "die".into(),
//!     about: "One roll of a die".into(),
//!     rules: 1,
//!     settings: [Setting::int("sides", "How many sides it has", 2..=100, 6)].into(),
//!     outcomes: vec![Outcome::new("score", "The number on top", Kind::Int)],
//! });
//! let job = Job::new(die.schema().defaults(), 8);
//! let outcomes = play_all(die.engine(), [job]).next().unwrap()?;
//! assert_eq!(outcomes.get(die.schema(), "score"), Some(&3.into()));
//! # Ok::<(), uphill_game::Failure>(())
//! ```

mod capabilities;
mod engine;
mod failure;
mod file;
mod fingerprint;
mod job;
mod objective;
mod outcomes;
mod scene;
mod schema;
mod settings;
mod spelling;
mod value;
mod viewer;

use std::collections::BTreeMap;
use std::io::{self, Write};

pub use capabilities::Capabilities;
pub use engine::{
    Engine, Finished, JobId, KeptFile, catch_panic, one_by_one, play_all, play_caught,
};
pub use failure::{Failure, FailureKind};
pub use file::File;
pub use fingerprint::Fingerprint;
pub use job::{Instance, Job, Phase};
pub use objective::{Direction, Objective};
pub use outcomes::{Observation, Outcome, Outcomes, Role};
pub use scene::{Backdrop, Color, Scene, Shape, Spot};
pub use schema::{Domain, Invalid, Schema, Setting};
pub use settings::Settings;
pub use spelling::Unknown;
pub use value::{Kind, Value};
pub use viewer::{Arrow, BadLine, Film, Frame, Label, Live, Picture, Step, Viewer};

/// Writes out one of a study's files, by its name.
pub type Fetch<'a> = &'a mut dyn FnMut(&str, &mut dyn Write) -> io::Result<()>;

/// A simulator. Only [`schema`](Game::schema) and [`engine`](Game::engine) must be written.
pub trait Game: Send + Sync {
    /// The game's name, settings and outcomes.
    fn schema(&self) -> &Schema;

    /// An engine for one thread.
    fn engine(&self) -> Box<dyn Engine>;

    /// How its games behave. By default a game is a quick, pure function of its job.
    fn capabilities(&self) -> Capabilities {
        Capabilities::default()
    }

    /// The outcome to tune, and which way, for a study that names none.
    fn default_objective(&self) -> (Direction, &str) {
        Objective::DEFAULT
    }

    /// Rejects a combination of settings that are each within their own domain. A study asks it of
    /// each arm, at the baseline and at the two ends of the tuned ranges, but not of each point that
    /// a search tries. It must [parse](File::parsed) every file that a game with these settings would.
    fn check(&self, _settings: &Settings) -> Result<(), Invalid> {
        Ok(())
    }

    /// Readies this machine for the game's engines, or says what it lacks. It is called before the
    /// first engine is made, and perhaps again.
    fn install(&self, _fetch: Fetch) -> Result<(), Failure> {
        Ok(())
    }

    /// The most games that this machine can play at once, if anything but its cores limits that.
    /// It is asked after [`install`](Game::install).
    fn most_at_once(&self) -> Option<usize> {
        None
    }

    /// What the game uses of this machine's own, such as a program that is not shipped. Machines
    /// that differ in one do not play the same study. It is asked about once a second.
    fn fingerprints(&self) -> Vec<Fingerprint> {
        Vec::new()
    }

    /// The values that its games need and that must never be stored, as far as this machine has
    /// them. Workers get them from the coordinator, through [`set_secrets`](Game::set_secrets).
    fn secrets(&self) -> BTreeMap<String, String> {
        BTreeMap::new()
    }

    /// Takes the coordinator's secrets, before [`install`](Game::install).
    fn set_secrets(&self, _secrets: BTreeMap<String, String>) {}

    /// The engine that defines the rules, for a game that also has a faster one. Workers are held
    /// to its results, so an edit to only one of the two cannot pass unseen.
    fn reference_engine(&self) -> Box<dyn Engine> {
        self.engine()
    }

    /// How many games with these settings its engine plays side by side.
    fn lanes(&self, _settings: &Settings) -> usize {
        1
    }

    /// What [`Game::engine`] runs on, such as `avx2`.
    fn engine_name(&self) -> &str {
        "plain"
    }

    /// What to tell a user whose worker gets other outcomes than the coordinator does.
    fn mismatch_advice(&self) -> &str {
        "Build both from the same code"
    }

    /// What a job that keeps failing counts as. Without one, such a job stops the study. It is
    /// asked only of a [fallible](Capabilities::fallible) game.
    fn stand_in(&self, _job: &Job) -> Option<Outcomes> {
        None
    }

    /// What a user could do about a failure, as far as the study's own machine can tell.
    fn advice(&self, _failure: &Failure) -> Option<String> {
        None
    }

    /// What shows the game, if it can be watched.
    fn viewer(&self) -> Option<&dyn Viewer> {
        None
    }
}
