//! Takes one result from a worker: checks it, stores it once, and tells the schedule.

use std::time::Instant;

use prost::Message;
use uphill_game::Outcomes;
use uphill_proto::Malformed;
use uphill_proto::wire::{self, task_result::Result as Answer};
use uphill_search::SearchId;
use uphill_store::{Dissent, ResultId, WorkerId};

use super::board::{Claim, Duty, TaskId};
use super::schedule::{Batch, Work};
use super::{Core, LinkId, Refusal, audit, messages};
use crate::{Error, Result};

/// A result that is being taken in.
#[derive(Clone, Copy)]
struct Delivery {
    task: TaskId,
    claim: Claim,
    worker: WorkerId,
    now: Instant,
}

/// A worker's fault ends its link, and the coordinator's own ends the study.
enum Fault {
    Worker(Refusal),
    Own(Error),
}

impl From<Malformed> for Fault {
    fn from(malformed: Malformed) -> Self {
        Self::Worker(malformed.into())
    }
}

impl From<uphill_store::Error> for Fault {
    fn from(error: uphill_store::Error) -> Self {
        Self::Own(error.into())
    }
}

impl Core {
    pub(super) fn on_result(
        &mut self,
        link: LinkId,
        result: wire::TaskResult,
        now: Instant,
    ) -> Result<()> {
        match self.take(link, result, now) {
            Ok(()) => {}
            Err(Fault::Worker(why)) => self.refuse(link, why),
            Err(Fault::Own(error)) => return Err(error),
        }
        Ok(())
    }

    fn take(&mut self, link: LinkId, result: wire::TaskResult, now: Instant) -> Result<(), Fault> {
        let Some(worker) = self.links.get(&link).map(|link| link.worker) else { return Ok(()) };
        let claim = Claim { link, number: result.task };
        let Some((task, duty)) = self.board.claimed(claim).map_err(Fault::Worker)? else {
            return Ok(());
        };
        let delivery = Delivery { task, claim, worker, now };
        let is_program = self.ledger.plan.terms().is_some();
        match (duty, result.result.ok_or(Malformed("an empty result"))?) {
            (Duty::Play(Work::Batch(batch)), Answer::Failure(failure)) if is_program => {
                self.take_failed_game(delivery, batch, failure)
            }
            (Duty::Replay(_), Answer::Failure(_)) if is_program && self.may_retry_replay() => {
                self.board.revoke(task, claim);
                Ok(())
            }
            (_, Answer::Failure(failure)) => self.take_failure(link, failure),
            (Duty::Play(Work::Search { id, budget }), Answer::Piece(piece)) => {
                self.take_piece(delivery, id, budget, piece)
            }
            (Duty::Play(Work::Batch(batch)), Answer::Batch(games)) => {
                self.take_batch(delivery, batch, games, result.seconds)
            }
            (Duty::Play(_), _) => Err(Malformed("a result of another kind than its task").into()),
            (Duty::Replay(audit), answer) => {
                let answer = match answer {
                    Answer::Piece(piece) => piece.encode_to_vec(),
                    Answer::Batch(batch) => batch.encode_to_vec(),
                    Answer::Failure(_) => unreachable!("a failure is taken above"),
                };
                self.board.finish(task, claim, now);
                self.retries.failed_replays = 0;
                self.on_replay(audit, worker, answer).map_err(Fault::Own)
            }
        }
    }

    fn take_batch(
        &mut self,
        from: Delivery,
        batch: Batch,
        games: wire::Batch,
        seconds: f64,
    ) -> Result<(), Fault> {
        let (plan, asked) = (&self.ledger.plan, batch.seeds.end - batch.seeds.start);
        let games = messages::batch(plan, games, 1..=asked)?;
        let played = games.len() as u64;
        self.board.finish(from.task, from.claim, from.now);
        self.schedule.portion.on_result(played, seconds, played < asked);
        self.schedule.want_again(batch.part(batch.seeds.start + played..batch.seeds.end));
        self.store_games(from, &batch, &games)
    }

