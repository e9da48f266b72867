//! A machine's copy of a study's files, and the program that it will start.

use std::env;
use std::fs::{self, File, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};

use uphill_game::{Failure, FailureKind, Fetch};

use super::janitor::Janitor;
use crate::spec::Spec;

pub struct FileCache {
    janitor: Janitor,
    /// Leads from the top of a copy of the files down to the study file's place among them, so that
    /// names which begin with `..` stay inside.
    pub inset: PathBuf,
    /// Where the program is, unless it is one of the study's files.
    pub program: Option<PathBuf>,
    folders: AtomicU32,
}

impl FileCache {
    pub fn install(spec: &Spec, fetch: Fetch) -> Result<Self, Failure> {
        let janitor = Janitor::new().map_err(|cause| {
            Failure::caused_by(FailureKind::Setup, "cannot set up a temporary folder", cause)
        })?;
        let names = spec.shipped.keys().chain(&spec.folder);
        let depth = names.map(|name| name.split('/').take_while(|part| *part == "..").count());
        let inset = std::iter::repeat_n("_", depth.max().unwrap_or(0)).collect();
        let name = spec.words.program();
        let program = if spec.shipped.contains_key(name) { None } else { Some(find(name)?) };
        let cache = Self { janitor, inset, program, folders: 0.into() };

        for (name, digest) in &spec.shipped {
            let path = cache.file(name);
            let mode = if digest.executable { 0o500 } else { 0o400 };
            let mut receive = || {
                fs::create_dir_all(path.parent().unwrap_or(&path))?;
                let mut file = File::create(&path)?;
                fetch(name, &mut file)?;
                file.set_permissions(Permissions::from_mode(mode))
            };
            receive().map_err(|cause| {
                Failure::caused_by(FailureKind::Setup, format_args!("cannot get `{name}`"), cause)
            })?;
        }
        let script = cache.program.clone().unwrap_or_else(|| cache.file(name));
        if let Some(interpreter) = interpreter(&script) {
            find(&interpreter)?;
        }
        Ok(cache)
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.janitor.dir().join("files").join(self.place(name))
    }

    /// Where a file is, from the top of a copy of the files.
    pub fn place(&self, name: &str) -> PathBuf {
        uphill_study::tidy_path(&self.inset.join(name))
    }

    /// A new, empty folder under the janitor's care.
    pub fn folder(&self) -> io::Result<PathBuf> {
        let dir = self.janitor.dir().join(self.folders.fetch_add(1, Ordering::Relaxed).to_string());
        fs::create_dir(&dir).map(|()| dir)
    }
}

/// Looks a program up as a shell would.
fn find(name: &str) -> Result<PathBuf, Failure> {
    let runs = |path: &PathBuf| {
        path.metadata().is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0)
    };
    let found = if name.contains('/') {
        Some(PathBuf::from(name)).filter(runs)
    } else {
        let dirs = env::var_os("PATH").unwrap_or_default();
        env::split_paths(&dirs).map(|dir| dir.join(name)).find(runs)
    };
    let found = found.and_then(|path| std::path::absolute(path).ok());
    let name = name.escape_debug();
    found.ok_or_else(|| {
        Failure::new(FailureKind::Setup, format_args!("this machine has no program `{name}`"))
    })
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
