//! A run folder: takes it for a study, refuses it to any other, and finishes it.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use prost::Message;
use tokio_util::sync::CancellationToken;
use uphill_proto::wire::{Phase, Progress};
use uphill_proto::{Ticket, write_private};
use uphill_store::{Journal, Note};
use uphill_study::{Catalog, Change, Plan, TableFile, Weight};
use uphill_tables::Table;

use crate::copies::Copies;
use crate::identity::Identity;
use crate::{Error, Ledger, Result, export, probes};

pub const STUDY_FILE: &str = "study.toml";
const STATE_DIR: &str = ".state";
const JOURNAL_FILE: &str = "journal.sqlite";
const PARTIAL_DIR: &str = "partial";

/// A folder that is locked for one study, until this is dropped.
pub struct Folder {
    pub(crate) dir: PathBuf,
    pub(crate) ledger: Ledger,
}

/// What others make from the tables, which goes when the tables do.
pub struct Reports {
    /// A new study refuses a folder that has any of these.
    pub names: &'static [&'static str],
    /// Removes them from a folder, with whatever belongs to them.
    pub remove: fn(&Path) -> io::Result<()>,
}

/// A folder whose coordinator is not running.
pub struct Stopped {
    dir: PathBuf,
    journal: Journal,
}

impl Folder {
    /// Starts a study in `dir`, or resumes or grows the one that is there.
    pub fn open(dir: &Path, plan: Plan, reports: &Reports) -> Result<Self> {
        Self::open_accepting(dir, plan, reports, false)
    }

    /// Likewise, but with `changes` a changed simulator goes on from the old one's games.
    pub fn open_accepting(
        dir: &Path,
        plan: Plan,
        reports: &Reports,
        changes: bool,
    ) -> Result<Self> {
        let tables = Table::POSSIBLE.map(Table::file_name);
        let results = || tables.iter().chain(reports.names).map(|name| dir.join(name));
        let refuse_strangers = || {
            let mut ours =
                results().chain([STUDY_FILE, Ticket::FILE_NAME].map(|name| dir.join(name)));
            ours.find(|path| path.exists()).map_or(Ok(()), |path| Err(Error::InTheWay(path)))
        };
        let state = dir.join(STATE_DIR);
        if dir.is_file() {
            return Err(Error::InTheWay(dir.to_owned()));
        } else if !state.join(JOURNAL_FILE).exists() {
            refuse_strangers()?;
        }
        fs::create_dir_all(&state).map_err(Error::file(dir))?;
        let journal = Journal::open(&state.join(JOURNAL_FILE))?;
        let folder = Self { dir: dir.to_owned(), ledger: Ledger::new(plan, journal)? };
        let Ledger { plan, journal, .. } = &folder.ledger;

        match text_note(journal, Note::Study)? {
            None => refuse_strangers()?,
            Some(earlier) if !folder.goes_on_from(&earlier, changes)? => {}
            Some(_) => {
                // The smaller study's results go first, so that no crash leaves them as the new one's.
                for dir in [dir, &dir.join(PARTIAL_DIR)] {
                    (reports.remove)(dir).map_err(Error::file(dir))?;
                    tables.iter().try_for_each(|name| remove(&dir.join(name)))?;
                }
                journal.set_note(Note::Progress, &[])?;
                if let Some(program) = plan.game.program() {
                    journal.forget_hosted()?;
                    journal.rescore_forfeits(|seed| program.forfeit(seed))?;
                }
            }
        }
        Copies::make(dir, &plan.files)?;
        let study = plan.to_toml();
        journal.set_note(Note::Study, study.as_bytes())?;
        journal.set_note(Note::Versions, plan.versions().join("\n").as_bytes())?;
        journal.commit()?;

        uphill_tables::sweep(dir, &[&[STUDY_FILE, Ticket::FILE_NAME], reports.names].concat())?;
        uphill_tables::sweep(&state, &[Identity::FILE_NAME])?;
        if let Some(TableFile { path, sheet: Some(sheet) }) = &plan.searches.table {
            uphill_tables::sweep(dir, &[path])?;
            if !dir.join(path).exists() {
                sheet.write(&dir.join(path))?;
            }
        }
        let path = dir.join(STUDY_FILE);
        uphill_tables::write_whole(&path, |file| file.write_all(study.as_bytes()))
            .map_err(Error::file(&path))?;
        Ok(folder)
    }

