//! What becomes of a game that fails, where that is no bug.
//!
//! It is tried again alone, elsewhere if possible. A machine that lacks a library fails at every
//! game, so a failure is final only on a worker that has finished some game, or when none has.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use uphill_game::{Failure, Settings};
use uphill_store::{Origin, WorkerId};

use super::schedule::{BatchWork, Work};
use super::tasks::TaskKind;
use super::{Connection, ConnectionId, Core, Refusal};
use crate::{Error, Result};

/// A worker that has failed this often and never succeeded gets no new games. Once others have
/// finished as many of those games, it is set aside.
const MOST_FAILURES: u32 = 3;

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
}

impl FailureRecord {
    pub fn is_suspended(&self) -> bool {
        !self.has_succeeded && self.failures >= MOST_FAILURES
    }

    fn is_failing(&self) -> bool {
        !self.has_succeeded && self.failures > 0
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
        let Some(connection) = self.connections.get_mut(&id) else { return Ok(()) };
        let key = (Arc::clone(&game.settings), game.seeds.start);
        let mut tried = self.retries.failed_on.remove(&key).unwrap_or_default();
        tried.push(connection.worker);
        connection.record.failures += 1;
        connection.record.last_failure.clone_from(&failure.message);
        tracing::debug!(worker = connection.name, seed = key.1, tries = tried.len(), kind = ?failure.kind, "a game failed: {failure}");

        let (name, is_proven) = (connection.name.clone(), connection.record.has_succeeded);
        let none_is_better =
            self.connections.values().all(|connection| connection.record.is_failing());
        if tried.len() < 2 || !(is_proven || none_is_better) {
            let fitness = |(id, connection): &(&ConnectionId, &Connection)| {
                (rank(connection, &tried), self.tasks.slack(**id))
            };
            let best = self
                .connections
                .iter()
                .filter(|(_, connection)| !connection.leaving)
                .max_by_key(fitness);
            self.tasks.assign(
                best.map_or(id, |(id, _)| *id),
                TaskKind::Play(Work::Batch(game)),
                now,
            );
            self.retries.failed_on.insert(key, tried);
            return Ok(());
        }

        for connection in self.connections.values_mut() {
            let its_own = tried.iter().filter(|worker| **worker == connection.worker).count();
            connection.record.failures = connection.record.failures.saturating_sub(its_own as u32);
        }
        let plan = &self.store.plan;
        let job = plan.template(Settings::clone(&game.settings)).job(game.seeds.start);
        failure.message += &format!("\n  It failed last on worker {name}");
        let Some(outcomes) = plan.game.stand_in(&job) else {
            self.halt = Some(Error::game_failed(plan, failure, &job));
            return Ok(());
        };
        self.retries.stand_ins += 1;
        match self.retries.stand_ins {
            ..=MOST_LOGGED => {
                let report = plan.describe_failure(failure, &job);
                tracing::warn!("{report}\nIt counts as its `on_failure` score.");
            }
            count if count.is_power_of_two() => tracing::warn!("{count} games have failed"),
            _ => {}
        }
        self.store.journal.put_games(&key.0, key.1, &[outcomes], Origin::StandIn)?;
        Ok(self.schedule.on_batch(&self.store, game)?)
    }

    pub(super) fn on_games_played(&mut self, id: ConnectionId, games: &BatchWork) {
        if let Some(connection) = self.connections.get_mut(&id) {
            connection.record.has_succeeded = true;
        }
        let key = (Arc::clone(&games.settings), games.seeds.start);
        let Some(tried) = self.retries.failed_on.remove(&key) else { return };
        let mut unfit = Vec::new();
        for (id, connection) in
            self.connections.iter_mut().filter(|(_, connection)| tried.contains(&connection.worker))
        {
            connection.record.own_failures += 1;
            if !connection.record.has_succeeded && connection.record.own_failures >= MOST_FAILURES {
                unfit.push((*id, Refusal::SetAside(connection.record.last_failure.clone())));
            }
        }
        for (id, why) in unfit {
            self.refuse(id, why);
        }
    }

    /// Whether an audit whose replay has failed may be tried again.
    pub(super) fn may_retry_replay(&mut self) -> bool {
        self.retries.failed_replays += 1;
        self.retries.failed_replays <= MOST_FAILURES * self.connections.len() as u32
    }
}

/// How much a worker's result would tell about a game that has failed on `tried`.
fn rank(connection: &Connection, tried: &[WorkerId]) -> u8 {
    match (connection.record.has_succeeded, tried.contains(&connection.worker)) {
        (true, false) => 4,
        (false, _) if !connection.record.is_failing() => 3,
        (false, false) if tried.len() == 1 => 2,
        (true, true) => 1,
        (false, _) => 0,
    }
}
