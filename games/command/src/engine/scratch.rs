//! The folder that one engine's processes work in, one after another. Each finds the study's files
//! there as they were shipped, and nothing else.

use std::collections::BTreeMap;
use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{FileExt, PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::SystemTime;

use super::cache::FileCache;
use super::janitor::{self, GROUP_FILE, SCRATCH_VARIABLE};
use crate::spec::Spec;

/// Larger files, and programs, are read-only links. Smaller ones are copies that may be written.
const LARGEST_COPY: u64 = 1 << 20;

pub struct Scratch {
    spec: Arc<Spec>,
    cache: Arc<FileCache>,
    /// Holds the record of the process group, and `top`.
    dir: PathBuf,
    top: PathBuf,
    work: PathBuf,
    group: File,
    /// What belongs under `top`.
    kept: BTreeMap<PathBuf, Kept>,
}

#[derive(PartialEq)]
enum Kept {
    Folder,
    Link,
    Copy(SystemTime),
}

impl Scratch {
    pub fn new(spec: Arc<Spec>, cache: Arc<FileCache>) -> io::Result<Self> {
        let dir = cache.folder()?;
        let top = dir.join("work");
        let work = top.join(cache.place(spec.folder.as_deref().unwrap_or_default()));
        let group = File::create(dir.join(GROUP_FILE))?;
        Ok(Self { spec, cache, dir, top, work, group, kept: BTreeMap::new() })
    }

    /// Undoes whatever the last process did here. Most leave nothing, so that is only a look.
    pub fn reset(&mut self) -> io::Result<()> {
        if !self.kept.is_empty() && self.prune(&self.top).is_ok_and(|n| n == self.kept.len()) {
            return Ok(());
        }
        if fs::remove_dir_all(&self.top).is_err() && self.top.exists() {
            // What cannot be removed now, such as a read-only folder, is left to the janitor.
            fs::rename(&self.top, self.cache.folder()?)?;
        }
        fs::create_dir_all(&self.work)?;
        let mut kept = BTreeMap::new();
        for name in &self.spec.files {
            kept.insert(self.path(name), self.lay(name)?);
        }
        let parents = kept.keys().filter_map(|path| path.parent()).chain([&*self.work]);
        let folders = parents.flat_map(Path::ancestors).filter(|dir| dir.starts_with(&self.top));
        self.kept = folders.map(|dir| (dir.to_owned(), Kept::Folder)).collect();
        self.kept.extend(kept);
        Ok(())
    }

    /// Removes what does not belong in `dir`, and counts what does, itself included.
    fn prune(&self, dir: &Path) -> io::Result<usize> {
        let mut count = 1;
        for entry in fs::read_dir(dir)? {
            let entry = entry?;
            let (path, kind) = (entry.path(), entry.file_type()?);
            match self.kept.get(&path) {
                Some(Kept::Folder) if kind.is_dir() => count += self.prune(&path)?,
                Some(Kept::Link) if kind.is_symlink() => count += 1,
                Some(Kept::Copy(time)) if entry.metadata()?.modified()? == *time => count += 1,
                _ if kind.is_dir() => fs::remove_dir_all(path)?,
                _ => fs::remove_file(path)?,
            }
        }
        Ok(count)
    }

    fn lay(&self, name: &str) -> io::Result<Kept> {
        let (from, to) = (self.cache.file(name), self.path(name));
        fs::create_dir_all(to.parent().unwrap_or(&self.top))?;
        if self.spec.shipped[name].executable || from.metadata()?.len() > LARGEST_COPY {
            return symlink(from, to).map(|()| Kept::Link);
        }
        fs::copy(from, &to)?;
        fs::set_permissions(&to, Permissions::from_mode(0o600))?;
        // File times are coarse, so only an old one is sure to change with a write.
        let time = SystemTime::now() - std::time::Duration::from_secs(60);
        let copy = File::open(&to)?;
        copy.set_modified(time)?;
        Ok(Kept::Copy(copy.metadata()?.modified()?))
    }

    /// Instances can be many, so each file comes when a game needs it.
    pub fn bring(&self, name: &str) -> io::Result<()> {
        let is_missing = self.spec.shipped.contains_key(name) && !self.path(name).exists();
        if is_missing { self.lay(name).map(drop) } else { Ok(()) }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.top.join(self.cache.place(name))
    }

    /// A word as a process must be told it. A file needs its whole path from another `folder`, and
    /// irace gives that anyway.
    pub fn locate(&self, word: String) -> String {
        let name = word.strip_prefix("./").unwrap_or(&word);
        let is_whole = self.spec.folder.is_some() || self.spec.irace.is_some();
        if is_whole && self.spec.shipped.contains_key(name) {
            self.path(name).to_string_lossy().into_owned()
        } else {
            word
        }
    }

    pub fn command(&self, arguments: Vec<String>) -> Command {
        let program = self.cache.program.clone();
        let mut command =
            Command::new(program.unwrap_or_else(|| self.path(self.spec.words.program())));
        let cpus = self.spec.cpus.to_string();
        command
            .args(arguments.into_iter().map(|word| self.locate(word)))
            .current_dir(&self.work)
            .env("PWD", &self.work)
            .env(SCRATCH_VARIABLE, &self.work)
            .env("UPHILL_CPUS", &cpus)
            .process_group(0);
        // Numerical libraries would each start a thread for every core of the machine.
        if std::env::var_os("OMP_NUM_THREADS").is_none() {
            command.env("OMP_NUM_THREADS", cpus);
        }
        command
    }

    /// Tells the janitor which process group is running here, or with 0 that none is.
    pub fn record_group(&self, group: u32) -> io::Result<()> {
        self.group.write_all_at(format!("{group:<10}\n").as_bytes(), 0)
    }

    pub fn end_strays(&self) {
        janitor::end_strays(&self.dir);
    }
}
