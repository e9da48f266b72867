//! Opens the journal, and holds its one running transaction.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OptionalExtension, Params, Row};
use tempfile::TempDir;
use uphill_game::Schema;

use crate::files::scratch_beside;
use crate::names::Names;
use crate::salvage::salvage;
use crate::{Error, Result, integrity, migrations};

/// The format that journals are written in. Those from format 2 on are migrated to it.
pub const FORMAT_VERSION: u32 = migrations::NEWEST_FORMAT;

/// Long enough for a killed coordinator to die.
const LOCK_PATIENCE: Duration = Duration::from_secs(2);
const LOCK_RETRY: Duration = Duration::from_millis(20);

/// An open journal. Its file is locked until it is dropped, and what is not
/// [committed](Self::commit) by then is lost.
pub struct Journal {
    pub(crate) db: Connection,
    pub(crate) names: Names,
    /// Whether anything has been kept from earlier code, once that has been looked up.
    pub(crate) has_earlier: Cell<Option<bool>>,
    /// Where a snapshot's files are. It must be dropped after `db`.
    pub(crate) scratch: Option<TempDir>,
}

impl Journal {
    /// Opens or creates the file, and checks all of it. One that is damaged is salvaged, and one in
    /// an older format is migrated, for good at the first commit. `find_schema` gives today's schema
    /// of a game by its name, which a migration may need.
    pub fn open(path: &Path, find_schema: &dyn Fn(&str) -> Option<Schema>) -> Result<Self> {
        let (journal, salvage) = Self::open_or_salvage(path, find_schema)?;
        if let Some((why, kept)) = salvage {
            tracing::warn!(
                "the journal was damaged ({why}). Its sound games are salvaged, and any others \
                 will be played again. The damaged file is kept as {}",
                kept.display()
            );
        }
        Ok(journal)
    }

    /// With the journal comes what was wrong with it and where that file is now, if it was damaged.
    pub(crate) fn open_or_salvage(
        path: &Path,
        find_schema: migrations::FindSchema,
    ) -> Result<(Self, Option<(String, PathBuf)>)> {
        let open = || Self::lock(path)?.brought_up_to_date(find_schema);
        let why = match open().map_err(Error::into_damage) {
            Err(Error::Damaged(why)) => why,
            opened => return Ok((opened?, None)),
        };
        match salvage(path).map_err(Error::into_damage) {
            Ok(kept) => Ok((open()?, Some((why, kept)))),
            Err(Error::Damaged(_)) => Err(Error::Ruined(why)),
            Err(error) => Err(error),
        }
    }

    /// A journal that no file holds.
    pub fn in_memory() -> Result<Self> {
        Self::begin(Connection::open_in_memory()?)?.brought_up_to_date(&|_| None)
    }

    /// Reads all of it, and fails if any is not as it was written.
    pub fn verify(&self) -> Result<()> {
        integrity::check(&self.db).map_err(Error::into_damage)
    }

    fn lock(path: &Path) -> Result<Self> {
        // SQLite's own waiting keeps a shared lock meanwhile, so two who wait would block each other.
        let began = Instant::now();
        loop {
            match Self::begin(Connection::open(path)?) {
                Err(Error::Locked) if began.elapsed() < LOCK_PATIENCE => thread::sleep(LOCK_RETRY),
                Err(Error::Locked) if !has_locks(path)? => return Err(Error::NoLocks),
                opened => return opened,
            }
        }
    }

    pub(crate) fn on(db: Connection) -> Self {
        Self { db, has_earlier: Cell::default(), names: Names::default(), scratch: None }
    }

    fn begin(db: Connection) -> Result<Self> {
        integrity::register_checksum(&db)?;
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
        Ok(Self::on(db))
    }

    /// It is 0 for a file that is empty.
    pub(crate) fn format(&self) -> Result<u32> {
        let number = |name| self.db.pragma_query_value(None, name, |row| row.get::<_, u32>(0));
        let (format, copy) = (number("user_version")?, number("application_id")?);
        if format != copy && format.max(copy) >= migrations::FIRST_CHECKED_FORMAT {
            return Err(Error::Damaged("its header gives two formats".into()));
        }
        Ok(format)
    }

    fn brought_up_to_date(self, find_schema: migrations::FindSchema) -> Result<Self> {
        match self.format()? {
            0 => {
                self.db.execute_batch(include_str!("schema.sql"))?;
                migrations::set_format(&self.db, FORMAT_VERSION)?;
            }
            FORMAT_VERSION => self.verify()?,
            format => {
                migrations::check(format)?;
                integrity::check_structure(&self.db)?;
                migrations::migrate(&self.db, format, find_schema)?;
            }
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

/// SQLite takes a file system's lack of locks for a lock that is held. Nobody holds a new file's.
fn has_locks(path: &Path) -> Result<bool> {
    let scratch = scratch_beside(path)?;
    let probe = Journal::begin(Connection::open(scratch.path().join("probe"))?);
    Ok(!matches!(probe, Err(Error::Locked)))
}
