//! The search methods, the one driver that runs them, the playoff and the seeds.
//!
//! A [`MethodFactory`] describes a method and builds a [`Method`] for each search, which is asked
//! for games and told their results. A [`Driver`] stands between it and whoever plays them.
//! Everything here is a pure function of a study: no I/O, no clock, no threads.
//!
//! ```
//! use std::sync::Arc;
//!
//! use uphill_game::{Direction, Outcomes};
//! use uphill_search::{Context, Dimension, Driver, MethodKind, Range, SearchSetup, Seeds, Space, Step};
//!
//! let range = Range::Real { min: 0.0, max: 10.0, log: false, step: Step::Fixed(0.1) };
//! let space = Arc::new(Space::new(vec![Dimension { name: "x".into(), range, start: None }]));
//! let all = Seeds::new(0);
//! let seeds = all.search("", "", 0);
//! let mut driver = Driver::new(SearchSetup {
//!     method: MethodKind::usual(),
//!     context: Context { budget: Some(200), ..Context::new(&space, space.middle(), seeds.rng) },
//!     direction: Direction::Minimize,
//!     seed: seeds.search,
//!     holdout_seed: all.holdout(),
//!     holdout_games: 1,
//!     earlier: Vec::new(),
//! });
//! while let Some(game) = driver.take(1) {
//!     let distance = (game.point[0].as_real().unwrap() - 3.0).abs();
//!     driver.report(game.number, distance, Outcomes::default());
//! }
//! let summary = driver.take_pieces().pop().unwrap().summary.unwrap();
//! assert!(summary.best_holdout < 0.1);
//! ```

mod condition;
mod decimal;
mod digits;
mod driver;
mod earlier;
mod factory;
mod grid;
mod linear;
mod method;
mod methods;
mod moments;
mod playoff;
mod range;
mod record;
mod rules;
mod seeds;
mod sobol;
mod space;
mod stand_in;
mod versions;

pub use condition::{Condition, Formula};
pub use decimal::round_to;
pub use driver::{Driver, Games, SearchId, SearchSetup};
pub use earlier::{EarlierGames, best as best_evaluated};
pub use factory::{
    DEFAULT_PARALLEL, Length, MOST_PARALLEL, MethodFactory, MethodInfo, SearchSize, Supports,
};
pub use grid::Grid;
pub use method::{Ask, Context, Evaluation, Method, Request, Results};
pub use methods::{MethodKind, Methods};
pub use moments::Moments;
pub use playoff::Playoff;
/// The library of random numbers that [`Context::rng`] works with.
pub use rand;
pub use range::{Range, Step};
pub use record::{Piece, Run, SearchSummary};
pub use rules::Rules;
pub use seeds::{MOST_TRIALS, SEED_LIMIT, SearchSeeds, Seeds};
pub use sobol::Sobol;
pub use space::{Dimension, Point, Space};
pub use stand_in::RealScores;
pub use versions::Versions;
