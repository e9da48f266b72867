//! Finds damage. SQLite checks its own structure, and each row's checksum covers what it holds.

use rusqlite::Connection;
use rusqlite::functions::FunctionFlags;
use rusqlite::types::ValueRef;

use crate::{Error, Result};

/// Gives `db` the function that the schema's checksums call. It is part of the format.
pub(crate) fn register_checksum(db: &Connection) -> Result<()> {
    let flags = FunctionFlags::SQLITE_UTF8
        | FunctionFlags::SQLITE_DETERMINISTIC
        | FunctionFlags::SQLITE_INNOCUOUS;
    Ok(db.create_scalar_function("checksum", -1, flags, |call| {
        Ok(checksum((0..call.len()).map(|place| call.get_raw(place))))
    })?)
}

/// The CRC-32 of each cell's type, length and bytes.
pub(crate) fn checksum<'a>(cells: impl Iterator<Item = ValueRef<'a>>) -> i64 {
    let mut hasher = crc32fast::Hasher::new();
    for cell in cells {
        let (kind, number, bytes): (u8, u64, &[u8]) = match cell {
            ValueRef::Null => (0, 0, &[]),
            ValueRef::Integer(int) => (1, int as u64, &[]),
            // SQLite may drop the sign of a zero as it stores it.
            ValueRef::Real(real) => (2, (real + 0.0).to_bits(), &[]),
            ValueRef::Text(text) => (3, text.len() as u64, text),
            ValueRef::Blob(blob) => (4, blob.len() as u64, blob),
        };
        let mut head = [kind; 9];
        head[1..].copy_from_slice(&number.to_le_bytes());
        hasher.update(&head);
        hasher.update(bytes);
    }
    hasher.finalize().into()
}

/// An empty journal of today's format, to hold others against.
pub(crate) fn model() -> Result<Connection> {
    let db = Connection::open_in_memory()?;
    register_checksum(&db)?;
    db.execute_batch(include_str!("schema.sql"))?;
    Ok(db)
}

/// The name of each table, with those of its columns but the checksum.
pub(crate) fn tables(db: &Connection) -> Result<Vec<(String, Vec<String>)>> {
    let mut tables = Vec::new();
    for table in texts(db, "SELECT name FROM sqlite_schema WHERE type = 'table'")? {
        let columns = texts(db, &format!("SELECT name FROM pragma_table_info('{table}')"))?;
        tables.push((table, columns));
    }
    Ok(tables)
}

fn texts(db: &Connection, sql: &str) -> Result<Vec<String>> {
    Ok(db.prepare(sql)?.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
}

/// Checks the pages, and the indexes against their tables. Any format has those.
pub(crate) fn check_structure(db: &Connection) -> Result<()> {
    match texts(db, "PRAGMA integrity_check(1)")?.concat() {
        verdict if verdict == "ok" => Ok(()),
        verdict => Err(Error::Damaged(verdict.replace('\n', " "))),
    }
}

/// Reads all of a journal in today's format, and fails if any of it is not as it was written.
pub(crate) fn check(db: &Connection) -> Result<()> {
    let model = model()?;
    let statements = "SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL ORDER BY name";
    if texts(db, statements)? != texts(&model, statements)? {
        return Err(Error::Damaged("its tables are not those of its format".into()));
    }
    check_structure(db)?;
    for (table, columns) in tables(&model)? {
        let columns = columns.join(", ");
        let sql = format!("SELECT 1 FROM {table} WHERE checksum IS NOT checksum({columns})");
        if db.prepare(&sql)?.exists([])? {
            return Err(Error::Damaged(format!("a row of its {table} fails its checksum")));
        }
    }
    Ok(())
}
