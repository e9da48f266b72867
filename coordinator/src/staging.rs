//! Files are written in a scratch folder of their own, and moved among the user's once they are whole.
//!
//! A folder that has replaced ours has no such scratch folder, so nothing can be moved into it.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use uphill_store::SCRATCH_PREFIX;

use crate::{Error, Result};

/// A scratch folder, which goes with whatever is left in it when this is dropped.
pub struct Staging {
    dir: PathBuf,
    scratch: TempDir,
}

impl Staging {
    /// For files that are to be in `dir`.
    pub fn new(dir: &Path) -> Result<Self> {
        let scratch = tempfile::Builder::new().prefix(SCRATCH_PREFIX).tempdir_in(dir);
        Ok(Self { dir: dir.to_owned(), scratch: scratch.map_err(Error::file(dir))? })
    }

    /// Where to write them.
    pub fn path(&self) -> &Path {
        self.scratch.path()
    }

    /// Where they are to be.
    pub fn target(&self) -> &Path {
        &self.dir
    }

    /// Moves a file that is synced into place, over any other.
    pub fn publish(&self, name: &str) -> Result<()> {
        let path = self.dir.join(name);
        let publish = || {
            fs::rename(self.path().join(name), &path)?;
            #[cfg(unix)]
            fs::File::open(&self.dir)?.sync_all()?;
            Ok(())
        };
        publish().map_err(Error::file(&path))
    }

    /// Writes a file that appears whole. `write` must sync it.
    pub fn put(&self, name: &str, write: impl FnOnce(&Path) -> io::Result<()>) -> Result<()> {
        write(&self.path().join(name)).map_err(Error::file(&self.dir.join(name)))?;
        self.publish(name)
    }
}

/// Removes the scratch folders that crashes have left in `dir`.
pub fn sweep(dir: &Path) {
    for entry in fs::read_dir(dir).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(SCRATCH_PREFIX) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

/// Makes room for a file of ours, by giving what is at `path` a name that is free. It gives that.
pub fn set_aside(path: &Path) -> io::Result<PathBuf> {
    let mut names = (1..).map(|number| {
        let mut name = path.as_os_str().to_owned();
        name.push(format!(".set-aside-{number}"));
        PathBuf::from(name)
    });
    let free = names.find(|name| name.symlink_metadata().is_err()).expect("the names never end");
    fs::rename(path, &free).map(|()| free)
}

/// Sets aside a file that is not as we wrote it, and says so.
pub fn spare(path: &Path) -> io::Result<()> {
    let kept = set_aside(path)?;
    let (path, kept) = (path.display(), kept.display());
    tracing::warn!("{path} is not as this study wrote it, so it is kept as {kept}");
    Ok(())
}
