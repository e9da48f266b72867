//! The coordinator's decisions, as a state machine with no sockets and no clock.
//!
//! Hand it events through the `on_*` methods, then call [`Core::step`]. That commits the journal
//! before it returns any action, so whatever a worker hears of is already on disk.

mod audit;
mod batch_size;
mod clock;
mod finish;
mod forecast;
mod leaders;
mod log;
mod messages;
mod results;
mod retries;
mod schedule;
mod tasks;
mod watch;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use prost::Message;
use uphill_proto::wire::{self, Phase};
use uphill_proto::{MESSAGE_BYTES, Malformed};
use uphill_store::WorkerId;

use self::audit::Audits;
use self::clock::Clock;
use self::forecast::Rate;
use self::retries::{FailureRecord, Retries};
use self::schedule::Schedule;
use self::tasks::TaskTable;
use crate::fingerprints::Fingerprints;
use crate::{Error, Result, StudyStore, cut};

/// How often the journal's note of progress is renewed, for `uphill status` after a crash.
const NOTE_INTERVAL: Duration = Duration::from_secs(1);

/// One connection of one worker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ConnectionId(pub u64);

/// Something for the core's caller to do.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Sends orders to a worker.
    Send(ConnectionId, wire::Orders),
    /// Ends a connection, with the reason if the worker is at fault.
    Close(ConnectionId, Option<Refusal>),
}

/// Why a worker is sent away.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    /// It lost a dispute over a result.
    #[error("this worker returned wrong scores, and is barred from the study")]
    Barred,
    /// It answered a task that it never had.
    #[error("a result for work that was never given out")]
    NeverGiven,
    /// Its machine cannot play the game, as this last failure shows.
    #[error("it is set aside, as games fail on it that others finish. The last: {0}")]
    SetAside(String),
    /// Its machine has this trouble of its own, game after game.
    #[error("it is set aside, as it cannot play: {0}")]
    CannotPlay(String),
    /// These programs or files of its own are not the study's.
    #[error(
        "it is set aside, as it differs from the study's other machines in {0}. To let it play \
         all the same, run the study with --accept-changes"
    )]
    OtherSimulator(String),
    /// It sent nonsense.
    #[error(transparent)]
    Malformed(#[from] Malformed),
}

struct Connection {
    worker: WorkerId,
    name: String,
    hello: wire::Hello,
    rate: Rate,
    record: FailureRecord,
    results_received: u64,
    results_stored: u64,
    results_acknowledged: u64,
    leaving: bool,
}

/// The state of a study that is under way.
pub struct Core {
    store: StudyStore,
    schedule: Schedule,
    tasks: TaskTable,
    audits: Audits,
    retries: Retries,
    fingerprints: Fingerprints,
    connections: BTreeMap<ConnectionId, Connection>,
    closings: Vec<Action>,
    /// Why the study must stop, once what came before it is committed.
    halt: Option<Error>,
    finished: bool,
    clock: Clock,
    /// When the time that is left was last weighed against the validation.
    timed: Option<Instant>,
    is_told_to_finish: bool,
    cut: Option<wire::Cut>,
    earlier_cuts: Vec<wire::Cut>,
    best: Option<wire::Best>,
    noted: Option<(Instant, u64)>,
    logged: Option<Instant>,
    /// When this machine's fingerprints were last looked at.
    watched: Option<Instant>,
}

impl Core {
    /// Takes up the study wherever its journal has it.
    pub fn new(store: StudyStore) -> Result<Self> {
        // The quicker of two copies that may differ would be no fair sample.
        let capabilities = store.plan.capabilities();
        let tasks = TaskTable::new(capabilities.deterministic && !capabilities.costly);
        let wire::Progress { seconds_spent, cut, earlier_cuts, best, .. } =
            store.journal.progress()?;
        let asked = cut.and_then(|cut| cut.asked).map_or(store.plan.size(), cut::decode);
        // The time went on a larger study, so it is no reason to hurry this one.
        let limit = asked.time.filter(|_| !cut::is_searched_already(&asked, &earlier_cuts));
        let mut core = Self {
            fingerprints: Fingerprints::load(&store.journal)?,
            store,
            schedule: Schedule::default(),
            tasks,
            audits: Audits::default(),
            retries: Retries::default(),
            connections: BTreeMap::new(),
            closings: Vec::new(),
            halt: None,
            finished: false,
            clock: Clock::new(seconds_spent, limit),
            timed: None,
            is_told_to_finish: false,
            cut,
            earlier_cuts,
            best,
            noted: None,
            logged: None,
            watched: None,
        };
        core.load_audits()?;
        Ok(core)
    }

