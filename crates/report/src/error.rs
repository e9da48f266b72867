//! What can keep a report, or a champion's game, from being made.

use std::io;
use std::path::{Path, PathBuf};

pub type Result<T = ()> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Tables(#[from] uphill_tables::Error),
    #[error("{}: cannot write: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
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
        |cause| Self::Write { path: path.to_owned(), cause }
    }
}

impl From<uphill_game::Invalid> for Error {
    fn from(invalid: uphill_game::Invalid) -> Self {
        Self::GameChanged(invalid.0)
    }
}
