//! The coordinator's decisions, as a state machine with no sockets and no clock.
//!
//! Hand it events through the `on_*` methods, then call [`Core::step`]. That commits the journal
//! before it returns any action, so whatever a worker hears of is already on disk.

mod audit;
mod board;
mod forecast;
mod messages;
mod portion;
mod results;
mod retries;
mod schedule;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use prost::Message;
use uphill_proto::wire::{self, Phase};
use uphill_proto::{MESSAGE_BYTES, Malformed};
use uphill_store::{Note, WorkerId};

use self::audit::Audits;
use self::board::Board;
use self::forecast::Rate;
use self::retries::{Record, Retries};
use self::schedule::Schedule;
use crate::{Error, Ledger, Result};

/// How often the journal's note of progress is renewed, for `uphill status` after a crash.
const NOTE_INTERVAL: Duration = Duration::from_secs(1);

/// One connection of one worker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LinkId(pub u64);

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Send(LinkId, wire::Orders),
    /// Ends a link, with the reason if the worker is at fault.
    Close(LinkId, Option<Refusal>),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("this worker returned wrong scores, and is barred from the study")]
    Barred,
    #[error("a result for work that was never given out")]
    NeverGiven,
    #[error("it is set aside, as games fail on it that others finish. The last: {0}")]
    SetAside(String),
    #[error(transparent)]
    Malformed(#[from] Malformed),
}

struct Link {
    worker: WorkerId,
    name: String,
    hello: wire::Hello,
    rate: Rate,
    record: Record,
    results_received: u64,
    results_stored: u64,
    results_acknowledged: u64,
    leaving: bool,
}

pub struct Core {
    ledger: Ledger,
    schedule: Schedule,
    board: Board,
    audits: Audits,
    retries: Retries,
    links: BTreeMap<LinkId, Link>,
    closings: Vec<Action>,
    /// Why the study must stop, once what came before it is committed.
    halt: Option<Error>,
    finished: bool,
    noted: Option<(Instant, u64)>,
}

impl Core {
    pub fn new(ledger: Ledger) -> Result<Self> {
        // A program's games are dear, and the quicker of two copies would be no fair sample.
        let board = Board::new(ledger.plan.terms().is_none());
        let mut core = Self {
            ledger,
            schedule: Schedule::default(),
            board,
            audits: Audits::default(),
            retries: Retries::default(),
            links: BTreeMap::new(),
            closings: Vec::new(),
            halt: None,
            finished: false,
            noted: None,
        };
        core.load_audits()?;
        Ok(core)
    }

    pub fn on_join(&mut self, link: LinkId, hello: wire::Hello, now: Instant) -> Result<()> {
        let worker = WorkerId(hello.worker);
        let name = format!("{}:{}", hello.host.escape_debug(), hello.process);
        if worker.is_reserved() {
            self.refuse(link, Malformed("a worker with no id").into());
        } else if self.ledger.journal.enrol(worker, &name)?.barred {
            self.refuse(link, Refusal::Barred);
        } else {
            // A worker may be back before its old connection has timed out.
            let stale = self.links.iter().find(|(_, link)| link.worker == worker);
            if let Some(stale) = stale.map(|(id, _)| *id) {
                self.on_leave(stale);
            }
            let engine = hello.engine.escape_debug();
            tracing::info!("worker {name} joined: {} × {engine}", hello.threads);
            self.board.seat(link, worker, hello.threads);
            let joined = Link {
                worker,
                name,
                hello,
                rate: Rate::new(now),
                record: Record::default(),
                results_received: 0,
                results_stored: 0,
                results_acknowledged: 0,
                leaving: false,
            };
            self.links.insert(link, joined);
        }
        Ok(())
    }

    pub fn on_report(&mut self, id: LinkId, report: wire::Report, now: Instant) -> Result<()> {
        let Some(link) = self.links.get_mut(&id).filter(|link| !link.leaving) else {
            return Ok(());
        };
        link.rate.add(report.games, now);
        link.results_received += report.results.len() as u64;
        report.results.into_iter().try_for_each(|result| self.on_result(id, result, now))?;
        let is_benched = self.links.get(&id).is_some_and(|link| link.record.is_benched());
        self.board.set_capacity(id, if is_benched { 0 } else { report.capacity });
        Ok(())
    }

    pub fn on_leave(&mut self, id: LinkId) {
        self.board.unseat(id);
        if let Some(link) = self.links.get_mut(&id) {
            tracing::info!("worker {} left", link.name);
            link.leaving = true;
        }
    }

    fn refuse(&mut self, id: LinkId, why: Refusal) {
        self.board.unseat(id);
        if let Some(link) = self.links.remove(&id) {
            tracing::warn!("worker {} is refused: {why}", link.name);
        }
        self.closings.push(Action::Close(id, Some(why)));
    }