    /// A worker has connected, and has passed its probes.
    pub fn on_join(
        &mut self,
        connection: ConnectionId,
        mut hello: wire::Hello,
        now: Instant,
    ) -> Result<()> {
        let worker = WorkerId(hello.worker);
        let name = format!("{}:{}", hello.host.escape_debug(), hello.process);
        if hello.worker == 0 {
            self.refuse(connection, Malformed("a worker with no id").into());
        } else if self.store.journal.enrol(worker, &name)?.barred {
            self.refuse(connection, Refusal::Barred);
        } else if let Some(why) = self.compare_machine(&name, &mut hello, now)? {
            self.refuse(connection, why);
        } else {
            // A worker may be back before its old connection has timed out.
            let stale = self.connections.iter().find(|(_, it)| it.worker == worker && !it.leaving);
            if let Some(stale) = stale.map(|(id, _)| *id) {
                self.on_leave(stale);
            }
            let engine = hello.engine.escape_debug();
            tracing::info!("worker {name} joined: {} × {engine}", hello.threads);
            self.tasks.add_worker(connection, worker, hello.threads);
            let joined = Connection {
                worker,
                name,
                hello,
                rate: Rate::new(now),
                record: FailureRecord::default(),
                results_received: 0,
                results_stored: 0,
                results_acknowledged: 0,
                leaving: false,
            };
            self.connections.insert(connection, joined);
        }
        Ok(())
    }

    /// A worker has sent results, and how many tasks it wants.
    pub fn on_report(
        &mut self,
        id: ConnectionId,
        report: wire::Report,
        now: Instant,
    ) -> Result<()> {
        let Some(connection) =
            self.connections.get_mut(&id).filter(|connection| !connection.leaving)
        else {
            return Ok(());
        };
        let (results, capacity) = (report.results.len(), report.capacity);
        tracing::trace!(
            connection = id.0,
            worker = connection.name,
            results,
            capacity,
            "a report came"
        );
        connection.rate.add(report.games, now);
        self.clock.on_games(report.games, now);
        connection.results_received += report.results.len() as u64;
        report.results.into_iter().try_for_each(|result| self.on_result(id, result, now))?;
        self.tasks.set_capacity(id, self.allowed_capacity(id, capacity));
        Ok(())
    }

    /// A connection has ended. Its tasks go to others.
    pub fn on_leave(&mut self, id: ConnectionId) {
        self.tasks.remove_worker(id);
        if let Some(connection) = self.connections.get_mut(&id) {
            tracing::info!("worker {} left", connection.name);
            connection.leaving = true;
        }
    }

    fn refuse(&mut self, id: ConnectionId, why: Refusal) {
        self.tasks.remove_worker(id);
        if let Some(connection) = self.connections.remove(&id) {
            tracing::warn!("worker {} is refused: {why}", connection.name);
        }
        self.closings.push(Action::Close(id, Some(why)));
    }

    /// Moves the study on, commits, and says what to tell the workers. Call it after events, and
    /// a few times a second without any.
    pub fn step(&mut self, now: Instant) -> Result<Vec<Action>> {
        let mut actions = self.acknowledge_leavers();
        self.clock.tick(now, !self.connections.is_empty());
        self.schedule.prepare(&self.store)?;
        self.cut_if_due(now)?;
        self.watch_disputes(now)?;
        if self.schedule.phase() == Phase::Audit && self.halt.is_none() {
            self.finished =
                !self.store.plan.capabilities().deterministic || self.close_audits(now)?;
        }
        self.orders(now, &mut actions)?;
        let is_due = self.watched.is_none_or(|then| now - then >= NOTE_INTERVAL);
        if is_due || self.finished || self.halt.is_some() {
            self.note_outputs(now)?;
        }
        self.note_progress(now)?;
        self.store.journal.commit()?;
        self.log_state(now);
        actions.append(&mut self.closings);
        self.halt.take().map_or(Ok(actions), Err)
    }

    fn acknowledge_leavers(&mut self) -> Vec<Action> {
        let mut actions = Vec::new();
        self.connections.retain(|&id, connection| {
            if connection.leaving {
                let orders = wire::Orders {
                    acknowledged: connection.results_received,
                    ..Default::default()
                };
                actions.extend([Action::Send(id, orders), Action::Close(id, None)]);
            }
            !connection.leaving
        });
        actions
    }

