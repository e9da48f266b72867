//! Brings a journal from any released format to today's, one format at a time.
//!
//! A migration is written against the two formats that it lies between, and never changes
//! afterwards. So it has its own SQL, and knows what it must of its release's games and defaults.

mod released_defaults;
mod to_format_3;

use rusqlite::Connection;
use uphill_game::Schema;

use crate::{Error, Result};

/// Today's schema of a game, by its name. It stands in for that of a game which no release had.
pub(crate) type FindSchema<'a> = &'a dyn Fn(&str) -> Option<Schema>;

type Migration = fn(&Connection, FindSchema) -> Result<()>;

/// The first format that was released.
const OLDEST_FORMAT: u32 = 2;

/// Each leads from one format to the next, from [`OLDEST_FORMAT`] on.
const MIGRATIONS: [Migration; 2] =
    [to_format_3::migrate, |db, _| Ok(db.execute_batch(include_str!("to_format_4.sql"))?)];

/// From this format on, rows have checksums, and the header has the format's number twice.
pub(crate) const FIRST_CHECKED_FORMAT: u32 = 4;

pub(crate) const NEWEST_FORMAT: u32 = OLDEST_FORMAT + MIGRATIONS.len() as u32;

/// Whether a journal in this format can be opened.
pub(crate) fn check(format: u32) -> Result<()> {
    if format > NEWEST_FORMAT {
        Err(Error::NewerFormat(format))
    } else if format < OLDEST_FORMAT {
        Err(Error::UnreleasedFormat(format))
    } else {
        Ok(())
    }
}

/// It runs in the caller's transaction, as does the change to the format's number.
pub(crate) fn migrate(db: &Connection, format: u32, find_schema: FindSchema) -> Result<()> {
    check(format)?;
    for from in format..NEWEST_FORMAT {
        tracing::debug!("migrating the journal from format {from} to {}", from + 1);
        MIGRATIONS[(from - OLDEST_FORMAT) as usize](db, find_schema)?;
        set_format(db, from + 1)?;
    }
    Ok(())
}

pub(crate) fn set_format(db: &Connection, format: u32) -> Result<()> {
    db.pragma_update(None, "user_version", format)?;
    Ok(db.pragma_update(None, "application_id", format)?)
}
