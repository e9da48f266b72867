//! `race` and `cmaes` on made-up problems whose best settings are known.

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use uphill_game::{Direction, Outcomes, Value};
use uphill_search::{
    Context, Dimension, Driver, Methods, Moments, Point, Range, Run, SearchSetup, SearchSummary,
    Seeds, Space, Step,
};

const UNIT: Range = Range::Real { min: 0.0, max: 1.0, log: false, step: Step::Fixed(0.01) };

/// A search that minimises.
#[derive(Clone)]
struct Setup {
    method: &'static str,
    ranges: Vec<Range>,
    budget: u64,
    parallel: u64,
    baseline: Option<Point>,
    start: u64,
}

struct Found {
    summary: SearchSummary,
    evaluations: Vec<Run>,
    /// How many games were in play whenever a score came in.
    in_play: Vec<usize>,
}

impl Setup {
    fn new(method: &'static str, settings: usize, budget: u64) -> Self {
        let ranges = vec![UNIT; settings];
        Self { method, ranges, budget, parallel: 64, baseline: None, start: 0 }
    }

    fn run(&self, cost: impl Fn(&[Value], u64) -> f64) -> Found {
        let dimension = |range| Dimension { name: String::new(), range, start: None };
        let space = Arc::new(Space::new(self.ranges.iter().cloned().map(dimension).collect()));
        let (mut seeds, budget) = (Seeds::new(4).search("", "", self.start), Some(self.budget));
        let plain = Context::new(&space, space.draw(&mut seeds.rng), seeds.rng);
        let context =
            Context { baseline: self.baseline.clone(), budget, parallel: self.parallel, ..plain };
        let mut driver = Driver::new(SearchSetup {
            method: Methods::default().find(self.method).unwrap().clone(),
            context,
            direction: Direction::Minimize,
            seed: seeds.search,
            holdout_seed: Seeds::new(0).holdout(),
            holdout_games: 1,
            earlier: Vec::new(),
        });
        let (mut playing, mut in_play) = (std::collections::VecDeque::new(), Vec::new());
        while !driver.is_finished() {
            playing.extend(std::iter::from_fn(|| driver.take(1)));
            in_play.push(playing.len());
            let game = playing.pop_front().unwrap();
            assert!(space.contains(&game.point));
            driver.report(game.number, cost(&game.point, game.seed), Outcomes::default());
        }
        let mut pieces = driver.take_pieces();
        let summary = pieces.last_mut().unwrap().summary.take().unwrap();
        let runs = pieces.into_iter().flat_map(|piece| piece.runs);
        Found {
            summary,
            evaluations: runs.filter(|run| run.evaluation.is_some()).collect(),
            in_play,
        }
    }

    /// The mean true cost of a few searches' results.
    fn regret(&self, truth: fn(&[Value]) -> f64, noise: impl Fn(&[Value], u64) -> f64) -> f64 {
        let result =
            |start| Self { start, ..self.clone() }.run(|at, seed| truth(at) + noise(at, seed));
        (0..4).map(|start| truth(&result(start).summary.best)).sum::<f64>() / 4.0
    }
}

fn real(value: &Value) -> f64 {
    value.as_real().unwrap_or_default()
}

fn bowl(point: &[Value]) -> f64 {
    point.iter().map(|value| (real(value) - 0.2).powi(2)).sum()
}

/// Bell-shaped with a standard deviation of 0.29, and unrelated from one point to the next.
fn noise(point: &[Value], seed: u64) -> f64 {
    let mixed = point.iter().fold(seed, |hash, value| hash.rotate_left(9) ^ real(value).to_bits());
    ChaCha8Rng::seed_from_u64(mixed).random::<[f64; 4]>().iter().sum::<f64>() / 2.0 - 1.0
}

#[test]
fn race_beats_random_search_with_four_times_its_games() {
    for settings in [2, 8, 30] {
        let race = Setup::new("race", settings, 400).regret(bowl, noise);
        let random = Setup::new("random", settings, 1600).regret(bowl, noise);
        assert!(race < random, "{settings} settings: {race} and {random}");
    }
}

#[test]
fn common_seeds_cancel_luck_that_dwarfs_the_settings() {
    for method in ["race", "cmaes"] {
        let regret = Setup::new(method, 5, 600).regret(bowl, |_, seed| 10.0 * noise(&[], seed));
        assert!(regret < 0.03, "{method}: {regret}");
    }
}

