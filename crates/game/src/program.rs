//! What a study must know of a game that an outside program plays.
//!
//! Such games are dear and can fail. So each is kept and a failed one retried, and a worker plays
//! none without leave.

use std::io::{self, Write};

use crate::{Failure, Outcomes, Settings};

/// Many programs take a seed as a signed 32-bit integer.
pub const PROGRAM_SEED_BITS: u32 = 31;

/// The outcome that flags a game whose score was not played for, and the one that names its instance.
pub const FAILED: &str = "failed";
pub const INSTANCE: &str = "instance";

/// Writes out one of the study's files, by its name.
pub type Fetch<'a> = &'a mut dyn FnMut(&str, &mut dyn Write) -> io::Result<()>;

/// Its games' outcomes are the schema's, of any kind, and then [others](crate::Schema::others).
pub trait Program {
    fn terms(&self) -> Terms;

    /// Readies this machine for the game's engines, or says what it lacks.
    fn install(&self, fetch: Fetch) -> Result<(), Failure>;

    /// What a game that keeps failing counts as, unless it is to stop the study.
    fn forfeit(&self, seed: u64) -> Option<Outcomes>;

    /// A line for a shell that plays one game without uphill.
    fn command_line(&self, settings: &Settings, seed: u64) -> String;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Terms {
    /// Whether the same settings and seed always give the same outcomes.
    pub deterministic: bool,
    /// The cores that one game takes.
    pub cpus: usize,
    pub on_failure: Option<f64>,
    /// How many instances consecutive seeds take in turn, and how many others the final's do.
    pub instances: u64,
    pub holdout_instances: u64,
}
