//! What can keep a report, or a champion's game, from being made.

use std::io;
use std::path::{Path, PathBuf};

/// A result with this crate's [`Error`].
pub type Result<T = ()> = std::result::Result<T, Error>;

/// Why a report, or a champion's game, could not be made.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The tables could not be read.
    #[error(transparent)]
    Tables(#[from] uphill_tables::Error),
    /// A file could not be written or removed.
    #[error("{}: cannot write: {source}", path.display())]
    Write {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// The game no longer fits the tables, in the way that this says.
    #[error("the game has changed since this study was run: {0}")]
    GameChanged(String),
}

impl Error {
    /// Whether the files that were named are at fault, and not the machine or this program.
    pub fn is_bad_input(&self) -> bool {
        match self {
            Self::Tables(error) => error.is_bad_input(),
            Self::Write { .. } => false,
            Self::GameChanged(_) => true,
        }
    }

    pub(crate) fn write(path: &Path) -> impl Fn(io::Error) -> Self {
        |source| Self::Write { path: path.to_owned(), source }
    }
}

impl From<uphill_game::Invalid> for Error {
    fn from(invalid: uphill_game::Invalid) -> Self {
        Self::GameChanged(invalid.0)
    }
}
