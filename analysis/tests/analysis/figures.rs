//! What the analysis finds, and how `summary.json` says it.

use std::fs;

use serde_json::json;
use uphill_analysis::{Family, Summary, Test, Untestable, analyze};
use uphill_game::{Direction, Value};

use crate::toy::Toy;

fn summarize(toy: &Toy) -> Summary {
    analyze(toy.write().path()).unwrap()
}

fn family(summary: &Summary, family: Family) -> Vec<&Test> {
    summary.tests.iter().filter(|test| test.family == family).collect()
}

/// For each family, how many tests it lists and how many its first is corrected for.
fn family_sizes(summary: &Summary) -> [(usize, u64); 5] {
    use Family::*;
    [SearchScore, HoldoutScore, HoldoutGain, Arms, Final].map(|name| {
        let tests = family(summary, name);
        (tests.len(), tests.first().map_or(0, |test| test.family_size))
    })
}

fn leader(summary: &Summary) -> &Value {
    &summary.champions[0].arm[0].1
}

#[test]
fn true_differences_are_found_and_no_others() {
    let summary = summarize(&Toy { starts: 1000, ..Toy::default() });
    assert_eq!(family_sizes(&summary), [(3, 3), (3, 3), (6, 6), (6, 6), (9, 3)]);
    assert_eq!(leader(&summary), &"path".into());
    let truths = [
        &[0.0; 3][..],
        &[-100.0; 3],
        &[0.0, 100.0].repeat(3),
        &[-1000.0, -2000.0, -1000.0].repeat(2),
        &[-1000.0, -2000.0, -1000.0],
        &[300.0, 200.0].repeat(3),
    ];
    for (test, truth) in summary.tests.iter().zip(truths.concat()) {
        assert!((test.outcome.unwrap().difference - truth).abs() < 50.0, "{test:?}");
        assert_eq!(test.is_clear(), truth != 0.0, "{test:?}");
    }
}

#[test]
fn searches_are_counted_alike_in_either_direction() {
    for (direction, best) in [(Direction::Maximize, "path"), (Direction::Minimize, "euclidean")] {
        let summary = summarize(&Toy { direction, ..Toy::default() });
        assert_eq!(leader(&summary), &best.into());
        assert_eq!(summary.searches.len(), 6);
        for searches in &summary.searches {
            assert_eq!((searches.starts, searches.games), (200, 72_000));
            // On fresh games, only `random` gains, and by little beside the noise.
            let unimproved = if searches.method == "climb" { 0.44..0.6 } else { 0.3..0.47 };
            assert!(unimproved.contains(&searches.never_improved), "{}", searches.never_improved);
            assert_eq!(searches.gain.mean(), 384.0);
            assert_eq!(searches.iterations, [(2, 50), (3, 50), (4, 50), (5, 50)].into());
            let gains = &searches.histograms.gain.counts;
            assert_eq!(gains, &[50, 0, 0, 0, 0, 50, 0, 0, 0, 0, 50, 0, 0, 0, 0, 50]);
            assert_eq!(searches.histograms.best_score.counts.iter().sum::<u64>(), 200);
        }
    }
}

#[test]
fn above_twenty_arms_each_meets_the_best_alone() {
    let small = |arms| Toy { starts: 3, games: 3, ..Toy::with_arms(arms) };
    assert_eq!(family_sizes(&summarize(&small(20)))[3..], [(380, 380), (230, 190)]);
    for (direction, best) in [(Direction::Maximize, 20), (Direction::Minimize, 0)] {
        let summary = summarize(&Toy { direction, noise: 100.0, ..small(21) });
        assert_eq!(family_sizes(&summary)[3..], [(40, 420), (62, 210)]);
        let mut between_arms = summary.tests.iter().filter(|test| test.a.arm != test.b.arm);
        assert!(between_arms.all(|test| test.a.arm[0].1 == Value::Int(best)));
    }
}

#[test]
fn pairs_stay_together_through_a_long_final() {
    let summary = summarize(&Toy { methods: vec![], games: 70_000, ..Toy::default() });
    assert_eq!(family_sizes(&summary), [(0, 0), (0, 0), (0, 0), (0, 0), (3, 3)]);
    let mean = |arm| summary.champions.iter().find(|c| &c.arm == arm).unwrap().scores.mean();
    for test in &summary.tests {
        let figures = test.outcome.unwrap();
        assert_eq!((test.a.n, figures.df), (70_000, Some(69_999.0)));
        assert!((figures.difference - (mean(&test.a.arm) - mean(&test.b.arm))).abs() < 1e-9);
    }
}

#[test]
fn picks_that_played_other_seeds_are_refused() {
    let error = analyze(Toy { seed_drift: 1, ..Toy::default() }.write().path()).unwrap_err();
    assert!(error.is_bad_input() && error.path.ends_with("games.parquet"));
}

#[test]
fn one_search_and_one_game_give_no_tests_but_reasons() {
    let summary = summarize(&Toy { starts: 1, games: 1, ..Toy::default() });
    assert_eq!(summary.tests.len(), 27);
    assert!(summary.tests.iter().all(|test| test.outcome == Err(Untestable::OneValue)));
}

#[test]
fn the_file_has_nulls_for_what_is_not_known() {
    let arms = vec![false.into(), true.into()];
    let dir = Toy { arms, methods: vec![], games: 2, noise: 0.0, ..Toy::default() }.write();
    analyze(dir.path()).unwrap().write(dir.path()).unwrap();
    let text = fs::read_to_string(dir.path().join("summary.json")).unwrap();

    let champion = |metric: bool, mean: f64| {
        json!({
            "arm": { "metric": metric }, "pick": "champion", "method": null, "settings": {},
            "final": { "n": 2, "mean": mean, "sd": 0.0, "ci": null, "min": mean, "max": mean },
            "failed": 0,
        })
    };
    let sample =
        |metric| json!({ "arm": { "metric": metric }, "pick": "champion", "column": "points" });
    let mut answer = champion(true, 2300.0);
    answer["unclear_against"] = json!([{ "arm": { "metric": false }, "pick": "champion" }]);
    let expected = json!({
        "game": "toy", "rules": 1, "partial": false,
        "objective": { "outcome": "points", "direction": "maximize" },
        "answer": answer, "scope": "games",
        "champions": [champion(true, 2300.0), champion(false, 1300.0)],
        "baselines": [], "top_scores": [], "searches": [],
        "tests": [{
            "family": "final", "a": sample(false), "b": sample(true), "n_a": 2, "n_b": 2, "test": null,
            "difference": null, "ci": null, "effect_size": null, "t": null, "df": null, "p": null,
            "family_size": 0, "p_bonferroni": null,
            "reason": "neither sample varies",
        }],
    });
    assert_eq!(serde_json::from_str::<serde_json::Value>(&text).unwrap(), expected);
}

#[test]
fn only_the_layout_makes_an_outcome_the_instance() {
    let toy = Toy { methods: vec![], games: 9, ..Toy::default() };
    for (sample_instance, samples) in [(None, 9), (Some(0), 1)] {
        let mut layout = toy.layout();
        layout.outcomes[0].name = "instance".into();
        layout.sample_instance = sample_instance;
        let summary = analyze(toy.write_as(layout).path()).unwrap();
        assert_eq!(summary.champions[0].scores.n(), samples);
    }
}
