//! The studies. Each is one way in which plain statistics go wrong.

use uphill_analysis::{Family, Pick, Scope, Summary};
use uphill_tables::{Field, Table, Tables};

use crate::judge::{leeway, seeds};
use crate::toy::By::*;
use crate::toy::{Case, Draw};

const X: &str = "tune.x = { min = 0, max = 1 }";

/// The share of the studies of which this is so.
fn share(summaries: &[Summary], is_so: impl Fn(&Summary) -> bool) -> f64 {
    summaries.iter().filter(|it| is_so(it)).count() as f64 / summaries.len() as f64
}

fn keeps_the_baseline(summary: &Summary) -> bool {
    summary.answer.as_ref().is_some_and(|it| it.finalist.pick == Pick::Baseline)
}

/// The screen as one line.
fn says(summary: &Summary, phrase: &str) -> bool {
    summary.to_string().replace('\n', " ").contains(phrase)
}

fn numbers(first: u32, count: u32) -> String {
    format!("{:?}", Vec::from_iter(first..first + count))
}

fn by_x(game: &Draw) -> f64 {
    game.effect * game.x
}

/// The second arm is better by this much.
fn by_arm(game: &Draw, size: f64) -> f64 {
    game.effect * size * f64::from(game.a == 2)
}

fn noisy(game: &Draw, mean: f64) -> Option<f64> {
    Some(mean + game.normal(SeedAndSettings))
}

/// Instances differ, and suit some settings by chance.
fn on_maps(game: &Draw, mean: f64) -> Option<f64> {
    Some(mean + 2.0 * game.normal(Instance) + game.normal(InstanceAndSettings))
}

fn on_noisy_maps(game: &Draw, mean: f64) -> Option<f64> {
    Some(on_maps(game, mean)? + 0.5 * game.normal(SeedAndSettings))
}

fn near_one(game: &Draw) -> f64 {
    0.97 - 0.4 * game.effect * (1.0 - game.x)
}

fn win(game: &Draw, chance: f64) -> Option<f64> {
    Some(f64::from(game.uniform(SeedAndSettings, 0) < chance))
}

#[test]
fn nothing_matters() {
    let study = &format!("{X}\nbaseline.x = 0.5\nsearch.budget = 300");
    Case { study, mean: by_x, play: noisy }.judge("nothing matters", 0.6);
}

#[test]
fn equal_arms_on_eight_maps() {
    let study = &format!("toy.instances = {}\ncompare.a = [1, 2]", numbers(1, 8));
    Case { study, mean: |it| by_arm(it, 2.0), play: on_noisy_maps }
        .judge("equal arms on 8 maps", 0.6);
}

#[test]
fn tuning_on_too_few_maps_to_hold_any_out() {
    let study =
        &format!("toy.instances = [1, 2, 3, 4, 5]\n{X}\nbaseline.x = 0.5\nsearch.budget = 200");
    let summaries =
        Case { study, mean: by_x, play: on_maps }.judge("tuned on 5 maps, with no noise", 0.0);
    assert_eq!(share(&summaries, |it| says(it, "tuning instances") && !says(it, "fresh")), 1.0);
}

#[test]
fn tuning_with_maps_held_out() {
    let study = &format!(
        "toy.instances = [1, 2, 3, 4, 5]\ntoy.holdout_instances = {}\n{X}\nbaseline.x = 0.5
        search = {{ budget = 100, starts = 8, methods = ['random'] }}",
        numbers(501, 10)
    );
    Case { study, mean: |it| 5.0 * by_x(it), play: on_noisy_maps }
        .judge("8 searches on 5 maps, and 10 held out", 0.6);
}

#[test]
fn openings_are_held_out_by_default() {
    let study =
        &format!("toy.instances = {}\n{X}\nbaseline.x = 0.5\nsearch.budget = 300", numbers(1, 100));
    let play = |it: &Draw, mean: f64| {
        Some(
            (2.0 * (mean + it.uniform(InstanceAndSettings, 0) - 0.5)).round().clamp(0.0, 2.0) / 2.0,
        )
    };
    let mean = |it: &Draw| 0.5 + 0.5 * it.effect * f64::from(it.x > 0.7);
    let summaries = Case { study, mean, play }.judge("a deterministic engine on 100 openings", 0.6);
    let is_held_out =
        |it: &Summary| it.scope == Scope::FreshInstances && it.champions[0].scores.n() == 30;
    assert_eq!(share(&summaries, |it| is_held_out(it) && says(it, "held out from tuning")), 1.0);
}

