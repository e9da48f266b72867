//! `race` and `cmaes` on made-up problems whose best settings are known.

use std::collections::BTreeSet;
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
    instances: u64,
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
        Self { method, ranges, budget, parallel: 64, baseline: None, start: 0, instances: 1 }
    }

    fn run(&self, cost: impl Fn(&[Value], u64) -> f64) -> Found {
        let dimension = |range| Dimension { name: String::new(), range, start: None };
        let space = Arc::new(Space::new(self.ranges.iter().cloned().map(dimension).collect()));
        let (mut seeds, budget) = (Seeds::new(4).search("", "", self.start), Some(self.budget));
        let plain = Context::new(&space, space.draw(&mut seeds.rng), seeds.rng);
        let context = Context {
            baseline: self.baseline.clone(),
            budget,
            parallel: self.parallel,
            instance_count: self.instances,
            ..plain
        };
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
fn cmaes_recommends_a_point_that_it_has_evaluated() {
    for budget in 1..40 {
        let Found { summary, evaluations, .. } = Setup::new("cmaes", 2, budget).run(noise);
        let mut results = evaluations.iter().map(|it| (&it.point, it.observations[0].score));
        assert!(results.any(|it| it == (&summary.best, summary.best_score)));
    }
}

#[test]
fn race_keeps_parallel_games_in_play_until_the_end() {
    // It begins with few games in play, unless it is asked for more than the usual.
    for (parallel, first) in [(5, 0), (64, 256), (1000, 0)] {
        let found = Setup { parallel, ..Setup::new("race", 3, 20_000) }.run(noise);
        let until_the_end = &found.in_play[first..20_000 - parallel as usize];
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

#[test]
fn a_races_games_are_the_first_of_a_longer_ones() {
    let games = |budget, parallel| {
        let setup = Setup { parallel, ..Setup::new("race", 3, budget) };
        let runs = setup.run(|at, seed| bowl(at) + noise(at, seed)).evaluations;
        Vec::from_iter(runs.iter().flat_map(|run| run.seeds().map(|it| (run.point.clone(), it))))
    };
    for parallel in [1, 64, 300] {
        let longest = games(1100, parallel);
        for budget in [1, 7, 61, 1000] {
            assert!(games(budget, parallel) == longest[..budget as usize], "{parallel} {budget}");
        }
    }
}

#[test]
fn race_pools_the_weak_evidence_of_wins_and_losses() {
    // The middle wins 4% less often than the best, which only thousands of games can show.
    let loss = |at: &[Value], seed| f64::from(0.15 * bowl(at) / 2.0 + noise(at, seed) > 0.0);
    let result = |start| Setup { start, ..Setup::new("race", 4, 20_000) }.run(loss).summary.best;
    let regret = (0..4).map(|start| bowl(&result(start))).sum::<f64>() / 4.0;
    assert!(regret < 0.06, "{regret}");
}

#[test]
fn race_goes_to_the_bottom_of_a_narrow_slanted_valley() {
    let valley = |point: &[Value]| 1e6 * (real(&point[0]) - real(&point[1])).powi(2) + bowl(point);
    let regret = Setup::new("race", 4, 2000).regret(valley, |_, _| 0.0);
    assert!(regret < 1e-6, "{regret}");
}

#[test]
fn race_comes_near_a_cliff_but_stays_on_top() {
    let cliff = |at: &[Value]| if real(&at[0]) < 0.3 { 1e6 } else { bowl(at) - 0.01 };
    let regret = Setup::new("race", 3, 400).regret(cliff, |at, seed| noise(at, seed) / 10.0);
    assert!(regret < 0.005, "{regret}");
}

#[test]
fn race_does_not_mind_how_large_a_penalty_is_that_strikes_at_random() {
    for penalty in [10.0, 1e12] {
        let luck = |at: &[Value], seed: u64| {
            if noise(at, !seed) > 0.58 { penalty } else { noise(at, seed) / 10.0 }
        };
        let regret = Setup::new("race", 4, 1500).regret(bowl, luck);
        assert!(regret < 0.01, "{penalty}: {regret}");
    }
}

#[test]
fn race_counts_a_penalty_that_some_settings_risk() {
    // The usual game is best at 1, and the mean at 0.
    let cost = |at: &[Value], seed: u64| {
        let is_hit = ChaCha8Rng::seed_from_u64(seed ^ real(&at[0]).to_bits())
            .random_bool(0.04 * real(&at[0]));
        noise(at, seed) / 5.0 - real(&at[0]) + if is_hit { 100.0 } else { 0.0 }
    };
    for start in 0..4 {
        let best = Setup { start, ..Setup::new("race", 2, 15_000) }.run(cost).summary.best;
        assert!(real(&best[0]) < 0.2, "{best:?}");
    }
}

#[test]
fn race_counts_an_instance_that_outweighs_the_rest() {
    let cost = |at: &[Value], seed: u64| {
        let (weight, best) = if seed.is_multiple_of(8) { (100.0, 0.8) } else { (1.0, 0.2) };
        weight * (real(&at[0]) - best).powi(2) + bowl(&at[1..])
    };
    for start in 0..4 {
        let best =
            Setup { start, instances: 8, ..Setup::new("race", 2, 1000) }.run(cost).summary.best;
        assert!((real(&best[0]) - 0.761).abs() < 0.06, "{best:?}");
    }
}

#[test]
fn race_finds_the_best_of_few_combinations_that_have_no_order() {
    let names =
        |count| Range::Choices(["p", "q", "r", "s"][..count].iter().map(|&it| it.into()).collect());
    let ranges = vec![names(4), names(4), names(3)];
    for start in 0..40 {
        let cost = |at: &[Value], _| {
            let letters = at.iter().flat_map(Value::as_text).flat_map(str::bytes);
            noise(&[], letters.fold(start, |number, letter| number << 8 | u64::from(letter)))
        };
        let found = Setup { ranges: ranges.clone(), start, ..Setup::new("race", 0, 100) }.run(cost);
        let tried = BTreeSet::from_iter(found.evaluations.iter().map(|run| &run.point));
        let least = tried.iter().map(|point| cost(point, 0)).fold(f64::MAX, f64::min);
        assert_eq!((tried.len(), found.summary.best_holdout), (48, least));
    }
}

#[test]
fn race_finds_large_and_small_values_in_wide_ranges() {
    let ranges = vec![Range::Int { min: 1, max: 1000, log: false, step: Step::Fixed(1) }; 3];
    for best in [8.0, 850.0] {
        let miss = |at: &[Value]| at.iter().map(|it| (real(it) / best).ln().powi(2)).sum::<f64>();
        let setup = Setup { ranges: ranges.clone(), ..Setup::new("race", 0, 500) };
        let found = setup.run(|at, seed| miss(at) + noise(at, seed)).summary.best;
        assert!(miss(&found) < 0.15, "{found:?}");
    }
}

#[test]
fn race_does_not_trade_a_good_baseline_for_luck() {
    let baseline: Point = [0.2; 12].map(Value::Real).into();
    let is_kept = |start: &u64| {
        let setup = Setup {
            baseline: Some(baseline.clone()),
            start: *start,
            ..Setup::new("race", 12, 300)
        };
        setup.run(|at, seed| bowl(at) + 3.0 * noise(at, seed)).summary.best == baseline
    };
    assert!((0..20).filter(is_kept).count() >= 19);
}

/// A failure here means that stored studies would resume with other games: raise the method's
/// version, or undo the change.
#[test]
fn results_are_pinned() {
    let results = ["race", "cmaes"].map(|method| {
        let found = Setup::new(method, 3, 300).run(|at, seed| bowl(at) + noise(at, seed));
        found.summary.best_score
    });
    assert_eq!(results, [0.03655641711989016, 0.3235427169779922]);
}
