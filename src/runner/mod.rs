//! Runs a study: a coordinator, and beside it a worker on this machine.

mod finish;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use tokio_util::sync::CancellationToken;
use uphill_coordinator::{Folder, Health, Network, OpenOptions, Server};
use uphill_game::{Failure, FailureKind};
use uphill_proto::{Access, Ticket};
use uphill_study::{Catalog, Study};
use uphill_worker::{TicketSource, Worker};

use crate::{Error, ErrorKind, Progress, Result, RunFolder, folder, runtime};

/// Runs studies to their end, as `uphill run` does.
///
/// Every result is on disk before it counts, so a study that is stopped in any way resumes when it is
/// run again in the same folder.
///
/// ```
/// use uphill::{CancellationToken, ErrorKind, Event, Runner, Study};
///
/// let study = Study::parse("game = 'pacman'\nvalidate.final_games = 1_000_000_000")?;
/// let stop = CancellationToken::new();
/// let runner = Runner::new(uphill::catalog()).cancel_on(stop.clone()).on_event(|event| {
///     if let Event::Progress(progress) = event && progress.games_done >= 100 {
///         stop.cancel();
///     }
/// });
/// # let dir = tempfile::tempdir()?;
/// # let dir = dir.path();
/// assert_eq!(runner.run(&study, dir).err().unwrap().kind(), ErrorKind::Interrupted);
/// assert!(uphill::status(dir)?.progress.games_done >= 100);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Runner<'a> {
    catalog: Catalog,
    threads: usize,
    listen: Option<String>,
    advertise: Vec<String>,
    health: Option<String>,
    accept_changes: bool,
    is_finishing: bool,
    stop: CancellationToken,
    on_event: Box<dyn FnMut(Event) + 'a>,
}

/// Something that has happened in a run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// Workers can join now.
    Listening {
        /// The file that lets them in.
        ticket: PathBuf,
    },
    /// How far the study has come. It is sent about ten times a second.
    Progress(Progress),
    /// Every game has been played, and the tables are written. The report comes next.
    Played {
        /// Whether that was so before this run began.
        already: bool,
    },
}

impl<'a> Runner<'a> {
    /// It plays on every core that this process may use, and lets in no other machine.
    pub fn new(catalog: Catalog) -> Self {
        Self {
            catalog,
            threads: std::thread::available_parallelism().map_or(1, NonZeroUsize::get),
            listen: None,
            advertise: Vec::new(),
            health: None,
            accept_changes: false,
            is_finishing: false,
            stop: CancellationToken::new(),
            on_event: Box::new(|_| {}),
        }
    }

    /// Plays on this many cores. With 0 it leaves all the games to workers.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Lets workers connect at a host or `host:port`, such as `0.0.0.0`.
    pub fn listen(self, address: impl Into<String>) -> Self {
        Self { listen: Some(address.into()), ..self }
    }

    /// Puts this address on the ticket, in place of the machine's own. It may be called again.
    pub fn advertise(mut self, address: impl Into<String>) -> Self {
        self.advertise.push(address.into());
        self
    }

    /// Also answers gRPC health checks at this `host:port`, for as long as the process lives.
    pub fn health(self, address: impl Into<String>) -> Self {
        Self { health: Some(address.into()), ..self }
    }

    /// Whether to keep a folder's games although the simulator has changed since they were played.
    pub fn accept_changes(self, accept_changes: bool) -> Self {
        Self { accept_changes, ..self }
    }

    /// Once `stop` is cancelled, the run stores what it has and fails as
    /// [interrupted](ErrorKind::Interrupted). It does not wait for a game that was being played to
    /// check the code, and the folder stays locked until that has ended.
    pub fn cancel_on(self, stop: CancellationToken) -> Self {
        Self { stop, ..self }
    }

    /// Calls `on_event` on the thread that runs the study. Workers wait while it runs.
    pub fn on_event(self, on_event: impl FnMut(Event) + 'a) -> Self {
        Self { on_event: Box::new(on_event), ..self }
    }

