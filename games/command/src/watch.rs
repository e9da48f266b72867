//! Watches what a command names and the study does not ship: programs on the `PATH`, files at whole
//! paths, and the packages in environments.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use sha2::{Digest, Sha256};
use uphill_game::{Failure, FailureKind, Fingerprint};
use uphill_study::read_text;

use crate::engine::{Stamp, find_program};
use crate::spec::Spec;
use crate::words::{LARGEST_SCRIPT, parts, program_name, without_comments};
use crate::{environments, python};

/// They only run what they are given, and every machine has its own build of them.
#[rustfmt::skip]
const LAUNCHERS: [&str; 58] = [
    "sh", "bash", "dash", "zsh", "ksh", "env", "nice", "nohup", "setsid", "stdbuf", "taskset",
    "numactl", "time", "timeout", "xargs", "xvfb-run", "awk", "gawk", "mawk", "sed", "grep", "cat",
    "echo", "printf", "expr", "bc", "head", "tail", "tee", "sleep", "true", "false", "python", "pypy",
    "uv", "poetry", "pdm", "conda", "mamba", "micromamba", "R", "Rscript", "julia", "octave", "perl",
    "ruby", "lua", "node", "deno", "bun", "java", "dotnet", "mono", "docker", "podman", "apptainer",
    "mpirun", "srun",
];

const CODE_EXTENSIONS: [&str; 16] = [
    "sh", "bash", "awk", "py", "R", "r", "jl", "m", "pl", "rb", "lua", "js", "ts", "jar", "dll",
    "so",
];

