//! Studies that end early, on request or by the clock, and what they show before they end.

use serde_json::Value as Json;
use uphill::Study;
use uphill_tables::Table;

use crate::doctored::Doctored;
use crate::sizes::{edit, logging, played};
use crate::support::{Row, Sandbox, real};

const ENDLESS: &str = "compare.arm = [1, 2, 3]
    search = { methods = ['random'], games = 2, budget = 1_000_000 }";

fn has_played(status: &Json, games: u64) -> bool {
    status["state"] == "running"
        && status["games_done"].as_u64() > Some(games)
        && status["best"].is_object()
}

/// The study that `out` records, which must give its tables from scratch.
#[track_caller]
fn recorded(sandbox: &Sandbox) -> Study {
    sandbox.ok("run out/study.toml --out again");
    sandbox.assert_same_tables("out", "again");
    Study::load(sandbox.path("out/study.toml")).unwrap()
}

/// An outside program in several arms.
fn endless() -> Sandbox {
    let sandbox = logging(ENDLESS);
    edit(&sandbox, "; echo", "; : {arm}; echo");
    sandbox
}

#[test]
fn a_running_study_is_finished_where_it_is() {
    let sandbox = endless();
    let run = sandbox.spawn("run s.toml --out out --threads 2");
    let best = sandbox.wait_for_status("out", |status| has_played(status, 60))["best"].take();
    assert!(best["settings"]["x"].is_i64() && best["settings"]["arm"].is_i64(), "{best}");
    assert_eq!(best["scored_in"], "search");
    assert!(sandbox.ok("status out").contains("best so far"));

    let printed = sandbox.ok("finish out");
    assert_eq!(run.wait().expect(0, "told to finish").stdout, printed);
    let study = recorded(&sandbox);
    let budget = study.search.budget.unwrap();
    // The defaults are those of the budget that was reached, and not of the million.
    assert!(budget < 1_000_000 && study.validate.final_games == Some((budget * 3 / 20).max(100)));
    assert_eq!(sandbox.uphill("finish out").expect(0, "finished already").stdout, printed);
}

#[test]
fn a_stopped_study_is_finished_without_a_search_game_and_can_go_on() {
    let sandbox = endless();
    let run = sandbox.spawn("run s.toml --out out --threads 1");
    sandbox.wait_for_status("out", |status| has_played(status, 60));
    run.signal("INT");
    run.wait().expect(130, "");
    assert!(sandbox.ok("status out").contains("best so far"));

    played(&sandbox);
    sandbox.ok("finish out/ticket");
    assert_eq!(played(&sandbox)[0], 0);
    let budget = recorded(&sandbox).search.budget.unwrap();
    assert!(budget >= 10, "{budget}");

    edit(&sandbox, "1_000_000", &(budget + 10).to_string());
    played(&sandbox);
    sandbox.ok("run s.toml --out out");
    assert!(played(&sandbox)[0] <= 3 * 10);
    sandbox.assert_as_undisturbed("out");
}

#[test]
fn partial_tables_hold_every_game_and_the_best_of_each_arm() {
    let sandbox = endless();
    let run = sandbox.spawn("run s.toml --out out --threads 2");
    sandbox.wait_for_status("out", |status| has_played(status, 60));
    assert!(sandbox.ok("analyze out").contains("Best so far"));
    assert!(sandbox.rows("out/partial", Table::Trials).len() > 60);
    assert!(sandbox.read("out/partial/report.html").contains("Best so far"));
    run.signal("INT");
    run.wait().expect(130, "");

    let games =
        serde_json::from_str::<Json>(&sandbox.ok("status out --json")).unwrap()["games_done"]
            .as_u64()
            .unwrap();
    sandbox.ok("analyze out");
    assert_eq!(sandbox.rows("out/partial", Table::Trials).len() as u64, games);
    let evaluations = sandbox.rows("out/partial", Table::Evaluations);
    assert_eq!(evaluations.iter().map(|row| real(row, "games")).sum::<f64>(), games as f64);
    let summary: Json = serde_json::from_str(&sandbox.read("out/partial/summary.json")).unwrap();
    let leaders = summary["best_so_far"].as_array().unwrap();
    let is_its_row = |row: &Row| {
        leaders[0]["score"] == real(row, "score") && leaders[0]["settings"]["x"] == real(row, "x")
    };
    assert!(leaders.len() == 3 && evaluations.iter().any(is_its_row), "{leaders:?}");
}

#[test]
fn long_searches_that_one_thread_drives_take_turns() {
    let sandbox = Sandbox::with_study(
        "game = 'pacman'\ncompare.lure = [1, 2, 3]\ntune.pill = { min = 1, max = 40 }
         search = { methods = ['random'], games = 1, budget = 1e9 }
         validate = { holdout_games = 2, final_games = 4 }",
    );
    let _run = sandbox.spawn("run s.toml --out out --threads 1");
    sandbox.wait_for_status("out", |status| has_played(status, 16_000));
    sandbox.ok("analyze out");
    let summary: Json = serde_json::from_str(&sandbox.read("out/partial/summary.json")).unwrap();
    assert_eq!(summary["best_so_far"].as_array().unwrap().len(), 3);
}

