//! The files that a study ships to its workers, each known by its hash.
//!
//! A study as it is written names files beside it. As it is run, it lists their hashes under
//! `[hashes]`, and reading it touches no disk.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::{fmt, str};

use sha2::{Digest, Sha256};

use crate::text::read_lines_within;
use crate::{Key, Mistake, Source, Study, limits, walk};

/// Where a run's folder keeps its copies, each named by its hash.
pub const COPIES_DIR: &str = ".state/files";

const EXECUTABLE: &str = " executable";

/// What a file is, whatever it is called.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileDigest {
    /// Its SHA-256, in hex.
    pub hash: String,
    /// Whether it may be run.
    pub executable: bool,
}

/// The files that travel with a study.
#[derive(Clone, Debug, Default)]
pub struct InputFiles {
    /// By their paths from the study file, with `/` between the parts.
    pub digests: BTreeMap<String, FileDigest>,
    /// The study file and its folder, as far as the study has them.
    study: PathBuf,
    dir: PathBuf,
    /// The digests were given, so no others are made.
    sealed: bool,
    /// The size of those that settings name.
    named_bytes: u64,
}

impl InputFiles {
    /// Those that a study lists by their hashes, if any, and where its others are to be found.
    pub fn of(study: &Study) -> Result<Self, Mistake> {
        let mut files = match &study.source {
            Source::Code => Self::in_working_directory(),
            Source::File { path, .. } => {
                let study = std::path::absolute(path).unwrap_or_default();
                let dir = study.parent().unwrap_or(&study).to_owned();
                Self { study, dir, ..Self::default() }
            }
            Source::Stored => Self { sealed: true, ..Self::default() },
        };
        files.sealed |= study.hashes.is_some();
        for (name, text) in study.hashes.iter().flatten() {
            let key = Key::new(["hashes", name]);
            let hash = text.strip_suffix(EXECUTABLE).unwrap_or(text);
            if hash.len() != 64 || !hash.bytes().all(|byte| byte.is_ascii_hexdigit()) {
                return Err(key.expected("a SHA-256 hash", &text.as_str().into()));
            } else if relative_name(Path::new(name)).as_ref() != Some(name) {
                return Err(key.bad_key("this is not a path from the study file"));
            }
            let digest = FileDigest { hash: hash.to_owned(), executable: hash != text };
            files.digests.insert(name.clone(), digest);
        }
        Ok(files)
    }

    /// Where the study's paths start, unless its files are not on this machine's disk.
    pub fn dir(&self) -> Option<&Path> {
        Some(&*self.dir).filter(|dir| !dir.as_os_str().is_empty())
    }

    /// Whether this is a study as it was run, whose files are its folder's copies.
    pub fn is_sealed(&self) -> bool {
        self.sealed
    }

    /// For paths from the working directory, with no study.
    pub(crate) fn in_working_directory() -> Self {
        Self { dir: std::env::current_dir().unwrap_or_default(), ..Self::default() }
    }

    /// Ships all that a setting's path or glob stands for, wherever it lies, and gives the names.
    pub(crate) fn ship(&mut self, pattern: &str) -> Result<Vec<String>, String> {
        let mut names = Vec::new();
        for found in self.find(pattern)? {
            let unreadable = |cause| format!("cannot read {found}: {cause}");
            let name = self.name(&found).map_or_else(|| self.way_to(&found), Ok);
            let name = name.map_err(unreadable)?;
            if !self.sealed && !self.digests.contains_key(&name) {
                let bytes = fs::metadata(self.dir.join(&name)).map_err(unreadable)?.len();
                self.named_bytes += bytes;
                if bytes > limits::NAMED_FILE_BYTES {
                    return Err(format!("{found} is over 64 MiB, which is the limit"));
                } else if self.named_bytes > limits::NAMED_BYTES {
                    return Err("the settings' files are over 1 GiB, which is the limit".into());
                }
            }
            let name = self.offer(&name)?.ok_or_else(|| format!("cannot read {found}"))?;
            // It is only read, so its mode is no part of the study.
            self.digests.entry(name.clone()).and_modify(|digest| digest.executable = false);
            names.push(name);
        }
        names.sort();
        Ok(names)
    }

    /// The name of a whole path that lies outside the study's folder.
    fn way_to(&self, path: &str) -> io::Result<String> {
        let (dir, path) = (self.dir.canonicalize()?, Path::new(path).canonicalize()?);
        let way = dir.ancestors().enumerate().find_map(|(steps, shared)| {
            Some("../".repeat(steps) + &relative_name(path.strip_prefix(shared).ok()?)?)
        });
        way.ok_or_else(|| io::Error::other("no path leads there from the study's folder"))
    }

