//! Whole studies of a game in which the settings change the noise and never the mean. Whatever
//! they find is luck, and the statistics must say so.

use tokio_util::sync::CancellationToken;
use uphill_analysis::{Family, SearchSummary, analyze};
use uphill_coordinator::export;
use uphill_study::Plan;

use crate::dice;
use crate::world::{Weather, World};

const STUDIES: u64 = 200;
/// One in twenty, and how far a count strays from that in all but one case in a hundred.
const EXPECTED: usize = 10;
const LEEWAY: usize = 8;

/// Of a six-sided die that counts from 0.
const TRUE_MEAN: f64 = 2.5;

/// The methods take the best of unlike numbers of evaluations, so their search scores differ.
const STUDY: &str = "game = 'dice'
set.lean = 0
compare.shake = [1, 30]
tune.wobble = { min = 0, max = 100, step = 10 }
baseline.wobble = 5
search = { methods = ['climb', 'race', 'random'], starts = 6, games = 1, budget = 16 }
validate = { holdout_games = 4, final_games = 30 }";

fn summary(seed: u64) -> SearchSummary {
    let plan = Plan::parse(&format!("seed = {seed}\n{STUDY}"), "study", &dice::catalog()).unwrap();
    let dir = tempfile::tempdir().unwrap();
    let (store, _) = World::new(&plan, 0, Weather::CALM).run();
    export(&store, dir.path(), false, &CancellationToken::new()).unwrap();
    analyze(dir.path()).unwrap()
}

#[test]
fn luck_fools_only_the_search_scores() {
    let summaries: Vec<_> = (0..STUDIES).map(summary).collect();
    let alarms = |family| {
        let is_alarmed =
            |it: &&SearchSummary| it.tests.iter().any(|it| it.family == family && it.is_clear());
        let is_tested = |it: &SearchSummary| {
            it.tests.iter().any(|it| it.family == family && it.outcome.is_ok())
        };
        assert!(summaries.iter().all(is_tested), "{family:?}");
        summaries.iter().filter(is_alarmed).count()
    };
    let honest =
        [Family::HoldoutScore, Family::HoldoutGain, Family::Arms, Family::Final].map(alarms);
    let fooled = alarms(Family::SearchScore);

    // The champion that leads the screen, though it was chosen among the arms by these very games.
    let intervals = summaries.iter().map(|summary| summary.champions[0].scores.ci().unwrap());
    let misses = intervals.filter(|[low, high]| !(low..=high).contains(&&TRUE_MEAN)).count();
    println!("of {STUDIES}: false alarms {honest:?}, in search scores {fooled}, misses {misses}");
    assert!(honest.iter().all(|alarms| *alarms <= EXPECTED + LEEWAY));
    assert!(fooled > EXPECTED + LEEWAY);
    assert!(misses.abs_diff(EXPECTED) <= LEEWAY);
}
