//! Takes one result from a worker: checks it, stores it once, and tells the schedule.

use std::time::Instant;

use prost::Message;
use uphill_game::{Failure, Outcomes};
use uphill_proto::Malformed;
use uphill_proto::wire::{self, task_result::Result as Answer};
use uphill_search::SearchId;
use uphill_store::{Dissent, Origin, ResultId, WorkerId};

use super::schedule::{BatchWork, Work};
use super::tasks::{Lease, TaskId, TaskKind};
use super::{ConnectionId, Core, Refusal, audit, messages};
use crate::{Error, Result, kept};

/// A result that is being taken in.
#[derive(Clone, Copy)]
struct Delivery {
    task: TaskId,
    lease: Lease,
    worker: WorkerId,
    now: Instant,
}

/// A worker's fault ends its connection, and the coordinator's own ends the study.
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
        connection: ConnectionId,
        result: wire::TaskResult,
        now: Instant,
    ) -> Result<()> {
        match self.take(connection, result, now) {
            Ok(()) => {}
            Err(Fault::Worker(why)) => self.refuse(connection, why),
            Err(Fault::Own(error)) => return Err(error),
        }
        Ok(())
    }

    fn take(
        &mut self,
        connection: ConnectionId,
        result: wire::TaskResult,
        now: Instant,
    ) -> Result<(), Fault> {
        let Some(worker) = self.connections.get(&connection).map(|connection| connection.worker)
        else {
            return Ok(());
        };
        let lease = Lease { connection, number: result.task };
        let Some((task, kind)) = self.tasks.leased(lease).map_err(Fault::Worker)? else {
            return Ok(());
        };
        let delivery = Delivery { task, lease, worker, now };
        let is_fallible = self.store.plan.capabilities().fallible;
        match (kind, result.result.ok_or(Malformed("an empty result"))?) {
            (TaskKind::Play(Work::Batch(batch)), Answer::File(part)) => {
                self.take_file(&batch, &part)
            }
            // The files of a replay are those that are kept already.
            (_, Answer::File(_)) => Ok(()),
            (TaskKind::Play(Work::Batch(batch)), Answer::Failure(failure)) if is_fallible => {
                self.take_failed_game(delivery, batch, failure)
            }
            (TaskKind::Replay(_), Answer::Failure(failure))
                if is_fallible && self.may_retry_replay(connection) =>
            {
                self.tasks.revoke(task, lease);
                self.on_replay_failed(connection, Failure::from(&failure).message);
                Ok(())
            }
            (_, Answer::Failure(failure)) => self.take_failure(connection, failure),
            (TaskKind::Play(Work::Search { id, budget }), Answer::Piece(piece)) => {
                self.take_piece(delivery, id, budget, piece)
            }
            (TaskKind::Play(Work::Batch(batch)), Answer::Batch(games)) => {
                self.take_batch(delivery, batch, games, result.seconds)
            }
            (TaskKind::Play(_), _) => {
                Err(Malformed("a result of another kind than its task").into())
            }
            (TaskKind::Replay(audit), answer) => {
                let answer = match answer {
                    Answer::Piece(piece) => piece.encode_to_vec(),
                    Answer::Batch(batch) => batch.encode_to_vec(),
                    Answer::Failure(_) | Answer::File(_) => unreachable!("it is taken above"),
                };
                self.tasks.finish(task, lease, now);
                self.retries.failed_replays = 0;
                self.on_success(connection);
                self.on_replay(audit, worker, answer).map_err(Fault::Own)
            }
        }
    }

    fn take_file(&self, batch: &BatchWork, part: &wire::FilePart) -> Result<(), Fault> {
        if !batch.seeds.contains(&part.seed) || !kept::is_inside(&part.name) {
            return Err(Malformed("a file that is not of its task").into());
        }
        let Some(kept) = &self.store.kept else { return Ok(()) };
        kept.add(&self.store.journal, &batch.settings, part).map_err(Fault::Own)
    }

    fn take_batch(
        &mut self,
        from: Delivery,
        batch: BatchWork,
        games: wire::Batch,
        seconds: f64,
    ) -> Result<(), Fault> {
        let (plan, asked) = (&self.store.plan, batch.seeds.end - batch.seeds.start);
        let games = messages::batch(plan, games, 1..=asked)?;
        let played = games.len() as u64;
        self.tasks.finish(from.task, from.lease, from.now);
        self.schedule.sizer.on_result(played, seconds, played < asked);
        self.schedule.want_again(batch.part(batch.seeds.start + played..batch.seeds.end));
        self.store_games(from, &batch, &games, Some(seconds))
    }

    /// Keeps the games before the one that failed, and has those after it played anew.
    fn take_failed_game(
        &mut self,
        from: Delivery,
        batch: BatchWork,
        failure: wire::Failure,
    ) -> Result<(), Fault> {
        let cause = Failure::from(&failure);
        let (first, finished) = (batch.seeds.start, failure.finished.unwrap_or_default());
        // A failure that names none of its games is put down to the first that did not finish.
        let unfinished = (first + finished.games.len() as u64).min(batch.seeds.end - 1);
        let seed = failure.game.map(|game| game.seed).filter(|seed| batch.seeds.contains(seed));
        let seed = seed.unwrap_or(unfinished);
        let games = messages::batch(&self.store.plan, finished, 0..=seed - first)?;
        self.tasks.finish(from.task, from.lease, from.now);
        self.schedule.want_again(batch.part(seed + 1..batch.seeds.end));
        self.schedule.want_again(batch.part(first + games.len() as u64..seed));
        if !games.is_empty() {
            self.store_games(from, &batch, &games, None)?;
        }
        let game = batch.part(seed..seed + 1);
        self.on_game_failed(from.lease.connection, game, cause, from.now).map_err(Fault::Own)
    }

    /// `games` are the first of `batch`.
    fn store_games(
        &mut self,
        from: Delivery,
        batch: &BatchWork,
        games: &[Outcomes],
        seconds: Option<f64>,
    ) -> Result<(), Fault> {
        let first = batch.seeds.start;
        let batch = batch.part(first..first + games.len() as u64);
        let stored = self.store.journal.put_timed_games(
            &batch.settings,
            first,
            games,
            Origin::Worker(from.worker),
            seconds,
        )?;
        self.on_games_played(from.lease.connection, &batch);
        self.schedule.on_outcomes(&self.store.plan, &batch, games);
        self.schedule.on_batch(&self.store, batch)?;
        self.sample(from, stored)
    }

    fn take_piece(
        &mut self,
        from: Delivery,
        id: SearchId,
        budget: Option<u64>,
        mut encoded: wire::Piece,
    ) -> Result<(), Fault> {
        let best =
            encoded.best.take().map(|it| messages::best(&self.store.plan, it)).transpose()?;
        let (journal, key) = (&self.store.journal, self.store.key(id, budget));
        let piece = messages::piece(&self.store.plan, encoded, budget)?;
        let count = journal.piece_count(key)?;
        if piece.index > count {
            return Err(Malformed("a search's pieces out of order").into());
        }
        // Two workers have played the same piece. If they differ, this one's later pieces would
        // not follow from the stored ones.
        if piece.index < count
            && let Some(first) =
                journal.piece(key, piece.index)?.filter(|first| first.piece != piece)
            && let Origin::Worker(author) = first.origin
        {
            let audit = journal.open_audit(author, first.id)?;
            let answer = wire::Piece::from(&piece).encode_to_vec();
            self.tasks.revoke(from.task, from.lease);
            return self
                .dispute(audit, Dissent { worker: from.worker, answer })
                .map_err(Fault::Own);
        }

        // No worker could replay a piece that has an earlier simulator's games in it.
        let is_replayable = !journal.may_reuse_kept_games(key, piece.index)?;
        let origin = if is_replayable { Origin::Worker(from.worker) } else { Origin::Earlier };
        let stored = journal.put_piece(key, &piece, origin)?;
        if piece.summary.is_some() {
            self.tasks.finish(from.task, from.lease, from.now);
        }
        if piece.summary.is_some() || stored.is_some() {
            self.schedule.on_piece(&self.store, id, &piece)?;
        }
        if piece.summary.is_none() && stored.is_some() {
            if let Some(best) = best {
                self.schedule.leaders.on_best(id, best);
            }
            if self.schedule.pause_if_ahead(&self.store.plan, id) {
                self.tasks.cancel(from.task);
            }
        }
        if is_replayable { self.sample(from, stored) } else { Ok(()) }
    }

    /// Has a share of each connection's new results replayed.
    fn sample(&mut self, from: Delivery, stored: Option<ResultId>) -> Result<(), Fault> {
        let (Some(result), Some(connection)) =
            (stored, self.connections.get_mut(&from.lease.connection))
        else {
            return Ok(());
        };
        connection.results_stored += 1;
        if connection.results_stored % audit::ONE_IN == 1
            && self.store.plan.capabilities().deterministic
        {
            self.open_audit(from.worker, result).map_err(Fault::Own)?;
        }
        Ok(())
    }

    fn take_failure(
        &mut self,
        connection: ConnectionId,
        failure: wire::Failure,
    ) -> Result<(), Fault> {
        let (plan, mut cause) = (&self.store.plan, Failure::from(&failure));
        cause.message += &format!(", on worker {}", self.connections[&connection].name);
        self.halt = Some(match failure.game {
            Some(game) => {
                let (settings, seed) = game.into_parts(plan.game.schema())?;
                Error::game_failed(plan, cause, &plan.template(settings).job(seed))
            }
            None => Error::GameFailed { report: format!("a task failed: {cause}"), source: cause },
        });
        Ok(())
    }
}