    /// Ships the file that `word` names, if it names one, and gives the name that it travels by.
    /// A whole path outside the study's folder is the machine's own, as `/usr/bin/python3` is.
    pub fn offer(&mut self, word: &str) -> Result<Option<String>, String> {
        let Some(name) = self.name(word) else { return Ok(None) };
        let path = self.dir.join(&name);
        if !self.sealed && !self.digests.contains_key(&name) && path.is_file() && path != self.study
        {
            if self.digests.len() == limits::FILES {
                return Err(format!("a study may ship at most {} files", limits::FILES));
            }
            let digest =
                FileDigest::of(&path).map_err(|cause| format!("cannot read {name}: {cause}"))?;
            self.digests.insert(name.clone(), digest);
        }
        Ok(self.digests.contains_key(&name).then_some(name))
    }

    /// The files that a path or a glob stands for, a folder for all that is in it. They are not
    /// [shipped](Self::offer) yet.
    pub fn find(&self, pattern: &str) -> Result<Vec<String>, String> {
        let found = if self.sealed {
            Vec::from_iter(self.name(pattern).filter(|name| self.digests.contains_key(name)))
        } else {
            walk::files(&self.dir, pattern, &self.study)?
        };
        // What lies outside the study's folder keeps the form that it was given in.
        let is_whole = Path::new(pattern).is_absolute();
        let name = |path: String| match Path::new(&path).strip_prefix(&self.dir) {
            Ok(inside) => relative_name(inside),
            Err(_) if is_whole || self.sealed => Some(path),
            Err(_) => None,
        };
        let mut names: Vec<_> = found.into_iter().filter_map(name).collect();
        names.sort();
        names.dedup();
        if !names.is_empty() {
            Ok(names)
        } else if self.study.as_os_str().is_empty() {
            Err(format!("`{pattern}` matches no file"))
        } else {
            Err(format!("`{pattern}` matches no file. Paths are from the study file's folder"))
        }
    }

    /// The [lines](crate::read_lines) of a file beside the study, unless there is no such file.
    pub(crate) fn lines(&self, name: &str) -> Result<Option<Vec<(usize, String)>>, String> {
        let path = self.dir.join(name);
        if self.sealed || !path.is_file() {
            return Ok(None);
        }
        read_lines_within(&path, limits::LIST_BYTES).map(Some)
    }

    /// Copies a file from a run's folder or from beside the study, if it is still what it was.
    pub fn copy(&self, name: &str, to: &mut dyn Write) -> io::Result<()> {
        let digest = &self.digests[name];
        let copy = File::open(self.dir.join(COPIES_DIR).join(&digest.hash));
        digest.copy(copy.or_else(|_| File::open(self.dir.join(name)))?, to)
    }

    /// The name that a path would travel by, unless it is a whole one outside the study's folder.
    pub fn name(&self, word: &str) -> Option<String> {
        let path = Path::new(word);
        relative_name(path.strip_prefix(&self.dir).unwrap_or(path))
    }
}

impl FileDigest {
    fn of(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        #[cfg(unix)]
        let executable = std::os::unix::fs::MetadataExt::mode(&file.metadata()?) & 0o100 != 0;
        #[cfg(not(unix))]
        let executable = false;
        Ok(Self { hash: hash(file, &mut io::sink())?, executable })
    }

    /// Copies all of `from`, and fails if that was not this file.
    pub fn copy(&self, from: impl Read, to: &mut dyn Write) -> io::Result<()> {
        if hash(from, to)? != self.hash {
            return Err(io::Error::other("it is no longer the file whose hash the study holds"));
        }
        Ok(())
    }
}

impl fmt::Display for FileDigest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.hash, if self.executable { EXECUTABLE } else { "" })
    }
}

fn hash(mut from: impl Read, to: &mut dyn Write) -> io::Result<String> {
    let (mut hasher, mut buffer) = (Sha256::new(), [0; 32 << 10]);
    while let length @ 1.. = from.read(&mut buffer)? {
        hasher.update(&buffer[..length]);
        to.write_all(&buffer[..length])?;
    }
    Ok(format!("{:x}", hasher.finalize()))
}

/// `path` without `.`, and with `..` only at its start.
pub fn tidy_path(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => drop(tidy.pop()),
            _ => tidy.push(part),
        }
    }
    tidy
}

fn relative_name(path: &Path) -> Option<String> {
    let tidy =
        Some(tidy_path(path)).filter(|path| path.is_relative() && path.file_name().is_some())?;
    Some(tidy.iter().map(|part| part.to_str()).collect::<Option<Vec<_>>>()?.join("/"))
}