#[test]
fn cmaes_learns_a_narrow_slanted_valley() {
    let valley = |point: &[Value]| 1e6 * (real(&point[0]) - real(&point[1])).powi(2) + bowl(point);
    let setup = Setup { parallel: 1, ..Setup::new("cmaes", 4, 4000) };
    let regret = setup.regret(valley, |_, _| 0.0);
    assert!(regret < 1e-9, "{regret}");
}

#[test]
fn race_does_not_mind_the_scale_or_offset_of_scores() {
    for (scale, offset) in [(1.0, 0.0), (1e-200, 0.0), (1e200, 0.0), (1.0, -1e12)] {
        let cost = |at: &[Value], seed| (bowl(at) + noise(at, seed) / 10.0) * scale + offset;
        let regret = bowl(&Setup::new("race", 3, 400).run(cost).summary.best);
        assert!(regret < 0.02, "{scale} {offset}: {regret}");
    }
}

#[test]
fn names_integers_and_logarithms_are_tuned_together() {
    let ranges = vec![
        Range::Choices(["a", "b", "c", "d", "e"].map(Value::from).into()),
        Range::Int { min: -3, max: 3, log: false, step: Step::Fixed(1) },
        Range::Real { min: 1e-9, max: 1.0, log: true, step: Step::Percent(5.0) },
        Range::Int { min: 7, max: 7, log: false, step: Step::Fixed(1) },
    ];
    let cost = |at: &[Value], seed| {
        let misses =
            [f64::from(at[0] != "d".into()), real(&at[1]) - 3.0, real(&at[2]).log10() + 7.0];
        misses.iter().map(|miss| miss.abs()).sum::<f64>() + noise(at, seed) / 2.0
    };
    for method in ["race", "cmaes"] {
        let best =
            Setup { ranges: ranges.clone(), ..Setup::new(method, 0, 1000) }.run(cost).summary.best;
        assert_eq!(best[..2], ["d".into(), Value::Int(3)], "{method}");
        assert!((3e-8..3e-7).contains(&real(&best[2])), "{method}: {best:?}");
    }
}

#[test]
fn race_spends_any_budget_and_reports_the_mean_of_its_results_games() {
    let two_values = Range::Int { min: 0, max: 1, log: false, step: Step::Fixed(1) };
    let costs: [fn(&[Value], u64) -> f64; 3] = [|_, _| 3.0, |at, _| bowl(at), noise];
    for budget in (1..=25).chain([61, 333]) {
        for (ranges, parallel) in [(vec![UNIT; 3], 64), (vec![two_values.clone()], 1)] {
            for cost in costs {
                let setup =
                    Setup { ranges: ranges.clone(), parallel, ..Setup::new("race", 0, budget) };
                let Found { summary, evaluations, .. } = setup.run(cost);
                let at_best = evaluations.into_iter().filter(|run| run.point == summary.best);
                let scores: Vec<_> = at_best.flat_map(|run| Vec::from_iter(run.scores())).collect();
                assert_eq!(
                    (summary.games, summary.best_score),
                    (budget, Moments::of(&scores).mean())
                );
            }
        }
    }
}

#[test]
fn cmaes_ends_on_an_evaluation_of_its_result() {
    for budget in 1..40 {
        let Found { summary, evaluations, .. } = Setup::new("cmaes", 2, budget).run(noise);
        let last = evaluations.last().unwrap();
        assert_eq!((&last.point, last.observations[0].score), (&summary.best, summary.best_score));
    }
}

#[test]
fn race_keeps_parallel_games_in_play_until_the_end() {
    for parallel in [5, 64, 1000] {
        let found = Setup { parallel, ..Setup::new("race", 3, 20_000) }.run(noise);
        let until_the_end = &found.in_play[..20_000 - parallel as usize];
        let over_half = parallel as usize / 2 + 1..=parallel as usize;
        assert!(until_the_end.iter().all(|games| over_half.contains(games)), "{parallel}");
    }
}

#[test]
fn race_keeps_a_baseline_that_it_cannot_beat() {
    let needle: Point = [0.123, 0.987].map(Value::Real).into();
    let setup = Setup { baseline: Some(needle.clone()), ..Setup::new("race", 2, 1000) };
    let found = setup.run(|at, seed| f64::from(*at != *needle) + noise(at, seed));
    assert_eq!((&found.evaluations[1].point, &found.summary.best), (&needle, &needle));
}

/// A failure here means that stored studies would resume with other games: raise the method's
/// version, or undo the change.
#[test]
fn results_are_pinned() {
    let results = ["race", "cmaes"].map(|method| {
        let found = Setup::new(method, 3, 300).run(|at, seed| bowl(at) + noise(at, seed));
        found.summary.best_score
    });
    assert_eq!(results, [-0.071101992834379, 0.048275222946792984]);
}
