//! The ask-and-tell seam, and the list of methods behind it.

mod climb;
mod cmaes;
mod listed;
pub(crate) mod neat;
mod race;

use std::ops::Range;
use std::sync::Arc;

use rand_chacha::ChaCha8Rng;
use uphill_game::Unknown;

use crate::{Point, Space};
pub use neat::Evolution;

/// A search strategy: a pure machine that always seeks the highest merit.
pub trait Method: Send {
    /// What to play next. It is called until it stops saying [`Ask::Play`], at the start and after
    /// each tell, so it must wait before it runs far ahead.
    fn ask(&mut self) -> Ask;

    /// Each game's merit, for the oldest request that has not been told.
    fn tell(&mut self, merits: &[f64]);

    /// The point to recommend, and its merit in the search. It is called after at least one tell.
    fn best(&self) -> (Point, f64);
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ask {
    Play(Request),
    Wait,
    Done,
}

/// One evaluation. Equal trial numbers are equal seeds, within one search.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub point: Point,
    pub trials: Range<u64>,
    pub iteration: u64,
}

/// What a method is built from.
pub struct Context {
    pub space: Arc<Space>,
    /// The point of the first evaluation.
    pub start: Point,
    /// The settings that the user has today, or the nearest in the space.
    pub baseline: Option<Point>,
    /// The points in the user's table.
    pub rows: Box<dyn Iterator<Item = Point> + Send>,
    /// The games in one evaluation.
    pub games: u64,
    /// Trials this far apart are played on the same instance.
    pub lap: u64,
    /// The most games. A method that does not stop by itself always has one.
    pub budget: Option<u64>,
    /// How many games to ask for ahead of their scores.
    pub parallel: u64,
    pub evolution: Evolution,
    pub rng: ChaCha8Rng,
}

impl Context {
    /// For single games, one at a time, with no budget, baseline or table.
    pub fn new(space: &Arc<Space>, start: Point, rng: ChaCha8Rng) -> Self {
        Self {
            space: Arc::clone(space),
            start,
            baseline: None,
            rows: Box::new(std::iter::empty()),
            games: 1,
            lap: 1,
            budget: None,
            parallel: 1,
            evolution: Evolution::default(),
            rng,
        }
    }
}

/// A method as a study file names it.
#[derive(Debug)]
pub struct MethodKind {
    pub name: &'static str,
    /// Changes whenever the method could ask for anything else.
    pub version: u32,
    pub pace: Pace,
    pub build: fn(Context) -> Box<dyn Method>,
}

/// How a method asks for games, and when it stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// One evaluation at a time, until it finds nothing better.
    Stepwise,
    /// Evaluations that fill `parallel`, until the budget is spent.
    Parallel,
    /// Likewise, but it decides how many games each evaluation gets.
    Adaptive,
    /// One evaluation for each row of the user's table.
    Table,
    /// A whole generation of networks at a time, until the budget is spent.
    Generational,
}

pub const DEFAULT_METHOD: &str = "race";

pub static METHODS: &[MethodKind] = &[
    MethodKind { name: "climb", version: 1, pace: Pace::Stepwise, build: climb::build },
    MethodKind { name: "cmaes", version: 1, pace: Pace::Parallel, build: cmaes::build },
    MethodKind { name: "neat", version: 1, pace: Pace::Generational, build: neat::build },
    MethodKind { name: "race", version: 1, pace: Pace::Adaptive, build: race::build },
    MethodKind { name: "random", version: 1, pace: Pace::Parallel, build: listed::random },
    MethodKind { name: "table", version: 1, pace: Pace::Table, build: listed::table },
];

impl Pace {
    /// Whether a search ends without a budget, and so can set the budget of the others.
    pub fn stops_by_itself(self) -> bool {
        matches!(self, Self::Stepwise | Self::Table)
    }
}

impl MethodKind {
    pub fn find(name: &str) -> Result<&'static Self, Unknown> {
        Unknown::position("method", name, METHODS.iter().map(|kind| kind.name))
            .map(|index| &METHODS[index])
    }
}

impl PartialEq for MethodKind {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// The trials of evaluation `number`, for a method that plays fresh games every time. Each begins
/// a `lap`, so that all meet the same instances.
fn fresh_trials(number: u64, games: u64, lap: u64) -> Range<u64> {
    let first = number * games.next_multiple_of(lap);
    first..first + games
}
