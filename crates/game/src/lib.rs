//! What uphill needs from a simulator: a [`Schema`] of settings and outcomes, and an [`Engine`]
//! that plays a stream of seeded games.

mod engine;
mod file;
mod objective;
mod program;
mod scene;
mod schema;
mod settings;
mod spelling;
mod value;
mod viewer;

pub use engine::{
    Engine, Failure, Finished, Job, JobId, Outcomes, catch_panic, one_by_one, play_all, play_caught,
};
pub use file::File;
pub use objective::{Direction, Objective};
pub use program::{FAILED, Fetch, INSTANCE, PROGRAM_SEED_BITS, Program, Terms};
pub use scene::{Backdrop, Color, Scene, Shape, Spot};
pub use schema::{Domain, Invalid, Outcome, Schema, Setting};
pub use settings::{Named, Settings};
pub use spelling::Unknown;
pub use value::{Kind, Value};
pub use viewer::{Arrow, BadLine, Film, Frame, Label, Live, Picture, Step, Viewer};

/// A simulator. One game is a pure function of its settings and its seed, unless a [`Program`]
/// says otherwise.
pub trait Game: Send + Sync {
    /// The game's name, settings and outcomes.
    fn schema(&self) -> &Schema;

    /// Rejects a combination of settings that are each within their own domain. It must
    /// [parse](File::parsed) every file that a game with these settings would.
    fn check(&self, _settings: &Settings) -> Result<(), Invalid> {
        Ok(())
    }

    /// An engine for one thread.
    fn engine(&self) -> Box<dyn Engine>;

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

    /// The outside program that plays the game, if one does.
    fn program(&self) -> Option<&dyn Program> {
        None
    }

    /// What shows the game, if it can be watched.
    fn viewer(&self) -> Option<&dyn Viewer> {
        None
    }
}
