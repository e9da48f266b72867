//! The small commands: `play`, `check`, `example`, `games`, `status` and `analyze`.

use std::fs;
use std::io::Read;
use std::process::{Command, Stdio};

use crate::support::{SMALL_STUDY, Sandbox};

#[test]
fn play_prints_games_in_seed_order_in_each_format() {
    let sandbox = Sandbox::new();
    let csv = sandbox.ok("play pacman --games 700 --threads 3 --format csv");
    assert_eq!(csv, sandbox.ok("play pacman --games 700 --threads 1 --format csv"));
    let lines: Vec<_> = csv.lines().collect();
    assert_eq!(
        lines[0],
        "seed,score,ticks,level,lives,pills,power_pills,ghosts_eaten,end_x,end_y,\
         escape_decisions,path_decisions,network_decisions"
    );
    assert_eq!((lines[1], lines.len()), ("0,2700,2007,0,0,220,2,2,89,4,0,0,0", 701));
    assert_eq!(
        sandbox.ok("play pacman --seed 3 --format json"),
        "{\"seed\":3,\"score\":18110,\"ticks\":4702,\"level\":2,\"lives\":0,\"pills\":571,\
         \"power_pills\":8,\"ghosts_eaten\":23,\"end_x\":67,\"end_y\":116,\
         \"escape_decisions\":0,\"path_decisions\":0,\"network_decisions\":0}\n"
    );
    assert!(sandbox.ok("play pacman --games 2").contains("4695.00"));
}

#[test]
fn play_starts_from_a_studys_fixed_settings() {
    let sandbox = Sandbox::with_study("game = 'pacman'\n[set]\nghosts = 'legacy'\npill = 3");
    let from_study = sandbox.ok("play s.toml pill=2.5 --games 5");
    assert_eq!(from_study, sandbox.ok("play pacman ghosts=legacy pill=2.5 --games 5"));
    assert_ne!(from_study, sandbox.ok("play pacman pill=2.5 --games 5"));
}

#[test]
fn bad_arguments_exit_2() {
    let sandbox = Sandbox::with_study(SMALL_STUDY);
    for (args, words) in [
        ("play pakman", "did you mean `pacman`?"),
        ("play pacman pwoer=1", "did you mean `power`?"),
        ("play pacman power=many", "`power` must be a number"),
        ("play pacman power", "expected key=value"),
        ("play pacman pill=1 pill=2", "`pill` is given twice"),
        ("play pacman --games 2 --seed 18446744073709551615", "64 bits"),
        ("play pacman --threads 0", "--threads"),
        ("play missing.toml", "cannot read missing.toml"),
        ("example qiuck", "did you mean `quick`?"),
        ("games chess", "unknown game"),
        ("analyze nowhere", "nowhere"),
        ("status nowhere", "nowhere"),
        ("status .", "no study"),
        ("worker s.toml", "is not a ticket"),
        ("worker missing --patience 0", "cannot read the ticket"),
        ("run s.toml --listen 7070", "not an address"),
    ] {
        sandbox.uphill(args).expect(2, words);
    }
    let mut play = sandbox.command("play pacman");
    sandbox.start(play.env("UPHILL_ENGINE", "avx3")).wait().expect(2, "UPHILL_ENGINE");
    assert_eq!(sandbox.list(""), ["s.toml"]);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let sandbox = Sandbox::new();
    for format in ["csv", "json"] {
        let mut play =
            sandbox.command(&format!("play pacman --games 1000000000 --format {format}"));
        let mut play = play.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        play.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
        let ended = play.wait_with_output().unwrap();
        assert_eq!((ended.status.code(), ended.stderr), (Some(0), Vec::new()));
    }
}

#[test]
fn the_built_in_examples_are_the_files_and_pass_the_check() {
    let sandbox = Sandbox::new();
    for name in ["quick", "thesis", "teams"] {
        assert!(sandbox.ok("example").contains(name));
        let file = format!("{}/examples/{name}.toml", env!("CARGO_MANIFEST_DIR"));
        assert_eq!(sandbox.ok(&format!("example {name}")), fs::read_to_string(file).unwrap());
    }
    sandbox.write("s.toml", sandbox.ok("example thesis"));
    assert!(sandbox.ok("check s.toml").contains("12,000"));
    assert_eq!(sandbox.list(""), ["s.toml"]);
}

#[test]
fn games_lists_settings_with_their_ranges() {
    let sandbox = Sandbox::new();
    assert!(sandbox.ok("games").contains("pacman"));
    let described = sandbox.ok("games pacman");
    assert!(
        ["radius", "from 0 to 250", "ghosts_eaten"].iter().all(|words| described.contains(words))
    );
}

#[test]
fn the_analysis_needs_only_the_tables() {
    let sandbox = Sandbox::with_study(SMALL_STUDY);
    let printed = sandbox.ok("run s.toml");
    assert!(sandbox.ok("status runs/s").starts_with("finished"));
    fs::create_dir(sandbox.path("copy")).unwrap();
    for table in sandbox.list("runs/s").iter().filter(|name| name.ends_with(".parquet")) {
        fs::copy(sandbox.path("runs/s").join(table), sandbox.path("copy").join(table)).unwrap();
    }
    let mut analysis = Command::new(env!("CARGO_BIN_EXE_uphill-analysis"));
    assert_eq!(sandbox.start(analysis.arg("copy")).wait().expect(0, "").stdout, printed);
    assert_eq!(sandbox.ok("analyze copy"), printed);
    assert_eq!(sandbox.read("copy/summary.json"), sandbox.read("runs/s/summary.json"));
}
