//! Turns a study file into a checked [`Plan`], and a plan back into its canonical text.

mod baseline;
mod canonical;
mod entry;
mod error;
mod limits;
mod plan;
mod read;
mod searches;
mod table;
mod tune;

pub use canonical::Change;
pub use error::Error;
pub use plan::{Arm, Axis, Estimate, Plan};
pub use searches::{Sampling, Searches};
pub use table::TableFile;
