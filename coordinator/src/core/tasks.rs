//! Who holds which task. A task may wait, be held by several workers at once, or be lost; the first
//! result finishes it, and a lost worker is never held against it.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::time::{Duration, Instant};

use uphill_store::{Audit, WorkerId};

use super::schedule::Work;
use super::{ConnectionId, Refusal};

/// However quick tasks are, one gets this long before an idle worker is given a copy.
const LEAST_PATIENCE: Duration = Duration::from_millis(250);

/// The most tasks that a worker can ask to hold.
const MOST_HELD: usize = 1 << 14;

/// New games for the study, or stored ones to check.
#[derive(Clone, Debug)]
pub enum TaskKind {
    Play(Work),
    Replay(Audit),
}

impl TaskKind {
    fn audit(&self) -> Option<&Audit> {
        match self {
            Self::Play(_) => None,
            Self::Replay(audit) => Some(audit),
        }
    }

    fn suits(&self, worker: WorkerId) -> bool {
        self.audit().is_none_or(|audit| is_impartial(worker, audit))
    }
}

impl fmt::Display for TaskKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Play(Work::Search { id, .. }) => {
                write!(f, "search {} of method {} in arm {}", id.start, id.method, id.arm)
            }
            Self::Play(Work::Batch(batch)) => {
                // An evolved network would fill the screen.
                let words = batch.settings.assignments().join(" ");
                write!(f, "seeds {:?} with {words:.200}", batch.seeds)
            }
            Self::Replay(_) => write!(f, "a replay of another worker's result"),
        }
    }
}

pub fn is_impartial(worker: WorkerId, audit: &Audit) -> bool {
    audit.author != worker && audit.dissent.as_ref().is_none_or(|dissent| dissent.worker != worker)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TaskId(u64);

/// A task as one connection knows it. Numbers are never reused, which makes a late result harmless.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lease {
    pub connection: ConnectionId,
    pub number: u64,
}

struct Task {
    kind: TaskKind,
    leases: Vec<Lease>,
    last_given: Option<Instant>,
}

struct WorkerSlot {
    worker: WorkerId,
    threads: usize,
    capacity: usize,
    held: BTreeMap<u64, TaskId>,
    given: u64,
}

/// What one worker holds.
pub struct Load<'a> {
    pub held: usize,
    pub capacity: usize,
    /// The task that it has held longest, and how long ago that was last given out.
    pub oldest: Option<(&'a TaskKind, Duration)>,
}

#[derive(Default)]
pub struct TaskTable {
    slots: BTreeMap<ConnectionId, WorkerSlot>,
    tasks: BTreeMap<TaskId, Task>,
    posted: u64,
    /// Tasks that nobody holds, under the worker whose result they audit. A lone worker then need
    /// not look through its own.
    waiting: BTreeMap<Option<WorkerId>, VecDeque<TaskId>>,
    /// A running mean of the time from giving a task out to its result.
    usual_time: Duration,
    copies_overdue: bool,
    /// Tasks that have been [assigned](Self::assign) since tasks were last handed out.
    assigned: Vec<(Lease, TaskKind)>,
    /// Leases whose workers have yet to be told to drop them.
    pub cancelled: Vec<Lease>,
}

impl TaskTable {
    pub fn new(copies_overdue: bool) -> Self {
        Self { copies_overdue, ..Self::default() }
    }

    pub fn add_worker(&mut self, connection: ConnectionId, worker: WorkerId, threads: u32) {
        let threads = (threads as usize).clamp(1, MOST_HELD);
        let slot =
            WorkerSlot { worker, threads, capacity: threads, held: BTreeMap::new(), given: 0 };
        self.slots.insert(connection, slot);
    }

    pub fn remove_worker(&mut self, connection: ConnectionId) {
        for (number, task) in self.slots.remove(&connection).into_iter().flat_map(|slot| slot.held)
        {
            self.release(task, Lease { connection, number });
        }
    }

    pub fn set_capacity(&mut self, connection: ConnectionId, capacity: u32) {
        if let Some(slot) = self.slots.get_mut(&connection) {
            slot.capacity = (capacity as usize).min(MOST_HELD);
        }
    }

