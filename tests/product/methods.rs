//! The methods and the kinds of range, through whole studies.

use std::collections::BTreeSet;

use uphill_game::Value;
use uphill_tables::Table;

use crate::support::{Sandbox, real};

const LITTLE_VALIDATION: &str = "validate = { holdout_games = 1, final_games = 2 }";

fn study(lines: &str) -> Sandbox {
    Sandbox::with_study(&format!("game = 'pacman'\n{lines}"))
}

#[test]
fn sobol_starts_cover_log_ranges_and_choices_evenly() {
    let sandbox = study(&format!(
        "tune.power = {{ min = 1, max = 256, log = true }}
         tune.ghosts.choices = ['starter', 'legacy']
         search = {{ methods = ['random'], sampling = 'sobol', starts = 8, games = 1, budget = 1 }}
         {LITTLE_VALIDATION}"
    ));
    sandbox.ok("run s.toml --out out");
    let starts = sandbox.rows("out", Table::Starts);
    let octaves: BTreeSet<_> =
        starts.iter().map(|it| real(it, "start_power").log2() as u8).collect();
    assert!(octaves.into_iter().eq(0..8));
    assert_eq!(starts.iter().filter(|it| it["start_ghosts"] == "legacy".into()).count(), 4);
    sandbox.uphill("run out/study.toml --out out").expect(0, "has finished already");
}

#[test]
fn the_climber_steps_by_a_percentage_and_tries_every_name() {
    let sandbox = study(&format!(
        "tune.power = {{ min = 1, max = 400, step = '25%', start = 100 }}
         tune.metric = {{ choices = ['path', 'euclidean', 'manhattan'], start = 'path' }}
         search = {{ methods = ['climb'], games = 1 }}
         {LITTLE_VALIDATION}"
    ));
    sandbox.ok("run s.toml --out out");
    let rows = sandbox.rows("out", Table::Evaluations);
    let metrics: Vec<_> = rows[..3].iter().map(|row| row["metric"].to_string()).collect();
    assert_eq!(metrics, ["path", "manhattan", "euclidean"]);
    assert_eq!(real(&rows[3], "power"), 75.0);
    assert!(rows.iter().any(|row| real(row, "power") == 125.0));
}

#[test]
fn the_baseline_plays_the_final_and_the_summary_says_who_wins() {
    for (range, today, verdict) in [
        ("min = 380, max = 400", -400, "That beats the baseline's"),
        ("min = -400, max = -380", 400, "Keep the baseline: nothing is ahead of it"),
        ("choices = [400]", 400, "That is the baseline"),
    ] {
        let sandbox = study(&format!(
            "tune.ghost = {{ {range} }}\nbaseline.ghost = {today}
             search = {{ methods = ['random'], budget = 20 }}\nvalidate.final_games = 40"
        ));
        let summary = sandbox.ok("run s.toml --out out");
        assert!(summary.contains(verdict), "{summary}");
        let games = sandbox.rows("out", Table::Games);
        assert_eq!((games.len(), games[39].get("method")), (120, None));
        assert_eq!(games[39]["pick"], "baseline".into());
        assert_eq!(games[39]["ghost"], Value::Real(today.into()));
        assert_eq!(games[39]["seed"], games[79]["seed"]);
    }
}

#[test]
fn a_mistake_in_a_range_or_a_baseline_is_named() {
    for (lines, words) in [
        (
            "tune.pill = { min = 0, max = 9, log = true }",
            "tune.pill.min: expected a number above 0",
        ),
        ("tune.pill = { min = 0, max = 9, step = '5' }", "or a percentage below 100"),
        ("tune.pill = { choices = [1], max = 9 }", "tune.pill.max: this does not go with"),
        ("tune.pill = { choices = [1, 2], start = 3 }", "must be one of 1, 2"),
        ("tune.metric.choices = ['paht']", "did you mean `path`?"),
        ("tune.metric = { min = 0, max = 1 }", "list its `choices`"),
        ("baseline.pill = 3", "there is no [tune]"),
        ("tune.pill.choices = [1]\nbaseline.radius = 3", "only in tuned settings"),
        ("tune.pill = { min = 1, max = 9, integer = true }\nbaseline.pill = 2.5", "an integer"),
        ("search.table = 'sets.csv'", "under [tune]"),
        ("tune.pill.choices = [1]\nsearch.methods = ['table']", "`table` needs a file"),
        ("tune.pill.choices = [1]\nsearch.table = 'none.csv'", "none.csv: cannot read"),
    ] {
        study(&format!("{lines}\nsearch.budget = 10")).uphill("run s.toml").expect(2, words);
    }
}

const RACE: &str = "tune.ghost = { min = 1, max = 400, integer = true }
    tune.pill = { min = 0.5, max = 40, log = true }
    tune.ghosts.choices = ['aggressive', 'legacy2']
    baseline = { ghost = 500, ghosts = 'legacy2' }
    validate = { holdout_games = 2, final_games = 4 }
    [search]
    budget = 40";

#[test]
fn race_is_the_default_and_its_games_can_be_played_again() {
    let sandbox = study(RACE);
    sandbox.ok("run s.toml --out out");
    let rows = sandbox.rows("out", Table::Evaluations);
    assert_eq!((&rows[1]["method"], real(&rows[1], "ghost")), (&"race".into(), 400.0));
    assert_eq!(rows.iter().map(|row| real(row, "games")).sum::<f64>(), 40.0);
    for row in rows.iter().rev().step_by(12) {
        let settings = ["ghost", "pill", "ghosts"].map(|name| format!("{name}={}", row[name]));
        let (settings, seed, games) = (settings.join(" "), &row["seed"], &row["games"]);
        let played = sandbox
            .ok(&format!("play s.toml {settings} --seed {seed} --games {games} --format csv"));
        let scores =
            played.lines().skip(1).flat_map(|game| game.split(',').nth(1)?.parse::<f64>().ok());
        assert_eq!(scores.sum::<f64>() / real(row, "games"), real(row, "score"));
    }
    study(&RACE.replace("budget = 40", ""))
        .uphill("run s.toml")
        .expect(2, "`race` needs a `budget`");
}

#[test]
fn a_raised_budget_gives_the_larger_studys_tables_whoever_drives_it() {
    for parallel in [64, 256] {
        let sandbox = study(&format!("{RACE}\nmethods = ['race', 'cmaes']\nparallel = {parallel}"));
        sandbox.ok("run s.toml --out grown --threads 3");
        sandbox.write("s.toml", sandbox.read("s.toml").replace("budget = 40", "budget = 150"));
        sandbox.ok("run s.toml --out grown --threads 3");
        sandbox.assert_as_undisturbed("grown");
    }
}
