//! How a task, a visit or a worker ends: cancelled, stopped, cut off or sent away.

use std::sync::{Arc, Barrier};
use std::thread;
use std::time::Duration;

use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tonic::Status;
use uphill_game::{Engine, Finished, Job, JobId, one_by_one};
use uphill_proto::wire::{self, task_result::Result as Answer, to_worker};
use uphill_worker::Error;

use crate::coordinator::{Coordinator, FOR_EVER, eventually, worker};
use crate::toy::{PLAIN, Toy, play};
use crate::visit::{batch, played};

/// The seed of the game that never ends by itself.
const ENDLESS: u64 = 13;

#[derive(Debug, PartialEq)]
enum Event {
    Began(u64),
    Cancelled(u64),
}

struct Slow {
    playing: Option<(JobId, Job)>,
    events: UnboundedSender<Event>,
}

impl Engine for Slow {
    fn room(&self) -> usize {
        self.playing.is_none().into()
    }

    fn submit(&mut self, id: JobId, job: Job) {
        self.events.send(Event::Began(job.seed)).unwrap();
        self.playing = Some((id, job));
    }

    fn advance(&mut self, finished: &mut Vec<Finished>) {
        match self.playing.take_if(|(_, job)| job.seed != ENDLESS) {
            Some((id, job)) => finished.push((id, Ok(play(&job)))),
            None => thread::sleep(Duration::from_millis(1)),
        }
    }

    fn cancel(&mut self, id: JobId) -> bool {
        let (_, job) = self.playing.take_if(|(playing, _)| *playing == id).unwrap();
        self.events.send(Event::Cancelled(job.seed)).unwrap();
        true
    }
}

fn costly() -> (Toy, UnboundedReceiver<Event>) {
    let (events, seen) = mpsc::unbounded_channel();
    let mut toy = Toy::new(move || Box::new(Slow { playing: None, events: events.clone() }));
    toy.capabilities.costly = true;
    (toy, seen)
}

#[tokio::test]
async fn a_costly_game_is_cancelled_when_the_coordinator_says_so() {
    let (toy, mut events) = costly();
    let (_coordinator, mut visit) = Coordinator::with_worker(&toy, PLAIN, 1).await;
    visit.give([batch(4, ENDLESS..ENDLESS + 2), batch(4, 20..21)]);
    assert_eq!(eventually(events.recv()).await, Some(Event::Began(ENDLESS)));

    // The task that waits behind it is never begun.
    visit.cancel(1);
    visit.cancel(0);
    assert_eq!(visit.ask(batch(4, 30..31)).await, Answer::Batch(played(4, 30..31)));
    assert_eq!(events.try_recv(), Ok(Event::Cancelled(ENDLESS)));
    assert_eq!(events.try_recv(), Ok(Event::Began(30)));
}

#[tokio::test]
async fn a_worker_that_is_stopped_hands_in_what_it_has_finished() {
    let barrier = Arc::new(Barrier::new(2));
    let ((began, mut games), meeting) = (mpsc::unbounded_channel(), Arc::clone(&barrier));
    let toy = Toy::new(move || {
        let (began, meeting) = (began.clone(), Arc::clone(&meeting));
        one_by_one(move |job| {
            if job.seed == 0 {
                began.send(()).unwrap();
                meeting.wait();
            } else if job.seed == ENDLESS {
                meeting.wait();
                meeting.wait();
            }
            Ok(play(job))
        })
    });
    let mut coordinator = Coordinator::start(toy.plan(PLAIN)).await;
    let running = coordinator.run(worker(&toy, 1), FOR_EVER);
    let mut visit = coordinator.greet().await;
    visit.hello().await;
    visit.give([batch(4, 0..3), batch(6, 3..5), batch(4, ENDLESS..ENDLESS + 1)]);
    eventually(games.recv()).await;

    // This holds up the runtime's only thread, so the worker can send nothing while its playing
    // thread finishes two batches and begins the third.
    barrier.wait();
    barrier.wait();
    coordinator.stop.cancel();

    assert_eq!(visit.result().await, Some((0, Answer::Batch(played(4, 0..3)))));
    assert_eq!(visit.result().await, Some((1, Answer::Batch(played(6, 3..5)))));
    assert_eq!(visit.result().await, None);
    drop(visit);
    assert!(matches!(eventually(running).await.unwrap(), Err(Error::Interrupted)));
    barrier.wait();
}

#[tokio::test]
async fn a_worker_that_is_cut_off_comes_back_as_itself_without_its_old_tasks() {
    let (toy, mut events) = costly();
    let mut coordinator = Coordinator::start(toy.plan(PLAIN)).await;
    let running = coordinator.run(worker(&toy, 1), FOR_EVER);
    let mut visit = coordinator.greet().await;
    let id = visit.hello().await.worker;
    visit.give([batch(4, ENDLESS..ENDLESS + 1)]);
    assert_eq!(eventually(events.recv()).await, Some(Event::Began(ENDLESS)));
    drop(visit);

    coordinator.greet().await.end_with(Status::unavailable("not yet"));
    let mut visit = coordinator.greet().await;
    assert_eq!(visit.hello().await.worker, id);
    assert_eq!(visit.ask(batch(6, 0..2)).await, Answer::Batch(played(6, 0..2)));
    visit.send(to_worker::Message::Done(wire::Done {}));
    eventually(running).await.unwrap().unwrap();
}

#[tokio::test]
async fn a_worker_gives_up_when_its_patience_runs_out() {
    let (toy, patience) = (Toy::sound(), Duration::from_millis(200));
    let mut coordinator = Coordinator::start(toy.plan(PLAIN)).await;
    coordinator.visits.close();
    let error = eventually(coordinator.run(worker(&toy, 1), patience)).await.unwrap().unwrap_err();
    let Error::GaveUp(waited, last) = error else { panic!("it ended with {error}") };
    assert_eq!(waited, patience);
    assert_eq!(last.to_string(), "lost the coordinator: come back later");
}

#[tokio::test]
async fn the_time_that_joining_takes_costs_no_patience() {
    let (toy, patience) = (Toy::sound(), Duration::from_millis(200));
    let mut coordinator = Coordinator::start(toy.plan(PLAIN)).await;
    coordinator.run(worker(&toy, 1), patience);
    let visit = eventually(coordinator.visits.recv()).await.unwrap();
    tokio::time::sleep(patience).await;
    visit.end_with(Status::unavailable("the link broke"));
    assert_eq!(coordinator.greet().await.hello().await.unfit, None);
}

#[tokio::test]
async fn a_worker_that_is_barred_does_not_come_back() {
    let toy = Toy::sound();
    let mut coordinator = Coordinator::start(toy.plan(PLAIN)).await;
    let running = coordinator.run(worker(&toy, 1), FOR_EVER);
    let mut visit = coordinator.greet().await;
    visit.hello().await;
    visit.end_with(Status::permission_denied("wrong scores"));
    let ending = eventually(running).await.unwrap();
    assert!(matches!(ending, Err(Error::Barred(why)) if why == "wrong scores"));
}
