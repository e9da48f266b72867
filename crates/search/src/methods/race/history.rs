//! What a race remembers of every game, after the model has let go of it.

use std::collections::BTreeMap;

use super::observation::Candidate;
use crate::{Moments, Point};

/// A game is taken to have no noise once so many repeats have agreed, and until one does not.
const AGREEING_REPEATS: u64 = 3;

#[derive(Default)]
pub struct History {
    /// Observations grow with the games played, so a long search has far fewer points than games.
    tallies: BTreeMap<Point, Moments>,
    games: u64,
    agreeing_repeats: u64,
    has_noise: bool,
}

impl History {
    pub fn add(&mut self, candidate: &Candidate, merits: &[f64]) {
        self.games += merits.len() as u64;
        let tally = self.tallies.entry(candidate.played.clone()).or_default();
        for &merit in merits {
            if tally.count() > 0 && !self.has_noise {
                // A mean of equal numbers may be off by its rounding.
                self.has_noise = (tally.mean() - merit).abs() > 1e-14 * merit.abs();
                self.agreeing_repeats += 1;
            }
            tally.add(merit);
        }
    }

    pub fn games(&self) -> u64 {
        self.games
    }

    pub fn has_played(&self, candidate: &Candidate) -> bool {
        self.tallies.contains_key(&candidate.played)
    }

    /// The mean merit of a candidate that has been played.
    pub fn mean(&self, candidate: &Candidate) -> f64 {
        self.tallies[&candidate.played].mean()
    }

    /// The played point with the best mean.
    pub fn record(&self) -> Option<&Point> {
        let means = self.tallies.iter().map(|(point, tally)| (point, tally.mean()));
        means.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(point, _)| point)
    }

    /// Whether one game at a point says all that there is to know of it.
    pub fn is_noise_free(&self) -> bool {
        !self.has_noise && self.agreeing_repeats >= AGREEING_REPEATS
    }
}
