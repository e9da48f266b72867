//! A run folder: takes it for a study, refuses it to any other, and finishes it.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use tokio_util::sync::CancellationToken;
use uphill_proto::wire::{Phase, Progress};
use uphill_proto::{Ticket, write_private};
use uphill_store::Journal;
use uphill_study::{Catalog, CatalogEntry, Plan, Study};
use uphill_tables::{Problem, Table, Tables};

use crate::copies::FileCopies;
use crate::export::export;
use crate::identity::Identity;
use crate::kept::KeptFiles;
use crate::resume::{Resumption, keep_defaults};
use crate::{Error, LoadedStudy, Result, StudyStore};

/// The name, in a run's folder, of the study as it is run.
pub const STUDY_FILE: &str = "study.toml";
const STATE_DIR: &str = ".state";
const JOURNAL_FILE: &str = "journal.sqlite";
const PARTIAL_DIR: &str = "partial";

/// A folder that is locked for one study, until this is dropped.
pub struct Folder {
    pub(crate) dir: PathBuf,
    pub(crate) store: StudyStore,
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
    /// Removes those from a folder, with whatever belongs to them, when its tables go.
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
        let journal = open_journal(&path, catalog)?;

        let mut store = match journal.study()? {
            None => {
                let study = loaded.map_or_else(load, Ok)?;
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
                // The old results go first, so that no crash leaves them as the new study's.
                if resumption.has_changed() {
                    remove_results(dir, options)?;
                    remove_results(&dir.join(PARTIAL_DIR), options)?;
                }
                FileCopies::make(dir, &resumption.plan().files)?;
                resumption.apply()?
            }
        };
        (store.kept, store.accepts_changes) = (Some(KeptFiles::new(dir)), options.accept_changes);
        let folder = Self { dir: dir.to_owned(), store };
        folder.write_inputs(options)?;
        Ok(folder)
    }

    /// Writes the study and its table beside the results, and clears away what a crash has left.
    fn write_inputs(&self, options: &OpenOptions) -> Result<()> {
        let dir = &self.dir;
        uphill_tables::sweep(dir, &[&[STUDY_FILE, Ticket::FILE_NAME], options.reports].concat())?;
        uphill_tables::sweep(&self.state_dir(), &[Identity::FILE_NAME])?;
        if let (Some(name), Some(sheet)) = (&self.plan().study.search.table, &self.store.sheet) {
            uphill_tables::sweep(dir, &[name])?;
            if !dir.join(name).exists() {
                sheet.write(&dir.join(name))?;
            }
        }
        let (path, text) = (dir.join(STUDY_FILE), self.store.study_text()?);
        let written = if self.plan().has_private_options() {
            write_private(&path, &text)
        } else {
            uphill_tables::write_whole(&path, |file| file.write_all(text.as_bytes()))
        };
        written.map_err(Error::file(&path))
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
        let path = self.dir.join(Ticket::FILE_NAME);
        write_private(&path, &ticket.to_toml()).map_err(Error::file(&path))
    }

    /// For a study that [is played](Self::is_played): destroys its secrets, and writes the tables
    /// unless they are there.
    pub fn finish(&self, stop: &CancellationToken) -> Result<()> {
        self.write_ticket(&Ticket::Done)?;
        remove(&self.state_dir().join(Identity::FILE_NAME))?;

        let journal = &self.store.journal;
        let mut progress = journal.progress()?;
        // The tables say which there should be, as an earlier release wrote fewer.
        let opened = Tables::open(&self.dir);
        let is_one_missing = opened.is_err_and(|error| matches!(error.problem, Problem::Missing));
        if is_one_missing || progress.phase() != Phase::Done {
            tracing::debug!("writing the tables");
            export(&self.store, &self.dir, false, stop)?;
            progress.set_phase(Phase::Done);
            journal.set_progress(&progress)?;
            journal.commit()?;
        }
        Ok(())
    }
}

/// How far the study in `dir` has come. It fails while a coordinator [holds](Error::is_locked) it.
pub fn stopped_progress(dir: &Path) -> Result<Progress> {
    Ok(Journal::read_progress(&existing_journal(dir)?)?)
}

/// Writes what there is of the stopped study in `dir` as tables marked partial. It gives the folder
/// that they are in, and the study's plan.
pub fn export_partial(dir: &Path, catalog: &Catalog) -> Result<(PathBuf, Plan)> {
    let journal = open_journal(&existing_journal(dir)?, catalog)?;
    let stored = journal.study()?.ok_or_else(|| Error::NoStudy(dir.to_owned()))?;
    let study = Study::parse_at(&stored.text, &dir.join(STUDY_FILE))?;
    let study = LoadedStudy::unvetted(&study, catalog)?;
    let (mut store, partial) = (StudyStore::new(study, journal)?, dir.join(PARTIAL_DIR));
    store.kept = Some(KeptFiles::new(dir));
    fs::create_dir_all(&partial).map_err(Error::file(&partial))?;
    uphill_tables::sweep(&partial, &[])?;
    export(&store, &partial, true, &CancellationToken::new())?;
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

fn journal_path(dir: &Path) -> PathBuf {
    dir.join(STATE_DIR).join(JOURNAL_FILE)
}

fn existing_journal(dir: &Path) -> Result<PathBuf> {
    let path = journal_path(dir);
    if path.exists() { Ok(path) } else { Err(Error::NoStudy(dir.to_owned())) }
}

fn open_journal(path: &Path, catalog: &Catalog) -> Result<Journal> {
    let find_schema = |name: &str| match catalog.find(name) {
        Ok(CatalogEntry::Game(game)) => Some(game.schema().clone()),
        _ => None,
    };
    Ok(Journal::open(path, &find_schema)?)
}

fn refuse_foreign_files(dir: &Path, options: &OpenOptions) -> Result<()> {
    let tables = Table::POSSIBLE.map(Table::file_name);
    for name in tables.iter().chain(options.reports).chain(&[STUDY_FILE, Ticket::FILE_NAME]) {
        if dir.join(name).exists() {
            return Err(Error::InTheWay(dir.join(name)));
        }
    }
    Ok(())
}

fn remove_results(dir: &Path, options: &OpenOptions) -> Result<()> {
    (options.remove_reports)(dir).map_err(Error::file(dir))?;
    Table::POSSIBLE.iter().try_for_each(|table| remove(&dir.join(table.file_name())))
}

fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() != ErrorKind::NotFound => Err(Error::file(path)(cause)),
        _ => Ok(()),
    }
}
