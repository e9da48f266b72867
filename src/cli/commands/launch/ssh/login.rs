//! Logging in: how many at once, and why one has failed.

use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::time::sleep;

use super::hosts::Host;

/// By default a server drops some logins once ten are under way, and a gateway sees all of ours.
const AT_ONCE: usize = 8;

/// A login gives up its turn after this, so that silent hosts do not hold up the others.
const TURN: Duration = Duration::from_secs(5);

/// ssh limits the wait for a server's greeting, but not for the login scripts.
const LONGEST: Duration = Duration::from_secs(120);

const PROMPT_CHECK_INTERVAL: Duration = Duration::from_millis(100);

/// Ordered by how much each says. When a gateway fails, ssh also reports the host as hanging up.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Failure {
    /// It hung up before its greeting, as a server does that has too many logins under way.
    Busy,
    Unreachable,
    /// To try again would only count against the account.
    Denied,
    Prompted,
}

/// What OpenSSH says of each.
const SIGNS: [(&str, Failure); 12] = [
    ("_exchange_identification: ", Failure::Busy),
    ("Connection closed by ", Failure::Busy),
    ("Connection reset by ", Failure::Busy),
    ("ssh: connect to host ", Failure::Unreachable),
    ("Could not resolve hostname ", Failure::Unreachable),
    ("stdio forwarding failed", Failure::Unreachable),
    ("Session open refused by peer", Failure::Unreachable),
    ("timed out", Failure::Unreachable),
    ("Permission denied", Failure::Denied),
    ("Too many authentication failures", Failure::Denied),
    ("Host key verification failed", Failure::Denied),
    ("administratively prohibited", Failure::Denied),
];

impl Failure {
    /// The one that a line of ssh's log tells of.
    pub fn told_by(line: &str) -> Option<Self> {
        SIGNS.iter().filter(|(sign, _)| line.contains(sign)).map(|(_, failure)| *failure).max()
    }

    pub fn explain(self, host: &Host) -> String {
        match self {
            Self::Busy => "it or its gateway hung up, and may be busy".into(),
            Self::Unreachable => "it cannot be reached".into(),
            Self::Denied => format!("`ssh {host} true` must work without a prompt"),
            Self::Prompted => "its gateway prompts for a password, a code or a host key. \
                 Give the gateway a ControlPath in your ssh config, and log in to it first with \
                 `ssh -fNM GATEWAY`"
                .into(),
        }
    }
}

/// The turns at logging in.
pub struct Turns(Semaphore);

pub type Turn<'a> = tokio::sync::SemaphorePermit<'a>;

impl Turns {
    pub fn new() -> Self {
        Self(Semaphore::new(AT_ONCE))
    }

    pub async fn take(&self) -> Turn<'_> {
        self.0.acquire().await.expect("it is never closed")
    }
}

/// Ends when the login of the process `ssh` is seen to hang.
pub async fn stall(ssh: Option<u32>, turn: Turn<'_>) -> Failure {
    let time_out = async {
        sleep(TURN).await;
        drop(turn);
        sleep(LONGEST - TURN).await;
    };
    let prompt = async {
        while !ssh.is_some_and(is_stopped) {
            sleep(PROMPT_CHECK_INTERVAL).await;
        }
    };
    tokio::select! {
        () = time_out => Failure::Unreachable,
        () = prompt => Failure::Prompted,
    }
}

/// `BatchMode` does not reach the ssh that `-J` starts, nor any `ProxyCommand`. But they share a
/// process group that is in the background, all of which is stopped when one reads the terminal.
#[cfg(unix)]
fn is_stopped(ssh: u32) -> bool {
    use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};
    let Some(ssh) = Pid::from_raw(ssh as i32) else { return false };
    matches!(waitid(WaitId::Pid(ssh), WaitIdOptions::STOPPED | WaitIdOptions::NOHANG), Ok(Some(_)))
}

#[cfg(not(unix))]
fn is_stopped(_: u32) -> bool {
    false
}
