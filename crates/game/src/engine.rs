//! The seam between a simulator and whoever wants games played.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use crate::{Invalid, Settings, Value};

/// The submitter's own label for a job, which comes back with the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JobId(pub u64);

/// One game to play. Consecutive jobs often share the same `Arc`.
#[derive(Clone, Debug)]
pub struct Job {
    pub id: JobId,
    pub settings: Arc<Settings>,
    pub seed: u64,
}

/// A value for each of a game's outcomes, in the schema's order.
pub type Outcomes = Vec<Value>;

/// Why a game gave no outcomes.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Failure(pub String);

impl From<Invalid> for Failure {
    fn from(invalid: Invalid) -> Self {
        Self(invalid.0)
    }
}

pub type Finished = (JobId, Result<Outcomes, Failure>);

/// Plays a stream of jobs on one thread, which is what keeps SIMD lanes full. Jobs finish in any
/// order, and each may have its own settings.
pub trait Engine {
    /// How many more jobs it takes, until the next is submitted. Never 0 while it has none.
    fn room(&self) -> usize;

    /// Starts a job. There must be [room](Engine::room) for it.
    fn submit(&mut self, job: Job);

    /// Plays on for a moment, and appends the jobs that ended, if any.
    fn advance(&mut self, finished: &mut Vec<Finished>);

    /// Drops a job whose result is no longer wanted, and says so. A quick one may as well finish.
    fn cancel(&mut self, _id: JobId) -> bool {
        false
    }
}

/// The engine of a game that is simply a function of its settings and its seed.
pub fn one_by_one(
    play: impl FnMut(&Settings, u64) -> Result<Outcomes, Failure> + 'static,
) -> Box<dyn Engine> {
    struct OneByOne<F>(F, Option<Job>);

    impl<F: FnMut(&Settings, u64) -> Result<Outcomes, Failure>> Engine for OneByOne<F> {
        fn room(&self) -> usize {
            self.1.is_none().into()
        }

        fn submit(&mut self, job: Job) {
            self.1 = Some(job);
        }

        fn advance(&mut self, finished: &mut Vec<Finished>) {
            finished.extend(self.1.take().map(|job| (job.id, self.0(&job.settings, job.seed))));
        }
    }
    Box::new(OneByOne(play, None))
}

/// Plays `games`, each its settings and its seed, and yields their results in the same order.
pub fn play_all(
    mut engine: Box<dyn Engine>,
    games: impl IntoIterator<Item = (Arc<Settings>, u64)>,
) -> impl Iterator<Item = Result<Outcomes, Failure>> {
    let mut games = games.into_iter().fuse();
    let mut window = VecDeque::new();
    let mut yielded = 0;
    let mut finished = Vec::new();
    std::iter::from_fn(move || {
        while !matches!(window.front(), Some(Some(_))) {
            while engine.room() > 0
                && let Some((settings, seed)) = games.next()
            {
                engine.submit(Job { id: JobId(yielded + window.len() as u64), settings, seed });
                window.push_back(None);
            }
            window.front()?;
            engine.advance(&mut finished);
            for (JobId(id), result) in finished.drain(..) {
                window[(id - yielded) as usize] = Some(result);
            }
        }
        yielded += 1;
        window.pop_front()?
    })
}

/// Plays `games` to their outcomes, or finds the place of one that fails or panics.
pub fn play_caught(
    engine: impl Fn() -> Box<dyn Engine>,
    games: &[(Arc<Settings>, u64)],
) -> Result<Vec<Outcomes>, (usize, Failure)> {
    let play = |games: &[_]| {
        let placed = |(place, result): (usize, Result<_, _>)| result.map_err(|why| (place, why));
        catch_panic(|| play_all(engine(), games.iter().cloned()).enumerate().map(placed).collect())
    };
    play(games).unwrap_or_else(|together| {
        // A panic does not say which of an engine's games it came from, so each plays alone.
        let mut alone = games.chunks(1).map(play).enumerate();
        Err(alone.find_map(|(place, result)| Some((place, result.err()?))).unwrap_or((0, together)))
    })
}

/// Turns a panic in a game into a failure. Whatever `play` was using must then be dropped.
pub fn catch_panic<T>(play: impl FnOnce() -> T) -> Result<T, Failure> {
    catch_unwind(AssertUnwindSafe(play)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        Failure(format!("it panicked: {text}"))
    })
}
