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
//! if let Some(answer) = &summary.answer {
//!     println!("{:?} scores {:.1}", answer.finalist.settings, answer.finalist.scores.mean());
//! }
//! let clear = summary.tests.iter().filter(|test| test.is_clear()).count();
//! println!("{clear} of {} differences are clear", summary.tests.len());
//! # Ok::<(), uphill_analysis::Error>(())
//! ```

mod answer;
mod assignment;
mod families;
mod finals;
mod holdout;
mod leaders;
mod screen;
mod searches;
mod stats;
mod summary;

use std::path::Path;

use uphill_study::Study;
use uphill_tables::Tables;

pub use answer::{Answer, Rival};
pub use assignment::{Arm, Assignment};
pub use families::{Family, Sample, Test};
pub use finals::{Extreme, Finalist};
pub use leaders::Leader;
pub use screen::{EvolvedNetwork, Finding, NETWORKS_DIR, TestGroup, Wording, numbers, words};
pub use searches::{Histograms, Searches};
pub use stats::{Estimate, Histogram, SampleStats, TestKind, TestStatistics, Untestable};
pub use summary::{NamedObjective, Summary};
pub use uphill_tables::{Error, Pick, Scope};

/// Analyzes the tables in `dir`.
pub fn analyze(dir: &Path) -> Result<Summary, Error> {
    let tables = Tables::open(dir)?;
    let layout = tables.layout();
    // It gives only the settings' ranges, so the tables can do without.
    let study = Study::parse_stored(&layout.study).unwrap_or_default();
    let finals = finals::Final::read(&tables, &study)?;
    let searches = searches::reduce(&tables, &finals)?;
    let answer = answer::choose(&finals.finalists, layout.objective.direction);
    let tests = families::tests(layout, &searches, &finals, answer)?;
    Ok(Summary::new(layout, study, searches, &finals, answer, tests))
}
