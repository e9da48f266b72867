//! Runs a command that takes Ctrl-C gently: one signal asks it to stop, and a second stops it.

use std::io;

use tokio::runtime::Builder;
use tokio_util::sync::CancellationToken;

use crate::error::{INTERRUPTED, Result};

/// Runs `command` on a runtime of its own. Its token is cancelled at the first signal.
pub fn block_on<T>(command: impl AsyncFnOnce(CancellationToken) -> Result<T>) -> Result<T> {
    // Games and the journal have their own threads, which leaves this one only the network.
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let ending = runtime.block_on(async {
        let (mut signals, stop) = (Signals::new()?, CancellationToken::new());
        let stopping = stop.clone();
        tokio::spawn(async move {
            signals.next().await;
            stopping.cancel();
            signals.next().await;
            std::process::exit(INTERRUPTED.into());
        });
        command(stop).await
    });
    // Dropping it would wait for any look-up of a host name that is still out.
    runtime.shutdown_background();
    ending
}

#[cfg(unix)]
struct Signals([tokio::signal::unix::Signal; 2]);

#[cfg(unix)]
impl Signals {
    fn new() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self([signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]))
    }

    async fn next(&mut self) {
        let [interrupt, terminate] = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    }
}

#[cfg(windows)]
struct Signals(tokio::signal::windows::CtrlC);

#[cfg(windows)]
impl Signals {
    fn new() -> io::Result<Self> {
        tokio::signal::windows::ctrl_c().map(Self)
    }

    async fn next(&mut self) {
        self.0.recv().await;
    }
}
