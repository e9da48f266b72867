//! Opens the journal, and holds its one running transaction.

use std::cell::Cell;
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OptionalExtension, Params, Row};
use uphill_game::Schema;
use uphill_proto::wire;

use crate::names::Names;
use crate::{Error, Result, migrations};

/// The format that journals are written in. Those from format 2 on are migrated to it.
pub const FORMAT_VERSION: u32 = migrations::NEWEST_FORMAT;

/// Long enough for `uphill status` to glance at a stopped study, or a killed coordinator to die.
const LOCK_PATIENCE: Duration = Duration::from_secs(2);
const LOCK_RETRY: Duration = Duration::from_millis(20);

/// An open journal. Its file is locked until it is dropped, and what is not
/// [committed](Self::commit) by then is lost.
pub struct Journal {
    db: Connection,
    pub(crate) names: Names,
    /// Whether anything has been kept from earlier code, once that has been looked up.
    pub(crate) has_earlier: Cell<Option<bool>>,
}

impl Journal {
    /// Opens or creates the file. One in an older format is migrated, for good at the first commit.
    /// `find_schema` gives today's schema of a game by its name, which a migration may need.
    pub fn open(path: &Path, find_schema: &dyn Fn(&str) -> Option<Schema>) -> Result<Self> {
        Self::lock(path)?.brought_up_to_date(find_schema)
    }

    /// A journal that no file holds.
    pub fn in_memory() -> Result<Self> {
        Self::begin(Connection::open_in_memory()?)?.brought_up_to_date(&|_| None)
    }

    /// How far the study in the file has come, in whichever format that is.
    pub fn read_progress(path: &Path) -> Result<wire::Progress> {
        let journal = Self::lock(path)?;
        match journal.format()? {
            0 => Ok(wire::Progress::default()),
            format => migrations::check(format).and_then(|()| journal.progress()),
        }
    }

    fn lock(path: &Path) -> Result<Self> {
        // SQLite's own waiting keeps a shared lock meanwhile, so two who wait would block each other.
        let began = Instant::now();
        loop {
            match Self::begin(Connection::open(path)?) {
                Err(Error::Locked) if began.elapsed() < LOCK_PATIENCE => thread::sleep(LOCK_RETRY),
                opened => return opened,
            }
        }
    }

    fn begin(db: Connection) -> Result<Self> {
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
        Ok(Self { db, has_earlier: Cell::default(), names: Names::default() })
    }

    /// It is 0 for a file that is empty.
    fn format(&self) -> Result<u32> {
        Ok(self.db.pragma_query_value(None, "user_version", |row| row.get(0))?)
    }

    fn brought_up_to_date(self, find_schema: migrations::FindSchema) -> Result<Self> {
        match self.format()? {
            0 => {
                self.db.execute_batch(include_str!("schema.sql"))?;
                self.db.pragma_update(None, "user_version", FORMAT_VERSION)?;
            }
            format => migrations::migrate(&self.db, format, find_schema)?,
        }
        Ok(self)
    }

    /// Makes all that was written since the last commit survive a crash.
    pub fn commit(&self) -> Result<()> {
        Ok(self.db.execute_batch("COMMIT; BEGIN")?)
    }

    /// Forgets all that was written since the last commit, as a crash would.
    pub fn roll_back(&self) -> Result<()> {
        Ok(self.db.execute_batch("ROLLBACK; BEGIN")?)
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
