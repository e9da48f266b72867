//! The folder that one slot's processes work in, one after another. Each finds the study's files
//! there as they were shipped, and nothing else.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use uphill_game::{Failure, FailureKind};

use super::machine::Machine;
use super::process::without_spawns;
use super::stamp::Stamp;
use crate::spec::{Mode, Spec};

/// Files up to this size are always copies, which a game may write to.
const SMALL_FILE: u64 = 1 << 20;

/// Larger ones are copies too while the folder has less than this in such. The rest are read-only
/// links to the machine's one copy.
const LARGE_COPIES: u64 = 128 << 20;

pub struct Scratch {
    spec: Arc<Spec>,
    machine: Arc<Machine>,
    top: PathBuf,
    /// Where processes start.
    pub work: PathBuf,
    /// What belongs under `top`, and the instances that have been brought since the last reset.
    laid: BTreeMap<PathBuf, Laid>,
    brought: BTreeMap<PathBuf, Laid>,
    /// The names of the files that are links.
    linked: BTreeSet<String>,
    /// What is left of [`LARGE_COPIES`] by the files that every process gets.
    room: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Laid {
    Folder,
    Link,
    Copy(Stamp),
}

impl Scratch {
    /// It is not made until it is [reset](Self::reset).
    pub fn new(spec: Arc<Spec>, machine: Arc<Machine>, top: PathBuf) -> Self {
        let work = top.join(machine.place(spec.folder.as_deref().unwrap_or_default()));
        let (laid, brought, linked) = Default::default();
        Self { spec, machine, top, work, laid, brought, linked, room: 0 }
    }

    /// Undoes whatever the last process did here. Most leave nothing, so that is only a look.
    pub fn reset(&mut self) -> io::Result<()> {
        self.brought.clear();
        self.forget_instances();
        match self.prune(&self.top) {
            Ok(count) if count == self.laid.len() => return Ok(()),
            Ok(_) => {}
            // What cannot be removed now, such as a read-only folder, is left to the janitor.
            Err(_) if self.top.exists() => fs::rename(&self.top, self.machine.new_path())?,
            Err(_) => {}
        }
        let (spec, before) = (Arc::clone(&self.spec), std::mem::take(&mut self.laid));
        fs::create_dir_all(&self.work)?;
        let mut laid = BTreeMap::new();
        self.room = LARGE_COPIES;
        for name in &spec.files {
            let (path, length) = (self.path(name), self.machine.stamps[name].length);
            let file = match before.get(&path) {
                Some(file) if path.symlink_metadata().is_ok() => *file,
                _ => self.lay(name, self.room)?,
            };
            if file != Laid::Link && length > SMALL_FILE {
                self.room = self.room.saturating_sub(length);
            }
            laid.insert(path, file);
        }
        for (name, place) in spec.environments.iter().filter(|(_, place)| place.is_dir()) {
            let path = self.path(name);
            if !path.is_symlink() {
                fs::create_dir_all(path.parent().unwrap_or(&self.top))?;
                symlink(place, &path)?;
            }
            laid.insert(path, Laid::Link);
        }
        let parents = laid.keys().filter_map(|path| path.parent()).chain([&*self.work]);
        let folders = parents.flat_map(Path::ancestors).filter(|dir| dir.starts_with(&self.top));
        self.laid = folders.map(|dir| (dir.to_owned(), Laid::Folder)).collect();
        self.laid.extend(laid);
        Ok(())
    }

    /// Removes what does not belong in `dir`, and counts what does, itself included.
    fn prune(&self, dir: &Path) -> io::Result<usize> {
        let mut count = 1;
        for entry in fs::read_dir(dir)? {
            let entry = entry?;
            let (path, kind) = (entry.path(), entry.file_type()?);
            match self.laid.get(&path) {
                Some(Laid::Folder) if kind.is_dir() => count += self.prune(&path)?,
                Some(Laid::Link) if kind.is_symlink() => count += 1,
                Some(Laid::Copy(stamp)) if Stamp::from(entry.metadata()?) == *stamp => count += 1,
                _ if kind.is_dir() => fs::remove_dir_all(path)?,
                _ => fs::remove_file(path)?,
            }
        }
        Ok(count)
    }

    /// A file that is not small is a copy if it fits in `room`.
    fn lay(&mut self, name: &str, room: u64) -> io::Result<Laid> {
        let (from, to) = (self.machine.file(name), self.path(name));
        fs::create_dir_all(to.parent().unwrap_or(&self.top))?;
        if self.machine.stamps[name].length > room.max(SMALL_FILE) {
            self.linked.insert(name.to_owned());
            return symlink(from, to).map(|()| Laid::Link);
        }
        let mode = if self.spec.shipped[name].executable {
            without_spawns(|| fs::copy(from, &to))?;
            0o700
        } else {
            fs::copy(from, &to)?;
            0o600
        };
        fs::set_permissions(&to, Permissions::from_mode(mode))?;
        Stamp::backdate(&File::open(&to)?).map(Laid::Copy)
    }

    /// Instances can be many, so each file comes when a game needs it.
    pub fn bring(&mut self, name: &str) -> io::Result<()> {
        if !self.spec.shipped.contains_key(name) {
            return Ok(());
        } else if self.path(name).is_symlink() {
            self.linked.insert(name.to_owned());
        } else if !self.path(name).exists() {
            // For a long-lived process they pile up.
            let room = if self.spec.mode == Mode::Run { self.room } else { 0 };
            let laid = self.lay(name, room)?;
            self.brought.insert(self.path(name), laid);
        }
        Ok(())
    }

    /// Has [`check_links`](Self::check_links) pass over the instances of games that have ended.
    pub fn forget_instances(&mut self) {
        self.linked.retain(|name| self.spec.files.contains(name));
    }

    /// Fails if a file that all games share has been written to, as root can.
    pub fn check_links(&self) -> Result<(), Failure> {
        for name in &self.linked {
            if Stamp::of(&self.machine.file(name)).ok() != Some(self.machine.stamps[name]) {
                let why = format!(
                    "{name} has been changed. It is too large for each game to have its own, so \
                     a game that writes to it must make a copy"
                );
                return Err(Failure::new(FailureKind::Setup, why));
            }
        }
        Ok(())
    }

    /// Whether the file at `path` is a shipped one as it was laid.
    pub fn is_untouched(&self, path: &Path, stamp: Stamp) -> bool {
        self.laid.get(path).or(self.brought.get(path)) == Some(&Laid::Copy(stamp))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.top.join(self.machine.place(name))
    }

    /// A word as a process must be told it. A file needs its whole path from another `folder`, and
    /// irace gives that anyway.
    pub fn locate(&self, word: String) -> String {
        let name = word.strip_prefix("./").unwrap_or(&word);
        let is_whole = self.spec.folder.is_some() || self.spec.irace.is_some();
        if is_whole && (self.spec.shipped.contains_key(name) || self.spec.is_in_environment(name)) {
            self.path(name).to_string_lossy().into_owned()
        } else {
            word
        }
    }
}