    /// Moves the study on, commits, and says what to tell the workers. Call it after events, and
    /// a few times a second without any.
    pub fn step(&mut self, now: Instant) -> Result<Vec<Action>> {
        let mut actions = self.acknowledge_leavers();
        self.schedule.prepare(&self.ledger)?;
        self.watch_disputes(now)?;
        if self.schedule.phase() == Phase::Audit && self.halt.is_none() {
            self.finished = !self.ledger.plan.is_deterministic() || self.close_audits(now)?;
        }
        self.orders(now, &mut actions)?;
        self.note_progress(now)?;
        self.ledger.journal.commit()?;
        actions.append(&mut self.closings);
        self.halt.take().map_or(Ok(actions), Err)
    }

    fn acknowledge_leavers(&mut self) -> Vec<Action> {
        let mut actions = Vec::new();
        self.links.retain(|&id, link| {
            if link.leaving {
                let orders =
                    wire::Orders { acknowledged: link.results_received, ..Default::default() };
                actions.extend([Action::Send(id, orders), Action::Close(id, None)]);
            }
            !link.leaving
        });
        actions
    }

    fn orders(&mut self, now: Instant, actions: &mut Vec<Action>) -> Result<()> {
        let mut open: BTreeMap<LinkId, (wire::Orders, usize)> = BTreeMap::new();
        for claim in self.board.cancelled.drain(..) {
            open.entry(claim.link).or_default().0.cancelled.push(claim.number);
        }
        let mut full = Vec::new();
        for (claim, duty) in self.board.deal(now, || self.schedule.next(&self.ledger))? {
            let work = Some(messages::task(&self.ledger, &duty)?);
            let task = wire::Task { number: claim.number, work };
            let (orders, bytes) = open.entry(claim.link).or_default();
            if *bytes > MESSAGE_BYTES {
                full.push((claim.link, std::mem::take(orders)));
                *bytes = 0;
            }
            *bytes += task.encoded_len();
            orders.tasks.push(task);
        }
        for (id, link) in &mut self.links {
            if link.results_acknowledged < link.results_received {
                link.results_acknowledged = link.results_received;
                open.entry(*id).or_default();
            }
        }
        for (id, orders) in full.into_iter().chain(open.into_iter().map(|(id, it)| (id, it.0))) {
            if let Some(link) = self.links.get(&id) {
                let acknowledged = link.results_acknowledged;
                actions.push(Action::Send(id, wire::Orders { acknowledged, ..orders }));
            }
        }
        Ok(())
    }

    fn note_progress(&mut self, now: Instant) -> Result<()> {
        let done = self.schedule.forecast.games_done();
        let stale = |(then, games)| games != done && now - then >= NOTE_INTERVAL;
        if self.finished || self.noted.is_none_or(stale) {
            self.noted = Some((now, done));
            self.ledger.journal.set_note(Note::Progress, &self.tally().encode_to_vec())?;
        }
        Ok(())
    }

    /// Whether every result is in and checked, so that the tables can be written.
    pub fn is_finished(&self) -> bool {
        self.finished
    }

    /// The progress that still holds when the coordinator has stopped.
    fn tally(&self) -> wire::Progress {
        let (plan, forecast) = (&self.ledger.plan, &self.schedule.forecast);
        let played = self.schedule.phase() == Phase::Audit;
        wire::Progress {
            phase: if self.finished { Phase::Tables } else { self.schedule.phase() }.into(),
            searches_done: forecast.searches,
            searches: plan.search_count(),
            games_done: forecast.games_done(),
            games: if played { forecast.games_done() } else { forecast.games(plan) },
            ..Default::default()
        }
    }

    pub fn progress(&self, now: Instant) -> Result<wire::Progress> {
        let mut progress = self.tally();
        for link in self.links.values() {
            progress.games_per_second += link.rate.per_second();
            progress.workers.push(wire::WorkerStatus {
                host: link.hello.host.clone(),
                process: link.hello.process,
                engine: link.hello.engine.clone(),
                threads: link.hello.threads,
                games_per_second: link.rate.per_second(),
                seconds_since_contact: (now - link.rate.updated).as_secs_f64(),
                checked: self.ledger.journal.standing(link.worker)?.checked,
            });
        }
        let seconds = (progress.games - progress.games_done) as f64 / progress.games_per_second;
        progress.seconds_left = Some(seconds).filter(|seconds| seconds.is_finite());
        Ok(progress)
    }

    /// Nothing, for a search that the plan does not have.
    pub fn recall(&self, request: wire::RecallRequest) -> Result<wire::History> {
        match request.id.map(Into::into).filter(|id| self.ledger.plan.has_search(*id)) {
            Some(id) if request.from_piece <= i64::MAX as u64 => {
                Ok(self.ledger.history(id, request.from_piece..request.until_piece)?)
            }
            _ => Ok(wire::History::default()),
        }
    }

    /// Commits all that has come in, as a coordinator does that is told to stop.
    pub fn shut_down(mut self, now: Instant) -> Result<Ledger> {
        self.noted = None;
        self.note_progress(now)?;
        self.ledger.journal.commit()?;
        Ok(self.ledger)
    }

    /// Loses all that is not committed, as a coordinator does that is killed.
    pub fn crash(self) -> Result<Ledger> {
        self.ledger.journal.roll_back()?;
        Ok(self.ledger)
    }
}
