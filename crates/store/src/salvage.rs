//! Makes a new journal of the rows of a damaged one whose checksums hold.

use std::fs::{self, OpenOptions};
use std::io::{Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use rusqlite::types::ValueRef;
use rusqlite::{Connection, params_from_iter};
use uphill_proto::wire::Progress;

use crate::files::{copy_files, log_of, scratch_beside, sync_folder_of};
use crate::{Error, Journal, Result, integrity};

/// The tables whose rows are also in `spares`.
const SPARED: [&str; 4] = ["notes", "settings", "outcomes", "series"];

/// A table has ended when this many ids in a row cannot be looked up.
const MOST_MISSES: u32 = 20_000;

/// The parts of SQLite's header that are the same in every journal, each at its offset: the name,
/// the page size and the versions, and then the schema's format and the text's encoding.
const HEADER: [(u64, &[u8]); 2] = [
    (0, b"SQLite format 3\0\x10\x00\x02\x02\x00\x40\x20\x20"),
    (44, b"\0\0\0\x04\0\0\0\0\0\0\0\0\0\0\0\x01"),
];

/// What may have built on a lost row goes, and the usual walk makes it again from the games.
const MEND: &str = "
    DELETE FROM pieces WHERE origin = 'hosted' OR series NOT IN (SELECT id FROM series);
    DELETE FROM pieces WHERE id IN (
        SELECT id FROM (
            SELECT id, piece,
                   row_number() OVER (PARTITION BY series, start, budget ORDER BY piece) AS place
            FROM pieces)
        WHERE piece != place - 1);
    DELETE FROM audits
    WHERE piece NOT IN (SELECT id FROM pieces) AND piece IS NOT NULL
       OR batch NOT IN (SELECT id FROM batches) AND batch IS NOT NULL;
    INSERT OR IGNORE INTO workers (id, name)
    SELECT worker, 'unknown' FROM (SELECT worker FROM batches UNION SELECT worker FROM pieces)
    WHERE worker IS NOT NULL;";

/// Replaces the journal at `path`, and gives the path at which the damaged file is kept.
pub(crate) fn salvage(path: &Path) -> Result<PathBuf> {
    let scratch = scratch_beside(path)?;
    let [copy, rebuilt] = ["damaged", "rebuilt"].map(|name| scratch.path().join(name));
    copy_files(path, &copy)?;
    let journal = Journal::open(&rebuilt, &|_| None)?;
    copy_sound_rows(&open_damaged(&copy)?, &journal)?;
    journal.db.execute_batch(MEND)?;
    journal.forget_broken_searches()?;
    // What is left to play is found anew, but the clock and an early end stand.
    let Progress { seconds_spent, cut, earlier_cuts, .. } = journal.progress().unwrap_or_default();
    journal.set_progress(&Progress { seconds_spent, cut, earlier_cuts, ..Progress::default() })?;
    journal.set_salvaged(true)?;
    journal.commit()?;
    journal.db.execute_batch("COMMIT; PRAGMA wal_checkpoint(TRUNCATE)")?;
    drop(journal);

    let mut names = (1..).map(|number| path.with_extension(format!("damaged-{number}.sqlite")));
    let kept = names.find(|name| !name.exists()).expect("the names never end");
    copy_files(path, &kept)?;
    if log_of(path).exists() {
        fs::remove_file(log_of(path))?;
    }
    fs::rename(rebuilt, path)?;
    sync_folder_of(path)?;
    Ok(kept)
}

/// Opens a copy, once what every journal has in common is put right in it.
fn open_damaged(copy: &Path) -> Result<Connection> {
    let mut file = OpenOptions::new().write(true).open(copy)?;
    for (offset, bytes) in HEADER {
        file.seek(SeekFrom::Start(offset))?;
        file.write_all(bytes)?;
    }
    drop(file);
    let open = || {
        let db = Connection::open(copy)?;
        // This also makes SQLite put up with a file that is cut short.
        db.execute_batch("PRAGMA writable_schema = ON; PRAGMA locking_mode = EXCLUSIVE")?;
        integrity::register_checksum(&db)?;
        Ok::<_, Error>(db)
    };
    let (db, model) = (open()?, integrity::model()?);
    let mut select = model.prepare("SELECT type, name, tbl_name, sql FROM sqlite_schema")?;
    for entry in
        select.query_map([], |row| <(String, String, String, Option<String>)>::try_from(row))?
    {
        // Whatever cannot be put right shows as a table that cannot be read.
        let _ = db.execute(
            "UPDATE sqlite_schema SET type = ?1, name = ?2, tbl_name = ?3, sql = ?4
             WHERE (name = ?2 OR sql = ?4) AND (type, name, tbl_name, sql) IS NOT (?1, ?2, ?3, ?4)",
            entry?,
        );
    }
    drop(db);
    open()
}

fn copy_sound_rows(damaged: &Connection, journal: &Journal) -> Result<()> {
    let tables = integrity::tables(&journal.db)?;
    let put = |table: &str, cells: &[ValueRef]| {
        let Some((_, columns)) = tables.iter().find(|(name, _)| name == table) else {
            return Ok(());
        };
        let places = vec!["?"; columns.len()].join(", ");
        let cells = cells.iter().take(columns.len());
        let sql = format!("INSERT OR IGNORE INTO {table} VALUES ({places})");
        journal.execute(&sql, params_from_iter(cells)).map(drop)
    };
    let mut needs_spares = false;
    for (table, columns) in tables.iter().filter(|(table, _)| table != "spares") {
        let has_ids = columns[0] == "id";
        let is_whole = each_sound_row(damaged, table, has_ids, &|cells| put(table, cells))?;
        needs_spares |= !is_whole && SPARED.contains(&table.as_str());
    }
    let put_spare = |cells: &[ValueRef]| put(cells[0].as_str().unwrap_or_default(), &cells[1..]);
    let has_spares = each_sound_row(damaged, "spares", false, &put_spare)?;
    if needs_spares && !has_spares || journal.study()?.is_none() {
        return Err(Error::Damaged("it no longer says what its games were".into()));
    }
    Ok(())
}

/// Visits the sound rows, some of them twice, and says whether it met nothing else.
fn each_sound_row(
    db: &Connection,
    table: &str,
    has_ids: bool,
    visit: &dyn Fn(&[ValueRef]) -> Result<()>,
) -> Result<bool> {
    let mut scan = Scan { db, visit, last_id: 0, is_whole: true };
    let mut has_ended = scan.run(&format!("SELECT * FROM {table} NOT INDEXED"))?;
    // A broken page ends a scan, so the rows after it are reached by their ids.
    let mut misses = 0;
    while has_ids && !has_ended && misses < MOST_MISSES {
        let from = scan.last_id.saturating_add(1);
        scan.last_id = from;
        has_ended = scan.run(&format!("SELECT * FROM {table} WHERE id >= {from}"))?;
        misses = if scan.last_id == from { misses + 1 } else { 0 };
    }
    Ok(scan.is_whole)
}

struct Scan<'a> {
    db: &'a Connection,
    visit: &'a dyn Fn(&[ValueRef]) -> Result<()>,
    last_id: i64,
    is_whole: bool,
}

