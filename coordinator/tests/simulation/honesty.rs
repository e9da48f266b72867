//! Whole studies of a game in which the settings change the noise and never the mean. Whatever
//! they find is luck, and the statistics must say so.

use std::collections::BTreeMap;

use tokio_util::sync::CancellationToken;
use uphill_analysis::{Family, Finalist, Summary, analyze};
use uphill_coordinator::export;

use crate::dice::Dice;
use crate::weather::Weather;
use crate::world::World;

const STUDIES: u64 = 200;
/// One in twenty, and how far a count strays from that in all but one case in a hundred.
const EXPECTED: usize = 10;
const LEEWAY: usize = 8;

/// Of a six-sided die that counts from 0.
const TRUE_MEAN: f64 = 2.5;

/// The methods take the best of unlike numbers of evaluations, so their search scores differ.
const TWO_ARMS: &str = "set.lean = 0
compare.shake = [1, 30]
tune.wobble = { min = 0, max = 100, step = 10 }
baseline.wobble = 5
search = { methods = ['climb', 'race', 'random'], starts = 6, games = 1, budget = 16 }
validate = { holdout_games = 4, final_games = 30 }";

const MANY_ARMS: &str = "set.lean = 0
compare.shake = [10, 20, 30, 40, 50, 60]
tune.wobble = { min = 0, max = 100, step = 10 }
search = { methods = ['random'], starts = 2, games = 1, budget = 6 }
validate = { holdout_games = 2, final_games = 30 }";

fn summary(study: &str, seed: u64) -> Summary {
    let study = Dice::plain().study(&format!("seed = {seed}\n{study}"));
    let dir = tempfile::tempdir().unwrap();
    let (store, _) = World::new(&study, 0, Weather::CALM).run();
    export(&store, dir.path(), false, &CancellationToken::new()).unwrap();
    analyze(dir.path()).unwrap()
}

fn misses_the_truth(champion: &Finalist) -> bool {
    let [low, high] = champion.scores.ci().unwrap();
    !(low..=high).contains(&TRUE_MEAN)
}

#[test]
fn luck_fools_only_the_search_scores() {
    let summaries: Vec<_> = (0..STUDIES).map(|seed| summary(TWO_ARMS, seed)).collect();
    let alarms = |family| {
        let is_alarmed =
            |it: &&Summary| it.tests.iter().any(|it| it.family == family && it.is_clear());
        let is_tested =
            |it: &Summary| it.tests.iter().any(|it| it.family == family && it.outcome.is_ok());
        assert!(summaries.iter().all(is_tested), "{family:?}");
        summaries.iter().filter(is_alarmed).count()
    };
    let honest =
        [Family::HoldoutScore, Family::HoldoutGain, Family::Arms, Family::Final].map(alarms);
    let fooled = alarms(Family::SearchScore);

    // The champion that leads the screen was chosen among the arms by these very games. That costs
    // its interval little with two arms, and nothing is claimed of it with more.
    let misses = summaries.iter().filter(|it| misses_the_truth(&it.champions[0])).count();
    println!("of {STUDIES}: false alarms {honest:?}, in search scores {fooled}, misses {misses}");
    assert!(honest.iter().all(|alarms| *alarms <= EXPECTED + LEEWAY));
    assert!(fooled > EXPECTED + LEEWAY);
    assert!(misses.abs_diff(EXPECTED) <= LEEWAY);
}

#[test]
fn among_many_arms_each_champions_own_interval_covers_the_truth() {
    let mut misses: BTreeMap<String, usize> = BTreeMap::new();
    for seed in 0..STUDIES {
        for champion in &summary(MANY_ARMS, seed).champions {
            let of_arm = misses.entry(format!("{:?}", champion.arm)).or_default();
            *of_arm += usize::from(misses_the_truth(champion));
        }
    }
    assert_eq!(misses.len(), 6);
    assert!(misses.values().all(|misses| misses.abs_diff(EXPECTED) <= LEEWAY), "{misses:?}");
}
