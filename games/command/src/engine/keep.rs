//! `keep`: gathers the files and the output that a game leaves.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use glob::{MatchOptions, Pattern};
use uphill_game::KeptFile;
use uphill_study::{Entry, Mistake, tidy_path};

use super::scratch::Scratch;
use super::stamp::Stamp;

/// What is kept of one game. Each of the two streams may take a quarter of it.
const MOST_BYTES: usize = 64 << 20;
const MOST_FILES: usize = 1000;

/// The names that stand for a process's output.
const STREAMS: [&str; 2] = ["stdout", "stderr"];

/// Lists what was cut short or left out.
const CUT_FILE: &str = "CUT.txt";

#[derive(Debug, Default)]
pub struct Keep(Vec<Pattern>);

/// The start of a process's output and errors, as far as they are to be kept.
#[derive(Default)]
pub struct Streams([Option<Vec<u8>>; 2]);

/// Remembers what earlier games of a long-lived process have left.
#[derive(Default)]
pub struct Collector(BTreeMap<PathBuf, Stamp>);

impl Keep {
    pub fn read(entry: &Entry) -> Result<Self, Mistake> {
        let pattern = |item: &Entry| {
            let path = tidy_path(Path::new(item.text()?));
            let is_inside = path.components().all(|part| matches!(part, Component::Normal(_)));
            if !is_inside || path.file_name().is_none() {
                return Err(item.expected("a name or a glob within the folder that games start in"));
            }
            Pattern::new(&path.to_string_lossy())
                .map_err(|why| item.bad_value(format_args!("this is no glob: {}", why.msg)))
        };
        entry.list(pattern).map(Self)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn texts(&self) -> Vec<&str> {
        self.0.iter().map(Pattern::as_str).collect()
    }

    pub fn streams(&self) -> Streams {
        Streams(STREAMS.map(|name| self.texts().contains(&name).then(Vec::new)))
    }

    /// Whether it names this file, or a folder that has it.
    fn matches(&self, name: &Path) -> bool {
        let options = MatchOptions {
            require_literal_separator: true,
            require_literal_leading_dot: true,
            case_sensitive: true,
        };
        let mut paths = name.ancestors().filter(|path| path.file_name().is_some());
        paths.any(|path| self.0.iter().any(|pattern| pattern.matches_path_with(path, options)))
    }
}

impl Streams {
    /// `stream` is 0 for the output, and 1 for the errors.
    pub fn feed(&mut self, stream: usize, bytes: &[u8]) {
        if let Some(kept) = &mut self.0[stream] {
            // One byte more shows that there was more.
            let room = MOST_BYTES / 4 + 1 - kept.len();
            kept.extend(&bytes[..bytes.len().min(room)]);
        }
    }

    /// What there has been so far, after which it begins anew.
    pub fn take(&mut self) -> Self {
        Self(self.0.each_mut().map(|kept| kept.as_mut().map(std::mem::take)))
    }
}

impl Collector {
    /// The streams, and the files that are new or changed. The smallest come first, so that one huge
    /// file does not crowd out the rest.
    pub fn collect(&mut self, keep: &Keep, scratch: &Scratch, streams: Streams) -> Vec<KeptFile> {
        if keep.is_empty() {
            return Vec::new();
        }
        let (mut files, mut cut, mut room) = (Vec::new(), Vec::new(), MOST_BYTES);
        for (name, bytes) in STREAMS.into_iter().zip(streams.0) {
            let Some(mut bytes) = bytes else { continue };
            if bytes.len() > MOST_BYTES / 4 {
                bytes.pop();
                cut.push(name.to_owned());
            }
            room -= bytes.len();
            files.push(KeptFile { name: name.to_owned(), bytes });
        }
        for (length, name) in self.changed(keep, scratch) {
            let path = scratch.work.join(&name);
            let (mut bytes, mut is_whole) = (Vec::new(), false);
            let top = name.split('/').next().unwrap_or_default();
            let is_free = files.iter().all(|file| file.name != top) && top != CUT_FILE;
            if let Ok(file) = File::open(&path) {
                if files.len() < MOST_FILES && is_free && room > 0 {
                    let read = (&file).take(room as u64).read_to_end(&mut bytes);
                    is_whole = read.is_ok() && length <= room as u64;
                    room -= bytes.len();
                    files.push(KeptFile { name: name.clone(), bytes });
                }
                self.0.extend(Stamp::backdate(&file).map(|stamp| (path, stamp)));
            }
            if !is_whole {
                cut.push(name);
            }
        }
        if !cut.is_empty() {
            let text = format!(
                "A game may keep {} MiB in {MOST_FILES} files. These were cut short or left out:\n{}\n",
                MOST_BYTES >> 20,
                cut[..cut.len().min(MOST_FILES)].join("\n")
            );
            files.push(KeptFile { name: CUT_FILE.to_owned(), bytes: text.into_bytes() });
        }
        files
    }

    /// Each one's length and name, in order. Links are not followed.
    fn changed(&self, keep: &Keep, scratch: &Scratch) -> Vec<(u64, String)> {
        let (mut found, mut unread) = (Vec::new(), vec![PathBuf::new()]);
        while let Some(dir) = unread.pop() {
            for entry in fs::read_dir(scratch.work.join(&dir)).into_iter().flatten().flatten() {
                let (name, Ok(kind)) = (dir.join(entry.file_name()), entry.file_type()) else {
                    continue;
                };
                if kind.is_dir() {
                    unread.push(name);
                } else if kind.is_file()
                    && keep.matches(&name)
                    && let Ok(stamp) = entry.metadata().map(Stamp::from)
                    && !scratch.is_untouched(&entry.path(), stamp)
                    && self.0.get(&entry.path()) != Some(&stamp)
                {
                    found.push((stamp.length, name.to_string_lossy().into_owned()));
                }
            }
        }
        found.sort();
        found
    }
}
