//! The game `scout`: its examples, its box plots, and users' maps.

use std::collections::BTreeSet;
use std::fs;

use uphill_analysis::numbers;
use uphill_tables::Table;

use crate::support::{Sandbox, real};

/// A hall with a wall across it, whose door is in row `door`.
fn hall(door: usize) -> String {
    let row = |y| format!("{0}{1}{0}\n", ".".repeat(30), if y == door { 'S' } else { 'T' });
    format!("type octile\nheight 40\nwidth 61\nmap\n{}", String::from_iter((0..40).map(row)))
}

/// An example, on small maps and with few games.
fn small(example: &str, changes: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    let study =
        changes.iter().fold(sandbox.ok(&format!("example {example}")), |study, (old, new)| {
            assert!(study.contains(old), "{old}");
            study.replace(old, new)
        });
    sandbox.write("s.toml", study);
    sandbox.ok("run s.toml --out out");
    sandbox
}

#[test]
fn the_comparison_draws_a_box_for_each_arm_and_outcome() {
    let set = "[set]\nwidth = 200\nheight = 150\nsight = 20\ntime_limit = 60\n[compare]";
    let sandbox = small("scout", &[("[compare]", set), ("final_games = 200", "final_games = 21")]);
    let plot = sandbox.read("out/plots/final-boxes.svg");
    // `finished` is a rate, which has no box.
    assert_eq!(plot.matches("class=\"mark\"").count(), 20 * 6);

    let mut games = sandbox.rows("out", Table::Games);
    games.retain(|row| row["pattern"] == "turtle".into() && row["strategy"] == "frontier".into());
    let mut distances = Vec::from_iter(games.iter().map(|row| real(row, "distance")));
    distances.sort_by(f64::total_cmp);
    let percentiles = [2, 5, 10, 15, 18].map(|rank| numbers::amount(distances[rank]));
    assert!(
        plot.contains(&format!("turtle/frontier: {}<", percentiles.join(" | "))),
        "{percentiles:?}"
    );
    assert!(sandbox.path("out/pictures/median-game.gif").exists());
}

#[test]
fn the_tuning_has_the_papers_weights_as_its_baseline() {
    let changes = [
        ("pattern = \"mixed\"", "width = 200\nheight = 150"),
        ("budget = 10000", "budget = 200"),
        ("final_games = 1000", "final_games = 10"),
    ];
    let sandbox = small("scout-tune", &changes);
    let games = sandbox.rows("out", Table::Games);
    let baseline = games.iter().find(|row| row["pick"] == "baseline".into()).unwrap();
    let play = format!("play scout width=200 height=150 --seed {} --format json", baseline["seed"]);
    let defaults: serde_json::Value = serde_json::from_str(&sandbox.ok(&play)).unwrap();
    assert_eq!(defaults["cost"], real(baseline, "cost"));
}

#[test]
fn a_worker_without_the_maps_explores_them_all_the_same() {
    let sandbox = Sandbox::with_study(
        "game = 'scout'\nminimize = 'cost'\nset = { map = 'maps/*.map', sight = 6 }\n\
         compare.strategy = ['frontier', 'visual']\nvalidate.final_games = 8",
    );
    fs::create_dir(sandbox.path("maps")).unwrap();
    sandbox.write("maps/a.map", hall(0));
    sandbox.write("maps/b.map", format!("\u{feff}{}\r\n", hall(20).replace('\n', "\r\n")));
    let (coordinator, elsewhere) = (sandbox.coordinator("out"), Sandbox::new());
    elsewhere.write("ticket", sandbox.read("out/ticket"));
    elsewhere.ok("worker ticket --threads 1");
    coordinator.wait().expect(0, "");
    sandbox.assert_as_undisturbed("out");
}

#[test]
fn several_scenarios_skip_no_trip_and_each_game_names_its_map() {
    let sandbox = Sandbox::new();
    for (name, lengths) in [("a", [1, 2]), ("b", [3, 4])] {
        let trips = lengths.map(|it| format!("0 {name}.map 61 40 0 0 {it} 0 {it}\n")).concat();
        for (folder, file, text) in [
            ("maps".into(), format!("{name}.map"), hall(0)),
            (format!("trips/{name}"), "all.scen".into(), format!("version 1\n{trips}")),
        ] {
            fs::create_dir_all(sandbox.path(&folder)).unwrap();
            sandbox.write(&format!("{folder}/{file}"), text);
        }
    }
    for (files, expected) in [
        ("map=maps scenario=trips", "a1 a2 b3 b4"),
        ("map=maps/a.map scenario=trips/*/all.scen", "a1 a2 a3 a4"),
        ("map=maps/*.map scenario=trips/a/all.scen", "a1 a2 b1 b2"),
    ] {
        let games = sandbox.ok(&format!("play scout {files} --games 40 --format json"));
        let walked = BTreeSet::from_iter(games.lines().map(|line| {
            let game: serde_json::Value = serde_json::from_str(line).unwrap();
            let map = game["terrain"].as_str().unwrap().replace("maps/", "").replace(".map", "");
            format!("{map}{}", game["distance"].as_f64().unwrap())
        }));
        assert_eq!(Vec::from_iter(walked).join(" "), expected, "{files}");
    }
}

#[test]
fn a_bad_or_oversized_map_is_refused_with_its_line() {
    let sandbox = Sandbox::with_study("game = 'scout'\nminimize = 'cost'\nset.map = 'bad.map'");
    sandbox.write("bad.map", hall(3).replace('S', "#"));
    sandbox.uphill("run s.toml").expect(2, "bad.map:8: '#' in column 31");
    sandbox.write("big.map", hall(3).replace("61", "100000"));
    sandbox.uphill("play scout map=big.map").expect(2, "big.map:3: the width must be");
}

#[test]
fn searches_that_reuse_an_earlier_maps_games_are_not_held_against_a_worker() {
    let study = "game = 'scout'\nminimize = 'cost'\nset = { map = 'm.map', sight = 5, spacing = 4 }
        tune.alpha = { min = 0, max = 1 }
        search = { methods = ['random'], starts = 256, games = 1, budget = 2 }
        validate = { final_games = 4, holdout_games = 1 }";
    let sandbox = Sandbox::with_study(study);
    sandbox.write("m.map", hall(0));
    sandbox.ok("run s.toml --out out");

    sandbox.write("m.map", hall(30));
    sandbox.write("s.toml", study.replace("budget = 2", "budget = 3"));
    let coordinator = sandbox.spawn("coordinator s.toml --out out --accept-changes");
    sandbox.wait_for_status("out", |status| status["state"] == "running");
    let _workers = [(); 3].map(|()| sandbox.spawn("worker out/ticket --threads 1"));
    let printed = coordinator.wait().expect(0, "").stdout;
    assert_eq!(sandbox.ok("run s.toml --out out"), printed);
}
