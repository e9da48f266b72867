//! Takes Ctrl-C gently: one signal asks a command to stop, and a second stops it.

use std::{io, thread};

use tokio::runtime::Builder;
use tokio_util::sync::CancellationToken;

use super::INTERRUPTED;
use crate::{Result, runtime};

/// A token that the first signal cancels.
pub fn on_signal() -> Result<CancellationToken> {
    let runtime = Builder::new_current_thread().enable_io().build()?;
    let mut signals = runtime.block_on(async { Signals::new() })?;
    let stop = CancellationToken::new();
    let stopping = stop.clone();
    thread::Builder::new().name("signals".into()).spawn(move || {
        runtime.block_on(signals.next());
        stopping.cancel();
        runtime.block_on(signals.next());
        std::process::exit(INTERRUPTED.into());
    })?;
    Ok(stop)
}

/// Runs `command` with such a token.
pub fn block_on<T>(command: impl AsyncFnOnce(CancellationToken) -> Result<T>) -> Result<T> {
    runtime::block_on(command(on_signal()?))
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
