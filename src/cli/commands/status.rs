//! `uphill status`.

use std::path::PathBuf;

use crate::cli::{progress, terminal};
use crate::{Result, State, WorkerStatus};

#[derive(clap::Args)]
pub struct Status {
    /// The study's folder, or a ticket
    #[arg(value_name = "DIR|TICKET")]
    place: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Status {
    pub fn execute(self) -> Result {
        let status = crate::status(&self.place)?;
        if self.json {
            return Ok(terminal::print(format_args!("{}\n", serde_json::json!(status)))?);
        }
        let progress = &status.progress;
        let line = match status.state {
            State::Running => format!("running: {}", progress::describe(progress)),
            State::Stopped => {
                format!(
                    "stopped: {}. The same command will resume it",
                    progress::standing(progress)
                )
            }
            State::Finished if progress.games_done > 0 => {
                format!("finished: {}", progress::standing(progress))
            }
            State::Finished => "finished".to_owned(),
        };
        terminal::print(format_args!("{line}\n"))?;
        if status.state != State::Finished
            && let Some(best) = &progress.best
        {
            terminal::print(format_args!("{}\n", progress::best(best)))?;
        }
        if !progress.workers.is_empty() {
            terminal::print("\n")?;
            let header =
                ["host", "process", "engine", "threads", "games/s", "last contact", "checked"];
            let rows = progress.workers.iter().map(worker_row);
            terminal::print_table(&terminal::columns(header, rows))?;
        }
        Ok(())
    }
}

fn worker_row(worker: &WorkerStatus) -> Vec<String> {
    vec![
        worker.host.escape_debug().to_string(),
        worker.process.to_string(),
        worker.engine.escape_debug().to_string(),
        worker.threads.to_string(),
        progress::rate(worker.games_per_second),
        format!("{:.1} s ago", worker.seconds_since_contact),
        if worker.checked { "yes" } else { "not yet" }.to_owned(),
    ]
}
