//! Every way that a command can end badly, sorted by exit code.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

pub type Result<T = ()> = std::result::Result<T, Error>;

pub const INTERRUPTED: u8 = 130;

#[derive(Debug)]
pub enum Error {
    BadInput(String),
    Failed(String),
    Interrupted,
    /// Whoever was reading standard output has had enough.
    ClosedPipe,
}

impl Error {
    pub fn bad_input(why: impl Display) -> Self {
        Self::BadInput(why.to_string())
    }

    pub fn failed(why: impl Display) -> Self {
        Self::Failed(why.to_string())
    }

    fn sorted(is_bad_input: bool, why: impl Display) -> Self {
        if is_bad_input { Self::bad_input(why) } else { Self::failed(why) }
    }
}

pub fn exit_code(result: Result) -> ExitCode {
    let (code, message) = match result {
        Ok(()) | Err(Error::ClosedPipe) => return ExitCode::SUCCESS,
        Err(Error::Interrupted) => return INTERRUPTED.into(),
        Err(Error::BadInput(message)) => (2, message),
        Err(Error::Failed(message)) => (1, message),
    };
    let _ = writeln!(io::stderr(), "error: {message}");
    code.into()
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::BrokenPipe {
            Self::ClosedPipe
        } else {
            Self::failed(error)
        }
    }
}

impl From<uphill_game::Unknown> for Error {
    fn from(error: uphill_game::Unknown) -> Self {
        Self::bad_input(error)
    }
}

impl From<uphill_game::Invalid> for Error {
    fn from(error: uphill_game::Invalid) -> Self {
        Self::bad_input(error)
    }
}

impl From<uphill_study::Error> for Error {
    fn from(error: uphill_study::Error) -> Self {
        Self::bad_input(error)
    }
}

impl From<uphill_analysis::Error> for Error {
    fn from(error: uphill_analysis::Error) -> Self {
        Self::sorted(error.is_bad_input(), error)
    }
}

impl From<uphill_report::Error> for Error {
    fn from(error: uphill_report::Error) -> Self {
        Self::sorted(error.is_bad_input(), error)
    }
}

impl From<uphill_coordinator::Error> for Error {
    fn from(error: uphill_coordinator::Error) -> Self {
        match error {
            uphill_coordinator::Error::Interrupted => Self::Interrupted,
            _ => Self::sorted(error.is_bad_input(), error),
        }
    }
}

impl From<uphill_worker::Error> for Error {
    fn from(error: uphill_worker::Error) -> Self {
        match error {
            uphill_worker::Error::Interrupted => Self::Interrupted,
            _ => Self::sorted(error.is_bad_input(), error),
        }
    }
}
