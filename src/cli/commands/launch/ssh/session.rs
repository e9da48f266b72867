//! One ssh connection, which carries the script, the binary, the ticket and the tunnel.

use std::env::consts::{ARCH, OS};
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::sync::watch;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::hosts::Host;
use super::login::{self, Failure, Turns};
use super::route::Route;
use crate::Result;
use crate::cli::commands::launch::tool::{Call, quote};
use crate::cli::commands::worker::{STANDARD_INPUT, TETHER};

const OPTIONS: [&str; 9] = [
    // Many hosts cannot share one terminal for their prompts.
    "BatchMode=yes",
    "ConnectTimeout=20",
    "ServerAliveInterval=10",
    // Use a shared connection that is there, but leave none behind.
    "ControlMaster=no",
    // A worker may do without the tunnel. A refusal is read from the log.
    "ExitOnForwardFailure=no",
    "LogLevel=INFO",
    "RemoteCommand=none",
    "RequestTTY=no",
    "ForwardX11=no",
];

/// The exit code for ssh's own failures.
const SSH_FAILED: i32 = 255;

/// Time enough for a worker to hand in what it has.
const FAREWELL: Duration = Duration::from_secs(6);

/// What every host is sent.
pub struct Parcel {
    ssh_options: Vec<String>,
    pub script: String,
    binary: Vec<u8>,
    turns: Turns,
}

pub enum Ending {
    StudyDone,
    Stopped,
    NoLogin(Failure),
    /// ssh failed after the login.
    Dropped,
    /// The host would not open the tunnel, and there is no other way.
    NoTunnel,
    Failed(String),
}

impl Parcel {
    /// `worker` gives a worker's arguments for a ticket's path.
    pub fn new(
        ssh_options: Vec<String>,
        remote_binary: Option<&str>,
        worker: impl FnOnce(&str) -> Vec<String>,
    ) -> Result<Self> {
        let binary = std::fs::read(std::env::current_exe()?)?;
        let setup = quote([&platform(), &binary.len().to_string(), remote_binary.unwrap_or("")]);
        let worker = quote(worker(STANDARD_INPUT));
        let script = format!("{}\nmain {setup} {worker}; exit\n", include_str!("remote.sh"));
        Ok(Self { ssh_options, script, binary, turns: Turns::new() })
    }

    /// The user's options come first, where they win. The script goes to `sh` on standard input, so
    /// a login shell of any kind has nothing to misread.
    pub fn ssh(&self, host: &Host, tunnel: &str) -> Call {
        Call::new("ssh")
            .args(&self.ssh_options)
            .args(OPTIONS.iter().flat_map(|option| ["-o", option]))
            .args(["-R", tunnel, "--", &host.to_string(), "sh"])
    }

