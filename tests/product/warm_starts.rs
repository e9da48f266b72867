//! Studies that start `from` the games of earlier runs.

use std::collections::BTreeSet;
use std::fs;

use uphill_tables::Table;

use crate::sizes::{edit, logging, played};
use crate::support::{Sandbox, real};

const SMALL: &str = "validate = { holdout_games = 2, final_games = 4 }
[search]
methods = ['random']
games = 2
budget = 80
";

/// Runs `s.toml` in `old`, and makes it a study of two evaluations that starts from there.
fn after_a_run(sandbox: &Sandbox) {
    sandbox.ok("run s.toml --out old");
    edit(sandbox, "budget = 80", "budget = 4\nfrom = ['old']");
    played(sandbox);
}

fn first(sandbox: &Sandbox, dir: &str, column: &str) -> f64 {
    real(&sandbox.rows(dir, Table::Starts)[0], column)
}

#[test]
fn a_refused_study_is_given_the_line_and_then_needs_only_its_own_folder() {
    let sandbox = logging(SMALL);
    sandbox.ok("run s.toml --out old");
    edit(&sandbox, "max = 99", "max = 900");
    edit(&sandbox, "budget = 80", "budget = 4");
    let refusal = sandbox.uphill("run s.toml --out old").expect(2, "under [search]: ").stderr;
    let line = refusal.rsplit("under [search]: ").next().unwrap();
    sandbox.write("s.toml", sandbox.read("s.toml") + line);

    played(&sandbox);
    let run = sandbox.uphill("run s.toml --out out").expect(0, "80 of the 80 search games of old");
    assert!(run.stdout.contains("earlier runs"));
    assert_eq!((played(&sandbox)[0], first(&sandbox, "out", "games")), (4, 4.0));
    assert_eq!(first(&sandbox, "out", "start_x"), first(&sandbox, "old", "best_x"));
    let seeds = |dir| {
        BTreeSet::from_iter(
            sandbox.rows(dir, Table::Evaluations).iter().map(|it| it["seed"].clone()),
        )
    };
    assert!(seeds("old").is_disjoint(&seeds("out")));
    sandbox.assert_as_undisturbed("out");

    fs::remove_dir_all(sandbox.path("old")).unwrap();
    edit(&sandbox, "budget = 4", "budget = 8");
    played(&sandbox);
    sandbox.ok("run s.toml --out out");
    assert_eq!(played(&sandbox)[0], 4);
    sandbox.ok("run out/study.toml --out again");
    sandbox.assert_same_tables("out", "again");
    edit(&sandbox, line, "");
    sandbox.uphill("run s.toml --out out").expect(2, "search.from was");
}

#[test]
fn a_narrower_range_keeps_the_games_within_it_or_begins_at_its_nearest_end() {
    let sandbox = logging(SMALL);
    after_a_run(&sandbox);
    let within =
        sandbox.rows("old", Table::Evaluations).iter().filter(|it| real(it, "x") >= 50.0).count();
    edit(&sandbox, "min = 0", "min = 50");
    sandbox.uphill("run s.toml --out out").expect(0, &format!("{} of the 80", 2 * within));
    assert!(first(&sandbox, "out", "best_x") >= 50.0);

    edit(&sandbox, "min = 50, max = 99", "min = 200, max = 300");
    sandbox.uphill("run s.toml --out far").expect(0, "only say where to begin");
    assert_eq!(first(&sandbox, "far", "start_x"), 200.0);
}

#[test]
fn old_games_have_the_value_that_was_in_force_for_a_new_setting_and_suit_more_choices() {
    let study =
        format!("game = 'pacman'\nset.lure = 2\ntune.pill = {{ choices = [1, 5, 20] }}\n{SMALL}");
    let sandbox = Sandbox::with_study(&study);
    sandbox.ok("run s.toml --out old");
    edit(&sandbox, "budget = 80", "budget = 4\nfrom = 'old'");
    edit(
        &sandbox,
        "set.lure = 2",
        "tune.lure = { min = 0, max = 4 }\ncompare.metric = ['manhattan', 'path']",
    );
    edit(&sandbox, "[1, 5, 20]", "[1, 5, 10, 20]");
    sandbox.uphill("run s.toml --out out").expect(0, "80 of the 80");
    let starts = sandbox.rows("out", Table::Starts);
    assert!(starts.iter().all(|row| real(row, "start_lure") == 2.0), "{starts:?}");
}

