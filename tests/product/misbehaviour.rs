//! Outside programs that crash, hang, flood and litter. Each would stop by itself in the end.

use std::fs;
use std::os::unix::fs::symlink;

use uphill_game::Value;
use uphill_tables::Table;

use crate::simulators::{FIELDS, study, summary};
use crate::support::{Process, Sandbox, real, wait_for};

const RUN: &str = "run = ['sh', 'sim.sh', '{seed}']";
const SERVE: &str = "serve = ['sh', 'sim.sh']";

/// Starts a grandchild in the group, and where it can two that leave it, of which one clears its
/// environment too. It notes them all.
const BROOD: &str = r#"sleep 600 & a=$!; b=$!
    if command -v setsid >/dev/null; then setsid sleep 600 & b=$!; fi
    sleep 0.1; c=$b; if command -v setsid >/dev/null; then setsid env -i sleep 600 >/dev/null 2>&1 & c=$!; fi
    echo $$ $a $b $c >>"$MARKS/pids""#;

/// Runs uphill with `$MARKS` as a folder that outlasts the games, and a temporary folder of its own.
pub fn spawn(sandbox: &Sandbox, args: &str) -> Process {
    fs::create_dir_all(sandbox.path("tmp")).unwrap();
    sandbox.start(
        sandbox.command(args).env("MARKS", sandbox.path("")).env("TMPDIR", sandbox.path("tmp")),
    )
}

fn assert_nothing_is_left(sandbox: &Sandbox) {
    let is_alive = |pid: &str| {
        let stat = fs::read_to_string(format!("/proc/{pid}/stat"));
        stat.is_ok_and(|stat| !stat.contains(") Z "))
    };
    wait_for("the processes to end", || {
        (!sandbox.read("pids").split_whitespace().any(is_alive)).then_some(())
    });
    wait_for("the scratch folders to go", || sandbox.list("tmp").is_empty().then_some(()));
}

pub fn serving(body: &str) -> String {
    format!("while read -r line; do {FIELDS}\n{body}\ndone")
}

pub const REPLY: &str = r#"echo "{\"id\": $id, \"score\": $((seed % 10))}""#;

