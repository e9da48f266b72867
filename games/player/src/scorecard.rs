//! How well something predicts moves: how often it is right, and for how long at a time.

use uphill_pacman::maze::Direction;
use uphill_search::Moments;

use crate::Move;

/// How well one predictor did on some games.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scorecard {
    /// On every move.
    pub all: HitStats,
    /// As if there were no moves between junctions.
    pub junctions: HitStats,
}

/// How often predictions were right, and for how long at a time.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HitStats {
    /// How many moves were predicted.
    pub moves: u64,
    /// How many of them rightly.
    pub right: u64,
    /// The lengths of the runs of right predictions. A run ends with its game.
    pub runs: Moments,
    /// The most right predictions in a row.
    pub longest_run: u64,
    open_run: u64,
}

impl Scorecard {
    /// `predict` is given each move with its place in its game.
    pub fn of<'a>(
        games: impl IntoIterator<Item = &'a [Move]>,
        predict: impl Fn(usize, &Move) -> Direction,
    ) -> Self {
        let mut card = Self::default();
        for moves in games {
            for (place, it) in moves.iter().enumerate() {
                let is_right = predict(place, it) == it.made;
                card.all.add(is_right);
                if it.is_at_junction {
                    card.junctions.add(is_right);
                }
            }
            card.all.end_run();
            card.junctions.end_run();
        }
        card
    }
}

impl HitStats {
    /// The share of the predictions that were right, or 0 without moves.
    pub fn accuracy(&self) -> f64 {
        self.right as f64 / self.moves.max(1) as f64
    }

    /// The mean length of a run of right predictions, or 0 without runs.
    pub fn mean_run(&self) -> f64 {
        self.right as f64 / self.runs.count().max(1) as f64
    }

    fn add(&mut self, is_right: bool) {
        self.moves += 1;
        self.right += u64::from(is_right);
        if is_right { self.open_run += 1 } else { self.end_run() }
    }

    fn end_run(&mut self) {
        if self.open_run > 0 {
            self.runs.add(self.open_run as f64);
            self.longest_run = self.longest_run.max(std::mem::take(&mut self.open_run));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_are_of_right_predictions_alone() {
        let mut stats = HitStats::default();
        for mark in "-+++--+-+++++".chars() {
            stats.add(mark == '+');
        }
        stats.end_run();
        assert_eq!((stats.accuracy(), stats.longest_run), (9.0 / 13.0, 5));
        assert_eq!((stats.mean_run(), stats.runs.sd()), (3.0, Some(2.0)));
    }
}
