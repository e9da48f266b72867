//! Which searches each arm gets, and how long they run.

use std::fmt::Debug;
use std::sync::Arc;
use std::time::Duration;

use uphill_game::Settings;
use uphill_search::{Evaluation, Length, MethodKind, Point, SearchSize};

use crate::Sampling;

/// `[search]`, checked and with its defaults filled in.
#[derive(Clone, Debug)]
pub struct Searches {
    /// In the order of their names. It is empty when nothing is tuned.
    pub methods: Vec<ChosenMethod>,
    /// How many searches each arm and method gets.
    pub starts: u64,
    /// How their starts are drawn.
    pub sampling: Sampling,
    /// The games in one evaluation.
    pub games: u64,
    /// The most games in one search, from `budget` or from a method's options.
    pub budget: Option<u64>,
    /// How long the whole study may take.
    pub time: Option<Duration>,
    /// Whether only the `time` ends them, so that the budget is just the most that there can be.
    pub is_open_ended: bool,
    /// How many games a search may ask for ahead of their scores, if the study says.
    pub parallel: Option<u64>,
    /// The rows of the user's table. A worker does without, as the coordinator drives the searches
    /// that need them.
    pub rows: Option<Arc<dyn Rows>>,
    /// What each arm has from earlier runs, if the study names any. A worker does without these too.
    pub warm_starts: Arc<[WarmStart]>,
    pub(crate) dimensions: usize,
}

/// What an arm's searches have from earlier runs.
#[derive(Clone, Debug, Default)]
pub struct WarmStart {
    /// The games that this study could have played itself, which its methods are told.
    pub evaluations: Vec<Evaluation>,
    /// Where the first search of each method begins. A setting that is absent is drawn as usual.
    pub start: Point,
}

/// A method, with the values of its options.
#[derive(Clone, Debug)]
pub struct ChosenMethod {
    /// The method.
    pub kind: MethodKind,
    /// The values of its options.
    pub options: Settings,
}

/// The points in a user's table.
pub trait Rows: Debug + Send + Sync {
    /// How many there are.
    fn count(&self) -> usize;

    /// One of them, by its number from 0.
    fn point(&self, row: usize) -> Point;
}

impl ChosenMethod {
    /// What the study calls it.
    pub fn name(&self) -> &str {
        &self.kind.info.name
    }
}

impl Searches {
    /// What the size of a method's searches depends on.
    pub fn size(&self, method: usize) -> SearchSize<'_> {
        SearchSize {
            dimensions: self.dimensions,
            games: self.games,
            rows: self.rows.as_ref().map_or(0, |rows| rows.count() as u64),
            options: &self.methods[method].options,
        }
    }

    pub(crate) fn length(&self, method: usize) -> Length {
        self.methods[method].kind.factory.length(self.size(method))
    }

    /// The budget that the study gives, itself or by a method's options.
    pub fn given_budget(&self) -> Option<u64> {
        if self.is_open_ended { None } else { self.budget }
    }

    /// The method whose options fix the budget, if one's do.
    pub(crate) fn fixed_method(&self) -> Option<usize> {
        (0..self.methods.len()).find(|&method| matches!(self.length(method), Length::Fixed(_)))
    }

    /// About how many games a method takes, if it stops by itself.
    pub(crate) fn own_games(&self, method: usize) -> Option<u64> {
        match self.length(method) {
            Length::About(games) => Some(games),
            Length::Budget | Length::Fixed(_) => None,
        }
    }

    /// Without a budget, the method whose games are `method`'s budget, start for start.
    pub fn leader_of(&self, method: usize) -> Option<usize> {
        if self.budget.is_some() || self.own_games(method).is_some() {
            return None;
        }
        (0..self.methods.len()).find(|&other| self.own_games(other).is_some())
    }
}
