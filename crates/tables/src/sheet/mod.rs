//! A user's own table of settings, read from CSV or Parquet and kept by columns.

mod builder;
mod delimited;
mod numerals;
mod parquet;
mod times;
mod typed;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use arrow_array::RecordBatch;
use sha2::{Digest, Sha256};
use uphill_game::Value;

use crate::batch::cell;
use crate::rows::Cell;
use crate::{Column, Error, Problem};

/// The most that a file, or its cells once read, may take.
const MOST_BYTES: usize = 1 << 30;

/// What a study wants of a sheet.
pub struct Wanted<'a> {
    /// Each needs a column.
    pub settings: &'a [Column],
    /// The headings that some of them have in the study's own tables, by their names. A file that has
    /// such a heading means it, as its `score` is then no setting.
    pub headings: &'a BTreeMap<String, String>,
    /// The game's other settings, which no column may name, as it would have no effect.
    pub untuned: &'a [&'a str],
    /// Checks a value of the setting with this index, and returns it as its column's kind.
    pub admit: &'a dyn Fn(usize, &Value) -> Result<Value, String>,
}

/// The wanted settings in their order, then the user's other columns in the order of their names.
#[derive(Debug)]
pub struct Sheet {
    rows: RecordBatch,
    others: Vec<Column>,
}

impl Sheet {
    /// Reads and checks a CSV or Parquet file, which it tells apart by their contents.
    pub fn read(path: &Path, wanted: &Wanted) -> Result<Self, Error> {
        Self::read_file(path, wanted).map_err(|why| Problem::Sheet(why).at(path))
    }

    fn read_file(path: &Path, wanted: &Wanted) -> Result<Self, String> {
        let unreadable = |cause| Problem::Read(cause).to_string();
        let mut file = File::open(path).map_err(unreadable)?;
        if file.metadata().map_err(unreadable)?.len() > MOST_BYTES as u64 {
            return Err(too_large());
        }
        let mut bytes = Vec::new();
        (&mut file).take(4).read_to_end(&mut bytes).map_err(unreadable)?;
        if bytes == b"PAR1" {
            return parquet::read(file, wanted);
        }
        file.take(MOST_BYTES as u64).read_to_end(&mut bytes).map_err(unreadable)?;
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        // Workbooks, archives and the like all have one near their start.
        if text.bytes().take(100).any(|byte| byte == 0) {
            return Err("this is neither text nor Parquet: save it as \"CSV UTF-8\"".into());
        }
        delimited::read(&text, wanted)
    }

    /// How many rows it has, without blank ones.
    pub fn rows(&self) -> usize {
        self.rows.num_rows()
    }

    /// The columns that are not settings.
    pub fn others(&self) -> &[Column] {
        &self.others
    }

    /// One row's values of the wanted settings, in their order.
    pub fn settings(&self, row: usize) -> impl Iterator<Item = Value> {
        let columns = &self.rows.columns()[..self.setting_count()];
        columns.iter().filter_map(move |column| cell(column, row).to_value())
    }

    pub(crate) fn other(&self, index: usize, row: usize) -> Cell<'_> {
        cell(self.rows.column(self.setting_count() + index), row)
    }

    fn setting_count(&self) -> usize {
        self.rows.num_columns() - self.others.len()
    }

    /// A hash of the names and values, which is the same however they were saved.
    pub fn digest(&self) -> [u8; 32] {
        let mut hasher = Sha256::new();
        for (field, column) in self.rows.schema().fields().iter().zip(self.rows.columns()) {
            let cells = (0..column.len()).map(|row| cell(column, row));
            for cell in [Cell::Text(field.name())].into_iter().chain(cells) {
                let (tag, word, text) = match cell {
                    Cell::Null => (0, 0, ""),
                    Cell::Bool(flag) => (1, flag.into(), ""),
                    Cell::Int(int) => (2, int as u64, ""),
                    Cell::Real(real) => (3, real.to_bits(), ""),
                    Cell::Text(text) => (4, text.len() as u64, text),
                };
                hasher.update([tag]);
                hasher.update(word.to_le_bytes());
                hasher.update(text);
            }
        }
        hasher.finalize().into()
    }

    /// Saves the sheet as Parquet, whole or not at all.
    pub fn write(&self, path: &Path) -> Result<(), Error> {
        crate::whole::write_parquet(path, self.rows.schema(), [Ok(self.rows.clone())])
    }
}

fn too_large() -> String {
    format!("larger than the limit for a table, {} GiB", MOST_BYTES >> 30)
}
