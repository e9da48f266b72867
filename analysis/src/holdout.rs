//! Reduces `holdout.parquet` to what the searches' held-out scores have in common.
//!
//! All searches play the same held-out games. That makes them easy to compare, but the luck of those
//! few games is then in every score, and no spread between searches shows it. So searches and games
//! are both taken as random, as readers and cases are in Obuchowski and Rockette's model (1995).

use std::collections::BTreeMap;
use std::ops::Range;

use uphill_tables::{Cursor, Error, Field};

use crate::stats::{SampleStats, Variance};

pub const FIELDS: [Field; 4] = [Field::Start, Field::Seed, Field::StartHoldout, Field::BestHoldout];

/// The held-out games of one method in one arm.
#[derive(Clone, Debug, Default)]
pub struct HeldOut {
    pub start: GameEffects,
    pub best: GameEffects,
    /// Of the result's score minus the start's.
    pub change: GameEffects,
    /// The results' scores, game by game.
    pub scores: SampleStats,
}

/// How the games moved some searches' scores from each search's own mean.
#[derive(Clone, Debug, Default)]
pub struct GameEffects {
    /// The sum of those deviations for each seed.
    by_seed: BTreeMap<i64, f64>,
    /// The sum of all their squares.
    squares: f64,
    searches: f64,
    /// How many games each search played.
    pub games: u64,
}

impl HeldOut {
    pub fn read(cursor: &mut Cursor, rows: Range<u64>) -> Result<Self, Error> {
        let (mut held_out, mut games, mut search) = (Self::default(), Vec::new(), None);
        for batch in cursor.read(rows) {
            let batch = batch?;
            let [starts, seeds] = [Field::Start, Field::Seed].map(|field| batch.ints(field));
            let [start, best] = [Field::StartHoldout, Field::BestHoldout].map(|it| batch.reals(it));
            held_out.scores.add_all(&best);
            for row in 0..batch.row_count() {
                if search.replace(starts[row]).is_some_and(|last| last != starts[row]) {
                    held_out.add_search(&games);
                    games.clear();
                }
                games.push((seeds[row], start[row], best[row]));
            }
        }
        held_out.add_search(&games);
        Ok(held_out)
    }

    fn add_search(&mut self, games: &[(i64, f64, f64)]) {
        self.start.add_search(games.iter().map(|&(seed, start, _)| (seed, start)));
        self.best.add_search(games.iter().map(|&(seed, _, best)| (seed, best)));
        self.change.add_search(games.iter().map(|&(seed, start, best)| (seed, best - start)));
    }
}

impl GameEffects {
    fn add_search(&mut self, games: impl ExactSizeIterator<Item = (i64, f64)> + Clone) {
        self.searches += 1.0;
        self.games = games.len() as u64;
        let mean = games.clone().map(|(_, score)| score).sum::<f64>() / self.games as f64;
        for (seed, score) in games {
            *self.by_seed.entry(seed).or_default() += score - mean;
            self.squares += (score - mean) * (score - mean);
        }
    }

    /// The variance that the draw of games adds to the searches' mean, less that of any `other`'s.
    /// It is what they show between games, without the noise that is in their own spread already.
    /// It takes two searches and two games.
    pub fn shared_variance(&self, other: Option<&Self>) -> Variance {
        let games = self.games as f64;
        let mut effects = BTreeMap::<i64, f64>::new();
        let mut noise = Variance::default();
        for (side, sign) in [self].into_iter().chain(other).zip([1.0, -1.0]) {
            let Self { by_seed, squares, searches, .. } = side;
            for (&seed, sum) in by_seed {
                *effects.entry(seed).or_default() += sign * sum / searches;
            }
            let explained = by_seed.values().map(|sum| sum * sum).sum::<f64>() / searches;
            let df = (searches - 1.0) * (games - 1.0);
            noise = noise
                .plus(Variance::part((squares - explained).max(0.0) / df / (searches * games), df));
        }
        let between = effects.values().map(|effect| effect * effect).sum::<f64>() / (games - 1.0);
        let shared = Variance::part(between / games, games - 1.0).minus(noise);
        // Searches that had games of their own leave only rounding here.
        if shared.total() > 1e-9 * noise.total() { shared } else { Variance::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn effects(searches: &[[(i64, f64); 3]]) -> GameEffects {
        let mut effects = GameEffects::default();
        searches.iter().for_each(|games| effects.add_search(games.iter().copied()));
        effects
    }

    #[test]
    fn searches_that_score_alike_share_all_their_games_variance() {
        let alike = effects(&[[(0, 1.0), (1, 4.0), (2, 7.0)]; 4]);
        assert_eq!(alike.shared_variance(None).total(), 9.0 / 3.0);
        assert_eq!(alike.shared_variance(Some(&alike)).total(), 0.0);
    }

    #[test]
    fn searches_with_their_own_games_share_none() {
        let apart = effects(&[[(0, 1.0), (1, 4.0), (2, 7.1)], [(3, 1.3), (4, 5.0), (5, 7.0)]]);
        assert_eq!(apart.shared_variance(None).total(), 0.0);
    }
}