#[test]
fn the_scores_of_a_changed_simulator_are_told_to_no_method() {
    let sandbox = logging(SMALL);
    after_a_run(&sandbox);
    edit(&sandbox, "% 7 -", "% 7 - 5000 -");
    sandbox.uphill("run s.toml --out out").expect(0, "the simulator has changed since old");
    assert!((first(&sandbox, "out", "start_x") - 30.0).abs() < 5.0);
    assert!(first(&sandbox, "out", "best_score") < -4000.0);

    // Nor does a copy of games that were told carry them to another simulator.
    edit(&sandbox, "% 7 - 5000 -", "% 7 -");
    sandbox.ok("run s.toml --out same");
    sandbox.write(
        "same/edited.toml",
        sandbox.read("same/study.toml").replace("% 7 -", "% 7 - 5000 -"),
    );
    sandbox.uphill("run same/edited.toml --out edited").expect(0, "the simulator has changed");
    assert!(first(&sandbox, "edited", "best_score") < -4000.0);
}

#[test]
fn games_on_an_instance_that_the_final_plays_choose_nothing() {
    let sandbox = logging(&format!("command.instances = ['a', 'b']\n{SMALL}"));
    edit(&sandbox, "; echo", "; : {instance}; echo");
    after_a_run(&sandbox);
    edit(&sandbox, "['a', 'b']", "['a', 'b', 'c']");
    sandbox.uphill("run s.toml --out more").expect(0, "80 of the 80");
    edit(&sandbox, "['a', 'b', 'c']", "['a', 'c']\ncommand.holdout_instances = ['b', 'd']");
    sandbox
        .uphill("run s.toml --out out")
        .expect(0, "40 of the 80")
        .expect(0, "40 games of old are left out");
}

#[test]
fn a_run_that_cannot_be_started_from_is_refused_at_its_line() {
    let sandbox = logging(SMALL);
    after_a_run(&sandbox);
    sandbox.write("p.toml", "game = 'pacman'\nvalidate.final_games = 2");
    sandbox.ok("run p.toml --out pacman");
    let study = sandbox.read("s.toml");
    for (from, words) in [
        ("['nowhere']", "nowhere holds no study"),
        ("['p.toml']", "neither a run's folder"),
        ("['pacman']", "of the game `pacman`"),
        ("['old', './old']", "listed twice"),
        ("3", "expected a [list]"),
    ] {
        sandbox.write("s.toml", study.replace("['old']", from));
        sandbox.uphill("run s.toml --out out").expect(2, "s.toml:9: search.from").expect(2, words);
    }
    assert!(!sandbox.path("out").exists());
}

#[test]
fn a_programs_games_are_told_only_under_the_value_that_was_set() {
    let sandbox = logging(&format!("set.pen = 9\n{SMALL}"));
    edit(&sandbox, "; echo", "; : {pen}; echo");
    after_a_run(&sandbox);
    sandbox.uphill("run s.toml --out same").expect(0, "80 of the 80");
    edit(&sandbox, "set.pen = 9", "set.pen = 8");
    sandbox.uphill("run s.toml --out other").expect(0, "could have played none");
    edit(&sandbox, "set.pen = 8", "tune.pen = { min = 1, max = 20, integer = true }");
    sandbox.uphill("run s.toml --out tuned").expect(0, "80 of the 80");
}

#[test]
fn told_games_do_not_pass_for_those_of_a_simulator_that_changes_before_the_first_game() {
    let sandbox = logging(SMALL);
    after_a_run(&sandbox);
    let coordinator = sandbox.coordinator("out");
    coordinator.signal("INT");
    coordinator.wait().expect(130, "");
    edit(&sandbox, "% 7 -", "% 7 - 5000 -");
    sandbox.uphill("run s.toml --out out").expect(2, "that it took with `from`");
    let printed = sandbox.ok("run s.toml --out out --accept-changes");
    assert!(printed.contains("CHANGED: the searches were told older games"), "{printed}");
}
