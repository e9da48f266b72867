//! What one machine needs to play a study: its copy of the files, the program, and the secrets.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::ffi::OsStr;
use std::fs::{self, File, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use uphill_game::{Failure, FailureKind, Fetch};

use super::gpus::Gpus;
use super::janitor::Janitor;
use super::orphans;
use super::stamp::Stamp;
use crate::environments::{self, UV_FILES};
use crate::secrets::Secrets;
use crate::spec::Spec;
use crate::watch::Watch;

pub struct Machine {
    pub janitor: Janitor,
    pub secrets: Secrets,
    pub watch: Watch,
    pub gpus: Gpus,
    /// Where the program is, unless it is in the scratch folder.
    pub program: Option<PathBuf>,
    /// The project that `uv run` is to use, in a place that outlasts a game.
    pub uv_project: Option<PathBuf>,
    /// Each file as it arrived.
    pub stamps: BTreeMap<String, Stamp>,
    /// When a game last failed on a full disk.
    pub last_full: Mutex<Option<Instant>>,
    /// Leads from the top of a copy of the files down to the study file's place among them, so that
    /// names which begin with `..` stay inside.
    inset: PathBuf,
    folders: AtomicU32,
    slots: Mutex<BTreeSet<usize>>,
}

impl Machine {
    pub fn install(spec: &Spec, secrets: Secrets, fetch: Fetch) -> Result<Self, Failure> {
        orphans::collect_if_first();
        let janitor = Janitor::new().map_err(|cause| {
            Failure::caused_by(FailureKind::Setup, "cannot set up a temporary folder", cause)
        })?;
        let names = spec.shipped.keys().chain(spec.environments.keys()).chain(&spec.folder);
        let depth = names.map(|name| name.split('/').take_while(|part| *part == "..").count());
        let mut machine = Self {
            janitor,
            secrets,
            watch: Watch::default(),
            gpus: Gpus::find(spec.gpus)?,
            program: None,
            uv_project: None,
            stamps: BTreeMap::new(),
            last_full: Mutex::default(),
            inset: std::iter::repeat_n("_", depth.max().unwrap_or(0)).collect(),
            folders: 0.into(),
            slots: Mutex::default(),
        };
        machine.find_environments(spec)?;
        let name = spec.words.program();
        let script = if let Some((top, rest)) = environments::split(spec.environments.keys(), name)
        {
            // It finds its packages by the path that it is started by, which a scratch folder lacks.
            find(spec, &spec.environments[top].join(rest).to_string_lossy())?
        } else if spec.shipped.contains_key(name) {
            machine.file(name)
        } else {
            find(spec, name)?
        };
        if !spec.shipped.contains_key(name) {
            machine.program = Some(script.clone());
        }

        for (name, digest) in &spec.shipped {
            let stamp = machine.receive(name, digest.executable, fetch).map_err(|cause| {
                Failure::caused_by(FailureKind::Setup, format_args!("cannot get `{name}`"), cause)
            })?;
            machine.stamps.insert(name.clone(), stamp);
        }
        // One with a path from the scratch folder is not there yet.
        if let Some(name) =
            interpreter(&script).filter(|it| it.starts_with('/') || !it.contains('/'))
        {
            find(spec, &name)?;
        }
        if let Some(dir) =
            machine.uv_project.as_ref().filter(|it| it.starts_with(machine.janitor.dir()))
        {
            environments::add_readme(dir);
        }
        machine.watch = Watch::begin(spec, &|name| Some(machine.file(name)));
        Ok(machine)
    }

    /// `uv` makes a project's environment where it is missing. Any other must be here.
    fn find_environments(&mut self, spec: &Spec) -> Result<(), Failure> {
        let projects = spec.files.iter().filter_map(|name| name.strip_suffix(UV_FILES[0]));
        let project = projects.min_by_key(|dir| dir.len());
        let uv_environment = project.map(|dir| format!("{dir}.venv"));
        self.uv_project = project.map(|dir| self.file(dir));
        for (name, place) in &spec.environments {
            let is_the_projects = uv_environment.as_ref() == Some(name);
            if is_the_projects && place.is_dir() && place.with_file_name(UV_FILES[0]).is_file() {
                self.uv_project = place.parent().map(Path::to_owned);
            } else if !place.is_dir() && !is_the_projects {
                let place = place.display();
                let why = format!(
                    "this machine has no environment {place}. Make one there, say where it is \
                     under `environments`, or use `uv run`, which makes its own"
                );
                return Err(Failure::new(FailureKind::Setup, why));
            }
        }
        Ok(())
    }

    fn receive(&self, name: &str, is_executable: bool, fetch: Fetch) -> io::Result<Stamp> {
        let path = self.file(name);
        fs::create_dir_all(path.parent().unwrap_or(&path))?;
        let mut file = File::create(&path)?;
        fetch(name, &mut file)?;
        file.set_permissions(Permissions::from_mode(if is_executable { 0o500 } else { 0o400 }))?;
        Stamp::backdate(&file)
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.janitor.dir().join("files").join(self.place(name))
    }

    /// Where a file is, from the top of a copy of the files.
    pub fn place(&self, name: &str) -> PathBuf {
        uphill_study::tidy_path(&self.inset.join(name))
    }

    /// A new path under the janitor's care.
    pub fn new_path(&self) -> PathBuf {
        self.janitor.dir().join(self.folders.fetch_add(1, Ordering::Relaxed).to_string())
    }

    /// The lowest number that no slot has.
    pub fn take_slot(&self) -> usize {
        let mut slots = self.slots.lock().unwrap_or_else(PoisonError::into_inner);
        let number = (0..slots.len()).find(|it| !slots.contains(it)).unwrap_or(slots.len());
        slots.insert(number);
        number
    }

    pub fn free_slot(&self, number: usize) {
        self.slots.lock().unwrap_or_else(PoisonError::into_inner).remove(&number);
    }
}

fn find(spec: &Spec, name: &str) -> Result<PathBuf, Failure> {
    find_program(name, spec.search_path().as_deref().map(OsStr::new)).ok_or_else(|| {
        let name = name.escape_debug();
        Failure::new(FailureKind::Setup, format_args!("this machine has no program `{name}`"))
    })
}

/// Looks a program up as a shell would, in `dirs` or else in this process's `PATH`.
pub fn find_program(name: &str, dirs: Option<&OsStr>) -> Option<PathBuf> {
    let runs = |path: &PathBuf| {
        path.metadata().is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0)
    };
    let found = if name.contains('/') {
        Some(PathBuf::from(name)).filter(runs)
    } else {
        let dirs = dirs.map(OsStr::to_owned).or_else(|| env::var_os("PATH"))?;
        env::split_paths(&dirs).map(|dir| dir.join(name)).find(runs)
    };
    std::path::absolute(found?).ok()
}

/// The program that a script's first line asks for.
fn interpreter(script: &Path) -> Option<String> {
    let mut head = Vec::new();
    File::open(script).ok()?.take(256).read_to_end(&mut head).ok()?;
    let line = head.strip_prefix(b"#!")?.split(|byte| *byte == b'\n').next()?;
    // A carriage return stays part of the name, as it does for the kernel.
    let mut words = str::from_utf8(line).ok()?.split([' ', '\t']).filter(|word| !word.is_empty());
    match words.next()? {
        "/usr/bin/env" => words.next().filter(|word| !word.starts_with('-') && !word.contains('=')),
        program => Some(program),
    }
    .map(str::to_owned)
}