    pub fn post(&mut self, kind: TaskKind) {
        let task = self.add(kind);
        self.wait(task);
    }

    /// Gives a task to one worker, whether or not it has room.
    pub fn assign(&mut self, connection: ConnectionId, kind: TaskKind, now: Instant) {
        let task = self.add(kind);
        match self.give(task, connection, now) {
            Some(given) => self.assigned.push(given),
            None => self.wait(task),
        }
    }

    /// A worker's threads, less its tasks.
    pub fn slack(&self, connection: ConnectionId) -> isize {
        self.slots
            .get(&connection)
            .map_or(isize::MIN, |it| it.threads as isize - it.held.len() as isize)
    }

    /// The task behind a lease, or `None` if it has been finished or cancelled.
    pub fn leased(&self, lease: Lease) -> Result<Option<(TaskId, TaskKind)>, Refusal> {
        let slot = self.slots.get(&lease.connection).filter(|slot| lease.number < slot.given);
        let task = slot.ok_or(Refusal::NeverGiven)?.held.get(&lease.number);
        Ok(task.map(|task| (*task, self.tasks[task].kind.clone())))
    }

    pub fn finish(&mut self, task: TaskId, by: Lease, now: Instant) {
        let Some(task) = self.tasks.remove(&task) else { return };
        if let ([_], Some(given)) = (&*task.leases, task.last_given) {
            self.usual_time = (self.usual_time * 7 + (now - given)) / 8;
        }
        for lease in task.leases {
            self.unhold(lease);
            if lease != by {
                self.cancelled.push(lease);
            }
        }
    }

    /// Takes a task away from one worker.
    pub fn revoke(&mut self, task: TaskId, lease: Lease) {
        self.unhold(lease);
        self.cancelled.push(lease);
        self.release(task, lease);
    }

    /// Drops a task that some worker holds.
    pub fn cancel(&mut self, task: TaskId) {
        for lease in self.tasks.remove(&task).into_iter().flat_map(|task| task.leases) {
            self.unhold(lease);
            self.cancelled.push(lease);
        }
    }

    /// Drops every task.
    pub fn clear(&mut self) {
        self.waiting.clear();
        self.assigned.clear();
        for lease in std::mem::take(&mut self.tasks).into_values().flat_map(|task| task.leases) {
            self.unhold(lease);
            self.cancelled.push(lease);
        }
    }

    /// How many tasks nobody holds.
    pub fn waiting(&self) -> usize {
        self.waiting.values().map(VecDeque::len).sum()
    }

