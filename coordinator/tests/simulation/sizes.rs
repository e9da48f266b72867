//! Studies that are finished early, run out of time or shrink, with a crash at every step. Each must
//! end with the tables that its own `study.toml` gives from scratch.

use std::collections::{BTreeMap, BTreeSet};

use uphill_coordinator::{LoadedStudy, StudyStore};
use uphill_store::Journal;
use uphill_study::{Catalog, Study};

use crate::dice::{self, Dice};
use crate::tables::tables;
use crate::weather::Weather;
use crate::world::{Script, Tally, World};

const TUNE: &str = "compare.sides = [4, 6]\ntune.lean = { min = 0, max = 9 }";

/// Searches that the coordinator drives.
const HOSTED: &str = "search = { methods = ['random'], starts = 2, games = 2, budget = 16 }
    validate = { holdout_games = 4, final_games = 12 }";

/// Searches that workers drive, in several pieces.
const IN_PIECES: &str = "search = { methods = ['random'], games = 200, budget = 17000 }
    validate = { holdout_games = 2, final_games = 5 }";

/// Many short searches with matched budgets.
const MATCHED: &str = "search = { methods = ['climb', 'random'], starts = 4, games = 2 }
    validate = { holdout_games = 2, final_games = 10 }";

/// A study as its user runs it.
pub struct Case {
    pub written: Study,
    pub catalog: Catalog,
    pub loaded: LoadedStudy,
    /// The tables from scratch of each study that it has ended as.
    expected: BTreeMap<String, Vec<Vec<u8>>>,
}

impl Case {
    pub fn new(dice: Dice, text: &str) -> Self {
        let (written, catalog) = (dice::parse(text), dice.catalog());
        let loaded = LoadedStudy::new(&written, &catalog).unwrap();
        Self { written, catalog, loaded, expected: BTreeMap::new() }
    }

    pub fn world(
        &self,
        seed: u64,
        weather: Weather,
        finish_at: Option<u32>,
        crash_at: Option<u32>,
    ) -> World<'_> {
        let command = Some((&self.written, &self.catalog));
        World::new(&self.loaded, seed, weather).with(Script {
            command,
            finish_at,
            crash_at,
            stop_at: None,
        })
    }

    pub fn calm(&self) -> (StudyStore, Tally) {
        self.world(0, Weather::CALM, None, None).run()
    }

    #[track_caller]
    fn assert_as_from_scratch(&mut self, store: &StudyStore) {
        let text = store.journal.study().unwrap().unwrap().text;
        let expected = self.expected.entry(text.clone()).or_insert_with(|| {
            let study = LoadedStudy::new(&Study::parse(&text).unwrap(), &self.catalog).unwrap();
            tables(&World::new(&study, 0, Weather::CALM).run().0)
        });
        assert!(tables(store) == *expected, "other tables than from scratch:\n{text}");
    }
}

/// Gives how many different studies came of it.
fn finish_at_every_step(dice: Dice, text: &str) -> usize {
    let mut case = Case::new(dice, text);
    let steps = case.calm().1.steps;

    for step in 0..steps {
        // The crash takes the request with it, or comes just after the cut.
        for crash in [step, step + 1] {
            let (store, _) = case.world(0, Weather::CALM, Some(step), Some(crash)).run();
            case.assert_as_from_scratch(&store);
        }
    }
    for seed in 0..12 {
        let (store, _) =
            case.world(seed, Weather::stormy(seed), Some(seed as u32 * steps / 12), None).run();
        case.assert_as_from_scratch(&store);
    }
    case.expected.len()
}

#[test]
fn hosted_searches_finish_at_any_step() {
    assert!(finish_at_every_step(Dice::costly(), &format!("{TUNE}\n{HOSTED}")) > 4);
}

#[test]
fn searches_in_pieces_finish_at_any_step() {
    assert!(finish_at_every_step(Dice::plain(), &format!("{TUNE}\n{IN_PIECES}")) > 2);
}

