//! Why a study cannot start, or had to stop.

use std::io;
use std::path::{Path, PathBuf};

use uphill_game::{Failure, Job};
use uphill_study::Plan;

/// The result of coordinating.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a study cannot start, or had to stop.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message says what its fields are")]
pub enum Error {
    /// It was told to stop.
    #[error("interrupted")]
    Interrupted,
    /// The study has a mistake.
    #[error(transparent)]
    Study(#[from] uphill_study::Error),
    /// The user's table does not go with the rest of the study.
    #[error("{}: {why}", path.display())]
    UnsuitedTable { path: PathBuf, why: String },
    /// The folder's study differs in more than growth.
    #[error(
        "{} holds another study, which is left as it is. Choose another folder with --out.\n  {}",
        dir.display(),
        differences.join("\n  ")
    )]
    OtherStudy { dir: PathBuf, differences: Vec<String> },
    /// The folder's games were played by another simulator.
    #[error(
        "the simulator has changed since the games in {} were played. To keep them and go on, add \
         --accept-changes; to start afresh, choose another folder with --out.\n  {}",
        dir.display(),
        differences.join("\n  ")
    )]
    OtherSimulator { dir: PathBuf, differences: Vec<String> },
    /// This file would be overwritten, and is not the study's.
    #[error(
        "{} is in the way: it was not written by a study that can resume here. \
         Choose another folder with --out",
        .0.display()
    )]
    InTheWay(PathBuf),
    /// This process holds the folder.
    #[error("another coordinator is running in this folder, as {0}")]
    Taken(String),
    /// The folder that the study began in is no longer at this path, or no longer this run's.
    #[error(
        "{} was removed, replaced or taken over by another coordinator while the study ran, so \
         this run has stopped and writes nothing more there",
        .0.display()
    )]
    FolderLost(PathBuf),
    /// A finished study's table is not the one that it wrote.
    #[error("{0}. Run the study again in this folder, which rebuilds its tables from its journal")]
    BadTable(#[source] uphill_tables::Error),
    /// This folder has no journal.
    #[error("{} holds no study", .0.display())]
    NoStudy(PathBuf),
    /// The address cannot be listened on.
    #[error("cannot listen on {address}: {source}")]
    Listen { address: String, source: io::Error },
    /// This text is no address.
    #[error("`{0}` is not an address: give a host or host:port")]
    BadAddress(String),
    /// A game failed for good. The report says how to see it fail again.
    #[error("{report}\nThe study has stopped, and the same command will resume it.")]
    GameFailed { report: String, source: Failure },
    /// These two workers got different results.
    #[error(
        "workers {0} and {1} disagree about the same games, and no third can settle it. \
         Run the same command again with one more worker"
    )]
    Disagreement(String, String),
    /// A file of the folder cannot be read or written.
    #[error("{}: {source}", path.display())]
    File { path: PathBuf, source: io::Error },
    /// The gRPC server cannot run.
    #[error("cannot serve: {0}")]
    Serve(#[source] Box<dyn std::error::Error + Send + Sync>),
    /// The journal cannot be used.
    #[error(transparent)]
    Journal(#[from] uphill_store::Error),
    /// A table cannot be read or written.
    #[error(transparent)]
    Tables(#[from] uphill_tables::Error),
}

impl Error {
    /// Whether a running coordinator holds the folder.
    pub fn is_locked(&self) -> bool {
        matches!(self, Self::Taken(_) | Self::Journal(uphill_store::Error::Locked))
    }

    /// A job has failed for good.
    pub fn game_failed(plan: &Plan, failure: Failure, job: &Job) -> Self {
        Self::GameFailed { report: plan.describe_failure(&failure, job), source: failure }
    }

    pub(crate) fn file(path: &Path) -> impl FnOnce(io::Error) -> Self {
        |source| Self::File { path: path.to_owned(), source }
    }

    pub(crate) fn serve(source: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Serve(source.into())
    }
}
