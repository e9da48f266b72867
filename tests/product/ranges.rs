//! Tight rules, `digits` and grids.

use std::collections::BTreeSet;

use uphill_store::Journal;
use uphill_tables::Table;

use crate::support::{Row, Sandbox, real};

const EVERY_METHOD: &str = "methods = ['climb', 'cmaes', 'race', 'random']";

fn column(sandbox: &Sandbox, table: Table, name: &str) -> BTreeSet<String> {
    sandbox.rows("out", table).iter().map(|row| row[name].to_string()).collect()
}

/// Three shares whose sum may be 0.1, which is one draw in 6,000. More of `a` is always better.
fn shares(search: &str) -> Sandbox {
    Sandbox::with_formula(
        "3 * {a} + {b} + {c}",
        &format!(
            "forbid = 'a + b + c > 0.1'
             tune.a = {{ min = 0, max = 1, step = 0.005 }}
             tune.b = {{ min = 0, max = 1 }}
             tune.c = {{ min = 0, max = 1 }}
             search = {{ games = 1, {search} }}"
        ),
    )
}

#[test]
fn a_tight_rule_collapses_no_method() {
    let sandbox = shares(&format!("{EVERY_METHOD}, starts = 3, budget = 30"));
    sandbox.ok("run s.toml --out out");
    assert_eq!(column(&sandbox, Table::Starts, "start_a").len(), 12);
    let rows = sandbox.rows("out", Table::Evaluations);
    let point = |row: &Row| ["a", "b", "c"].map(|name| row[name].clone());
    assert!(rows.iter().all(|row| real(row, "a") + real(row, "b") + real(row, "c") <= 0.1));
    for (method, fewest) in [("random", 90), ("cmaes", 65), ("race", 40)] {
        let own = rows.iter().filter(|row| row["method"] == method.into());
        assert!(BTreeSet::from_iter(own.map(point)).len() >= fewest, "{method}");
    }
    for climb in &sandbox.rows("out", Table::Starts)[..3] {
        assert!(real(climb, "best_score") > real(climb, "start_score"), "{climb:?}");
    }
}

#[test]
fn starts_differ_and_keep_their_fixed_values_under_a_tight_rule() {
    for sampling in ["uniform", "sobol"] {
        let search =
            format!("methods = ['climb'], starts = 8, budget = 1, sampling = '{sampling}'");
        let sandbox = shares(&search);
        let study = sandbox.read("s.toml");
        sandbox.write("s.toml", study.replace("step = 0.005", "start = 0.08"));
        sandbox.ok("run s.toml --out out");
        assert_eq!(column(&sandbox, Table::Starts, "start_a"), ["0.08".to_owned()].into());
        assert_eq!(column(&sandbox, Table::Starts, "start_b").len(), 8);

        sandbox.write("s.toml", study.replace("step = 0.005", "start = 0.2"));
        sandbox.uphill("check s.toml").expect(2, "s.toml:4: forbid: `a + b + c > 0.1` rules out");
    }
}

#[test]
fn only_a_study_with_rules_has_their_version_in_its_methods() {
    let version = |forbid: &str| {
        let search = "search = { methods = ['random'], games = 1, budget = 2 }";
        let sandbox =
            Sandbox::with_formula("{a}", &format!("{forbid}\ntune.a.choices = [1, 2]\n{search}"));
        sandbox.ok("run s.toml --out out");
        let journal = Journal::open(&sandbox.path("out/.state/journal.sqlite"), &|_| None).unwrap();
        journal.versions().unwrap().methods["random"]
    };
    assert!(version("forbid = 'a > 1'") > version(""));
}