    /// Runs a worker on `host` until it ends, or `stop`. Fails only if there is no ssh to run.
    /// The complaints of a login that `is_retry` have been heard before, and go to the verbose log.
    pub async fn visit(
        &self,
        host: &Host,
        route: &Route,
        is_retry: bool,
        on_login: impl FnOnce(),
        stop: &CancellationToken,
    ) -> Result<Ending> {
        let Some(turn) = stop.run_until_cancelled(self.turns.take()).await else {
            return Ok(Ending::Stopped);
        };
        let (tunnel, ticket) = route.tunnel();
        let ssh = self.ssh(host, &tunnel);
        let mut command = Command::from(ssh.command());
        // Ctrl-C must not reach ssh, or the tunnel would close before the worker has handed in.
        #[cfg(unix)]
        command.process_group(0);
        let child = command.stderr(Stdio::piped()).kill_on_drop(true).spawn();
        let mut child = child.map_err(|cause| ssh.cannot_start(&cause))?;
        let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let (Some(stdin), Some(stdout), Some(stderr)) = pipes else {
            unreachable!("all are piped")
        };

        let leave = stop.child_token();
        let (progress, mut watched) = watch::channel(Progress::Connecting);
        let (told, failure) = watch::channel(None);
        let on_line = {
            let (host, is_direct, leave) = (host.clone(), route.is_direct(), leave.clone());
            let progress = progress.subscribe();
            move |line: &str| {
                if !line.contains("remote port forwarding failed") {
                    told.send_modify(|told| *told = Failure::told_by(line).max(*told));
                    if is_retry && *progress.borrow() == Progress::Connecting {
                        tracing::debug!("{host}: {line}");
                    } else {
                        tracing::info!("{host}: {line}");
                    }
                } else if is_direct {
                    tracing::info!("{host}: it allows no tunnel, so it must connect directly");
                } else {
                    leave.cancel();
                }
            }
        };
        let relay = tokio::spawn(relay(stderr, on_line));

        let ticket = format!("{}{TETHER}", ticket.to_toml());
        let login = async {
            tokio::select! {
                failure = login::stall(child.id(), turn) => return failure,
                _ = watched.changed() => on_login(),
            }
            std::future::pending().await
        };
        // Whichever way this ends, it closes standard input, which makes the worker leave.
        let stalled = tokio::select! {
            _ = self.answer(host, stdin, stdout, &ticket, &progress) => None,
            () = leave.cancelled() => None,
            failure = login => Some(failure),
        };
        let progress = *progress.borrow();
        if progress > Progress::Connecting || !(leave.is_cancelled() || stalled.is_some()) {
            let _ = timeout(FAREWELL, child.wait()).await;
        }
        kill_with_proxies(&mut child);
        let status = child.wait().await?;
        // A shared connection's master may hold the log open for longer.
        let _ = timeout(FAREWELL, relay).await;
        let failure = stalled.or(*failure.borrow()).unwrap_or(Failure::Unreachable);

        Ok(match (status.code(), progress) {
            (Some(0), Progress::Working) => Ending::StudyDone,
            _ if stop.is_cancelled() => Ending::Stopped,
            _ if leave.is_cancelled() => Ending::NoTunnel,
            (Some(SSH_FAILED) | None, Progress::Connecting) => Ending::NoLogin(failure),
            (Some(SSH_FAILED) | None, _) => Ending::Dropped,
            (_, Progress::Working) => Ending::Failed(format!("the worker ended ({status})")),
            (_, _) => Ending::Failed("no worker could be started".into()),
        })
    }

    /// Sends the script, then what it asks for, until the host hangs up.
    async fn answer(
        &self,
        host: &Host,
        mut stdin: ChildStdin,
        stdout: ChildStdout,
        ticket: &str,
        progress: &watch::Sender<Progress>,
    ) -> std::io::Result<()> {
        stdin.write_all(self.script.as_bytes()).await?;
        let mut lines = BufReader::new(stdout).split(b'\n');
        // The user's login scripts may print anything.
        while let Some(line) = lines.next_segment().await? {
            if line.ends_with(b"uphill is in") {
                progress.send_replace(Progress::LoggedIn);
            } else if line.ends_with(b"uphill wants binary") {
                tracing::info!("{host}: copying uphill");
                stdin.write_all(&self.binary).await?;
            } else if line.ends_with(b"uphill wants ticket") {
                progress.send_replace(Progress::Working);
                tracing::info!("{host}: the worker has started");
                stdin.write_all(ticket.as_bytes()).await?;
            }
        }
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Progress {
    Connecting,
    LoggedIn,
    Working,
}

/// Ends ssh if it is still there, and with it any `ProxyCommand` that waits on a silent host.
fn kill_with_proxies(ssh: &mut Child) {
    #[cfg(unix)]
    if let Some(group) = ssh.id().and_then(|id| rustix::process::Pid::from_raw(id as i32)) {
        let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
    }
    let _ = ssh.start_kill();
}

/// Passes on what ssh and the host say.
async fn relay(stderr: ChildStderr, on_line: impl Fn(&str)) {
    let mut lines = BufReader::new(stderr).split(b'\n');
    while let Ok(Some(line)) = lines.next_segment().await {
        on_line(String::from_utf8_lossy(&line).trim_end());
    }
}

/// What `uname -sm` prints where this binary can run.
fn platform() -> String {
    match (OS, ARCH) {
        ("linux", arch) => format!("Linux {arch}"),
        ("macos", "aarch64") => "Darwin arm64".to_owned(),
        ("macos", arch) => format!("Darwin {arch}"),
        (os, arch) => format!("{os} {arch}"),
    }
}