#[test]
fn races_finish_at_any_step() {
    let search = "search.budget = 40\nvalidate = { holdout_games = 2, final_games = 4 }";
    assert!(finish_at_every_step(Dice::costly(), &format!("{TUNE}\n{search}")) > 4);
}

#[test]
fn matched_searches_finish_at_any_step() {
    assert!(finish_at_every_step(Dice::plain(), &format!("{TUNE}\n{MATCHED}")) > 2);
}

#[test]
fn a_comparison_finishes_at_any_step() {
    let study = "compare.sides = [4, 6]\nvalidate.final_games = 200";
    assert!(finish_at_every_step(Dice::plain(), study) > 2);
}

#[test]
fn a_liar_is_undone_in_a_study_that_finishes_early() {
    let mut case = Case::new(Dice::costly(), &format!("{TUNE}\n{HOSTED}"));
    for seed in 0..60 {
        let script = Script { finish_at: Some(seed as u32), ..Script::default() };
        let (store, _) =
            World::new(&case.loaded, seed, Weather::with_liars(seed)).with(script).run();
        case.assert_as_from_scratch(&store);
    }
}

#[test]
fn a_finished_study_keeps_most_of_its_games_and_goes_on_to_the_whole() {
    let search = "search = { methods = ['random'], games = 2, budget = 300 }";
    let case = Case::new(Dice::costly(), &format!("{TUNE}\n{search}"));
    let (whole, undisturbed) = case.calm();
    for seed in 0..5 {
        let (mut store, first) = case.world(seed, Weather::CALM, Some(40), None).run();
        let kept = 2 * store.plan.searches.budget.unwrap();
        assert!(kept < 600 && kept <= first.search_games);
        // One worker leaves no stragglers, so the two arms are level.
        assert!(first.workers > 1 || kept + 20 > first.search_games, "{kept} of {first:?}");

        let mut progress = store.journal.progress().unwrap();
        progress.set_phase(uphill_proto::wire::Phase::Done);
        store.journal.set_progress(&progress).unwrap();
        let second;
        (store, second) = case.world(seed, Weather::CALM, None, None).run_in(store);
        assert!(tables(&store) == tables(&whole));
        assert!(second.search_games <= undisturbed.search_games - kept);
    }
}

#[test]
fn the_time_holds_across_a_crash_at_any_step() {
    let search = "search = { methods = ['random'], games = 2, time = '6s' }";
    let mut case = Case::new(Dice::costly(), &format!("{TUNE}\n{search}"));
    let mut budgets = BTreeSet::new();
    // This schedule has no slow worker, whose games would overrun so short a time.
    let run = |case: &Case, crash_at| case.world(2, Weather::CALM, None, crash_at).run();
    for step in 0..run(&case, None).1.steps {
        let (store, tally) = run(&case, Some(step));
        case.assert_as_from_scratch(&store);
        let spent = store.journal.progress().unwrap().seconds_spent;
        // A crash loses at most the second since the last note.
        let elapsed = tally.elapsed.as_secs_f64();
        assert!(
            elapsed < 7.0 && spent > elapsed - 1.5,
            "{spent} s of {elapsed} with a crash at {step}"
        );
        budgets.extend(store.plan.study.search.budget);
    }
    assert!(budgets.first() > Some(&2), "{budgets:?}");
}

#[test]
fn a_climb_that_is_soon_over_leaves_the_forecast_alone() {
    let search = "search = { methods = ['climb', 'random'], games = 2, budget = 1e6 }";
    let case = Case::new(Dice::costly(), &format!("{TUNE}\n{search}\nvalidate.holdout_games = 1"));
    let script = Script { stop_at: Some(100), ..Script::default() };
    let (store, _) = World::new(&case.loaded, 2, Weather::CALM).with(script).run();
    let progress = store.journal.progress().unwrap();
    assert!(progress.searches_done == 2 && progress.games > 2_000_000, "{progress:?}");
}

