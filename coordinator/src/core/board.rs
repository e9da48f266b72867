//! Who holds which task. A task may wait, be held by several workers at once, or be lost; the first
//! result finishes it, and a lost worker is never held against it.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use uphill_store::{Audit, WorkerId};

use super::schedule::Work;
use super::{LinkId, Refusal};

/// However quick tasks are, one gets this long before an idle worker is given a copy.
const LEAST_PATIENCE: Duration = Duration::from_millis(250);

/// The most tasks that a worker can ask to hold.
const MOST_HELD: usize = 1 << 14;

#[derive(Clone, Debug)]
pub enum Duty {
    Play(Work),
    Replay(Audit),
}

impl Duty {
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

pub fn is_impartial(worker: WorkerId, audit: &Audit) -> bool {
    audit.author != worker && audit.dissent.as_ref().is_none_or(|dissent| dissent.worker != worker)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TaskId(u64);

/// A task as one link knows it. Numbers are never reused, which makes a late result harmless.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Claim {
    pub link: LinkId,
    pub number: u64,
}

struct Task {
    duty: Duty,
    claims: Vec<Claim>,
    last_given: Option<Instant>,
}

struct Seat {
    worker: WorkerId,
    threads: usize,
    capacity: usize,
    held: BTreeMap<u64, TaskId>,
    given: u64,
}

#[derive(Default)]
pub struct Board {
    seats: BTreeMap<LinkId, Seat>,
    tasks: BTreeMap<TaskId, Task>,
    posted: u64,
    /// Tasks that nobody holds, under the worker whose result they audit. A lone worker then need
    /// not look through its own.
    waiting: BTreeMap<Option<WorkerId>, VecDeque<TaskId>>,
    /// A running mean of the time from giving a task out to its result.
    usual_time: Duration,
    copies_overdue: bool,
    /// Tasks that have been [assigned](Self::assign) since the last deal.
    assigned: Vec<(Claim, Duty)>,
    /// Claims whose workers have yet to be told to drop them.
    pub cancelled: Vec<Claim>,
}

impl Board {
    pub fn new(copies_overdue: bool) -> Self {
        Self { copies_overdue, ..Self::default() }
    }

    pub fn seat(&mut self, link: LinkId, worker: WorkerId, threads: u32) {
        let threads = (threads as usize).clamp(1, MOST_HELD);
        let seat = Seat { worker, threads, capacity: threads, held: BTreeMap::new(), given: 0 };
        self.seats.insert(link, seat);
    }

    pub fn unseat(&mut self, link: LinkId) {
        for (number, task) in self.seats.remove(&link).into_iter().flat_map(|seat| seat.held) {
            self.release(task, Claim { link, number });
        }
    }

    pub fn set_capacity(&mut self, link: LinkId, capacity: u32) {
        if let Some(seat) = self.seats.get_mut(&link) {
            seat.capacity = (capacity as usize).min(MOST_HELD);
        }
    }

    pub fn post(&mut self, duty: Duty) {
        let task = self.add(duty);
        self.wait(task);
    }

    /// Gives a task to one worker, whether or not it has room.
    pub fn assign(&mut self, link: LinkId, duty: Duty, now: Instant) {
        let task = self.add(duty);
        match self.give(task, link, now) {
            Some(given) => self.assigned.push(given),
            None => self.wait(task),
        }
    }

    /// A worker's threads, less its tasks.
    pub fn slack(&self, link: LinkId) -> isize {
        self.seats.get(&link).map_or(isize::MIN, |it| it.threads as isize - it.held.len() as isize)
    }

    /// The task behind a claim, or `None` if it has been finished or cancelled.
    pub fn claimed(&self, claim: Claim) -> Result<Option<(TaskId, Duty)>, Refusal> {
        let seat = self.seats.get(&claim.link).filter(|seat| claim.number < seat.given);
        let task = seat.ok_or(Refusal::NeverGiven)?.held.get(&claim.number);
        Ok(task.map(|task| (*task, self.tasks[task].duty.clone())))
    }

    pub fn finish(&mut self, task: TaskId, by: Claim, now: Instant) {
        let Some(task) = self.tasks.remove(&task) else { return };
        if let ([_], Some(given)) = (&*task.claims, task.last_given) {
            self.usual_time = (self.usual_time * 7 + (now - given)) / 8;
        }
        for claim in task.claims {
            self.unhold(claim);
            self.cancelled.extend(Some(claim).filter(|claim| *claim != by));
        }
    }

    /// Takes a task away from one worker.
    pub fn revoke(&mut self, task: TaskId, claim: Claim) {
        self.unhold(claim);
        self.cancelled.push(claim);
        self.release(task, claim);
    }

    /// Drops every task.
    pub fn clear(&mut self) {
        self.waiting.clear();
        self.assigned.clear();
        for claim in std::mem::take(&mut self.tasks).into_values().flat_map(|task| task.claims) {
            self.unhold(claim);
            self.cancelled.push(claim);
        }
    }

