//! What a search leaves behind: every game's score, in pieces of bounded size.

use crate::Point;

/// A stretch of a search. Where pieces end depends on the search alone, so whoever plays one
/// produces the same pieces.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Piece {
    /// Its place among the search's pieces, from 0.
    pub index: u64,
    pub runs: Vec<Run>,
    /// Set in the last piece only.
    pub summary: Option<Summary>,
}

/// Games at one point, on consecutive seeds: an evaluation, or the part that fits in a piece.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    /// The evaluation's number, or `None` for held-out games.
    pub evaluation: Option<u64>,
    pub iteration: u64,
    pub point: Point,
    pub seed: u64,
    pub scores: Vec<f64>,
}

/// A finished search. `games` leaves out the held-out ones.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Summary {
    pub iterations: u64,
    pub evaluations: u64,
    pub games: u64,
    pub start: Point,
    pub best: Point,
    pub start_score: f64,
    pub best_score: f64,
    pub start_holdout: f64,
    pub best_holdout: f64,
}

impl Piece {
    pub fn games(&self) -> u64 {
        self.runs.iter().map(|run| run.scores.len() as u64).sum()
    }
}

/// Cuts a search's scores into pieces as they come.
#[derive(Default)]
pub(crate) struct Recorder {
    open: Piece,
    values: usize,
    pub closed: Vec<Piece>,
}

impl Recorder {
    /// The scores and settings in a full piece: about a tenth of a second of a fast game.
    const PIECE_VALUES: usize = 4096;

    /// Adds a score to the latest run, or to `new_run()` if it `begins` an evaluation or a piece.
    pub fn add(&mut self, score: f64, begins: bool, new_run: impl FnOnce() -> Run) {
        if self.values >= Self::PIECE_VALUES {
            self.close(None);
        }
        match self.open.runs.last_mut() {
            Some(run) if !begins => run.scores.push(score),
            _ => {
                let run = Run { scores: vec![score], ..new_run() };
                self.values += run.point.len();
                self.open.runs.push(run);
            }
        }
        self.values += 1;
    }

    pub fn close(&mut self, summary: Option<Summary>) {
        let next = Piece { index: self.open.index + 1, ..Piece::default() };
        self.closed.push(Piece { summary, ..std::mem::replace(&mut self.open, next) });
        self.values = 0;
    }
}
