//! One playing thread. A search asks for only a few games at a time, so it keeps as many tasks in
//! hand as it takes to fill its engine.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use crossbeam_channel::Receiver;
use slab::Slab;
use tokio::sync::mpsc;
use uphill_game::{Engine, Failure, Finished, Job, JobId, KeptFile, catch_panic, play_caught};
use uphill_proto::MESSAGE_BYTES;
use uphill_proto::wire::{self, task_result::Result as Answer};
use uphill_study::Plan;

use crate::assignment::{Assignment, TaggedJob};
use crate::pool::{Delivery, Gauges};
use crate::prefetch::LEAST_HORIZON;

/// A thread's ties to the rest of the worker.
pub struct ThreadContext {
    pub plan: Arc<Plan>,
    pub tasks: Receiver<Assignment>,
    pub deliveries: mpsc::Sender<Delivery>,
    pub gauges: Arc<Gauges>,
}

/// Keeps one engine full.
struct Feeder<'a> {
    context: &'a ThreadContext,
    engine: Box<dyn Engine>,
    /// By number, so that the oldest task is served first.
    in_hand: BTreeMap<u64, Assignment>,
    /// The games in the engine by their job ids, each with its task's number.
    playing: Slab<(u64, TaggedJob)>,
    /// Games that were in an engine when another of its games panicked, and are to begin again.
    interrupted: VecDeque<(u64, TaggedJob)>,
    finished: Vec<Finished>,
    has_room: bool,
    /// Whether its games are to be ended as soon as nobody wants them.
    is_costly: bool,
}

impl ThreadContext {
    /// Plays until the pool is dropped.
    pub fn run(self) {
        let mut feeder = Feeder::new(&self);
        while !self.deliveries.is_closed() {
            if let Err(panic) = catch_panic(|| feeder.turn()) {
                feeder.recover(panic);
            }
        }
    }

    fn deliver(&self, task: &Assignment, answer: Answer, last: bool) {
        let took = task.began.elapsed();
        if last && took < LEAST_HORIZON && self.plan.capabilities().costly {
            self.gauges.started.fetch_add(1, Relaxed);
        }
        let result = wire::TaskResult {
            task: task.number,
            result: Some(answer),
            seconds: took.as_secs_f64(),
        };
        // If nobody is listening, the thread is about to notice and end.
        let _ = self.deliveries.blocking_send(Delivery { result, last });
    }

    fn deliver_files(&self, task: &Assignment, seed: u64, files: &[KeptFile]) {
        let mut is_first = true;
        for KeptFile { name, bytes } in files {
            // An empty file has one part too.
            for start in (0..bytes.len().max(1)).step_by(MESSAGE_BYTES) {
                let bytes = bytes[start..bytes.len().min(start + MESSAGE_BYTES)].to_vec();
                let part = wire::FilePart { seed, name: name.clone(), bytes, is_first };
                self.deliver(task, Answer::File(part), false);
                is_first = false;
            }
        }
    }

    fn deliver_failure(&self, task: &Assignment, failure: Failure, job: Option<&Job>) {
        let seed = job.map(|job| job.seed);
        tracing::debug!(task = task.number, seed, kind = ?failure.kind, "a game failed: {failure}");
        let failure = wire::Failure {
            kind: wire::FailureKind::from(failure.kind).into(),
            message: failure.message,
            game: job.map(|job| wire::Game::new(&job.settings, job.seed)),
            finished: task.salvage(),
        };
        self.deliver(task, Answer::Failure(failure), true);
    }
}

impl<'a> Feeder<'a> {
    fn new(context: &'a ThreadContext) -> Self {
        Self {
            context,
            engine: context.plan.game.engine(),
            in_hand: BTreeMap::new(),
            playing: Slab::new(),
            interrupted: VecDeque::new(),
            finished: Vec::new(),
            has_room: false,
            is_costly: context.plan.capabilities().costly,
        }
    }

    fn turn(&mut self) {
        if self.is_costly {
            self.in_hand.retain(|_, assignment| !assignment.cancelled.is_cancelled());
            let Self { in_hand, playing, engine, .. } = self;
            playing.retain(|id, (task, _)| {
                in_hand.contains_key(task) || !engine.cancel(JobId(id as u64))
            });
        }
        self.fill();
        if !self.playing.is_empty() {
            self.engine.advance(&mut self.finished);
            self.collect();
        }
    }

