//! Files that appear whole or not at all, and the temporary ones that a crash leaves behind.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use atomic_write_file::AtomicWriteFile;
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;

use crate::{Error, Problem, Table};

pub fn write_whole(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut file = BufWriter::new(AtomicWriteFile::open(path)?);
    write(&mut file)?;
    file.into_inner()?.commit()
}

/// For a table that is not one of a study's own.
pub(crate) fn write_parquet(
    path: &Path,
    schema: SchemaRef,
    batches: impl IntoIterator<Item = Result<RecordBatch, Problem>>,
) -> Result<(), Error> {
    let write = || {
        let file = AtomicWriteFile::open(path).map_err(Problem::Write)?;
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_max_row_group_row_count(Some(1 << 16));
        let mut writer = ArrowWriter::try_new(file, schema, Some(properties.build()))
            .map_err(Problem::unwritten)?;
        batches.into_iter().try_for_each(|it| writer.write(&it?).map_err(Problem::unwritten))?;
        writer.into_inner().map_err(Problem::unwritten)?.commit().map_err(Problem::Write)
    };
    write().map_err(|problem| problem.at(path))
}

/// Removes from `dir` the unfinished copies of the tables, and of the files named in `others`,
/// which must be [written whole](write_whole) too. Nothing may be writing them meanwhile.
pub fn sweep(dir: &Path, others: &[&str]) -> Result<(), Error> {
    let tables = Table::POSSIBLE.map(Table::file_name);
    let unread = |error| Problem::Read(error).at(dir);
    for entry in fs::read_dir(dir).map_err(unread)? {
        let entry = entry.map_err(unread)?;
        let name = entry.file_name();
        let target = name.to_str().and_then(target_of);
        if target.is_some_and(|target| tables.contains(&target) || others.contains(&target)) {
            let path = entry.path();
            fs::remove_file(&path).map_err(|error| Problem::Write(error).at(&path))?;
        }
    }
    Ok(())
}

/// The file that a temporary one was to become: `.games.parquet.x7Kq2b` gives `games.parquet`.
fn target_of(temporary: &str) -> Option<&str> {
    let (target, suffix) = temporary.strip_prefix('.')?.rsplit_once('.')?;
    (suffix.len() == 6 && suffix.bytes().all(|byte| byte.is_ascii_alphanumeric())).then_some(target)
}
