//! `uphill run` and `uphill coordinator`, which differ only in the worker that `run` brings along.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;
use uphill_coordinator::{Folder, Health, Network, Server};
use uphill_proto::{Access, Ticket};
use uphill_study::Plan;
use uphill_worker::{TicketSource, Worker};

use super::{Threads, analyze};
use crate::error::{Error, Result};
use crate::{games, interrupt, progress};

#[derive(clap::Args)]
pub struct Run {
    #[command(flatten)]
    coordinator: Coordinator,
    #[command(flatten)]
    threads: Threads,
}

#[derive(clap::Args)]
pub struct Coordinator {
    /// The study file
    study: PathBuf,
    /// The folder for the results [default: runs/<the study file's stem>]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Where workers may connect: a host or host:port, such as 0.0.0.0 [default: this machine only]
    #[arg(long, value_name = "ADDR")]
    listen: Option<String>,
    /// An address to put on the ticket in place of those found; may be repeated
    #[arg(long, value_name = "ADDR")]
    advertise: Vec<String>,
    /// Keep the finished games although the simulator has changed; the summary records it
    #[arg(long)]
    accept_changes: bool,
    /// Also answer gRPC health checks at this host:port, with no TLS and no token
    #[arg(long, value_name = "ADDR")]
    health: Option<String>,
}

impl Run {
    pub fn execute(self) -> Result {
        self.coordinator.conduct(Some(self.threads))
    }
}

impl Coordinator {
    pub fn execute(self) -> Result {
        self.conduct(None)
    }

    fn conduct(self, threads: Option<Threads>) -> Result {
        let plan = Plan::load(&self.study, &games::catalog()?)?;
        let worker =
            threads.map(|it| Worker::new(plan.catalog.clone(), it.count()).running_programs(true));
        let network = Network::new(self.listen.as_deref(), &self.advertise)?;
        let health = self.health.as_deref().map(Health::serve).transpose()?;
        let stem = self.study.file_stem().unwrap_or_default();
        let dir = self.out.unwrap_or_else(|| Path::new("runs").join(stem));
        // Each worker takes a file descriptor, and the usual soft limit is 1,024.
        let _ = rlimit::increase_nofile_limit(u64::MAX);

        let game = plan.game.clone();
        let began = Instant::now();
        let folder = interrupt::block_on(async |stop| {
            let place = dir.clone();
            let open = move || {
                Folder::open_accepting(&place, plan, &analyze::REPORTS, self.accept_changes)
            };
            let folder = unless_stopped(&stop, open).await?;
            if folder.is_played()? {
                folder.finish(&stop)?;
                tracing::info!("{} has finished already", dir.display());
                return Ok(folder);
            }
            let server = unless_stopped(&stop, move || Server::bind(folder, &network)).await?;
            if worker.is_none() || self.listen.is_some() {
                let ticket = dir.join(Ticket::FILE_NAME);
                tracing::info!("workers join with: uphill worker {}", ticket.display());
            }
            let serving = serve(server, worker, self.listen.is_some(), stop);
            let folder = match &health {
                Some(health) => health.ready_during(serving).await?,
                None => serving.await?,
            };
            let took = progress::duration(began.elapsed().as_secs_f64());
            tracing::info!("finished in {took}: the tables are in {}", dir.display());
            Ok(folder)
        });
        if let Err(Error::Interrupted) = folder {
            tracing::info!("interrupted: the same command will resume");
        }
        // The folder stays locked until its reports are written.
        folder.and_then(|_locked| analyze::report(&dir, Some(&*game)))
    }
}

/// Does work that may play games, which can take long, without going deaf to Ctrl-C.
async fn unless_stopped<T: Send + 'static>(
    stop: &CancellationToken,
    work: impl FnOnce() -> uphill_coordinator::Result<T> + Send + 'static,
) -> Result<T> {
    let done = stop.run_until_cancelled(tokio::task::spawn_blocking(work)).await;
    Ok(done.ok_or(Error::Interrupted)?.map_err(Error::failed)??)
}

/// `is_open` says that workers on other machines may come.
async fn serve(
    server: Server,
    worker: Option<Worker>,
    is_open: bool,
    stop: CancellationToken,
) -> Result<Folder> {
    let (access, updates, halt) =
        (server.local_access(), server.progress(), CancellationToken::new());
    let mut local_failure = None;
    let work = async {
        // The local worker hands in what it has before the coordinator stops.
        match work_locally(worker, access, is_open, &stop).await {
            Ok(()) => stop.cancelled().await,
            Err(error) => local_failure = Some(error),
        }
        halt.cancel();
        std::future::pending().await
    };
    let ending = tokio::select! {
        biased;
        ending = server.run(halt.clone()) => ending,
        never = work => never,
        never = progress::show(updates) => never,
    };
    ending.map_err(|error| match error.into() {
        Error::Interrupted => local_failure.unwrap_or(Error::Interrupted),
        error => error,
    })
}

async fn work_locally(
    worker: Option<Worker>,
    access: Access,
    is_open: bool,
    stop: &CancellationToken,
) -> Result {
    let Some(worker) = worker else { return Ok(()) };
    match worker.run(&TicketSource::Given(Ticket::Open(access)), Duration::MAX, stop).await {
        // It takes two other workers to bar one, and they can finish the study.
        Ok(()) | Err(uphill_worker::Error::Barred(_)) => Ok(()),
        // The coordinator has logged why this machine is set aside.
        Err(uphill_worker::Error::Unfit(_) | uphill_worker::Error::Refused(_)) if is_open => Ok(()),
        Err(error) => Err(error.into()),
    }
}
