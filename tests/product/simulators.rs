//! Studies of outside programs that behave. Each is a few lines of `sh`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value as Json, json};
use uphill_game::Value;
use uphill_tables::Table;

use crate::support::{Row, Sandbox, real};

/// Takes a request apart, for the body of a `while read -r line` loop.
pub const FIELDS: &str =
    r#"id=${line#*: }; id=${id%%,*}; seed=${line#*seed\": }; seed=${seed%%,*}"#;

const SEARCH: &str = r#"
[tune]
x = { min = 0, max = 20, integer = true }
[search]
methods = ["climb", "cmaes", "race", "random"]
starts = 2
games = 2
budget = 24
"#;

/// A sandbox with `sim.sh`, and a study whose `[command]` table begins with `rest`.
pub fn study(script: &str, rest: &str) -> Sandbox {
    let sandbox = Sandbox::with_study(&format!("game = 'command'\n[command]\n{rest}"));
    sandbox.write("sim.sh", script);
    sandbox
}

pub fn summary(sandbox: &Sandbox, dir: &str) -> Json {
    serde_json::from_str(&sandbox.read(&format!("{dir}/summary.json"))).unwrap()
}

fn text(row: &Row, column: &str) -> String {
    row[column].to_string()
}

#[test]
fn run_and_serve_give_the_same_tables_on_any_number_of_threads() {
    let reply = r#"\"score\": $((seed % 5 - (x - 7) * (x - 7)))"#;
    let run = study(
        &format!("x=$1 seed=$2; echo starting; echo \"{{{reply}}}\"; echo"),
        &format!("run = ['sh', 'sim.sh', '{{x}}', '{{seed}}']{SEARCH}"),
    );
    let serve = study(
        &format!(
            r#"while read -r line; do {FIELDS}; x=${{line##*: }}; x=${{x%??}}
               echo 'a log line'; echo '{{"id": 0}}'; echo "{{\"id\": $id, {reply}}}"; done"#
        ),
        &format!("serve = ['sh', 'sim.sh']{SEARCH}"),
    );
    for sandbox in [&run, &serve] {
        sandbox.ok("run s.toml --out o --threads 3");
        sandbox.assert_as_undisturbed("o");
    }
    let trials = run.rows("o", Table::Trials);
    assert_eq!(trials, serve.rows("o", Table::Trials));

    let mut games = BTreeMap::<_, f64>::new();
    for row in &trials {
        let (x, seed) = (real(row, "x"), real(row, "seed"));
        assert!(seed < 2_f64.powi(31) && real(row, "score") == seed % 5.0 - (x - 7.0).powi(2));
        *games.entry(text(row, "phase")).or_default() += 1.0;
    }
    let searched: f64 = run.rows("o", Table::Starts).iter().map(|row| real(row, "games")).sum();
    assert_eq!((games.len(), games["search"]), (4, searched));

    let row = &trials[trials.len() - 1];
    let played = serve.ok(&format!("play o x={} --seed {} --format json", row["x"], row["seed"]));
    assert_eq!(
        played.parse::<Json>().unwrap(),
        json!({"seed": row["seed"], "score": row["score"]})
    );
}

#[test]
fn the_columns_hold_every_outcome_of_any_reply() {
    let sandbox = study(
        r#"case $(($1 % 3)) in
           0) echo '{"z": 1, "score": 1, "mixed": 2, "seed": 5, "void": NaN}';;
           1) echo '{"score": 2.5, "a": [1, 2], "mixed": "two"}';;
           2) echo ' 3 ';; esac"#,
        "run = ['sh', 'sim.sh', '{seed}']\n[validate]\nfinal_games = 3",
    );
    sandbox.ok("run s.toml --out o");
    let mut rows = sandbox.rows("o", Table::Games);
    rows.sort_by_key(|row| row["score"].clone());
    for row in &mut rows {
        row.retain(|column, _| !["pick", "seed", "failed"].contains(&&**column));
    }
    let expected = json!([
        {"score": 1.0, "mixed": "2", "outcome_seed": 5, "z": 1},
        {"score": 2.5, "a": "[1,2]", "mixed": "two"},
        {"score": 3.0},
    ]);
    assert_eq!(json!(rows), expected);
}

