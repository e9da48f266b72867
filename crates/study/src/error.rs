//! What is wrong with a study, and where.

use std::fmt::{self, Display};
use std::io;
use std::ops::Range;
use std::path::PathBuf;

use toml::de::{DeTable, DeValue};

use crate::key::Segment;
use crate::{Key, Source};

/// A study that cannot be run. All of these are the user's to mend.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file cannot be read.
    #[error("cannot read {}: {source}", path.display())]
    Unreadable {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// A file is past its limit.
    #[error("{} is larger than the limit for such a file, {} MiB", path.display(), limit >> 20)]
    TooLarge {
        /// The file.
        path: PathBuf,
        /// The most bytes that it may have.
        limit: u64,
    },
    /// The study says something that cannot be done.
    #[error(fmt = show_mistake)]
    Mistake {
        /// What, and under which key.
        mistake: Mistake,
        /// Where that is, if the study came from a file.
        location: Option<Location>,
    },
}

/// A complaint about one of a study's keys.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    /// The key. It is empty for a complaint about the whole study.
    pub key: Key,
    pub(crate) is_in_value: bool,
    /// What is wrong with it.
    pub why: String,
}

/// A place in a study file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The file.
    pub path: PathBuf,
    /// From 1.
    pub line: usize,
    /// That line with the place marked under it, each after a line break.
    excerpt: String,
}

fn show_mistake(
    mistake: &Mistake,
    location: &Option<Location>,
    f: &mut fmt::Formatter,
) -> fmt::Result {
    match location {
        Some(Location { path, line, excerpt }) => {
            write!(f, "{}:{line}: {mistake}{excerpt}", path.display())
        }
        None => mistake.fmt(f),
    }
}

impl Error {
    /// Word processors and web pages slip in spaces, quotes and dashes that only look like TOML's.
    pub(crate) fn syntax(error: &toml::de::Error, text: &str, source: &Source) -> Self {
        let span = error.span().unwrap_or_default();
        let before = text.get(..span.start).unwrap_or_default();
        let line = &text[before.rfind('\n').map_or(0, |at| at + 1)..];
        let code = line.split(['\n', '#']).next().unwrap_or_default();
        let mut why = error.message().trim_end().to_owned();
        let marked = text.get(span.clone()).unwrap_or_default();
        if DeTable::parse(text).is_ok() && is_outsize_number(marked) {
            why = format!("expected a finite number that fits in 64 bits, not {marked}");
        }
        if let Some(odd) = code.chars().find(|c| !c.is_ascii() && !c.is_alphanumeric()) {
            let odd = odd as u32;
            why +=
                &format!(" (the line has the character U+{odd:04X}: type it again in plain text)");
        }
        let location = match source {
            Source::File { path, .. } => Some(Location::new(path.clone(), text, span)),
            Source::Code | Source::Stored => None,
        };
        if location.is_none() {
            why = format!("line {}: {why}", before.matches('\n').count() + 1);
        }
        Self::Mistake { mistake: Key::default().bad_key(why), location }
    }
}

/// TOML's grammar allows such a number, and its reader then complains in terms of Rust's types.
fn is_outsize_number(text: &str) -> bool {
    match DeValue::parse(text).map(|value| value.into_inner()) {
        Ok(DeValue::Integer(int)) => i64::from_str_radix(int.as_str(), int.radix()).is_err(),
        Ok(DeValue::Float(real)) => real.as_str().parse().is_ok_and(f64::is_infinite),
        _ => false,
    }
}

impl Mistake {
    /// Finds its line, if the study came from a file.
    pub fn locate(self, source: &Source) -> Error {
        let location = match source {
            Source::File { path, text } => Some(Location::new(path.clone(), text, self.span(text))),
            Source::Code | Source::Stored => None,
        };
        Error::Mistake { mistake: self, location }
    }

    /// The key's bytes or its value's. For a key that the file leaves out, those of the table that
    /// lacks it.
    fn span(&self, text: &str) -> Range<usize> {
        let Ok(document) = DeTable::parse(text) else { return 0..0 };
        let top = DeValue::Table(document.into_inner());
        let (mut here, mut key_span, mut value_span) = (&top, 0..0, 0..0);
        for segment in &self.key.0 {
            let value = match (segment, here) {
                (Segment::Name(name), DeValue::Table(table)) => {
                    let Some((key, value)) = table.iter().find(|(key, _)| key.get_ref() == name)
                    else {
                        return key_span;
                    };
                    key_span = key.span();
                    value
                }
                (Segment::Item(index), DeValue::Array(items)) if *index < items.len() => {
                    &items[*index]
                }
                // One item may stand for a list.
                _ => break,
            };
            (here, value_span) = (value.get_ref(), value.span());
        }
        if self.is_in_value { value_span } else { key_span }
    }
}

impl Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.key != Key::default() {
            write!(f, "{}: ", self.key)?;
        }
        f.write_str(&self.why)
    }
}

impl std::error::Error for Mistake {}

impl Location {
    /// The most characters of a line to show on each side of the mistake's start.
    const CONTEXT: usize = 70;

    fn new(path: PathBuf, text: &str, span: Range<usize>) -> Self {
        let (before, after) = text.split_at_checked(span.start).unwrap_or((text, ""));
        let line = before.matches('\n').count() + 1;
        let printable = |c: char| if c.is_control() { ' ' } else { c };

        let lead = before.chars().rev().take_while(|c| *c != '\n').take(Self::CONTEXT);
        let lead: Vec<char> = lead.map(printable).collect();
        let rest = after.lines().next().unwrap_or_default();
        let marked = rest.char_indices().take_while(|(at, _)| *at < span.len()).count();
        let shown =
            lead.iter().rev().copied().chain(rest.chars().take(Self::CONTEXT).map(printable));
        let shown: String = shown.collect();

        let excerpt = match shown.trim_end() {
            "" => String::new(),
            shown => {
                let marks = "^".repeat(marked.clamp(1, Self::CONTEXT));
                format!("\n    {shown}\n    {}{marks}", " ".repeat(lead.len()))
            }
        };
        Self { path, line, excerpt }
    }
}