#[test]
fn validation_ends_about_when_the_time_does() {
    let search = "search = { methods = ['random'], games = 2, time = '1m' }";
    for rest in [
        format!("tune.lean = {{ min = 0, max = 9 }}\n{search}"),
        "compare.sides = [4, 6]\nsearch.time = '1m'\nvalidate.final_games = 1e8".to_owned(),
    ] {
        let case = Case::new(Dice::costly(), &rest);
        for seed in 0..4 {
            let (store, tally) = case.world(seed, Weather::CALM, None, None).run();
            assert!((45..=63).contains(&tally.elapsed.as_secs()), "{tally:?}");
            assert!(store.plan.validation.final_games >= 100 && store.plan.searches.time.is_none());
        }
    }
}

#[test]
fn a_study_shrinks_and_grows_back_with_a_crash_at_any_step() {
    for (dice, large, edits) in [
        (
            Dice::costly as fn() -> Dice,
            HOSTED,
            [
                ("16", "9"),
                ("starts = 2", "starts = 1"),
                ("4, final_games = 12", "3, final_games = 5"),
            ],
        ),
        (
            Dice::plain,
            IN_PIECES,
            [("17000", "5000"), ("= 5 ", "= 3 "), ("validate", "baseline.lean = 3\nvalidate")],
        ),
        (
            Dice::plain,
            MATCHED,
            [
                ("starts = 4", "starts = 3"),
                ("= 10", "= 6"),
                ("validate", "baseline.lean = 3\nvalidate"),
            ],
        ),
    ] {
        let small = edits.iter().fold(large.to_owned(), |text, (from, to)| text.replace(from, to));
        let [large, mut small] =
            [large, &small].map(|it| Case::new(dice(), &format!("{TUNE}\n{it}")));
        let whole = tables(&large.calm().0);
        let steps = small.world(0, Weather::CALM, None, None).run_in(large.calm().0).1.steps;
        for step in 0..steps {
            let (store, tally) =
                small.world(0, Weather::CALM, None, Some(step)).run_in(large.calm().0);
            assert_eq!(tally.search_games, 0);
            small.assert_as_from_scratch(&store);

            let (store, tally) = large.world(0, Weather::CALM, None, Some(step)).run_in(store);
            assert_eq!(tally.search_games, 0);
            assert!(tables(&store) == whole);
        }
    }
}

#[test]
fn a_study_from_a_stopped_run_crashes_and_finishes_at_any_step() {
    let (dir, old) =
        (tempfile::tempdir().unwrap(), Case::new(Dice::plain(), &format!("{TUNE}\n{MATCHED}")));
    std::fs::create_dir(dir.path().join(".state")).unwrap();
    let journal = Journal::open(&dir.path().join(".state/journal.sqlite"), &|_| None).unwrap();
    let store = StudyStore::begin(old.loaded.clone(), journal).unwrap();
    drop(
        World::new(&old.loaded, 2, Weather::CALM)
            .with(Script { stop_at: Some(8), ..Script::default() })
            .run_in(store),
    );

    let from = format!("budget = 16, from = '{}'", dir.path().display());
    let wider = TUNE.replace("max = 9", "max = 20");
    let text = format!("{wider}\n{}", HOSTED.replace("budget = 16", &from));
    let case = Case::new(Dice::plain(), &text);
    assert!(case.loaded.plan.searches.warm_starts.iter().all(|arm| !arm.evaluations.is_empty()));
    let (whole, undisturbed) = case.calm();
    let whole = tables(&whole);
    for step in 0..undisturbed.steps {
        assert!(tables(&case.world(0, Weather::CALM, None, Some(step)).run().0) == whole);

        let (store, _) = case.world(0, Weather::CALM, Some(step), Some(step + 1)).run();
        let mut cut = case.written.clone();
        store.plan.write_size(&mut cut);
        let cut = LoadedStudy::new(&cut, &case.catalog).unwrap();
        assert!(tables(&store) == tables(&World::new(&cut, 0, Weather::CALM).run().0), "{step}");
    }
}
