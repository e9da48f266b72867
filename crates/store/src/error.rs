//! What can go wrong with a journal, in a user's terms.

use rusqlite::{ErrorCode, ffi};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("another coordinator is running in this folder")]
    Locked,
    #[error("this file system cannot lock the journal: choose a folder on another with --out")]
    NoLocks,
    #[error("the disk is full: make room, and the same command will resume")]
    DiskFull,
    #[error(
        "cannot write the journal: the disk is full or failing, or a quota is used up. \
         Once there is room, the same command will resume"
    )]
    Unwritten,
    #[error("the journal has format {0}, which needs the version of uphill that wrote it")]
    OtherFormat(u32),
    #[error("the journal is damaged: {0}")]
    Damaged(String),
    #[error("cannot use the journal: {0}")]
    Other(rusqlite::Error),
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
