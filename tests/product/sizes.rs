//! Studies that change their size, in either direction, after they have begun.

use std::fs;

use uphill::method::{Context, Method, MethodFactory, MethodInfo, Methods};
use uphill::{Runner, Study};
use uphill_tables::Table;

use crate::support::Sandbox;

/// A program that notes each game's seed in `log`, outside the study's folder.
pub fn logging(rest: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let log = sandbox.path("../log");
    fs::write(&log, "").unwrap();
    let script = format!(
        "echo {{seed}} >> {}; echo $(( {{seed}} % 7 - ({{x}} - 30) * ({{x}} - 30) ))",
        log.display()
    );
    let head = format!("game = 'command'\ncommand.run = ['sh', '-c', '{script}']");
    let tune = "tune.x = { min = 0, max = 99, integer = true }";
    sandbox.write("s.toml", format!("{head}\n{tune}\n{rest}"));
    sandbox
}

/// How many games each phase has played since the last call, from the search to the final.
pub fn played(sandbox: &Sandbox) -> [usize; 4] {
    let mut counts = [0; 4];
    for seed in sandbox.read("../log").lines() {
        counts[seed.parse::<usize>().unwrap() >> 29] += 1;
    }
    sandbox.write("../log", "");
    counts
}

pub fn edit(sandbox: &Sandbox, from: &str, to: &str) {
    let study = sandbox.read("s.toml");
    assert!(study.contains(from), "{from} is not in {study}");
    sandbox.write("s.toml", study.replace(from, to));
}

#[test]
fn a_programs_study_shrinks_without_a_search_game_and_forgets_nothing() {
    let sandbox = logging(
        "search = { methods = ['cmaes', 'race'], starts = 2, games = 2, budget = 24 }
         validate = { holdout_games = 3, final_games = 8 }",
    );
    sandbox.ok("run s.toml --out out");
    assert_eq!(played(&sandbox)[0], 2 * 2 * 24);
    let large = (sandbox.read("s.toml"), sandbox.read("out/summary.json"));

    for (from, to) in [
        ("budget = 24", "budget = 15"),
        ("starts = 2", "starts = 1"),
        ("holdout_games = 3", "holdout_games = 2"),
        ("final_games = 8", "final_games = 4"),
    ] {
        edit(&sandbox, from, to);
        sandbox.ok("run s.toml --out out");
        assert_eq!(played(&sandbox)[0], 0, "{to}");
    }
    sandbox.assert_as_undisturbed("out");

    played(&sandbox);
    sandbox.write("s.toml", &large.0);
    sandbox.ok("run s.toml --out out");
    assert_eq!((played(&sandbox), sandbox.read("out/summary.json")), ([0; 4], large.1));

    edit(&sandbox, "budget = 24", "budget = 30");
    sandbox.ok("run s.toml --out out");
    assert_eq!(played(&sandbox)[0], 2 * 2 * 6);
}

#[test]
fn searches_that_workers_drove_shrink_and_come_back() {
    let sandbox = Sandbox::with_study(
        "game = 'pacman'\ntune.pill = { min = 1, max = 40 }
         search = { methods = ['climb', 'race', 'random'], starts = 5, games = 3, budget = 60 }
         validate = { holdout_games = 2, final_games = 40 }",
    );
    let (large, study) = (sandbox.ok("run s.toml --out out"), sandbox.read("s.toml"));
    edit(&sandbox, "starts = 5, games = 3, budget = 60", "starts = 2, games = 3");
    sandbox.ok("run s.toml --out out");
    sandbox.assert_as_undisturbed("out");
    sandbox.write("s.toml", study);
    assert_eq!(sandbox.ok("run s.toml --out out"), large);
}

#[test]
fn a_mistyped_budget_can_be_put_back() {
    let sandbox = logging("search = { methods = ['random'], budget = 20 }");
    let printed = sandbox.ok("run s.toml --out out");
    edit(&sandbox, "budget = 20", "budget = 2000000");
    let run = sandbox.spawn("run s.toml --out out");
    sandbox.wait_for_status("out", |it| {
        it["state"] == "running" && it["games_done"].as_u64() > Some(30)
    });
    run.signal("INT");
    run.wait().expect(130, "");

    played(&sandbox);
    edit(&sandbox, "budget = 2000000", "budget = 20");
    assert_eq!((sandbox.ok("run s.toml --out out"), played(&sandbox)), (printed, [0; 4]));
}

#[test]
fn a_baseline_that_is_added_afterwards_only_plays_the_final() {
    let sandbox = logging("search.budget = 30\nvalidate = { holdout_games = 2, final_games = 6 }");
    sandbox.ok("run s.toml --out out");
    let evaluations = sandbox.rows("out", Table::Evaluations);
    played(&sandbox);

    edit(&sandbox, "search.budget", "baseline.x = 98\nsearch.budget");
    sandbox.uphill("run s.toml --out out").expect(0, "only plays the final");
    assert_eq!(played(&sandbox), [0, 0, 0, 6]);
    edit(&sandbox, "baseline.x = 98", "baseline.x = 99");
    assert!(sandbox.ok("run s.toml --out out").contains("the baseline's"));
    assert_eq!(sandbox.rows("out", Table::Evaluations), evaluations);

    sandbox.ok("run out/study.toml --out again");
    sandbox.assert_same_tables("out", "again");

    sandbox.ok("run s.toml --out tried");
    edit(&sandbox, "baseline.x = 99", "baseline.x = 98");
    sandbox.uphill("run s.toml --out tried").expect(2, "baseline.x was 99");
}

#[test]
fn searches_that_a_study_has_dropped_come_back_after_their_method_has_changed() {
    let (sandbox, mut catalog) = (Sandbox::new(), uphill::catalog());
    let mut study = Study::parse(
        "game = 'pacman'\ntune.pill = { min = 1, max = 40 }
         search = { methods = ['random'], games = 2, budget = 6 }
         validate = { holdout_games = 1, final_games = 2 }",
    )
    .unwrap();
    let mut results = Vec::new();
    for (starts, is_changed) in [(6, false), (1, false), (2, true), (6, true)] {
        if is_changed {
            catalog = catalog.with_method(OtherRandom);
        }
        study.search.starts = Some(starts);
        Runner::new(catalog.clone()).threads(1).run(&study, sandbox.path("out")).unwrap();
        results.push(sandbox.rows("out", Table::Starts));
    }
    assert_eq!(results[0], results[3]);
}

/// A later version of `random`, which asks for other games.
struct OtherRandom;

impl MethodFactory for OtherRandom {
    fn info(&self) -> MethodInfo {
        MethodInfo { version: 99, ..MethodInfo::new("random", "random search") }
    }

    fn build(&self, context: Context) -> Box<dyn Method> {
        Methods::default().find("climb").unwrap().factory.build(context)
    }
}
