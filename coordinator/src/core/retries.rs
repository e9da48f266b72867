//! What becomes of a game that an outside program fails at.
//!
//! It is tried again alone, elsewhere if possible. A machine that lacks a library fails at every
//! game, so a failure is final only on a worker that has finished some game, or when none has.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use uphill_game::Settings;
use uphill_store::WorkerId;

use super::board::Duty;
use super::schedule::{Batch, Work};
use super::{Core, Link, LinkId, Refusal};
use crate::{Error, Result};

/// A worker that has failed this often and never succeeded gets no new games. Once others have
/// finished as many of those games, it is set aside.
const STRIKES: u32 = 3;

/// Failures that count as scores are logged up to this many.
const MOST_LOGGED: u64 = 3;

#[derive(Default)]
pub struct Retries {
    /// The workers that each game in question has failed on.
    failed_on: BTreeMap<(Arc<Settings>, u64), Vec<WorkerId>>,
    forfeits: u64,
    /// How many replays in a row have failed.
    pub failed_replays: u32,
}

/// How one worker's games have gone.
#[derive(Default)]
pub struct Record {
    has_succeeded: bool,
    /// Failures that may be its own fault, and those of them that others did not repeat.
    failures: u32,
    own_failures: u32,
    last_failure: String,
}

impl Record {
    pub fn is_benched(&self) -> bool {
        !self.has_succeeded && self.failures >= STRIKES
    }

    fn is_failing(&self) -> bool {
        !self.has_succeeded && self.failures > 0
    }
}

impl Core {
    /// `game` is a batch of one.
    pub(super) fn on_game_failed(
        &mut self,
        id: LinkId,
        game: Batch,
        why: String,
        now: Instant,
    ) -> Result<()> {
        let Some(link) = self.links.get_mut(&id) else { return Ok(()) };
        let key = (Arc::clone(&game.settings), game.seeds.start);
        let mut tried = self.retries.failed_on.remove(&key).unwrap_or_default();
        tried.push(link.worker);
        link.record.failures += 1;
        link.record.last_failure.clone_from(&why);

        let (name, is_proven) = (link.name.clone(), link.record.has_succeeded);
        let none_is_better = self.links.values().all(|link| link.record.is_failing());
        if tried.len() < 2 || !(is_proven || none_is_better) {
            let fitness =
                |(id, link): &(&LinkId, &Link)| (rank(link, &tried), self.board.slack(**id));
            let best = self.links.iter().filter(|(_, link)| !link.leaving).max_by_key(fitness);
            self.board.assign(best.map_or(id, |(id, _)| *id), Duty::Play(Work::Batch(game)), now);
            self.retries.failed_on.insert(key, tried);
            return Ok(());
        }

        for link in self.links.values_mut() {
            let its_own = tried.iter().filter(|worker| **worker == link.worker).count();
            link.record.failures = link.record.failures.saturating_sub(its_own as u32);
        }
        let plan = &self.ledger.plan;
        let story =
            plan.describe_failure(format_args!("{why}\n  It failed last on worker {name}"), &key);
        let Some(outcomes) = plan.game.program().and_then(|program| program.forfeit(key.1)) else {
            self.halt = Some(Error::GameFailed(story));
            return Ok(());
        };
        self.retries.forfeits += 1;
        match self.retries.forfeits {
            ..=MOST_LOGGED => tracing::warn!("{story}\nIt counts as its `on_failure` score."),
            count if count.is_power_of_two() => tracing::warn!("{count} games have failed"),
            _ => {}
        }
        self.ledger.journal.put_games(&key.0, key.1, &[outcomes], WorkerId::FORFEIT)?;
        Ok(self.schedule.on_batch(&self.ledger, game)?)
    }

    pub(super) fn on_games_played(&mut self, id: LinkId, games: &Batch) {
        if let Some(link) = self.links.get_mut(&id) {
            link.record.has_succeeded = true;
        }
        let key = (Arc::clone(&games.settings), games.seeds.start);
        let Some(tried) = self.retries.failed_on.remove(&key) else { return };
        let mut unfit = Vec::new();
        for (id, link) in self.links.iter_mut().filter(|(_, link)| tried.contains(&link.worker)) {
            link.record.own_failures += 1;
            if !link.record.has_succeeded && link.record.own_failures >= STRIKES {
                unfit.push((*id, Refusal::SetAside(link.record.last_failure.clone())));
            }
        }
        unfit.into_iter().for_each(|(id, why)| self.refuse(id, why));
    }

    /// Whether an audit whose replay has failed may be tried again.
    pub(super) fn may_retry_replay(&mut self) -> bool {
        self.retries.failed_replays += 1;
        self.retries.failed_replays <= STRIKES * self.links.len() as u32
    }
}

/// How much a worker's result would tell about a game that has failed on `tried`.
fn rank(link: &Link, tried: &[WorkerId]) -> u8 {
    match (link.record.has_succeeded, tried.contains(&link.worker)) {
        (true, false) => 4,
        (false, _) if !link.record.is_failing() => 3,
        (false, false) if tried.len() == 1 => 2,
        (true, true) => 1,
        (false, _) => 0,
    }
}
