//! The versions of the code that decides a study's results.

use std::collections::BTreeMap;
use std::fmt;

/// The versions of a study's game, seeds and methods. Each rises when a result could change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Versions {
    /// The game's name.
    pub game: String,
    /// The version of its rules.
    pub rules: u32,
    /// The version of the way that seeds are derived.
    pub seeds: u32,
    /// Each method's version, by its name.
    pub methods: BTreeMap<String, u32>,
}

impl fmt::Display for Versions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}, seeds {}", self.game, self.rules, self.seeds)?;
        self.methods.iter().try_for_each(|(name, version)| write!(f, ", {name} {version}"))
    }
}
