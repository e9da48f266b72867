//! What is wrong with a study file, and where.

use std::ops::Range;

use crate::limits;

/// A study that cannot be run. All of these are the user's to mend.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {file}: {cause}")]
    Unreadable { file: String, cause: std::io::Error },
    #[error("{file} is larger than the limit for a study file, {} MiB", limits::FILE_BYTES >> 20)]
    TooLarge { file: String },
    #[error("{file}:{line}: {message}{excerpt}")]
    Mistake { file: String, line: usize, message: String, excerpt: String },
    #[error(transparent)]
    Table(#[from] uphill_tables::Error),
    #[error("{file}: its set of settings number {row} is ruled out by `forbid`: {rule}")]
    Forbidden { file: String, row: usize, rule: String },
    #[error("{file}: its rows take {games} games, which is over the `budget` of {budget}")]
    OverBudget { file: String, games: u64, budget: u64 },
}

/// A complaint about some bytes of the text.
#[derive(Debug)]
pub struct Mistake {
    pub span: Range<usize>,
    pub message: String,
}

impl Mistake {
    /// The most characters of a line to show on each side of the mistake's start.
    const CONTEXT: usize = 70;

    /// Word processors and web pages slip in spaces, quotes and dashes that only look like TOML's.
    pub(crate) fn syntax(error: &toml::de::Error, text: &str) -> Self {
        let span = error.span().unwrap_or_default();
        let start =
            text.get(..span.start).and_then(|before| before.rfind('\n')).map_or(0, |at| at + 1);
        let code = text[start..].split(['\n', '#']).next().unwrap_or_default();
        let hint = code.chars().find(|c| !c.is_ascii() && !c.is_alphanumeric()).map(|c| {
            format!(" (the line has the character U+{:04X}: type it again in plain text)", c as u32)
        });
        Self { span, message: error.message().trim_end().to_owned() + &hint.unwrap_or_default() }
    }

    pub fn locate(self, file: &str, text: &str) -> Error {
        let (before, after) = text.split_at_checked(self.span.start).unwrap_or((text, ""));
        let line = before.matches('\n').count() + 1;
        let printable = |c: char| if c.is_control() { ' ' } else { c };

        let lead = before.chars().rev().take_while(|c| *c != '\n').take(Self::CONTEXT);
        let lead: Vec<char> = lead.map(printable).collect();
        let rest = after.lines().next().unwrap_or_default();
        let marked = rest.char_indices().take_while(|(at, _)| *at < self.span.len()).count();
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
        Error::Mistake { file: file.to_owned(), line, message: self.message, excerpt }
    }
}
