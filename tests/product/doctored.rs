//! A real worker, run inside the test, whose Pac-Man can be made to lie, stall or panic.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use tokio_util::sync::CancellationToken;
use uphill_game::{Engine, Finished, Game, Invalid, Job, JobId, Outcomes, Schema, Settings, Value};
use uphill_pacman::Pacman;
use uphill_search::SEED_LIMIT;
use uphill_study::Catalog;
use uphill_worker::{Error, TicketSource, Worker};

use crate::support::Sandbox;

/// Probes are played on the first few seeds, and a study's own games on none of them.
pub const PROBE_SEEDS: u64 = 100;

/// The first seeds of the phases after the search.
pub const PLAYOFF_SEEDS: u64 = SEED_LIMIT / 2;
pub const FINAL_SEEDS: u64 = SEED_LIMIT / 4 * 3;

/// Sees each finished game, and may change it. On `false` the game never comes back.
type Tamper = Arc<dyn Fn(&Job, &mut Outcomes) -> bool + Send + Sync>;

pub struct Doctored {
    pub schema: Schema,
    tamper: Tamper,
    played: Arc<AtomicU64>,
}

pub struct Running {
    played: Arc<AtomicU64>,
    stop: CancellationToken,
    thread: Option<JoinHandle<Result<(), Error>>>,
}

impl Doctored {
    pub fn new(tamper: impl Fn(&Job, &mut Outcomes) -> bool + Send + Sync + 'static) -> Self {
        Self {
            schema: Pacman::new().schema().clone(),
            tamper: Arc::new(tamper),
            played: Arc::default(),
        }
    }

    pub fn honest() -> Self {
        Self::new(|_, _| true)
    }

    /// Adds 10 to each score from seed `from` up.
    pub fn lying(from: u64) -> Self {
        Self::lying_by(10, from)
    }

    pub fn lying_by(points: i64, from: u64) -> Self {
        Self::new(move |job, outcomes| {
            if job.seed >= from {
                outcomes.values[0] = Value::Int(outcomes.values[0].as_int().unwrap() + points);
            }
            true
        })
    }

    /// Never finishes a game from seed `from` up, which holds a study in that phase.
    pub fn stalled_from(self, from: u64) -> Self {
        Self::new(move |job, outcomes| job.seed < from && (self.tamper)(job, outcomes))
    }

    /// Finishes this many games, and then no more.
    pub fn tiring(games: u64) -> Self {
        let played = AtomicU64::new(0);
        Self::new(move |job, _| job.seed < PROBE_SEEDS || played.fetch_add(1, SeqCst) < games)
    }

    /// Works on one thread for the study in `dir`.
    pub fn join(self, sandbox: &Sandbox, dir: &str) -> Running {
        let (played, stop) = (Arc::clone(&self.played), CancellationToken::new());
        let (source, stopping) =
            (TicketSource::File(sandbox.path(dir).join("ticket")), stop.clone());
        let worker = Worker::new(Catalog::default().with_game(self), NonZeroUsize::MIN);
        let work = move || block_on(worker.run(&source, Duration::MAX, &stopping));
        Running { played, stop, thread: Some(thread::spawn(work)) }
    }
}

pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(future)
}

impl Running {
    /// The study's own games that it has finished.
    pub fn played(&self) -> u64 {
        self.played.load(SeqCst)
    }

    pub fn wait(&mut self) -> Result<(), Error> {
        let thread = self.thread.take().unwrap();
        crate::support::wait_for("a worker to end", || thread.is_finished().then_some(()));
        thread.join().unwrap()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.stop.cancel();
        self.thread.take().map(JoinHandle::join);
    }
}

impl Game for Doctored {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn check(&self, settings: &Settings) -> Result<(), Invalid> {
        Pacman::new().check(settings)
    }

    fn engine(&self) -> Box<dyn Engine> {
        Box::new(DoctoredEngine {
            inner: Pacman::new().engine(),
            jobs: HashMap::new(),
            tamper: Arc::clone(&self.tamper),
            played: Arc::clone(&self.played),
        })
    }
}

struct DoctoredEngine {
    inner: Box<dyn Engine>,
    jobs: HashMap<JobId, Job>,
    tamper: Tamper,
    played: Arc<AtomicU64>,
}

impl Engine for DoctoredEngine {
    fn room(&self) -> usize {
        self.inner.room()
    }

    fn submit(&mut self, id: JobId, job: Job) {
        self.jobs.insert(id, job.clone());
        self.inner.submit(id, job);
    }

    fn advance(&mut self, finished: &mut Vec<Finished>) {
        if self.jobs.is_empty() {
            return thread::sleep(Duration::from_millis(20));
        }
        let mut ended = Vec::new();
        self.inner.advance(&mut ended);
        for (id, outcomes) in ended {
            let (job, mut outcomes) = (self.jobs.remove(&id).unwrap(), outcomes.unwrap());
            if (self.tamper)(&job, &mut outcomes) {
                self.played.fetch_add((job.seed >= PROBE_SEEDS).into(), SeqCst);
                finished.push((id, Ok(outcomes)));
            }
        }
    }
}