    /// Starts the study in `dir`, or resumes or grows the one that is there, and writes its tables,
    /// its summary and its report. It blocks, so async code must call it on a thread that may. If
    /// every final game has failed, it writes those files and then fails too.
    pub fn run(mut self, study: &Study, dir: impl AsRef<Path>) -> Result<RunFolder> {
        let dir = dir.as_ref();
        let network = Network::new(self.listen.as_deref(), &self.advertise)?;
        let health = self.health.as_deref().map(Health::serve).transpose()?;
        // The folder stays locked until its reports are written.
        let folder = runtime::block_on(self.play(study, dir, network, health))?;
        let run = RunFolder::read(dir);
        folder.check()?;
        let run = run?;
        run.write_reports(Some(folder.plan()), &|| Ok(folder.check()?))?;
        if run.summary().answer.is_none() {
            let why = "every final game failed, so there is no answer: `uphill play` on the study shows why";
            return Err(Failure::new(FailureKind::Crash, why).into());
        }
        Ok(run)
    }

    async fn play(
        &mut self,
        study: &Study,
        dir: &Path,
        network: Network,
        health: Option<Health>,
    ) -> Result<Folder> {
        let options = OpenOptions {
            stop: self.stop.clone(),
            accept_changes: self.accept_changes,
            reports: folder::REPORTS,
            remove_reports: folder::remove_reports,
        };
        let (place, study, catalog) = (dir.to_owned(), study.clone(), self.catalog.clone());
        let folder =
            self.unless_stopped(move || Folder::open(&place, &study, &catalog, &options)).await?;
        if folder.is_played()? {
            folder.finish(&self.stop)?;
            (self.on_event)(Event::Played { already: true });
            return Ok(folder);
        }
        let mut server = self.unless_stopped(move || Server::bind(folder, &network)).await?;
        if self.is_finishing {
            server.finish();
        }
        (self.on_event)(Event::Listening { ticket: dir.join(Ticket::FILE_NAME) });
        let folder = match &health {
            Some(health) => health.ready_during(self.serve(server)).await?,
            None => self.serve(server).await?,
        };
        (self.on_event)(Event::Played { already: false });
        Ok(folder)
    }

    /// Does work that may play games, which can take long, and gives up on it when told to stop.
    async fn unless_stopped<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> uphill_coordinator::Result<T> + Send + 'static,
    ) -> Result<T> {
        let done = self.stop.run_until_cancelled(tokio::task::spawn_blocking(work)).await;
        Ok(done.ok_or_else(Error::interrupted)?.map_err(Error::system)??)
    }

    async fn serve(&mut self, server: Server) -> Result<Folder> {
        let (access, mut updates, halt) =
            (server.local_access(), server.progress(), CancellationToken::new());
        let worker = NonZeroUsize::new(self.threads)
            .map(|it| Worker::new(self.catalog.clone(), it).allow_commands(true));
        let mut local_failure = None;
        let work = async {
            // The local worker hands in what it has before the coordinator stops.
            match work_locally(worker, access, self.listen.is_some(), &self.stop).await {
                Ok(()) => self.stop.cancelled().await,
                Err(error) => local_failure = Some(error),
            }
            halt.cancel();
            std::future::pending().await
        };
        let report = async {
            while updates.changed().await.is_ok() {
                let progress = updates.borrow_and_update().clone();
                (self.on_event)(Event::Progress(progress.into()));
            }
            std::future::pending().await
        };
        let ending = tokio::select! {
            biased;
            ending = server.run(halt.clone()) => ending.map_err(Error::from),
            never = work => never,
            never = report => never,
        };
        match (ending, local_failure) {
            (Err(error), Some(cause)) if error.kind() == ErrorKind::Interrupted => Err(cause),
            (ending, _) => ending,
        }
    }
}

/// `is_open` says that workers on other machines may come.
async fn work_locally(
    worker: Option<Worker>,
    access: Access,
    is_open: bool,
    stop: &CancellationToken,
) -> Result {
    let Some(worker) = worker else { return Ok(()) };
    let ticket = TicketSource::Given(Ticket::Open(access));
    match worker.run(&ticket, std::time::Duration::MAX, stop).await {
        // It takes two other workers to bar one, and they can finish the study.
        Ok(()) | Err(uphill_worker::Error::Barred(_)) => Ok(()),
        // The coordinator has logged why this machine is set aside.
        Err(uphill_worker::Error::Unfit(_) | uphill_worker::Error::Refused(_)) if is_open => Ok(()),
        Err(error) => Err(error.into()),
    }
}
