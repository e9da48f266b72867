//! The lines of irace's files, and complaints that point at one.

use std::fmt::Display;
use std::path::Path;

use uphill_study::read_text;

use super::{Error, Result};

/// The largest file that is read, apart from a list of instances.
pub const MOST_BYTES: u64 = 1 << 20;

/// How much of a line a complaint shows.
const MOST_SHOWN: usize = 200;

/// One line of one of irace's files.
#[derive(Clone)]
pub struct Line {
    pub place: String,
    pub text: String,
}

/// A file's text, in which every line ends with `\n`.
pub fn read(path: &Path, limit: u64) -> Result<String> {
    let text = read_text(path, limit).map_err(|why| Error(why.to_string()))?;
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

impl Line {
    pub fn new(path: &Path, number: usize, text: &str) -> Self {
        Self { place: format!("{}:{number}", path.display()), text: text.trim().to_owned() }
    }

    /// A file's lines, without blank ones and without comments that begin outside quotes.
    pub fn all(path: &Path) -> Result<Vec<Self>> {
        Self::split(path, &read(path, MOST_BYTES)?, comment_outside_quotes)
    }

    /// The lines of `text` that are not blank, each up to where `comment` says that one begins.
    pub fn split(path: &Path, text: &str, comment: fn(&str) -> Option<usize>) -> Result<Vec<Self>> {
        let mut lines = Vec::new();
        for (number, text) in (1..).zip(text.lines()) {
            let line = Self::new(path, number, &text[..comment(text).unwrap_or(text.len())]);
            if is_garbled(&line.text) {
                return Err(line.error(GARBLED));
            } else if !line.text.is_empty() {
                lines.push(line);
            }
        }
        Ok(lines)
    }

    pub fn error(&self, why: impl Display) -> Error {
        let shown: String = self.text.chars().take(MOST_SHOWN).collect();
        let [why, shown] = [why.to_string(), shown].map(|it| it.replace(char::is_control, " "));
        Error(format!("{}: {why}\n    {shown}", self.place))
    }
}

pub const GARBLED: &str = "this is not UTF-8 text";

pub fn is_garbled(text: &str) -> bool {
    text.contains([char::REPLACEMENT_CHARACTER, '\0'])
}

fn comment_outside_quotes(line: &str) -> Option<usize> {
    let mut quote = None;
    for (at, c) in line.char_indices() {
        match (quote, c) {
            (None, '#') => return Some(at),
            (None, '"' | '\'') if line[at + 1..].contains(c) => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            _ => {}
        }
    }
    None
}
