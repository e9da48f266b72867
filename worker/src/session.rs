//! One connection to a coordinator: the greeting, then orders in and reports out.

use std::collections::HashMap;
use std::num::NonZeroUsize;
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
use uphill_game::play_caught;
use uphill_proto::wire::{self, from_worker, to_worker};
use uphill_proto::{Access, Client, MESSAGE_BYTES, Malformed};
use uphill_study::Plan;

use crate::appetite::Appetite;
use crate::assignment::Assignment;
use crate::crew::{Crew, Delivery};
use crate::{Error, Worker, fetch};

/// While there is work enough, results gather this long, to share a message and a commit.
const GATHER: Duration = Duration::from_millis(50);
const HEARTBEAT: Duration = Duration::from_secs(1);

/// How long a worker that is told to stop waits for its last results to be stored.
const HAND_IN: Duration = Duration::from_secs(3);

pub struct Session {
    plan: Arc<Plan>,
    client: Client,
    inbox: Streaming<wire::ToWorker>,
    outbox: mpsc::Sender<wire::FromWorker>,
    crew: Crew,
    appetite: Appetite,
    /// Unfinished tasks by number, each with the way to cancel it.
    held: HashMap<u64, CancellationToken>,
    /// Searches whose long histories are being fetched.
    recalling: JoinSet<Result<Assignment, Error>>,
    unsent: Vec<wire::TaskResult>,
    unsent_bytes: usize,
    /// The capacity last reported, and when.
    reported: (usize, Instant),
}

impl Session {
    /// `None` when the study is done.
    pub async fn open(worker: &Worker, access: &Access) -> Result<Option<Self>, Error> {
        let mut client = uphill_proto::connect(access).await?;
        let (outbox, sent) = mpsc::channel(2);
        let asked = Instant::now();
        let mut inbox = client.work(ReceiverStream::new(sent)).await?.into_inner();
        let welcome = match receive(&mut inbox).await? {
            to_worker::Message::Welcome(welcome) => welcome,
            to_worker::Message::Done(_) => return Ok(None),
            to_worker::Message::Orders(_) => {
                return Err(Malformed("orders before a welcome").into());
            }
        };
        let appetite = Appetite::new(asked.elapsed());

        let plan = Plan::parse(&welcome.study, "study.toml", &worker.catalog);
        let plan = Arc::new(plan.map_err(|why| Error::Unfit(why.to_string()))?);
        if plan.versions() != welcome.versions {
            let (theirs, ours) = (welcome.versions.join(", "), plan.versions().join(", "));
            return Err(Error::Unfit(format!("it needs {theirs}, and this build has {ours}")));
        }
        let mut hello = wire::Hello {
            worker: worker.id,
            host: gethostname::gethostname().to_string_lossy().into_owned(),
            process: std::process::id(),
            engine: plan.game.engine_name().to_owned(),
            ..Default::default()
        };
        let prepared = prepare(worker, &plan, &client, welcome.probes).await;
        match &prepared {
            Ok((threads, probes)) => {
                (hello.threads, hello.probes) = (threads.get() as u32, Some(probes.clone()))
            }
            Err(Error::Unfit(why)) => hello.unfit = Some(why.clone()),
            Err(why) => hello.unfit = Some(why.to_string()),
        }
        let _ = outbox.send(envelope(from_worker::Message::Hello(hello))).await;
        if prepared.is_err() {
            let _ = timeout(HAND_IN, inbox.message()).await;
        }
        let (threads, _) = prepared?;
        Ok(Some(Self {
            crew: Crew::start(&plan, threads)?,
            plan,
            client,
            inbox,
            outbox,
            appetite,
            held: HashMap::new(),
            recalling: JoinSet::new(),
            unsent: Vec::new(),
            unsent_bytes: 0,
            reported: (threads.get(), Instant::now()),
        }))
    }

