//! Reduces a study's tables to statistics and a summary. It knows no game.

use std::fmt;
use std::io::Write;
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
pub use uphill_tables::Error;
use uphill_tables::{Problem, Table, Tables};

/// What the tables say.
#[derive(Debug, serde::Serialize)]
pub struct Summary {
    pub game: String,
    pub searches: u64,
}

/// Analyzes the tables in `dir`.
pub fn analyze(dir: &Path) -> Result<Summary, Error> {
    let tables = Tables::open(dir)?;
    Ok(Summary { game: tables.layout().game.clone(), searches: tables.rows(Table::Starts) })
}

impl Summary {
    pub const FILE_NAME: &str = "summary.json";

    /// Writes `summary.json` in `dir`, whole or not at all.
    pub fn write(&self, dir: &Path) -> Result<(), Error> {
        let path = dir.join(Self::FILE_NAME);
        let write = || {
            let mut file = AtomicWriteFile::open(&path)?;
            file.write_all(&serde_json::to_vec_pretty(self)?)?;
            file.commit()
        };
        write().map_err(|error| Problem::Write(error).at(&path))
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}: {} searches", self.game, self.searches)
    }
}
