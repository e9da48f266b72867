//! Spells paths from a folder, as a study must from its own.

use std::path::{Path, PathBuf};

use uphill_study::tidy_path;

pub struct Home(PathBuf);

impl Home {
    pub fn new(dir: &Path) -> Self {
        let dir = Path::new(".").join(dir);
        Self(dir.canonicalize().unwrap_or_else(|_| whole(&dir)))
    }

    pub fn dir(&self) -> &Path {
        &self.0
    }

    /// The way to `path`, which is empty for the folder itself.
    pub fn name(&self, path: &Path) -> String {
        let whole = whole(path);
        let shared = self.0.iter().zip(&whole).take_while(|(a, b)| a == b).count();
        let up = self.0.iter().skip(shared).map(|_| "..".as_ref());
        up.chain(whole.iter().skip(shared)).collect::<PathBuf>().display().to_string()
    }
}

/// The links among its folders are resolved, but a link to a file keeps its own name.
pub fn whole(path: &Path) -> PathBuf {
    let whole = tidy_path(&std::path::absolute(Path::new(".").join(path)).unwrap_or_default());
    let real =
        whole.parent().and_then(|dir| Some(dir.canonicalize().ok()?.join(whole.file_name()?)));
    real.unwrap_or(whole)
}
