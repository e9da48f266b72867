//! The search methods, the one driver that runs them, the playoff and the seeds.
//!
//! Everything here is a pure function of a study: no I/O, no clock, no threads.

mod condition;
mod driver;
mod linear;
mod methods;
mod moments;
mod playoff;
mod range;
mod record;
mod rules;
mod seeds;
mod sobol;
mod space;

pub use condition::Condition;
pub use driver::{Driver, Games, Search, SearchId};
pub use methods::{
    Ask, Context, DEFAULT_METHOD, Evolution, METHODS, Method, MethodKind, Pace, Request,
};
pub use moments::Moments;
pub use playoff::Playoff;
pub use range::{Range, Step};
pub use record::{Piece, Run, Summary};
pub use rules::Rules;
pub use seeds::{MOST_TRIALS, SEED_LIMIT, SearchSeeds, Seeds};
pub use sobol::Sobol;
pub use space::{Dimension, Point, Space};
