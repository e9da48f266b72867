//! The coordinator's end of one worker's stream. To drop it is to hang up.

use std::collections::VecDeque;
use std::ops::Range;

use tokio::sync::mpsc::UnboundedSender;
use tonic::{Status, Streaming};
use uphill_game::{Outcomes, Value};
use uphill_proto::wire::task::Work;
use uphill_proto::wire::task_result::Result as Answer;
use uphill_proto::wire::{self, from_worker, to_worker};

use crate::coordinator::eventually;

type Outbox = UnboundedSender<Result<wire::ToWorker, Status>>;

pub struct Visit {
    inbox: Streaming<wire::FromWorker>,
    outbox: Outbox,
    tasks_given: u64,
    unread: VecDeque<wire::TaskResult>,
}

impl Visit {
    pub fn new(inbox: Streaming<wire::FromWorker>, outbox: Outbox) -> Self {
        Self { inbox, outbox, tasks_given: 0, unread: VecDeque::new() }
    }

    pub fn send(&self, message: to_worker::Message) {
        self.outbox.send(Ok(wire::ToWorker { message: Some(message) })).unwrap();
    }

    pub fn end_with(self, status: Status) {
        self.outbox.send(Err(status)).unwrap();
    }

    /// Gives tasks in one message. They are numbered from 0 on each visit.
    pub fn give(&mut self, work: impl IntoIterator<Item = Work>) {
        let task = |(number, work)| wire::Task { number, work: Some(work) };
        let tasks: Vec<_> = (self.tasks_given..).zip(work).map(task).collect();
        self.tasks_given += tasks.len() as u64;
        self.send(to_worker::Message::Orders(wire::Orders { tasks, ..Default::default() }));
    }

    pub fn cancel(&self, task: u64) {
        let orders = wire::Orders { cancelled: vec![task], ..Default::default() };
        self.send(to_worker::Message::Orders(orders));
    }

    pub async fn hello(&mut self) -> wire::Hello {
        match eventually(self.receive()).await {
            Some(from_worker::Message::Hello(hello)) => hello,
            other => panic!("this is no hello: {other:?}"),
        }
    }

    /// The next result and its task, unless the worker has closed its side.
    pub async fn result(&mut self) -> Option<(u64, Answer)> {
        eventually(async {
            while self.unread.is_empty() {
                match self.receive().await? {
                    from_worker::Message::Report(report) => self.unread.extend(report.results),
                    from_worker::Message::Hello(_) => panic!("a second hello"),
                }
            }
            self.unread.pop_front().map(|result| (result.task, result.result.unwrap()))
        })
        .await
    }

    /// Gives one task, and waits for the next result, which must be that task's.
    pub async fn ask(&mut self, work: Work) -> Answer {
        self.give([work]);
        let (task, answer) = self.result().await.unwrap();
        assert_eq!(task, self.tasks_given - 1);
        answer
    }

    async fn receive(&mut self) -> Option<from_worker::Message> {
        self.inbox.message().await.unwrap().map(|received| received.message.unwrap())
    }
}

pub fn game(sides: i64, seed: u64) -> wire::Game {
    wire::Game::new(&[Value::Int(sides), Value::Int(0)], seed)
}

fn batch_task(sides: i64, seeds: Range<u64>, may_stop_short: bool) -> Work {
    let (first, games) = (Some(game(sides, seeds.start)), seeds.end - seeds.start);
    Work::Batch(wire::BatchTask { first, games, may_stop_short })
}

/// A batch that must come back whole.
pub fn batch(sides: i64, seeds: Range<u64>) -> Work {
    batch_task(sides, seeds, false)
}

/// A batch whose first games are wanted even without the rest.
pub fn divisible_batch(sides: i64, seeds: Range<u64>) -> Work {
    batch_task(sides, seeds, true)
}

/// What a sound toy gives for these games of a search, in a study with no instances.
pub fn played(sides: i64, seeds: Range<u64>) -> wire::Batch {
    let game = |seed: i64| {
        Outcomes::new([
            (100 * sides + seed % 7).into(),
            seed.into(),
            "search".into(),
            "none".into(),
        ])
    };
    Vec::from_iter(seeds.map(|seed| game(seed as i64))).as_slice().into()
}
