//! The seam between a simulator and whoever wants games played.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::{Settings, Value};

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

pub type Finished = (JobId, Result<Outcomes, Failure>);

/// Plays a stream of jobs on one thread, which is what keeps SIMD lanes full. Jobs finish in any
/// order, and each may have its own settings.
pub trait Engine {
    /// How many more jobs it takes now. Never 0 while it has none.
    fn room(&self) -> usize;

    /// Starts a job. There must be [room](Engine::room) for it.
    fn submit(&mut self, job: Job);

    /// Plays on for a moment, and appends the jobs that ended, if any.
    fn advance(&mut self, finished: &mut Vec<Finished>);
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
            for (settings, seed) in games.by_ref().take(engine.room()) {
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