    fn fill(&mut self) {
        while self.engine.room() > 0
            && let Some((number, game)) = self.interrupted.pop_front()
        {
            if self.in_hand.contains_key(&number) {
                let job = game.job.clone();
                self.engine.submit(JobId(self.playing.insert((number, game)) as u64), job);
            }
        }
        if self.engine.room() == 0 {
            return self.set_has_room(false);
        }
        self.in_hand.retain(|_, assignment| !assignment.cancelled.is_cancelled());
        let mut from = 0;
        loop {
            for (&number, assignment) in self.in_hand.range_mut(from..) {
                while self.engine.room() > 0
                    && let Some(game) = assignment.next_job(&self.context.plan)
                {
                    let job = game.job.clone();
                    let id = JobId(self.playing.insert((number, game)) as u64);
                    self.engine.submit(id, job);
                }
            }
            if self.engine.room() == 0 {
                return self.set_has_room(false);
            }
            // The older tasks have just given all that they have.
            let Some(newest) = self.take_task() else { return };
            from = newest;
        }
    }

    /// Gives the new task's number.
    fn take_task(&mut self) -> Option<u64> {
        let ThreadContext { tasks, gauges, .. } = self.context;
        // A busy thread leaves tasks to idle ones, so that few tasks still use every core.
        let yielding = !self.playing.is_empty() && gauges.idle.load(Relaxed) > 0;
        let mut task = if yielding { None } else { tasks.try_recv().ok() };
        if task.is_none() {
            self.set_has_room(true);
            if self.playing.is_empty() {
                gauges.idle.fetch_add(1, Relaxed);
                task = tasks.recv().ok();
                gauges.idle.fetch_sub(1, Relaxed);
            }
        }
        let mut assignment = task?;
        assignment.began = Instant::now();
        if !self.is_costly {
            gauges.started.fetch_add(1, Relaxed);
        }
        gauges.changed.notify_one();
        let number = assignment.number;
        if !assignment.cancelled.is_cancelled() {
            self.in_hand.insert(number, assignment);
            // Its history may hold all of it.
            self.report(number);
        }
        Some(number)
    }

    fn set_has_room(&mut self, has_room: bool) {
        let gauges = &self.context.gauges;
        if has_room && !self.has_room {
            gauges.with_room.fetch_add(1, Relaxed);
            gauges.changed.notify_one();
        } else if !has_room && self.has_room {
            gauges.with_room.fetch_sub(1, Relaxed);
        }
        self.has_room = has_room;
    }

    fn collect(&mut self) {
        self.context.gauges.games.fetch_add(self.finished.len() as u64, Relaxed);
        // In order, so that a failure finds the games before it counted.
        self.finished.reverse();
        while let Some((JobId(id), result)) = self.finished.pop() {
            let (number, game) = self.playing.remove(id as usize);
            let Some(assignment) = self.in_hand.get_mut(&number) else { continue };
            let files = self.engine.take_files(JobId(id));
            self.context.deliver_files(assignment, game.job.seed, &files);
            match result
                .and_then(|outcomes| assignment.on_outcomes(&self.context.plan, game.tag, outcomes))
            {
                Ok(()) => self.report(number),
                Err(failure) => {
                    self.context.deliver_failure(assignment, failure, Some(&game.job));
                    self.in_hand.remove(&number);
                }
            }
        }
    }

    fn report(&mut self, number: u64) {
        let Some(assignment) = self.in_hand.get_mut(&number) else { return };
        let (answers, finished) = assignment.answers();
        let count = answers.len();
        for (sent, answer) in (1..).zip(answers) {
            self.context.deliver(assignment, answer, finished && sent == count);
        }
        if finished {
            self.in_hand.remove(&number);
        }
    }

    /// Gives up the task whose game panics by itself, or else every task, and takes a new engine.
    fn recover(&mut self, panic: Failure) {
        let (context, games) = (self.context, Vec::from_iter(self.playing.drain()));
        let jobs: Vec<_> = games.iter().map(|(_, game)| game.job.clone()).collect();
        match play_caught(|| context.plan.game.engine(), &jobs) {
            Err((place, failure)) => {
                if let Some(assignment) = self.in_hand.remove(&games[place].0) {
                    context.deliver_failure(&assignment, failure, Some(&jobs[place]));
                }
            }
            Ok(_) => {
                for assignment in std::mem::take(&mut self.in_hand).values() {
                    context.deliver_failure(assignment, panic.clone(), None);
                }
            }
        }
        self.interrupted.extend(games);
        self.finished.clear();
        self.engine = context.plan.game.engine();
    }
}