#[test]
fn a_win_is_a_rate_with_an_exact_test() {
    let sandbox = study(
        r#"[ $1 = good ] || [ $(($2 % 4)) = 0 ] && win=true || win=false
           echo "{\"score\": $win, \"turns\": $(($2 % 4 + ${#1}))}""#,
        "run = ['sh', 'sim.sh', '{bot}', '{seed}']\n[compare]\nbot = ['good', 'bad']\n\
         [validate]\nfinal_games = 12\noutcomes = ['turns']",
    );
    let screen = sandbox.ok("run s.toml --out o");
    assert!(
        screen.contains("as a rate") && screen.contains("Also in the final: turns"),
        "{screen}"
    );
    let summary = summary(&sandbox, "o");
    let (best, tests) = (&summary["champions"][0], &summary["tests"]);
    // Twelve wins in twelve at the level for two arms, and nine games that only one of them won.
    assert!((best["final"]["ci"][0].as_f64().unwrap() - 0.704_892).abs() < 1e-6);
    assert!((tests[0]["p"].as_f64().unwrap() - 2.0 / 512.0).abs() < 1e-12);
    assert_eq!([&tests[0]["t"], &tests[0]["family_size"]], [&json!(null), &json!(1)]);
    assert_eq!(
        [&tests[1]["a"]["column"], &best["outcomes"]["turns"]["mean"]],
        [&json!("turns"), &json!(5.5)]
    );
}

#[test]
fn candidates_meet_the_same_instances_and_the_final_meets_others() {
    let sandbox = study(
        r#"read -r size <"$1" && echo $((size + $2))"#,
        "run = ['sh', 'sim.sh', '{instance}', '{x}']\ninstances = 'maps/*.map'\nholdout_instances = 'new.txt'\n\
         [tune]\nx = { min = 0, max = 99, integer = true }\n\
         [search]\nmethods = ['random']\ngames = 3\nbudget = 18\n[validate]\nfinal_games = 6",
    );
    fs::create_dir(sandbox.path("maps")).unwrap();
    for (name, size) in [("a.map", 1), ("b c.map", 2), ("d.map", 3), ("e.new", 10), ("f.new", 30)] {
        sandbox.write(&format!("maps/{name}"), format!("{size}\n"));
    }
    sandbox.write("new.txt", "\u{feff}# Unseen\r\nmaps/e.new\r\n\r\n./maps/f.new  \r\n");
    sandbox.ok("run s.toml --out o");

    let mut met = BTreeMap::<_, Vec<_>>::new();
    for row in sandbox.rows("o", Table::Trials) {
        assert_eq!(text(&row, "instance").ends_with(".new"), text(&row, "phase") == "final");
        met.entry(row.get("evaluation").cloned()).or_default().push(text(&row, "instance"));
    }
    met.remove(&None);
    assert_eq!((met.len(), met.values().collect::<BTreeSet<_>>().len()), (6, 1));
    let champion = &summary(&sandbox, "o")["champions"][0];
    assert_eq!(champion["final"]["n"], 2);
    assert_eq!(champion["final"]["sd"], 200_f64.sqrt());
}

#[test]
fn no_method_plays_what_is_forbidden_or_passes_what_does_not_apply() {
    let sandbox = Sandbox::with_study(
        r#"game = "command"
        forbid = ["kind == 'b' and n > 2", "depth + n > 12"]
        command.run = ["sh", "-c", 'echo "{\"score\": $1, \"words\": $#}"', "sim", "{n}", "{kind}",
                       ["--depth", "{depth}"], "--rate={rate}"]
        [tune]
        kind = { choices = ["a", "b", "c"] }
        n = { min = 0, max = 9, integer = true }
        depth = { min = 0, max = 9, integer = true, when = "kind in ['a', 'b']" }
        rate = { min = 0, max = 1, digits = 1, when = "depth >= 5" }
        [baseline]
        kind = "c"
        n = 1
        [search]
        methods = ["climb", "cmaes", "race", "random"]
        games = 1
        budget = 40"#,
    );
    sandbox.ok("run s.toml --out o");
    let mut shapes = BTreeSet::new();
    for row in sandbox.rows("o", Table::Trials) {
        let (kind, n, depth) =
            (text(&row, "kind"), real(&row, "n"), row.get("depth").and_then(Value::as_real));
        assert!(
            !(kind == "b" && n > 2.0) && depth.is_none_or(|depth| depth + n <= 12.0),
            "{row:?}"
        );
        assert_eq!((depth.is_some(), row.contains_key("rate")), (kind != "c", depth >= Some(5.0)));
        assert!(row.get("rate").is_none_or(|rate| rate.to_string().len() <= 3));
        shapes.insert((depth.is_some(), row.contains_key("rate"), real(&row, "words") as u8));
    }
    assert_eq!(Vec::from_iter(shapes), [(false, false, 2), (true, false, 4), (true, true, 5)]);
    sandbox.uphill("play s.toml kind=b n=3").expect(2, "`forbid` rules this out");
}

