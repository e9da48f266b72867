//! What a search leaves behind: every game's observation, in pieces of bounded size.

use std::ops::Range;

use uphill_game::{Observation, Value};

use crate::Point;

/// A stretch of a search. Where pieces end depends on the search alone, so whoever plays one
/// produces the same pieces.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Piece {
    /// Its place among the search's pieces, from 0.
    pub index: u64,
    /// Its games, in the order that they were asked for.
    pub runs: Vec<Run>,
    /// Set in the last piece only.
    pub summary: Option<SearchSummary>,
}

/// Games at one point, on consecutive seeds: an evaluation, or the part that fits in a piece.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    /// The evaluation's number, or `None` for held-out games.
    pub evaluation: Option<u64>,
    /// The method's own count of its rounds.
    pub iteration: u64,
    /// The tuned settings that were played.
    pub point: Point,
    /// The first game's seed.
    pub seed: u64,
    /// One for each game.
    pub observations: Vec<Observation>,
}

/// A finished search.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SearchSummary {
    /// The iteration of its last evaluation.
    pub iterations: u64,
    /// How many evaluations it made.
    pub evaluations: u64,
    /// How many games those took, which leaves out the held-out ones.
    pub games: u64,
    /// The first point that it evaluated.
    pub start: Point,
    /// The point that it recommends.
    pub best: Point,
    /// The start's mean score in the search.
    pub start_score: f64,
    /// The result's score in the search, which is partly luck.
    pub best_score: f64,
    /// The start's mean score on the held-out games.
    pub start_holdout: f64,
    /// The result's mean score on the same games.
    pub best_holdout: f64,
}

impl Piece {
    /// How many games it holds.
    pub fn games(&self) -> u64 {
        self.runs.iter().map(|run| run.observations.len() as u64).sum()
    }
}

impl Run {
    /// Its games' seeds.
    pub fn seeds(&self) -> Range<u64> {
        self.seed..self.seed + self.observations.len() as u64
    }

    /// Its games' scores.
    pub fn scores(&self) -> impl Iterator<Item = f64> {
        self.observations.iter().map(|observation| observation.score)
    }
}

/// Cuts a search's observations into pieces as they come.
#[derive(Default)]
pub(crate) struct Recorder {
    pub open: Piece,
    values: usize,
    pub closed: Vec<Piece>,
}

impl Recorder {
    /// The scores, outcomes and settings in a full piece: about a tenth of a second of a fast game.
    const PIECE_VALUES: usize = 4096;

    /// Text counts as one value for each so many bytes, so that a piece always fits in a message.
    const TEXT_BYTES: usize = 16;

    /// Adds a game to the latest run, or to `new_run()` if it `begins` an evaluation or a piece.
    pub fn add(&mut self, observation: Observation, begins: bool, new_run: impl FnOnce() -> Run) {
        if self.values >= Self::PIECE_VALUES {
            self.close(None);
        }
        self.values += 1;
        if let Some(outcomes) = &observation.outcomes {
            let size = |value: &Value| 1 + value.as_text().map_or(0, str::len) / Self::TEXT_BYTES;
            self.values +=
                outcomes.values.iter().chain(outcomes.extra.values()).map(size).sum::<usize>();
        }
        match self.open.runs.last_mut() {
            Some(run) if !begins => run.observations.push(observation),
            _ => {
                let run = Run { observations: vec![observation], ..new_run() };
                self.values += run.point.len();
                self.open.runs.push(run);
            }
        }
    }

    pub fn close(&mut self, summary: Option<SearchSummary>) {
        let next = Piece { index: self.open.index + 1, ..Piece::default() };
        self.closed.push(Piece { summary, ..std::mem::replace(&mut self.open, next) });
        self.values = 0;
    }
}