    /// Keeps the games before the one that failed, and has those after it played anew.
    fn take_failed_game(
        &mut self,
        from: Delivery,
        batch: Batch,
        failure: wire::Failure,
    ) -> Result<(), Fault> {
        let seed = failure.game.map(|game| game.seed).filter(|seed| batch.seeds.contains(seed));
        let (first, seed) = (batch.seeds.start, seed.unwrap_or(batch.seeds.start));
        let games = messages::batch(
            &self.ledger.plan,
            failure.finished.unwrap_or_default(),
            0..=seed - first,
        )?;
        self.board.finish(from.task, from.claim, from.now);
        self.schedule.want_again(batch.part(seed + 1..batch.seeds.end));
        self.schedule.want_again(batch.part(first + games.len() as u64..seed));
        if !games.is_empty() {
            self.store_games(from, &batch, &games)?;
        }
        let game = batch.part(seed..seed + 1);
        self.on_game_failed(from.claim.link, game, failure.message, from.now).map_err(Fault::Own)
    }

    /// `games` are the first of `batch`.
    fn store_games(
        &mut self,
        from: Delivery,
        batch: &Batch,
        games: &[Outcomes],
    ) -> Result<(), Fault> {
        let first = batch.seeds.start;
        let batch = batch.part(first..first + games.len() as u64);
        let stored = self.ledger.journal.put_games(&batch.settings, first, games, from.worker)?;
        self.on_games_played(from.claim.link, &batch);
        self.schedule.on_batch(&self.ledger, batch)?;
        self.sample(from, stored)
    }

    fn take_piece(
        &mut self,
        from: Delivery,
        id: SearchId,
        budget: Option<u64>,
        encoded: wire::Piece,
    ) -> Result<(), Fault> {
        let (journal, key) = (&self.ledger.journal, self.ledger.key(id, budget));
        let piece = messages::piece(&self.ledger.plan, encoded, budget)?;
        let count = journal.piece_count(key)?;
        if piece.index > count {
            return Err(Malformed("a search's pieces out of order").into());
        }
        // Two workers have played the same piece. If they differ, this one's later pieces would
        // not follow from the stored ones.
        if piece.index < count
            && let Some(first) =
                journal.piece(key, piece.index)?.filter(|first| first.piece != piece)
        {
            let audit = journal.open_audit(first.worker, first.id)?;
            let answer = wire::Piece::from(&piece).encode_to_vec();
            self.board.revoke(from.task, from.claim);
            return self
                .dispute(audit, Dissent { worker: from.worker, answer })
                .map_err(Fault::Own);
        }

        let stored = journal.put_piece(key, &piece, from.worker)?;
        if piece.summary.is_some() {
            self.board.finish(from.task, from.claim, from.now);
        }
        if piece.summary.is_some() || stored.is_some() {
            self.schedule.on_piece(&self.ledger, id, &piece)?;
        }
        self.sample(from, stored)
    }

    /// Has a share of each link's new results replayed.
    fn sample(&mut self, from: Delivery, stored: Option<ResultId>) -> Result<(), Fault> {
        let (Some(result), Some(link)) = (stored, self.links.get_mut(&from.claim.link)) else {
            return Ok(());
        };
        link.results_stored += 1;
        if link.results_stored % audit::ONE_IN == 1 && self.ledger.plan.is_deterministic() {
            self.open_audit(from.worker, result).map_err(Fault::Own)?;
        }
        Ok(())
    }

    fn take_failure(&mut self, link: LinkId, failure: wire::Failure) -> Result<(), Fault> {
        let why = format!("{}, on worker {}", failure.message, self.links[&link].name);
        self.halt = Some(Error::GameFailed(match failure.game {
            Some(game) => self.ledger.plan.describe_failure(why, &game.into_parts()?),
            None => format!("a task failed: {why}"),
        }));
        Ok(())
    }
}