    pub fn audits(&self) -> impl Iterator<Item = &Audit> {
        self.tasks.values().filter_map(|task| task.duty.audit())
    }

    /// Gives workers the tasks that they have room for: waiting ones, then `fresh` ones. Idle
    /// threads are served before anybody's queue is filled.
    pub fn deal<E>(
        &mut self,
        now: Instant,
        mut fresh: impl FnMut() -> Result<Option<Work>, E>,
    ) -> Result<Vec<(Claim, Duty)>, E> {
        let mut dealt = std::mem::take(&mut self.assigned);
        let mut exhausted = false;
        for has_room in [Seat::has_idle_thread, Seat::has_room] {
            let hungry = self.seats.iter().filter(|(_, seat)| has_room(seat));
            let mut turns: VecDeque<LinkId> = hungry.map(|(link, _)| *link).collect();
            while let Some(link) = turns.pop_front() {
                let mut task = self.take_waiting(self.seats[&link].worker);
                if task.is_none() && !exhausted {
                    task = fresh()?.map(|work| self.add(Duty::Play(work)));
                    exhausted = task.is_none();
                }
                let Some(task) = task else { continue };
                dealt.extend(self.give(task, link, now));
                turns.extend(Some(link).filter(|link| has_room(&self.seats[link])));
            }
        }
        if exhausted && self.copies_overdue {
            dealt.extend(self.copy_overdue(now));
        }
        Ok(dealt)
    }

    /// Lets idle workers race for overdue tasks, so that a slow or frozen one holds up nothing.
    fn copy_overdue(&mut self, now: Instant) -> Vec<(Claim, Duty)> {
        let idle = self.seats.iter().filter(|(_, seat)| seat.has_idle_thread());
        let idle: Vec<LinkId> = idle.map(|(link, _)| *link).collect();
        if idle.is_empty() {
            return Vec::new();
        }
        let patience = LEAST_PATIENCE.max(self.usual_time * 2);
        let is_overdue = |id: &TaskId| {
            let Task { claims, last_given, .. } = &self.tasks[id];
            last_given.is_some_and(|given| now - given > patience * claims.len() as u32)
        };
        let held = self.seats.values().flat_map(|seat| seat.held.values().copied());
        let mut overdue: Vec<TaskId> = held.filter(is_overdue).collect();
        overdue.sort_unstable();
        overdue.dedup();

        let mut copies = Vec::new();
        for link in idle {
            while self.seats[&link].has_room() {
                let (seat, tasks) = (&self.seats[&link], &self.tasks);
                let suits = |task: &Task| {
                    task.duty.suits(seat.worker)
                        && task.claims.iter().all(|claim| claim.link != link)
                };
                let Some(place) = overdue.iter().position(|id| suits(&tasks[id])) else { break };
                copies.extend(self.give(overdue.remove(place), link, now));
            }
        }
        copies
    }

    fn add(&mut self, duty: Duty) -> TaskId {
        self.posted += 1;
        self.tasks.insert(TaskId(self.posted), Task { duty, claims: Vec::new(), last_given: None });
        TaskId(self.posted)
    }

    /// Queues a task in front, where a dispute must be.
    fn wait(&mut self, task: TaskId) {
        let author = self.tasks[&task].duty.audit().map(|audit| audit.author);
        self.waiting.entry(author).or_default().push_front(task);
    }

    fn take_waiting(&mut self, worker: WorkerId) -> Option<TaskId> {
        let mut queues = self.waiting.iter_mut().filter(|(author, _)| **author != Some(worker));
        let (author, task, emptied) = queues.find_map(|(author, queue)| {
            let place = queue.iter().position(|task| self.tasks[task].duty.suits(worker))?;
            Some((*author, queue.remove(place)?, queue.is_empty()))
        })?;
        if emptied {
            self.waiting.remove(&author);
        }
        Some(task)
    }

    fn give(&mut self, id: TaskId, link: LinkId, now: Instant) -> Option<(Claim, Duty)> {
        let (seat, task) = (self.seats.get_mut(&link)?, self.tasks.get_mut(&id)?);
        let claim = Claim { link, number: seat.given };
        seat.given += 1;
        seat.held.insert(claim.number, id);
        task.claims.push(claim);
        task.last_given = Some(now);
        Some((claim, task.duty.clone()))
    }

    fn unhold(&mut self, claim: Claim) {
        if let Some(seat) = self.seats.get_mut(&claim.link) {
            seat.held.remove(&claim.number);
        }
    }

    fn release(&mut self, id: TaskId, claim: Claim) {
        let Some(task) = self.tasks.get_mut(&id) else { return };
        task.claims.retain(|other| *other != claim);
        if task.claims.is_empty() {
            self.wait(id);
        }
    }
}

impl Seat {
    fn has_room(&self) -> bool {
        self.held.len() < self.capacity
    }

    fn has_idle_thread(&self) -> bool {
        self.held.len() < self.capacity.min(self.threads)
    }
}
