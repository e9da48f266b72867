//! `uphill worker`, and the options that `uphill launch` passes on to it.

use std::io::{self, BufRead, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio_util::sync::CancellationToken;
use uphill_proto::Ticket;
use uphill_worker::TicketSource;

use super::Threads;
use crate::cli::interrupt;
use crate::{Catalog, Error, Result};

pub const STANDARD_INPUT: &str = "-";

/// After a ticket on standard input, this ties the worker to the sender: it leaves when the input
/// closes. That is all that a command run by ssh learns of a connection's end.
pub const TETHER: char = '\0';

#[derive(clap::Args)]
pub struct Worker {
    /// The ticket file in the study's folder, a copy of it, or - for standard input
    ticket: PathBuf,
    #[command(flatten)]
    options: Options,
}

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    threads: Threads,
    /// How long to wait for a coordinator that is away: seconds, or a time such as 30m
    #[arg(long, value_name = "TIME", default_value = "10m", value_parser = parse_time)]
    pub patience: Duration,
    /// Run the simulator that the study names, which can do anything that you can
    #[arg(long)]
    allow_commands: bool,
}

fn parse_time(text: &str) -> std::result::Result<Duration, humantime::DurationError> {
    text.parse().map(Duration::from_secs).or_else(|_| humantime::parse_duration(text))
}

impl Options {
    /// The count that was asked for, if any.
    pub fn threads(&self) -> Option<usize> {
        self.threads.threads
    }

    /// The arguments that start a worker with these options somewhere else.
    pub fn arguments(&self, ticket: &str) -> Vec<String> {
        // Without `..`, a new option does not compile until it is passed on.
        let Self { threads: Threads { threads }, patience, allow_commands: _ } = self;
        let patience = humantime::format_duration(*patience).to_string();
        let mut arguments = ["worker", ticket, "--patience", &patience].map(String::from).to_vec();
        if let Some(count) = threads {
            arguments.extend(["--threads".into(), count.to_string()]);
        }
        if tracing::enabled!(tracing::Level::DEBUG) {
            arguments.push("--verbose".into());
        }
        // Whoever launches workers for a study has chosen to run it.
        arguments.push("--allow-commands".into());
        arguments
    }
}

impl Worker {
    pub fn execute(self, catalog: &Catalog) -> Result {
        let Options { threads, patience, allow_commands } = self.options;
        let worker = uphill_worker::Worker::new(catalog.clone(), threads.count())
            .allow_commands(allow_commands);
        let (source, is_tethered) = source(&self.ticket)?;
        interrupt::block_on(async |stop| {
            if is_tethered {
                cancel_at_end_of_input(stop.clone());
            }
            Ok(worker.run(&source, patience, &stop).await?)
        })?;
        tracing::info!("the study is done");
        Ok(())
    }
}

/// Where the ticket comes from, and whether it came with a [`TETHER`].
fn source(path: &Path) -> Result<(TicketSource, bool)> {
    if path != Path::new(STANDARD_INPUT) {
        return Ok((TicketSource::File(path.to_owned()), false));
    }
    let mut bytes = Vec::new();
    io::stdin().lock().take(Ticket::MOST_BYTES + 1).read_until(TETHER as u8, &mut bytes)?;
    let is_tethered = bytes.pop_if(|last| *last == TETHER as u8).is_some();
    let ticket = Ticket::parse(&bytes).ok_or(Error::input("standard input is not a ticket"))?;
    Ok((TicketSource::Given(ticket), is_tethered))
}

fn cancel_at_end_of_input(stop: CancellationToken) {
    std::thread::spawn(move || {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        stop.cancel();
    });
}