#[test]
fn forbid_drops_arms() {
    let sandbox = Sandbox::with_study(
        "game = 'command'\nforbid = 'a >= b'\ncommand.run = ['echo', '{a}{b}']\n\
         compare = { a = [1, 2, 3], b = [1, 2, 3] }\nvalidate.final_games = 1",
    );
    sandbox.ok("run s.toml --out o");
    let scores: Vec<_> =
        sandbox.rows("o", Table::Games).iter().map(|row| real(row, "score")).collect();
    assert_eq!(scores, [12.0, 13.0, 23.0]);
}

#[test]
fn files_reach_a_worker_that_is_allowed_to_run_them() {
    let sandbox = Sandbox::new();
    for dir in ["study/lib", "elsewhere"] {
        fs::create_dir_all(sandbox.path(dir)).unwrap();
    }
    // Each game spoils its folder, and the next must not notice.
    let script = "#!/bin/sh\n[ -e litter ] && exit 1\n. lib/a.sh; . \"${1#*=}\"\n\
                  : >litter; echo a=0 >lib/a.sh; echo $((a + b + UPHILL_CPUS))";
    sandbox.write("study/sim", script);
    fs::set_permissions(sandbox.path("study/sim"), PermissionsExt::from_mode(0o755)).unwrap();
    sandbox.write("study/lib/a.sh", "a=100");
    sandbox.write("b.sh", format!("b=20 #{}", "padding ".repeat(200_000)));
    sandbox.write(
        "study/s.toml",
        "game = 'command'\nvalidate.final_games = 6\n\
         command = { run = ['./sim', '--with=../b.sh'], files = ['lib'], cpus = 2 }",
    );
    let coordinator = sandbox.spawn("coordinator study/s.toml --out o");
    sandbox.wait_for_status("o", |status| status["state"] == "running");
    fs::remove_dir_all(sandbox.path("study")).unwrap();
    fs::remove_file(sandbox.path("b.sh")).unwrap();

    sandbox.uphill("worker o/ticket --threads 2").expect(2, "--allow-commands");
    sandbox.uphill("worker o/ticket --allow-commands --threads 1").expect(1, "takes 2 `cpus`");
    sandbox.ok("worker o/ticket --allow-commands --threads 5");
    coordinator.wait().expect(0, "joined: 2 × run");
    assert!(sandbox.rows("o", Table::Games).iter().all(|row| real(row, "score") == 122.0));
    assert_eq!(sandbox.ok("play o --format csv"), "seed,score\n0,122\n");
}

#[test]
fn a_changed_simulator_is_refused_unless_the_change_is_accepted() {
    let rest = "run = ['sh', 'sim.sh']\ndeterministic = true\n[validate]\nfinal_games = 4";
    let sandbox = study("echo 1", rest);
    sandbox.ok("run s.toml --out o");
    sandbox.write("sim.sh", "echo 3");
    sandbox.write("s.toml", sandbox.read("s.toml").replace("= 4", "= 8"));
    sandbox.uphill("run s.toml --out o").expect(2, "sim.sh has changed");
    assert_eq!(sandbox.rows("o", Table::Games).len(), 4);

    let screen = sandbox.ok("run s.toml --out o --accept-changes");
    assert!(screen.contains("CHANGED: the whole final was played after"), "{screen}");
    assert_eq!(summary(&sandbox, "o")["champions"][0]["final"]["mean"], 3.0);
    assert_eq!(sandbox.ok("run s.toml --out o"), screen);
}

