//! Each kind of study, of a game that never fails, with workers that may lie.

use crate::dice::Dice;
use crate::tables::tables;
use crate::weather::Weather;
use crate::world::World;

const SCHEDULES: u64 = 2000;

/// Matched budgets, a search in several pieces, one that the coordinator drives, and no search.
const STUDIES: [&str; 4] = [
    "compare.sides = [4, 6]\ntune.lean = { min = 0, max = 9 }\n\
     search = { methods = ['climb', 'random'], starts = 2, games = 2 }\n\
     validate = { holdout_games = 2, final_games = 10 }",
    "tune.lean = { min = 0, max = 9 }\n\
     search = { methods = ['random'], games = 250, budget = 4250 }\nvalidate.final_games = 5",
    "tune.lean = { min = 0, max = 9 }\n\
     search = { methods = ['random'], starts = 2, games = 260, budget = 260 }\n\
     validate = { holdout_games = 2, final_games = 4 }",
    "compare.sides = [4, 6, 8]\nvalidate.final_games = 140",
];

fn simulate(study: &str, schedules: u64) {
    let study = Dice::plain().study(study);
    let expected = tables(&World::new(&study, 0, Weather::CALM).run().0);
    let (mut restarts, mut barred) = (0, 0);
    for seed in 0..schedules {
        let (store, tally) = World::new(&study, seed, Weather::with_liars(seed)).run();
        assert!(tables(&store) == expected, "schedule {seed} gave other tables");
        restarts += tally.restarts;
        barred += tally.barred;
    }
    assert!(
        restarts > schedules / 2 && barred > schedules / 20,
        "{restarts} restarts, {barred} barred"
    );
}

#[test]
fn many_short_searches() {
    simulate(STUDIES[0], SCHEDULES / 2);
}

#[test]
fn a_search_in_pieces() {
    simulate(STUDIES[1], SCHEDULES / 10);
}

#[test]
fn searches_that_the_coordinator_drives() {
    simulate(STUDIES[2], SCHEDULES / 5);
}

#[test]
fn plain_evaluation() {
    simulate(STUDIES[3], SCHEDULES / 5);
}
