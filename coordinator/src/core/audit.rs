//! Checks workers against each other, by replaying some of each one's results elsewhere.
//!
//! Agreement counts for both workers. A disagreement waits for a third, who decides which to bar.

use std::time::{Duration, Instant};

use prost::Message;
use uphill_proto::wire;
use uphill_store::{Audit, Dissent, ResultId, WorkerId};

use super::tasks::{TaskKind, is_impartial};
use super::{Core, Refusal};
use crate::{Error, Result};

/// A connection's first result is replayed, and from then on one in this many.
pub const ONE_IN: u64 = 100;

/// How long a disagreement waits for a third worker, while the other two are there.
const THIRD_WORKER_WAIT: Duration = Duration::from_secs(10);

/// How long the end of a study waits for replays that would only check a checked worker again.
const LAST_AUDITS_WAIT: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Audits {
    pub disputes: Vec<Audit>,
    deadlocked_since: Option<Instant>,
    last_audits_since: Option<Instant>,
}

impl Core {
    /// Posts the audits that the journal holds, in place of any in memory.
    pub(super) fn load_audits(&mut self) -> Result<()> {
        self.audits = Audits::default();
        if self.store.plan.capabilities().deterministic {
            self.store.journal.audits()?.into_iter().for_each(|audit| self.post_audit(audit));
        }
        Ok(())
    }

    pub(super) fn open_audit(&mut self, author: WorkerId, result: ResultId) -> Result<()> {
        let audit = self.store.journal.open_audit(author, result)?;
        self.post_audit(audit);
        Ok(())
    }

    fn post_audit(&mut self, audit: Audit) {
        if audit.dissent.is_some() {
            self.audits.disputes.push(audit.clone());
        }
        self.tasks.post(TaskKind::Replay(audit));
    }

    /// Weighs what `worker` got, encoded, against the stored result.
    pub(super) fn on_replay(
        &mut self,
        audit: Audit,
        worker: WorkerId,
        answer: Vec<u8>,
    ) -> Result<()> {
        let journal = &self.store.journal;
        self.audits.disputes.retain(|dispute| dispute.id != audit.id);
        let (right, wrong) = match &audit.dissent {
            dissent if self.agrees(audit.result, &answer)? => {
                (audit.author, dissent.as_ref().map(|dissent| dissent.worker))
            }
            Some(dissent) if dissent.answer == answer => (dissent.worker, Some(audit.author)),
            _ => return self.dispute(audit, Dissent { worker, answer }),
        };
        journal.close_audit(audit.id)?;
        journal.mark_checked(right)?;
        journal.mark_checked(worker)?;
        match wrong {
            Some(wrong) => self.bar(wrong),
            None => Ok(()),
        }
    }

    /// Whether a replay's encoded answer is the stored result.
    fn agrees(&self, result: ResultId, answer: &[u8]) -> Result<bool> {
        let store = &self.store;
        match result {
            ResultId::Piece(id) => {
                let stored = store.journal.piece_with_id(id)?;
                Ok(stored.is_some_and(|it| wire::Piece::from(&it.piece).encode_to_vec() == answer))
            }
            ResultId::Batch(id) => {
                let Some(stored) = store.journal.batch(id)? else { return Ok(false) };
                let games = wire::Batch::decode(answer).ok().and_then(|it| it.try_into().ok());
                let Some(Ok(replayed)) = games.map(|games| store.observations(games)) else {
                    return Ok(false);
                };
                let stored = store.observations(stored.games)?;
                Ok(stored.len() == replayed.len()
                    && stored.iter().zip(&replayed).all(|(was, is)| was.agrees_with(is)))
            }
        }
    }

    pub(super) fn dispute(&mut self, audit: Audit, dissent: Dissent) -> Result<()> {
        self.store.journal.record_dissent(audit.id, &dissent)?;
        let three_answers = audit.dissent.is_some();
        let audit = Audit { dissent: Some(dissent), ..audit };
        let [author, dissenter] = self.parties(&audit)?;
        tracing::warn!("workers {author} and {dissenter} disagree about the same games");
        if three_answers {
            self.halt = Some(Error::Disagreement(author, dissenter));
        }
        self.post_audit(audit);
        Ok(())
    }

    fn parties(&self, audit: &Audit) -> Result<[String; 2]> {
        let name = |worker| self.store.journal.standing(worker).map(|standing| standing.name);
        let dissenter = audit.dissent.as_ref().map_or(audit.author, |dissent| dissent.worker);
        Ok([name(audit.author)?, name(dissenter)?])
    }

    /// Forgets a worker's results, and walks the study again to find what that leaves undone.
    fn bar(&mut self, worker: WorkerId) -> Result<()> {
        let name = self.store.journal.standing(worker)?.name;
        tracing::warn!(
            "worker {name} returned wrong scores: it is barred, and its games are redone"
        );
        self.store.journal.bar(worker)?;
        let connections =
            self.connections.iter().filter(|(_, connection)| connection.worker == worker);
        for connection in connections.map(|(id, _)| *id).collect::<Vec<_>>() {
            self.refuse(connection, Refusal::Barred);
        }
        self.walk_anew()
    }

    /// Drops every task, and looks again for what the journal lacks.
    pub(super) fn walk_anew(&mut self) -> Result<()> {
        self.tasks.clear();
        self.schedule = Default::default();
        self.load_audits()
    }

    fn has_judge(&self, audit: &Audit) -> bool {
        self.connections.values().any(|connection| is_impartial(connection.worker, audit))
    }

    /// Stops the study when a disagreement has waited too long for a third worker.
    pub(super) fn watch_disputes(&mut self, now: Instant) -> Result<()> {
        let stuck = self.audits.disputes.iter().find(|dispute| !self.has_judge(dispute));
        match stuck {
            Some(dispute) if !self.connections.is_empty() => {
                if now - *self.audits.deadlocked_since.get_or_insert(now) >= THIRD_WORKER_WAIT {
                    let [author, dissenter] = self.parties(dispute)?;
                    self.halt = Some(Error::Disagreement(author, dissenter));
                }
            }
            _ => self.audits.deadlocked_since = None,
        }
        Ok(())
    }

    /// With all games played: whether every worker has been checked, or was alone.
    pub(super) fn close_audits(&mut self, now: Instant) -> Result<bool> {
        let journal = &self.store.journal;
        let latest = journal.latest_results()?;
        let mut all_checked = true;
        for (author, _) in &latest {
            all_checked &= journal.standing(*author)?.checked;
        }
        let alone = match latest[..] {
            [(author, _)] => {
                self.connections.values().all(|connection| connection.worker == author)
            }
            _ => false,
        };
        let settled = self.audits.disputes.is_empty() && (all_checked || alone);

        // One more of everybody's results catches a worker that went wrong lately, and gives the
        // last worker standing something of another's to agree with.
        let can_progress = |core: &Self| core.tasks.audits().any(|audit| core.has_judge(audit));
        if self.audits.last_audits_since.is_none() || !settled && !can_progress(self) {
            for (author, result) in latest {
                if !self.tasks.audits().any(|audit| audit.result == result) {
                    self.open_audit(author, result)?;
                }
            }
        }
        let waited = now - *self.audits.last_audits_since.get_or_insert(now);
        Ok(settled && (waited >= LAST_AUDITS_WAIT || !can_progress(self)))
    }
}
