//! Users' text files, and words for a shell.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::{Error, limits};

/// A text file as an editor would show it, unless it has more than `limit` bytes.
pub fn read_text(path: &Path, limit: u64) -> Result<String, Error> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes));
    let length = read.map_err(|source| Error::Unreadable { path: path.to_owned(), source })?;
    if length as u64 > limit {
        return Err(Error::TooLarge { path: path.to_owned(), limit });
    }
    // This honours a byte order mark, which Windows writes before UTF-8 and UTF-16.
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// A small file's lines with their numbers, trimmed, and without blank ones or `#` comments.
pub fn read_lines(path: &Path) -> Result<Vec<(usize, String)>, String> {
    read_lines_within(path, limits::FILE_BYTES)
}

/// Likewise for a file of up to `limit` bytes.
pub(crate) fn read_lines_within(path: &Path, limit: u64) -> Result<Vec<(usize, String)>, String> {
    let text = read_text(path, limit).map_err(|error| error.to_string())?;
    let mut lines = Vec::new();
    for (number, line) in (1..).zip(text.replace("\r\n", "\n").split(['\n', '\r'])) {
        let line = without_comment(line).trim();
        if line.contains([char::REPLACEMENT_CHARACTER, '\0']) {
            return Err(format!("{}:{number}: this is not UTF-8 text", path.display()));
        }
        if !line.is_empty() {
            lines.push((number, line.to_owned()));
        }
    }
    Ok(lines)
}

/// A comment begins at a `#` that is not in quotes, nor in the middle of a name.
fn without_comment(line: &str) -> &str {
    let (mut quote, mut before) = (None, ' ');
    for (at, c) in line.char_indices() {
        match (quote, c) {
            (None, '#') if before.is_whitespace() || ")\"'".contains(before) => return &line[..at],
            (None, '"' | '\'') if line[at + 1..].contains(c) => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            _ => {}
        }
        before = c;
    }
    line
}

/// `word` as a POSIX shell must be given it. `shlex` would also quote every `key=value`.
pub fn shell_word(word: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-+=./:,@%".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