#[test]
fn every_method_meets_all_the_instances() {
    for (budget, method) in [300, 3000]
        .into_iter()
        .flat_map(|it| ["climb", "cmaes", "race", "random"].map(|name| (it, name)))
    {
        let study = &format!(
            "toy.instances = {}\n{X}\nsearch = {{ budget = {budget}, methods = ['{method}'] }}",
            numbers(1, 50)
        );
        let dir = Case { study, mean: by_x, play: on_noisy_maps }.run(Draw::default());
        let (tables, instance) = (Tables::open(dir.path()).unwrap(), Field::Outcome(2));
        let mut met = std::collections::BTreeMap::<_, std::collections::BTreeSet<_>>::new();
        for batch in tables
            .cursor(Table::Trials, &[Field::Phase, instance])
            .read(0..tables.rows(Table::Trials))
        {
            let batch = batch.unwrap();
            for row in 0..batch.row_count() {
                met.entry(batch.value(Field::Phase, row).unwrap().to_string())
                    .or_default()
                    .insert(batch.value(instance, row));
            }
        }
        assert_eq!(
            (met["search"].len(), met["final"].len()),
            (35, 15),
            "{method} in {budget} games"
        );
        assert!(
            met["search"].is_disjoint(&met["final"]) && met["holdout"].is_disjoint(&met["final"])
        );
    }
}

#[test]
fn three_methods_on_fifty_instances() {
    let study = &format!(
        "toy.instances = {}\n{X}\nsearch = {{ budget = 700, methods = ['cmaes', 'random', 'climb'] }}",
        numbers(1, 50)
    );
    Case { study, mean: |it| 5.0 * by_x(it), play: on_noisy_maps }
        .judge("3 methods on 50 instances", 0.6);
}

#[test]
fn instances_that_are_all_that_matter() {
    let study = "toy.instances = [1, 2, 3]\ncompare.a = [1, 2]\nvalidate = { generalize = false, final_games = 100 }";
    let mean = |it: &Draw| {
        let on = |instance| on_maps(&Draw { instance, a: 0, ..*it }, 0.0).unwrap();
        (on(1) + on(2) + on(3)) / 3.0 + by_arm(it, 0.5)
    };
    let play = |it: &Draw, _| noisy(it, on_maps(&Draw { a: 0, ..*it }, by_arm(it, 0.5))?);
    Case { study, mean, play }.judge("3 instances that are all that matter", 0.8);
}

/// Higher settings gain 1 for each unit, and lose 100 in this share of games for each.
fn risky(game: &Draw, rate: f64, by: crate::toy::By) -> Option<f64> {
    let is_disaster = game.effect == 0.0 && game.uniform(by, 0) < rate * game.x;
    Some(game.x + 0.3 * game.normal(SeedAndSettings) - 100.0 * f64::from(is_disaster))
}

#[test]
fn a_rare_disaster() {
    let study = &format!("{X}\nbaseline.x = 0\nsearch.budget = 130");
    let mean = |it: &Draw| it.x - 4.0 * it.x * (1.0 - it.effect);
    Case { study, mean, play: |it, _| risky(it, 0.04, SeedAndSettings) }
        .judge("a disaster in up to 4% of games", 0.9);
    Case { study, mean, play: |it, _| risky(it, 0.04, Seed) }
        .judge("the same, on certain seeds", 0.9);
}

#[test]
fn a_disaster_that_only_the_search_is_likely_to_meet() {
    let study = &format!(
        "{X}\nbaseline.x = 0\nsearch = {{ budget = 600, methods = ['random'] }}\nvalidate.final_games = 30"
    );
    let mean = |it: &Draw| it.x - 2.0 * it.x * (1.0 - it.effect);
    let case = Case { study, mean, play: |it, _| risky(it, 0.02, SeedAndSettings) };
    let summaries = case.judge("a disaster in up to 2%, and a final of 30", 0.9);
    assert!(share(&summaries, |it| says(it, "The search met scores as far out as")) > 0.4);
}

