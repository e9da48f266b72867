//! Runs the other tuners, through the cache.

mod list;
mod script;
mod spsa;

use std::io;

use self::list::{LONG_BUDGETS, LONG_SEARCH, PEERS};
use crate::Options;
use crate::cache::{Cache, Record};
use crate::pipe::Pipe;
use crate::problem::Problem;
use crate::threads::in_parallel;

/// Another tuner.
pub struct Peer {
    name: &'static str,
    runner: Runner,
    limits: Limits,
}

/// The most searches that a peer makes, and the largest problem that it meets, unless the run is
/// thorough.
struct Limits {
    searches: u64,
    games: u64,
    settings: usize,
}

enum Runner {
    Spsa,
    Script {
        file: &'static str,
        /// The numbers of games a trial that it is tried with.
        games: fn(&Problem) -> Vec<u64>,
    },
}

impl Peer {
    pub fn named(name: &str) -> Option<&'static Self> {
        PEERS.iter().find(|peer| peer.name == name)
    }

    /// Its results, of which there may be none if it is not installed.
    pub fn records(
        &self,
        cache: &Cache,
        problem: &Problem,
        options: &Options,
    ) -> io::Result<Vec<Record>> {
        if !options.cached
            && let Err(error) = self.fill(cache, problem, options)
        {
            eprintln!("`{}` could not be run on `{}`: {error}", self.name, problem.name);
        }
        cache.read(self.name)
    }

    /// Runs those of its searches that the cache lacks.
    fn fill(&self, cache: &Cache, problem: &Problem, options: &Options) -> io::Result<()> {
        let cached = cache.read(self.name)?;
        let is_missing = |search: &u64| cached.iter().all(|record| record.search != *search);
        let missing: Vec<_> = (0..self.searches(problem, options)).filter(is_missing).collect();
        if missing.is_empty() {
            return Ok(());
        }
        let run = |search: &(dyn Fn(u64) -> io::Result<Vec<Record>> + Sync)| {
            let store = |number| cache.append(self.name, &search(number)?);
            in_parallel(options.threads, missing, store).into_iter().collect()
        };
        match self.runner {
            Runner::Spsa if !spsa::suits(problem) => Ok(()),
            Runner::Spsa => {
                let gains = spsa::Gains::pick(problem, options.threads);
                run(&|search| {
                    let loss = gains.search(problem, search);
                    Ok(vec![Record { variant: gains.to_string(), search, loss }])
                })
            }
            Runner::Script { file, games } => {
                // A script whose packages are missing should fail once, not in every search.
                Pipe::open(file)?.release();
                run(&|search| {
                    let mut records = Vec::new();
                    for games in games(problem) {
                        records.extend(script::search(file, problem, games, search)?);
                    }
                    Ok(records)
                })
            }
        }
    }

    fn searches(&self, problem: &Problem, options: &Options) -> u64 {
        let settings = problem.task(0).domain.axes.len();
        if options.thorough {
            options.searches
        } else if problem.budget <= self.limits.games && settings <= self.limits.settings {
            options.searches.min(self.limits.searches)
        } else {
            0
        }
    }
}

/// The least loss that a long search or any peer has found.
pub fn best_found(cache: &Cache, problem: &Problem, options: &Options) -> io::Result<f64> {
    let long = Problem { budget: LONG_BUDGETS * problem.budget, ..*problem };
    let mut records = LONG_SEARCH.records(cache, &long, options)?;
    for peer in PEERS {
        records.extend(cache.read(peer.name)?);
    }
    Ok(records.iter().map(|record| record.loss).fold(f64::INFINITY, f64::min))
}

/// Where the seeds of the search with this number begin.
fn first_seed(search: u64) -> u64 {
    (search + 1) << 24
}
