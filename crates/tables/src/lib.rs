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
mod reader;
mod rows;
mod sheet;
mod text;
mod whole;
mod writer;

pub use batch::Batch;
pub use columns::{Field, Table};
pub use cursor::Cursor;
pub use error::{Error, Problem};
pub use layout::{Column, FORMAT_VERSION, Layout, Trials};
pub use reader::{Group, Tables};
pub use rows::Cell;
pub use rows::{EvaluationRow, GameRow, Phase, Pick, PlayoffRow, Row, StartRow, TrialRow};
pub use sheet::{Sheet, Wanted};
pub use text::read_text;
pub use whole::{sweep, write_table, write_whole};
pub use writer::Writer;
