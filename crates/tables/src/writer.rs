//! Streams rows into the files, which appear only once all of them are whole.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow_array::builder::{BooleanBuilder, Float64Builder, Int64Builder, StringBuilder};
use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::SchemaRef;
use atomic_write_file::AtomicWriteFile;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::basic::Compression;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use uphill_game::Kind;

use crate::batch::batch_rows;
use crate::rows::Cell;
use crate::{Error, Field, Layout, Problem, Row, Table, checksum, metadata};

/// A row group stays in memory until it is full, so this bounds the writer.
const ROW_GROUP_BYTES: usize = 8 << 20;
/// A page takes memory however well it compresses, so their number has a bound too.
const ROW_GROUP_PAGES: usize = 64;
/// Each column's dictionary sets memory aside before it holds anything, so wide tables do without.
const MOST_DICTIONARIES: usize = 100;
/// Room for 8,192 numbers. A column with more distinct values gains little from a dictionary.
const DICTIONARY_BYTES: usize = 64 << 10;

/// Writes a study's tables. Dropping it unfinished leaves the folder as it was.
pub struct Writer([Option<TableWriter>; Table::POSSIBLE.len()]);

impl Writer {
    /// Begins all the tables in `dir`, which must exist.
    pub fn create(dir: &Path, layout: &Layout) -> Result<Self, Error> {
        let mut writer = Self(Default::default());
        for table in layout.tables() {
            let path = dir.join(table.file_name());
            let created = TableWriter::create(&path, table, layout);
            writer.0[table as usize] = Some(created.map_err(|problem| problem.at(&path))?);
        }
        Ok(writer)
    }

    /// Appends a row to its table. Each table's rows must come sorted by their keys, but rows of
    /// different tables may be interleaved.
    pub fn push<R: Row>(&mut self, row: &R) -> Result<(), Error> {
        let table = self.0[R::TABLE as usize].as_mut().expect("the layout has this table");
        table.push(row).map_err(|problem| problem.at(&table.path))
    }

    /// Puts the files in place, replacing any older ones.
    pub fn finish(self) -> Result<(), Error> {
        // All are on disk before the first is renamed, so a full disk cannot mix old with new.
        let mut whole = Vec::new();
        for table in self.0.into_iter().flatten() {
            let path = table.path.clone();
            whole.push((table.close().map_err(|problem| problem.at(&path))?, path));
        }
        for (file, path) in whole {
            file.commit().map_err(|error| Problem::Write(error).at(&path))?;
        }
        Ok(())
    }
}

struct TableWriter {
    path: PathBuf,
    schema: SchemaRef,
    columns: Vec<(Field, Builder)>,
    buffered: usize,
    parquet: ArrowWriter<AtomicWriteFile>,
}

impl TableWriter {
    fn create(path: &Path, table: Table, layout: &Layout) -> Result<Self, Problem> {
        let fields = table.fields(layout);
        let page_rows = batch_rows(fields.len());
        let properties = WriterProperties::builder()
            .set_key_value_metadata(Some(metadata::encode(layout)))
            .set_compression(Compression::SNAPPY)
            .set_max_row_group_bytes(Some(ROW_GROUP_BYTES))
            .set_max_row_group_row_count(Some(ROW_GROUP_PAGES * page_rows))
            .set_data_page_row_count_limit(page_rows)
            .set_dictionary_enabled(fields.len() <= MOST_DICTIONARIES)
            .set_dictionary_page_size_limit(DICTIONARY_BYTES)
            // Indexes of pages would pile up in memory until the footer is written.
            .set_statistics_enabled(EnabledStatistics::Chunk)
            .set_offset_index_disabled(true)
            .build();
        let options =
            ArrowWriterOptions::new().with_properties(properties).with_skip_arrow_metadata(true);
        let schema = Arc::new(table.schema(layout));
        let file = checksum::create(path)?;
        let parquet = ArrowWriter::try_new_with_options(file, Arc::clone(&schema), options)
            .map_err(Problem::unwritten)?;
        let builder = |field: Field| {
            if field.is_mixed(layout) {
                Builder::Mixed(StringBuilder::new())
            } else {
                Builder::new(field.kind(layout))
            }
        };
        let columns = fields.iter().map(|&field| (field, builder(field)));
        Ok(Self { path: path.to_owned(), schema, columns: columns.collect(), buffered: 0, parquet })
    }

    fn push(&mut self, row: &impl Row) -> Result<(), Problem> {
        for (field, builder) in &mut self.columns {
            builder.append(row.cell(*field).ok_or(Problem::Misfit)?)?;
        }
        self.buffered += 1;
        if self.buffered == batch_rows(self.columns.len()) { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<(), Problem> {
        let arrays = self.columns.iter_mut().map(|(_, builder)| builder.finish()).collect();
        let batch =
            RecordBatch::try_new(Arc::clone(&self.schema), arrays).map_err(|_| Problem::Misfit)?;
        self.buffered = 0;
        self.parquet.write(&batch).map_err(Problem::unwritten)
    }

    fn close(mut self) -> Result<AtomicWriteFile, Problem> {
        self.flush()?;
        checksum::close(self.parquet)
    }
}

/// The cells of one column that wait to be encoded.
pub(crate) enum Builder {
    Bool(BooleanBuilder),
    Int(Int64Builder),
    Real(Float64Builder),
    Text(StringBuilder),
    Mixed(StringBuilder),
}

impl Builder {
    pub fn new(kind: Kind) -> Self {
        match kind {
            Kind::Bool => Self::Bool(BooleanBuilder::new()),
            Kind::Int => Self::Int(Int64Builder::new()),
            Kind::Real => Self::Real(Float64Builder::new()),
            Kind::Text => Self::Text(StringBuilder::new()),
        }
    }

    pub fn append(&mut self, cell: Cell<'_>) -> Result<(), Problem> {
        match (self, cell) {
            (Self::Bool(column), Cell::Bool(value)) => column.append_value(value),
            (Self::Bool(column), Cell::Null) => column.append_null(),
            (Self::Int(column), Cell::Int(value)) => column.append_value(value),
            (Self::Int(column), Cell::Null) => column.append_null(),
            (Self::Real(column), Cell::Real(value)) => column.append_value(value),
            (Self::Real(column), Cell::Null) => column.append_null(),
            (Self::Text(column), Cell::Text(value)) => column.append_value(value),
            (Self::Text(column), Cell::Null) => column.append_null(),
            (Self::Mixed(column), _) => {
                column.append_option(cell.to_value().map(|it| it.spelling()))
            }
            _ => return Err(Problem::Misfit),
        }
        Ok(())
    }

    pub fn finish(&mut self) -> ArrayRef {
        match self {
            Self::Bool(column) => Arc::new(column.finish()),
            Self::Int(column) => Arc::new(column.finish()),
            Self::Real(column) => Arc::new(column.finish()),
            Self::Text(column) | Self::Mixed(column) => Arc::new(column.finish()),
        }
    }
}
