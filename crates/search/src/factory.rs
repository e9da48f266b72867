//! What a method says of itself, so that nothing else need know one method from another.

use uphill_game::{Setting, Settings};

use crate::{Context, Method};

/// The default of `parallel` under `[search]`, unless a method has its own.
pub const DEFAULT_PARALLEL: u64 = 64;

/// The most games that a search may have in play, as it holds them in memory.
pub const MOST_PARALLEL: u64 = 1_000_000;

/// A method as a study names it, which builds one [`Method`] for each search. Only
/// [`info`](MethodFactory::info) and [`build`](MethodFactory::build) must be written.
pub trait MethodFactory: Send + Sync {
    /// Its name, its options and what it supports. It is asked once.
    fn info(&self) -> MethodInfo;

    /// Begins one search.
    fn build(&self, context: Context) -> Box<dyn Method>;

    /// Rejects a combination of options that are each within their own domain.
    fn check(&self, _size: SearchSize) -> Result<(), String> {
        Ok(())
    }

    /// How long a search goes on.
    fn length(&self, _size: SearchSize) -> Length {
        Length::Budget
    }

    /// The default of `parallel`, for a game whose engine plays `lanes` games side by side.
    fn default_parallel(&self, _budget: Option<u64>, _lanes: usize) -> u64 {
        DEFAULT_PARALLEL
    }

    /// About how many games a search has in play at once. One with many is shared among workers.
    fn games_in_play(&self, size: SearchSize, parallel: u64) -> u64 {
        size.games.max(parallel)
    }

    /// A sentence about its options, for a report's paragraph of method.
    fn remark(&self, _options: &Settings) -> Option<String> {
        None
    }
}

/// A method's description of itself.
#[derive(Clone, Debug)]
pub struct MethodInfo {
    /// What `methods` under `[search]` calls it. The seeds of its searches depend on this.
    pub name: String,
    /// Raise it whenever the method could ask for anything else. Searches that are under way then
    /// go on from their [earlier games](Context::earlier).
    pub version: u32,
    /// The words that complete "We ran one search by …" in a report.
    pub description: String,
    /// Its own keys under `[search]`, which no other method may have.
    pub options: Vec<Setting>,
    /// The option that [fixes its length](Length::Fixed), which a study may raise as it may a budget.
    pub budget_option: Option<String>,
    /// What it can do.
    pub supports: Supports,
}

impl MethodInfo {
    /// Version 1 of a method with no options, and the default support.
    pub fn new(name: &str, description: &str) -> Self {
        Self {
            name: name.into(),
            version: 1,
            description: description.into(),
            options: Vec::new(),
            budget_option: None,
            supports: Supports::default(),
        }
    }
}

/// What a method can do. A study that asks for more is refused. By default all are false.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Supports {
    /// It evolves a neural network, and tunes nothing else.
    pub networks: bool,
    /// It evaluates the [rows](Context::rows) of the user's table in order, and needs one.
    pub table: bool,
    /// It chooses how many games each evaluation gets, whatever `games` is.
    pub own_evaluation_size: bool,
    /// It moves by each range's `step`, which is then a stride and no grid.
    pub strides: bool,
    /// It is told [all of each game's outcomes](crate::Results::outcomes), which are then stored.
    pub outcomes: bool,
}

/// What the size of a search depends on.
#[derive(Clone, Copy, Debug)]
pub struct SearchSize<'a> {
    /// How many settings are tuned.
    pub dimensions: usize,
    /// The games in one evaluation.
    pub games: u64,
    /// The rows in the user's table, once that has been read.
    pub rows: u64,
    /// The values of the method's own options.
    pub options: &'a Settings,
}

/// How long a search goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    /// Until its budget is spent, so it needs one.
    Budget,
    /// It stops by itself, after about this many games. In a study without a budget, the games that
    /// it really takes are the budget of the other methods.
    About(u64),
    /// Its options give it this budget, and the study may give it no other.
    Fixed(u64),
}
