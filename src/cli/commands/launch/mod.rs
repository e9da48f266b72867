//! `uphill launch`: starts workers through the tools that already own the machines.

mod kubernetes;
mod slurm;
mod ssh;
mod tool;

use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use uphill_coordinator::STUDY_FILE;
use uphill_proto::{Access, Ticket};

use super::worker;
use crate::{Error, Result};

#[derive(clap::Subcommand)]
pub enum Launch {
    /// Run a worker on each host, for as long as this command runs
    Ssh(ssh::Ssh),
    /// Submit workers as a job array
    Slurm(slurm::Slurm),
    /// Create a Job of workers, and a Secret that goes with it
    Kubernetes(kubernetes::Kubernetes),
}

/// What every way to launch is told.
#[derive(clap::Args)]
struct Common {
    /// The ticket file in the study's folder, or a copy of it
    ticket: PathBuf,
    #[command(flatten)]
    worker: worker::Options,
    /// Print what would be run, with secrets left out, and start nothing
    #[arg(long)]
    dry_run: bool,
}

impl Launch {
    pub fn execute(self) -> Result {
        let common = match &self {
            Self::Ssh(ssh) => &ssh.common,
            Self::Slurm(slurm) => &slurm.common,
            Self::Kubernetes(kubernetes) => &kubernetes.common,
        };
        let Ticket::Open(access) = Ticket::read(&common.ticket).map_err(Error::input)? else {
            tracing::info!("the study is done, so it needs no workers");
            return Ok(());
        };
        if let Some(threads) = common.worker.threads().filter(|threads| *threads < access.cpus) {
            return Err(Error::input(format!(
                "a game of this study takes {} `cpus`, so --threads {threads} is too few",
                access.cpus
            )));
        }
        match self {
            Self::Ssh(ssh) => ssh.launch(access),
            Self::Slurm(slurm) => slurm.launch(&access),
            Self::Kubernetes(kubernetes) => kubernetes.launch(access),
        }
    }
}

impl Common {
    /// Refuses a ticket that is of no use on another machine, and says how to get a better one.
    fn require_reachable(&self, access: &Access) -> Result {
        if !access.addresses.iter().all(|address| is_loopback(address)) {
            return Ok(());
        }
        let dir = match self.ticket.parent() {
            Some(dir) if self.ticket.ends_with(Ticket::FILE_NAME) => dir,
            _ => &self.ticket,
        };
        let dir = if dir.as_os_str().is_empty() { Path::new(".") } else { dir };
        let study = match dir.join(STUDY_FILE) {
            study if study.exists() => tool::quote([text(&study)?, "--out", text(dir)?]),
            _ => "STUDY".to_owned(),
        };
        Err(Error::input(format!(
            "the ticket leads only to {}, which other machines cannot reach. Stop the coordinator, \
             which loses nothing, and resume with:\n  uphill coordinator {study} --listen 0.0.0.0",
            access.addresses.join(" and ").escape_debug(),
        )))
    }
}

/// Whether a ticket's `host:port` means "this machine", wherever it is read.
fn is_loopback(address: &str) -> bool {
    match address.parse::<SocketAddr>() {
        Ok(address) => address.ip().to_canonical().is_loopback(),
        Err(_) => address.to_ascii_lowercase().starts_with("localhost:"),
    }
}

fn text(path: &Path) -> Result<&str> {
    path.to_str().ok_or_else(|| Error::input(format!("{} is not UTF-8", path.display())))
}

fn worker_count() -> clap::builder::RangedI64ValueParser<u32> {
    clap::value_parser!(u32).range(1..=100_000)
}
