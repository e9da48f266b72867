//! What a study keeps of an outside program's games, and what it must not.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use uphill_tables::Table;

use crate::misbehaviour::{REPLY, serving};
use crate::simulators::study;
use crate::support::{Sandbox, real};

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
    let script = r#"echo "key $KEY" | tee "$KEY.log" >&2
        [ "${KEY%.*} $1 $LEVEL" = "sword --key=$KEY 3" ] && echo "{\"score\": 1, \"said\": \"$KEY\", \"by_$KEY\": 2}""#;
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
    assert!(files_in(&sandbox.path("o")).iter().all(|it| !it.to_string_lossy().contains("sword")));
    assert_eq!(holding(&sandbox, "o/kept", "[secret]").len(), 4);
}

#[test]
fn only_private_files_hold_the_command() {
    let words =
        "'sh', 'sim.sh', '.env', '--api-key=KEY1', '--token', 'KEY2', '-pKEY3', '--x={x}', '20'";
    let rest = format!(
        "run = [{words}]\nenv.URL = 'db://me:KEY4@host'\n[set]\nx = 1\n[validate]\nfinal_games = 2"
    );
    let sandbox = study(". ./.env; echo 1", &rest);
    sandbox.write(".env", "A=KEY5");
    fs::set_permissions(sandbox.path(".env"), PermissionsExt::from_mode(0o600)).unwrap();
    sandbox.ok("run s.toml --out o");
    sandbox.write("s.toml", sandbox.read("s.toml").replace("KEY1", "KEY6"));
    assert!(sandbox.ok("run s.toml --out o --accept-changes").contains("command.run has changed"));

    let mode =
        |name: &str| sandbox.path("o").join(name).metadata().unwrap().permissions().mode() & 0o777;
    for name in (1..=6).flat_map(|key| holding(&sandbox, "o", &format!("KEY{key}"))) {
        assert!(name.starts_with(".state/journal") || mode(&name) == 0o600, "{name}");
    }
    assert_eq!([mode(".state"), mode("study.toml")], [0o700, 0o600]);
    let shown =
        r#"["sh", "sim.sh", ".env", "--api-key=…", "--token", "…", "-p…", "--x={x}", "20"]"#;
    assert!(holding(&sandbox, "o", shown).contains("games.parquet"));
    assert_eq!(sandbox.ok("play o --format csv"), "seed,score\n0,1\n");
    sandbox.ok("analyze o");
}

#[test]
fn each_games_files_come_back_from_a_worker() {
    let game = r#"mkdir -p out/deep; echo $seed >a.log; head -c 1200000 /dev/zero >out/deep/big
        : >litter; ln -sf a.log link.log; echo "said $seed" >&2; [ $((seed % 4)) = 3 ] && exit 1"#;
    for (command, script) in [
        ("run = ['sh', 'sim.sh', '{seed}']", format!("seed=$1; {game}; echo 1")),
        ("serve = ['sh', 'sim.sh']", serving(&format!("{game}\n{REPLY}"))),
    ] {
        let keys = "files = ['old.log']\nkeep = ['*.log', 'out', 'stderr']\non_failure = 0";
        let sandbox = study(&script, &format!("{command}\n{keys}\n[validate]\nfinal_games = 8"));
        sandbox.write("old.log", "");
        let coordinator = sandbox.coordinator("o");
        sandbox.ok("worker o/ticket --allow-commands --threads 2");
        coordinator.wait().expect(0, "its files are in o/kept/");
        let rows = sandbox.rows("o", Table::Trials);
        assert_eq!(rows.len(), 8);
        for row in rows.into_iter().chain(sandbox.rows("o", Table::Games)) {
            let (dir, seed) = (format!("o/{}", row["kept"]), real(&row, "seed"));
            assert_eq!(sandbox.list(&dir), ["a.log", "out", "stderr"]);
            assert_eq!(sandbox.read(&format!("{dir}/a.log")), format!("{seed}\n"));
            assert_eq!(sandbox.read(&format!("{dir}/stderr")), format!("said {seed}\n"));
            assert_eq!(sandbox.read(&format!("{dir}/out/deep/big")).len(), 1_200_000);
        }
    }
}

#[test]
fn what_is_past_a_games_limit_is_cut_and_listed() {
    let sandbox = study(
        "for name in $(seq 1001); do : >$name.log; done; head -c 17000000 /dev/zero >&2; echo 1",
        "run = ['sh', 'sim.sh']\nkeep = ['*.log', 'stderr']\n[validate]\nfinal_games = 1",
    );
    sandbox.ok("run s.toml --out o");
    let dir = format!("o/{}", sandbox.rows("o", Table::Games)[0]["kept"]);
    assert_eq!(sandbox.list(&dir).len(), 1001);
    assert_eq!(sandbox.read(&format!("{dir}/stderr")).len(), 16 << 20);
    assert!(sandbox.read(&format!("{dir}/CUT.txt")).ends_with(":\nstderr\n998.log\n999.log\n"));
}
