//! Why a game gave no outcomes.

use std::error::Error;
use std::fmt::{self, Display};
use std::sync::Arc;

use crate::{Game, Invalid};

/// A game that gave no outcomes: what kind of trouble it was, the words for a user, and the cause.
#[derive(Clone, Debug)]
pub struct Failure {
    /// What kind of trouble it was.
    pub kind: FailureKind,
    /// What happened, as in "it printed nothing". It includes the words of any cause.
    pub message: String,
    source: Option<Arc<dyn Error + Send + Sync>>,
}

/// The kinds of [`Failure`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureKind {
    /// The simulator panicked, was killed, exited with an error, or ran wild.
    Crash,
    /// It gave no result in time.
    Timeout,
    /// It gave something that is no result, such as a score that is not a number.
    BadResult,
    /// It does not accept the job's settings.
    BadSettings,
    /// The machine could not play it, for want of a program, a file or room. That says nothing of
    /// the game, so it never gets a stand-in for this.
    Setup,
}

impl Failure {
    /// A failure with no further cause.
    pub fn new(kind: FailureKind, message: impl Display) -> Self {
        Self { kind, message: message.to_string(), source: None }
    }

    /// A failure that `source` led to. Its message is `context`, a colon, and the source's.
    pub fn caused_by(
        kind: FailureKind,
        context: impl Display,
        source: impl Error + Send + Sync + 'static,
    ) -> Self {
        Self { kind, message: format!("{context}: {source}"), source: Some(Arc::new(source)) }
    }

    /// Its message, and then any [advice](Game::advice) that the game has.
    pub fn advised(&self, game: &dyn Game) -> String {
        match game.advice(self) {
            Some(advice) => format!("{self}\n{advice}"),
            None => self.message.clone(),
        }
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl Error for Failure {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        Some(self.source.as_deref()?)
    }
}

/// Sources cannot be compared, and their words are in the message.
impl PartialEq for Failure {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind && self.message == other.message
    }
}

impl From<Invalid> for Failure {
    fn from(invalid: Invalid) -> Self {
        Self::new(FailureKind::BadSettings, invalid)
    }
}
