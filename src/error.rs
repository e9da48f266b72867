//! The library's one error: a kind to act on, and the cause that it came from.

use std::{fmt, io};

use uphill_proto::ConnectError;

type Cause = Box<dyn std::error::Error + Send + Sync>;

/// The result of anything in this library.
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// Why something could not be done. It displays as a message for the user.
///
/// ```
/// use uphill::{ErrorKind, Study};
///
/// let error = uphill::check(&Study::new("pacmen"), &uphill::catalog()).err().unwrap();
/// assert_eq!(error.kind(), ErrorKind::Study);
/// let Some(uphill::study::Error::Mistake { mistake, .. }) = error.find() else { panic!() };
/// assert_eq!(mistake.key.to_string(), "game");
/// ```
#[derive(Debug)]
pub struct Error {
    kind: ErrorKind,
    cause: Cause,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The study has a mistake, or cannot be read.
    Study,
    /// Some other file, name or value that was given cannot be used.
    Input,
    /// The folder holds another study, another simulator's games or a stranger's files, or is in use.
    Folder,
    /// A game failed. Its [`Failure`](crate::game::Failure) can be [found](Error::find).
    Game,
    /// The workers, or the way to them, let the study down.
    Cluster,
    /// This machine did, as when its disk is full.
    System,
    /// It was told to stop. A study will resume.
    Interrupted,
}

impl ErrorKind {
    /// Whether it is for the user to give something else, rather than to try again.
    pub fn is_bad_input(self) -> bool {
        matches!(self, Self::Study | Self::Input | Self::Folder)
    }
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, cause: impl Into<Cause>) -> Self {
        Self { kind, cause: cause.into() }
    }

    pub(crate) fn input(cause: impl Into<Cause>) -> Self {
        Self::new(ErrorKind::Input, cause)
    }

    pub(crate) fn system(cause: impl Into<Cause>) -> Self {
        Self::new(ErrorKind::System, cause)
    }

    pub(crate) fn cluster(cause: impl Into<Cause>) -> Self {
        Self::new(ErrorKind::Cluster, cause)
    }

    pub(crate) fn interrupted() -> Self {
        Self::new(ErrorKind::Interrupted, "interrupted")
    }

    /// What kind of trouble it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The first of its causes that is a `T`.
    pub fn find<T: std::error::Error + 'static>(&self) -> Option<&T> {
        let first: &dyn std::error::Error = &*self.cause;
        std::iter::successors(Some(first), |cause| cause.source()).find_map(|it| it.downcast_ref())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.cause.fmt(f)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.cause.source()
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::system(error)
    }
}

impl From<uphill_game::Unknown> for Error {
    fn from(error: uphill_game::Unknown) -> Self {
        Self::input(error)
    }
}

impl From<uphill_game::Invalid> for Error {
    fn from(error: uphill_game::Invalid) -> Self {
        Self::input(error)
    }
}

impl From<uphill_game::Failure> for Error {
    fn from(error: uphill_game::Failure) -> Self {
        Self::new(ErrorKind::Game, error)
    }
}

impl From<uphill_study::Error> for Error {
    fn from(error: uphill_study::Error) -> Self {
        Self::new(ErrorKind::Study, error)
    }
}

impl From<uphill_tables::Error> for Error {
    fn from(error: uphill_tables::Error) -> Self {
        if error.is_bad_input() { Self::input(error) } else { Self::system(error) }
    }
}

impl From<uphill_report::Error> for Error {
    fn from(error: uphill_report::Error) -> Self {
        if error.is_bad_input() { Self::input(error) } else { Self::system(error) }
    }
}

impl From<uphill_coordinator::Error> for Error {
    fn from(error: uphill_coordinator::Error) -> Self {
        use uphill_coordinator::Error as E;
        let kind = match error {
            E::Study(error) => return error.into(),
            E::Tables(error) => return error.into(),
            E::Interrupted => ErrorKind::Interrupted,
            E::UnsuitedTable { .. } => ErrorKind::Study,
            E::NoStudy(_) | E::BadAddress(_) | E::Listen { .. } => ErrorKind::Input,
            E::OtherStudy { .. } | E::OtherSimulator { .. } | E::InTheWay(_) => ErrorKind::Folder,
            E::Taken(_) | E::FolderLost(_) | E::BadTable(_) => ErrorKind::Folder,
            E::Journal(ref cause) if cause.is_for_another() => ErrorKind::Folder,
            E::GameFailed { .. } => ErrorKind::Game,
            E::Disagreement(..) => ErrorKind::Cluster,
            E::File { .. } | E::Serve(_) | E::Journal(_) => ErrorKind::System,
        };
        Self::new(kind, error)
    }
}

impl From<uphill_worker::Error> for Error {
    fn from(error: uphill_worker::Error) -> Self {
        Self::new(worker_kind(&error), error)
    }
}

fn worker_kind(error: &uphill_worker::Error) -> ErrorKind {
    use uphill_worker::Error as E;
    match error {
        E::Interrupted => ErrorKind::Interrupted,
        E::GaveUp(_, last) => worker_kind(last),
        E::Connect(ConnectError::Unreachable(_)) => ErrorKind::Cluster,
        E::Ticket(_) | E::Connect(_) | E::WrongToken(_) | E::NotAllowed => ErrorKind::Input,
        E::Lost(_) | E::Refused(_) | E::Barred(_) | E::Unfit(_) => ErrorKind::Cluster,
    }
}
