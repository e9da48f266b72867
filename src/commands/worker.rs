//! `uphill worker`.

use std::path::PathBuf;
use std::time::Duration;

use uphill_worker::TicketSource;

use super::Threads;
use crate::error::Result;
use crate::{games, interrupt};

#[derive(clap::Args)]
pub struct Worker {
    /// The ticket file in the study's folder, or a copy of it
    ticket: PathBuf,
    #[command(flatten)]
    threads: Threads,
    /// How long to wait for a coordinator that is away: seconds, or a time such as 30m
    #[arg(long, value_name = "TIME", default_value = "10m", value_parser = parse_time)]
    patience: Duration,
}

fn parse_time(text: &str) -> std::result::Result<Duration, humantime::DurationError> {
    text.parse().map(Duration::from_secs).or_else(|_| humantime::parse_duration(text))
}

impl Worker {
    pub fn execute(self) -> Result {
        let worker = uphill_worker::Worker::new(games::catalog()?, self.threads.count());
        let source = TicketSource::File(self.ticket);
        interrupt::block_on(async |stop| Ok(worker.run(&source, self.patience, &stop).await?))?;
        tracing::info!("the study is done");
        Ok(())
    }
}