#[test]
fn a_disaster_on_a_few_instances() {
    let study =
        &format!("toy.instances = {}\n{X}\nbaseline.x = 0\nsearch.budget = 300", numbers(1, 40));
    let mean = |it: &Draw| it.x - 5.0 * f64::from(it.x > 0.0) * (1.0 - it.effect);
    let play = |it: &Draw, _| {
        let is_disaster = it.effect == 0.0 && it.x > 0.0 && it.uniform(Instance, 0) < 0.1;
        Some(it.x + 0.3 * it.normal(SeedAndSettings) - 50.0 * f64::from(is_disaster))
    };
    Case { study, mean, play }.judge("a disaster on a tenth of 40 instances", 0.9);
}

#[test]
fn bad_settings_are_no_disasters() {
    let study = &format!("{X}\nbaseline.x = 0.2\nsearch.budget = 130");
    let mean = |it: &Draw| if it.x > 0.8 { -1e6 } else { 2.0 * it.x };
    Case { study, mean, play: noisy }.judge("the best lies beside a penalty", 0.6);

    let study =
        &format!("{X}\ntune.z = {{ min = 0, max = 1 }}\nbaseline.x = 0.2\nsearch.budget = 200");
    let mean = |it: &Draw| 3.0 * it.x - 1000.0 * f64::from(it.z > 0.9);
    Case { study, mean, play: noisy }.judge("a penalty far from the best", 0.85);
}

#[test]
fn skewed_scores() {
    let study = &format!("{X}\nsearch.budget = 60");
    let play = |it: &Draw, mean: f64| Some(mean * (1.5 * it.normal(SeedAndSettings) - 1.125).exp());
    Case { study, mean: |it| (5.0 * by_x(it)).exp(), play }.judge("lognormal scores", 0.4);
}

#[test]
fn a_skewed_arm_against_a_steady_one() {
    let play = |it: &Draw, mean: f64| {
        let pareto = it.uniform(Seed, 0).powf(-0.4) - 1.0 / 0.6;
        Some(mean + if it.a == 1 { pareto } else { 0.1 * it.normal(SeedAndSettings) })
    };
    let study = "compare.a = [1, 2]\nvalidate.final_games = 100";
    Case { study, mean: |it| by_arm(it, 1.0), play }
        .judge("a Pareto arm against a steady one", 0.4);
}

#[test]
fn many_equal_arms() {
    for (arms, name) in [(20, "20 equal arms"), (100, "100 equal arms")] {
        let study = &format!("compare.a = {}\nvalidate.final_games = 30", numbers(1, arms));
        Case { study, mean: |it| by_arm(it, 2.0), play: noisy }.judge(name, 0.6);
    }
}

#[test]
fn a_simulator_that_ignores_its_seed() {
    let study = &format!("{X}\nbaseline.x = 0.5\nsearch.budget = 100");
    let case = Case { study, mean: by_x, play: |it, mean| Some(mean + it.normal(Settings)) };
    let summaries = case.judge("the seed is ignored", 0.0);
    assert_eq!(
        share(&summaries, |it| says(it, "Is the seed used?")
            && it.champions[0].scores.ci().is_none()),
        1.0
    );

    let case =
        Case { study, mean: |_| 0.5, play: |it, _| Some(f64::from(it.normal(Settings) > 0.0)) };
    assert_eq!(
        share(&case.summaries(seeds() / 4), |it| it.tests.iter().any(|test| test.is_clear())),
        0.0
    );
}

#[test]
fn rates_near_one() {
    let study = &format!("{X}\nsearch.budget = 60");
    let with_draws = |it: &Draw, chance| {
        Some((win(it, chance)? + f64::from(it.uniform(SeedAndSettings, 1) < chance)) / 2.0)
    };
    let held_out = &format!(
        "toy.instances = [1, 2, 3, 4, 5]\ntoy.holdout_instances = {}\n{study}",
        numbers(501, 5)
    );
    let on_instances =
        |it: &Draw, chance: f64| win(it, chance + 0.06 * (it.uniform(Instance, 0) - 0.5));
    for (name, case, power) in [
        ("97% wins", Case { study, mean: near_one, play: win }, 0.4),
        ("97%, with draws", Case { study, mean: near_one, play: with_draws }, 0.4),
        (
            "97%, on 5 held-out instances",
            Case { study: held_out, mean: near_one, play: on_instances },
            0.1,
        ),
    ] {
        let is_a_share = |it: &Summary| {
            it.champions[0].scores.ci().is_none_or(|[low, high]| 0.0 <= low && high <= 1.0)
        };
        assert_eq!(share(&case.judge(name, power), is_a_share), 1.0);
    }
}

