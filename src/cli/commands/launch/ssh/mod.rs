//! `uphill launch ssh`: keeps a worker on each host until the study is done.

mod hosts;
mod route;
mod session;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::task::JoinSet;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;
use uphill_proto::{Access, Ticket};

use self::hosts::Host;
use self::route::Route;
use self::session::{Ending, Parcel};
use super::Common;
use crate::cli::{interrupt, terminal};
use crate::{Error, Result};

/// The time between logins. A jump host drops them when too many come at once.
const STAGGER: Duration = Duration::from_millis(100);
const RECONNECT_PAUSE: Duration = Duration::from_secs(3);
const TICKET_INTERVAL: Duration = Duration::from_millis(500);

/// A tunnel's port is picked blind, and may be taken.
const TUNNEL_TRIES: u32 = 3;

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
        for (host, place) in self.hosts.iter().zip(0..) {
            let (parcel, route, leave) = (Arc::clone(&self.parcel), route.clone(), leave.clone());
            let (host, patience) = (host.clone(), self.patience);
            keepers.spawn(async move {
                leave.run_until_cancelled(sleep(STAGGER * place)).await;
                keep(&host, &parcel, &route, patience, &leave).await
            });
        }
        let outcome = loop {
            tokio::select! {
                ticket = next_ticket(path, access) => break Ok(ticket),
                kept = keepers.join_next() => match kept.transpose().map_err(Error::cluster)? {
                    Some(Ok(true)) => break Ok(Ticket::Done),
                    Some(Ok(false)) => {}
                    Some(Err(error)) => break Err(error),
                    None if stop.is_cancelled() => break Err(Error::interrupted()),
                    None => break Err(Error::cluster("no host has a worker")),
                },
            }
        };
        leave.cancel();
        keepers.join_all().await;
        outcome
    }
}

/// Keeps a worker on `host`, through lost connections. Tells whether it saw the study done.
async fn keep(
    host: &Host,
    parcel: &Parcel,
    route: &Route,
    patience: Duration,
    stop: &CancellationToken,
) -> Result<bool> {
    let (mut lost_at, mut refusals) = (None::<Instant>, 0);
    while !stop.is_cancelled() {
        let why = match parcel.visit(host, route, stop).await? {
            Ending::StudyDone => return Ok(true),
            Ending::Stopped => break,
            Ending::NoTunnel if refusals + 1 < TUNNEL_TRIES => {
                refusals += 1;
                continue;
            }
            Ending::Dropped => {
                tracing::warn!(
                    "{host}: the connection is lost; trying again for {} s",
                    patience.as_secs()
                );
                (lost_at, refusals) = (Some(Instant::now()), 0);
                None
            }
            Ending::Unreachable if lost_at.is_some_and(|at| at.elapsed() < patience) => None,
            Ending::Unreachable => Some(format!("`ssh {host} true` must work without a prompt")),
            Ending::NoTunnel => {
                Some("it allows no tunnel, so the coordinator needs --listen 0.0.0.0".to_owned())
            }
            Ending::Failed(why) => Some(why),
        };
        if let Some(why) = why {
            tracing::warn!("{host} is left out: {why}");
            break;
        }
        stop.run_until_cancelled(sleep(RECONNECT_PAUSE.mul_f64(0.5 + fastrand::f64()))).await;
    }
    Ok(false)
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
