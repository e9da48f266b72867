//! The journal: every result of a study, keyed by what it is and marked with who played it.
//!
//! It is one SQLite file, held exclusively. Writes gather in a transaction until
//! [`Journal::commit`] syncs them together.

mod error;
mod games;
mod journal;
mod searches;
mod workers;

pub use error::{Error, Result};
pub use games::{StoredBatch, Stretch};
pub use journal::{Journal, Note};
pub use searches::{Ranking, SearchKey, SeriesId, StoredPiece};
pub use workers::{Audit, AuditId, Dissent, ResultId, Standing, WorkerId};
