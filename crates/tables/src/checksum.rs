//! A checksum of a whole Parquet file, which the file carries in its own metadata.
//!
//! Parquet's own page checksums leave the footer out, and the `parquet` crate does not write them.
//! Ours is the CRC-32 of every byte, with its own eight hex digits taken as `00000000`.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use parquet::arrow::ArrowWriter;
use parquet::file::metadata::KeyValue;

use crate::{Error, Problem};

const KEY: &str = "uphill.checksum";
const BLANK: &str = "00000000";

/// Between a key and its value in the footer: Thrift's marks for the next field and for 8 bytes.
const BETWEEN: &[u8] = b"\x18\x08";

/// A file ends in its footer's length and the word `PAR1`.
const TRAILER_BYTES: u64 = 8;

/// Begins a file that [`close`] can read back.
pub(crate) fn create(path: &Path) -> Result<AtomicWriteFile, Problem> {
    AtomicWriteFile::options().read(true).open(path).map_err(Problem::Write)
}

/// Ends a file with its checksum, and syncs it.
pub(crate) fn close(mut parquet: ArrowWriter<AtomicWriteFile>) -> Result<AtomicWriteFile, Problem> {
    parquet.append_key_value_metadata(KeyValue::new(KEY.to_owned(), BLANK.to_owned()));
    let whole = parquet.into_inner().map_err(Problem::unwritten)?;
    let fill_in = |mut file: &File| {
        let (place, _) =
            find(file)?.ok_or_else(|| io::Error::other("its footer has no checksum"))?;
        let checksum = compute(file, place)?;
        file.seek(SeekFrom::Start(place))?;
        file.write_all(format!("{checksum:08x}").as_bytes())?;
        file.sync_all()
    };
    fill_in(whole.as_file()).map_err(Problem::Write)?;
    Ok(whole)
}

/// Reads all of a table's file, and gives its checksum if that holds. A table from before there
/// were checksums has none.
pub fn checksum(path: &Path) -> Result<Option<u32>, Error> {
    open(path).and_then(|file| verify(&file)).map_err(|problem| problem.at(path))
}

pub(crate) fn open(path: &Path) -> Result<File, Problem> {
    File::open(path).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => Problem::Missing,
        _ => Problem::Read(error),
    })
}

pub(crate) fn verify(file: &File) -> Result<Option<u32>, Problem> {
    let Some((place, digits)) = find(file).map_err(Problem::Read)? else { return Ok(None) };
    let checksum = compute(file, place).map_err(Problem::Read)?;
    if digits != format!("{checksum:08x}").as_bytes() {
        return Err(Problem::Altered);
    }
    Ok(Some(checksum))
}

/// Where the checksum's digits are, and what they are. The footer is not parsed before it is checked.
fn find(mut file: &File) -> io::Result<Option<(u64, Vec<u8>)>> {
    let Some(end) = file.metadata()?.len().checked_sub(TRAILER_BYTES) else { return Ok(None) };
    let mut length = [0; 4];
    file.seek(SeekFrom::Start(end))?;
    file.read_exact(&mut length)?;
    let Some(start) = end.checked_sub(u32::from_le_bytes(length).into()) else { return Ok(None) };
    let mut footer = Vec::new();
    file.seek(SeekFrom::Start(start))?;
    file.read_to_end(&mut footer)?;

    // Ours is the last key, so the same words in a study's text come before it.
    let mark = [KEY.as_bytes(), BETWEEN].concat();
    let entry = footer.windows(mark.len() + BLANK.len()).rposition(|it| it.starts_with(&mark));
    let digits = entry.map(|at| at + mark.len());
    Ok(digits.map(|at| (start + at as u64, footer[at..][..BLANK.len()].to_vec())))
}

fn compute(mut file: &File, place: u64) -> io::Result<u32> {
    let mut hasher = crc32fast::Hasher::new();
    let mut buffer = vec![0; 64 << 10];
    let mut add = |part: &mut dyn Read| {
        while let length @ 1.. = part.read(&mut buffer)? {
            hasher.update(&buffer[..length]);
        }
        io::Result::Ok(())
    };
    file.rewind()?;
    add(&mut file.take(place).chain(BLANK.as_bytes()))?;
    file.seek_relative(BLANK.len() as i64)?;
    add(&mut file)?;
    Ok(hasher.finalize())
}
