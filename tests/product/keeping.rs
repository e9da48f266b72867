//! What a study keeps of an outside program's games, and what it must not.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use uphill_tables::Table;

use crate::simulators::study;
use crate::support::Sandbox;

fn files_in(dir: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

/// The names of the files under `dir` that hold `text`.
fn holding(sandbox: &Sandbox, dir: &str, text: &str) -> BTreeSet<String> {
    let has_it = |path: &PathBuf| {
        fs::read(path).unwrap().windows(text.len()).any(|part| part == text.as_bytes())
    };
    let name = |path: PathBuf| path.strip_prefix(sandbox.path(dir)).unwrap().display().to_string();
    files_in(&sandbox.path(dir)).into_iter().filter(has_it).map(name).collect()
}

#[test]
fn a_secret_reaches_workers_and_no_file() {
    let script = r#"echo "key $KEY" | tee a.log >&2
        [ "${KEY%.*} $1 $LEVEL" = "sword --key=$KEY 3" ] && echo "{\"score\": 1, \"said\": \"$KEY\"}""#;
    let keys = "run = ['sh', 'sim.sh', '--key={KEY}']\nsecrets = ['KEY']\nenv.LEVEL = 3\n\
                keep = ['*.log', 'stdout']\n[validate]\nfinal_games = 2";
    let sandbox = study(script, keys);
    sandbox.uphill("play s.toml").expect(1, "the secret `KEY` has no value");
    let with = |args: &str, key: &str| sandbox.start(sandbox.command(args).env("KEY", key));
    let failed = with("-v play s.toml", "other.fish").wait().expect(1, "key [secret]");
    assert!(!failed.stderr.contains("other.fish"));

    let coordinator = with("-vv coordinator s.toml --out o", "sword.fish");
    let worker = sandbox.uphill("-vv worker o/ticket --allow-commands").expect(0, "");
    assert!(!(coordinator.wait().expect(0, "").stderr + &worker.stderr).contains("sword.fish"));
    assert_eq!(sandbox.rows("o", Table::Games)[0]["said"].to_string(), "[secret]");
    assert_eq!(holding(&sandbox, "o", "sword.fish"), BTreeSet::new());
    assert_eq!(holding(&sandbox, "o/kept", "[secret]").len(), 4);
}
