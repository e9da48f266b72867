//! Picks from a pool the points whose games would most lower the expected regret.
//!
//! The regret is what would be lost by recommending the pool's first point if another is really
//! better. A game need not be at either to tell them apart: on a smooth hill, the far slopes say
//! more about the summit than the summit does.

use super::model::Posterior;
use crate::linear::{add_scaled, sum_pairs};

/// The squared standard score at which a rival's stake has fallen to a quarter.
const TAIL: f64 = 5.0;

/// The pool's covariance as it will be once the chosen games are in, which does not depend on how
/// they end.
pub struct Acquisition<'a> {
    means: &'a [f64],
    covariance: Vec<Vec<f64>>,
    /// The variance of a new observation about its point's utility.
    noise: f64,
    pub chosen: Vec<usize>,
}

impl<'a> Acquisition<'a> {
    /// The posterior's points from `choices` on are in play already.
    #[inline(always)]
    pub fn new(posterior: &'a Posterior, choices: usize, noise: f64) -> Self {
        let count = posterior.means.len();
        let row = |a| (0..count).map(|b| posterior.covariance(a, b)).collect();
        let covariance = (0..count).map(row).collect();
        let mut acquisition =
            Self { means: &posterior.means, covariance, noise, chosen: Vec::new() };
        for pending in (choices..count).rev() {
            acquisition.observe(pending);
            acquisition.covariance.pop();
            acquisition.covariance.iter_mut().for_each(|row| row.truncate(pending));
        }
        acquisition
    }

    #[inline(always)]
    pub fn choose(&mut self, index: usize) {
        self.observe(index);
        self.chosen.push(index);
    }

    /// Among those that have not been chosen.
    #[inline(always)]
    pub fn most_informative(&self) -> Option<usize> {
        let stakes: Vec<_> = (0..self.covariance.len()).map(|rival| self.stake(rival)).collect();
        let mut best = (f64::NEG_INFINITY, None);
        for (index, row) in self.covariance.iter().enumerate() {
            // The fall in the variance of each rival's difference from the first, by its stake.
            let fall = sum_pairs(&stakes, row, |stake, it| stake * (it - row[0]) * (it - row[0]));
            let value = fall / (row[index].max(0.0) + self.noise);
            if value > best.0 && !self.chosen.contains(&index) {
                best = (value, Some(index));
            }
        }
        best.1
    }

    /// The slope of a rival's expected improvement in its variance. A heavy tail stands for the
    /// normal one, as the model may be wrong.
    #[inline(always)]
    fn stake(&self, rival: usize) -> f64 {
        let (first, row) = (&self.covariance[0], &self.covariance[rival]);
        let variance = row[rival] + first[0] - 2.0 * row[0];
        if variance <= 0.0 {
            return 0.0;
        }
        let gap = (self.means[0] - self.means[rival]).max(0.0);
        let tail = 1.0 + gap * gap / variance / TAIL;
        1.0 / (tail * tail * variance.sqrt())
    }

    #[inline(always)]
    fn observe(&mut self, index: usize) {
        let seen = self.covariance[index].clone();
        let variance = seen[index].max(0.0) + self.noise;
        for (row, with_seen) in self.covariance.iter_mut().zip(&seen) {
            add_scaled(row, -with_seen / variance, &seen);
        }
    }
}
