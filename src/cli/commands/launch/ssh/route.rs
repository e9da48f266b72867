//! How hosts reach the coordinator: straight to the ticket's addresses, or back through ssh.

use std::ops::Range;

use tokio::task::JoinSet;
use uphill_proto::{Access, Ticket};

use crate::cli::commands::launch::is_loopback;

/// Below the ports that systems hand out by themselves.
const TUNNEL_PORTS: Range<u16> = 20_000..32_768;

#[derive(Clone)]
pub struct Route {
    access: Access,
    /// The coordinator's address as seen from this machine, where the tunnels come out.
    outlet: String,
}

impl Route {
    /// A guess, made without touching the network.
    pub fn assume(access: &Access) -> Self {
        Self { access: access.clone(), outlet: access.addresses[0].clone() }
    }

    pub async fn find(access: &Access) -> Self {
        // An advertised address may lead nowhere from the coordinator's own machine.
        let here = |address: &String| Some(format!("127.0.0.1:{}", address.rsplit_once(':')?.1));
        for addresses in
            [access.addresses.clone(), access.addresses.iter().filter_map(here).collect()]
        {
            if let Some(outlet) = first_to_answer(access, addresses).await {
                return Self { access: access.clone(), outlet };
            }
        }
        tracing::warn!(
            "this study's coordinator does not answer here, so the workers may have to wait"
        );
        Self::assume(access)
    }

    /// Whether there is any way but the tunnel.
    pub fn is_direct(&self) -> bool {
        !self.access.addresses.iter().all(|address| is_loopback(address))
    }

    /// A new tunnel for `ssh -R`, and the ticket for its far end. A worker tries all its addresses
    /// at once, so it needs no telling which of them works.
    pub fn tunnel(&self) -> (String, Ticket) {
        let inlet = format!("127.0.0.1:{}", fastrand::u16(TUNNEL_PORTS));
        let mut access = self.access.clone();
        access.addresses.retain(|address| !is_loopback(address));
        access.addresses.push(inlet.clone());
        (format!("{inlet}:{}", self.outlet), Ticket::Open(access))
    }
}

async fn first_to_answer(access: &Access, addresses: Vec<String>) -> Option<String> {
    let attempt = |address: String| {
        let access = Access { addresses: vec![address.clone()], ..access.clone() };
        async move { uphill_proto::connect(&access).await.ok().map(|_| address) }
    };
    let mut attempts: JoinSet<_> = addresses.into_iter().map(attempt).collect();
    while let Some(attempt) = attempts.join_next().await {
        if let Ok(Some(address)) = attempt {
            return Some(address);
        }
    }
    None
}
