//! An outside program gives what it gives by hand, or the study says why not.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use uphill_tables::Table;

use crate::misbehaviour::{REPLY, serving, spawn};
use crate::simulators::study;
use crate::solvers::play;
use crate::support::{Sandbox, real, wait_for};

fn scores(sandbox: &Sandbox) -> Vec<f64> {
    sandbox.rows("o", Table::Games).iter().map(|row| real(row, "score")).collect()
}

/// Writes a file, with any folders that it needs. One that begins with `#!` can be run.
pub fn put(sandbox: &Sandbox, name: &str, text: &str) {
    fs::create_dir_all(sandbox.path(name).parent().unwrap()).unwrap();
    sandbox.write(name, text);
    if text.starts_with("#!") {
        fs::set_permissions(sandbox.path(name), PermissionsExt::from_mode(0o755)).unwrap();
    }
}

fn set_final_games(sandbox: &Sandbox, from: u32, to: u32) {
    let [from, to] = [from, to].map(|count| format!("final_games = {count}"));
    sandbox.write("s.toml", sandbox.read("s.toml").replace(&from, &to));
}

#[test]
fn the_last_line_counts_however_late_a_filter_passes_it_on() {
    for (filter, background) in [
        ("tee log", ""),
        (r#"while read -r line; do sleep 0.2; echo "$line"; done"#, ""),
        // It says nothing until its input ends, which the server would hold open for good.
        ("tail -n 1", "sleep 600 &"),
    ] {
        let script = format!(
            "mkfifo pipe; {{ {filter}; }} <pipe & exec >pipe\n{background}\necho 100; sleep 0.02; echo 1"
        );
        let sandbox = study(&script, "run = ['sh', 'sim.sh']\n[validate]\nfinal_games = 6");
        sandbox.ok("run s.toml --out o --threads 3");
        assert_eq!(scores(&sandbox), [1.0; 6], "{filter}");
    }
}

#[test]
fn a_game_that_the_workers_signal_cuts_short_does_not_count() {
    // The game has its signal first, and the worker its own just as the game answers and exits.
    let script = r#"[ -e "$MARKS/resumed" ] && { echo 1; exit; }
        trap 'echo 0; kill -TERM $PPID; exit' TERM
        if [ -e "$MARKS/first" ]; then echo $$ >"$MARKS/pid"; sleep 600 & wait; fi
        : >"$MARKS/first"; sleep 1; echo 1"#;
    let sandbox = study(script, "run = ['sh', 'sim.sh']\n[validate]\nfinal_games = 3");
    let run = spawn(&sandbox, "run s.toml --out o --threads 1");
    let pid = wait_for("the second game", || {
        fs::read_to_string(sandbox.path("pid")).ok().filter(|pid| pid.ends_with('\n'))
    });
    assert!(Command::new("sh").args(["-c", &format!("kill {pid}")]).status().unwrap().success());
    run.wait().expect(130, "");
    sandbox.write("resumed", "");
    spawn(&sandbox, "run s.toml --out o").wait().expect(0, "");
    assert_eq!(scores(&sandbox), [1.0; 3]);
}

#[test]
fn the_machines_own_trouble_is_never_a_score() {
    for trouble in [
        "echo 'cannot write: No space left on device' >&2; exit 1",
        // As a cleaner of temporary files would, after which the next game cannot be laid out.
        r#"rm -f ../../files/sim.sh sim.sh; echo 1"#,
    ] {
        let script = format!(r#"[ -e "$MARKS/mended" ] && {{ echo 1; exit; }}; {trouble}"#);
        let keys = "run = ['sh', 'sim.sh']\non_failure = 0\n[validate]\nfinal_games = 9";
        let sandbox = study(&script, keys);
        spawn(&sandbox, "run s.toml --out o --threads 1").wait().expect(1, "cannot play");
        sandbox.write("mended", "");
        spawn(&sandbox, "run s.toml --out o").wait().expect(0, "");
        assert_eq!(scores(&sandbox), [1.0; 9]);
    }
}

#[test]
fn a_write_to_a_large_file_reaches_no_other_game() {
    let sandbox = study(
        "echo x >>db; wc -c <db",
        "run = ['sh', 'sim.sh']\nfiles = ['db']\n[validate]\nfinal_games = 4",
    );
    sandbox.write("db", vec![0; 2_000_000]);
    sandbox.ok("run s.toml --out o --threads 2");
    assert_eq!(scores(&sandbox), [2_000_002.0; 4]);
}

#[test]
fn a_whole_path_is_that_place_and_may_be_written_to() {
    let sandbox = Sandbox::new();
    let notes = sandbox.path("notes.txt").display().to_string();
    sandbox.write("notes.txt", "before\n");
    sandbox.write("sim.sh", r#"echo game >>"$1"; echo 1"#);
    sandbox.write(
        "s.toml",
        format!("game = 'command'\ncommand.run = ['sh', 'sim.sh', '{notes}']\n[validate]\nfinal_games = 2"),
    );
    sandbox.uphill("run s.toml --out o").expect(0, "taken for their output");
    set_final_games(&sandbox, 2, 3);
    sandbox.ok("run s.toml --out o");
    assert_eq!(sandbox.read("notes.txt"), "before\ngame\ngame\ngame\n");
}

#[test]
fn what_a_command_names_is_watched_wherever_it_is() {
    let script = "#!/bin/sh\ncat \"$1\"";
    for (words, edited) in [
        ("'sh', 'HERE/bin/solver', 'HERE/weight'", "bin/solver"),
        ("'HERE/bin/solver', 'HERE/weight'", "weight"),
        ("'solver', 'HERE/weight'", "bin/solver"),
        ("'sh', '-c', 'solver HERE/weight | tail -n 1'", "bin/solver"),
        ("'./wrapper'", "bin/solver"),
        ("'./by-name'", "bin/solver"),
        ("'./python-wrapper'", "model.py"),
        ("'sh', '-c', 'echo 1', 'sim.py'", "lib/editable.py"),
    ] {
        let sandbox = Sandbox::new();
        let here = sandbox.path("far").display().to_string();
        put(&sandbox, "far/bin/solver", script);
        put(&sandbox, "wrapper", &format!("#!/bin/sh\nEXE={here}/bin/solver\n$EXE {here}/weight"));
        put(&sandbox, "by-name", &format!("#!/bin/sh\nsolver {here}/weight"));
        put(&sandbox, "python-wrapper", &format!("#!/bin/sh\n: {here}/main.py\necho 1"));
        for (name, text) in [
            ("far/weight", "1\n"),
            ("far/main.py", "import model"),
            ("far/model.py", ""),
            ("sim.py", "import editable"),
            ("far/lib/editable.py", ""),
        ] {
            put(&sandbox, name, text);
        }
        let path = format!("{here}/bin:{}", std::env::var("PATH").unwrap());
        let words = words.replace("HERE", &here);
        sandbox.write(
            "s.toml",
            format!("game = 'command'\ncommand.run = [{words}]\ncommand.env.PYTHONPATH = '{here}/lib'\n[validate]\nfinal_games = 2"),
        );
        let run = |args: &str| sandbox.start(sandbox.command(args).env("PATH", &path)).wait();
        run("run s.toml --out o").expect(0, "");
        let edited = format!("far/{edited}");
        sandbox.write(&edited, sandbox.read(&edited) + "\n");
        set_final_games(&sandbox, 2, 4);
        run("run s.toml --out o")
            .expect(2, &format!("{} has changed", edited.rsplit('/').next().unwrap()));
        assert!(
            run("run s.toml --out o --accept-changes").expect(0, "").stdout.contains("CHANGED")
        );
        run("run s.toml --out o").expect(0, "already");
    }
}

#[test]
fn an_edit_during_a_run_stops_it() {
    let sandbox = Sandbox::new();
    let solver = sandbox.path("solver.sh").display().to_string();
    sandbox.write("solver.sh", r#"echo 'echo 2' >"$0.new"; mv "$0.new" "$0"; echo 1"#);
    sandbox.write(
        "s.toml",
        format!("game = 'command'\ncommand = {{ run = ['sh', '{solver}'], on_failure = 0 }}"),
    );
    sandbox
        .uphill("run s.toml --out o")
        .expect(1, "solver.sh has changed while the study was running");
}

#[test]
fn a_worker_with_another_build_of_the_program_is_set_aside() {
    let sandbox = study("", "run = ['solver']\n[validate]\nfinal_games = 3");
    put(&sandbox, "old/solver", "#!/bin/sh\necho 1");
    put(&sandbox, "new/solver", "#!/bin/sh\necho 2");
    let start =
        |args: &str, dir: &str| sandbox.start(sandbox.command(args).env("PATH", sandbox.path(dir)));
    let coordinator = start("coordinator s.toml --out o", "new");
    start("worker o/ticket --allow-commands", "old").wait().expect(1, "machines in solver");
    start("worker o/ticket --allow-commands", "new").wait().expect(0, "");
    coordinator.wait().expect(0, "is refused");
    assert_eq!(scores(&sandbox), [2.0; 3]);

    let coordinator = start("coordinator s.toml --out p --accept-changes", "new");
    start("worker p/ticket --allow-commands", "old").wait().expect(0, "");
    assert!(coordinator.wait().stdout.contains("machines that differ in solver"));
}

#[test]
fn an_environment_is_used_where_it_is() {
    // Like Python, it finds its packages by the path that it was started by.
    let python = "#!/bin/sh\ncat \"$(dirname \"$0\")/../lib/python/site-packages/value\" || echo 0";
    for marker in ["pyvenv.cfg", "conda-meta/history"] {
        let sandbox = study(".venv/bin/python", "");
        put(&sandbox, "base/python", python);
        put(&sandbox, &format!(".venv/{marker}"), "");
        put(&sandbox, ".venv/lib/python/site-packages/value", "1");
        put(&sandbox, ".venv/lib/python/site-packages/lib-1.0.dist-info/RECORD", "");
        fs::create_dir(sandbox.path(".venv/bin")).unwrap();
        symlink(sandbox.path("base/python"), sandbox.path(".venv/bin/python")).unwrap();
        let whole = format!("'{}'", sandbox.path(".venv/bin/python").display());
        for words in [&whole, "'sh', 'sim.sh'", "'env', './.venv/bin/python'", "'.venv/bin/python'"]
        {
            sandbox.write(
                "s.toml",
                format!("game = 'command'\ncommand.run = [{words}]\n[validate]\nfinal_games = 2"),
            );
            assert_eq!(play(&sandbox)["score"], 1, "{words}");
        }
        sandbox.ok("run s.toml --out o");
        assert_eq!(sandbox.ok("play o --format csv"), "seed,score\n0,1\n");

        let packages = sandbox.path(".venv/lib/python/site-packages");
        fs::create_dir(packages.join("other-3.dist-info")).unwrap();
        set_final_games(&sandbox, 2, 3);
        assert!(!sandbox.uphill("run s.toml --out o").expect(0, "").stderr.contains("stays at"));
        assert_eq!(scores(&sandbox), [1.0; 3]);
        fs::rename(packages.join("lib-1.0.dist-info"), packages.join("lib-2.0.dist-info")).unwrap();
        sandbox.uphill("run s.toml --out o").expect(2, "lib in .venv has changed");
        fs::remove_dir_all(sandbox.path(".venv")).unwrap();
        sandbox.uphill("play o").expect(1, "this machine has no environment");
    }
}

#[test]
fn a_wrapper_may_put_an_environment_on_the_path() {
    for line in
        ["PATH=.venv/bin:$PATH", "PATH=\"$(pwd)/.venv/bin:$PATH\"", "V=.venv; PATH=$V/bin:$PATH"]
    {
        let sandbox = study(&format!("{line}\nown-python || echo 0"), "run = ['sh', 'sim.sh']");
        put(&sandbox, ".venv/pyvenv.cfg", "");
        put(&sandbox, ".venv/bin/own-python", "#!/bin/sh\necho 1");
        assert_eq!(play(&sandbox)["score"], 1, "{line}");
    }
}

#[test]
fn a_uv_project_in_a_subfolder_is_shipped() {
    for words in ["'--project', 'sub'", "'--directory', 'sub'"] {
        let sandbox = study("", &format!("run = ['./uv', 'run', {words}]"));
        put(&sandbox, "uv", "#!/bin/sh\n[ -e sub/pyproject.toml ] && echo 1 || echo 0");
        put(&sandbox, "sub/pyproject.toml", "");
        assert_eq!(play(&sandbox)["score"], 1, "{words}");
    }
}

#[test]
fn an_environment_does_not_hide_a_program_of_its_name() {
    let sandbox = study("", "run = ['env', 'env/bin/python']");
    put(&sandbox, "env/pyvenv.cfg", "");
    put(&sandbox, "env/bin/python", "#!/bin/sh\necho 1");
    assert_eq!(play(&sandbox)["score"], 1);
}

#[test]
fn a_python_programs_own_modules_are_shipped() {
    let sandbox = study("", "run = ['sh', 'sim.sh', 'app/main.py']\n[validate]\nfinal_games = 1");
    sandbox.write(
        "sim.sh",
        r#"echo "{\"score\": 1, \"files\": \"$(find . -name '*.py' | LC_ALL=C sort | xargs)\"}""#,
    );
    for (name, text) in [
        ("app/main.py", "import os, rules\nfrom world.maps import (\n  load,\n)"),
        ("app/rules.py", "def f():\n    import loose.deep"),
        ("app/loose/deep.py", "from . import near"),
        ("app/loose/near.py", ""),
        ("app/loose/unused.py", ""),
        ("app/world/__init__.py", ""),
        ("app/world/maps.py", ""),
        ("app/world/plugin.py", ""),
        ("app/plot.py", "import main"),
    ] {
        put(&sandbox, name, text);
    }
    sandbox.ok("run s.toml --out o");
    assert_eq!(
        sandbox.rows("o", Table::Games)[0]["files"].to_string().replace("./app/", ""),
        "loose/deep.py loose/near.py main.py rules.py world/__init__.py world/maps.py world/plugin.py"
    );
    sandbox.write("app/plot.py", "");
    sandbox.uphill("run s.toml --out o").expect(0, "already");
    sandbox.write("app/rules.py", "");
    sandbox.uphill("run s.toml --out o").expect(2, "app/rules.py has changed");
}

#[test]
fn a_server_that_reads_ahead_while_it_works_is_left_to_work() {
    // One process waits for the next game, as a reading thread would, while its parent plays.
    let script = format!(
        "mkfifo games; exec 3<&0; cat <&3 >games & exec <games\n{}",
        serving(&format!(
            "end=$(($(date +%s) + 3)); while [ $(date +%s) -lt $end ]; do :; done\n{REPLY}"
        ))
    );
    assert_eq!(play(&study(&script, "serve = ['sh', 'sim.sh']"))["score"], 0);
}

#[test]
fn a_file_that_was_not_shipped_is_named_with_the_fix() {
    for script in ["cat data/weight.txt", "cat data/weight.txt 2>/dev/null"] {
        let sandbox = study(script, "run = ['sh', 'sim.sh']\n[validate]\nfinal_games = 1");
        put(&sandbox, "data/weight.txt", "3");
        let fix = r#"files = ["data/weight.txt"]"#;
        let ended = sandbox.uphill("run s.toml --out o").expect(1, fix);
        let again = ended.stderr.split("To reproduce it: uphill").nth(1).unwrap().lines().next();
        sandbox.uphill(again.unwrap()).expect(1, fix);
        sandbox.write(
            "s.toml",
            sandbox.read("s.toml").replace("[validate]", &format!("{fix}\n[validate]")),
        );
        sandbox.ok("run s.toml --out o");
        assert_eq!(scores(&sandbox), [3.0]);
    }
}

#[test]
fn links_that_lead_in_a_circle_are_not_followed() {
    for files in ["lib", "lib/**/*.txt", "**/?.txt"] {
        let sandbox = study(
            "find lib -type f | wc -l",
            &format!("run = ['sh', 'sim.sh']\nfiles = ['{files}']"),
        );
        put(&sandbox, "lib/a/1.txt", "");
        put(&sandbox, "lib/b/2.txt", "");
        for (link, target) in
            [("x", "."), ("y", "."), ("up", "../.."), ("self", "self"), ("b", "../b")]
        {
            symlink(target, sandbox.path("lib/a").join(link)).unwrap();
        }
        assert_eq!(play(&sandbox)["score"], 3, "{files}");
    }
}

#[test]
fn long_lists_of_instances_and_files_reach_a_worker() {
    let keys = "instances = 'book.txt'\n[validate]\nfinal_games = 4";
    let script = r#"[ -f "$1" ] && cat "$1" || echo "${1##* }""#;
    let sandbox = study(script, &format!("run = ['sh', 'sim.sh', '{{instance}}']\n{keys}"));
    // Together they are more than one message may hold.
    let mut book: String =
        (0..30_000).map(|line| format!("{} w \"'\\ {line}\n", "8/".repeat(70))).collect();
    for file in 0..6000 {
        put(&sandbox, &format!("maps/{file}"), &file.to_string());
        book += &format!("maps/{file}\n");
    }
    sandbox.write("book.txt", book);
    sandbox.ok("run s.toml --out o");
    set_final_games(&sandbox, 4, 40);
    sandbox.ok("run s.toml --out o");
    let rows = sandbox.rows("o", Table::Games);
    assert!(rows.iter().any(|row| row["instance"].to_string().starts_with("maps/")));
    for row in &rows {
        let instance = row["instance"].to_string();
        assert_eq!(instance.rsplit([' ', '/']).next().unwrap(), row["score"].to_string());
    }
    assert!(sandbox.path("o/games.parquet").metadata().unwrap().len() < 100_000);
    let played = sandbox.ok(&format!("play o --seed {} --format csv", rows[0]["seed"]));
    assert!(played.contains(&format!("{},{},", rows[0]["seed"], rows[0]["score"])), "{played}");
}

#[test]
fn nothing_from_a_program_or_its_files_steers_the_terminal() {
    for script in [
        r#"printf '%s\n' '{"score": 1, "\u001b[2J": "\u001b]0;title\u0007"}'"#,
        r#"printf '%s\n' '{"\u001b]0;title\u0007": 1}'"#,
        r"printf '\033]0;title\007\n' | tee /dev/stderr; exit 1",
    ] {
        let keys = "instances = [\"\\u001b[2J\"]\nfiles = ['odd']\n[validate]\nfinal_games = 2";
        let sandbox = study(script, &format!("run = ['sh', 'sim.sh', '{{instance}}']\n{keys}"));
        put(&sandbox, "odd/\u{1b}[2J", "");
        for args in ["play s.toml", "check s.toml", "-v run s.toml"] {
            let ended = sandbox.uphill(args);
            assert!(
                !(ended.stdout + &ended.stderr).contains(['\u{1b}', '\u{7}']),
                "{args}: {script}"
            );
        }
    }
}
