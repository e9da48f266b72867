//! The journal: every result of a study, keyed by what it is and marked with its origin.
//!
//! It is one SQLite file, held exclusively. Writes gather in a transaction until
//! [`Journal::commit`] syncs them together. A journal in an older format is migrated within the
//! first such transaction, so a crash leaves it either as it was or wholly new. Every row has a
//! checksum, and a journal that is found damaged as it is opened is made anew from its sound rows.
//!
//! ```
//! use uphill_game::{Kind, Outcome, Outcomes, Schema, Setting};
//! use uphill_store::{Journal, Origin, WorkerId};
//!
//! let schema = Schema {
//!     settings: [Setting::int("sides", "", 2..=100, 6)].into(),
//!     outcomes: vec![Outcome::new("score", "", Kind::Int)],
//!     ..Schema::default()
//! };
//! let mut journal = Journal::in_memory()?;
//! journal.set_schema(&schema)?;
//! let games = [Outcomes::new([4.into()]), Outcomes::new([1.into()])];
//! journal.put_games(&schema.defaults(), 70, &games, Origin::Worker(WorkerId(9)))?;
//! journal.commit()?;
//! assert_eq!(journal.games(&schema.defaults(), 71..80).next().unwrap()?, games[1]);
//! # Ok::<(), uphill_store::Error>(())
//! ```

mod earlier;
mod error;
mod files;
mod games;
mod integrity;
mod journal;
mod migrations;
mod names;
mod notes;
mod origin;
mod provenance;
mod reading;
mod salvage;
mod searches;
mod workers;

pub use earlier::EarlierRuns;
pub use error::{Error, Result};
pub use files::{SCRATCH_PREFIX, fence};
pub use games::{StoredBatch, Stretch};
pub use journal::{FORMAT_VERSION, Journal};
pub use notes::{StudyText, TableChecksums};
pub use origin::{Origin, ResultId, WorkerId};
pub use provenance::{DiscardedBatch, Provenance};
pub use reading::Overview;
pub use searches::{Ranking, SearchKey, SeriesId, StoredPiece};
pub use workers::{Audit, AuditId, Dissent, Standing};