/// How a script, an ELF file and a Mach-O file begin.
const PROGRAM_HEADS: [&[u8]; 3] = [b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe"];

/// What is in them describes the machine.
const SYSTEM_FOLDERS: [&str; 5] = ["/dev", "/etc", "/proc", "/run", "/sys"];

/// A word that names a program in one of these is more likely just a word, such as `test` or `sort`.
const TOOL_FOLDERS: [&str; 4] = ["/bin", "/sbin", "/usr/bin", "/usr/sbin"];

/// A script with one of these may rebuild the programs that it names.
const BUILD_TOOLS: [&str; 4] = ["make", "cmake", "ninja", "cargo"];

/// Of a larger file, this much is hashed, in [`SAMPLES`] parts that are spread over it.
const HASHED_BYTES: u64 = 256 << 20;
const SAMPLES: u64 = 256;

#[derive(Default)]
pub struct Watch {
    files: Mutex<BTreeMap<String, Watched>>,
    packages: Vec<Fingerprint>,
}

struct Watched {
    path: PathBuf,
    is_code: bool,
    digest: String,
    /// As it was when it last had that digest.
    stamp: Stamp,
}

impl Watch {
    /// `shipped` gives the place of a shipped file on this machine.
    pub fn begin(spec: &Spec, shipped: &dyn Fn(&str) -> Option<PathBuf>) -> Self {
        let (mut files, mut places) = (BTreeMap::new(), spec.environments.clone());
        let mut found = named(spec);
        let words = spec.texts.iter().flat_map(|text| parts(text));
        let words = words.map(|word| word.trim_start_matches("./"));
        let scripts = words.filter(|word| spec.files.contains(*word)).filter_map(shipped);
        let scripts: Vec<_> = scripts.chain(found.iter().map(|it| it.1.clone())).collect();
        let search_path = spec.search_path();
        found.extend(scripts.iter().flat_map(|script| wrapped_by(script, search_path.as_deref())));
        for (name, path, _) in &found {
            if let Some(root) =
                path.ancestors().nth(2).filter(|it| environments::is_environment(it))
                && name.starts_with('/')
            {
                places.insert(root.display().to_string(), root.to_owned());
            }
        }
        let modules = imported(spec, &found, &places, shipped);
        found.extend(modules.into_iter().map(|it| (it.display().to_string(), it, true)));
        for project in
            spec.environments.values().filter(|it| it.is_dir()).filter_map(|it| it.parent())
        {
            let sources = environments::sources(project).into_iter().map(|it| project.join(it));
            found.extend(sources.map(|path| (path.display().to_string(), path, true)));
        }
        for (name, path, is_code) in found {
            if !LAUNCHERS.contains(&program_name(&name))
                && !files.contains_key(&name)
                && let (Ok(stamp), Ok(digest)) = (Stamp::of(&path), digest(&path))
            {
                files.insert(name, Watched { path, is_code, digest, stamp });
            }
        }
        let mut packages = Vec::new();
        for (environment, place) in places {
            for (package, version) in environments::packages(&place) {
                let name = format!("{package} in {environment}");
                packages.push(Fingerprint { name, digest: Some(version), may_be_output: false });
            }
        }
        Self { files: Mutex::new(files), packages }
    }

    pub fn fingerprints(&self) -> Vec<Fingerprint> {
        let files = self.files.lock().unwrap_or_else(PoisonError::into_inner);
        let fingerprint = |(name, file): (&String, &Watched)| {
            let is_output = !file.is_code && Stamp::of(&file.path).ok() != Some(file.stamp);
            Fingerprint {
                name: name.clone(),
                digest: (!is_output).then(|| file.digest.clone()),
                may_be_output: !file.is_code,
            }
        };
        files.iter().map(fingerprint).chain(self.packages.iter().cloned()).collect()
    }

    /// Fails if any code is not what it was when the watch began.
    pub fn check(&self) -> Result<(), Failure> {
        let mut files = self.files.lock().unwrap_or_else(PoisonError::into_inner);
        for (name, file) in files.iter_mut().filter(|(_, file)| file.is_code) {
            match Stamp::of(&file.path) {
                Ok(stamp) if stamp == file.stamp => {}
                Ok(stamp) if digest(&file.path).is_ok_and(|it| it == file.digest) => {
                    file.stamp = stamp;
                }
                _ => {
                    let why = format!("{name} has changed while the study was running");
                    return Err(Failure::new(FailureKind::Setup, why));
                }
            }
        }
        Ok(())
    }
}

/// Each file's name in the study, its path here, and whether it is surely no output.
fn named(spec: &Spec) -> Vec<(String, PathBuf, bool)> {
    let (mut found, mut previous) = (Vec::new(), "");
    let is_launched = LAUNCHERS.contains(&program_name(spec.words.program()));
    let search_path = spec.search_path();
    for text in &spec.texts {
        for part in parts(text) {
            let is_first = previous.is_empty();
            let before = text[..part.as_ptr().addr() - text.as_ptr().addr()].trim_end();
            let is_written = before.trim_end_matches(['"', '\'', ' ']).ends_with('>');
            let is_script = ["sh", "bash", "python", "Rscript"].contains(&program_name(previous));
            previous = part;
            if let Some(path) = whole_path(part) {
                let is_system = SYSTEM_FOLDERS.iter().any(|dir| path.starts_with(dir));
                if path.is_file() && (is_first || !is_written && !is_system) {
                    let is_code = is_script || is_code(&path);
                    found.push((part.to_owned(), path, is_first || is_code));
                }
            } else if let Some((name, rest)) = environments::split(spec.environments.keys(), part) {
                found.push((part.to_owned(), spec.environments[name].join(rest), true));
            } else if (is_first || is_launched)
                && !part.contains('/')
                && !spec.shipped.contains_key(part)
                && let Some(path) = find_program(part, search_path.as_deref().map(OsStr::new))
                && (is_first || !TOOL_FOLDERS.iter().any(|dir| path.starts_with(dir)))
            {
                found.push((part.to_owned(), path, true));
            }
        }
    }
    found
}

/// The Python modules that are used where they are: those beside the scripts that were `found`, and
/// those on a whole `PYTHONPATH` or in an environment's editable projects.
fn imported(
    spec: &Spec,
    found: &[(String, PathBuf, bool)],
    environments: &BTreeMap<String, PathBuf>,
    shipped: &dyn Fn(&str) -> Option<PathBuf>,
) -> BTreeSet<PathBuf> {
    let python_path = spec.fixed_variable("PYTHONPATH").unwrap_or_default();
    let mut roots: Vec<_> = python_path.split(':').filter_map(whole_path).collect();
    roots.extend(environments.values().flat_map(|it| environments::editable_folders(it)));
    let search = || python::Imports::new(Path::new("/"), roots.clone());

    let mut imports = search();
    found.iter().for_each(|(_, path, _)| imports.add_script(path));
    let mut modules = imports.finish();
    if !roots.is_empty() {
        let mut imports = search();
        imports.add_command(&spec.texts);
        let scripts = spec.shipped.keys().filter(|name| python::is_module(name));
        scripts.filter_map(|name| shipped(name)).for_each(|path| imports.add_script(&path));
        let is_in_place = |path: &PathBuf| roots.iter().any(|root| path.starts_with(root));
        modules.extend(imports.finish().into_iter().filter(is_in_place));
    }
    modules
}

/// The programs that a script mentions, at whole paths or on the `PATH`.
fn wrapped_by(script: &Path, search_path: Option<&str>) -> Vec<(String, PathBuf, bool)> {
    let text = without_comments(&read_text(script, LARGEST_SCRIPT).unwrap_or_default());
    let is_shell = script.extension().is_some_and(|it| it == "sh")
        || text.lines().next().is_some_and(|line| line.starts_with("#!") && line.contains("sh"));
    if !is_shell && !text.starts_with("#!") {
        return Vec::new();
    }
    let words: Vec<_> = parts(&text).collect();
    let builds = words.iter().any(|word| BUILD_TOOLS.contains(word));
    let mut found = Vec::new();
    for word in BTreeSet::from_iter(words) {
        let on_the_path = || find_program(word, search_path.map(OsStr::new));
        let path = if is_shell && !word.contains('/') { on_the_path() } else { whole_path(word) };
        if let Some(path) = path.filter(|path| path.is_file() && !BUILD_TOOLS.contains(&word))
            && !TOOL_FOLDERS.iter().chain(&SYSTEM_FOLDERS).any(|dir| path.starts_with(dir))
            && is_code(&path)
        {
            let is_written =
                ["-o ", "> ", ">"].iter().any(|it| text.contains(&format!("{it}{word}")));
            found.push((word.to_owned(), path, !builds && !is_written));
        }
    }
    found
}

fn is_code(path: &Path) -> bool {
    let extension = path.extension().and_then(|it| it.to_str()).unwrap_or_default();
    let mut head = [0; 4];
    let is_read = File::open(path).and_then(|mut file| file.read_exact(&mut head)).is_ok();
    CODE_EXTENSIONS.contains(&extension)
        || is_read && PROGRAM_HEADS.iter().any(|start| head.starts_with(start))
}

fn whole_path(word: &str) -> Option<PathBuf> {
    match word.split_once('/')? {
        ("", _) => Some(word.into()),
        ("~" | "$HOME" | "${HOME}", rest) => Some(std::env::home_dir()?.join(rest)),
        _ => None,
    }
}

fn digest(path: &Path) -> io::Result<String> {
    let (mut file, mut hasher) = (File::open(path)?, Sha256::new());
    let length = file.metadata()?.len();
    if length <= HASHED_BYTES {
        io::copy(&mut file, &mut hasher)?;
    } else {
        let each = HASHED_BYTES / SAMPLES;
        hasher.update(length.to_le_bytes());
        for sample in 0..SAMPLES {
            file.seek(SeekFrom::Start((length - each) * sample / (SAMPLES - 1)))?;
            io::copy(&mut (&mut file).take(each), &mut hasher)?;
        }
    }
    Ok(format!("{:x}", hasher.finalize()))
}
