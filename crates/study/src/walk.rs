//! Finds the files that a path, a folder or a glob stands for.

use std::fs;
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};

use crate::limits;

/// What marks a run's folder.
pub const STATE_DIR: &str = ".state";

/// A folder with one of these holds results or installed software, which is no part of a simulator.
const MARKS: [&str; 3] = [STATE_DIR, "pyvenv.cfg", "conda-meta"];

const OPTIONS: MatchOptions = MatchOptions {
    case_sensitive: true,
    require_literal_separator: true,
    require_literal_leading_dot: true,
};

struct Walk<'a> {
    /// The study file, which is never among its own files.
    study: &'a Path,
    /// What a file's path, or that of a folder above it, must match.
    filter: Option<Pattern>,
    /// The real paths of the folders that are being read, the outermost first.
    within: Vec<PathBuf>,
    folders: usize,
    found: Vec<String>,
}

/// Their whole paths. `pattern` is from `dir`.
pub fn files(dir: &Path, pattern: &str, study: &Path) -> Result<Vec<String>, String> {
    let mut walk = Walk { study, filter: None, within: Vec::new(), folders: 0, found: Vec::new() };
    if dir.join(pattern).exists() {
        walk.visit(&dir.join(pattern))?;
        return Ok(walk.found);
    }
    let no_glob = |why: glob::PatternError| format!("`{pattern}` is no glob: {}", why.msg);
    Pattern::new(pattern).map_err(no_glob)?;
    // The library would follow links round and round for `**`, so that part is walked here.
    let (start, rest) = pattern.split_at(pattern.find("**").unwrap_or(pattern.len()));
    let start = Path::new(&Pattern::escape(&dir.to_string_lossy())).join(start);
    for path in glob::glob_with(&start.to_string_lossy(), OPTIONS).map_err(no_glob)? {
        let path = path.map_err(|cause| cause.to_string())?;
        if !rest.is_empty() {
            let whole = Path::new(&Pattern::escape(&path.to_string_lossy())).join(rest);
            let whole = whole.to_string_lossy();
            walk.filter = Some(Pattern::new(whole.trim_end_matches('/')).map_err(no_glob)?);
        }
        walk.visit(&path)?;
    }
    Ok(walk.found)
}

impl Walk<'_> {
    fn visit(&mut self, path: &Path) -> Result<(), String> {
        if path.is_dir() {
            self.visit_folder(path)?;
        } else if path.is_file() && path != self.study && self.wants(path) {
            let name = path.to_str().ok_or_else(|| format!("{} is not UTF-8", path.display()))?;
            self.found.push(name.to_owned());
        }
        if self.found.len().max(self.folders) > limits::FILES {
            return Err(format!("this is more than {} files, which is the limit", limits::FILES));
        }
        Ok(())
    }

    fn visit_folder(&mut self, path: &Path) -> Result<(), String> {
        let unreadable = |cause| format!("cannot read {}: {cause}", path.display());
        let real = path.canonicalize().map_err(unreadable)?;
        let leads_back = self.within.iter().any(|outer| outer.starts_with(&real));
        // A study may sit in an environment's own folder, and still list its files.
        let is_home = self.study.parent() == Some(path);
        let is_marked =
            MARKS.iter().any(|mark| path.join(mark).exists() && (!is_home || *mark == STATE_DIR));
        if leads_back || is_marked || path.ends_with("__pycache__") {
            return Ok(());
        }
        self.folders += 1;
        self.within.push(real);
        for entry in fs::read_dir(path).map_err(unreadable)? {
            let path = entry.map_err(unreadable)?.path();
            let is_hidden =
                path.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"."));
            if !is_hidden || self.matches(&path) {
                self.visit(&path)?;
            }
        }
        self.within.pop();
        Ok(())
    }

    fn matches(&self, path: &Path) -> bool {
        self.filter.as_ref().is_some_and(|filter| filter.matches_path_with(path, OPTIONS))
    }

    fn wants(&self, file: &Path) -> bool {
        self.filter.is_none() || file.ancestors().any(|path| self.matches(path))
    }
}
