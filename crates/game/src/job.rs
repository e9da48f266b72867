//! One game to play: its settings, its seed, its instance, and what it is played for.

use std::sync::Arc;

use crate::{Settings, Value};

/// All that decides one game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Job {
    /// Consecutive jobs often share the same `Arc`, so an engine can keep what it made of them.
    pub settings: Arc<Settings>,
    /// The source of all the game's randomness.
    pub seed: u64,
    /// What the game is played for.
    pub phase: Phase,
    /// The map, opponent or problem to play on, if the study has any.
    pub instance: Option<Arc<Instance>>,
}

/// The part of a study that a game belongs to. No seed is used in two of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// A method has asked for the game.
    Search,
    /// It scores a search's start or result afresh.
    Holdout,
    /// It helps to choose among the results of an arm's searches.
    Playoff,
    /// It measures what was chosen, and decides nothing.
    Final,
}

/// One of the maps, opponents or problems that a study's games take in turn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instance {
    /// What the study calls it: a file's name, some other text, or a number.
    pub name: Value,
    /// Its place in the order of the names, from 1, with the held-out ones last.
    pub number: usize,
    /// Whether only the final plays it.
    pub is_held_out: bool,
}

impl Job {
    /// A game of a search, on no instance.
    pub fn new(settings: impl Into<Arc<Settings>>, seed: u64) -> Self {
        Self { settings: settings.into(), seed, phase: Phase::Search, instance: None }
    }

    /// The name of its instance, or [`Value::Absent`].
    pub fn instance_name(&self) -> Value {
        self.instance.as_ref().map_or(Value::Absent, |instance| instance.name.clone())
    }
}

impl Phase {
    /// As the tables spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Search => "search",
            Self::Holdout => "holdout",
            Self::Playoff => "playoff",
            Self::Final => "final",
        }
    }
}
