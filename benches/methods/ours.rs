//! Runs one of our methods, as a study would.

use std::sync::Arc;
use std::time::Duration;

use cpu_time::ThreadTime;
use uphill_game::{Direction, Outcomes};
use uphill_search::{Context, Driver, MethodKind, SearchSetup, Seeds};

use crate::domain::numbers;
use crate::problem::{Problem, Task};

/// What came of one search.
pub struct Search {
    pub loss: f64,
    /// The processor time of the method and its driver.
    pub overhead: Duration,
}

/// Runs the search with this `number`. `parallel` replaces the method's default.
pub fn search(
    problem: &Problem,
    method: &MethodKind,
    number: u64,
    parallel: Option<u64>,
) -> Search {
    let mut task = problem.task(number);
    let setup = setup(problem, &task, method, number, parallel);
    let (began, mut playing) = (ThreadTime::now(), Duration::ZERO);
    let mut driver = Driver::new(setup);
    while !driver.is_finished() {
        let taken: Vec<_> = std::iter::from_fn(|| driver.take(1)).collect();
        let paused = ThreadTime::now();
        let games: Vec<_> = taken.iter().map(|game| (numbers(&game.point), game.seed)).collect();
        let costs = task.simulator.play(&games);
        playing += paused.elapsed();
        for (game, cost) in taken.iter().zip(costs) {
            driver.report(game.number, cost, Outcomes::default());
        }
    }
    let overhead = began.elapsed() - playing;
    let summary = driver.take_pieces().pop().and_then(|piece| piece.summary).expect("a summary");
    Search { loss: task.simulator.loss(&numbers(&summary.best)), overhead }
}

fn setup(
    problem: &Problem,
    task: &Task,
    method: &MethodKind,
    number: u64,
    parallel: Option<u64>,
) -> SearchSetup {
    let space = Arc::new(task.domain.space(task.baseline.as_deref()));
    let mut seeds = Seeds::new(0).search(problem.name, &method.info.name, number);
    let start = space.start(&space.draw(&mut seeds.rng));
    let budget = Some(problem.budget);
    let context = Context {
        baseline: task.baseline.as_ref().map(|baseline| task.domain.point(baseline)),
        options: method.default_options(),
        games: problem.games,
        instance_count: task.instances,
        budget,
        parallel: parallel.unwrap_or_else(|| method.factory.default_parallel(budget, 1)),
        ..Context::new(&space, start, seeds.rng)
    };
    SearchSetup {
        method: method.clone(),
        context,
        direction: Direction::Minimize,
        seed: seeds.search,
        holdout_seed: Seeds::new(0).holdout(),
        holdout_games: 1,
        earlier: Vec::new(),
    }
}
