//! One playing thread. A search asks for only a few games at a time, so it keeps as many tasks in
//! hand as it takes to fill its engine.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use crossbeam_channel::Receiver;
use slab::Slab;
use tokio::sync::mpsc;
use uphill_game::{Engine, Failure, Finished, Job, JobId, catch_panic, play_caught};
use uphill_proto::wire::{self, task_result::Result as Answer};
use uphill_study::Plan;

use crate::appetite::LEAST_HORIZON;
use crate::assignment::{Assignment, Wanted};
use crate::crew::{Delivery, Gauges};

/// A thread's ties to the rest of the worker.
pub struct Post {
    pub plan: Arc<Plan>,
    pub tasks: Receiver<Assignment>,
    pub deliveries: mpsc::Sender<Delivery>,
    pub gauges: Arc<Gauges>,
}

struct Player<'a> {
    post: &'a Post,
    engine: Box<dyn Engine>,
    /// By number, so that the oldest task is served first.
    in_hand: BTreeMap<u64, Assignment>,
    /// The games in the engine by their job ids, each with its task's number.
    playing: Slab<(u64, Wanted)>,
    finished: Vec<Finished>,
    hungry: bool,
    /// Whether its games are dear enough to be ended as soon as nobody wants them.
    is_program: bool,
}

impl Post {
    /// Plays until the crew is dropped.
    pub fn man(self) {
        let mut player = Player::new(&self);
        while !self.deliveries.is_closed() {
            if let Err(panic) = catch_panic(|| player.turn()) {
                player.report_panic(panic);
                player.set_hungry(false);
                player = Player::new(&self);
            }
        }
    }

    fn deliver(&self, task: &Assignment, answer: Answer, last: bool) {
        let took = task.began.elapsed();
        if last && took < LEAST_HORIZON && self.plan.terms().is_some() {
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

    fn deliver_failure(&self, task: &Assignment, Failure(message): Failure, game: Option<&Wanted>) {
        let game = game.map(|game| wire::Game::new(&game.settings, game.seed));
        self.deliver(
            task,
            Answer::Failure(wire::Failure { message, game, finished: task.salvage() }),
            true,
        );
    }
}

impl<'a> Player<'a> {
    fn new(post: &'a Post) -> Self {
        Self {
            post,
            engine: post.plan.game.engine(),
            in_hand: BTreeMap::new(),
            playing: Slab::new(),
            finished: Vec::new(),
            hungry: false,
            is_program: post.plan.terms().is_some(),
        }
    }

    fn turn(&mut self) {
        if self.is_program {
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
        if self.engine.room() == 0 {
            return self.set_hungry(false);
        }
        self.in_hand.retain(|_, assignment| !assignment.cancelled.is_cancelled());
        let mut from = 0;
        loop {
            for (&number, assignment) in self.in_hand.range_mut(from..) {
                while self.engine.room() > 0
                    && let Some(game) = assignment.next_game(&self.post.plan)
                {
                    let (settings, seed) = (Arc::clone(&game.settings), game.seed);
                    let id = JobId(self.playing.insert((number, game)) as u64);
                    self.engine.submit(Job { id, settings, seed });
                }
            }
            if self.engine.room() == 0 {
                return self.set_hungry(false);
            }
            // The older tasks have just given all that they have.
            let Some(newest) = self.take_task() else { return };
            from = newest;
        }
    }

    /// Gives the new task's number.
    fn take_task(&mut self) -> Option<u64> {
        let Post { tasks, gauges, .. } = self.post;
        // A busy thread leaves tasks to idle ones, so that few tasks still use every core.
        let yielding = !self.playing.is_empty() && gauges.idle.load(Relaxed) > 0;
        let mut task = if yielding { None } else { tasks.try_recv().ok() };
        if task.is_none() {
            self.set_hungry(true);
            if self.playing.is_empty() {
                gauges.idle.fetch_add(1, Relaxed);
                task = tasks.recv().ok();
                gauges.idle.fetch_sub(1, Relaxed);
            }
        }
        let mut assignment = task?;
        assignment.began = Instant::now();
        gauges.started.fetch_add(u64::from(!self.is_program), Relaxed);
        gauges.changed.notify_one();
        let number = assignment.number;
        if !assignment.cancelled.is_cancelled() {
            self.in_hand.insert(number, assignment);
            // Its history may hold all of it.
            self.report(number);
        }
        Some(number)
    }

    fn set_hungry(&mut self, hungry: bool) {
        let gauges = &self.post.gauges;
        match (std::mem::replace(&mut self.hungry, hungry), hungry) {
            (false, true) => {
                gauges.hungry.fetch_add(1, Relaxed);
                gauges.changed.notify_one();
            }
            (true, false) => drop(gauges.hungry.fetch_sub(1, Relaxed)),
            _ => {}
        }
    }

    fn collect(&mut self) {
        self.post.gauges.games.fetch_add(self.finished.len() as u64, Relaxed);
        // In order, so that a failure finds the games before it counted.
        self.finished.reverse();
        while let Some((JobId(id), result)) = self.finished.pop() {
            let (number, game) = self.playing.remove(id as usize);
            let Some(assignment) = self.in_hand.get_mut(&number) else { continue };
            match result
                .and_then(|outcomes| assignment.on_outcomes(&self.post.plan, game.tag, outcomes))
            {
                Ok(()) => self.report(number),
                Err(failure) => {
                    self.post.deliver_failure(assignment, failure, Some(&game));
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
            self.post.deliver(assignment, answer, finished && sent == count);
        }
        if finished {
            self.in_hand.remove(&number);
        }
    }

    /// Looks for the game that panics by itself, then gives up every task in hand.
    fn report_panic(&mut self, panic: Failure) {
        let playing: Vec<_> = self.playing.drain().collect();
        let games: Vec<_> =
            playing.iter().map(|(_, it)| (Arc::clone(&it.settings), it.seed)).collect();
        let (failure, culprit) = match play_caught(|| self.post.plan.game.engine(), &games) {
            Err((place, failure)) => (failure, Some(&playing[place].1)),
            Ok(_) => (panic, None),
        };
        for assignment in self.in_hand.values() {
            self.post.deliver_failure(assignment, failure.clone(), culprit);
        }
    }
}
