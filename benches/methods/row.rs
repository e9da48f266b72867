//! Gathers every searcher's results on one problem.

use std::collections::BTreeMap;
use std::io;
use std::sync::Mutex;
use std::time::Duration;

use uphill_search::{MethodKind, Methods, Moments};

use crate::cache::{Cache, Record};
use crate::problem::{Problem, median};
use crate::suites::Measure;
use crate::{Options, ours};

/// The results on one problem, with a cell for each searcher.
pub struct Row {
    pub problem: Problem,
    pub cells: Vec<Cell>,
}

/// One searcher's results on one problem.
#[derive(Default)]
pub struct Cell {
    /// By the search's number. It is empty if the searcher was not run.
    pub losses: BTreeMap<u64, f64>,
    /// The searcher's own time for a game. Only our methods have one.
    pub overhead: Option<Duration>,
}

impl Row {
    pub fn gather(problem: Problem, measure: Measure, options: &Options) -> io::Result<Self> {
        let (cache, methods) = (Cache::new(&options.cache, &problem), Methods::default());
        let cell = |searcher: &String| match methods.find(searcher) {
            Ok(method) => Ok(run_method(&problem, method, options)),
            Err(_) => Ok(best_variant(cache.read(searcher)?, measure)),
        };
        Ok(Self { problem, cells: options.searchers.iter().map(cell).collect::<io::Result<_>>()? })
    }
}

impl Cell {
    /// The loss that stands for all its searches, if there are any.
    pub fn loss(&self, measure: Measure) -> Option<f64> {
        (!self.losses.is_empty()).then(|| match measure {
            Measure::Score => self.moments().mean(),
            Measure::Loss => median(self.losses.values().copied()),
        })
    }

    pub fn moments(&self) -> Moments {
        Moments::of(&self.losses.values().copied().collect::<Vec<_>>())
    }
}

fn run_method(problem: &Problem, method: &MethodKind, options: &Options) -> Cell {
    let searches = in_parallel(options.threads, (0..options.searches).collect(), |number| {
        (number, ours::search(problem, method, number, options.parallel))
    });
    let overhead: Duration = searches.iter().map(|(_, search)| search.overhead).sum();
    Cell {
        losses: searches.iter().map(|(number, search)| (*number, search.loss)).collect(),
        overhead: Some(overhead.div_f64((options.searches * problem.budget) as f64)),
    }
}

/// A peer is credited with whichever of its variants turned out best, which favours it.
fn best_variant(records: Vec<Record>, measure: Measure) -> Cell {
    let mut variants = BTreeMap::<String, Cell>::new();
    for Record { variant, search, loss } in records {
        variants.entry(variant).or_default().losses.insert(search, loss);
    }
    let loss = |cell: &Cell| cell.loss(measure).unwrap_or(f64::INFINITY);
    variants.into_values().min_by(|a, b| loss(a).total_cmp(&loss(b))).unwrap_or_default()
}

/// The results of `work` on each job, in no order.
fn in_parallel<J: Send, R: Send>(
    threads: usize,
    jobs: Vec<J>,
    work: impl Fn(J) -> R + Sync,
) -> Vec<R> {
    let jobs = Mutex::new(jobs.into_iter());
    let next = || jobs.lock().expect("taking a job never panics").next();
    std::thread::scope(|scope| {
        let drain = || std::iter::from_fn(next).map(&work).collect::<Vec<_>>();
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(drain)).collect();
        workers.into_iter().flat_map(|it| it.join().expect("a search has panicked")).collect()
    })
}