#[test]
fn no_failure_becomes_a_score() {
    for (command, script, complaint) in [
        (RUN, "echo 1; echo it broke >&2; exit 3".to_owned(), "it broke"),
        (RUN, "echo 1; kill -SEGV $$".into(), "SIGSEGV"),
        (RUN, "echo".into(), "printed nothing"),
        (RUN, "echo 1; printf 'score: \\377\\n'".into(), "not a finite number"),
        (RUN, "echo 1,5".into(), "not a finite number"),
        (RUN, "echo nan".into(), "not a finite number"),
        (RUN, "echo 1e200".into(), "no score"),
        (RUN, r#"echo '{"Score": 1}'"#.into(), "did you mean `Score`?"),
        (RUN, r#"echo '{"score": "1"}'"#.into(), "no score"),
        (RUN, "head -c 300000000 /dev/zero >&2; echo 1".into(), "more than 256 MiB"),
        (SERVE, "echo it broke >&2".into(), "it broke"),
        (SERVE, serving(r#"echo "{\"id\": $id, \"score\": NaN}""#), "NaN, infinite or null"),
        (
            SERVE,
            serving(r#"printf '{"id": %s, "score": 1, "a": "%070000d"}\n' $id 0"#),
            "over 64 KiB",
        ),
        (
            SERVE,
            serving(r#"printf '{"a": "%070000d", "id": %s, "score": 1}\n' 0 $id"#),
            "over 64 KiB",
        ),
        (SERVE, serving("head -c 300000000 /dev/zero"), "more than 256 MiB"),
    ] {
        let sandbox =
            study(&script, &format!("{command}\ntimeout = 60\n[validate]\nfinal_games = 1"));
        let ended = sandbox.uphill("run s.toml --out o").expect(1, complaint);
        ended.expect(1, "To reproduce it: uphill play s.toml --seed ").expect(1, "will resume it");
        assert!(!sandbox.path("o/games.parquet").exists());
    }
}

#[test]
fn a_reply_that_is_never_flushed_is_called_that() {
    let sandbox = study(&serving(":"), &format!("{SERVE}\ntimeout = 20"));
    sandbox.uphill("play s.toml").expect(1, "must be flushed");
}

#[test]
fn a_hang_ends_with_all_its_processes() {
    for (command, script) in
        [(RUN, format!("{BROOD}; wait")), (SERVE, serving(&format!("{BROOD}; wait")))]
    {
        let sandbox =
            study(&script, &format!("{command}\ntimeout = 0.5\n[validate]\nfinal_games = 1"));
        sandbox.write("pids", "");
        spawn(&sandbox, "run s.toml").wait().expect(1, "`timeout` of 0.5 s");
        assert_nothing_is_left(&sandbox);
    }
}

#[test]
fn a_game_that_succeeds_leaves_nothing_either() {
    let sandbox =
        study(&format!("{BROOD}; echo 1"), &format!("{RUN}\n[validate]\nfinal_games = 3"));
    spawn(&sandbox, "run s.toml").wait().expect(0, "");
    assert_nothing_is_left(&sandbox);
}

#[test]
fn nothing_outlives_a_worker_however_it_ends() {
    for (command, signal) in [(RUN, "KILL"), (SERVE, "KILL"), (RUN, "INT")] {
        let sandbox = study(&format!("{BROOD}; wait"), command);
        sandbox.write("pids", "");
        let run = spawn(&sandbox, "run s.toml --threads 2");
        wait_for("two games", || (sandbox.read("pids").lines().count() == 2).then_some(()));
        run.signal(signal);
        run.wait();
        assert_nothing_is_left(&sandbox);
    }
}

#[test]
fn a_game_that_fails_once_is_only_retried() {
    let script = r#"[ -e "$MARKS/$1" ] && echo 1; : >"$MARKS/$1""#;
    let sandbox = study(script, &format!("{RUN}\n[validate]\nfinal_games = 8"));
    spawn(&sandbox, "run s.toml --out o").wait().expect(0, "");
    assert_eq!(summary(&sandbox, "o")["champions"][0]["final"]["min"], 1.0);
}

#[test]
fn a_stopped_study_resumes_with_a_score_for_failures_which_may_change_again() {
    // Games are quick, so the crash comes with others in the pipeline, which must not be blamed.
    let script = serving(&format!("[ $((seed % 100)) = 7 ] && exit 1\n{REPLY}"));
    let rest = |extra: &str| {
        format!(
            "game = 'command'\n[command]\n{SERVE}\n{extra}\n[tune]\nx = {{ min = 0, max = 1 }}\n\
             [search]\nmethods = ['random']\nbudget = 300\n[validate]\nfinal_games = 300"
        )
    };
    let sandbox = study(&script, "");
    sandbox.write("s.toml", rest(""));
    let ended = sandbox.uphill("run s.toml --out o").expect(1, "07\n");
    let again =
        ended.stderr.split("To reproduce it: uphill").nth(1).unwrap().lines().next().unwrap();
    sandbox.uphill(again).expect(1, "exit status: 1");

    for score in [-1.0, -2.5] {
        sandbox.write("s.toml", rest(&format!("on_failure = {score}\ntimeout = 999")));
        assert!(sandbox.ok("run s.toml --out o").contains("FAILED: "));
        let rows = sandbox.rows("o", Table::Trials);
        let fails = |row: &&_| real(row, "seed") % 100.0 == 7.0;
        for row in &rows {
            let expected = if fails(&row) { score } else { real(row, "seed") % 10.0 };
            assert_eq!((real(row, "score"), &row["failed"]), (expected, &Value::Bool(fails(&row))));
        }
        assert_eq!(summary(&sandbox, "o")["failed_games"], rows.iter().filter(fails).count());
    }
    sandbox.assert_as_undisturbed("o");
    sandbox.write("s.toml", rest(""));
    sandbox.uphill("run s.toml --out o").expect(1, "a game failed");
}

#[test]
fn machines_that_cannot_play_are_set_aside_and_cost_no_game() {
    // The good worker's first game waits, so that the broken ones get their turn.
    let script = r#"[ -n "$BROKEN" ] && { echo no such module >&2; echo >>"$MARKS/tried"; exit 1; }
        : >"$MARKS/began"; for _ in $(seq 3000); do [ -e "$MARKS/go" ] && break; sleep 0.1; done; echo 1"#;
    let sandbox =
        study(script, "run = ['own-sh', 'sim.sh']\non_failure = 0\n[validate]\nfinal_games = 30");
    fs::create_dir(sandbox.path("bin")).unwrap();
    symlink("/bin/sh", sandbox.path("bin/own-sh")).unwrap();
    sandbox.write("tried", "");
    let coordinator = sandbox.coordinator("o");
    let args = "worker o/ticket --allow-commands --threads 1";
    sandbox.uphill(args).expect(1, "no program `own-sh`");

    let path = format!("{}:{}", sandbox.path("bin").display(), std::env::var("PATH").unwrap());
    let worker = |broken| {
        let mut command = sandbox.command(args);
        sandbox
            .start(command.env("PATH", &path).env("MARKS", sandbox.path("")).env("BROKEN", broken))
    };
    let good = worker("");
    wait_for("the first game", || sandbox.path("began").exists().then_some(()));
    let broken = [worker("yes"), worker("yes")];
    wait_for("six failures", || (sandbox.read("tried").len() >= 6).then_some(()));
    sandbox.write("go", "");
    good.wait().expect(0, "");
    drop(broken);
    coordinator.wait().expect(0, "is set aside: this machine has no").expect(0, "no such module");
    assert!(sandbox.rows("o", Table::Games).iter().all(|row| real(row, "score") == 1.0));
}

#[test]
fn a_killed_study_loses_only_the_games_in_flight() {
    let script = r#"echo $1 $2 >>"$MARKS/log"
        [ $(wc -l <"$MARKS/log") = 20 ] && sleep 600; sleep 0.06; echo $(($1 % 10))"#;
    let sandbox = study(
        script,
        "run = ['sh', 'sim.sh', '{seed}', '{x}']\n[tune]\nx = { min = 0, max = 1 }\n\
         [search]\nmethods = ['random']\ngames = 2\nbudget = 24",
    );
    sandbox.write("log", "");
    let mut run = spawn(&sandbox, "run s.toml --out o --threads 1");
    sandbox.wait_for_status("o", |status| status["games_done"].as_u64() >= Some(10));
    wait_for("the game that hangs", || (sandbox.read("log").lines().count() == 20).then_some(()));
    run.kill();
    spawn(&sandbox, "run s.toml --out o --threads 4").wait().expect(0, "");
    let repeated = sandbox.read("log").lines().count() - sandbox.rows("o", Table::Trials).len();
    assert!((1..=10).contains(&repeated), "{repeated} games were played again");
}
