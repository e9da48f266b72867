//! A study's Parquet tables. Every column is named here, once.
//!
//! A [`Writer`] streams rows into the files, and [`Tables`] streams columns back out. Each file
//! carries its [`Layout`], so a reader needs neither the study file nor the game. A [`Sheet`] is a
//! table that the user brings.

mod batch;
mod columns;
mod cursor;
mod error;
mod layout;
mod metadata;
mod predictions;
mod reader;
mod rows;
mod sheet;
mod text;
mod whole;
mod writer;

pub use batch::RowBatch;
pub use columns::{Field, Table};
pub use cursor::Cursor;
pub use error::{Error, Problem};
pub use layout::{Column, Layout, MethodNote};
pub use metadata::FORMAT_VERSION;
pub use predictions::Prediction;
pub use reader::{Group, Tables};
pub use rows::{EvaluationRow, GameRow, Pick, PlayoffRow, Row, StartRow, TrialRow};
pub use sheet::{Sheet, Wanted};
pub use text::read_text;
pub use whole::{sweep, write_whole};
pub use writer::Writer;
