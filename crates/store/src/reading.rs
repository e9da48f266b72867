//! Ways to read a journal that never write to it, and take no lock that could stop its owner.

use std::fmt::Write;
use std::path::Path;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};
use uphill_game::Schema;
use uphill_proto::wire;

use crate::files::{copy_files, log_of, scratch_in};
use crate::{FORMAT_VERSION, Journal, Result, TableChecksums, integrity, migrations};

/// What a journal in any format says of its study, which takes no time to read.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overview {
    /// The text of the study, unless none has begun.
    pub study: Option<String>,
    /// How far it has come.
    pub progress: wire::Progress,
    /// The tables that were last written from it.
    pub tables: TableChecksums,
}

impl Journal {
    /// A private copy of the journal as it was at its last commit, which may be that of a running
    /// study. It can be migrated, salvaged and written to, and goes when it is dropped.
    pub fn snapshot(path: &Path, find_schema: &dyn Fn(&str) -> Option<Schema>) -> Result<Self> {
        let scratch = scratch_in(&std::env::temp_dir())?;
        let copy = scratch.path().join("journal.sqlite");
        copy_files(path, &copy)?;
        let (mut journal, salvage) = Self::open_or_salvage(&copy, find_schema)?;
        if let Some((why, _)) = salvage {
            tracing::warn!(
                "the journal is damaged ({why}), so only its sound games are read: run the study \
                 again to mend it"
            );
        }
        journal.scratch = Some(scratch);
        Ok(journal)
    }

    /// Reads the notes in place. While the study runs, that can fail as if for damage.
    pub fn overview(path: &Path) -> Result<Overview> {
        // Without a log SQLite would make one, unless it is told that the file cannot change.
        let mode = if log_of(path).exists() { "vfs=unix-none" } else { "immutable=1" };
        let mut uri = "file:".to_owned();
        for byte in path.as_os_str().as_encoded_bytes() {
            let _ = write!(uri, "%{byte:02x}");
        }
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        if path.metadata()?.len() == 0 {
            // SQLite would delete the log of an empty file.
            return Ok(Overview::default());
        }
        let db = Connection::open_with_flags(format!("{uri}?{mode}"), flags)?;
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        db.execute_batch("PRAGMA locking_mode = EXCLUSIVE")?;
        integrity::register_checksum(&db)?;
        let journal = Self::on(db);
        match journal.format()? {
            0 => return Ok(Overview::default()),
            FORMAT_VERSION => journal.check_notes()?,
            format => migrations::check(format)?,
        }
        Ok(Overview {
            study: journal.text_note("study")?,
            progress: journal.progress()?,
            tables: journal.table_checksums()?,
        })
    }
}
