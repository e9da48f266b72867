//! The playing threads, and what they share with the task that talks to the coordinator.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::thread::JoinHandle;

use crossbeam_channel::Sender;
use tokio::sync::{Notify, mpsc};
use uphill_proto::wire;
use uphill_study::Plan;

use crate::Error;
use crate::assignment::Assignment;
use crate::thread::ThreadContext;

/// Threads wait once this many results are unsent, so a slow coordinator costs no memory.
const UNSENT_RESULTS: usize = 256;

/// The threads stop when this is dropped.
pub struct ThreadPool {
    pub queue: Sender<Assignment>,
    pub results: mpsc::Receiver<Delivery>,
    pub gauges: Arc<Gauges>,
    /// Dropped last, when the threads have lost their channels.
    _threads: JoinOnDrop,
}

/// Threads whose games must be cancelled, such as processes, before a worker is gone.
struct JoinOnDrop(Vec<JoinHandle<()>>);

impl Drop for JoinOnDrop {
    fn drop(&mut self) {
        self.0.drain(..).for_each(|thread| drop(thread.join()));
    }
}

pub struct Delivery {
    pub result: wire::TaskResult,
    /// Whether the task is over.
    pub last: bool,
}

#[derive(Default)]
pub struct Gauges {
    /// Games played and tasks started, since each was last read. A costly game's task counts only when
    /// it has proved quick, so that no slow game waits here while another worker is idle.
    pub games: AtomicU64,
    pub started: AtomicU64,
    /// Threads with room for another task, and those of them that have none at all.
    pub with_room: AtomicUsize,
    pub idle: AtomicUsize,
    /// Notified when the worker may want more tasks.
    pub changed: Notify,
}

impl ThreadPool {
    pub fn start(plan: &Arc<Plan>, threads: NonZeroUsize) -> Result<Self, Error> {
        let (queue, tasks) = crossbeam_channel::unbounded();
        let (deliveries, results) = mpsc::channel(UNSENT_RESULTS);
        let gauges = Arc::<Gauges>::default();
        let mut awaited = Vec::new();
        for _ in 0..threads.get() {
            let context = ThreadContext {
                plan: Arc::clone(plan),
                tasks: tasks.clone(),
                deliveries: deliveries.clone(),
                gauges: Arc::clone(&gauges),
            };
            let spawned = std::thread::Builder::new().name("player".into()).spawn(|| context.run());
            let thread =
                spawned.map_err(|cause| Error::Unfit(format!("cannot start a thread: {cause}")))?;
            if plan.capabilities().costly {
                awaited.push(thread);
            }
        }
        Ok(Self { queue, results, gauges, _threads: JoinOnDrop(awaited) })
    }
}
