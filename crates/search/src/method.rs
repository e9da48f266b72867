//! The ask-and-tell seam: what a search strategy does, and what it is built from.

use std::ops::Range;
use std::sync::Arc;

use rand_chacha::ChaCha8Rng;
use uphill_game::{Outcomes, Schema, Settings};

use crate::{Moments, Point, Space};

/// One search by some strategy: a pure machine that always seeks the highest merit. A merit is a
/// score, negated if the study minimises.
///
/// The calls come in this order: [`ask`](Method::ask) until it no longer says [`Ask::Play`], one
/// [`tell`](Method::tell), `ask` again, and so on, with [`best`](Method::best) at any time. Requests
/// are told in the order that they were asked, so timing never reaches a method. It must use no
/// clock, no threads, and no randomness but its [`Context::rng`].
pub trait Method: Send {
    /// What to play next. It must [wait](Ask::Wait) before it runs far ahead of its results.
    fn ask(&mut self) -> Ask;

    /// The results of the oldest request that has not been told.
    fn tell(&mut self, results: Results);

    /// The point to recommend, and its merit in the search. It may be called after any tell.
    fn best(&self) -> (Point, f64);
}

/// What a method wants next.
#[derive(Clone, Debug, PartialEq)]
pub enum Ask {
    /// Some games. If they would pass the budget they are not played, and it is not asked again.
    Play(Request),
    /// Nothing until it has been told more. With no request out, that ends the search.
    Wait,
    /// Nothing more at all.
    Done,
}

/// One evaluation: some games at one point.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    /// Where in the [`Space`] to play. The study's rules round it, and replace it if it is forbidden.
    pub point: Point,
    /// A number for each game, of which there must be at least one. Equal numbers are equal seeds
    /// and instances, within one search. [`Context::fresh_trials`] gives new ones.
    pub trials: Range<u64>,
    /// The method's own count of its rounds or generations, for the tables.
    pub iteration: u64,
}

/// How the games of one [`Request`] went, in the order of their trials.
#[derive(Clone, Copy, Debug)]
pub struct Results<'a> {
    /// Each game's merit.
    pub merits: &'a [f64],
    /// Each game's outcomes, if the method [asks for them](crate::Supports::outcomes).
    pub outcomes: &'a [Arc<Outcomes>],
}

impl Results<'_> {
    /// The mean merit.
    pub fn mean(&self) -> f64 {
        Moments::of(self.merits).mean()
    }
}

/// Games that were played at one point before a method was built.
#[derive(Clone, Debug)]
pub struct Evaluation {
    /// Where they were played.
    pub point: Point,
    /// The first game's seed. Evaluations with the same one played the same games.
    pub seed: u64,
    /// Each game's merit.
    pub merits: Vec<f64>,
    /// Each game's outcomes, if the method asks for them and they were kept.
    pub outcomes: Vec<Arc<Outcomes>>,
}

/// What a method is built from.
pub struct Context {
    /// The settings to tune, and their ranges.
    pub space: Arc<Space>,
    /// The point to evaluate first: a random one, or the best of the `earlier` ones.
    pub start: Point,
    /// The settings that the user has today, or the nearest in the space.
    pub baseline: Option<Point>,
    /// The values of the method's own [options](crate::MethodInfo::options).
    pub options: Settings,
    /// The points in the user's table, for a method that [reads one](crate::Supports::table).
    pub rows: Box<dyn Iterator<Item = Point> + Send>,
    /// The games of the runs that the study starts `from`, and any that an earlier version of the
    /// method played in this search. Neither counts against this `budget`.
    pub earlier: Vec<Evaluation>,
    /// The game's schema, by which its outcomes are named.
    pub schema: Arc<Schema>,
    /// The games in one evaluation.
    pub games: u64,
    /// Trials this far apart are played on the same instance. It is 1 if there are more instances
    /// than an evaluation has games.
    pub instance_count: u64,
    /// The most games to ask for. A method that does not stop by itself always has one. If what it
    /// asks does not depend on this, its searches can grow, shrink and end early without a lost game.
    pub budget: Option<u64>,
    /// How many games to ask for ahead of their results.
    pub parallel: u64,
    /// How many games the engine plays side by side on one thread.
    pub lanes: usize,
    /// The method's only source of randomness.
    pub rng: ChaCha8Rng,
}

impl Context {
    /// For single games, one at a time, with no options, budget, baseline or table.
    pub fn new(space: &Arc<Space>, start: Point, rng: ChaCha8Rng) -> Self {
        Self {
            space: Arc::clone(space),
            start,
            baseline: None,
            options: Settings::defaults(Arc::default()),
            rows: Box::new(std::iter::empty()),
            earlier: Vec::new(),
            schema: Arc::default(),
            games: 1,
            instance_count: 1,
            budget: None,
            parallel: 1,
            lanes: 1,
            rng,
        }
    }

    /// One evaluation's worth of trials, which are new for each `number`. Each such set meets every
    /// instance if it has room, and otherwise they take the instances in turn.
    pub fn fresh_trials(&self, number: u64) -> Range<u64> {
        let first = number * self.games.next_multiple_of(self.instance_count);
        first..first + self.games
    }
}
