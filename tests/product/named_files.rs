//! Settings that name files, with scout's maps as the files.

use std::collections::BTreeSet;
use std::fs;

use uphill_tables::Table;

use crate::support::{Sandbox, real};

const STUDY: &str = "game = 'scout'\nminimize = 'distance'\nset = { map = 'maps', sight = 3 }\n\
                     validate.final_games = 6\n";

fn hall(length: usize) -> String {
    format!("type octile\nheight 2\nwidth {length}\nmap\n{}", (".".repeat(length) + "\n").repeat(2))
}

/// Three halls, whose lengths a game's distance tells apart.
fn with_maps(study: &str) -> Sandbox {
    let sandbox = Sandbox::with_study(study);
    fs::create_dir(sandbox.path("maps")).unwrap();
    for (name, length) in [("maps/a.map", 20), ("maps/b.map", 100), ("far.map", 500)] {
        sandbox.write(name, hall(length));
    }
    sandbox
}

fn distances(sandbox: &Sandbox, words: &str) -> Vec<f64> {
    let json = sandbox.ok(&format!("play {words} --format json"));
    let distance =
        |line| serde_json::from_str::<serde_json::Value>(line).unwrap()["distance"].as_f64();
    json.lines().map(|line| distance(line).unwrap()).collect()
}

#[test]
fn seeds_take_the_files_in_turn() {
    let sandbox = with_maps(STUDY);
    let [a, b] = ["a", "b"]
        .map(|it| distances(&sandbox, &format!("scout sight=3 map=maps/{it}.map --games 4")));
    assert_ne!(a, b);
    for subject in ["s.toml", "scout sight=3 map=maps", "scout sight=3 map=maps/*.map"] {
        assert_eq!(distances(&sandbox, &format!("{subject} --games 4")), [a[0], b[1], a[2], b[3]]);
    }
}

#[test]
fn a_worker_and_the_folder_need_no_original() {
    let sandbox = with_maps("");
    fs::create_dir(sandbox.path("deep")).unwrap();
    let outside = sandbox.path("maps").display().to_string();
    sandbox.write("deep/s.toml", STUDY.replace("'maps'", &format!("'{outside}'")));
    let expected = distances(&sandbox, "deep/s.toml --games 2");

    let coordinator = sandbox.spawn("coordinator deep/s.toml --out out");
    sandbox.wait_for_status("out", |status| status["state"] != "stopped");
    fs::remove_dir_all(sandbox.path("maps")).unwrap();
    sandbox.ok("worker out/ticket");
    coordinator.wait().expect(0, "finished");
    assert_eq!(distances(&sandbox, "out --games 2"), expected);
    let said = sandbox.uphill("replay out --out game.gif").expect(0, "this is: uphill ").stderr;
    sandbox.ok(&format!("{} --out again.gif", said.split("this is: uphill ").nth(1).unwrap()));
    assert!(
        fs::read(sandbox.path("game.gif")).unwrap() == fs::read(sandbox.path("again.gif")).unwrap()
    );
}

#[test]
fn only_the_final_plays_the_validation_files() {
    let tuned =
        "validate.files.map = 'far.map'\ntune.spacing = { min = 2, max = 4 }\nsearch.budget = 8\n";
    let sandbox = with_maps(&format!("{STUDY}{tuned}"));
    assert!(sandbox.ok("run s.toml --out out").contains("The final played other files (far.map)"));
    assert!(sandbox.read("out/report.html").contains("files that no search saw (far.map)"));
    assert!(sandbox.rows("out", Table::Games).iter().all(|it| real(it, "distance") > 400.0));
    assert!(sandbox.rows("out", Table::Evaluations).iter().all(|it| real(it, "score") < 400.0));

    sandbox.write("far.map", format!("\u{feff}{}", hall(100).replace('\n', "\r\n")));
    sandbox
        .uphill("check s.toml")
        .expect(2, "s.toml:5: validate.files.map: maps/b.map is searched on");
}

#[test]
fn a_changed_file_is_another_study_and_a_new_arm_is_not() {
    let compared = |maps| STUDY.replace("map = 'maps', ", "") + &format!("compare.map = [{maps}]");
    let sandbox = with_maps(&compared("'maps'"));
    sandbox.ok("run s.toml --out out");
    sandbox.write("s.toml", compared("'maps', 'far.map'"));
    sandbox.uphill("run s.toml --out out").expect(0, "the study has changed: compare.map was");
    sandbox.assert_as_undisturbed("out");

    sandbox.write("maps/c.map", hall(30));
    sandbox.uphill("run s.toml --out out").expect(2, "maps/c.map");
    fs::remove_file(sandbox.path("maps/c.map")).unwrap();
    let before = distances(&sandbox, "out map=far.map");
    sandbox.write("far.map", hall(900));
    assert_eq!(distances(&sandbox, "out map=far.map"), before);
    sandbox.uphill("run s.toml --out out").expect(2, "far.map has changed");
}

#[test]
fn a_bad_file_is_refused_before_any_game() {
    let sandbox = with_maps(STUDY);
    sandbox.uphill("play scout map=none.map").expect(2, "`none.map` matches no file");
    sandbox.write("maps/z.map", "type octile\nheight two\n");
    for command in ["run s.toml", "play scout map=maps"] {
        sandbox.uphill(command).expect(2, "maps/z.map:2: ");
    }
    fs::File::create(sandbox.path("maps/z.map")).unwrap().set_len(65 << 20).unwrap();
    sandbox.uphill("run s.toml").expect(2, "s.toml:3: set.map: maps/z.map is over 64 MiB");
    assert!(!sandbox.path("runs").exists());
}

#[test]
fn a_search_meets_every_file() {
    for (games, each) in [("", 12), ("games = 5, ", 5)] {
        let search = format!(
            "search = {{ {games}methods = ['random'], budget = 60 }}\nvalidate.generalize = false"
        );
        let sandbox = with_maps(&format!("{STUDY}tune.spacing = {{ min = 2, max = 4 }}\n{search}"));
        (30..40).for_each(|length| sandbox.write(&format!("maps/{length}.map"), hall(length)));
        sandbox.ok("run s.toml --out out");
        let rows = sandbox.rows("out", Table::Evaluations);
        let seeds = rows.iter().flat_map(|row| (real(row, "seed") as u64..).take(each));
        assert!(rows.iter().all(|row| real(row, "games") == each as f64));
        assert_eq!(BTreeSet::from_iter(seeds.map(|seed| seed % 12)).len(), 12);
    }
}

#[test]
fn no_network_is_evolved_for_an_agent_that_has_none() {
    let sandbox = Sandbox::with_study("game = 'pacman'\ntune.network = {}");
    sandbox.uphill("check s.toml").expect(2, "the game does not use `network`");
}
