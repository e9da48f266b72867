//! Opens a folder's tables, checks that they belong together, and finds the groups of rows in them.

use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};

use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions};
use uphill_game::Value;

use crate::{Cursor, Error, Field, Layout, Pick, Problem, RowBatch, Table, checksum, metadata};

/// The tables of one study, open for reading.
pub struct Tables {
    layout: Layout,
    files: Vec<TableFile>,
}

pub(crate) struct TableFile {
    pub table: Table,
    pub path: PathBuf,
    pub handle: File,
    pub footer: ArrowReaderMetadata,
}

/// The rows of one arm and method, and in [`Table::Games`] of one pick.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group {
    /// The values of the layout's `compare` columns.
    pub arm: Vec<Value>,
    /// The search method, unless no search found these rows' settings.
    pub method: Option<String>,
    /// Why the settings played the final. Only [`Table::Games`] has this.
    pub pick: Option<Pick>,
    /// The rows' numbers, for [`Cursor::read`].
    pub rows: Range<u64>,
}

impl Tables {
    /// Opens the tables in `dir`, and checks that they are undamaged and all of one study.
    pub fn open(dir: &Path) -> Result<Self, Error> {
        if !dir.is_dir() {
            return Err(Problem::NoFolder.at(dir));
        }
        let open = |table: Table| {
            let path = dir.join(table.file_name());
            TableFile::open(&path, table).map_err(|problem| problem.at(&path))
        };
        let first = Table::ALL[0];
        let (file, layout) = open(first)?;
        let mut files = vec![file];
        for &table in &layout.tables()[1..] {
            let (file, its_layout) = open(table)?;
            if its_layout != layout {
                return Err(Problem::Mixed(first.file_name()).at(&file.path));
            }
            files.push(file);
        }
        Ok(Self { layout, files })
    }

    /// What the tables say about themselves.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The file of one of [the study's tables](Layout::tables).
    pub fn path(&self, table: Table) -> &Path {
        &self.file(table).path
    }

    /// How many rows one of the study's tables has.
    pub fn rows(&self, table: Table) -> u64 {
        self.file(table).footer.metadata().file_metadata().num_rows() as u64
    }

    /// A cursor that decodes `fields` and no other column.
    pub fn cursor(&self, table: Table, fields: &[Field]) -> Cursor<'_> {
        Cursor::new(self.file(table), &self.layout, fields)
    }

    /// The table's groups, in its order.
    pub fn groups(&self, table: Table) -> Result<Vec<Group>, Error> {
        let arm = (0..self.layout.compare.len()).map(Field::Compare);
        let keys: Vec<_> = arm.chain([Field::Method, Field::Pick]).collect();
        let foreign = || Problem::Foreign.at(self.path(table));
        let end = self.rows(table);
        let mut groups = Vec::<Group>::new();
        let mut passed = 0;
        for batch in self.cursor(table, &keys).read(0..end) {
            let batch = batch?;
            for row in batch.changes() {
                let start = passed + row as u64;
                let group = self.group_at(table, &batch, row, start..end).ok_or_else(foreign)?;
                match groups.last_mut() {
                    Some(last) if last.key() == group.key() => continue,
                    Some(last) if last.key() > group.key() => return Err(foreign()),
                    Some(last) => last.rows.end = start,
                    None => {}
                }
                groups.push(group);
            }
            passed += batch.rows.num_rows() as u64;
        }
        Ok(groups)
    }

    fn group_at(
        &self,
        table: Table,
        batch: &RowBatch,
        row: usize,
        rows: Range<u64>,
    ) -> Option<Group> {
        let text = |field| batch.value(field, row).map(|value| value.to_string());
        let arm = (0..self.layout.compare.len()).map(|key| batch.value(Field::Compare(key), row));
        let pick = match table {
            Table::Games => Some(Pick::named(&text(Field::Pick)?)?),
            _ => None,
        };
        Some(Group { arm: arm.collect::<Option<_>>()?, method: text(Field::Method), pick, rows })
    }

    fn file(&self, table: Table) -> &TableFile {
        self.files.iter().find(|file| file.table == table).expect("the layout has this table")
    }
}

impl Group {
    fn key(&self) -> impl Ord {
        (&self.arm, &self.method, self.pick)
    }
}

impl TableFile {
    fn open(path: &Path, table: Table) -> Result<(Self, Layout), Problem> {
        let handle = checksum::open(path)?;
        checksum::verify(&handle)?;
        let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
        let footer = ArrowReaderMetadata::load(&handle, options).map_err(Problem::damaged)?;
        let entries = footer.metadata().file_metadata().key_value_metadata();
        let layout = metadata::decode(entries.ok_or(Problem::Foreign)?)?;
        if footer.schema().fields() != table.schema(&layout).fields() {
            return Err(Problem::Foreign);
        }
        Ok((Self { table, path: path.to_owned(), handle, footer }, layout))
    }
}
