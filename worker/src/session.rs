//! One connection to a coordinator: the greeting, then orders in and reports out.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use prost::Message;
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until, timeout};
use tokio_stream::wrappers::ReceiverStream;
use tokio_util::sync::CancellationToken;
use tonic::Streaming;
use uphill_proto::wire::{self, from_worker, to_worker};
use uphill_proto::{Access, Client, MESSAGE_BYTES, Malformed};
use uphill_study::Plan;

use crate::assignment::Assignment;
use crate::holding::Holding;
use crate::pool::{Delivery, ThreadPool};
use crate::prefetch::Prefetch;
use crate::prepare::{Prepared, blocking, plan_of, prepare};
use crate::{Error, Worker, fetch};

/// While there is work enough, results gather this long, to share a message and a commit.
const GATHER: Duration = Duration::from_millis(50);
const HEARTBEAT: Duration = Duration::from_secs(1);

/// How often the verbose log says what the worker holds.
const LOG_INTERVAL: Duration = Duration::from_secs(5);

/// How long a worker that is told to stop waits for its last results to be stored.
const HAND_IN: Duration = Duration::from_secs(3);

pub struct Session {
    plan: Arc<Plan>,
    client: Client,
    inbox: Streaming<wire::ToWorker>,
    outbox: mpsc::Sender<wire::FromWorker>,
    pool: ThreadPool,
    prefetch: Prefetch,
    /// Unfinished tasks by number, each with the way to cancel it.
    held: HashMap<u64, CancellationToken>,
    /// Searches whose long histories are being fetched.
    recalling: JoinSet<Result<Assignment, Error>>,
    holding: Holding,
    unsent: Vec<wire::TaskResult>,
    unsent_bytes: usize,
    /// The capacity last reported, and when.
    reported: (usize, Instant),
    logged: Instant,
}

impl Session {
    /// `None` when the study is done.
    pub async fn open(worker: &Worker, access: &Access) -> Result<Option<Self>, Error> {
        let mut client = uphill_proto::connect(access).await?;
        let (outbox, sent) = mpsc::channel(2);
        let asked = Instant::now();
        let mut inbox = client.work(ReceiverStream::new(sent)).await?.into_inner();
        let mut welcome = match receive(&mut inbox).await? {
            to_worker::Message::Welcome(welcome) => welcome,
            to_worker::Message::Done(_) => return Ok(None),
            to_worker::Message::Orders(_) => {
                return Err(Malformed("orders before a welcome").into());
            }
        };
        let prefetch = Prefetch::new(asked.elapsed());

        if let Some(hash) = welcome.study_hash.take() {
            welcome.study = fetch::study(hash, client.clone()).await?;
        }
        let catalog = worker.catalog.clone();
        // A large study takes a while to read, and the connection must stay alive meanwhile.
        let read = move || plan_of(&welcome, &catalog).map(|plan| (Arc::new(plan), welcome.probes));
        let (plan, probes) = blocking(read).await?;
        let mut hello = wire::Hello {
            worker: worker.id,
            host: gethostname::gethostname().to_string_lossy().into_owned(),
            process: std::process::id(),
            engine: plan.game.engine_name().to_owned(),
            ..Default::default()
        };
        let prepared = prepare(worker, &plan, &client, probes).await;
        match &prepared {
            Ok(Prepared { threads, probes, fingerprints }) => {
                (hello.threads, hello.probes) = (threads.get() as u32, Some(probes.clone()));
                hello.fingerprints = fingerprints.iter().cloned().map(Into::into).collect();
            }
            Err(Error::Unfit(why)) => hello.unfit = Some(why.clone()),
            Err(why) => hello.unfit = Some(why.to_string()),
        }
        let _ = outbox.send(envelope(from_worker::Message::Hello(hello))).await;
        if prepared.is_err() {
            let _ = timeout(HAND_IN, inbox.message()).await;
        }
        let threads = prepared?.threads;
        tracing::debug!(threads, engine = plan.game.engine_name(), "joined the coordinator");
        Ok(Some(Self {
            pool: ThreadPool::start(&plan, threads)?,
            holding: Holding::new(plan.capabilities().interruptible),
            plan,
            client,
            inbox,
            outbox,
            prefetch,
            held: HashMap::new(),
            recalling: JoinSet::new(),
            unsent: Vec::new(),
            unsent_bytes: 0,
            reported: (threads.get(), Instant::now()),
            logged: Instant::now(),
        }))
    }

