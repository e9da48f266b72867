//! Studies of a game that fails: at some jobs always, at some once, and at all on a broken worker.

use std::collections::BTreeSet;

use uphill_coordinator::{LoadedStudy, StudyStore};
use uphill_game::Capabilities;
use uphill_store::Origin;

use crate::dice::{self, Dice, Fate};
use crate::player::{ALWAYS_FAILS, Failing};
use crate::tables::tables;
use crate::weather::Weather;
use crate::world::{Tally, World};

/// Each test has this many studies, which differ in their seeds and so in which games fail.
const STUDIES: u64 = 10;
const SCHEDULES_EACH: u64 = 20;
const SCHEDULES: u64 = STUDIES * SCHEDULES_EACH;

const STUDY: &str = "dice.instances = ['felt', 'glass', 'wood']
dice.holdout_instances = ['ice', 'sand']
tune.lean = { min = 0, max = 9 }
baseline.lean = 1
search = { methods = ['climb', 'random'], games = 3, budget = 12 }
validate = { holdout_games = 2, final_games = 12 }";

fn capabilities(costly: bool, deterministic: bool) -> Capabilities {
    Capabilities { costly, deterministic, ..Capabilities::default() }
}

/// Runs every schedule, and holds each to the tables of a calm run in which no worker reports a
/// failure, and games go as `calmly` says.
fn simulate(
    dice: impl Fn() -> Dice,
    calmly: Failing,
    mut check: impl FnMut(u64, &StudyStore, &Tally),
) -> Vec<Tally> {
    let mut tallies = Vec::new();
    for number in 0..STUDIES {
        let study: LoadedStudy = dice().study(&format!("seed = {number}\n{STUDY}"));
        let calm = Weather { failing: calmly, ..Weather::CALM };
        let expected = tables(&World::new(&study, 0, calm).run().0);
        for seed in number * SCHEDULES_EACH..(number + 1) * SCHEDULES_EACH {
            let (store, tally) = World::new(&study, seed, Weather::with_failures(seed)).run();
            check(seed, &store, &tally);
            assert!(tables(&store) == expected, "schedule {seed} gave other tables");
            tallies.push(tally);
        }
    }
    tallies
}

fn assert_common(tallies: &[Tally], fault: &str, count: impl Fn(&Tally) -> u64) {
    let schedules = tallies.iter().filter(|tally| count(tally) > 0).count() as u64;
    println!("{fault}: in {schedules} of {SCHEDULES} schedules");
    assert!(schedules > SCHEDULES / 20, "too few schedules had {fault}");
}

fn assert_stormy(tallies: &[Tally]) {
    assert_common(tallies, "restarts", |tally| tally.restarts);
    assert_common(tallies, "lost connections", |tally| tally.losses);
    assert_common(tallies, "duplicates", |tally| tally.duplicates);
    assert_common(tallies, "jobs that failed once", |tally| tally.failed_once);
    assert_common(tallies, "batches that failed part-way", |tally| tally.failed_part_way);
    assert_common(tallies, "workers set aside", |tally| tally.set_aside);
}

/// Checks that just the jobs that always fail are stored as stand-ins, and counts them.
fn stand_ins(schedule: u64, store: &StudyStore) -> u64 {
    let mut count = 0;
    for id in store.journal.batch_ids().unwrap() {
        let batch = store.journal.batch(id).unwrap().unwrap();
        for seed in batch.seed..batch.seed + batch.games.len() as u64 {
            let (fate, origin) = (dice::fate(&batch.settings, seed), batch.origin);
            assert!(
                (origin == Origin::StandIn) == matches!(fate, Fate::AlwaysFails(_)),
                "in schedule {schedule}, a job that {fate:?} came from {origin:?}"
            );
            count += u64::from(origin == Origin::StandIn);
        }
    }
    count
}

fn with_stand_ins(capabilities: Capabilities) {
    let dice = || Dice::fallible(capabilities, true);
    let tallies = simulate(dice, Failing::StandingIn, |seed, store, tally| {
        assert_eq!(tally.stops, [], "schedule {seed} stopped");
        assert!(stand_ins(seed, store) > 0);
    });
    assert_stormy(&tallies);
}

/// Once a job that always fails has stopped the study, the world mends the game and resumes.
fn without_stand_ins(capabilities: Capabilities) {
    let dice = || Dice::fallible(capabilities, false);
    let mut kinds = BTreeSet::new();
    let tallies = simulate(dice, Failing::Never, |seed, _, tally| {
        let stops = tally.stops.iter().filter(|stop| stop.message.starts_with(ALWAYS_FAILS));
        let [stop] = stops.collect::<Vec<_>>()[..] else {
            panic!("schedule {seed} had these stops: {:?}", tally.stops);
        };
        let kind = format!("{:?}", stop.kind);
        assert!(stop.message.starts_with(&format!("{ALWAYS_FAILS} {kind}")), "{stop:?}");
        kinds.insert(kind);
    });
    assert_eq!(Vec::from_iter(kinds), ["BadResult", "Crash", "Timeout"]);
    assert_stormy(&tallies);
}

#[test]
fn costly_games_that_always_fail_get_stand_ins() {
    with_stand_ins(capabilities(true, false));
}

#[test]
fn quick_games_that_always_fail_get_stand_ins() {
    with_stand_ins(capabilities(false, false));
}

#[test]
fn costly_games_that_are_audited_get_stand_ins() {
    with_stand_ins(capabilities(true, true));
}

#[test]
fn quick_games_that_are_audited_and_raced_for_get_stand_ins() {
    with_stand_ins(capabilities(false, true));
}

#[test]
fn a_costly_game_with_no_stand_in_stops_the_study_and_loses_nothing() {
    without_stand_ins(capabilities(true, false));
}

#[test]
fn a_quick_game_with_no_stand_in_stops_the_study_and_loses_nothing() {
    without_stand_ins(capabilities(false, true));
}
