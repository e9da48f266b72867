//! How far a study has come, how far it has to go, and how fast workers play.

use std::collections::BTreeMap;
use std::time::Instant;

use uphill_search::{SearchId, SearchSummary};
use uphill_study::Plan;

/// Counts the games that the schedule has behind it, stored earlier or just played.
#[derive(Default)]
pub struct Forecast {
    pub searches: u64,
    /// How many of each method's have finished, and their games.
    finished: BTreeMap<usize, (u64, u64)>,
    unfinished: BTreeMap<SearchId, u64>,
    pub validation_games: u64,
    playoffs: u64,
    finalists: u64,
}

impl Forecast {
    pub fn on_piece(&mut self, id: SearchId, games: u64) {
        *self.unfinished.entry(id).or_default() += games;
    }

    pub fn on_search(&mut self, plan: &Plan, id: SearchId, summary: &SearchSummary) {
        let held_out = if summary.start == summary.best { 1 } else { 2 };
        self.unfinished.remove(&id);
        self.searches += 1;
        let (count, games) = self.finished.entry(id.method).or_default();
        *count += 1;
        *games += summary.games + held_out * plan.validation.holdout_games;
    }

    pub fn on_validation(&mut self, games: u64) {
        self.validation_games += games;
    }

    pub fn on_playoff(&mut self, finalists: u64) {
        self.playoffs += 1;
        self.finalists += finalists;
    }

    pub fn unfinished_games(&self) -> u64 {
        self.unfinished.values().sum()
    }

    pub fn games_done(&self) -> u64 {
        let finished = self.finished.values().map(|(_, games)| games);
        finished.chain(self.unfinished.values()).sum::<u64>() + self.validation_games
    }

    /// The plan's guess at the whole study's games, corrected by what has been seen.
    pub fn games(&self, plan: &Plan) -> u64 {
        let guess = plan.estimate();
        let size = plan.size();
        // A climb that is soon over says nothing of the searches beside it.
        let each_search = |method| match self.finished.get(&method) {
            Some(&(count, games)) => games as f64 / count as f64,
            None => (plan.estimate_search(method, &size) + 2 * size.holdout_games) as f64,
        };
        let each_start: f64 = (0..plan.searches.methods.len()).map(each_search).sum();
        let arms = plan.design.arms.len() as u64;
        let finalists = self.finalists + (arms - self.playoffs) * guess.finalists;
        let searching = (each_start * (arms * size.starts) as f64) as u64;
        let validating = arms * guess.each_playoff + finalists * plan.validation.final_games;
        searching.saturating_add(validating).max(self.games_done())
    }
}

/// Games a second, weighted toward the recent past.
pub struct Rate {
    /// The seconds in which a report's weight halves.
    half_life: f64,
    games: f64,
    seconds: f64,
    pub updated: Instant,
}

impl Rate {
    pub fn new(now: Instant) -> Self {
        Self::with_half_life(10.0, now)
    }

    pub fn with_half_life(half_life: f64, now: Instant) -> Self {
        Self { half_life, games: 0.0, seconds: 0.0, updated: now }
    }

    pub fn add(&mut self, games: u64, now: Instant) {
        let seconds = (now - self.updated).as_secs_f64();
        let kept = 0.5_f64.powf(seconds / self.half_life);
        *self = Self {
            games: self.games * kept + games as f64,
            seconds: self.seconds * kept + seconds,
            updated: now,
            ..*self
        };
    }

    pub fn per_second(&self) -> f64 {
        if self.seconds > 0.0 { self.games / self.seconds } else { 0.0 }
    }
}
