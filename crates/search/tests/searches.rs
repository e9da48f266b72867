//! The methods, run through the driver on made-up games.

use std::sync::Arc;

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use uphill_game::{Direction, Outcomes, Value};
use uphill_search::{
    Ask, Context, Dimension, Driver, EarlierGames, Method, MethodFactory, MethodInfo, MethodKind,
    Methods, Piece, Point, Range, Request, Results, Run, SearchSetup, SearchSummary, Seeds, Space,
    Step, Supports,
};

struct Setup {
    method: &'static str,
    /// Each setting's `(min, max, start)`.
    ranges: Vec<(i64, i64, Option<i64>)>,
    games: u64,
    budget: Option<u64>,
    direction: Direction,
}

impl Setup {
    fn climb(ranges: Vec<(i64, i64, Option<i64>)>) -> Self {
        Self { method: "climb", ranges, games: 1, budget: None, direction: Direction::Maximize }
    }

    fn long(method: &'static str, budget: u64) -> Self {
        Self { method, games: 700, budget: Some(budget), ..Self::climb(vec![(0, 99, None); 4]) }
    }

    fn driver(&self) -> Driver {
        Driver::new(self.search())
    }

    fn search(&self) -> SearchSetup {
        let dimensions = self.ranges.iter().map(|&(min, max, start)| Dimension {
            name: String::new(),
            range: Range::Int { min, max, log: false, step: Step::Fixed(1) },
            start: start.map(Value::Int),
        });
        let space = Arc::new(Space::new(dimensions.collect()));
        let mut seeds = Seeds::new(7).search("", self.method, 0);
        let rows = (0..100).map(|row| vec![Value::Int(row); 4].into());
        let plain = Context::new(&space, space.start(&space.draw(&mut seeds.rng)), seeds.rng);
        let context = Context {
            rows: Box::new(rows),
            games: self.games,
            budget: self.budget,
            parallel: 64,
            ..plain
        };
        SearchSetup {
            method: Methods::default().find(self.method).unwrap().clone(),
            context,
            direction: self.direction,
            seed: seeds.search,
            holdout_seed: Seeds::new(0).holdout(),
            holdout_games: 3,
            earlier: Vec::new(),
        }
    }
}

fn ints(point: &[Value]) -> Vec<i64> {
    point.iter().map(|value| value.as_int().unwrap()).collect()
}

fn noisy(point: &[i64], seed: u64) -> f64 {
    point.iter().sum::<i64>() as f64 + (seed.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 54) as f64 / 7.0
}

fn finish(mut driver: Driver, mut game: impl FnMut(&[i64], u64) -> f64) -> Vec<Piece> {
    while let Some(next) = driver.take(1) {
        driver.report(next.number, game(&ints(&next.point), next.seed), Outcomes::default());
    }
    assert!(driver.is_finished());
    driver.take_pieces()
}

fn evaluations(pieces: &[Piece]) -> impl Iterator<Item = &Run> {
    pieces.iter().flat_map(|piece| &piece.runs).filter(|run| run.evaluation.is_some())
}

fn summary(pieces: &[Piece]) -> &SearchSummary {
    pieces.last().unwrap().summary.as_ref().unwrap()
}

#[test]
fn the_climber_follows_the_thesis_appendix() {
    let trace = [
        ([52, 111, 88, 2], 6586.0),
        ([51, 111, 88, 2], 8737.0),
        ([50, 111, 88, 2], 8597.0),
        ([53, 111, 88, 2], 5391.0),
        ([51, 110, 88, 2], 7535.0),
        ([51, 112, 88, 2], 6375.0),
        ([51, 111, 87, 2], 7700.0),
        ([51, 111, 89, 2], 7515.0),
        ([51, 111, 88, 1], 6070.0),
        ([51, 111, 88, 3], 7639.0),
    ];
    let setup = Setup::climb(trace[0].0.map(|start| (1, 400, Some(start))).into());
    let mut scores = trace.iter().map(|(_, score)| *score);
    let pieces = finish(setup.driver(), |_, _| scores.next().unwrap_or(0.0));

    let first_iteration = evaluations(&pieces).filter(|run| run.iteration <= 1);
    let points: Vec<_> = first_iteration.map(|run| ints(&run.point)).collect();
    assert_eq!(points, trace.map(|(point, _)| point));
    let summary = summary(&pieces);
    assert_eq!((ints(&summary.best), summary.best_score), (vec![51, 111, 88, 2], 8737.0));
    assert_eq!((summary.start_score, summary.iterations, summary.evaluations), (6586.0, 2, 18));
}

