//! What can go wrong with a table's file.

use std::io;
use std::path::{Path, PathBuf};

use parquet::errors::ParquetError;

use crate::FORMAT_VERSION;

#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct Error {
    pub path: PathBuf,
    pub problem: Problem,
}

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("no such folder")]
    NoFolder,
    #[error("this table is missing; a study writes its tables when it finishes")]
    Missing,
    #[error("cut short, damaged or not a Parquet file ({0})")]
    Damaged(String),
    #[error("not a table as uphill wrote it; another program may have saved it")]
    Foreign,
    #[error(
        "in format {0}, and this uphill reads only up to {FORMAT_VERSION}; install a newer one"
    )]
    Newer(u32),
    #[error("from another study than the {0} beside it")]
    Mixed(&'static str),
    #[error("cannot read: {0}")]
    Read(io::Error),
    #[error("cannot write: {0}")]
    Write(io::Error),
    #[error("a row does not fit the table's columns")]
    Misfit,
    /// What is wrong with a table of the user's own.
    #[error("{0}")]
    Sheet(String),
}

impl Error {
    /// Whether the files that were named are at fault, and not the machine or this program.
    pub fn is_bad_input(&self) -> bool {
        !matches!(self.problem, Problem::Read(_) | Problem::Write(_) | Problem::Misfit)
    }
}

impl Problem {
    pub fn at(self, path: &Path) -> Error {
        Error { path: path.to_owned(), problem: self }
    }

    pub(crate) fn damaged(cause: impl ToString) -> Self {
        Self::Damaged(cause.to_string())
    }

    /// Digs out the system's own words, such as "No space left on device".
    pub(crate) fn unwritten(cause: ParquetError) -> Self {
        Self::Write(match cause {
            ParquetError::External(inner) => io::Error::other(inner),
            other => io::Error::other(other),
        })
    }
}