#[test]
fn a_step_is_a_grid_unless_the_study_climbs() {
    let tune = "tune.batch = { min = 32, max = 270, integer = true, step = 32 }
        tune.rate = { min = 0, max = 0.7, step = 0.1 }";
    let formula = "-({batch} - 150)^2 / 1000 - ({rate} - 0.32)^2";
    let on_grid = |sandbox: &Sandbox| {
        let batches = BTreeSet::from_iter((1..=8).map(|it| (32 * it).to_string()));
        let rates = "0 0.1 0.2 0.3 0.4 0.5 0.6 0.7".split(' ').map(str::to_owned).collect();
        column(sandbox, Table::Trials, "batch").is_subset(&batches)
            && column(sandbox, Table::Trials, "rate").is_subset(&rates)
    };

    let sandbox = Sandbox::with_formula(formula, &format!("{tune}\nsearch.budget = 100"));
    assert!(sandbox.ok("run s.toml --out out").contains("batch=160 rate=0.3\n"));
    assert!(on_grid(&sandbox));
    assert!(sandbox.read("out/report.html").contains("batch (32 to 256 in steps of 32)"));
    sandbox.uphill("run out/study.toml --out out").expect(0, "has finished already");
    // A folder that began with a grid keeps it when a climb joins.
    sandbox.write("s.toml", sandbox.read("s.toml") + "\nsearch.methods = ['race', 'climb']");
    sandbox.uphill("run s.toml --out out").expect(0, "tune.batch.grid stays at true");
    assert!(on_grid(&sandbox));

    let search = format!("search = {{ {EVERY_METHOD}, games = 1, budget = 30 }}");
    for (grid, expected) in [(" }", false), (", grid = true }", true)] {
        let tune = tune.replace(" }", grid);
        let sandbox = Sandbox::with_formula(formula, &format!("{tune}\n{search}"));
        sandbox.ok("run s.toml --out out");
        assert_eq!(on_grid(&sandbox), expected);
        let climb = sandbox.rows("out", Table::Evaluations);
        assert_eq!((real(&climb[0], "batch") - real(&climb[1], "batch")).abs(), 32.0);
    }
}

#[test]
fn only_a_baseline_may_lie_off_the_grid() {
    let study = "tune.x = { min = 0, max = 1, step = 0.1 }\nbaseline.x = 0.33
        search = { methods = ['race', 'table'], table = 'rows.csv', games = 1, budget = 20 }";
    let sandbox = Sandbox::with_formula("-({x} - 0.33)^2", study);
    sandbox.write("rows.csv", "x\n0.30000000000000004\n0.7\n");
    sandbox.ok("run s.toml --out out");
    let searched = column(&sandbox, Table::Evaluations, "x");
    assert!(searched.contains("0.3") && searched.iter().all(|it| it.len() <= 3), "{searched:?}");
    assert_eq!(sandbox.answer("out")["settings"]["x"], 0.33);

    let off_grid = "must be a number from 0 to 1 in steps of 0.1, as under [tune], not 0.35";
    sandbox.write("rows.csv", "x\n0.35\n");
    sandbox.uphill("check s.toml").expect(2, off_grid);
    sandbox.write("s.toml", sandbox.read("s.toml").replace("step =", "start = 0.35, step ="));
    sandbox.uphill("check s.toml").expect(2, &format!("s.toml:4: tune.x.start: {off_grid}"));
}

#[test]
fn a_range_that_cannot_mean_what_it_says_is_named_with_its_line() {
    for (keys, code, words) in [
        ("min = 1e-9, max = 1e-4, log = true, digits = 4", 2, "it needs digits = 9 or more"),
        ("min = 0.0091, max = 0.0099, digits = 2", 2, "it needs digits = 4 or more"),
        ("min = 1e-20, max = 1, log = true, digits = 9", 2, "more than 15 digits"),
        ("min = 0, max = 1, step = 0.25, digits = 1", 2, "it needs digits = 2 or more"),
        ("min = 0, max = 1, step = 2", 2, "wider than the range"),
        ("min = 0, max = 1, step = 1e-30", 2, "too small"),
        ("min = 0, max = 1, grid = true", 2, "needs a number as `step`"),
        ("min = 0, max = 1, grid = 0.25", 2, "with the spacing as `step`"),
        ("choices = [1, 2], grid = true", 2, "does not go with `choices`"),
        ("min = 1, max = 9, step = '5%'", 0, "this has no effect"),
        ("min = 1, max = 9, step = 2, grid = false", 0, "write `grid = true`"),
    ] {
        let study = format!("tune.x = {{ {keys} }}\nsearch.budget = 2");
        let sandbox = Sandbox::with_formula("{x}", &study);
        sandbox.uphill("run s.toml").expect(code, "s.toml:4: tune.x.").expect(code, words);
        assert_eq!(sandbox.list("").len() == 1, code == 2, "{keys}");
    }
}