#[test]
fn searches_are_ranked_on_the_same_games() {
    let study = &format!(
        "toy.instances = {}\n{X}\nsearch = {{ budget = 100, starts = 10, methods = ['climb'] }}",
        numbers(1, 10)
    );
    let play = |it: &Draw, mean: f64| {
        Some(mean + 5.0 * it.normal(Instance) + 0.3 * it.normal(SeedAndSettings))
    };
    let summaries =
        Case { study, mean: |it| it.x, play }.judge("10 climbs on maps of uneven difficulty", 0.6);
    let x = |pick: &uphill_analysis::Finalist| pick.settings[0].1.as_real().unwrap();
    let gains: f64 = summaries.iter().map(|it| x(&it.champions[0]) - x(&it.top_scores[0])).sum();
    assert!(gains > 0.0, "the champions are worse than the top scores: {gains}");
}

#[test]
fn arms_are_compared_on_common_games() {
    let study = "compare.a = [1, 2]\ntune.z = { min = 0, max = 1 }\nsearch = { budget = 40, starts = 10, methods = ['random'] }";
    let common = |it: &Draw, mean: f64| {
        Some(mean + 5.0 * it.normal(Seed) + 0.5 * it.normal(SeedAndSettings))
    };
    Case { study, mean: |it| by_arm(it, 0.35), play: common }
        .judge("10 searches an arm, with noise that seeds share", 0.8);
    // The searches of an arm then agree, which says nothing of the next games.
    let of_arms = |it: &Draw, mean: f64| {
        Some(mean + it.normal(SeedAndArm) + 0.1 * it.normal(SeedAndSettings))
    };
    Case { study, mean: |it| by_arm(it, 1.5), play: of_arms }
        .judge("the same, with noise that an arm's searches share", 0.8);
}

#[test]
fn one_search_in_each_arm_does_not_compare_the_arms() {
    let study =
        &format!("compare.a = [1, 2]\n{X}\ntune.z = {{ min = 0, max = 1 }}\nsearch.budget = 100");
    let mean = |it: &Draw| (23.0 * it.x).sin() * (17.0 * it.z).cos() + by_arm(it, 2.0);
    let summaries =
        Case { study, mean, play: noisy }.judge("one search an arm, on rugged ground", 0.8);
    assert_eq!(share(&summaries, |it| says(it, "and not the arms")), 1.0);
}

#[test]
fn settings_that_crash_are_not_the_answer() {
    let play = |it: &Draw, mean: f64| (it.x < 0.7).then(|| mean + 0.3 * it.normal(SeedAndSettings));
    let mean = |it: &Draw| if it.x < 0.7 { 5.0 - 2.0 * by_x(it) } else { 100.0 };
    let study = &format!("minimize = 'score'\n{X}\nbaseline.x = 0.3\nsearch.budget = 100");
    let summaries = Case { study, mean, play }.judge("a stand-in that is the best score", 0.8);
    assert_eq!(share(&summaries, |it| it.champions[0].failed == 0), 1.0);

    for search in ["methods = ['climb'], starts = 6", "methods = ['random']", "methods = ['cmaes']"]
    {
        let study = &format!("minimize = 'score'\n{X}\nsearch = {{ budget = 200, {search} }}");
        let summaries = Case { study, mean, play }.summaries(seeds() / 4);
        assert_eq!(
            share(&summaries, |it| it.answer.as_ref().is_some_and(|it| it.finalist.failed == 0)),
            1.0,
            "{search}"
        );
    }
}

