//! Python's virtual environments and conda's. They work only where they were made, so they are
//! linked to and never shipped.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use uphill_study::{read_text, tidy_path};

use crate::python::Imports;
use crate::words::{LARGEST_SCRIPT, parts, program_name};

/// What `uv` needs to make a project's environment on a machine that lacks it.
pub const UV_FILES: [&str; 4] = ["pyproject.toml", "uv.lock", "uv.toml", ".python-version"];

/// They run a program in the `.venv` of the project that they are started in.
const MANAGERS: [&str; 3] = ["uv", "poetry", "pdm"];

pub fn is_environment(dir: &Path) -> bool {
    dir.join("pyvenv.cfg").is_file() || dir.join("conda-meta").is_dir()
}

/// The name of the environment that a path from `home` is, or leads into.
pub fn around(home: &Path, path: &str) -> Option<String> {
    let path = Some(tidy_path(Path::new(path))).filter(|path| path.is_relative())?;
    if !home.join(&path).exists() {
        return None;
    }
    // One that was made in the study's own folder, or above it, can only be linked part by part.
    let mut named = path.ancestors().take_while(|dir| dir.file_name().is_some());
    let found = named.find(|dir| {
        let place = home.join(dir);
        let is_its_bin = dir.ends_with("bin") && place.parent().is_some_and(is_environment);
        let is_unnamed = dir.parent().is_some_and(|parent| parent.file_name().is_none());
        is_environment(&place) || is_its_bin && is_unnamed
    });
    Some(found?.to_str()?.to_owned())
}

/// The one of `names` that a path leads into, and the rest of the path. A bare word, such as `env`,
/// is more likely a program.
pub fn split<'a>(
    names: impl IntoIterator<Item = &'a String>,
    path: &str,
) -> Option<(&'a String, PathBuf)> {
    let mut names = names.into_iter().peekable();
    if names.peek().is_none() || !path.contains('/') {
        return None;
    }
    let path = tidy_path(Path::new(path));
    names.find_map(|name| Some((name, path.strip_prefix(name).ok()?.to_owned())))
}

/// Whether any of these texts has `uv run` or the like.
pub fn uses_manager(texts: &[String]) -> bool {
    let words: Vec<_> = texts.iter().flat_map(|text| parts(text)).collect();
    words.iter().any(|word| MANAGERS.contains(&program_name(word))) && words.contains(&"run")
}

/// The nearest folder, from `start` upwards, that has a project or an environment. It is a path
/// from `home`, as `start` is.
pub fn project(home: &Path, start: &Path) -> PathBuf {
    let mut project = start.to_owned();
    for dir in tidy_path(&home.join(start)).ancestors() {
        if dir.join(UV_FILES[0]).is_file() || is_environment(&dir.join(".venv")) {
            return tidy_path(&project);
        }
        project.push("..");
    }
    start.to_owned()
}

/// The `[project]` table of the project in `dir`, if that is installed as a package.
fn packaged(dir: &Path) -> Option<toml::Value> {
    let text = read_text(&dir.join(UV_FILES[0]), LARGEST_SCRIPT).ok()?;
    let mut document: toml::Table = text.parse().ok()?;
    document.get("build-system")?;
    document.remove("project")
}

/// The files of the package that the project in `dir` installs, as paths from there. Its environment
/// uses them where they are.
pub fn sources(dir: &Path) -> BTreeSet<PathBuf> {
    let Some(project) = packaged(dir) else { return BTreeSet::new() };
    let mut imports = Imports::new(dir, vec!["src".into()]);
    if let Some(name) = project.get("name").and_then(toml::Value::as_str) {
        imports.add_module(&name.to_lowercase().replace(['-', '.'], "_"));
    }
    let scripts = project.get("scripts").and_then(toml::Value::as_table);
    for entry in scripts.into_iter().flatten().filter_map(|(_, entry)| entry.as_str()) {
        imports.add_module(entry.split(':').next().unwrap_or(entry));
    }
    imports.finish()
}

/// Gives a copy of a project an empty README, without which it would not build. To ship the real one
/// would make an edit to it a change to the simulator.
pub fn add_readme(dir: &Path) {
    if let Some(project) = packaged(dir)
        && let Some(name) = project.get("readme").and_then(toml::Value::as_str)
        && !name.contains('/')
    {
        let _ = fs::File::create_new(dir.join(name));
    }
}

fn list(dir: PathBuf) -> impl Iterator<Item = fs::DirEntry> {
    fs::read_dir(dir).into_iter().flatten().flatten()
}

fn site_packages(environment: &Path) -> impl Iterator<Item = fs::DirEntry> {
    list(environment.join("lib")).flat_map(|library| list(library.path().join("site-packages")))
}

/// The folders of the projects that `pip install -e` has put in an environment, and left in place.
pub fn editable_folders(environment: &Path) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for path in site_packages(environment).map(|entry| entry.path()) {
        if path.extension().is_some_and(|extension| extension == "pth") {
            let text = read_text(&path, LARGEST_SCRIPT).unwrap_or_default();
            folders.extend(text.lines().map(PathBuf::from).filter(|it| it.is_absolute()));
        }
    }
    folders
}

/// The name and the version of each package in an environment.
pub fn packages(environment: &Path) -> Vec<(String, String)> {
    let mut packages = Vec::new();
    // Those of pip are `name-version.dist-info`, and those of conda `name-version-build.json`.
    for entry in site_packages(environment) {
        let name = entry.file_name().to_string_lossy().into_owned();
        packages.extend(name.strip_suffix(".dist-info").map(str::to_owned));
    }
    for entry in list(environment.join("conda-meta")) {
        let name = entry.file_name().to_string_lossy().into_owned();
        let without_build = name.strip_suffix(".json").and_then(|it| it.rsplit_once('-'));
        packages.extend(without_build.map(|(package, _)| package.to_owned()));
    }
    packages.sort();
    let pairs = packages.iter().filter_map(|package| package.rsplit_once('-'));
    let mut packages: Vec<_> = pairs.map(|(a, b)| (a.to_owned(), b.to_owned())).collect();
    packages.dedup_by(|later, earlier| later.0 == earlier.0);
    packages
}
