//! The journal's two files, the database and its write-ahead log, as plain files.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tempfile::TempDir;

use crate::{Error, Result};

/// How the name of a folder for unfinished files begins. One that a crash has left can be removed.
pub const SCRATCH_PREFIX: &str = ".uphill-scratch-";

/// It holds the log's salts, which change whenever the log begins again.
const LOG_HEADER_BYTES: u64 = 32;

const MOST_TRIES: usize = 50;

pub(crate) fn log_of(path: &Path) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push("-wal");
    name.into()
}

/// A private folder that goes when this is dropped.
pub(crate) fn scratch_in(dir: &Path) -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix(SCRATCH_PREFIX).tempdir_in(dir)
}

pub(crate) fn scratch_beside(path: &Path) -> io::Result<TempDir> {
    scratch_in(path.parent().unwrap_or(path))
}

pub(crate) fn sync_folder_of(path: &Path) -> io::Result<()> {
    match path.parent() {
        Some(dir) if cfg!(unix) => File::open(dir)?.sync_all(),
        _ => Ok(()),
    }
}

/// Copies a journal as it was at some commit, even while another process writes to it.
///
/// The database changes only by pages from the log, which stay there until the log begins again.
/// So a copy is whole if the log is copied last, and is still the same log.
pub(crate) fn copy_files(from: &Path, to: &Path) -> Result<()> {
    for _ in 0..MOST_TRIES {
        let before = generation(from)?;
        copy_file(from, to)?;
        match copy_file(&log_of(from), &log_of(to)) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => drop(fs::remove_file(log_of(to))),
            copied => copied?,
        }
        if generation(from)? == before {
            return Ok(());
        }
    }
    Err(Error::Locked)
}

/// Unlike `fs::copy`, it leaves a copy that can be written.
fn copy_file(from: &Path, to: &Path) -> io::Result<()> {
    io::copy(&mut File::open(from)?, &mut File::create(to)?).map(drop)
}

#[derive(PartialEq)]
enum Generation {
    Log(Vec<u8>),
    NoLog(SystemTime),
}

fn generation(path: &Path) -> io::Result<Generation> {
    let mut header = Vec::new();
    match File::open(log_of(path)) {
        Ok(log) => log.take(LOG_HEADER_BYTES).read_to_end(&mut header)?,
        Err(cause) if cause.kind() == ErrorKind::NotFound => {
            return Ok(Generation::NoLog(path.metadata()?.modified()?));
        }
        Err(cause) => return Err(cause),
    };
    Ok(Generation::Log(header))
}

/// Puts copies in place of the journal's files, so that a process which still has them open can no
/// longer reach the journal. SQLite leaves the log alone when it closes a database that has moved.
pub fn fence(path: &Path) -> Result<()> {
    let scratch = scratch_beside(path)?;
    let copy = scratch.path().join("copy");
    copy_files(path, &copy)?;
    for (from, to) in [(log_of(&copy), log_of(path)), (copy, path.to_owned())] {
        if from.exists() {
            File::options().write(true).open(&from)?.sync_all()?;
            fs::rename(from, to)?;
        }
    }
    Ok(sync_folder_of(path)?)
}