#[test]
fn settings_that_score_well_but_mostly_crash_are_not_the_answer() {
    let play = |it: &Draw, mean: f64| {
        let crashes = it.x > 0.5 && it.uniform(SeedAndSettings, 0) < 0.8;
        (!crashes).then(|| mean + 0.01 * it.normal(SeedAndSettings))
    };
    let mean = |it: &Draw| if it.x > 0.5 { 2.0 } else { 3.0 };
    for design in
        ["compare.x = [0.3, 0.7]\nvalidate.final_games = 100", &format!("{X}\nsearch.budget = 200")]
    {
        let study = &format!("minimize = 'score'\n{design}");
        let summaries = Case { study, mean, play }.summaries(seeds() / 4);
        assert_eq!(
            share(&summaries, |it| it.answer.as_ref().is_some_and(|it| it.finalist.failed == 0)),
            1.0,
            "{design}"
        );
    }
}

#[test]
fn an_outcome_that_failed_games_lack_is_not_compared() {
    // The second arm takes longer, and fails whenever it would take long.
    let play = |it: &Draw, mean: f64| noisy(it, mean).filter(|time| it.a == 1 || *time < 10.0);
    let study = "compare.a = [1, 2]\nvalidate = { outcomes = ['time'], final_games = 200 }";
    let summaries = Case { study, mean: |it| 10.0 + 0.1 * it.a as f64, play }.summaries(seeds());
    let is_compared =
        |it: &Summary| it.tests.iter().any(|it| it.a.column == "time" && it.outcome.is_ok());
    assert_eq!(share(&summaries, is_compared), 0.0);
}

#[test]
fn each_question_has_its_own_family() {
    let study = &format!(
        "compare.a = {}\n{X}\nbaseline.x = 0.5\nsearch = {{ budget = 20, methods = ['random'] }}\nvalidate.final_games = 100",
        numbers(1, 20)
    );
    let mean = |it: &Draw| 0.5 * it.effect * f64::from(it.x != 0.5);
    let case = Case { study, mean, play: noisy };
    let is_of_baselines = |it: &&uphill_analysis::Test| {
        it.family == Family::Final && it.b.pick == Some(Pick::Baseline)
    };
    let summaries = case.judge("20 arms, each with a baseline", 0.3);
    assert!(
        summaries
            .iter()
            .flat_map(|it| &it.tests)
            .filter(is_of_baselines)
            .all(|it| it.family_size == 20)
    );
}

#[test]
fn a_baseline_that_is_best_is_kept() {
    let mean = |it: &Draw| -4.0 * (it.x - 0.5).powi(2);
    let study = &format!("{X}\nbaseline.x = 0.5\nsearch.budget = 300");
    for summary in (Case { study, mean, play: noisy }).judge("the baseline is best", 0.0) {
        let is_ahead = summary.champions[0].scores.mean() > summary.baselines[0].scores.mean();
        assert_eq!(keeps_the_baseline(&summary), !is_ahead);
    }
    let study = "tune.x = { min = 0.9, max = 1.5 }\nbaseline.x = 0.5\nsearch.budget = 300";
    let summaries = Case { study, mean, play: noisy }.judge("the same, outside the range", 0.9);
    assert_eq!(share(&summaries, keeps_the_baseline), 1.0);
}

#[test]
fn a_tie_with_the_third_arm_is_told() {
    // The second arm is a hair behind the first in every game, and the third is their equal.
    let play = |it: &Draw, mean: f64| match it.a {
        3 => noisy(it, mean),
        _ => Some(mean + it.normal(Seed) + 0.01 * it.normal(SeedAndSettings)),
    };
    let case =
        Case { study: "compare.a = [1, 2, 3]", mean: |it| -0.005 * f64::from(it.a == 2), play };
    let summaries = case.judge("the third arm ties with the first", 0.4);
    assert!(share(&summaries, |it| says(it, "may be chance")) >= 0.93 - leeway(0.93, seeds()));
}

#[test]
fn a_search_that_works_is_not_said_never_to_have_improved() {
    let study = &format!("{X}\nsearch.budget = 300");
    let play = |it: &Draw, mean: f64| {
        Some(mean + 3.0 * it.normal(Seed) + 0.1 * it.normal(SeedAndSettings))
    };
    let summaries = Case { study, mean: |it| 5.0 * it.x, play }.judge("a steep slope", 0.9);
    assert!(
        share(&summaries, |it| it.searches[0].never_improved > 0.0) < 0.07 + leeway(0.07, seeds())
    );
}
