//! Which outcome a study tunes, and which way is up.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use crate::Outcomes;

/// Which scores are better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    /// Higher ones.
    Maximize,
    /// Lower ones.
    Minimize,
}

impl Direction {
    /// A score turned so that more is better. Tables never hold these.
    pub fn merit(self, score: f64) -> f64 {
        match self {
            Self::Maximize => score,
            Self::Minimize => -score,
        }
    }

    /// Whether `score` is strictly better than `other`.
    pub fn beats(self, score: f64, other: f64) -> bool {
        self.merit(score) > self.merit(other)
    }

    /// Orders the better score first.
    pub fn best_first(self, a: f64, b: f64) -> Ordering {
        // Adding zero makes the two zeros tie.
        (self.merit(b) + 0.0).total_cmp(&(self.merit(a) + 0.0))
    }
}

/// The outcome whose mean a study pushes up or down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Objective {
    /// Its place among the game's outcomes.
    pub outcome: usize,
    /// Which way.
    pub direction: Direction,
}

impl Objective {
    /// What a study tunes unless it or its game says otherwise.
    pub const DEFAULT: (Direction, &str) = (Direction::Maximize, "score");

    /// A game's value for this outcome, unless it gave no finite number.
    pub fn score(self, outcomes: &Outcomes) -> Option<f64> {
        outcomes.values.get(self.outcome)?.as_score().filter(|score| score.is_finite())
    }
}
