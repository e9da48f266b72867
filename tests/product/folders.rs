//! What happens to a folder that already holds something: the same study, less of it, or another.

use std::collections::BTreeSet;
use std::fs;
use std::num::NonZeroUsize;
use std::sync::mpsc;

use uphill::{CancellationToken, Catalog, TicketSource, Worker};
use uphill_tables::Table;

use crate::doctored::{Doctored, PLAYOFF_SEEDS, PROBE_SEEDS, block_on};
use crate::support::{PATIENCE, SMALL_STUDY, Sandbox};

/// Runs `s.toml` in `out` on this worker alone.
fn finish_on(worker: &Worker, sandbox: &Sandbox) {
    let coordinator = sandbox.spawn("coordinator s.toml --out out");
    sandbox.wait_for_status("out", |status| status["state"] == "running");
    let (ticket, stop) = (TicketSource::File(sandbox.path("out/ticket")), CancellationToken::new());
    let work = async { tokio::time::timeout(PATIENCE, worker.run(&ticket, PATIENCE, &stop)).await };
    block_on(work).unwrap().unwrap();
    coordinator.wait().expect(0, "finished");
}

#[test]
fn a_finished_study_is_printed_again_and_its_lost_tables_come_back() {
    let sandbox = Sandbox::with_study(SMALL_STUDY);
    let printed = sandbox.ok("run s.toml --out out");
    fs::remove_file(sandbox.path("out/starts.parquet")).unwrap();
    assert_eq!(sandbox.ok("coordinator s.toml --out out"), printed);
    sandbox.assert_as_undisturbed("out");
}

#[test]
fn a_grown_study_equals_one_from_scratch_and_keeps_its_games() {
    let mut study =
        "game = 'pacman'\ncompare.metric = ['path']\ntune.pill = { min = 1, max = 40 }\n\
                     search = { methods = ['random'], starts = 20, games = 10, budget = 100 }\n\
                     validate = { holdout_games = 2, final_games = 40 }"
            .to_owned();
    let sandbox = Sandbox::with_study(&study);
    let (sender, played) = mpsc::channel();
    let game = Doctored::new(move |job, _| sender.send(job.clone()).is_ok());
    // One worker plays it all. It never audits itself, so each game is one that the study lacked.
    let worker = Worker::new(Catalog::default().with_game(game), NonZeroUsize::MIN);
    let mut validated = BTreeSet::new();
    // A search plays its budget, and then two held-out games for its start and two for its result.
    for (from, to, most_search_games) in [
        ("starts = 20", "starts = 20", 20 * 104),
        ("starts = 20", "starts = 22", 2 * 104),
        ("budget = 100", "budget = 110", 22 * 14),
        ("final_games = 40", "final_games = 50", 0),
        ("['random']", "['random', 'climb']", 22 * 114),
        ("['path']", "['path', 'euclidean']", 44 * 114),
    ] {
        study = study.replace(from, to);
        sandbox.write("s.toml", &study);
        finish_on(&worker, &sandbox);
        let (searching, validating): (Vec<_>, Vec<_>) = played
            .try_iter()
            .filter(|job| job.seed >= PROBE_SEEDS)
            .partition(|job| job.seed < PLAYOFF_SEEDS);
        assert!(searching.len() + validating.len() > 0, "{to}: nothing was played");
        assert!(searching.len() <= most_search_games, "{to}: {} games", searching.len());
        for job in validating {
            let is_new = validated.insert((job.settings.assignments(), job.seed));
            assert!(is_new, "{to}: played again: {job:?}");
        }
    }
    sandbox.assert_as_undisturbed("out");
}

#[test]
fn a_stopped_study_is_shown_by_its_partial_tables() {
    let sandbox = Sandbox::with_study(SMALL_STUDY);
    sandbox.ok("run s.toml --out out");
    let smaller = sandbox.rows("out", Table::Starts);
    sandbox.write("s.toml", SMALL_STUDY.replace("starts = 4", "starts = 5"));
    let coordinator = sandbox.spawn("coordinator s.toml --out out");
    sandbox.wait_for_status("out", |status| status["state"] == "running");
    assert!(sandbox.ok("analyze out").contains("Best so far"));
    drop(coordinator);
    assert_eq!(sandbox.rows("out", Table::Starts), smaller);

    assert!(sandbox.ok("analyze out").to_lowercase().contains("partial"));
    assert_eq!(sandbox.rows("out/partial", Table::Starts), smaller);
    assert!(sandbox.read("out/partial/summary.json").contains("\"partial\": true"));
}

#[test]
fn part_of_a_final_is_enough_to_report_on() {
    let sandbox = Sandbox::with_study(
        "game = 'pacman'\ncompare.lure = [1, 2, 3]\nvalidate.final_games = 600",
    );
    let coordinator = sandbox.coordinator("out");
    let _worker = Doctored::tiring(1100).join(&sandbox, "out");
    sandbox.wait_for_status("out", |status| status["games_done"].as_u64() > Some(600));
    drop(coordinator);
    assert!(sandbox.ok("analyze out").to_lowercase().contains("partial"));
    assert!((600..=1100).contains(&sandbox.rows("out/partial", Table::Games).len()));
}

#[test]
fn another_study_is_refused_with_the_difference() {
    let sandbox = Sandbox::with_study(SMALL_STUDY);
    sandbox.ok("run s.toml --out out");
    for (from, to, words) in [
        ("seed = 7", "seed = 8", "seed was 7, and is now 8"),
        ("games = 3", "games = 4", "search.games was 3, and is now 4"),
        ("max = 40 ", "max = 41 ", "tune.pill was {"),
        ("\"manhattan\"", "\"euclidean\"", "compare.metric was"),
        ("[compare]", "[set]\nlure = 2\n[compare]", "set.lure was 1, and is now 2"),
    ] {
        sandbox.write("other.toml", SMALL_STUDY.replace(from, to));
        sandbox.uphill("run other.toml --out out").expect(2, words);
    }
    sandbox.assert_as_undisturbed("out");
}

#[test]
fn results_that_this_code_would_not_give_never_come_back() {
    let sandbox = Sandbox::with_study(SMALL_STUDY);
    let coordinator = sandbox.coordinator("out");
    Doctored::lying(PROBE_SEEDS).join(&sandbox, "out").wait().unwrap();
    coordinator.wait().expect(0, "finished");
    let refused =
        sandbox.uphill("run s.toml --out out").expect(2, "no longer gives the stored result");
    assert_eq!(refused.stdout, "");
}

#[test]
fn a_users_own_files_are_never_overwritten() {
    let sandbox = Sandbox::new();
    sandbox.write("study.toml", SMALL_STUDY);
    sandbox.uphill("run study.toml --out .").expect(2, "study.toml is in the way");
    sandbox.uphill("run study.toml --out study.toml").expect(2, "is in the way");
    assert_eq!(
        (sandbox.list(""), &*sandbox.read("study.toml")),
        (vec!["study.toml".into()], SMALL_STUDY)
    );
}