#[test]
fn a_larger_budget_plays_no_game_twice_and_validates_more() {
    let sandbox = Sandbox::new();
    let log = sandbox.path("log").display().to_string();
    for (budget, finals) in [(80, 100), (700, 105)] {
        let study = format!(
            "game = 'command'\ncommand.run = ['sh', '-c', 'echo {{x}} {{seed}} >>{log}; echo {{x}}']\n\
             tune.x = {{ min = 0, max = 1 }}\nsearch = {{ methods = ['random'], budget = {budget} }}"
        );
        sandbox.write("s.toml", study);
        sandbox.ok("run s.toml --out o");
        assert_eq!(summary(&sandbox, "o")["champions"][0]["final"]["n"], finals);
    }
    let log = sandbox.read("log");
    assert_eq!(log.lines().count(), log.lines().collect::<BTreeSet<_>>().len());
    sandbox.assert_as_undisturbed("o");
}

#[test]
fn only_a_deterministic_simulator_is_held_to_its_results() {
    let rest = "run = ['sh', 'sim.sh']\ndeterministic = false\n[validate]\nfinal_games = 5";
    let sandbox = study("echo $$", rest);
    sandbox.ok("run s.toml --out o");
    sandbox.ok("run s.toml --out o");
    assert!(sandbox.ok("check s.toml").contains("gives another score"));
    sandbox.write("s.toml", sandbox.read("s.toml").replace("false", "true"));
    sandbox.uphill("check s.toml").expect(2, "its simulator is not");
    sandbox.uphill("run s.toml --out p").expect(1, "remove `deterministic = true`");
}

#[test]
fn check_says_whether_the_seed_matters() {
    for (word, finding) in [("{seed}", "matters: other seeds"), ("7", "does not matter")] {
        let sandbox = study("", &format!("run = ['echo', '{word}']"));
        let report = sandbox.ok("check s.toml");
        assert!(report.contains(finding) && report.contains("gives the same score"), "{report}");
    }
}

#[test]
fn a_mistake_in_the_table_is_named_before_any_game() {
    let tune = "[search]\nbudget = 90\n[tune]\nspeed = { min = 0, max = 1 }";
    let when = "x = { min = 0, max = 1, when = 'speed > 0.5' }";
    for (rest, complaint) in [
        (
            "timeout = 1".to_owned(),
            "s.toml:2: command: this needs a [command] table with `run` or `serve`",
        ),
        ("run = 'sh sim.sh'".into(), "a list of words"),
        ("run = ['sh sim.sh']".into(), "no shell splits this"),
        ("run = ['./sim.sh']".into(), "chmod +x"),
        ("run = ['./gone']".into(), "no such file"),
        ("run = ['sh']\nfiles = ['*.py']".into(), "matches no file"),
        ("run = ['sh']\ninstances = ['a']".into(), "instance is never passed"),
        (
            "serve = ['sh']\ninstances = ['a']\nholdout_instances = ['a']".into(),
            "among the `instances`",
        ),
        ("run = ['sh', '{seed}']\n[set]\nseed = 1".into(), "put {setting_seed} in a word"),
        (format!("run = ['sh']\n{tune}"), "`speed` is never passed"),
        (format!("run = ['sh', '{{sped}}']\n{tune}"), "did you mean `speed`?"),
        (format!("run = ['sh', '{{speed}}', '-x', '{{x}}']\n{tune}\n{when}"), "put it in a list"),
        (format!("serve = ['sh']\n{tune}\n{}", when.replace("speed", "x")), "in a circle"),
        (format!("serve = ['sh']\n{tune}\n[baseline]"), "needs a value for `speed`"),
    ] {
        let sandbox = study("", &rest);
        assert!(sandbox.uphill("run s.toml").expect(2, complaint).stderr.contains("s.toml:"));
        assert_eq!(sandbox.list(""), ["s.toml", "sim.sh"]);
    }
}
