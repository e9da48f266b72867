//! Opens the journal, holds its one running transaction, and keeps a few notes about the study.

use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OptionalExtension, Params, Row};

use crate::{Error, Result};

const FORMAT_VERSION: u32 = 2;

/// Long enough for `uphill status` to glance at a stopped study, or a killed coordinator to die.
const LOCK_PATIENCE: Duration = Duration::from_secs(2);
const LOCK_RETRY: Duration = Duration::from_millis(20);

pub struct Journal {
    db: Connection,
}

/// A fact about the whole study.
#[derive(Clone, Copy, Debug)]
pub enum Note {
    /// The text of `study.toml`.
    Study,
    /// The versions of the rules, the seeds and the methods.
    Versions,
    /// The last `Progress` message.
    Progress,
    /// The changes to its simulator that the user accepted, one on each line.
    Accepted,
}

impl Note {
    fn name(self) -> &'static str {
        match self {
            Self::Study => "study",
            Self::Versions => "versions",
            Self::Progress => "progress",
            Self::Accepted => "accepted",
        }
    }
}

impl Journal {
    /// Opens or creates the file, and locks it until the journal is dropped.
    pub fn open(path: &Path) -> Result<Self> {
        // SQLite's own waiting keeps a shared lock meanwhile, so two who wait would block each other.
        let began = Instant::now();
        loop {
            match Self::prepare(Connection::open(path)?) {
                Err(Error::Locked) if began.elapsed() < LOCK_PATIENCE => thread::sleep(LOCK_RETRY),
                opened => return opened,
            }
        }
    }

    pub fn in_memory() -> Result<Self> {
        Self::prepare(Connection::open_in_memory()?)
    }

    fn prepare(db: Connection) -> Result<Self> {
        db.busy_timeout(Duration::ZERO)?;
        // Without this, a query over a range is planned anew for each value that is bound to it.
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        db.set_prepared_statement_cache_capacity(32);
        // In exclusive mode a write-ahead log needs no shared memory, so it works on NFS.
        db.execute_batch(
            "PRAGMA locking_mode = EXCLUSIVE;
             PRAGMA journal_mode = WAL;
             PRAGMA synchronous = FULL;
             PRAGMA fullfsync = ON;
             PRAGMA temp_store = MEMORY;
             PRAGMA cache_size = -8000;
             PRAGMA wal_autocheckpoint = 4000;
             BEGIN EXCLUSIVE;",
        )?;
        match db.pragma_query_value(None, "user_version", |row| row.get(0))? {
            0 => {
                db.execute_batch(include_str!("schema.sql"))?;
                db.pragma_update(None, "user_version", FORMAT_VERSION)?;
            }
            FORMAT_VERSION => {}
            other => return Err(Error::OtherFormat(other)),
        }
        Ok(Self { db })
    }

    /// Makes all that was written since the last commit survive a crash.
    pub fn commit(&self) -> Result<()> {
        Ok(self.db.execute_batch("COMMIT; BEGIN")?)
    }

    /// Forgets all that was written since the last commit, as a crash would.
    pub fn roll_back(&self) -> Result<()> {
        Ok(self.db.execute_batch("ROLLBACK; BEGIN")?)
    }

    pub fn note(&self, note: Note) -> Result<Option<Vec<u8>>> {
        self.one("SELECT value FROM notes WHERE name = ?", [note.name()], |row| row.get(0))
    }

    pub fn set_note(&self, note: Note, value: &[u8]) -> Result<()> {
        self.execute("REPLACE INTO notes VALUES (?, ?)", (note.name(), value)).map(drop)
    }

    /// Runs a statement, and gives the id of the row that it inserted, if it did.
    pub(crate) fn execute(&self, sql: &str, params: impl Params) -> Result<Option<i64>> {
        let changed = self.db.prepare_cached(sql)?.execute(params)?;
        Ok((changed > 0).then(|| self.db.last_insert_rowid()))
    }

    pub(crate) fn one<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.db.prepare_cached(sql)?.query_row(params, read).optional()?)
    }

    pub(crate) fn all<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self.db.prepare_cached(sql)?.query_map(params, read)?.collect::<Result<_, _>>()?)
    }
}