    /// Works until the study is done, the coordinator is lost, or `stop`.
    pub async fn work(mut self, stop: &CancellationToken) -> Result<(), Error> {
        let (outbox, gauges) = (self.outbox.clone(), Arc::clone(&self.pool.gauges));
        loop {
            let (capacity, due) = self.next_report();
            let release = self.holding.next_release();
            let has_room = self.unsent_bytes < MESSAGE_BYTES && self.holding.has_room();
            let may_report = async {
                if due > Instant::now() {
                    sleep_until(due).await;
                }
                outbox.reserve().await
            };
            tokio::select! {
                biased;
                () = stop.cancelled() => break,
                message = receive(&mut self.inbox) => match message? {
                    to_worker::Message::Orders(orders) => self.on_orders(orders)?,
                    to_worker::Message::Done(_) => return Ok(()),
                    to_worker::Message::Welcome(_) => return Err(Malformed("a second welcome").into()),
                },
                Some(Ok(recalled)) = self.recalling.join_next() => self.enqueue(recalled?),
                Some(delivery) = self.pool.results.recv(), if has_room => {
                    if let Some(delivery) = self.holding.pass(delivery) {
                        self.keep(delivery);
                    }
                }
                () = sleep_until(release.unwrap_or(due)), if release.is_some() && self.unsent_bytes < MESSAGE_BYTES => {
                    while self.unsent_bytes < MESSAGE_BYTES && let Some(delivery) = self.holding.release() {
                        self.keep(delivery);
                    }
                }
                Ok(permit) = may_report => permit.send(self.report(capacity)),
                () = gauges.changed.notified() => {}
            }
        }
        drop(outbox);
        let _ = timeout(HAND_IN, self.hand_in()).await;
        Err(Error::Interrupted)
    }

    /// How many tasks to hold, and when to say so: at once if the threads may run dry.
    fn next_report(&mut self) -> (usize, Instant) {
        let ThreadPool { queue, gauges, .. } = &self.pool;
        let best = self.prefetch.queue_length(gauges.started.swap(0, Relaxed));
        let (with_room, queued) = (gauges.with_room.load(Relaxed), queue.len());
        let capacity = self.held.len().saturating_sub(queued) + with_room + best;

        let (capacity_before, reported) = self.reported;
        let has_news = !self.unsent.is_empty() || capacity > capacity_before;
        let is_urgent = queued < with_room + best.div_ceil(2) || self.unsent_bytes >= MESSAGE_BYTES;
        let wait = match (has_news, is_urgent) {
            (true, true) => Duration::ZERO,
            (true, false) => GATHER,
            (false, _) => HEARTBEAT,
        };
        (capacity, reported + wait)
    }

    fn report(&mut self, capacity: usize) -> wire::FromWorker {
        let (held, queued, results) = (self.held.len(), self.pool.queue.len(), self.unsent.len());
        let idle_threads = self.pool.gauges.idle.load(Relaxed);
        if self.logged.elapsed() >= LOG_INTERVAL {
            self.logged = Instant::now();
            tracing::debug!(held, queued, capacity, idle_threads, "the worker's tasks");
        }
        tracing::trace!(results, held, capacity, "reporting");
        self.prefetch.on_sent(self.unsent.len());
        (self.reported, self.unsent_bytes) = ((capacity, Instant::now()), 0);
        envelope(from_worker::Message::Report(wire::Report {
            results: std::mem::take(&mut self.unsent),
            capacity: capacity as u32,
            games: self.pool.gauges.games.swap(0, Relaxed),
        }))
    }

    fn keep(&mut self, Delivery { result, last }: Delivery) {
        if last {
            self.held.remove(&result.task);
        }
        self.unsent_bytes += result.encoded_len();
        self.unsent.push(result);
    }

    fn on_orders(&mut self, orders: wire::Orders) -> Result<(), Error> {
        let (tasks, cancelled) = (orders.tasks.len(), orders.cancelled.len());
        tracing::trace!(tasks, cancelled, acknowledged = orders.acknowledged, "orders came");
        self.prefetch.on_acknowledged(orders.acknowledged);
        for cancelled in orders.cancelled.iter().filter_map(|number| self.held.remove(number)) {
            cancelled.cancel();
        }
        for task in orders.tasks {
            let (mut assignment, history) = Assignment::new(&self.plan, task)?;
            self.held.insert(assignment.number, assignment.cancelled.clone());
            assignment.recall(history.pieces)?;
            if history.more.is_some() {
                self.recalling.spawn(recall(self.client.clone(), assignment, history.more));
            } else {
                self.enqueue(assignment);
            }
        }
        Ok(())
    }

    fn enqueue(&self, assignment: Assignment) {
        // The threads outlive the queue, so this cannot fail.
        let _ = self.pool.queue.send(assignment);
    }

    /// Sends the results that are ready, and waits for the coordinator to store them and hang up.
    /// Those that the signal may have cut short are not among them.
    async fn hand_in(mut self) {
        self.pool.results.close();
        loop {
            while self.unsent_bytes < MESSAGE_BYTES
                && !self.plan.capabilities().interruptible
                && let Some(delivery) = self.pool.results.recv().await
            {
                self.keep(delivery);
            }
            if self.unsent.is_empty() {
                break;
            }
            let report = self.report(0);
            let _ = self.outbox.send(report).await;
        }
        drop(self.outbox);
        while receive(&mut self.inbox).await.is_ok() {}
    }
}

fn envelope(message: from_worker::Message) -> wire::FromWorker {
    wire::FromWorker { message: Some(message) }
}

async fn receive(inbox: &mut Streaming<wire::ToWorker>) -> Result<to_worker::Message, Error> {
    let received = inbox.message().await?.ok_or_else(|| Error::Lost("it hung up".into()))?;
    Ok(received.message.ok_or(Malformed("an empty message"))?)
}

async fn recall(
    mut client: Client,
    mut assignment: Assignment,
    mut more: Option<wire::RecallRequest>,
) -> Result<Assignment, Error> {
    while let Some(request) = more {
        let history = client.recall(request).await?.into_inner();
        assignment.recall(history.pieces)?;
        more = history.more;
    }
    Ok(assignment)
}
