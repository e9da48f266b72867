//! The other tuners, and how much of each is run.

mod script;
mod spsa;

use std::io;

use crate::Options;
use crate::cache::{Cache, Record};
use crate::pipe::Pipe;
use crate::problem::Problem;
use crate::threads::in_parallel;

/// Another tuner.
pub struct Peer {
    name: &'static str,
    runner: Runner,
    /// Unless the run is thorough, it makes no more searches than this…
    most_searches: u64,
    /// …and none with more games or settings than these.
    most_games: u64,
    most_settings: usize,
}

enum Runner {
    Spsa,
    Script {
        file: &'static str,
        /// The numbers of games a trial that it is tried with.
        games: fn(&Problem) -> Vec<u64>,
    },
}

const PEERS: &[Peer] = &[
    Peer::fast("spsa", Runner::Spsa),
    Peer::fast(
        "cma-es",
        Runner::Script {
            file: "run_cmaes.py",
            games: |it| trial_sizes(it, 5_000, &[0.3, 1.0, 3.0]),
        },
    ),
    Peer {
        most_searches: 9,
        ..Peer::fast(
            "tpe",
            Runner::Script { file: "run_tpe.py", games: |it| trial_sizes(it, 300, &[1.0, 3.0]) },
        )
    },
    Peer {
        most_searches: 7,
        // It races over instances and seeds by itself.
        ..Peer::fast(
            "irace",
            Runner::Script { file: "run_irace.R", games: |it| vec![it.budget.div_ceil(1_000)] },
        )
    },
    Peer::slow("gp", Runner::Script { file: "run_gp.py", games: |it| trial_sizes(it, 60, &[1.0]) }),
    Peer::slow(
        "smac",
        Runner::Script { file: "run_smac.py", games: |it| trial_sizes(it, 100, &[1.0]) },
    ),
];

impl Peer {
    const fn fast(name: &'static str, runner: Runner) -> Self {
        Self {
            name,
            runner,
            most_searches: u64::MAX,
            most_games: u64::MAX,
            most_settings: usize::MAX,
        }
    }

    const fn slow(name: &'static str, runner: Runner) -> Self {
        Self { name, runner, most_searches: 5, most_games: 600, most_settings: 12 }
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        PEERS.iter().find(|peer| peer.name == name)
    }

    /// Runs those of its searches that the cache lacks.
    pub fn fill(&self, cache: &Cache, problem: &Problem, options: &Options) -> io::Result<()> {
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
        } else if problem.budget <= self.most_games && settings <= self.most_settings {
            options.searches.min(self.most_searches)
        } else {
            0
        }
    }
}

/// Multiples of the problem's games a trial, raised so that there are at most `most_trials` and that
/// a trial meets every instance alike.
fn trial_sizes(problem: &Problem, most_trials: u64, multiples: &[f64]) -> Vec<u64> {
    let (fewest, instances) = (problem.budget.div_ceil(most_trials), problem.task(0).instances);
    let size = |multiple: &f64| {
        let games = (multiple * problem.games as f64).round() as u64;
        games.max(fewest).next_multiple_of(instances)
    };
    let mut sizes: Vec<_> = multiples.iter().map(size).collect();
    sizes.dedup();
    sizes
}

/// Where the seeds of the search with this number begin.
fn first_seed(search: u64) -> u64 {
    (search + 1) << 24
}
