//! Gathers every searcher's results on one problem.

use std::collections::BTreeMap;
use std::io;
use std::time::Duration;

use uphill_search::{MethodKind, Methods, Moments};

use crate::cache::{Cache, Record};
use crate::peers::{self, Peer};
use crate::problem::{Problem, median};
use crate::suites::Measure;
use crate::threads::in_parallel;
use crate::{Options, ours};

/// The results on one problem, with a cell for each searcher.
pub struct Row {
    pub problem: Problem,
    pub cells: Vec<Cell>,
    /// The cost that losses are counted from, if the optimum is unknown.
    pub best_found: Option<f64>,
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
        let cell = |searcher: &String| match Peer::named(searcher) {
            Some(peer) => Ok(best_variant(peer.records(&cache, &problem, options)?, measure)),
            None => {
                Ok(run_method(&problem, methods.find(searcher).map_err(io::Error::other)?, options))
            }
        };
        let mut cells: Vec<_> = options.searchers.iter().map(cell).collect::<io::Result<_>>()?;
        let mut best_found = None;
        if !problem.task(0).simulator.knows_optimum() {
            let shown = cells.iter().flat_map(|cell| cell.losses.values().copied());
            let best = shown.fold(peers::best_found(&cache, &problem, options)?, f64::min);
            cells
                .iter_mut()
                .flat_map(|cell| cell.losses.values_mut())
                .for_each(|loss| *loss -= best);
            best_found = best.is_finite().then_some(best);
        }
        Ok(Self { problem, cells, best_found })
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
