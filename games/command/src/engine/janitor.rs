//! A temporary folder that goes, with every process started in it, even if uphill is killed.
//!
//! A killed process can clean up nothing, so a small shell script waits beside it to do that.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

/// Names a process's scratch folder, and marks all that descends from it.
pub const SCRATCH_VARIABLE: &str = "UPHILL_SCRATCH";

/// In each of the folder's subfolders, the file with the process group that is running there.
pub const GROUP_FILE: &str = "group";

pub struct Janitor {
    dir: PathBuf,
    watcher: Child,
}

impl Janitor {
    pub fn new() -> io::Result<Self> {
        let private = std::os::unix::fs::PermissionsExt::from_mode(0o700);
        let dir = tempfile::Builder::new().prefix("uphill-").permissions(private).tempdir()?;
        let path = dir.path().canonicalize()?;
        let watcher = script("watch", &path).stdin(Stdio::piped()).spawn()?;
        let _ = dir.keep();
        Ok(Self { dir: path, watcher })
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }
}

impl Drop for Janitor {
    fn drop(&mut self) {
        // Waiting closes its input first.
        let _ = self.watcher.wait();
    }
}

/// Ends the processes from one subfolder that have left their group. It takes milliseconds.
pub fn end_strays(dir: &Path) {
    let _ = script("strays", dir).stdin(Stdio::null()).status();
}

fn script(mode: &str, dir: &Path) -> Command {
    let mut command = Command::new("/bin/sh");
    command
        .args(["-c", include_str!("janitor.sh"), "janitor", mode])
        .env("UPHILL_SWEEP", dir.join(""))
        .env("PATH", "/usr/bin:/bin:/run/current-system/sw/bin")
        .current_dir("/")
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        // A signal to uphill's whole group must miss it.
        .process_group(0);
    command
}
