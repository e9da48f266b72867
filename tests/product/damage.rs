//! Damaged, foreign and outdated files in a run's folder: none is believed, and none is lost.

use std::collections::BTreeMap;
use std::fs;

use crate::support::{SMALL_STUDY, Sandbox};

/// Four final games that score 1.25, each of which adds a line to `log`.
fn finished() -> (Sandbox, String) {
    let sandbox = Sandbox::with_study(
        "game = 'command'\ncommand.run = ['sh', 'sim.sh']\nvalidate.final_games = 4",
    );
    sandbox.write("sim.sh", format!("echo >>{}; echo 1.25", sandbox.path("log").display()));
    let screen = sandbox.ok("run s.toml --out o --threads 1");
    (sandbox, screen)
}

fn played(sandbox: &Sandbox) -> usize {
    sandbox.read("log").lines().count()
}

/// Turns the last score of 1.25 in a file into another.
fn flip_score(sandbox: &Sandbox, name: &str) {
    let mut bytes = fs::read(sandbox.path(name)).unwrap();
    // The journal's note of the best so far has that score too, after this tag.
    let is_a_games = |it: &[u8]| it[6..] == 1.25_f64.to_le_bytes()[5..] && it[0] != 0x11;
    let at = bytes.windows(9).position(is_a_games).unwrap() + 6;
    bytes[at + 1] ^= 8;
    sandbox.write(name, bytes);
}

fn results(sandbox: &Sandbox) -> BTreeMap<String, Vec<u8>> {
    let is_result =
        |name: &String| [".parquet", ".json", ".html"].iter().any(|it| name.ends_with(it));
    let read = |name: String| (name.clone(), fs::read(sandbox.path("o").join(name)).unwrap());
    sandbox.list("o").into_iter().filter(is_result).map(read).collect()
}

#[test]
fn a_damaged_table_is_never_shown_and_is_rebuilt_without_a_game() {
    let (sandbox, screen) = finished();
    let before = results(&sandbox);
    flip_score(&sandbox, "o/games.parquet");
    let refused = sandbox.uphill("analyze o").expect(2, "games.parquet: damaged");
    assert!(refused.stdout.is_empty() && refused.stderr.contains("Run the study again"));
    fs::rename(sandbox.path("o/.state"), sandbox.path("state")).unwrap();
    sandbox.uphill("analyze o").expect(2, "games.parquet: damaged");
    fs::rename(sandbox.path("state"), sandbox.path("o/.state")).unwrap();
    assert_eq!(sandbox.uphill("run s.toml --out o").expect(0, "rebuilt").stdout, screen);

    for name in ["trials.parquet", "provenance.parquet"] {
        sandbox.write(&format!("o/{name}"), &before[name][..100]);
        assert_eq!(sandbox.ok("run s.toml --out o"), screen);
    }
    assert!(results(&sandbox) == before && played(&sandbox) == 4);
}

#[test]
fn another_studys_tables_are_not_shown_as_the_folders_own() {
    let (sandbox, screen) = finished();
    sandbox.write("other.toml", sandbox.read("s.toml").replace("'sh', 'sim.sh'", "'echo', '7'"));
    sandbox.ok("run other.toml --out other");
    for name in sandbox.list("other").iter().filter(|name| name.ends_with(".parquet")) {
        fs::copy(sandbox.path("other").join(name), sandbox.path("o").join(name)).unwrap();
    }
    sandbox.uphill("analyze o").expect(2, "from another study");
    assert_eq!(sandbox.ok("run s.toml --out o"), screen);
    assert!(sandbox.path("o/games.parquet.set-aside-1").exists());
}

#[test]
fn a_damaged_journal_costs_only_its_damaged_games() {
    let (sandbox, screen) = finished();
    flip_score(&sandbox, "o/.state/journal.sqlite");
    assert_eq!(sandbox.uphill("run s.toml --out o").expect(0, "salvaged").stdout, screen);
    assert!((5..8).contains(&played(&sandbox)), "{}", played(&sandbox));
    assert!(sandbox.path("o/.state/journal.damaged-1.sqlite").exists());
    sandbox.uphill("run s.toml --out o").expect(0, "has finished already");
}

