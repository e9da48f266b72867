//! The files that games leave, in the run's folder: `kept/SETTINGS/SEED/NAME`.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use uphill_game::{Outcomes, Settings};
use uphill_proto::wire;
use uphill_store::Journal;

use crate::staging::set_aside;
use crate::{Error, Result};

/// The folder's name, and that of the column which leads there.
pub const KEPT: &str = "kept";

/// Once a run has kept this much, later games keep nothing.
const MOST_BYTES: u64 = 16 << 30;

pub struct KeptFiles {
    run: PathBuf,
}

/// Whether a worker's name for a file stays within its game's folder.
pub fn is_inside(name: &str) -> bool {
    let mut parts = Path::new(name).components();
    !name.is_empty() && !name.contains('\0') && parts.all(|it| matches!(it, Component::Normal(_)))
}

/// A game's folder, as a path from the run's.
fn folder(journal: &Journal, settings: &Settings, seed: u64) -> String {
    format!("{KEPT}/{}/{seed}", journal.name_of(settings))
}

impl KeptFiles {
    pub fn new(run: &Path) -> Self {
        Self { run: run.to_owned() }
    }

    pub fn are_any(&self) -> bool {
        self.run.join(KEPT).is_dir()
    }

    /// Adds part of a file, whose name [is inside](is_inside), to those of a game.
    pub fn add(&self, journal: &Journal, settings: &Settings, part: &wire::FilePart) -> Result<()> {
        let (dir, before) =
            (self.run.join(folder(journal, settings, part.seed)), journal.kept_bytes()?);
        if part.is_first {
            self.remove(journal, settings, part.seed)?;
        }
        // A game whose files have begun to come gets all of them.
        if before >= MOST_BYTES && !dir.exists() {
            return Ok(());
        }
        let path = dir.join(&part.name);
        let append = || {
            fs::create_dir_all(path.parent().unwrap_or(&dir))?;
            OpenOptions::new().create(true).append(true).open(&path)?.write_all(&part.bytes)
        };
        append().map_err(Error::file(&path))?;
        let after = before + part.bytes.len() as u64;
        if before < MOST_BYTES && after >= MOST_BYTES {
            let limit = MOST_BYTES >> 30;
            tracing::warn!(
                "{limit} GiB of files are kept, which is the limit: later games keep none"
            );
        }
        Ok(journal.set_kept_bytes(after)?)
    }

    /// Does away with the files of a try that does not count.
    pub fn remove(&self, journal: &Journal, settings: &Settings, seed: u64) -> Result<()> {
        let dir = self.run.join(folder(journal, settings, seed));
        match fs::remove_dir_all(&dir) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(Error::file(&dir)(cause)),
            _ => Ok(()),
        }
    }

    /// Sets aside the files of discarded games, so that they are not taken for their replacements'.
    pub fn set_aside_discarded(&self, journal: &Journal) -> Result<()> {
        if !self.are_any() {
            return Ok(());
        }
        journal.each_discarded(|batch| {
            for seed in batch.seed..batch.seed + batch.games.len() as u64 {
                if let Some(dir) = self.path(journal, &batch.settings, seed)
                    && !journal.stretch(&batch.settings, seed..seed + 1)?.stored
                {
                    set_aside(&dir).map_err(Error::file(&dir))?;
                }
            }
            Ok(())
        })
    }

    /// Adds the path of a game's files to its outcomes, if it has any.
    pub fn link(&self, journal: &Journal, settings: &Settings, seed: u64, game: &mut Outcomes) {
        if self.path(journal, settings, seed).is_some() {
            game.extra.insert(KEPT.into(), folder(journal, settings, seed).as_str().into());
        }
    }

    /// Where a game's files are, if it has any.
    pub fn path(&self, journal: &Journal, settings: &Settings, seed: u64) -> Option<PathBuf> {
        Some(self.run.join(folder(journal, settings, seed))).filter(|dir| dir.is_dir())
    }
}
