//! `uphill status`: asks a running coordinator, or reads the folder of one that has stopped.

use std::path::{Path, PathBuf};

use serde_json::json;
use uphill_coordinator::Stopped;
use uphill_proto::Ticket;
use uphill_proto::wire::{Phase, Progress, StatusRequest, WorkerStatus};

use crate::error::{Error, Result};
use crate::{interrupt, progress, terminal};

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
        let (running, progress) = look(&self.place)?;
        let state = match progress.phase() {
            Phase::Done => "finished",
            _ if running => "running",
            _ => "stopped",
        };
        if self.json {
            return Ok(terminal::print(format_args!("{}\n", to_json(state, &progress)))?);
        }
        let detail = match state {
            "running" => format!(": {}", progress::describe(&progress)),
            "stopped" => {
                format!(": {}. The same command will resume it", progress::standing(&progress))
            }
            _ if progress.games_done > 0 => format!(": {}", progress::standing(&progress)),
            _ => String::new(),
        };
        terminal::print(format_args!("{state}{detail}\n"))?;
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

/// Whether the study is running, and how far it is.
fn look(place: &Path) -> Result<(bool, Progress)> {
    // A ticket that is still in its folder can say more than a copy when nobody answers.
    let dir = if place.is_dir() { place } else { place.parent().unwrap_or(place) };
    let asked = match Ticket::read(place) {
        Ok(Ticket::Open(access)) => interrupt::block_on(async |stop| {
            let ask = async {
                let mut client = uphill_proto::connect(&access).await?;
                Ok::<_, uphill_worker::Error>(client.status(StatusRequest {}).await?.into_inner())
            };
            Ok((true, stop.run_until_cancelled(ask).await.ok_or(Error::Interrupted)??))
        }),
        Ok(Ticket::Done) => {
            Ok((false, Progress { phase: Phase::Done.into(), ..Default::default() }))
        }
        Err(why) if place.is_dir() => {
            Err(Error::bad_input(format_args!("no study is here: {why}")))
        }
        Err(why) => return Err(Error::bad_input(why)),
    };
    if let Ok((true, _)) | Err(Error::Interrupted) = asked {
        return asked;
    }
    let in_folder =
        place.is_dir() || place.file_name().is_some_and(|name| name == Ticket::FILE_NAME);
    match in_folder.then(|| Stopped::open(dir)) {
        Some(Ok(stopped)) => Ok((false, stopped.progress()?)),
        // Its ticket is done before its tables are.
        Some(Err(error)) if error.is_locked() && asked.is_ok() => {
            Ok((true, Progress { phase: Phase::Tables.into(), ..Default::default() }))
        }
        _ => asked,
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

fn to_json(state: &str, progress: &Progress) -> serde_json::Value {
    let worker = |worker: &WorkerStatus| {
        json!({
            "host": worker.host,
            "process": worker.process,
            "engine": worker.engine,
            "threads": worker.threads,
            "games_per_second": worker.games_per_second,
            "seconds_since_contact": worker.seconds_since_contact,
            "checked": worker.checked,
        })
    };
    json!({
        "state": state,
        "phase": progress::phase_name(progress.phase()),
        "searches_done": progress.searches_done,
        "searches": progress.searches,
        "games_done": progress.games_done,
        "games": progress.games,
        "games_per_second": progress.games_per_second,
        "seconds_left": progress.seconds_left,
        "workers": progress.workers.iter().map(worker).collect::<Vec<_>>(),
    })
}
