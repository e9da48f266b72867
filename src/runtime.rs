//! Runs the networking of a call that blocks.

use tokio::runtime::Builder;

use crate::Result;

/// Runs `work` on this thread, which must not be one of an async runtime's own.
pub fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    // Games and the journal have their own threads, which leaves this one only the network.
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let ending = runtime.block_on(work);
    // Dropping it would wait for any look-up of a host name that is still out.
    runtime.shutdown_background();
    ending
}
