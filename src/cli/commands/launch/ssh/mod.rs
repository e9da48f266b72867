//! `uphill launch ssh`: keeps a worker on each host until the study is done.

mod hosts;
mod keeper;
mod login;
mod route;
mod session;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;
use uphill_proto::{Access, Ticket};

use self::hosts::Host;
use self::keeper::Keeper;
use self::route::Route;
use self::session::Parcel;
use super::Common;
use crate::cli::{interrupt, terminal};
use crate::{Error, Result};

const TICKET_INTERVAL: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
pub struct Ssh {
    #[command(flatten)]
    pub(super) common: Common,
    /// As ssh takes them: HOST, USER@HOST, ssh://USER@HOST:PORT, or a name from its config
    #[arg(value_name = "HOST", required_unless_present = "hosts_file")]
    hosts: Vec<Host>,
    /// A file with one host on each line
    #[arg(long = "hosts", value_name = "FILE")]
    hosts_file: Option<PathBuf>,
    /// An uphill that is installed on the hosts. Those without it get a copy of this one
    #[arg(long, value_name = "PATH")]
    remote_binary: Option<String>,
    /// Options for ssh, such as -J or -i
    #[arg(last = true)]
    ssh_options: Vec<String>,
}

/// The hosts, and what they are sent.
struct Fleet {
    hosts: Vec<Host>,
    parcel: Arc<Parcel>,
    patience: Duration,
}

impl Ssh {
    pub(super) fn launch(self, mut access: Access) -> Result {
        let Common { ticket, worker, dry_run } = &self.common;
        let fleet = Fleet {
            hosts: hosts::gather(&self.hosts, self.hosts_file.as_deref())?,
            parcel: Arc::new(Parcel::new(
                self.ssh_options,
                self.remote_binary.as_deref(),
                |path| worker.arguments(path),
            )?),
            patience: worker.patience,
        };
        if *dry_run {
            return fleet.show(&Route::assume(&access));
        }
        // Each host takes three pipes.
        let _ = rlimit::increase_nofile_limit(u64::MAX);
        interrupt::block_on(async |stop| {
            while let Ticket::Open(moved) = fleet.serve(ticket, &access, &stop).await? {
                tracing::info!("the ticket has changed: starting the workers again");
                access = moved;
            }
            tracing::info!("the study is done");
            Ok(())
        })
    }
}

impl Fleet {
    fn show(&self, route: &Route) -> Result {
        for host in &self.hosts {
            terminal::print(format_args!("{}\n", self.parcel.ssh(host, &route.tunnel().0)))?;
        }
        let heading =
            "# Each is sent this script, then the binary and the ticket as it asks for them.";
        Ok(terminal::print(format_args!("\n{heading}\n{}", self.parcel.script))?)
    }

    /// Runs the workers for as long as `access` is good, and gives the ticket that replaces it.
    async fn serve(
        &self,
        path: &Path,
        access: &Access,
        stop: &CancellationToken,
    ) -> Result<Ticket> {
        let route =
            stop.run_until_cancelled(Route::find(access)).await.ok_or_else(Error::interrupted)?;
        let leave = stop.child_token();
        let mut keepers = JoinSet::new();
        let (prospects, prospect) = watch::channel(());
        for host in &self.hosts {
            let keeper = Keeper {
                host: host.clone(),
                parcel: Arc::clone(&self.parcel),
                route: route.clone(),
                patience: self.patience,
                prospects: prospects.clone(),
            };
            keepers.spawn(keeper.keep(prospect.clone(), leave.clone()));
        }
        drop(prospect);
        let outcome = loop {
            tokio::select! {
                ticket = next_ticket(path, access) => break Ok(Some(ticket)),
                Some(kept) = keepers.join_next() => match kept.map_err(Error::cluster)? {
                    Ok(true) => break Ok(Some(Ticket::Done)),
                    Ok(false) => {}
                    Err(error) => break Err(error),
                },
                () = prospects.closed() => break Ok(None),
            }
        };
        leave.cancel();
        // The last prospect goes a moment before its keeper tells why.
        let rest = keepers.join_all().await.into_iter().collect::<Result<Vec<_>>>();
        match outcome? {
            Some(ticket) => Ok(ticket),
            None if rest?.contains(&true) => Ok(Ticket::Done),
            None if stop.is_cancelled() => Err(Error::interrupted()),
            None => Err(Error::cluster("no host has a worker")),
        }
    }
}

/// Waits for the study to end, or its coordinator to move.
async fn next_ticket(path: &Path, current: &Access) -> Ticket {
    loop {
        sleep(TICKET_INTERVAL).await;
        match Ticket::read(path) {
            Ok(Ticket::Open(access)) if access == *current => {}
            Ok(ticket) => return ticket,
            Err(_) => {}
        }
    }
}
