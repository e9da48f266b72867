//! Which coordinator a folder belongs to. File locks cannot say that alone: some shared file
//! systems hold them on one node only, and a lock stays with a folder that has been removed.
//!
//! The owner makes a file that names it, and renews that every second. Another takes over once the
//! owner's process is known to be gone, or its file has not been renewed for [`LEASE`].

use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use crate::process::Process;
use crate::{Error, Result};

const FILE_NAME: &str = "owner";

const RENEWAL: Duration = Duration::from_secs(1);
const LEASE: Duration = Duration::from_secs(10);

/// Long enough to see a renewal, and for a killed coordinator to die.
const GLANCE: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(20);

#[derive(Serialize, Deserialize)]
struct Record {
    token: String,
    /// The inode of the folder that it was made in, which tells a copy from the original.
    folder: String,
    renewals: u64,
    process: Process,
}

/// What is known of the coordinator that a folder's file names.
enum Holder {
    Nobody,
    /// Its process has ended.
    Gone,
    /// It may only be frozen or cut off, or own the folder that this one was copied from.
    Silent,
    Running(Process),
}

/// The right to write to a folder, until this is dropped or the folder is taken away.
pub struct Ownership {
    dir: PathBuf,
    path: PathBuf,
    token: String,
    /// Whether the previous owner may yet wake up, with the journal open.
    pub has_displaced: bool,
    renewer: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

impl Ownership {
    /// Takes the run folder `dir`, whose state is in `state_dir`.
    pub fn take(dir: &Path, state_dir: &Path, stop: &CancellationToken) -> Result<Self> {
        let (path, mut has_displaced) = (state_dir.join(FILE_NAME), false);
        let mut file = loop {
            match File::create_new(&path) {
                Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {}
                created => break created.map_err(Error::file(&path))?,
            }
            match watch(&path, LEASE, GLANCE, stop)? {
                Holder::Running(process) => return Err(Error::Taken(process.to_string())),
                Holder::Nobody => continue,
                Holder::Gone => {}
                Holder::Silent => has_displaced = true,
            }
            match fs::remove_file(&path) {
                Err(cause) if cause.kind() == ErrorKind::NotFound => {}
                removed => removed.map_err(Error::file(&path))?,
            }
        };
        let random = getrandom::u64().map_err(|cause| Error::serve(cause.to_string()))?;
        let mut record = Record {
            token: format!("{random:016x}"),
            folder: inode(state_dir),
            renewals: 0,
            process: Process::current(),
        };
        if let Err(cause) = record.write(&mut file) {
            let _ = fs::remove_file(&path);
            return Err(Error::file(&path)(cause));
        }
        let (token, (sender, dropped)) = (record.token.clone(), mpsc::channel());
        // It writes through its own handle, so it cannot reach a folder that has replaced this one.
        let renewer = thread::spawn(move || {
            while dropped.recv_timeout(RENEWAL) == Err(RecvTimeoutError::Timeout) {
                record.renewals += 1;
                let _ = record.write(&mut file).and_then(|()| file.sync_data());
            }
        });
        let renewer = Some((sender, renewer));
        Ok(Self { dir: dir.to_owned(), path, token, has_displaced, renewer })
    }

    /// Fails unless the folder at this path is still the one that was taken, and still ours.
    pub fn check(&self) -> Result<()> {
        // The token comes first and never changes, so a renewal cannot be read half way through it.
        let first_line = format!("token = \"{}\"", self.token);
        match read(&self.path)? {
            Some(bytes) if bytes.starts_with(first_line.as_bytes()) => Ok(()),
            _ => Err(Error::FolderLost(self.dir.clone())),
        }
    }
}

impl Drop for Ownership {
    fn drop(&mut self) {
        if let Some((sender, renewer)) = self.renewer.take() {
            drop(sender);
            let _ = renewer.join();
        }
        if self.check().is_ok() {
            let _ = fs::remove_file(&self.path);
        }
    }
}

/// Fails if a coordinator is at work in the folder with this state. It writes nothing.
pub fn refuse_if_running(state_dir: &Path) -> Result<()> {
    match watch(&state_dir.join(FILE_NAME), GLANCE, Duration::ZERO, &CancellationToken::new())? {
        Holder::Running(process) => Err(Error::Taken(process.to_string())),
        _ => Ok(()),
    }
}

/// Watches the file for up to `silence`, and gives a running owner `patience` to end. Only this
/// machine's clock is used, as the owner's may differ.
fn watch(
    path: &Path,
    silence: Duration,
    patience: Duration,
    stop: &CancellationToken,
) -> Result<Holder> {
    let (began, first, mut has_said) = (Instant::now(), read(path)?, false);
    while !stop.is_cancelled() {
        let (waited, Some(bytes)) = (began.elapsed(), read(path)?) else {
            return Ok(Holder::Nobody);
        };
        if let Ok(Record { folder, process, .. }) = toml::from_slice(&bytes) {
            let is_running = match process.is_running() {
                Some(false) => return Ok(Holder::Gone),
                Some(true) if path.parent().map(inode) != Some(folder) => {
                    return Ok(Holder::Silent);
                }
                Some(true) => true,
                None => first.as_ref() != Some(&bytes),
            };
            if is_running && waited >= patience {
                return Ok(Holder::Running(process));
            } else if waited > GLANCE && waited < silence && !has_said {
                tracing::info!("waiting to see whether {process} is still running in this folder");
                has_said = true;
            }
        }
        if waited >= silence {
            return Ok(Holder::Silent);
        }
        thread::sleep(POLL);
    }
    Err(Error::Interrupted)
}

/// It opens the file anew each time, which is when NFS looks for another node's changes.
fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    use ErrorKind::{NotADirectory, NotFound, StaleNetworkFileHandle};
    match fs::read(path) {
        Err(cause) if matches!(cause.kind(), NotFound | NotADirectory | StaleNetworkFileHandle) => {
            Ok(None)
        }
        read => read.map(Some).map_err(Error::file(path)),
    }
}

fn inode(dir: &Path) -> String {
    #[cfg(unix)]
    if let Ok(metadata) = dir.metadata() {
        return std::os::unix::fs::MetadataExt::ino(&metadata).to_string();
    }
    String::new()
}

impl Record {
    /// The text never gets shorter, so it can be written over itself.
    fn write(&self, file: &mut File) -> io::Result<()> {
        file.rewind()?;
        file.write_all(toml::to_string(self).map_err(io::Error::other)?.as_bytes())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_owner_elsewhere_is_silent_until_it_renews_its_file() {
        let (dir, stop) = (tempfile::tempdir().unwrap(), CancellationToken::new());
        let path = dir.path().join(FILE_NAME);
        let record = |renewals: u64| {
            format!(
                "token = 'a'\nfolder = ''\nrenewals = {renewals}\nprocess = {{ host = '', id = 1 }}"
            )
        };
        for text in [record(0), "half a rec".to_owned()] {
            fs::write(&path, text).unwrap();
            assert!(matches!(watch(&path, POLL, Duration::ZERO, &stop), Ok(Holder::Silent)));
        }
        thread::scope(|scope| {
            let watcher = scope.spawn(|| watch(&path, Duration::MAX, Duration::ZERO, &stop));
            for renewals in (1..).take_while(|_| !watcher.is_finished()) {
                fs::write(&path, record(renewals)).unwrap();
                thread::sleep(POLL);
            }
            assert!(matches!(watcher.join().unwrap(), Ok(Holder::Running(_))));
        });
    }
}