#[test]
fn a_flat_game_takes_two_iterations_and_skips_steps_out_of_range() {
    let inside = finish(Setup::climb(vec![(0, 9, Some(5)); 5]).driver(), |_, _| 1.0);
    assert_eq!((summary(&inside).iterations, summary(&inside).evaluations), (2, 21));
    assert_eq!(summary(&inside).best, summary(&inside).start);
    let cornered = finish(Setup::climb(vec![(0, 9, Some(0)); 5]).driver(), |_, _| 1.0);
    assert_eq!(summary(&cornered).evaluations, 11);
}

#[test]
fn the_walk_up_starts_from_the_first_value_and_may_win() {
    let heights = [0.0, 2.0, 1.0, 3.0, 4.0, 0.0];
    let driver = Setup::climb(vec![(0, 5, Some(2))]).driver();
    let pieces = finish(driver, |point, _| heights[point[0] as usize]);
    let visited: Vec<_> = evaluations(&pieces).map(|run| ints(&run.point)[0]).collect();
    assert_eq!(visited, [2, 1, 0, 3, 4, 5, 3, 5]);
}

#[test]
fn minimising_reports_scores_as_they_are() {
    let setup = Setup { direction: Direction::Minimize, ..Setup::climb(vec![(3, 9, Some(7))]) };
    let pieces = finish(setup.driver(), |point, _| point[0] as f64);
    let SearchSummary { start_score, best_score, start_holdout, best_holdout, .. } =
        *summary(&pieces);
    assert_eq!([start_score, best_score, start_holdout, best_holdout], [7.0, 3.0, 7.0, 3.0]);
}

#[test]
fn random_fixes_only_its_first_point_and_keeps_the_best() {
    let climb = Setup::climb(vec![(0, 4, Some(2))]);
    let setup = Setup { method: "random", games: 10, budget: Some(999), ..climb };
    let pieces = finish(setup.driver(), |point, _| point[0] as f64);
    let mut drawn: Vec<_> = evaluations(&pieces).map(|run| ints(&run.point)[0]).collect();
    assert_eq!((drawn[0], drawn.len(), summary(&pieces).games), (2, 99, 990));
    drawn.sort_unstable();
    drawn.dedup();
    assert_eq!((drawn, summary(&pieces).best_score), (vec![0, 1, 2, 3, 4], 4.0));
}

const METHODS_OF_NUMBERS: [&str; 5] = ["climb", "cmaes", "race", "random", "table"];

#[test]
fn the_order_of_scores_changes_nothing() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for method in METHODS_OF_NUMBERS {
        let setup = Setup { games: 50, ..Setup::long(method, 9000) };
        let (mut driver, mut playing) = (setup.driver(), Vec::new());
        while !driver.is_finished() {
            if let Some(games) = driver.take(rng.random_range(0..80)) {
                let score = |i| noisy(&ints(&games.point), games.seed + i);
                playing.extend((0..games.count).map(|i| (games.number + i, score(i))));
            }
            playing.shuffle(&mut rng);
            for (number, score) in playing.split_off(playing.len() / 2) {
                driver.report(number, score, Outcomes::default());
            }
        }
        assert_eq!(driver.take_pieces(), finish(setup.driver(), noisy), "{method}");
    }
}

#[test]
fn a_resumed_search_plays_only_what_is_missing() {
    for method in METHODS_OF_NUMBERS {
        let setup = Setup::long(method, 20_000);
        let whole = finish(setup.driver(), noisy);
        assert!(whole.len() > 2);
        for kept in 0..=whole.len() {
            let (mut driver, mut played) = (setup.driver(), 0);
            whole[..kept].iter().for_each(|piece| driver.recall(&piece.runs));
            let resumed = finish(driver, |point, seed| {
                played += 1;
                noisy(point, seed)
            });
            assert_eq!(resumed, whole);
            assert_eq!(played, whole[kept..].iter().map(Piece::games).sum::<u64>());
        }
    }
}

