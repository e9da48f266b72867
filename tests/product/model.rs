//! `uphill model`, and studies of the game `player`.

use std::fs;

use uphill_tables::Table;

use crate::support::{Sandbox, real};

const WANDERER: &str = "hunt=0 ambush=0 thrift=0 lurk=0";

/// The first ticks of a game of the look-ahead agent.
fn game(sandbox: &Sandbox, settings: &str, seed: u64, ticks: usize) -> String {
    let text =
        sandbox.ok(&format!("replay pacman agent=lookahead {settings} --seed {seed} --out -"));
    text.split_inclusive('\n').take(ticks).collect()
}

/// The cells after `name` on the line that it begins.
fn cells<'a>(printed: &'a str, name: &str) -> Vec<&'a str> {
    let line = printed.lines().find_map(|line| line.strip_prefix(name));
    line.unwrap_or_else(|| panic!("no {name} in {printed}")).split_whitespace().collect()
}

#[test]
fn it_predicts_an_agent_and_names_its_style_however_the_file_was_saved() {
    let sandbox = Sandbox::new();
    let clean = game(&sandbox, WANDERER, 1, 2000);
    sandbox.write("game.txt", &clean);
    let printed = sandbox.ok("model game.txt hunt=1 --out moves.parquet");
    assert!(printed.contains("Style: Wanderer, clearly."), "{printed}");
    assert_eq!([cells(&printed, "Wanderer")[0], cells(&printed, "fitted")[0]], ["100.0%"; 2]);
    for worse in ["keep going", "Conqueror", "given"] {
        assert_ne!(cells(&printed, worse)[0], "100.0%");
    }
    assert!(fs::read(sandbox.path("moves.parquet")).unwrap().ends_with(b"PAR1"));
    sandbox.write("game.txt", format!("\u{feff}{}\r\n", clean.replace('\n', "\r\n")));
    assert_eq!(sandbox.ok("model game.txt hunt=1"), printed);
}

#[test]
fn a_folder_is_one_player_with_a_line_for_each_game() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("games")).unwrap();
    sandbox.write("games/long.txt", game(&sandbox, "", 1, 2000));
    sandbox.write("games/short.txt", game(&sandbox, "", 2, 40));
    sandbox.write("games/.DS_Store", "");
    let printed = sandbox.ok("model games --threads 2");
    assert!(printed.starts_with("2 recordings"), "{printed}");
    assert!(cells(&printed, "games/long.txt").ends_with(&["Conqueror,", "clearly"]), "{printed}");
    assert!(cells(&printed, "games/short.txt").join(" ").contains("too short to tell"));
    assert_eq!(sandbox.ok("model games/long.txt games/short.txt --threads 1"), printed);
}

#[test]
fn a_bad_file_or_request_is_refused_and_nothing_is_written() {
    let sandbox = Sandbox::new();
    let clean = game(&sandbox, "slips=0.5", 1, 30);
    let lines: Vec<_> = clean.split_inclusive('\n').collect();
    let her = format!(",{},", lines[9].split(',').nth(5).unwrap());
    sandbox.write("good.txt", &clean);
    for (text, why) in [
        ("", "line 1: it is empty"),
        ("name,score\nada,3\n", "line 1: a Pac-Man replay has 35 fields"),
        (&clean[..clean.len() - 100], "line 30: a Pac-Man replay has 35 fields"),
        (&clean[..clean.len() - 3], "line 30: field 35 must be true or false"),
        (&clean.repeat(2), "line 31: tick 1 follows tick 30"),
        (&clean.replace(lines[4], ""), "line 5: tick 6 follows tick 4"),
        (&clean.replace(lines[9], &lines[9].replacen(&her, ",7,", 1)), "line 10: she jumps"),
        (lines[0], "line 1: it ends before her first move"),
    ] {
        sandbox.write("bad.txt", text);
        sandbox
            .uphill("model good.txt bad.txt --out x.parquet")
            .expect(2, &format!("bad.txt: {why}"));
    }
    for (args, why) in [
        ("model gone.txt", "gone.txt"),
        ("model depth=3", "name the recorded games"),
        ("model good.txt dept=3", "`depth`"),
        ("model good.txt --out bad.txt", "must end in .parquet"),
        ("model good.txt --out nowhere/x.parquet", "folder does not exist"),
        ("play player", "`recording` must name"),
        ("play player recording=bad.txt", "bad.txt:1: it ends before"),
    ] {
        sandbox.uphill(args).expect(2, why);
    }
    assert_eq!(sandbox.list(""), ["bad.txt", "good.txt"]);
}

#[test]
fn the_example_study_finds_how_far_a_player_looks_on_other_recordings() {
    let sandbox = Sandbox::new();
    for (dir, ticks) in [("games", 900), ("others", 600)] {
        fs::create_dir(sandbox.path(dir)).unwrap();
        for seed in ticks..ticks + 2 {
            let text = game(&sandbox, "depth=3 inertia=40", seed as u64, ticks);
            sandbox.write(&format!("{dir}/{seed}.txt"), text);
        }
    }
    sandbox.write("s.toml", sandbox.ok("example player").replace("3000", "400"));
    sandbox.ok("run s.toml --out out");
    let finals = sandbox.rows("out", Table::Games);
    assert!(finals.iter().all(|row| real(row, "moves") < 170.0));
    let best = finals.iter().max_by(|a, b| real(a, "score").total_cmp(&real(b, "score"))).unwrap();
    assert!(real(best, "depth") == 3.0 && real(best, "score") > 95.0, "{best:?}");

    let summary: serde_json::Value =
        serde_json::from_str(&sandbox.read("out/summary.json")).unwrap();
    assert_eq!(summary["champions"][0]["final"]["n"], 2, "a recording is one sample");
}

#[test]
fn no_move_counts_twice() {
    let sandbox = Sandbox::with_study("game = 'player'\nset.recording = '*.txt'");
    let text = game(&sandbox, "", 1, 2000);
    sandbox.write("a.txt", &text);
    let alone = sandbox.ok("model a.txt");
    let moves = |quarter: u64| {
        let json = sandbox.ok(&format!("play s.toml --format json --seed {}", quarter << 51));
        serde_json::from_str::<serde_json::Value>(&json).unwrap()["moves"].as_u64().unwrap()
    };
    let [search, holdout, playoff, finals] = [0, 1, 2, 3].map(moves);
    assert!(holdout == playoff && holdout >= 100 && finals >= 100);
    assert!(alone.contains(&format!(": {} moves", search + holdout + finals)), "{alone}");

    sandbox.write("b.txt", text.replace('\n', "\r\n"));
    assert_eq!(sandbox.uphill("model a.txt b.txt").expect(0, "b.txt is a copy").stdout, alone);
    sandbox.uphill("check s.toml").expect(2, "b.txt is a copy of a.txt");
}
