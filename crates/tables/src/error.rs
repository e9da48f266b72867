//! What can go wrong with a table's file.

use std::io;
use std::path::{Path, PathBuf};

use parquet::errors::ParquetError;

use crate::metadata::FORMAT_VERSION;

/// A problem with a file, which its message names.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct Error {
    /// The file or folder.
    pub path: PathBuf,
    /// What is wrong with it.
    pub problem: Problem,
}

/// What can be wrong with a table's file.
#[derive(Debug, thiserror::Error)]
pub enum Problem {
    /// The study's folder does not exist.
    #[error("no such folder")]
    NoFolder,
    /// The folder lacks this table.
    #[error("this table is missing; a study writes its tables when it finishes")]
    Missing,
    /// The file is not sound Parquet, in the decoder's words.
    #[error("cut short, damaged or not a Parquet file ({0})")]
    Damaged(String),
    /// It fails its checksum.
    #[error("damaged, or changed since uphill wrote it")]
    Altered,
    /// It is sound, and is not what the study in its folder wrote.
    #[error("from another study than the one in its folder")]
    OtherStudy,
    /// It is Parquet, but its metadata, columns or rows are not as uphill writes them.
    #[error("not a table as uphill wrote it; another program may have saved it")]
    Foreign,
    #[error(
        "in format {0}, and this uphill reads only up to {FORMAT_VERSION}; install a newer one"
    )]
    /// It is in this later version of the format.
    Newer(u32),
    /// Its layout differs from that of the table with this name.
    #[error("from another study than the {0} beside it")]
    Mixed(&'static str),
    /// The system could not read it.
    #[error("cannot read: {0}")]
    Read(io::Error),
    /// The system could not write it.
    #[error("cannot write: {0}")]
    Write(io::Error),
    /// A row lacks a cell or has one of the wrong type, which is a bug in the caller.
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
    /// The error of having this problem at `path`.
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
