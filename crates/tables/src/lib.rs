//! A study's Parquet tables. Every column is named here, once.
//!
//! A [`Writer`] streams rows into the files, and [`Tables`] streams columns back out. Each file
//! carries its [`Layout`], so a reader needs neither the study file nor the game. A [`Sheet`] is a
//! table that the user brings.
//!
//! ```
//! use uphill_game::Kind;
//! use uphill_tables::{Column, Field, GameRow, Layout, Pick, Table, Tables, Writer};
//!
//! let dir = tempfile::tempdir()?;
//! let outcomes = vec![Column { name: "score".into(), kind: Kind::Int }];
//! let layout = Layout { game: "die".into(), outcomes, ..Layout::default() };
//!
//! let mut writer = Writer::create(dir.path(), &layout)?;
//! for (seed, roll) in [(0, 4), (1, 6)] {
//!     let (pick, outcomes) = (Pick::Champion, &[roll.into()]);
//!     writer.push(&GameRow { arm: &[], method: None, pick, settings: &[], seed, outcomes })?;
//! }
//! writer.finish()?;
//!
//! let (tables, score) = (Tables::open(dir.path())?, Field::Outcome(0));
//! let mut rolls = Vec::new();
//! for batch in tables.cursor(Table::Games, &[score]).read(0..tables.rows(Table::Games)) {
//!     rolls.extend_from_slice(batch?.ints(score));
//! }
//! assert_eq!(rolls, [4, 6]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod batch;
mod checksum;
mod columns;
mod cursor;
mod error;
mod headings;
mod layout;
mod metadata;
mod provenance;
mod reader;
mod rows;
mod sheet;
mod whole;
mod writer;

pub use batch::RowBatch;
pub use checksum::checksum;
pub use columns::{Field, Table};
pub use cursor::Cursor;
pub use error::{Error, Problem};
pub use headings::SETTING_PREFIX;
pub use layout::{Column, Layout, Leader, MethodNote, Scope};
pub use provenance::{PROVENANCE_FILE, ProvenanceRow, ProvenanceWriter};
pub use reader::{Group, Tables};
pub use rows::{
    Cell, EvaluationRow, GameRow, HoldoutRow, Marked, Pick, PlayoffRow, Row, StartRow, TrialRow,
};
pub use sheet::{Sheet, Wanted};
pub use whole::{write_table, write_whole};
pub use writer::Writer;
