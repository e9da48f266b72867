//! Reduces a study's tables to statistics and a summary. It knows no game.
//!
//! Every column is streamed, so memory grows with the number of arms and methods, and not with
//! the number of searches or games.
//!
//! [`analyze`] gives a [`Summary`], which displays as the screen that ends a study and serializes
//! as `summary.json`. [`Wording`] lends the screen's sentences to other presentations.
//!
//! ```no_run
//! let summary = uphill_analysis::analyze("runs/quick".as_ref())?;
//! for champion in &summary.champions {
//!     println!("{:?} scores {:.1}", champion.settings, champion.scores.mean());
//! }
//! let clear = summary.tests.iter().filter(|test| test.is_clear()).count();
//! println!("{clear} of {} differences are clear", summary.tests.len());
//! # Ok::<(), uphill_analysis::Error>(())
//! ```

mod assignment;
mod families;
mod finals;
mod screen;
mod searches;
mod stats;
mod summary;

use std::path::Path;

use uphill_tables::Tables;

pub use assignment::{Arm, Assignment};
pub use families::{Family, Sample, Test};
pub use finals::Finalist;
pub use screen::{EvolvedNetwork, Finding, NETWORKS_DIR, TestGroup, Wording, numbers, words};
pub use searches::{Histograms, Searches};
pub use stats::{Histogram, SampleStats, TestStatistics, Untestable};
pub use summary::{NamedObjective, Summary};
pub use uphill_tables::{Error, Pick};

/// Analyzes the tables in `dir`.
pub fn analyze(dir: &Path) -> Result<Summary, Error> {
    let tables = Tables::open(dir)?;
    let searches = searches::reduce(&tables)?;
    let finalists = finals::reduce(&tables)?;
    let tests = families::tests(&tables, &searches, &finalists)?;
    Ok(Summary::new(tables.layout(), searches, finalists, tests))
}
