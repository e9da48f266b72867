//! What can go wrong with a journal, in a user's terms.

use rusqlite::{ErrorCode, ffi};

use crate::FORMAT_VERSION;

/// The result of using a journal.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a journal cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Another process has it open.
    #[error("another coordinator is running in this folder")]
    Locked,
    /// Its file system has no locks.
    #[error(
        "this file system has no working locks, so it cannot hold a journal: mount it with locks, or choose a folder on another with --out"
    )]
    NoLocks,
    /// There is no room for it.
    #[error("the disk is full: make room, and the same command will resume")]
    DiskFull,
    /// A write or a sync failed.
    #[error(
        "cannot write the journal: the disk is full or failing, or a quota is used up. \
         Once there is room, the same command will resume"
    )]
    Unwritten,
    /// A later version wrote it, in this format.
    #[error(
        "the journal has format {0}, and this uphill reads only up to {FORMAT_VERSION}: install a newer one"
    )]
    NewerFormat(u32),
    /// It has this format, which no release had.
    #[error("the journal has format {0}, which needs the version of uphill that wrote it")]
    UnreleasedFormat(u32),
    /// It is to be migrated, and is of a game with this name that the program lacks.
    #[error("the journal is of the game `{0}`, which this program does not have")]
    UnknownGame(String),
    /// It does not hold what it should.
    #[error("the journal is damaged ({0}): run the study again to salvage its sound games")]
    Damaged(String),
    /// It is damaged, and nothing tells which of its games are sound.
    #[error(
        "the journal is damaged beyond salvage ({0}), and is left as it is. Restore the folder's \
         .state from a backup, or choose another folder with --out"
    )]
    Ruined(String),
    /// Its files cannot be read or copied.
    #[error("cannot read or copy the journal: {0}")]
    Io(#[from] std::io::Error),
    /// Anything else that SQLite reports.
    #[error("cannot use the journal: {0}")]
    Other(#[source] rusqlite::Error),
}

impl Error {
    /// For the statements that open and check a journal, which fail only by the machine's fault or
    /// on a file that is not as it was written.
    pub(crate) fn into_damage(self) -> Self {
        use ErrorCode::*;
        let Self::Other(cause) = &self else { return self };
        match cause.sqlite_error_code() {
            Some(SystemIoFailure | CannotOpen | PermissionDenied | ReadOnly | OutOfMemory) => self,
            _ => Self::Damaged(cause.to_string()),
        }
    }

    /// Whether the journal is sound, and is for another process, version or program to use.
    pub fn is_for_another(&self) -> bool {
        matches!(
            self,
            Self::Locked | Self::NewerFormat(_) | Self::UnreleasedFormat(_) | Self::UnknownGame(_)
        )
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error().map(|cause| (cause.code, cause.extended_code.get())) {
            Some((ErrorCode::DatabaseBusy, _)) => Self::Locked,
            Some((ErrorCode::DiskFull, _)) => Self::DiskFull,
            Some((_, ffi::SQLITE_IOERR_LOCK | ffi::SQLITE_IOERR_RDLOCK)) => Self::NoLocks,
            Some((_, ffi::SQLITE_IOERR_WRITE | ffi::SQLITE_IOERR_FSYNC)) => Self::Unwritten,
            Some((ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase, _)) => {
                Self::Damaged(error.to_string())
            }
            _ => Self::Other(error),
        }
    }
}

impl From<prost::DecodeError> for Error {
    fn from(error: prost::DecodeError) -> Self {
        Self::Damaged(error.to_string())
    }
}

impl From<uphill_proto::Malformed> for Error {
    fn from(error: uphill_proto::Malformed) -> Self {
        Self::Damaged(error.to_string())
    }
}
