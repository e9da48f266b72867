//! Files that appear whole or not at all.

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{Field, Schema, SchemaRef};
use atomic_write_file::AtomicWriteFile;
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;
use uphill_game::Kind;

use crate::batch::batch_rows;
use crate::rows::Cell;
use crate::writer::Builder;
use crate::{Error, Problem};

/// Writes a file that appears at `path`, in place of any other, only once `write` has succeeded.
pub fn write_whole(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut file = BufWriter::new(AtomicWriteFile::open(path)?);
    write(&mut file)?;
    file.into_inner()?.commit()
}

/// Streams rows into a Parquet file with these names and kinds of columns. The file appears only
/// once it is whole. A cell that is null, or not of its column's kind, is an error.
pub fn write_table<'a, const N: usize>(
    path: &Path,
    columns: [(&str, Kind); N],
    rows: impl IntoIterator<Item = [Cell<'a>; N]>,
) -> Result<(), Error> {
    let fields = columns.map(|(name, kind)| {
        let data_type = Builder::new(kind).finish().data_type().clone();
        Field::new(name, data_type, false)
    });
    let schema = Arc::new(Schema::new(fields.to_vec()));
    let mut rows = rows.into_iter().peekable();
    let batches = std::iter::from_fn(|| {
        rows.peek()?;
        let builders = columns.map(|(_, kind)| Builder::new(kind));
        Some(record_batch(&schema, builders, rows.by_ref().take(batch_rows(N))))
    });
    write_parquet(path, Arc::clone(&schema), batches)
}

fn record_batch<'a, const N: usize>(
    schema: &SchemaRef,
    mut builders: [Builder; N],
    rows: impl Iterator<Item = [Cell<'a>; N]>,
) -> Result<RecordBatch, Problem> {
    for row in rows {
        for (builder, cell) in builders.iter_mut().zip(row) {
            builder.append(cell)?;
        }
    }
    let arrays = builders.iter_mut().map(Builder::finish).collect();
    RecordBatch::try_new(Arc::clone(schema), arrays).map_err(|_| Problem::Misfit)
}

/// For a table that is not one of a study's own.
pub(crate) fn write_parquet(
    path: &Path,
    schema: SchemaRef,
    batches: impl IntoIterator<Item = Result<RecordBatch, Problem>>,
) -> Result<(), Error> {
    let write = || {
        let file = AtomicWriteFile::open(path).map_err(Problem::Write)?;
        let mut writer = ArrowWriter::try_new(file, schema, Some(plain_properties()))
            .map_err(Problem::unwritten)?;
        batches.into_iter().try_for_each(|it| writer.write(&it?).map_err(Problem::unwritten))?;
        writer.into_inner().map_err(Problem::unwritten)?.commit().map_err(Problem::Write)
    };
    write().map_err(|problem| problem.at(path))
}

pub(crate) fn plain_properties() -> WriterProperties {
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY);
    properties.set_max_row_group_row_count(Some(1 << 16)).build()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use arrow_array::cast::AsArray;
    use arrow_array::types::Int64Type;
    use parquet::arrow::arrow_reader::ParquetRecordBatchReader;

    use super::*;

    const COLUMNS: [(&str, Kind); 2] = [("name", Kind::Text), ("count", Kind::Int)];

    #[test]
    fn a_table_of_several_batches_reads_back() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("counts.parquet");
        let rows = (0..20_000).map(|count| [Cell::Text("a"), Cell::Int(count)]);
        write_table(&path, COLUMNS, rows).unwrap();

        let mut counts = Vec::<i64>::new();
        for batch in ParquetRecordBatchReader::try_new(fs::File::open(path).unwrap(), 999).unwrap()
        {
            counts.extend(batch.unwrap()["count"].as_primitive::<Int64Type>().values());
        }
        assert_eq!(counts, Vec::from_iter(0..20_000));
    }

    #[test]
    fn a_cell_that_does_not_fit_leaves_no_file() {
        let dir = tempfile::tempdir().unwrap();
        for cell in [Cell::Real(0.5), Cell::Null] {
            let path = dir.path().join("counts.parquet");
            let error = write_table(&path, COLUMNS, [[Cell::Text("a"), cell]]).unwrap_err();
            assert!(matches!(error.problem, Problem::Misfit));
            assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 0);
        }
    }
}
