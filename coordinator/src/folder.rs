//! A run folder: takes it for a study, refuses it to any other, and finishes it.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use tokio_util::sync::CancellationToken;
use uphill_game::Schema;
use uphill_proto::wire::{Phase, Progress};
use uphill_proto::{Ticket, write_private};
use uphill_store::{Journal, TableChecksums};
use uphill_study::{Catalog, CatalogEntry, Plan, Study};
use uphill_tables::Problem;

use crate::copies::FileCopies;
use crate::export::export;
use crate::identity::Identity;
use crate::kept::KeptFiles;
use crate::owner::{Ownership, refuse_if_running};
use crate::resume::{Resumption, keep_defaults};
use crate::staging::{Staging, sweep};
use crate::{Error, LoadedStudy, Result, StudyStore, results};

/// The name, in a run's folder, of the study as it is run.
pub const STUDY_FILE: &str = "study.toml";
const STATE_DIR: &str = ".state";
const JOURNAL_FILE: &str = "journal.sqlite";
const PARTIAL_DIR: &str = "partial";

/// A folder that belongs to one study, until this is dropped.
pub struct Folder {
    pub(crate) dir: PathBuf,
    pub(crate) store: StudyStore,
    pub(crate) remove_reports: fn(&Path) -> io::Result<()>,
    /// It is given up last, once the journal is closed.
    pub(crate) owner: Ownership,
}

/// How to take a folder.
#[derive(Clone)]
pub struct OpenOptions {
    /// Once it is cancelled, a folder that holds a study is left as it is.
    pub stop: CancellationToken,
    /// Whether a changed simulator may go on from the old one's games.
    pub accept_changes: bool,
    /// The files that others make from the tables. A new study refuses a folder that has any.
    pub reports: &'static [&'static str],
    /// Removes those from a folder, with whatever belongs to them, when its tables are replaced.
    pub remove_reports: fn(&Path) -> io::Result<()>,
}

impl Default for OpenOptions {
    fn default() -> Self {
        Self {
            stop: CancellationToken::new(),
            accept_changes: false,
            reports: &[],
            remove_reports: |_| Ok(()),
        }
    }
}

impl Folder {
    /// Starts a study in `dir`, or resumes or grows the one that is there. If it fails for another
    /// study, for other code or for being told to stop, the folder is as it was.
    pub fn open(
        dir: &Path,
        study: &Study,
        catalog: &Catalog,
        options: &OpenOptions,
    ) -> Result<Self> {
        let path = journal_path(dir);
        // A mistake must leave no new folder behind. An old one has its say in how the study is read.
        let load = || LoadedStudy::new(study, catalog);
        let loaded = if path.exists() { None } else { Some(load()?) };
        if dir.is_file() {
            return Err(Error::InTheWay(dir.to_owned()));
        } else if !path.exists() {
            refuse_foreign_files(dir, options)?;
        }
        fs::create_dir_all(dir.join(STATE_DIR)).map_err(Error::file(dir))?;
        make_private(&dir.join(STATE_DIR))?;
        let owner = Ownership::take(dir, &dir.join(STATE_DIR), &options.stop)?;
        if owner.has_displaced && path.exists() {
            uphill_store::fence(&path)?;
        }
        owner.check()?;
        let journal = Journal::open(&path, &|name| find_schema(catalog, name))?;

        let mut store = match journal.study()? {
            None => {
                let study = loaded.map_or_else(load, Ok)?;
                owner.check()?;
                refuse_foreign_files(dir, options)?;
                FileCopies::make(dir, &study.plan.files)?;
                journal.set_fingerprints(study.plan.game.fingerprints())?;
                StudyStore::begin(study, journal)?
            }
            Some(stored) => {
                let (study, earlier) = keep_defaults(dir, study, catalog, stored)?;
                let resumption =
                    Resumption::check(dir, study, earlier, journal, options.accept_changes)?;
                // The check may play games, and its caller may have left meanwhile.
                if options.stop.is_cancelled() {
                    return Err(Error::Interrupted);
                }
                owner.check()?;
                FileCopies::make(dir, &resumption.plan().files)?;
                resumption.apply()?
            }
        };
        if store.journal.is_salvaged()? {
            // Such searches are driven again, which finds any games that they have lost.
            if store.plan.capabilities().stores_each_game() {
                store.journal.forget_searches()?;
            }
            store.journal.set_salvaged(false)?;
            store.journal.commit()?;
        }
        let kept = KeptFiles::new(dir);
        kept.set_aside_discarded(&store.journal)?;
        (store.kept, store.accepts_changes) = (Some(kept), options.accept_changes);
        let remove_reports = options.remove_reports;
        let folder = Self { dir: dir.to_owned(), store, remove_reports, owner };
        folder.write_inputs()?;
        Ok(folder)
    }

