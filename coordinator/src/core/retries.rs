//! What becomes of a game that fails, where that is no bug.
//!
//! It is tried again alone, elsewhere if possible. A machine that lacks a library fails at every
//! game, so only the failures of workers that have finished some game count, unless none has.
//! What a machine knows to be its own trouble, such as a full disk, never counts against a game.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use uphill_game::{Failure, FailureKind, Settings};
use uphill_store::{Origin, WorkerId};

use super::schedule::{BatchWork, Work};
use super::tasks::TaskKind;
use super::{Connection, ConnectionId, Core, Refusal};
use crate::{Error, Result};

/// A worker that has failed this often and never succeeded gets no new games. Once others have
/// finished as many of those games, it is set aside.
const MOST_FAILURES: u32 = 3;

/// A game that fails this often on sound workers has failed for good.
const TRIES: u32 = 2;

/// Failures that count as scores are logged up to this many.
const MOST_LOGGED: u64 = 3;

#[derive(Default)]
pub struct Retries {
    /// The workers that each game in question has failed on.
    pub failed_on: BTreeMap<(Arc<Settings>, u64), Vec<WorkerId>>,
    stand_ins: u64,
    /// How many replays in a row have failed.
    pub failed_replays: u32,
}

/// How one worker's games have gone.
#[derive(Default)]
pub struct FailureRecord {
    has_succeeded: bool,
    /// Failures that may be its own fault, and those of them that others did not repeat.
    failures: u32,
    own_failures: u32,
    last_failure: String,
    /// How many games in a row it has been unable to play at all.
    setup_failures: u32,
}

impl FailureRecord {
    pub fn is_suspended(&self) -> bool {
        !self.has_succeeded && self.failures >= MOST_FAILURES
    }

    fn is_failing(&self) -> bool {
        !self.has_succeeded && self.failures > 0
    }

    /// Notes that another has finished a game that it failed at, and says if it must go for that.
    fn blame(&mut self) -> Option<Refusal> {
        self.own_failures += 1;
        if self.has_succeeded || self.own_failures < MOST_FAILURES {
            return None;
        }
        Some(Refusal::SetAside(self.last_failure.clone()))
    }
}

impl Core {
    /// `game` is a batch of one.
    pub(super) fn on_game_failed(
        &mut self,
        id: ConnectionId,
        game: BatchWork,
        mut failure: Failure,
        now: Instant,
    ) -> Result<()> {
        if failure.kind == FailureKind::Setup {
            return self.on_machine_failed(id, game, failure, now);
        }
        let Some(connection) = self.connections.get_mut(&id) else { return Ok(()) };
        let key = (Arc::clone(&game.settings), game.seeds.start);
        let mut tried = self.retries.failed_on.remove(&key).unwrap_or_default();
        tried.push(connection.worker);
        connection.record.failures += 1;
        connection.record.setup_failures = 0;
        connection.record.last_failure.clone_from(&failure.message);
        tracing::debug!(worker = connection.name, seed = key.1, tries = tried.len(), kind = ?failure.kind, "a game failed: {failure}");

        let (name, plan) = (connection.name.clone(), &self.store.plan);
        let job = plan.template(Settings::clone(&game.settings)).job(game.seeds.start);
        let stand_in = plan.game.stand_in(&job);
        if !self.is_final(id, &tried, stand_in.is_some()) {
            self.try_again(id, game, &tried, now)?;
            self.retries.failed_on.insert(key, tried);
            return Ok(());
        }

        for connection in self.connections.values_mut() {
            let its_own = tries(connection, &tried);
            connection.record.failures = connection.record.failures.saturating_sub(its_own);
        }
        failure.message += &format!("\n  It failed last on worker {name}");
        let (kept, journal) = (self.store.kept.as_ref(), &self.store.journal);
        if let Some(dir) = kept.and_then(|kept| kept.path(journal, &key.0, key.1)) {
            failure.message += &format!(", and its files are in {}", dir.display());
        }
        let Some(outcomes) = stand_in else {
            self.halt = Some(Error::game_failed(plan, failure, &job));
            return Ok(());
        };
        self.retries.stand_ins += 1;
        match self.retries.stand_ins {
            ..=MOST_LOGGED => {
                let report = plan.describe_failure(&failure, &job);
                tracing::warn!("{report}\nIt counts as its `on_failure` score.");
            }
            count if count.is_power_of_two() => tracing::warn!("{count} games have failed"),
            _ => {}
        }
        self.store.journal.put_games(&key.0, key.1, &[outcomes], Origin::StandIn)?;
        Ok(self.schedule.on_batch(&self.store, game)?)
    }

    /// A worker that keeps being unable to play is set aside. Without another, the study stops.
    fn on_machine_failed(
        &mut self,
        id: ConnectionId,
        game: BatchWork,
        failure: Failure,
        now: Instant,
    ) -> Result<()> {
        let Some(connection) = self.connections.get_mut(&id) else { return Ok(()) };
        tracing::debug!(worker = connection.name, "a game could not be played: {failure}");
        connection.record.setup_failures += 1;
        if connection.record.setup_failures >= MOST_FAILURES {
            let report = format!("worker {} cannot play: {failure}", connection.name);
            if self.connections.iter().any(|(other, it)| *other != id && !it.leaving) {
                self.refuse(id, Refusal::CannotPlay(failure.message));
            } else {
                self.halt = Some(Error::GameFailed { report, source: failure });
            }
        }
        let key = (Arc::clone(&game.settings), game.seeds.start);
        let tried = self.retries.failed_on.get(&key).cloned().unwrap_or_default();
        self.try_again(id, game, &tried, now)
    }

