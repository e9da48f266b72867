//! Users' text files, read up to a limit.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// The file as an editor would show it, or `None` if it has more than `most_bytes`.
pub fn read_text(path: &Path, most_bytes: u64) -> io::Result<Option<String>> {
    let mut bytes = Vec::new();
    let length = File::open(path)?.take(most_bytes + 1).read_to_end(&mut bytes)? as u64;
    if length > most_bytes {
        return Ok(None);
    }
    // This honours a byte order mark, which Windows writes before UTF-8 and UTF-16.
    Ok(Some(encoding_rs::UTF_8.decode(&bytes).0.into_owned()))
}
