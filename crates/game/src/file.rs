//! A file that a setting names, such as a map, as a game gets it.

use std::any::Any;
use std::sync::{Arc, OnceLock};

use crate::{BadLine, Invalid};

/// The text of a file, and what a game has made of it.
#[derive(Debug)]
pub struct File {
    /// Its path from the study file.
    pub name: String,
    /// All that it holds.
    pub text: String,
    parsed: OnceLock<Result<Arc<dyn Any + Send + Sync>, BadLine>>,
}

impl File {
    /// A file that nobody has parsed yet.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self { name: name.into(), text: text.into(), parsed: OnceLock::new() })
    }

    /// Whether a game has asked for it to be parsed.
    pub fn is_read(&self) -> bool {
        self.parsed.get().is_some()
    }

    /// What `parse` makes of the text. It runs once, however many games and threads ask.
    pub fn parsed<T: Any + Send + Sync>(
        &self,
        parse: impl FnOnce(&str) -> Result<T, BadLine>,
    ) -> Result<Arc<T>, Invalid> {
        let name = &self.name;
        match self.parsed.get_or_init(|| Ok(Arc::new(parse(&self.text)?))) {
            Ok(parsed) => Arc::clone(parsed)
                .downcast()
                .map_err(|_| Invalid(format!("{name} is named as two kinds of file"))),
            Err(BadLine { line, why }) => Err(Invalid(format!("{name}:{line}: {why}"))),
        }
    }
}
