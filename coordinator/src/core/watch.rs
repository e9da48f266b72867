//! Compares a joining worker's own programs and files with the study's.

use std::time::Instant;

use uphill_game::Fingerprint;
use uphill_proto::wire;

use super::{Core, Refusal};
use crate::Result;

const MOST_LISTED: usize = 5;

impl Core {
    /// Why the worker called `name` may not play, if it may not.
    pub(super) fn compare_machine(
        &mut self,
        name: &str,
        hello: &mut wire::Hello,
        now: Instant,
    ) -> Result<Option<Refusal>> {
        let theirs: Vec<Fingerprint> = hello.fingerprints.drain(..).map(Into::into).collect();
        if theirs.is_empty() {
            return Ok(None);
        }
        self.note_outputs(now)?;
        let (journal, differing) = (&self.store.journal, self.fingerprints.differing(&theirs));
        if !differing.is_empty() {
            let listed = differing[..differing.len().min(MOST_LISTED)].join(", ");
            if !self.store.accepts_changes {
                let why = Refusal::OtherSimulator(listed);
                tracing::warn!("worker {name} is refused: {why}");
                return Ok(Some(why));
            }
            let note = format!("games were played on machines that differ in {listed}");
            if !journal.accepted_changes()?.contains(&note) {
                journal.add_accepted_change(&note)?;
            }
        }
        // What this machine lacks is held to the first worker's, unless games may have made it.
        self.fingerprints.extend(theirs.into_iter().filter(|it| !it.may_be_output));
        self.fingerprints.save(journal)?;
        Ok(None)
    }

    /// A file that games write to would otherwise look like a changed simulator.
    pub(super) fn note_outputs(&mut self, now: Instant) -> Result<()> {
        self.watched = Some(now);
        if self.fingerprints.note_outputs(&self.store.plan.game.fingerprints()) {
            self.fingerprints.save(&self.store.journal)?;
        }
        Ok(())
    }
}