#[test]
fn searches_come_back_as_they_were_from_a_journal_that_lost_pages() {
    let program = Sandbox::with_formula(
        "{x} + {seed} % 7",
        "tune.x = { min = 0, max = 1 }\nsearch = { methods = ['random'], budget = 60, games = 2 }",
    );
    for sandbox in [Sandbox::with_study(SMALL_STUDY), program] {
        sandbox.ok("run s.toml --out o --threads 1");
        let bytes = fs::read(sandbox.path("o/.state/journal.sqlite")).unwrap();
        sandbox.write("o/.state/journal.sqlite", &bytes[..bytes.len() - 6000]);
        sandbox.uphill("run s.toml --out o").expect(0, "salvaged");
        sandbox.assert_as_undisturbed("o");
    }
}

#[test]
fn a_damaged_copy_of_a_file_is_made_again() {
    let (sandbox, _) = finished();
    let copy = format!("o/.state/files/{}", sandbox.list("o/.state/files")[0]);
    sandbox.write(&copy, "e");
    sandbox.uphill("run o/study.toml --out o").expect(1, "Run the study from its own file");
    sandbox.write("s.toml", sandbox.read("s.toml").replace("= 4", "= 5"));
    sandbox.uphill("run s.toml --out o").expect(0, "copy of sim.sh is damaged");
    assert_eq!((sandbox.read(&copy), played(&sandbox)), (sandbox.read("sim.sh"), 5));
}

#[test]
fn old_results_stay_until_the_new_ones_are_whole() {
    let (sandbox, _) = finished();
    let before = results(&sandbox);
    sandbox.write("s.toml", sandbox.read("s.toml").replace("= 4", "= 6"));
    let coordinator = sandbox.spawn("coordinator s.toml --out o");
    sandbox.wait_for_status("o", |status| status["state"] == "running");
    drop(coordinator);
    assert!(sandbox.ok("analyze o").to_lowercase().contains("partial"));
    assert!(results(&sandbox) == before);

    sandbox.ok("run s.toml --out o");
    assert!(!sandbox.path("o/partial").exists());
    assert!(!sandbox.list("o").iter().any(|name| name.contains("set-aside")));
    sandbox.assert_as_undisturbed("o");
}

#[test]
fn a_users_files_outlast_a_study_that_grows() {
    let (sandbox, _) = finished();
    fs::create_dir(sandbox.path("o/partial")).unwrap();
    let in_place = [
        "o/holdout.parquet",
        "o/.games.parquet.backup",
        "o/.study.toml.backup",
        "o/partial/games.parquet",
        "o/partial/summary.json",
    ];
    let in_the_way = ["o/summary.json", "o/starts.parquet"];
    in_place.iter().chain(&in_the_way).for_each(|name| sandbox.write(name, "{}"));
    sandbox.write("s.toml", sandbox.read("s.toml").replace("= 4", "= 6"));
    sandbox.uphill("run s.toml --out o").expect(0, "kept as o/summary.json.set-aside-1");
    in_place.iter().for_each(|name| assert_eq!(sandbox.read(name), "{}"));
    in_the_way.iter().for_each(|it| assert_eq!(sandbox.read(&format!("{it}.set-aside-1")), "{}"));
}

#[test]
fn a_deterministic_study_that_grows_is_not_taken_for_changed_code() {
    let study = |budget: u64| {
        format!(
            "command.deterministic = true\ntune.x = {{ min = 0, max = 1 }}
             search = {{ methods = ['race'], budget = {budget} }}"
        )
    };
    let grown = |budget| Sandbox::with_formula("{x} + {seed} % 7", &study(budget)).read("s.toml");
    let sandbox = Sandbox::with_study(&grown(40));
    sandbox.ok("run s.toml --out o");
    sandbox.write("s.toml", grown(90));
    let coordinator = sandbox.spawn("coordinator s.toml --out o");
    sandbox.wait_for_status("o", |status| status["state"] == "running");
    drop(coordinator);
    let screen = sandbox.ok("run s.toml --out o");
    assert!(!screen.contains("CHANGED"));
    assert_eq!(sandbox.ok("run s.toml --out o"), screen);
    sandbox.assert_as_undisturbed("o");
}
