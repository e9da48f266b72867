//! One module for each command.

pub mod analyze;
pub mod check;
pub mod example;
#[cfg(unix)]
pub mod import;
pub mod launch;
pub mod list_games;
pub mod model;
pub mod play;
pub mod replay;
pub mod run;
pub mod status;
pub mod worker;

use std::num::NonZeroUsize;

use clap::builder::TypedValueParser;

const MOST_THREADS: i64 = 4096;

#[derive(clap::Args)]
pub struct Threads {
    /// Threads to play on [default: one for each CPU that this process may use]
    #[arg(long, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=MOST_THREADS).map(usize::from))]
    threads: Option<usize>,
}

impl Threads {
    /// The standard library's count honours CPU affinity and cgroup quotas.
    pub fn count(&self) -> NonZeroUsize {
        let given = self.threads.and_then(NonZeroUsize::new);
        given.or_else(|| std::thread::available_parallelism().ok()).unwrap_or(NonZeroUsize::MIN)
    }
}