#[test]
fn a_larger_budget_reuses_the_smaller_ones_games() {
    let small = finish(Setup::long("random", 7000).driver(), noisy);
    let (mut driver, mut played) = (Setup::long("random", 14_000).driver(), 0);
    small.iter().for_each(|piece| driver.recall(&piece.runs));
    let grown = finish(driver, |point, seed| {
        played += 1;
        noisy(point, seed)
    });
    assert_eq!(grown, finish(Setup::long("random", 14_000).driver(), noisy));
    assert_eq!(played, 7000 + 2 * 3);
}

fn as_earlier(runs: &[Run]) -> Vec<EarlierGames> {
    let games = |run: &Run| EarlierGames {
        point: run.point.clone(),
        seed: run.seed,
        games: run.observations.len() as u64,
        iteration: run.iteration,
    };
    runs.iter().map(games).collect()
}

/// The earlier games are those of `random`, as if it had been each method's first version.
#[test]
fn a_search_goes_on_from_earlier_games_and_plays_none_again() {
    let peak = |point: &[i64], _| -point.iter().map(|at| (at - 70).pow(2)).sum::<i64>() as f64;
    let setup = |method, budget| Setup { games: 2, ..Setup::long(method, budget) };
    let old = finish(setup("random", 400).driver(), peak);
    let old_runs: Vec<_> = evaluations(&old).cloned().collect();
    for method in ["climb", "cmaes", "race", "random"] {
        for budget in [400, 401, 440] {
            let search =
                SearchSetup { earlier: as_earlier(&old_runs), ..setup(method, budget).search() };
            let mut driver = Driver::new(search);
            driver.recall(&old_runs);
            let pieces = finish(driver, |point, seed| {
                assert!(old_runs.iter().all(|run| !run.seeds().contains(&seed)), "{method}");
                peak(point, seed)
            });
            assert!(evaluations(&pieces).take(old_runs.len()).eq(&old_runs), "{method}");
            let (was, is) = (summary(&old), summary(&pieces));
            assert!((400..=budget).contains(&is.games) && is.start == was.start, "{method}");
            // A fresh search of 40 games would end far from the peak.
            assert!(is.best_holdout >= 2.0 * was.best_holdout, "{method} in {budget}: {is:?}");
        }
    }
}

/// Evaluates its start, and takes the second outcome for its merit.
struct Curious(Context, Option<f64>);
struct CuriousFactory;

impl MethodFactory for CuriousFactory {
    fn info(&self) -> MethodInfo {
        let supports = Supports { outcomes: true, ..Supports::default() };
        MethodInfo { supports, ..MethodInfo::new("curious", "") }
    }

    fn build(&self, context: Context) -> Box<dyn Method> {
        Box::new(Curious(context, None))
    }
}

impl Method for Curious {
    fn ask(&mut self) -> Ask {
        let trials = self.0.fresh_trials(0);
        Ask::Play(Request { point: self.0.start.clone(), trials, iteration: 0 })
    }

    fn tell(&mut self, results: Results) {
        self.1 = results.outcomes.iter().map(|game| game.values[1].as_real()).sum();
    }

    fn best(&self) -> (Point, f64) {
        (self.0.start.clone(), self.1.unwrap())
    }
}

#[test]
fn a_method_that_asks_is_told_every_outcome_also_when_it_resumes() {
    let driver = || {
        let plain = Setup { games: 3, ..Setup::long("random", 3) }.search();
        Driver::new(SearchSetup { method: MethodKind::new(CuriousFactory), ..plain })
    };
    let mut first = driver();
    while let Some(game) = first.take(1) {
        first.report(game.number, 1.0, Outcomes::new([Value::Int(1), Value::Int(7)]));
    }
    let pieces = first.take_pieces();
    assert_eq!(summary(&pieces).best_score, 21.0);

    let mut resumed = driver();
    resumed.recall(&pieces[0].runs);
    assert_eq!(resumed.take_pieces(), pieces);
}

#[test]
fn cmaes_under_a_smaller_budget_is_the_beginning_of_itself_under_a_larger() {
    let evaluations = |budget| {
        let pieces = finish(Setup::long("cmaes", budget).driver(), noisy);
        let runs = pieces.into_iter().flat_map(|piece| piece.runs);
        runs.filter(|run| run.evaluation.is_some()).collect::<Vec<_>>()
    };
    let long = evaluations(3000);
    for budget in [30, 200, 1700] {
        assert!(long.starts_with(&evaluations(budget)), "{budget}");
    }
}
