//! The core under thousands of seeded schedules of loss, delay, duplication, restarts and lies.
//! Each must end with the tables of an undisturbed run.

mod dice;
mod honesty;
mod world;

use std::fs;

use tokio_util::sync::CancellationToken;
use uphill_coordinator::{StudyStore, export};
use uphill_study::Plan;
use uphill_tables::Table;

use crate::world::{Weather, World};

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

fn tables(store: &StudyStore) -> Vec<Vec<u8>> {
    let dir = tempfile::tempdir().unwrap();
    export(store, dir.path(), false, &CancellationToken::new()).unwrap();
    [Table::Starts, Table::Evaluations, Table::Playoff, Table::Games]
        .map(|table| fs::read(dir.path().join(table.file_name())).unwrap())
        .into()
}

fn simulate(study: &str, schedules: u64) {
    let plan = Plan::parse(&format!("game = 'dice'\n{study}"), "study", &dice::catalog()).unwrap();
    let expected = tables(&World::new(&plan, 0, Weather::CALM).run().0);
    let (mut restarts, mut barred) = (0, 0);
    for seed in 0..schedules {
        let (store, tally) = World::new(&plan, seed, Weather::random(seed)).run();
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
