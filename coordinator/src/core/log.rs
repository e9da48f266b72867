//! What the verbose log says every few seconds, which is enough to see why a study stands still.

use std::time::{Duration, Instant};

use tracing::Level;

use super::Core;
use super::tasks::Load;

const INTERVAL: Duration = Duration::from_secs(5);

impl Core {
    pub(super) fn log_state(&mut self, now: Instant) {
        if !tracing::enabled!(Level::DEBUG) || self.logged.is_some_and(|then| now - then < INTERVAL)
        {
            return;
        }
        self.logged = Some(now);
        self.schedule.log();
        tracing::debug!(
            workers = self.connections.len(),
            waiting_for_a_worker = self.tasks.waiting(),
            audits = self.tasks.audits().count(),
            disputes = self.audits.disputes.len(),
            games_being_retried = self.retries.failed_on.len(),
            "the tasks"
        );
        for (&id, connection) in &self.connections {
            let Some(Load { held, capacity, oldest }) = self.tasks.load(id, now) else { continue };
            tracing::debug!(
                held,
                capacity,
                silent_for = %format_args!("{:.1?}", now - connection.rate.updated),
                is_suspended = connection.record.is_suspended(),
                oldest_task = oldest.map(|(task, age)| format!("{task}, for {age:.1?}")),
                "worker {}",
                connection.name
            );
        }
    }
}
