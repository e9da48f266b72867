//! The log on standard error: a time, a level and a message on each line.

use std::io::{self, Write};
use std::time::SystemTime;
use std::{env, fmt};

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::prelude::*;

use super::terminal::BARS;

const FILTER_VARIABLE: &str = "RUST_LOG";

/// As a target, it takes in every crate whose name begins so.
const OUR_CRATES: &str = "uphill";

#[derive(Clone, Copy, clap::Args)]
pub struct Verbosity {
    /// Log what the coordinator and the workers wait for; twice, every task and message
    #[arg(short, long, global = true, action = clap::ArgAction::Count)]
    verbose: u8,
}

pub fn start(Verbosity { verbose }: Verbosity) {
    let given = env::var(FILTER_VARIABLE).ok().filter(|text| !text.trim().is_empty());
    let given = given.map(|text| text.parse::<Targets>()).transpose();
    let mut filter = given.as_ref().ok().cloned().flatten().unwrap_or_default();
    // A variable that is set for some other program must not silence our warnings.
    let covers_us = filter.default_level().is_some() || filter.iter().any(|it| it.0 == OUR_CRATES);
    match verbose {
        0 if covers_us => {}
        0 => filter = filter.with_target(OUR_CRATES, LevelFilter::INFO),
        1 => filter = filter.with_target(OUR_CRATES, LevelFilter::DEBUG),
        _ => filter = filter.with_target(OUR_CRATES, LevelFilter::TRACE),
    }
    let ours = filter.iter().filter(|(target, _)| target.starts_with(OUR_CRATES));
    let is_detailed =
        ours.map(|it| it.1).chain(filter.default_level()).any(|it| it > LevelFilter::INFO);
    let time: fn(&mut Writer) -> fmt::Result = if is_detailed {
        |out| write!(out, "{}", humantime::format_rfc3339_millis(SystemTime::now()))
    } else {
        |out| write!(out, "{}", humantime::format_rfc3339_seconds(SystemTime::now()))
    };
    let lines = tracing_subscriber::fmt::layer()
        .with_timer(time)
        .with_target(is_detailed)
        .log_internal_errors(false)
        .with_writer(|| AboveBars);
    // A program that has set up a log of its own keeps it.
    let _ = tracing_subscriber::registry().with(lines).with(filter).try_init();
    if let Err(why) = given {
        tracing::warn!("{FILTER_VARIABLE} is ignored: {why}");
    }
}

struct AboveBars;

impl Write for AboveBars {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        BARS.suspend(|| io::stderr().write(line))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