    pub fn load(&self, connection: ConnectionId, now: Instant) -> Option<Load<'_>> {
        let slot = self.slots.get(&connection)?;
        let oldest = slot.held.values().next().map(|id| &self.tasks[id]);
        Some(Load {
            held: slot.held.len(),
            capacity: slot.capacity,
            oldest: oldest.and_then(|task| Some((&task.kind, now - task.last_given?))),
        })
    }

    pub fn audits(&self) -> impl Iterator<Item = &Audit> {
        self.tasks.values().filter_map(|task| task.kind.audit())
    }

    /// Gives workers the tasks that they have room for: waiting ones, then `fresh` ones. Idle
    /// threads are served before anybody's queue is filled.
    pub fn hand_out<E>(
        &mut self,
        now: Instant,
        mut fresh: impl FnMut() -> Result<Option<Work>, E>,
    ) -> Result<Vec<(Lease, TaskKind)>, E> {
        let mut given = std::mem::take(&mut self.assigned);
        let mut exhausted = false;
        for has_room in [WorkerSlot::has_idle_thread, WorkerSlot::has_room] {
            let with_room = self.slots.iter().filter(|(_, slot)| has_room(slot));
            let mut turns: VecDeque<ConnectionId> =
                with_room.map(|(connection, _)| *connection).collect();
            while let Some(connection) = turns.pop_front() {
                let mut task = self.take_waiting(self.slots[&connection].worker);
                if task.is_none() && !exhausted {
                    task = fresh()?.map(|work| self.add(TaskKind::Play(work)));
                    exhausted = task.is_none();
                }
                let Some(task) = task else { continue };
                given.extend(self.give(task, connection, now));
                if has_room(&self.slots[&connection]) {
                    turns.push_back(connection);
                }
            }
        }
        if exhausted && self.copies_overdue {
            given.extend(self.copy_overdue(now));
        }
        Ok(given)
    }

    /// Lets idle workers race for overdue tasks, so that a slow or frozen one holds up nothing.
    fn copy_overdue(&mut self, now: Instant) -> Vec<(Lease, TaskKind)> {
        let idle = self.slots.iter().filter(|(_, slot)| slot.has_idle_thread());
        let idle: Vec<ConnectionId> = idle.map(|(connection, _)| *connection).collect();
        if idle.is_empty() {
            return Vec::new();
        }
        let patience = LEAST_PATIENCE.max(self.usual_time * 2);
        let is_overdue = |id: &TaskId| {
            let Task { leases, last_given, .. } = &self.tasks[id];
            last_given.is_some_and(|given| now - given > patience * leases.len() as u32)
        };
        let held = self.slots.values().flat_map(|slot| slot.held.values().copied());
        let mut overdue: Vec<TaskId> = held.filter(is_overdue).collect();
        overdue.sort_unstable();
        overdue.dedup();

        let mut copies = Vec::new();
        for connection in idle {
            while self.slots[&connection].has_room() {
                let (slot, tasks) = (&self.slots[&connection], &self.tasks);
                let suits = |task: &Task| {
                    task.kind.suits(slot.worker)
                        && task.leases.iter().all(|lease| lease.connection != connection)
                };
                let Some(place) = overdue.iter().position(|id| suits(&tasks[id])) else { break };
                tracing::debug!(task = %tasks[&overdue[place]].kind, "an overdue task is copied to an idle worker");
                copies.extend(self.give(overdue.remove(place), connection, now));
            }
        }
        copies
    }

    fn add(&mut self, kind: TaskKind) -> TaskId {
        self.posted += 1;
        self.tasks.insert(TaskId(self.posted), Task { kind, leases: Vec::new(), last_given: None });
        TaskId(self.posted)
    }

    /// Queues a task in front, where a dispute must be.
    fn wait(&mut self, task: TaskId) {
        let author = self.tasks[&task].kind.audit().map(|audit| audit.author);
        self.waiting.entry(author).or_default().push_front(task);
    }

    fn take_waiting(&mut self, worker: WorkerId) -> Option<TaskId> {
        let mut queues = self.waiting.iter_mut().filter(|(author, _)| **author != Some(worker));
        let (author, task, emptied) = queues.find_map(|(author, queue)| {
            let place = queue.iter().position(|task| self.tasks[task].kind.suits(worker))?;
            Some((*author, queue.remove(place)?, queue.is_empty()))
        })?;
        if emptied {
            self.waiting.remove(&author);
        }
        Some(task)
    }

    fn give(
        &mut self,
        id: TaskId,
        connection: ConnectionId,
        now: Instant,
    ) -> Option<(Lease, TaskKind)> {
        let (slot, task) = (self.slots.get_mut(&connection)?, self.tasks.get_mut(&id)?);
        let lease = Lease { connection, number: slot.given };
        slot.given += 1;
        slot.held.insert(lease.number, id);
        task.leases.push(lease);
        task.last_given = Some(now);
        Some((lease, task.kind.clone()))
    }

    fn unhold(&mut self, lease: Lease) {
        if let Some(slot) = self.slots.get_mut(&lease.connection) {
            slot.held.remove(&lease.number);
        }
    }

    fn release(&mut self, id: TaskId, lease: Lease) {
        let Some(task) = self.tasks.get_mut(&id) else { return };
        task.leases.retain(|other| *other != lease);
        if task.leases.is_empty() {
            self.wait(id);
        }
    }
}

impl WorkerSlot {
    fn has_room(&self) -> bool {
        self.held.len() < self.capacity
    }

    fn has_idle_thread(&self) -> bool {
        self.held.len() < self.capacity.min(self.threads)
    }
}
