//! `uphill run` and `uphill coordinator`, which differ only in the worker that `run` brings along, and
//! `uphill finish`, which runs a study to an early end.

use std::path::{Path, PathBuf};
use std::time::Instant;

use super::Threads;
use crate::cli::progress::{self, ProgressDisplay};
use crate::cli::{interrupt, terminal};
use crate::status::folder_of;
use crate::{Catalog, ErrorKind, Event, Result, RunFolder, Runner, Study};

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
    #[command(flatten)]
    serving: Serving,
}

#[derive(clap::Args)]
pub struct Finish {
    /// The study's folder, or a ticket
    #[arg(value_name = "DIR|TICKET")]
    place: PathBuf,
    #[command(flatten)]
    serving: Serving,
    #[command(flatten)]
    threads: Threads,
}

#[derive(clap::Args)]
struct Serving {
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
    pub fn execute(self, catalog: &Catalog) -> Result {
        self.coordinator.run(catalog, self.threads.count().get())
    }
}

impl Coordinator {
    pub fn execute(self, catalog: &Catalog) -> Result {
        self.run(catalog, 0)
    }

    fn run(self, catalog: &Catalog, threads: usize) -> Result {
        let study = Study::load(&self.study)?;
        let stem = self.study.file_stem().unwrap_or_default();
        let dir = self.out.unwrap_or_else(|| Path::new("runs").join(stem));
        self.serving.serve(catalog, threads, &dir, |runner| runner.run(&study, &dir).map(Some))
    }
}

impl Finish {
    pub fn execute(self, catalog: &Catalog) -> Result {
        let (threads, place) = (self.threads.count().get(), &self.place);
        let dir = folder_of(place).unwrap_or(place);
        self.serving.serve(catalog, threads, dir, |runner| runner.finish(place))
    }
}

impl Serving {
    /// Has `work` done by a runner with these options, shows its progress and prints its summary.
    fn serve(
        self,
        catalog: &Catalog,
        threads: usize,
        dir: &Path,
        work: impl FnOnce(Runner) -> Result<Option<RunFolder>>,
    ) -> Result {
        // Each worker takes a file descriptor, and the usual soft limit is 1,024.
        let _ = rlimit::increase_nofile_limit(u64::MAX);

        let expects_workers = threads == 0 || self.listen.is_some();
        let (began, mut display) = (Instant::now(), None);
        let on_event = |event| match event {
            Event::Listening { ticket } if expects_workers => {
                tracing::info!("workers join with: uphill worker {}", ticket.display());
            }
            Event::Listening { .. } => {}
            Event::Progress(progress) => {
                display.get_or_insert_with(ProgressDisplay::new).show(&progress)
            }
            Event::Played { already: true } => {
                tracing::info!("{} has finished already", dir.display())
            }
            Event::Played { already: false } => {
                display = None;
                let took = progress::duration(began.elapsed().as_secs_f64());
                tracing::info!("finished in {took}: the tables are in {}", dir.display());
            }
        };
        let mut runner = Runner::new(catalog.clone())
            .threads(threads)
            .accept_changes(self.accept_changes)
            .cancel_on(interrupt::on_signal()?)
            .on_event(on_event);
        if let Some(address) = self.listen {
            runner = runner.listen(address);
        }
        for address in self.advertise {
            runner = runner.advertise(address);
        }
        if let Some(address) = self.health {
            runner = runner.health(address);
        }
        let run = work(runner);
        drop(display);
        if run.as_ref().is_err_and(|error| error.kind() == ErrorKind::Interrupted) {
            tracing::info!("interrupted: the same command will resume");
        }
        match run? {
            Some(run) => terminal::print(run.summary())?,
            None => tracing::info!(
                "the search has ended, and the results will be in the study's folder"
            ),
        }
        Ok(())
    }
}
