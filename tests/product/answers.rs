//! What a study tells its user to use, and what it declines to claim.

use std::fs;

use serde_json::json;
use uphill_tables::Table;

use crate::simulators::{study, summary};
use crate::support::Sandbox;

#[test]
fn play_starts_from_the_answer_only_when_asked() {
    let sandbox = study(
        "echo $(($1 * 100 + $2 * 10 + $3 % 2))",
        "run = ['sh', 'sim.sh', '{arm}', '{x}', '{seed}']\n[compare]\narm = [1, 2]\n\
         [tune]\nx = { min = 0, max = 5, integer = true }\n[baseline]\nx = 1\n\
         [search]\nmethods = ['climb']\ngames = 2\n[validate]\nfinal_games = 12\nholdout_games = 2",
    );
    let screen = sandbox.ok("run s.toml --out o");
    assert!(screen.starts_with("Use the settings below.\n"), "{screen}");
    assert!(screen.contains("at the end of the range of x (`max`)"), "{screen}");
    let answer = &summary(&sandbox, "o")["answer"];
    assert_eq!(
        [&answer["arm"], &answer["pick"], &answer["settings"]],
        [&json!({ "arm": 2 }), &json!("champion"), &json!({ "x": 5 })]
    );

    let score = |args: &str| sandbox.ok(&format!("play o --format csv {args}"));
    assert_eq!(
        [score(""), score("--answer"), score("--answer x=3")],
        [110, 250, 230].map(|it| format!("seed,score\n0,{it}\n"))
    );
    sandbox.uphill("play s.toml --answer").expect(2, "the folder of a finished study");
}

#[test]
fn a_study_in_which_every_game_fails_has_no_answer() {
    let sandbox =
        study("exit 3", "run = ['sh', 'sim.sh']\non_failure = 7\n[validate]\nfinal_games = 3");
    for _ in 0..2 {
        sandbox.uphill("run s.toml --out o").expect(1, "every final game failed");
    }
    let summary = summary(&sandbox, "o");
    assert_eq!([&summary["answer"], &summary["champions"][0]["failed"]], [&json!(null), &json!(3)]);
}

#[test]
fn an_arm_does_not_win_by_failing() {
    let sandbox = study(
        "[ $1 = 2 ] && [ $(($2 % 2)) = 0 ] && exit 1; echo $((10 + $1 + $2 % 3))",
        "run = ['sh', 'sim.sh', '{arm}', '{seed}']\non_failure = 0\n[compare]\narm = [1, 2]\n[validate]\nfinal_games = 12",
    );
    sandbox.write("s.toml", format!("minimize = 'score'\n{}", sandbox.read("s.toml")));
    let screen = sandbox.ok("run s.toml --out o").replace('\n', " ");
    assert!(screen.contains("they count as worse than any real one"), "{screen}");
    let summary = summary(&sandbox, "o");
    assert_eq!([&summary["answer"]["arm"]["arm"], &summary["champions"][1]["failed"]], [1, 6]);
}

/// A scout on twelve halls.
fn on_maps(rest: &str) -> Sandbox {
    let sandbox = Sandbox::with_study(&format!("game = 'scout'\nminimize = 'cost'\n{rest}"));
    fs::create_dir(sandbox.path("maps")).unwrap();
    for length in 30..42 {
        let row = ".".repeat(length) + "\n";
        let map = format!("type octile\nheight 3\nwidth {length}\nmap\n{}", row.repeat(3));
        sandbox.write(&format!("maps/{length}.map"), map);
    }
    sandbox
}

#[test]
fn maps_are_held_out_by_default_and_stay_so_as_the_study_grows() {
    let text = "set = { map = 'maps', sight = 5 }\ntune.spacing = { min = 2, max = 4 }\n\
                validate.final_games = 20\nsearch = { methods = ['random'], budget = 10 }";
    let sandbox = on_maps(text);
    assert!(sandbox.ok("check s.toml").contains("6 to tune on, and 6 held out for the final"));
    let screen = sandbox.ok("run s.toml --out o");
    assert!(
        screen.contains("6 held-out instances") && screen.contains("on tuning instances"),
        "{screen}"
    );
    let finals = sandbox.rows("o", Table::Games);
    assert!(finals.iter().all(|row| row["instance"].to_string().starts_with("maps/")));

    // The larger budget would have room for two rounds of the maps in an evaluation.
    sandbox.write("s.toml", sandbox.read("s.toml").replace("budget = 10", "budget = 30"));
    sandbox.uphill("run s.toml --out o").expect(0, "search.games stays at 6");
    assert_eq!(sandbox.rows("o", Table::Games)[0]["instance"], finals[0]["instance"]);
}

#[test]
fn arms_on_other_maps_are_not_paired() {
    let sandbox = on_maps(
        "set.sight = 5\ncompare.map = ['maps/3*.map', 'maps/4*.map']\nvalidate.final_games = 20",
    );
    sandbox.ok("run s.toml --out o");
    let test = &summary(&sandbox, "o")["tests"][0];
    assert_eq!(
        [&test["test"], &test["n_a"], &test["n_b"]],
        [&json!("welch"), &json!(10), &json!(2)]
    );
}

#[test]
fn keys_about_instances_need_some() {
    for (line, why) in [
        ("validate.generalize = false", "this study has no instances"),
        ("set.map = 'maps'\nvalidate.holdout_share = 0.2", "nothing is tuned"),
    ] {
        on_maps(line).uphill("check s.toml").expect(2, why);
    }
}

#[test]
fn check_tells_the_seeds_part_from_the_instances() {
    for (reply, said) in [
        ("$1", "only picks the instance"),
        ("$(($1 + $2))", "matters: other seeds give other scores"),
        (r#""{\"score\": $1, \"moves\": $2}""#, "matters: it changed moves"),
        ("1", "Is it used?"),
    ] {
        let command = "run = ['sh', 'sim.sh', '{instance}', '{seed}']\ninstances = [1, 2, 3, 4]";
        let screen = study(&format!("echo {reply}"), command).ok("check s.toml");
        assert!(screen.contains(said), "{screen}");
    }
}
