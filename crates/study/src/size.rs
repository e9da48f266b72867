//! A study's size, and the smaller study that it becomes when it is cut short.
//!
//! A search under a smaller budget is the beginning of itself under a larger. So to end a study early
//! is only to choose the size that its games already cover.

use std::time::Duration;

use uphill_game::Value;
use uphill_search::Length;

use crate::resolve::usual_validation;
use crate::{Key, Plan, Searches, Study, time};

/// How much a study plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    /// The searches of each arm and method.
    pub starts: u64,
    /// The most games in one search.
    pub budget: Option<u64>,
    /// How long the whole study may take.
    pub time: Option<Duration>,
    /// The held-out games of each search's start and result.
    pub holdout_games: u64,
    /// The final games of each pick.
    pub final_games: u64,
}

impl Size {
    /// Whether the two have the same searches.
    pub fn searches_as(&self, other: &Self) -> bool {
        (self.starts, self.budget, self.time) == (other.starts, other.budget, other.time)
    }
}

impl Plan {
    /// How much it plays.
    pub fn size(&self) -> Size {
        let Searches { starts, budget, time, .. } = self.searches;
        let (holdout_games, final_games) =
            (self.validation.holdout_games, self.validation.final_games);
        Size { starts, budget, time, holdout_games, final_games }
    }

    /// The size with only these `starts`, and searches of at most about `games` if that is given.
    /// Validation that had its default gets the default of that size. Any other shrinks as the
    /// search does, but not below that default.
    pub fn size_at(&self, starts: u64, games: Option<u64>) -> Size {
        let (whole, mut searches) = (self.size(), self.searches.clone());
        let mut share = starts as f64 / whole.starts as f64;
        if let Some(games) = games {
            searches.shorten(games);
        }
        if let (Some(budget), Some(before)) = (searches.budget, self.searches.given_budget()) {
            share *= budget as f64 / before as f64;
        }
        let (was, usual) =
            (usual_validation(self, &self.searches), usual_validation(self, &searches));
        let fit = |given: u64, was: u64, usual: u64| {
            if given == was { usual } else { given.min(usual.max((given as f64 * share) as u64)) }
        };
        let mut size = Size { starts, budget: searches.budget, time: None, ..whole };
        size.final_games = fit(whole.final_games, was.final_games, usual.final_games);
        if self.may_change_holdout(&size) {
            size.holdout_games = fit(whole.holdout_games, was.holdout_games, usual.holdout_games);
        }
        size
    }

    /// Whether searches of this size end anew, and can then play another number of held-out games.
    pub fn may_change_holdout(&self, size: &Size) -> bool {
        size.budget != self.searches.budget && self.capabilities().stores_each_game()
    }

    /// The `final_games` that it has by default.
    pub fn usual_final_games(&self) -> u64 {
        usual_validation(self, &self.searches).final_games
    }

    /// Makes it the plan of the same study at a size that is no larger.
    pub fn resize(&mut self, size: Size) {
        if let Some(games) = size.budget {
            self.searches.shorten(games);
        }
        (self.searches.starts, self.searches.time) = (size.starts, size.time);
        self.searches.parallel = self.study.search.parallel;
        self.validation.holdout_games = size.holdout_games;
        self.validation.final_games = size.final_games;
        let mut study = std::mem::take(&mut self.study);
        self.write_size(&mut study);
        self.study = study;
    }

    /// Spells its size out in a study, and gives the keys that do so.
    pub fn write_size(&self, study: &mut Study) -> Vec<Key> {
        let (searches, section) = (&self.searches, &mut study.search);
        let mut keys = vec![Key::new(["validate", "final_games"])];
        section.time = searches.time.map(time::spell);
        study.validate.final_games = Some(self.validation.final_games);
        if searches.methods.is_empty() {
            return keys;
        }
        keys.extend([["search", "starts"], ["validate", "holdout_games"]].map(Key::new));
        section.starts = Some(searches.starts);
        study.validate.holdout_games = Some(self.validation.holdout_games);
        let Some(method) = searches.fixed_method().map(|place| &searches.methods[place]) else {
            section.budget = searches.given_budget();
            return keys;
        };
        if let Some(name) = &method.kind.info.budget_option {
            section.options.insert(name.clone(), method.options.int(name).into());
            keys.push(Key::new(["search", name]));
        }
        keys
    }
}

impl Searches {
    /// Lowers the budget to `games`, or as near as the methods allow.
    fn shorten(&mut self, games: u64) {
        let Some(method) = self.fixed_method() else {
            self.budget = Some(games.max(self.games).min(self.budget.unwrap_or(u64::MAX)));
            self.is_open_ended = false;
            return;
        };
        let info = &self.methods[method].kind.info;
        let is_budget = |name: &String| info.budget_option.as_ref() == Some(name);
        let Some(option) = info.options.iter().position(|it| is_budget(&it.name)) else { return };
        // The largest value of that option whose games fit, by bisection.
        let (mut low, mut high) = (1, self.methods[method].options[option].as_int().unwrap_or(1));
        while low < high {
            let middle = high - (high - low) / 2;
            if self.set_length(method, option, middle) <= Some(games) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        self.budget = self.set_length(method, option, low);
    }

    /// Sets the option that fixes a method's games, and gives those.
    fn set_length(&mut self, method: usize, option: usize, value: i64) -> Option<u64> {
        self.methods[method].options.set(option, Value::Int(value));
        match self.length(method) {
            Length::Fixed(games) => Some(games),
            Length::Budget | Length::About(_) => self.budget,
        }
    }
}
