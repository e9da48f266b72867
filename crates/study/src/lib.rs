//! Turns a study file into a checked [`Plan`], and a plan back into its canonical text.

mod baseline;
mod canonical;
mod catalog;
mod described;
mod entry;
mod error;
mod evolution;
mod files;
mod limits;
mod named_files;
mod plan;
mod program;
mod read;
mod rules;
mod searches;
mod stock;
mod table;
mod tune;

pub use canonical::{Change, to_toml, toml_key};
pub use catalog::{Catalog, GameTable, Made, Maker, Offer, Order, Weight};
pub use entry::{Entry, Table};
pub use error::{Error, Mistake};
pub use evolution::Breeding;
pub use files::{COPIES_DIR, Files, Stamp, read_lines, tidy_path};
pub use plan::{Arm, Axis, Estimate, Plan};
pub use program::{shell_word, would_collide};
pub use searches::{Sampling, Searches};
pub use stock::Stock;
pub use table::TableFile;
