//! A temporary folder that goes, with every process started in it, even if uphill is killed.
//!
//! A killed process can clean up nothing, so a small shell script waits beside it to do that.

use std::env;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use super::process::spawn;
use super::procfs;

/// Names a process's scratch folder, and marks all that descends from it.
pub const SCRATCH_VARIABLE: &str = "UPHILL_SCRATCH";

/// In each of the folder's subfolders, the file with the process group that is running there.
pub const GROUP_FILE: &str = "group";

/// The last digits of a mark are its slot's.
const SLOTS: u64 = 10_000;

pub struct Janitor {
    dir: PathBuf,
    /// The first digits of its marks.
    number: u64,
    watcher: Child,
}

/// A number that a slot's processes have as their limit on file locks. Linux does not enforce that
/// limit, and every descendant inherits it, whatever it does to its group and its environment.
#[derive(Clone, Copy)]
pub struct Mark(u64);

impl Janitor {
    pub fn new() -> io::Result<Self> {
        let private = std::os::unix::fs::PermissionsExt::from_mode(0o700);
        let mut builder = tempfile::Builder::new();
        let dir = builder.prefix("uphill-").permissions(private).tempdir_in(base())?;
        let path = dir.path().canonicalize()?;
        // Workers that start together could seed themselves alike, but their folders differ.
        let seed = path.as_os_str().as_encoded_bytes().iter();
        let seed =
            seed.fold(fastrand::u64(..), |seed, byte| seed.rotate_left(8) ^ u64::from(*byte));
        let number = fastrand::Rng::with_seed(seed).u64(10_u64.pow(13)..10_u64.pow(14));
        let marks = format!("{number}[0-9][0-9][0-9][0-9]");
        let watcher = spawn(script("watch", &path, &marks).stdin(Stdio::piped()))?;
        let _ = dir.keep();
        Ok(Self { dir: path, number, watcher })
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    pub fn mark(&self, slot: usize) -> Mark {
        Mark(self.number * SLOTS + slot as u64 % SLOTS)
    }
}

impl Drop for Janitor {
    fn drop(&mut self) {
        // Waiting closes its input first.
        let _ = self.watcher.wait();
    }
}

impl Mark {
    /// Marks a process that has just been started, and any that it has started in that moment.
    pub fn put_on(self, pid: u32) {
        procfs::each_in_tree(pid, |pid| self.put_on_one(pid));
    }

    #[cfg(target_os = "linux")]
    fn put_on_one(self, pid: u32) {
        use rustix::process::{Pid, Resource, Rlimit, getrlimit, prlimit};
        if let Some(pid) = Pid::from_raw(pid as i32) {
            let limit = Rlimit { current: Some(self.0), ..getrlimit(Resource::Locks) };
            let _ = prlimit(Some(pid), Resource::Locks, limit);
        }
    }

    #[cfg(not(target_os = "linux"))]
    fn put_on_one(self, _pid: u32) {}

    pub fn is_on(self, pid: u32) -> bool {
        procfs::field(pid, "limits", "Max file locks") == Some(self.0)
    }
}

/// Ends the processes from one subfolder that have left their group. It takes milliseconds.
pub fn end_strays(dir: &Path, mark: Mark) {
    let sweeper = spawn(script("strays", dir, &mark.0.to_string()).stdin(Stdio::null()));
    let _ = sweeper.and_then(|mut sweeper| sweeper.wait());
}

/// The temporary folder, unless no program may be run from there and there is another.
fn base() -> PathBuf {
    use rustix::fs::{Access, access};
    let usual = env::temp_dir();
    if !forbids_programs(&usual) {
        return usual;
    }
    let others = ["/tmp", "/var/tmp"].map(PathBuf::from).into_iter().chain(env::home_dir());
    let mut others = others.filter(|dir| access(dir, Access::WRITE_OK).is_ok());
    let Some(other) = others.find(|dir| !forbids_programs(dir)) else { return usual };
    tracing::info!("{} is mounted noexec, so games run in {}", usual.display(), other.display());
    other
}

#[cfg(target_os = "linux")]
fn forbids_programs(dir: &Path) -> bool {
    let noexec = rustix::fs::StatVfsMountFlags::NOEXEC;
    rustix::fs::statvfs(dir).is_ok_and(|disk| disk.f_flag.contains(noexec))
}

#[cfg(not(target_os = "linux"))]
fn forbids_programs(_dir: &Path) -> bool {
    false
}

/// `marks` is a pattern for those of the processes to end.
fn script(mode: &str, dir: &Path, marks: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command
        .args(["-c", include_str!("janitor.sh"), "janitor", mode, marks])
        .env("UPHILL_SWEEP", dir.join(""))
        .env("PATH", "/usr/bin:/bin:/run/current-system/sw/bin")
        .current_dir("/")
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        // A signal to uphill's whole group must miss it.
        .process_group(0);
    command
}
