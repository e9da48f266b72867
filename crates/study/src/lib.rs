//! A study as data, and the checked plan that it resolves to.
//!
//! A [`Study`] is what a study file says, and nothing more. [`Plan::new`] looks its game and its
//! methods up in a [`Catalog`], checks it all, and fills in the defaults. Any [`Mistake`] names its
//! key, and is shown at its line if the study came from a file.
//!
//! ```
//! use uphill_study::{Catalog, Plan, Study};
//!
//! let study = Study::parse_at("game = 'chess'", "s.toml".as_ref())?;
//! let error = Plan::new(&study, &Catalog::default()).err().unwrap();
//! assert!(error.to_string().starts_with("s.toml:1: game: unknown game `chess`"));
//! # Ok::<(), uphill_study::Error>(())
//! ```

mod catalog;
mod changes;
mod defaults;
mod design;
mod entry;
mod error;
mod files;
mod instances;
mod key;
mod limits;
mod plan;
mod read;
mod resolve;
mod searches;
mod sharing;
mod size;
mod study;
mod text;
mod time;
mod walk;
mod write;

pub use catalog::{BuiltGame, Catalog, CatalogEntry, GameConfig, GameFactory};
pub use changes::{Change, Impact, changes};
pub use defaults::{Resumed, StoredStudy};
pub use design::{Arm, Axis, Design};
pub use entry::{Entry, Table};
pub use error::{Error, Location, Mistake};
pub use files::{COPIES_DIR, FileDigest, InputFiles, tidy_path};
pub use instances::{Instances, JobTemplate};
pub use key::Key;
pub use plan::{Estimate, Plan, Validation};
pub use resolve::admit as admit_to_range;
pub use searches::{ChosenMethod, Rows, Searches, WarmStart};
pub use size::Size;
pub use study::{InstanceSource, Sampling, SearchSection, Source, Study, Tune, ValidateSection};
pub use text::{read_lines, read_text, shell_word};
pub use write::{key as toml_key, value as to_toml};