    /// Works until the study is done, the coordinator is lost, or `stop`.
    pub async fn work(mut self, stop: &CancellationToken) -> Result<(), Error> {
        let (outbox, gauges) = (self.outbox.clone(), Arc::clone(&self.crew.gauges));
        loop {
            let (capacity, due) = self.next_report();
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
                    to_worker::Message::Orders(orders) => self.obey(orders)?,
                    to_worker::Message::Done(_) => return Ok(()),
                    to_worker::Message::Welcome(_) => return Err(Malformed("a second welcome").into()),
                },
                Some(Ok(recalled)) = self.recalling.join_next() => self.enqueue(recalled?),
                Some(delivery) = self.crew.results.recv(), if self.unsent_bytes < MESSAGE_BYTES => {
                    self.keep(delivery);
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
        let Crew { queue, gauges, .. } = &self.crew;
        let best = self.appetite.queue_length(gauges.started.swap(0, Relaxed));
        let (hungry, queued) = (gauges.hungry.load(Relaxed), queue.len());
        let capacity = self.held.len().saturating_sub(queued) + hungry + best;

        let (capacity_before, reported) = self.reported;
        let has_news = !self.unsent.is_empty() || capacity > capacity_before;
        let is_urgent = queued < hungry + best.div_ceil(2) || self.unsent_bytes >= MESSAGE_BYTES;
        let wait = match (has_news, is_urgent) {
            (true, true) => Duration::ZERO,
            (true, false) => GATHER,
            (false, _) => HEARTBEAT,
        };
        (capacity, reported + wait)
    }

    fn report(&mut self, capacity: usize) -> wire::FromWorker {
        self.appetite.on_sent(self.unsent.len());
        (self.reported, self.unsent_bytes) = ((capacity, Instant::now()), 0);
        envelope(from_worker::Message::Report(wire::Report {
            results: std::mem::take(&mut self.unsent),
            capacity: capacity as u32,
            games: self.crew.gauges.games.swap(0, Relaxed),
        }))
    }

    fn keep(&mut self, Delivery { result, last }: Delivery) {
        if last {
            self.held.remove(&result.task);
        }
        self.unsent_bytes += result.encoded_len();
        self.unsent.push(result);
    }

    fn obey(&mut self, orders: wire::Orders) -> Result<(), Error> {
        self.appetite.on_acknowledged(orders.acknowledged);
        for cancelled in orders.cancelled.iter().filter_map(|number| self.held.remove(number)) {
            cancelled.cancel();
        }
        for task in orders.tasks {
            let (mut assignment, history) = Assignment::new(&self.plan, task)?;
            self.held.insert(assignment.number, assignment.cancelled.clone());
            assignment.recall(history.pieces)?;
            match history.more {
                None => self.enqueue(assignment),
                more => drop(self.recalling.spawn(recall(self.client.clone(), assignment, more))),
            }
        }
        Ok(())
    }

    fn enqueue(&self, assignment: Assignment) {
        // The threads outlive the queue, so this cannot fail.
        let _ = self.crew.queue.send(assignment);
    }

    /// Sends the results that are ready, and waits for the coordinator to store them and hang up.
    async fn hand_in(mut self) {
        self.crew.results.close();
        loop {
            while self.unsent_bytes < MESSAGE_BYTES
                && let Some(delivery) = self.crew.results.recv().await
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

/// Readies this machine for the study: how many games it plays at once, and how its probes went.
async fn prepare(
    worker: &Worker,
    plan: &Arc<Plan>,
    client: &Client,
    probes: Vec<wire::Game>,
) -> Result<(NonZeroUsize, wire::Batch), Error> {
    if plan.terms().is_some() && !worker.runs_programs {
        return Err(Error::NotAllowed);
    }
    let (cores, cpus) = (worker.threads.get(), plan.cpus());
    let too_few = || Error::Unfit(format!("a game takes {cpus} `cpus`, and it has {cores}"));
    let threads = NonZeroUsize::new(cores / cpus).ok_or_else(too_few)?;
    fetch::install(Arc::clone(plan), client.clone()).await?;
    Ok((threads, play_probes(Arc::clone(plan), probes).await?))
}

async fn play_probes(plan: Arc<Plan>, probes: Vec<wire::Game>) -> Result<wire::Batch, Error> {
    let games = probes.into_iter().map(wire::Game::into_parts).collect::<Result<Vec<_>, _>>()?;
    let play = move || match play_caught(|| plan.game.engine(), &games) {
        Ok(outcomes) => Ok(outcomes.as_slice().into()),
        Err((place, failure)) => Err(Error::Unfit(plan.describe_failure(failure, &games[place]))),
    };
    tokio::task::spawn_blocking(play).await.map_err(|cause| Error::Unfit(cause.to_string()))?
}