    /// Writes the study and what it reads beside the results, and clears away what a crash has left.
    pub(crate) fn write_inputs(&self) -> Result<()> {
        self.check()?;
        for dir in [&self.dir, &self.state_dir(), &self.dir.join(PARTIAL_DIR)] {
            sweep(dir);
        }
        let staging = self.staging(&self.dir)?;
        if let (Some(name), Some(sheet)) = (&self.plan().study.search.table, &self.store.sheet) {
            sheet.write(&staging.path().join(name))?;
            staging.publish(name)?;
        }
        for (name, bytes) in &*self.store.from_files {
            staging
                .put(name, |path| uphill_tables::write_whole(path, |file| file.write_all(bytes)))?;
        }
        let text = self.store.study_text()?;
        staging.put(STUDY_FILE, |path| {
            if self.plan().has_private_options() {
                write_private(path, &text)
            } else {
                uphill_tables::write_whole(path, |file| file.write_all(text.as_bytes()))
            }
        })
    }

    /// Fails if the folder has been removed, replaced or taken over since it was opened.
    pub fn check(&self) -> Result<()> {
        self.owner.check()
    }

    /// For files that are to be in `dir`, which is this folder or one within it.
    pub(crate) fn staging(&self, dir: &Path) -> Result<Staging> {
        self.check()?;
        let staging = Staging::new(dir)?;
        // Only now is it sure to have been made in our own folder.
        self.check()?;
        Ok(staging)
    }

    /// The plan that it runs, which keeps the defaults that the folder began with.
    pub fn plan(&self) -> &Plan {
        &self.store.plan
    }

    /// Whether every game has been played and checked.
    pub fn is_played(&self) -> Result<bool> {
        Ok(self.store.journal.progress()?.phase() >= Phase::Tables)
    }

    pub(crate) fn state_dir(&self) -> PathBuf {
        self.dir.join(STATE_DIR)
    }

    pub(crate) fn write_ticket(&self, ticket: &Ticket) -> Result<()> {
        let staging = self.staging(&self.dir)?;
        staging.put(Ticket::FILE_NAME, |path| write_private(path, &ticket.to_toml()))
    }

    /// For a study that [is played](Self::is_played): destroys its secrets, and writes the tables
    /// unless its own are there and whole.
    pub fn finish(&self, stop: &CancellationToken) -> Result<()> {
        self.write_ticket(&Ticket::Done)?;
        remove(&self.state_dir().join(Identity::FILE_NAME))?;
        if self.store.journal.progress()?.phase() == Phase::Done {
            match results::fault(&self.store, &self.dir)? {
                None => return Ok(()),
                Some(fault) if matches!(fault.problem, Problem::Missing) => {}
                Some(fault) => tracing::warn!("{fault}. The tables are rebuilt from the journal"),
            }
        }
        let written = self.write_tables(stop);
        // A folder that has gone is the cause of whatever else has failed.
        self.check()?;
        written
    }

    /// The old results stay until all the new tables are whole and on disk.
    fn write_tables(&self, stop: &CancellationToken) -> Result<()> {
        tracing::debug!("writing the tables");
        let (journal, staging) = (&self.store.journal, self.staging(&self.dir)?);
        journal.verify()?;
        export(&self.store, staging.path(), false, stop)?;

        self.check()?;
        let partial = self.dir.join(PARTIAL_DIR);
        for dir in [&self.dir, &partial] {
            (self.remove_reports)(dir).map_err(Error::file(dir))?;
        }
        results::remove_partial(&partial)?;
        let _only_if_empty = fs::remove_dir(partial);
        journal.set_table_checksums(&results::publish(&staging, &journal.table_checksums()?)?)?;
        let mut progress = journal.progress()?;
        progress.set_phase(Phase::Done);
        journal.set_progress(&progress)?;
        Ok(journal.commit()?)
    }
}