    /// Whether the plan differs from the folder's study. It may only in ways that keep the finished
    /// games good: any other difference is an error, in code too.
    fn goes_on_from(&self, earlier: &str, accept: bool) -> Result<bool> {
        let Ledger { plan, journal, .. } = &self.ledger;
        let other = |differences| Error::OtherStudy { dir: self.dir.clone(), differences };
        let earlier =
            Plan::parse(earlier, &self.dir.join(STUDY_FILE).to_string_lossy(), &plan.catalog)
                .map_err(|why| other(vec![format!("its study does not suit this game: {why}")]))?;
        let changes = plan.changes_from(&earlier);
        let of =
            |weight| changes.iter().filter(move |it| it.weight == weight).map(Change::to_string);
        let (mut differences, edits): (Vec<_>, Vec<_>) =
            (of(Weight::Study).collect(), of(Weight::Simulator).collect());

        let (were, are) =
            (text_note(journal, Note::Versions)?.unwrap_or_default(), earlier.versions());
        let versions = were.lines().zip(&are).filter(|(was, now)| was != now);
        differences
            .extend(versions.map(|(was, now)| format!("it was run with {was}, and this is {now}")));
        if !differences.is_empty() {
            return Err(other(differences));
        }
        let replayed = if edits.is_empty() {
            probes::changed_code(&self.ledger, self.is_played()?)?
        } else {
            None
        };
        let differences: Vec<_> = edits.into_iter().chain(replayed).collect();
        if !differences.is_empty() {
            match (plan.terms(), accept) {
                (None, _) => return Err(other(differences)),
                (_, false) => {
                    return Err(Error::OtherSimulator { dir: self.dir.clone(), differences });
                }
                (_, true) => self.accept(&differences)?,
            }
        }
        of(Weight::Free).for_each(|change| tracing::info!("growing the study: {change}"));
        Ok(!changes.is_empty() || !differences.is_empty())
    }

    /// Keeps the games of an earlier simulator, and notes that for the summary.
    fn accept(&self, differences: &[String]) -> Result<()> {
        const LISTED: usize = 5;
        let (journal, mut notes) = (&self.ledger.journal, self.ledger.accepted_changes()?);
        let kept = journal.keep_as_earlier()?;
        let more = if differences.len() > LISTED { ", and more" } else { "" };
        let listed = differences[..differences.len().min(LISTED)].join("; ").replace('\n', " ");
        if kept > 0 {
            notes.push(format!("{kept} games were kept from before this change: {listed}{more}"));
        }
        Ok(journal.set_note(Note::Accepted, notes.join("\n").as_bytes())?)
    }

    /// Whether every game has been played and checked.
    pub fn is_played(&self) -> Result<bool> {
        Ok(progress(&self.ledger.journal)?.phase() >= Phase::Tables)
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

        let journal = &self.ledger.journal;
        let mut progress = progress(journal)?;
        let missing = self
            .ledger
            .plan
            .layout()
            .tables()
            .iter()
            .any(|table| !self.dir.join(table.file_name()).exists());
        if missing || progress.phase() != Phase::Done {
            export(&self.ledger, &self.dir, false, stop)?;
            progress.set_phase(Phase::Done);
            journal.set_note(Note::Progress, &progress.encode_to_vec())?;
            journal.commit()?;
        }
        Ok(())
    }
}

impl Stopped {
    /// Fails with [`uphill_store::Error::Locked`] while a coordinator runs there.
    pub fn open(dir: &Path) -> Result<Self> {
        let path = dir.join(STATE_DIR).join(JOURNAL_FILE);
        if !path.exists() {
            return Err(Error::NoStudy(dir.to_owned()));
        }
        Ok(Self { dir: dir.to_owned(), journal: Journal::open(&path)? })
    }

    pub fn progress(&self) -> Result<Progress> {
        progress(&self.journal)
    }

    /// Writes what there is as tables marked partial, and gives the folder that they are in.
    pub fn export_partial(self, catalog: &Catalog) -> Result<PathBuf> {
        let study = text_note(&self.journal, Note::Study)?;
        let study = study.ok_or_else(|| Error::NoStudy(self.dir.clone()))?;
        let plan = Plan::parse(&study, STUDY_FILE, catalog)
            .and_then(|mut plan| plan.read_table(&self.dir).map(|()| plan));
        let plan = plan.map_err(|why| Error::OtherStudy {
            dir: self.dir.clone(),
            differences: vec![why.to_string()],
        })?;
        let dir = self.dir.join(PARTIAL_DIR);
        fs::create_dir_all(&dir).map_err(Error::file(&dir))?;
        uphill_tables::sweep(&dir, &[])?;
        export(&Ledger::new(plan, self.journal)?, &dir, true, &CancellationToken::new())?;
        Ok(dir)
    }
}

fn text_note(journal: &Journal, note: Note) -> Result<Option<String>> {
    Ok(journal.note(note)?.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
}

fn progress(journal: &Journal) -> Result<Progress> {
    let note = journal.note(Note::Progress)?.unwrap_or_default();
    Ok(Progress::decode(&*note).map_err(uphill_store::Error::from)?)
}

fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() != ErrorKind::NotFound => Err(Error::file(path)(cause)),
        _ => Ok(()),
    }
}
