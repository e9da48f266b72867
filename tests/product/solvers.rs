//! Programs that were not written for uphill: their exit codes, their output, their time and their GPUs.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};
use uphill_game::Value;
use uphill_tables::Table;

use crate::misbehaviour::{REPLY, serving, spawn};
use crate::simulators::{study, summary};
use crate::support::{Sandbox, real};

/// The outcomes of the game with seed 0.
pub fn play(sandbox: &Sandbox) -> Json {
    sandbox.ok("play s.toml --format json").parse().unwrap()
}

#[test]
fn a_solver_needs_no_wrapper() {
    let script = r"printf 'conflicts : 3\nconflicts : \033[1m41\033[0m (9 /sec)\n'
        echo 'took 0.5 s' >&2; echo UNSATISFIABLE; exit 20";
    let sandbox = study(script, "run = ['sh', 'sim.sh']");
    sandbox.uphill("play s.toml").expect(1, "list it under `exit_codes`");
    let with = |keys: &str| {
        sandbox.write(
            "s.toml",
            format!("game = 'command'\n[command]\nrun = ['sh', 'sim.sh']\n{keys}"),
        );
    };
    with("exit_codes = [10, 20]");
    sandbox.uphill("play s.toml").expect(1, "A `pattern` can find the score");
    with(
        r"exit_codes = [10, 20]
        pattern = ['conflicts *: (\d+)', 'took (?<time>\S+) s', '^(?<answer>\w*SAT\w*)$']",
    );
    assert_eq!(
        play(&sandbox),
        json!({"seed": 0, "score": 41, "answer": "UNSATISFIABLE", "exit_code": 20, "time": 0.5})
    );
    with("exit_codes = [20]\npattern = 'restarts: (.*)'");
    sandbox.uphill("play s.toml").expect(1, "no line that it printed matches `pattern`");
    with("exit_codes = [20]\npattern = '(UN)SAT'");
    sandbox.uphill("play s.toml").expect(1, "which is no score");
    with("exit_codes = [10]\npattern = 'conflicts : (.)'");
    sandbox.uphill("play s.toml").expect(1, "exit status: 20");
}

#[test]
fn time_and_memory_are_those_of_the_program() {
    let measure = |script: &str| {
        let sandbox = Sandbox::with_study(
            "game = 'command'\nminimize = 'cpu_time'\ncommand = { run = ['sh', 'sim.sh'], measure = true }",
        );
        sandbox.write("sim.sh", script);
        let game = play(&sandbox);
        ["wall_time", "cpu_time", "peak_memory"].map(|name| game[name].as_f64().unwrap())
    };
    // Its last line is a number, which is not what was asked for.
    let [wall, idle, little] = measure("sleep 0.5; echo 777");
    assert!(wall >= 0.5 && idle < 0.25, "{wall} {idle}");
    if cfg!(target_os = "linux") {
        assert!(little > 0.0 && little < 10.0, "uphill's own memory counts: {little}");
    }
    // `dd` is a child of the program, and fills one block of 200 MiB.
    let [_, busy, much] = measure("dd if=/dev/zero of=/dev/null bs=209715200 count=8; true");
    assert!(busy > idle && (200.0..230.0).contains(&much), "{busy} {much}");
}

#[test]
fn a_time_out_can_be_a_result_which_is_played_once() {
    let hang = r#"echo $seed >>"$MARKS/log"; [ $((seed % 4)) = 1 ] && sleep 600"#;
    for (command, script) in [
        ("run = ['sh', 'sim.sh', '{seed}']", format!("seed=$1; {hang}; echo $((seed % 10))")),
        ("serve = ['sh', 'sim.sh']", serving(&format!("{hang}\n{REPLY}"))),
    ] {
        let keys = "timeout = 2\non_timeout = -50\non_failure = -1\n[validate]\nfinal_games = 4";
        let sandbox = study(&script, &format!("{command}\n{keys}"));
        spawn(&sandbox, "run s.toml --out o").wait().expect(0, "");
        for row in sandbox.rows("o", Table::Games) {
            let is_late = real(&row, "seed") % 4.0 == 1.0;
            let score = if is_late { -50.0 } else { real(&row, "seed") % 10.0 };
            assert_eq!(real(&row, "score"), score);
            assert_eq!([&row["timed_out"], &row["failed"]], [&is_late.into(), &Value::Bool(false)]);
        }
        assert_eq!(sandbox.read("log").lines().count(), 4);
        assert_eq!(summary(&sandbox, "o")["failed_games"].as_u64().unwrap_or(0), 0);
        sandbox.write("s.toml", sandbox.read("s.toml").replace("timeout = 2", "timeout = 3"));
        sandbox.uphill("run s.toml --out o").expect(2, "command.timeout was 2.0");
    }
}

#[test]
fn slots_have_numbers_and_share_the_gpus() {
    // No game ends until every slot has begun one.
    let script = r#": >"$MARKS/slot$1"; for slot in $(seq 0 $((SLOTS - 1))); do
        for _ in $(seq 3000); do [ -e "$MARKS/slot$slot" ] && break; sleep 0.1; done; done
        echo "{\"score\": $1, \"own\": \"$UPHILL_SLOT:$CUDA_VISIBLE_DEVICES\"}""#;
    for (gpus, expected) in [
        ("", &["0:4", "1:6", "2:7", "3:9", "4:4"][..]),
        ("gpus = 1", &["0:4", "1:6", "2:7", "3:9"]),
        ("gpus = 2", &["0:4,6", "1:7,9"]),
    ] {
        let slots = expected.len();
        let keys = format!("{gpus}\nenv.SLOTS = {slots}\n[validate]\nfinal_games = 12");
        let sandbox = study(script, &format!("run = ['sh', 'sim.sh', '{{slot}}']\n{keys}"));
        let mut command = sandbox.command("run s.toml --out o --threads 5");
        command.env("MARKS", sandbox.path("")).env("CUDA_VISIBLE_DEVICES", "4,6,7,9");
        sandbox.start(&mut command).wait().expect(0, &format!("joined: {slots} × run"));
        let rows = sandbox.rows("o", Table::Games);
        let seen: BTreeSet<_> = rows.iter().map(|row| row["own"].to_string()).collect();
        assert_eq!(Vec::from_iter(seen), expected);
    }
    let sandbox = study("", "run = ['sh']\ngpus = 0.5");
    let mut command = sandbox.command("play s.toml");
    sandbox.start(command.env("CUDA_VISIBLE_DEVICES", "")).wait().expect(1, "this machine has 0");
}

#[test]
fn keys_that_cannot_work_are_refused() {
    for (keys, complaint) in [
        ("serve = ['sh']\nmeasure = true", "this goes with `run`"),
        ("run = ['sh']\npattern = '(a'", "no regular expression: unclosed group"),
        ("run = ['sh']\npattern = 'a'", "one pair of brackets"),
        ("run = ['sh']\nexit_codes = []", "the list is empty"),
        ("run = ['sh']\non_timeout = 1\ndeterministic = true", "times vary"),
        ("run = ['sh']\ngpus = 1.5", "a share of one"),
        ("run = ['sh']\nkeep = ['../a']", "within the folder"),
        ("run = ['sh']\nsecrets = ['A=b']", "only the variable's name"),
        ("run = ['sh']\nsecrets = ['A']\nenv.A = 'b'", "among the `secrets`"),
        ("serve = ['sh']\nenv.A = '{seed}'", "on its input"),
    ] {
        study("", keys).uphill("check s.toml").expect(2, complaint);
    }
}
