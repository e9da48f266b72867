//! Why a study cannot start, or had to stop.

use std::io;
use std::path::{Path, PathBuf};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("interrupted")]
    Interrupted,
    #[error(
        "{} holds another study, which is left as it is. Choose another folder with --out.\n  {}",
        dir.display(),
        differences.join("\n  ")
    )]
    OtherStudy { dir: PathBuf, differences: Vec<String> },
    #[error(
        "the simulator has changed since the games in {} were played. To keep them and go on, add \
         --accept-changes; to start afresh, choose another folder with --out.\n  {}",
        dir.display(),
        differences.join("\n  ")
    )]
    OtherSimulator { dir: PathBuf, differences: Vec<String> },
    #[error(
        "{} is in the way: it was not written by a study that can resume here. \
         Choose another folder with --out",
        .0.display()
    )]
    InTheWay(PathBuf),
    #[error("{} holds no study", .0.display())]
    NoStudy(PathBuf),
    #[error("cannot listen on {address}: {cause}")]
    Listen { address: String, cause: io::Error },
    #[error("`{0}` is not an address: give a host or host:port")]
    BadAddress(String),
    #[error("{0}\nThe study has stopped, and the same command will resume it.")]
    GameFailed(String),
    #[error(
        "workers {0} and {1} disagree about the same games, and no third can settle it. \
         Run the same command again with one more worker"
    )]
    Disagreement(String, String),
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("cannot serve: {0}")]
    Serve(Box<dyn std::error::Error + Send + Sync>),
    #[error(transparent)]
    Journal(#[from] uphill_store::Error),
    #[error(transparent)]
    Tables(#[from] uphill_tables::Error),
}

impl Error {
    /// Whether the command or its files are at fault, and not the machine or the workers.
    pub fn is_bad_input(&self) -> bool {
        matches!(
            self,
            Self::OtherStudy { .. }
                | Self::OtherSimulator { .. }
                | Self::InTheWay(_)
                | Self::NoStudy(_)
                | Self::BadAddress(_)
                | Self::Listen { .. }
                | Self::Journal(uphill_store::Error::Locked | uphill_store::Error::OtherFormat(_))
        )
    }

    /// Whether a running coordinator holds the folder.
    pub fn is_locked(&self) -> bool {
        matches!(self, Self::Journal(uphill_store::Error::Locked))
    }

    pub(crate) fn file(path: &Path) -> impl FnOnce(io::Error) -> Self {
        |cause| Self::File { path: path.to_owned(), cause }
    }

    pub(crate) fn serve(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Serve(cause.into())
    }
}
