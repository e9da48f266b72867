//! Keeps a worker on one host: when to log in again, and when to give up.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::watch;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::hosts::Host;
use super::login::Failure;
use super::route::Route;
use super::session::{Ending, Parcel};
use crate::Result;

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

/// A tunnel's port is picked blind, and may be taken.
const TUNNEL_TRIES: u32 = 3;

/// Held for each host that has a worker or is likely to get one. The launch ends with the last, so
/// hosts that are down are waited for only while there are others.
pub type Prospect = watch::Receiver<()>;

pub struct Keeper {
    pub host: Host,
    pub parcel: Arc<Parcel>,
    pub route: Route,
    pub patience: Duration,
    pub prospects: watch::Sender<()>,
}

impl Keeper {
    /// Tells whether its worker saw the study done.
    pub async fn keep(self, prospect: Prospect, stop: CancellationToken) -> Result<bool> {
        let Self { host, parcel, route, patience, prospects } = &self;
        let mut prospect = Some(prospect);
        let (mut away_since, mut has_worked) = (None::<Instant>, false);
        let (mut pause, mut refusals) = (FIRST_PAUSE, 0);
        let why = loop {
            let on_login = || drop(prospect.replace(prospects.subscribe()));
            let is_retry = away_since.is_some();
            let trouble = match parcel.visit(host, route, is_retry, on_login, &stop).await? {
                Ending::StudyDone => return Ok(true),
                Ending::Stopped => return Ok(false),
                Ending::Failed(why) => break why,
                Ending::NoTunnel => {
                    refusals += 1;
                    if refusals < TUNNEL_TRIES {
                        continue;
                    }
                    break "it allows no tunnel, so the coordinator needs --listen 0.0.0.0".into();
                }
                Ending::Dropped => {
                    (away_since, has_worked, pause, refusals) = (None, true, FIRST_PAUSE, 0);
                    "the connection is lost".to_owned()
                }
                // A host that is restarting may fail in any way.
                Ending::NoLogin(failure) if has_worked => failure.explain(host),
                Ending::NoLogin(failure @ (Failure::Denied | Failure::Prompted)) => {
                    break failure.explain(host);
                }
                Ending::NoLogin(failure @ Failure::Busy) => failure.explain(host),
                Ending::NoLogin(failure @ Failure::Unreachable) => {
                    prospect = None;
                    failure.explain(host)
                }
            };
            if away_since.map_or(Duration::ZERO, |since| since.elapsed()) >= *patience {
                break trouble;
            } else if away_since.is_none() {
                away_since = Some(Instant::now());
                if prospects.is_closed() {
                    break trouble;
                }
                tracing::warn!("{host}: {trouble}; trying again for {} s", patience.as_secs());
            }
            // Hosts that failed together must not come back together.
            stop.run_until_cancelled(sleep(pause.mul_f64(0.5 + fastrand::f64()))).await;
            pause = LONGEST_PAUSE.min(pause * 2);
        };
        tracing::warn!("{host} is left out: {why}");
        Ok(false)
    }
}
