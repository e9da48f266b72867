//! Follows a Python program's imports to the modules that lie beside it.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use uphill_study::{read_text, tidy_path};

use crate::words::{parts, program_name};

/// Larger files are data, whatever they are called.
const LARGEST_SOURCE: u64 = 4 << 20;

pub fn is_module(name: &str) -> bool {
    name.ends_with(".py") || name.ends_with(".so")
}

/// A search for modules. Its paths are from `home`, or whole.
pub struct Imports<'a> {
    home: &'a Path,
    /// Where a name is looked for, besides the folder of the file that imports it.
    roots: Vec<PathBuf>,
    found: BTreeSet<PathBuf>,
    packages: BTreeSet<PathBuf>,
    unread: Vec<PathBuf>,
}

impl<'a> Imports<'a> {
    pub fn new(home: &'a Path, roots: Vec<PathBuf>) -> Self {
        let (found, packages) = Default::default();
        Self { home, roots, found, packages, unread: Vec::new() }
    }

    /// Follows what Python is given with `-m` or `-c`.
    pub fn add_command(&mut self, texts: &[String]) {
        let words: Vec<_> = texts.iter().flat_map(|text| parts(text)).collect();
        if !words.iter().any(|word| ["python", "pypy", "uv"].contains(&program_name(word))) {
            return;
        }
        for pair in words.windows(2) {
            match pair {
                ["-m", module] => self.add_module(module),
                ["-c", source] => self.read(source, Path::new("")),
                _ => {}
            }
        }
    }

    /// Follows a module that is given by its dotted name.
    pub fn add_module(&mut self, name: &str) {
        self.import(name, Path::new(""));
    }

    /// Follows a file's imports, if it is in Python.
    pub fn add_script(&mut self, path: &Path) {
        let has_python_line = || {
            let mut head = Vec::new();
            let read =
                File::open(self.home.join(path)).map(|it| it.take(99).read_to_end(&mut head));
            let head = String::from_utf8_lossy(&head);
            let first = head.lines().next().unwrap_or_default();
            read.is_ok()
                && first.starts_with("#!")
                && ["python", "uv "].iter().any(|it| first.contains(it))
        };
        if path.extension().map_or_else(has_python_line, |extension| extension == "py") {
            let dir = path.parent().unwrap_or(path).to_owned();
            if !self.roots.contains(&dir) && !self.is_package(&dir) {
                self.roots.push(dir);
            }
            self.unread.push(path.to_owned());
        }
    }

    /// Every module that may be imported, whether or not that line is ever reached.
    pub fn finish(mut self) -> BTreeSet<PathBuf> {
        while let Some(path) = self.unread.pop() {
            if let Ok(source) = read_text(&self.home.join(&path), LARGEST_SOURCE) {
                self.read(&source, path.parent().unwrap_or(&path));
            }
        }
        self.found
    }

    fn read(&mut self, source: &str, dir: &Path) {
        for module in imported(source) {
            self.import(&module, dir);
        }
    }

    /// `module` is as it is spelled, such as `a.b` or `..c`, in a file in `dir`.
    fn import(&mut self, module: &str, dir: &Path) {
        let name = module.trim_start_matches('.');
        let roots = match module.len() - name.len() {
            0 => [&[dir.to_owned()], &self.roots[..]].concat(),
            dots => vec![dir.join("../".repeat(dots - 1))],
        };
        for mut path in roots {
            for part in name.split('.').filter(|part| is_identifier(part)) {
                let parent = tidy_path(&path);
                path = parent.join(part);
                self.add_file(path.with_extension("py"));
                for entry in self.list(&parent).filter(|it| it.ends_with(".so")) {
                    if entry.split('.').next() == Some(part) {
                        self.add_file(parent.join(entry));
                    }
                }
                if !self.home.join(&path).is_dir() {
                    break;
                }
                self.add_package(&path);
            }
        }
    }

    /// A package comes whole, since many import their parts by names that they work out.
    fn add_package(&mut self, dir: &Path) {
        if !self.is_package(dir) || !self.packages.insert(dir.to_owned()) {
            return;
        }
        for entry in self.list(dir) {
            let path = dir.join(&entry);
            if is_module(&entry) {
                self.add_file(path);
            } else if !self.home.join(&path).is_symlink() {
                self.add_package(&path);
            }
        }
    }

    fn add_file(&mut self, path: PathBuf) {
        let is_new = self.home.join(&path).is_file() && self.found.insert(path.clone());
        if is_new && path.extension().is_some_and(|extension| extension == "py") {
            self.unread.push(path);
        }
    }

    fn is_package(&self, dir: &Path) -> bool {
        self.home.join(dir).join("__init__.py").is_file()
    }

    fn list(&self, dir: &Path) -> impl Iterator<Item = String> + use<> {
        let entries = fs::read_dir(self.home.join(dir)).into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().into_string().ok())
    }
}

fn is_identifier(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_')
}

/// The dotted names in a source's import statements. `from a import b` gives `a.b`, as `b` may be a
/// module.
fn imported(source: &str) -> BTreeSet<String> {
    let joined = source.replace("\\\r\n", " ").replace("\\\n", " ");
    let mut lines = joined.lines().map(|line| line.split('#').next().unwrap_or(line));
    let mut modules = BTreeSet::new();
    while let Some(line) = lines.next() {
        for statement in line.split([';', ':']).map(str::trim) {
            let from = statement.strip_prefix("from ").and_then(|rest| rest.split_once(" import"));
            let (prefix, names) = match (from, statement.strip_prefix("import ")) {
                (Some((base, names)), _) if base.trim().ends_with('.') => {
                    (base.trim().into(), names)
                }
                (Some((base, names)), _) => (format!("{}.", base.trim()), names),
                (None, Some(names)) => (String::new(), names),
                (None, None) => continue,
            };
            let mut names = names.trim().to_owned();
            let mut is_open = names.starts_with('(') && !names.contains(')');
            while is_open && let Some(more) = lines.next() {
                is_open = !more.contains(')');
                names.extend([" ", more]);
            }
            for name in names.split([',', '(', ')']) {
                modules.extend(name.split_whitespace().next().map(|it| format!("{prefix}{it}")));
            }
        }
    }
    modules
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_import_is_read() {
        let source = "import a, b.c as d  # import no\nfrom e import (f,  # )\n  g as h,\n)\n\
                      try: from . import i; from ..j import *\n    import \\\n k\nx = important";
        let found = Vec::from_iter(imported(source));
        assert_eq!(found, ["..j.*", ".i", "a", "b.c", "e.f", "e.g", "k"]);
    }
}
