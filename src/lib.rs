//! Tunes and compares the settings of noisy simulators, on a laptop or a cluster.
//!
//! This is the library behind the `uphill` command.
//!
//! | to | use |
//! | --- | --- |
//! | say what to tune or compare | [`Study`] |
//! | run it, with events and cancellation | [`Runner`] |
//! | read its results | [`RunFolder`] |
//! | tune in your own loop, by ask and tell | [`Search`] |
//! | play games at fixed settings | [`Simulator`] |
//! | estimate a study, or look at one that is under way | [`check()`], [`status()`] |
//! | add a game or a search method | [`game`], [`method`], [`Catalog`] |
//! | give those the whole command line | [`cli::main`] |
//!
//! ```
//! use uphill::{Runner, Study, Tune};
//!
//! let mut study = Study::new("pacman");
//! study.tune.insert("pill".into(), Tune::range(1, 40));
//! study.search.budget = Some(100);
//! study.validate.final_games = Some(50);
//!
//! # let dir = tempfile::tempdir()?;
//! # let dir = dir.path();
//! let run = Runner::new(uphill::catalog()).run(&study, dir)?;
//! let champion = &run.summary().champions[0];
//! println!("{:?} scores {:.0}", champion.settings, champion.scores.mean());
//! assert_eq!(champion.games(), 50);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! It logs through [`tracing`], and prints nothing.

mod catalog;
mod check;
pub mod cli;
mod error;
mod folder;
mod runner;
mod runtime;
mod search;
mod simulator;
mod status;
mod stream;

pub use catalog::catalog;
pub use check::{Check, Repeatability, check};
pub use error::{Error, ErrorKind, Result};
pub use folder::{Row, RunFolder};
pub use runner::{Event, Runner};
pub use search::{Search, SearchResult, Trial};
pub use simulator::Simulator;
pub use status::{Best, Progress, Stage, State, Status, WorkerStatus, status};
/// Stops a [`Runner`] or a [`Worker`] from another thread. Clones stand for the same token.
pub use tokio_util::sync::CancellationToken;
/// The library of [`Study::game_options`].
pub use toml;
pub use uphill_analysis::Summary;
pub use uphill_game::{Direction, Value};
pub use uphill_study::{
    Catalog, InstanceSource, Sampling, SearchSection, Study, Tune, ValidateSection,
};
pub use uphill_tables::Table;
pub use uphill_worker::{Error as WorkerError, TicketSource, Worker};

#[doc(inline)]
pub use {uphill_analysis as analysis, uphill_game as game, uphill_tables as tables};

/// A study's mistakes, the [`Plan`](study::Plan) that it resolves to, and what it takes to write a
/// [`GameFactory`](study::GameFactory).
pub mod study {
    pub use uphill_study::{
        Arm, Axis, BuiltGame, CatalogEntry, ChosenMethod, Design, Entry, Error, Estimate,
        GameConfig, GameFactory, Impact, InputFiles, Key, Location, Mistake, Plan, Searches,
        Source, Table, Validation,
    };
}

/// What it takes to write a search method: a [`MethodFactory`](method::MethodFactory) that describes
/// it, and the [`Method`](method::Method) that each of its searches is. Add it with
/// [`Catalog::with_method`].
pub mod method {
    pub use uphill_search::{
        Ask, Context, Dimension, Evaluation, Grid, Length, Method, MethodFactory, MethodInfo,
        MethodKind, Methods, Moments, Point, Range, Request, Results, SearchSize, Space, Step,
        Supports, rand,
    };
}

/// The guide's examples are compiled and run with the tests.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Guide;
