//! The seam between a simulator and whoever wants games played.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{Failure, FailureKind, Job, Outcomes};

/// The submitter's own label for a job, which comes back with the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JobId(pub u64);

/// A job that has ended, and how.
pub type Finished = (JobId, Result<Outcomes, Failure>);

/// A file that a game has left, to be kept with the study's results.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeptFile {
    /// Its path within the game's own folder, with `/` between the parts.
    pub name: String,
    /// What it holds.
    pub bytes: Vec<u8>,
}

/// Plays a stream of jobs on one thread, which is what keeps SIMD lanes full. Jobs finish in any
/// order, and each may have its own settings. Most games need only [`one_by_one`].
pub trait Engine {
    /// How many more jobs it takes, until the next is submitted. Never 0 while it has none.
    fn room(&self) -> usize;

    /// Starts a job. There must be [room](Engine::room) for it.
    fn submit(&mut self, id: JobId, job: Job);

    /// Plays on for a moment, and appends the jobs that ended, if any.
    fn advance(&mut self, finished: &mut Vec<Finished>);

    /// Drops a job whose result is no longer wanted, and says so. A quick one may as well finish.
    fn cancel(&mut self, _id: JobId) -> bool {
        false
    }

    /// The files of a job that ended in the last [`advance`](Engine::advance), with or without
    /// outcomes. Only a game that [stores each game](crate::Capabilities::stores_each_game) can
    /// have any kept.
    fn take_files(&mut self, _id: JobId) -> Vec<KeptFile> {
        Vec::new()
    }
}

/// The engine of a game that is simply a function of its job.
pub fn one_by_one(
    play: impl FnMut(&Job) -> Result<Outcomes, Failure> + 'static,
) -> Box<dyn Engine> {
    Box::new(OneByOne { play, waiting: None })
}

struct OneByOne<F> {
    play: F,
    waiting: Option<(JobId, Job)>,
}

impl<F: FnMut(&Job) -> Result<Outcomes, Failure>> Engine for OneByOne<F> {
    fn room(&self) -> usize {
        self.waiting.is_none().into()
    }

    fn submit(&mut self, id: JobId, job: Job) {
        self.waiting = Some((id, job));
    }

    fn advance(&mut self, finished: &mut Vec<Finished>) {
        if let Some((id, job)) = self.waiting.take() {
            finished.push((id, (self.play)(&job)));
        }
    }
}

/// Plays `jobs`, and yields their results in the same order.
pub fn play_all(
    mut engine: Box<dyn Engine>,
    jobs: impl IntoIterator<Item = Job>,
) -> impl Iterator<Item = Result<Outcomes, Failure>> {
    let mut jobs = jobs.into_iter().fuse();
    let mut window = VecDeque::new();
    let mut yielded = 0;
    let mut finished = Vec::new();
    std::iter::from_fn(move || {
        while !matches!(window.front(), Some(Some(_))) {
            while engine.room() > 0
                && let Some(job) = jobs.next()
            {
                engine.submit(JobId(yielded + window.len() as u64), job);
                window.push_back(None);
            }
            if window.is_empty() {
                return None;
            }
            engine.advance(&mut finished);
            for (JobId(id), result) in finished.drain(..) {
                window[(id - yielded) as usize] = Some(result);
            }
        }
        yielded += 1;
        window.pop_front()?
    })
}

/// Plays `jobs` to their outcomes, or finds the place of one that fails or panics.
pub fn play_caught(
    engine: impl Fn() -> Box<dyn Engine>,
    jobs: &[Job],
) -> Result<Vec<Outcomes>, (usize, Failure)> {
    let play = |jobs: &[Job]| {
        let placed = |(place, result): (usize, Result<_, _>)| result.map_err(|why| (place, why));
        catch_panic(|| play_all(engine(), jobs.iter().cloned()).enumerate().map(placed).collect())
    };
    let together = match play(jobs) {
        Ok(result) => return result,
        Err(panic) => panic,
    };
    // A panic does not say which of an engine's games it came from, so each plays alone.
    for (place, job) in jobs.chunks(1).enumerate() {
        if let Err(panic) = play(job) {
            return Err((place, panic));
        }
    }
    Err((0, together))
}

/// Turns a panic in a game into a failure. Whatever `play` was using must then be dropped.
pub fn catch_panic<T>(play: impl FnOnce() -> T) -> Result<T, Failure> {
    catch_unwind(AssertUnwindSafe(play)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        Failure::new(FailureKind::Crash, format_args!("it panicked: {text}"))
    })
}
