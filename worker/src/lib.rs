//! Plays a coordinator's tasks on all its threads, and keeps trying when the coordinator is away.
//!
//! ```no_run
//! # async fn work(catalog: uphill_study::Catalog) -> Result<(), uphill_worker::Error> {
//! use std::time::Duration;
//!
//! use tokio_util::sync::CancellationToken;
//! use uphill_worker::{TicketSource, Worker};
//!
//! let worker = Worker::new(catalog, std::thread::available_parallelism().unwrap());
//! let ticket = TicketSource::File("runs/s/ticket".into());
//! worker.run(&ticket, Duration::from_secs(600), &CancellationToken::new()).await
//! # }
//! ```

mod assignment;
mod fetch;
mod holding;
mod pool;
mod prefetch;
mod prepare;
mod session;
mod thread;

use std::error::Error as _;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;
use uphill_proto::{ConnectError, Ticket, TicketError};
use uphill_study::Catalog;

const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

/// Plays for a coordinator, on a pool of threads.
pub struct Worker {
    catalog: Catalog,
    threads: NonZeroUsize,
    allows_commands: bool,
    /// Stays the same across connections, so that a coordinator knows whose results it holds.
    id: i64,
}

/// Where a worker gets its ticket.
pub enum TicketSource {
    /// A file, or a run's folder. It is read again at each attempt, so a worker can start first, or
    /// follow a coordinator that has moved.
    File(PathBuf),
    /// One that has been read.
    Given(Ticket),
}

/// Why a worker stopped before the study was done.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// It was told to stop.
    #[error("interrupted")]
    Interrupted,
    /// Its ticket cannot be had.
    #[error(transparent)]
    Ticket(#[from] TicketError),
    /// It cannot connect.
    #[error(transparent)]
    Connect(#[from] ConnectError),
    /// Its connection ended.
    #[error("lost the coordinator: {0}")]
    Lost(String),
    /// The coordinator will not have it.
    #[error("the coordinator refused this worker: {0}")]
    Refused(String),
    /// Its ticket is another study's.
    #[error("the coordinator refused this worker: {0}")]
    WrongToken(String),
    /// It has been found to return wrong results.
    #[error("{0}")]
    Barred(String),
    /// This build or this machine lacks what the study needs.
    #[error("this worker cannot play the coordinator's study: {0}")]
    Unfit(String),
    /// The game needs a trust that it has not been given.
    #[error(
        "the study runs an outside program, which could do anything that you can. \
         If you trust it, start the worker with --allow-commands"
    )]
    NotAllowed,
    /// Its patience ran out, after this last error.
    #[error("giving up after {} s: {}", .0.as_secs(), .1)]
    GaveUp(Duration, #[source] Box<Error>),
}

impl Error {
    fn may_pass(&self, has_joined: bool) -> bool {
        match self {
            // Another study may have taken the port while this one's coordinator is away.
            Self::Connect(ConnectError::WrongCertificate(_)) => has_joined,
            Self::Ticket(TicketError::Unreadable { source, .. }) => {
                source.kind() != std::io::ErrorKind::PermissionDenied
            }
            Self::Connect(ConnectError::Unreachable(_)) | Self::Lost(_) => true,
            _ => false,
        }
    }
}

impl Worker {
    /// A worker with these games and methods, which plays on this many cores.
    pub fn new(catalog: Catalog, threads: NonZeroUsize) -> Self {
        // `fastrand` seeds itself from the clock, which many workers of one job could share.
        let id = getrandom::u64().unwrap_or_else(|_| fastrand::u64(..));
        Self { catalog, threads, allows_commands: false, id: (id >> 1).max(1) as i64 }
    }

    /// Whether it may run an outside program that a coordinator names.
    pub fn allow_commands(self, allows_commands: bool) -> Self {
        Self { allows_commands, ..self }
    }

    /// Works until the study is done. After `stop`, it hands in what it has and fails with
    /// [`Error::Interrupted`]. It gives up when the coordinator has been away for `patience`.
    pub async fn run(
        &self,
        source: &TicketSource,
        patience: Duration,
        stop: &CancellationToken,
    ) -> Result<(), Error> {
        let (mut away_since, mut pause) = (Instant::now(), FIRST_PAUSE);
        let mut has_joined = false;
        loop {
            let began = Instant::now();
            let error = match stop.run_until_cancelled(self.join(source)).await {
                None => Error::Interrupted,
                Some(Ok(None)) => return Ok(()),
                Some(Ok(Some(session))) => {
                    let Err(error) = session.work(stop).await else { return Ok(()) };
                    (away_since, pause, has_joined) = (Instant::now(), FIRST_PAUSE, true);
                    error
                }
                // The coordinator was there until now, which is long if there were files to fetch.
                Some(Err(error @ Error::Lost(_))) => {
                    away_since += began.elapsed();
                    error
                }
                Some(Err(error)) => error,
            };
            let left = patience.saturating_sub(away_since.elapsed());
            if stop.is_cancelled() {
                return Err(Error::Interrupted);
            } else if !error.may_pass(has_joined) {
                return Err(error);
            } else if left.is_zero() {
                return Err(Error::GaveUp(patience, error.into()));
            } else if pause == FIRST_PAUSE {
                tracing::warn!("{error}; trying again for {} s", patience.as_secs());
            } else {
                tracing::debug!(seconds_left = left.as_secs(), "{error}");
            }
            // Jitter keeps a whole cluster from knocking at once.
            let jittered = pause.mul_f64(0.5 + fastrand::f64()).min(left);
            stop.run_until_cancelled(tokio::time::sleep(jittered)).await;
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }

    /// `None` when the study is done.
    async fn join(&self, source: &TicketSource) -> Result<Option<session::Session>, Error> {
        let ticket = match source {
            TicketSource::File(path) => Ticket::read(path)?,
            TicketSource::Given(ticket) => ticket.clone(),
        };
        match ticket {
            Ticket::Done => Ok(None),
            Ticket::Open(access) => session::Session::open(self, &access).await,
        }
    }
}

impl From<tonic::Status> for Error {
    fn from(status: tonic::Status) -> Self {
        use tonic::Code;
        let message = status.message().to_owned();
        match status.code() {
            Code::Unauthenticated => Self::WrongToken(message),
            Code::PermissionDenied => Self::Barred(message),
            Code::FailedPrecondition | Code::InvalidArgument | Code::OutOfRange => {
                Self::Refused(message)
            }
            Code::Unimplemented => Self::Refused("it speaks another protocol".into()),
            // A broken connection's own message only says which layer noticed.
            _ => match std::iter::successors(status.source(), |cause| (*cause).source()).last() {
                Some(cause) => Self::Lost(cause.to_string()),
                None => Self::Lost(message),
            },
        }
    }
}

impl From<uphill_proto::Malformed> for Error {
    fn from(malformed: uphill_proto::Malformed) -> Self {
        Self::Unfit(malformed.to_string())
    }
}