/// How far the study in `dir` has come. It fails while a coordinator [holds](Error::is_locked) it.
pub fn stopped_progress(dir: &Path) -> Result<Progress> {
    let path = existing_journal(dir)?;
    refuse_if_running(&dir.join(STATE_DIR))?;
    Ok(Journal::overview(&path)?.progress)
}

/// The study in `dir` as it was at its last commit, whether or not it is running. It reads a private
/// copy of the journal, so nothing that is done to the store reaches the folder.
pub fn read_store(dir: &Path, catalog: &Catalog) -> Result<StudyStore> {
    let journal = Journal::snapshot(&existing_journal(dir)?, &|name| find_schema(catalog, name))?;
    let stored = journal.study()?.ok_or_else(|| Error::NoStudy(dir.to_owned()))?;
    let study = Study::parse_at(&stored.text, &dir.join(STUDY_FILE))?;
    let mut store = StudyStore::new(LoadedStudy::unvetted(&study, catalog)?, journal)?;
    store.kept = Some(KeptFiles::new(dir));
    Ok(store)
}

/// The study in `dir` as it is run, with the folder's copies of its files.
pub fn stored_study(dir: &Path) -> Result<Study> {
    let text = Journal::overview(&existing_journal(dir)?)?.study;
    let text = text.ok_or_else(|| Error::NoStudy(dir.to_owned()))?;
    Ok(Study::parse_at(&text, &dir.join(STUDY_FILE))?)
}

/// Writes what there is of the study in `dir`, running or not, as tables marked partial. It gives the
/// folder that they are in, and the study's plan.
pub fn export_partial(dir: &Path, catalog: &Catalog) -> Result<(PathBuf, Plan)> {
    let (mut store, partial) = (read_store(dir, catalog)?, dir.join(PARTIAL_DIR));
    store.find_unfinished()?;
    fs::create_dir_all(&partial).map_err(Error::file(&partial))?;
    let staging = Staging::new(&partial)?;
    export(&store, staging.path(), true, &CancellationToken::new())?;
    results::publish(&staging, &TableChecksums::new())?;
    Ok((partial, store.plan))
}

/// The state holds the study's files and its whole command, either of which may have secrets.
fn make_private(dir: &Path) -> Result<()> {
    #[cfg(unix)]
    match fs::set_permissions(dir, std::os::unix::fs::PermissionsExt::from_mode(0o700)) {
        // It is another user's, or its file system has no modes.
        Err(cause)
            if matches!(cause.kind(), ErrorKind::PermissionDenied | ErrorKind::Unsupported) => {}
        result => result.map_err(Error::file(dir))?,
    }
    Ok(())
}

pub(crate) fn journal_path(dir: &Path) -> PathBuf {
    dir.join(STATE_DIR).join(JOURNAL_FILE)
}

fn existing_journal(dir: &Path) -> Result<PathBuf> {
    let path = journal_path(dir);
    if path.exists() { Ok(path) } else { Err(Error::NoStudy(dir.to_owned())) }
}

fn find_schema(catalog: &Catalog, name: &str) -> Option<Schema> {
    match catalog.find(name) {
        Ok(CatalogEntry::Game(game)) => Some(game.schema().clone()),
        _ => None,
    }
}

fn refuse_foreign_files(dir: &Path, options: &OpenOptions) -> Result<()> {
    let others = options.reports.iter().copied().chain([STUDY_FILE, Ticket::FILE_NAME]);
    for name in results::file_names().chain(others) {
        if dir.join(name).exists() {
            return Err(Error::InTheWay(dir.join(name)));
        }
    }
    Ok(())
}

fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() != ErrorKind::NotFound => Err(Error::file(path)(cause)),
        _ => Ok(()),
    }
}