    fn orders(&mut self, now: Instant, actions: &mut Vec<Action>) -> Result<()> {
        let mut open: BTreeMap<ConnectionId, (wire::Orders, usize)> = BTreeMap::new();
        for lease in self.tasks.cancelled.drain(..) {
            open.entry(lease.connection).or_default().0.cancelled.push(lease.number);
        }
        let mut full = Vec::new();
        for (lease, kind) in self.tasks.hand_out(now, || self.schedule.next(&self.store))? {
            tracing::trace!(connection = lease.connection.0, number = lease.number, task = %kind, "a task is given out");
            let work = Some(messages::task(&self.store, &kind)?);
            let task = wire::Task { number: lease.number, work };
            let (orders, bytes) = open.entry(lease.connection).or_default();
            if *bytes > MESSAGE_BYTES {
                full.push((lease.connection, std::mem::take(orders)));
                *bytes = 0;
            }
            *bytes += task.encoded_len();
            orders.tasks.push(task);
        }
        for (id, connection) in &mut self.connections {
            if connection.results_acknowledged < connection.results_received {
                connection.results_acknowledged = connection.results_received;
                open.entry(*id).or_default();
            }
        }
        for (id, orders) in full.into_iter().chain(open.into_iter().map(|(id, it)| (id, it.0))) {
            if let Some(connection) = self.connections.get(&id) {
                let acknowledged = connection.results_acknowledged;
                actions.push(Action::Send(id, wire::Orders { acknowledged, ..orders }));
            }
        }
        Ok(())
    }

    fn note_progress(&mut self, now: Instant) -> Result<()> {
        let done = self.schedule.forecast.games_done();
        let is_timed = self.clock.limit.is_some();
        let stale = |(then, games)| (games != done || is_timed) && now - then >= NOTE_INTERVAL;
        if self.finished || self.noted.is_none_or(stale) {
            self.noted = Some((now, done));
            self.schedule.renew_leaders();
            self.best = self.schedule.leaders.best(&self.store.plan).or(self.best.take());
            self.store.journal.set_progress(&self.tally())?;
        }
        Ok(())
    }

    /// Whether every result is in and checked, so that the tables can be written.
    pub fn is_finished(&self) -> bool {
        self.finished
    }

    /// The progress that still holds when the coordinator has stopped.
    fn tally(&self) -> wire::Progress {
        let (plan, forecast) = (&self.store.plan, &self.schedule.forecast);
        let played = self.schedule.phase() == Phase::Audit;
        wire::Progress {
            phase: if self.finished { Phase::Tables } else { self.schedule.phase() }.into(),
            searches_done: forecast.searches,
            searches: plan.search_count(),
            games_done: forecast.games_done(),
            games: if played { forecast.games_done() } else { self.games() },
            best: self.best.clone(),
            seconds_spent: self.clock.spent,
            cut: self.cut,
            earlier_cuts: self.earlier_cuts.clone(),
            ..Default::default()
        }
    }

    /// A guess at all the study's games, of which its time may allow fewer than its size does.
    fn games(&self) -> u64 {
        let (forecast, clock) = (&self.schedule.forecast, &self.clock);
        let (games, done) = (forecast.games(&self.store.plan), forecast.games_done());
        match clock.limit {
            Some(limit) if !self.is_cut() && done > 0 => {
                games.min((done as f64 * limit / clock.spent) as u64).max(done)
            }
            _ => games,
        }
    }

    /// How far the study has come, and how each worker is doing.
    pub fn progress(&self, now: Instant) -> Result<wire::Progress> {
        let mut progress = self.tally();
        for connection in self.connections.values() {
            progress.games_per_second += connection.rate.per_second();
            progress.workers.push(wire::WorkerStatus {
                host: connection.hello.host.clone(),
                process: connection.hello.process,
                engine: connection.hello.engine.clone(),
                threads: connection.hello.threads,
                games_per_second: connection.rate.per_second(),
                seconds_since_contact: (now - connection.rate.updated).as_secs_f64(),
                checked: self.store.journal.standing(connection.worker)?.checked,
            });
        }
        let games = self.schedule.forecast.games(&self.store.plan) - progress.games_done;
        let mut seconds = games as f64 / progress.games_per_second;
        if !self.is_cut()
            && let Some(left) = self.clock.left()
        {
            seconds = seconds.min(left);
        }
        progress.seconds_left = Some(seconds).filter(|seconds| seconds.is_finite());
        Ok(progress)
    }

    /// More of a search's stored pieces, or nothing for a search that the plan does not have.
    pub fn recall(&self, request: wire::RecallRequest) -> Result<wire::History> {
        match request.id.map(Into::into).filter(|id| self.store.plan.has_search(*id)) {
            Some(id) if request.from_piece <= i64::MAX as u64 => {
                Ok(self.store.history(id, request.from_piece..request.until_piece)?)
            }
            _ => Ok(wire::History::default()),
        }
    }

    /// Commits all that has come in, as a coordinator does that is told to stop.
    pub fn shut_down(mut self, now: Instant) -> Result<StudyStore> {
        self.noted = None;
        self.note_outputs(now)?;
        self.note_progress(now)?;
        self.store.journal.commit()?;
        Ok(self.store)
    }

    /// Loses all that is not committed, as a coordinator does that is killed.
    pub fn crash(self) -> Result<StudyStore> {
        self.store.journal.roll_back()?;
        Ok(self.store)
    }
}