    /// Gives a game that has just failed on `id` to the worker whose result would tell most.
    fn try_again(
        &mut self,
        id: ConnectionId,
        game: BatchWork,
        tried: &[WorkerId],
        now: Instant,
    ) -> Result<()> {
        if let Some(kept) = &self.store.kept {
            kept.remove(&self.store.journal, &game.settings, game.seeds.start)?;
        }
        let fitness = |(id, connection): &(&ConnectionId, &Connection)| {
            (rank(connection, tried), connection.record.setup_failures == 0, self.tasks.slack(**id))
        };
        let present = self.connections.iter().filter(|(_, connection)| !connection.leaving);
        let best = present.max_by_key(fitness).map_or(id, |(id, _)| *id);
        self.tasks.assign(best, TaskKind::Play(Work::Batch(game)), now);
        Ok(())
    }

    /// Whether a game that has failed on `tried`, and last on `id`, is itself at fault.
    fn is_final(&self, id: ConnectionId, tried: &[WorkerId], has_stand_in: bool) -> bool {
        let present = || self.connections.values().filter(|connection| !connection.leaving);
        let proven = || present().filter(|connection| connection.record.has_succeeded);
        if proven().next().is_some() {
            let telling: u32 = proven().map(|connection| tries(connection, tried)).sum();
            self.connections[&id].record.has_succeeded && telling >= TRIES
        } else if has_stand_in {
            // Any of them may be the only sound one, and a score stays.
            present().all(|connection| tries(connection, tried) >= TRIES)
        } else {
            // A stop can be resumed, and should not wait for a whole cluster to try.
            tried.len() >= TRIES as usize && present().all(|it| it.record.is_failing())
        }
    }

    /// The games in question are no longer wanted, so no retry could clear the workers that they failed on.
    pub(super) fn forget_failures(&mut self) {
        self.retries.failed_on.clear();
        self.connections.values_mut().for_each(|connection| connection.record.failures = 0);
    }

    /// How many tasks a worker may hold, when it asks for this many.
    pub(super) fn allowed_capacity(&self, id: ConnectionId, asked: u32) -> u32 {
        let is_suspended = |connection: &Connection| connection.record.is_suspended();
        if !self.connections.get(&id).is_some_and(is_suspended) {
            return asked;
        }
        // The games that would clear it may have been left by a worker that has gone.
        if self.tasks.waiting() > 0 && self.connections.values().all(is_suspended) {
            return asked.min(1);
        }
        0
    }

    /// A worker has finished some game, so its machine is sound.
    pub(super) fn on_success(&mut self, id: ConnectionId) {
        if let Some(connection) = self.connections.get_mut(&id) {
            connection.record.has_succeeded = true;
            connection.record.setup_failures = 0;
        }
    }

    pub(super) fn on_games_played(&mut self, id: ConnectionId, games: &BatchWork) {
        self.on_success(id);
        let key = (Arc::clone(&games.settings), games.seeds.start);
        let Some(tried) = self.retries.failed_on.remove(&key) else { return };
        let mut unfit = Vec::new();
        for (id, connection) in
            self.connections.iter_mut().filter(|(_, connection)| tried.contains(&connection.worker))
        {
            // The game counts once, or a worker could stay suspended and never be set aside.
            let repeats = tries(connection, &tried) - 1;
            connection.record.failures = connection.record.failures.saturating_sub(repeats);
            unfit.extend(connection.record.blame().map(|why| (*id, why)));
        }
        for (id, why) in unfit {
            self.refuse(id, why);
        }
    }

    /// Whether an audit whose replay has failed on `id` may be tried again.
    pub(super) fn may_retry_replay(&mut self, id: ConnectionId) -> bool {
        if !self.connections[&id].record.has_succeeded {
            return true;
        }
        self.retries.failed_replays += 1;
        self.retries.failed_replays <= MOST_FAILURES * self.connections.len() as u32
    }

    /// A replay's games are ones that another worker has finished.
    pub(super) fn on_replay_failed(&mut self, id: ConnectionId, message: String) {
        let Some(connection) = self.connections.get_mut(&id) else { return };
        connection.record.last_failure = message;
        if let Some(why) = connection.record.blame() {
            self.refuse(id, why);
        }
    }
}

/// How many of a game's failures were on this worker.
fn tries(connection: &Connection, tried: &[WorkerId]) -> u32 {
    tried.iter().filter(|worker| **worker == connection.worker).count() as u32
}

/// How much a worker's result would tell about a game that has failed on `tried`.
fn rank(connection: &Connection, tried: &[WorkerId]) -> u8 {
    match (connection.record.has_succeeded, tries(connection, tried)) {
        (true, 0) => 5,
        (false, _) if !connection.record.is_failing() => 4,
        (false, 0) if tried.len() == 1 => 3,
        (true, _) => 2,
        (false, ..TRIES) => 1,
        (false, _) => 0,
    }
}