impl Scan<'_> {
    /// Visits a query's sound rows, and says whether it got to their end.
    fn run(&mut self, sql: &str) -> Result<bool> {
        match self.try_run(sql) {
            Err(Error::Damaged(_) | Error::Other(_)) => self.is_whole = false,
            ended => return ended.map(|()| true),
        }
        Ok(false)
    }

    fn try_run(&mut self, sql: &str) -> Result<()> {
        let mut select = self.db.prepare(sql)?;
        let width = select.column_count();
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            let mut cells: Vec<_> = (0..width).map(|place| row.get_ref_unwrap(place)).collect();
            let stored = cells.pop();
            if stored == Some(ValueRef::Integer(integrity::checksum(cells.iter().copied()))) {
                (self.visit)(&cells)?;
                self.last_id = self.last_id.max(cells[0].as_i64().unwrap_or(0));
            } else {
                self.is_whole = false;
            }
        }
        Ok(())
    }
}

impl Journal {
    /// Forgets the summary of each search that has lost its last piece.
    fn forget_broken_searches(&self) -> Result<()> {
        let sql = "SELECT series, start, budget, (
                       SELECT data FROM pieces
                       WHERE (series, start, budget) = (s.series, s.start, s.budget)
                       ORDER BY piece DESC)
                   FROM searches s";
        let read = |row: &rusqlite::Row| {
            let last = row.get_ref(3)?.as_blob_or_null()?.map(|data| self.decode_piece(data));
            let is_whole = matches!(last, Some(Ok(piece)) if piece.summary.is_some());
            Ok((<(i64, i64, i64)>::try_from(row)?, is_whole))
        };
        for (key, _) in self.all(sql, [], read)?.into_iter().filter(|(_, is_whole)| !is_whole) {
            self.execute(
                "DELETE FROM searches WHERE series = ? AND start = ? AND budget = ?",
                key,
            )?;
        }
        Ok(())
    }
}