#[test]
fn a_copy_of_the_ticket_finishes_a_study_and_that_outlives_its_coordinator() {
    let sandbox = Sandbox::with_study(
        "game = 'pacman'\ntune.pill = { min = 1, max = 40 }
         search = { methods = ['random'], starts = 1000, games = 2, budget = 10 }
         validate = { holdout_games = 2, final_games = 30 }",
    );
    let coordinator = sandbox.coordinator("out");
    let worker = Doctored::tiring(3000).join(&sandbox, "out");
    let status = sandbox.wait_for_status("out", |it| it["searches_done"].as_u64() > Some(50));
    assert_eq!(status["ended_early"], false);
    drop(worker);
    sandbox.uphill("finish polled").expect(0, "the search has ended");
    drop(coordinator);

    sandbox.uphill("run s.toml --out out").expect(0, "was ended early");
    assert!(recorded(&sandbox).search.starts < Some(1000));
}

#[test]
fn a_stopped_comparison_has_every_arm_and_finishes_on_their_common_games() {
    let sandbox = Sandbox::with_study(
        "game = 'pacman'\ncompare.lure = [0, 1, 2, 3, 4]\nvalidate.final_games = 1e9",
    );
    let run = sandbox.spawn("run s.toml --out out --threads 1");
    let status = sandbox.wait_for_status("out", |status| has_played(status, 1000));
    assert_eq!(status["best"]["scored_in"], "final");
    run.signal("INT");
    run.wait().expect(130, "");
    sandbox.ok("analyze out");
    let summary: Json = serde_json::from_str(&sandbox.read("out/partial/summary.json")).unwrap();
    assert_eq!(summary["champions"].as_array().unwrap().len(), 5);

    sandbox.ok("finish out");
    assert!(recorded(&sandbox).validate.final_games < Some(1_000_000));
}

#[test]
fn an_evolution_finishes_after_a_whole_generation() {
    let sandbox = Sandbox::with_study(
        "game = 'pacman'\nset.agent = 'network'\ntune.network = {}
         search = { generations = 1_000_000, population = 4, games = 1 }
         validate = { holdout_games = 2, final_games = 4 }",
    );
    let run = sandbox.spawn("run s.toml --out out --threads 1");
    sandbox.wait_for_status("out", |status| has_played(status, 12));
    sandbox.ok("finish out");
    run.wait().expect(0, "generations = ");
    let generations = recorded(&sandbox).search.options["generations"].as_int().unwrap();
    assert_eq!(sandbox.rows("out", Table::Evaluations).len() as i64, 4 * generations);
}

#[test]
fn a_time_ends_a_study_that_has_no_budget_and_stays_spent() {
    let sandbox = logging("search = { methods = ['race', 'random'], games = 2, time = '1s' }");
    assert!(sandbox.ok("check s.toml").contains("about 1 s"));
    let printed = sandbox.uphill("run s.toml --out out").expect(0, "time is running out").stdout;
    let study = recorded(&sandbox);
    assert!(study.search.time.is_none() && study.search.budget.is_some());

    played(&sandbox);
    let again = sandbox.uphill("run s.toml --out out").expect(0, "Raise `time`");
    assert_eq!((again.stdout, played(&sandbox)), (printed, [0; 4]));

    // With time to spare, a budget ends it.
    let budget = study.search.budget.unwrap() + 4;
    edit(&sandbox, "time = '1s'", &format!("time = '1h', budget = {budget}"));
    sandbox.ok("run s.toml --out out");
    sandbox.assert_as_undisturbed("out");
}

#[test]
fn an_edit_does_not_hurry_the_validation_of_a_study_whose_time_is_spent() {
    let sandbox = logging("search = { methods = ['random'], games = 2, time = '2s' }");
    let validation = || {
        let given = Study::load(sandbox.path("out/study.toml")).unwrap().validate;
        (given.holdout_games.unwrap(), given.final_games.unwrap())
    };
    let printed = sandbox.ok("run s.toml --out out");
    let (holdout_games, final_games) = validation();

    edit(&sandbox, "'2s'", "'1s'");
    played(&sandbox);
    let again = sandbox.uphill("run s.toml --out out").expect(0, "Raise `time`");
    assert_eq!((again.stdout, played(&sandbox)), (printed, [0; 4]));

    edit(&sandbox, "'1s'", "'1s', budget = 2");
    sandbox.ok("run s.toml --out out");
    assert_eq!((played(&sandbox)[0], validation().1), (0, 100));

    // The clock cuts it anew, at the searches that it had.
    edit(&sandbox, ", budget = 2", "");
    sandbox.uphill("run s.toml --out out").expect(0, "time is running out");
    let now = validation();
    assert!(now.0 >= holdout_games && now.1 >= final_games, "{now:?}");
    recorded(&sandbox);
}

#[test]
fn a_bad_time_is_refused_at_its_line() {
    for (time, words) in
        [("8", "with its unit"), ("'soon'", "such as"), ("'0s'", "from one second")]
    {
        let sandbox = logging(&format!("search.time = {time}"));
        sandbox.uphill("run s.toml").expect(2, "s.toml:4: search.time").expect(2, words);
    }
    Sandbox::new().uphill("finish nowhere").expect(2, "nowhere");
}

#[test]
fn a_changed_simulator_plays_the_playoff_again() {
    let sandbox = logging(
        "search = { methods = ['random'], starts = 4, games = 2, budget = 4 }
         validate = { holdout_games = 2, final_games = 16 }",
    );
    sandbox.ok("run s.toml --out out");
    let [_, _, playoff, finals] = played(&sandbox);
    assert!(playoff > 0);
    edit(&sandbox, "% 7 -", "% 7 - 5000 -");
    sandbox.ok("run s.toml --out out --accept-changes");
    assert_eq!(played(&sandbox), [0, 0, playoff, finals]);
}
