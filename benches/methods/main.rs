//! Compares our search methods with other tuners, and prints Markdown tables.
//!
//! ```sh
//! cargo bench --bench methods -- all                    # the whole comparison
//! cargo bench --bench methods                           # the suites `development` and `pacman`
//! cargo bench --bench methods -- development --cached   # run no peer, and show what is cached
//! cargo bench --bench methods -- elo-8 path/starter -n 40       # some problems, 40 searches each
//! cargo bench --bench methods -- levy -s race,tpe -b 500 -j 1   # 500 games, on one thread
//! cargo bench --bench methods -- --help
//! ```
//!
//! The suites `set-aside` and `outside` run only when they are named, as no method may be developed
//! on them. In a synthetic problem, each search has an optimum of its own, drawn from its number.
//!
//! The peers and the outside problems need `python3` with `scripts/requirements.txt`, and `Rscript`
//! with irace. What is missing is shown as not run. `YAHPO_DATA` names a copy of YAHPO Gym's data.
//!
//! The peers' results are cached in the folder that `--cache` or `UPHILL_PEER_CACHE` names. Ours
//! never are. A problem that changes is run anew. After a change to a peer, delete its files there.

mod cache;
mod domain;
mod ours;
mod peers;
mod pipe;
mod problem;
mod random;
mod row;
mod suites;
mod synthetic;
mod table;
mod threads;

use std::error::Error;
use std::path::PathBuf;

use clap::Parser;
use uphill_search::Methods;

use crate::peers::Peer;
use crate::problem::Problem;
use crate::row::Row;
use crate::suites::Suite;
use crate::table::Table;

/// The method that is held against the peers.
const SUBJECT: &str = "race";
const DEFAULT_CACHE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../target/peers");

/// Compares our search methods with other tuners.
#[derive(Parser)]
struct Options {
    /// Suites, problems or `all`. `path/starter` names all that begin `path/starter/`
    names: Vec<String>,
    /// Our methods and the peers
    #[arg(
        short,
        long,
        value_delimiter = ',',
        default_value = "race,spsa,cma-es,tpe,irace,gp,smac,cmaes,random"
    )]
    searchers: Vec<String>,
    /// Searches for each problem and searcher. All of a peer's that are cached count
    #[arg(short = 'n', long, default_value_t = 15)]
    searches: u64,
    /// Games in a search, in place of each problem's own number
    #[arg(short, long)]
    budget: Option<u64>,
    /// Games that our methods keep in play, in place of their defaults
    #[arg(long)]
    parallel: Option<u64>,
    /// Searches to run at once
    #[arg(short = 'j', long, default_value_t = threads::cores())]
    threads: usize,
    /// The folder of the peers' results
    #[arg(long, env = "UPHILL_PEER_CACHE", default_value = DEFAULT_CACHE)]
    cache: PathBuf,
    /// Run no peer, and show what is cached
    #[arg(long)]
    cached: bool,
    /// Run the slow peers on every problem, and for as many searches as the others
    #[arg(long, conflicts_with = "cached")]
    thorough: bool,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<(), Box<dyn Error>> {
    let options = Options::parse();
    if !options.bench {
        // `cargo test --all-targets` runs benchmarks too, unoptimised.
        return Ok(());
    }
    for searcher in options.searchers.iter().filter(|name| Peer::named(name).is_none()) {
        Methods::default().find(searcher)?;
    }
    for suite in select(&options.names)? {
        let mut table = Table::begin(suite.name, suite.measure, &options.searchers);
        for problem in suite.problems {
            if let Err(error) = (suite.check)(&problem) {
                table.add_missing(&problem, &error);
                continue;
            }
            let problem = Problem { budget: options.budget.unwrap_or(problem.budget), ..problem };
            table.add(&Row::gather(problem, suite.measure, &options)?);
        }
        table.end();
    }
    Ok(())
}

/// The suites, with only the problems that are named.
fn select(names: &[String]) -> Result<Vec<Suite>, String> {
    let matches = |name: &str, suite: &str, problem: &Problem| {
        ["all", suite, problem.name].contains(&name)
            || problem.name.starts_with(&format!("{name}/"))
    };
    let mut suites = suites::all();
    for name in names {
        let has_it = |suite: &Suite| suite.problems.iter().any(|it| matches(name, suite.name, it));
        if !suites.iter().any(has_it) {
            return Err(format!("no suite or problem is called `{name}`"));
        }
    }
    for suite in &mut suites {
        let is_implied = names.is_empty() && suite.is_default;
        suite
            .problems
            .retain(|it| is_implied || names.iter().any(|name| matches(name, suite.name, it)));
    }
    suites.retain(|suite| !suite.problems.is_empty());
    Ok(suites)
}
