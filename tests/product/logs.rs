//! The log on standard error: its lines, `-v` and `RUST_LOG`.

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime};

use crate::support::{SMALL_STUDY, Sandbox, wait_for};

const TEN_GAMES: &str = "game = 'pacman'\nvalidate.final_games = 10";

/// Each line's level and the rest of it, once its time is found to be about now.
fn lines(log: &str) -> Vec<(&str, &str)> {
    let mut lines = Vec::new();
    for line in log.lines() {
        let (time, rest) = line.split_once(' ').expect(line);
        let (level, rest) = rest.trim_start().split_once(' ').expect(line);
        let time = humantime::parse_rfc3339(time).expect(line);
        let age = SystemTime::now().duration_since(time).unwrap_or_else(|ahead| ahead.duration());
        assert!(age < Duration::from_secs(1800), "{line}");
        assert!(["ERROR", "WARN", "INFO", "DEBUG", "TRACE"].contains(&level), "{line}");
        lines.push((level, rest));
    }
    lines
}

fn levels(log: &str) -> Vec<&str> {
    let levels: BTreeSet<_> = lines(log).into_iter().map(|(level, _)| level).collect();
    levels.into_iter().collect()
}

/// The log of a short run, under this `RUST_LOG`.
fn log_of_a_run(filter: Option<&str>) -> String {
    let sandbox = Sandbox::with_study(TEN_GAMES);
    let mut command = sandbox.command("run s.toml --threads 1");
    if let Some(filter) = filter {
        command.env("RUST_LOG", filter);
    }
    sandbox.start(&mut command).wait().expect(0, "").stderr
}

#[test]
fn lines_have_a_time_and_a_level_and_by_default_no_detail() {
    let log = log_of_a_run(None);
    assert_eq!(levels(&log), ["INFO"], "{log}");
    assert!(lines(&log).iter().any(|(_, rest)| rest.starts_with("finished in ")), "{log}");
}

#[test]
fn rust_log_can_leave_only_the_warnings() {
    assert_eq!(log_of_a_run(Some("warn")), "");

    let sandbox = Sandbox::new();
    let worker = sandbox.start(sandbox.command("worker no/ticket").env("RUST_LOG", "warn"));
    let log = wait_for("a warning", || Some(worker.stderr()).filter(|log| log.ends_with('\n')));
    assert!(levels(&log) == ["WARN"] && log.contains("trying again"), "{log}");
}

#[test]
fn rust_log_can_ask_one_crate_for_detail() {
    let log = log_of_a_run(Some("uphill_worker=debug"));
    assert_eq!(levels(&log), ["DEBUG", "INFO"], "{log}");
    for (level, rest) in lines(&log) {
        assert!(level != "DEBUG" || rest.starts_with("uphill_worker"), "{log}");
    }
}

#[test]
fn a_rust_log_for_another_program_changes_nothing() {
    // How one line begins, with 0 for each digit of its time.
    let shape = |filter| {
        let log = log_of_a_run(filter);
        assert_eq!(levels(&log), ["INFO"], "{log}");
        let last = log.lines().find(|line| line.contains("finished in ")).expect(&log);
        let (start, _) = last.split_once("finished in ").unwrap();
        start.replace(|it: char| it.is_ascii_digit(), "0")
    };
    let usual = shape(None);
    for filter in ["other_program=debug", "other_program=off,its_library=trace", "other_program"] {
        assert_eq!(shape(Some(filter)), usual, "{filter}");
    }
}

#[test]
fn a_verbose_coordinator_says_what_a_frozen_worker_holds_and_for_how_long() {
    let sandbox = Sandbox::with_study(&SMALL_STUDY.replace("starts = 4", "starts = 1000000"));
    let coordinator = sandbox.spawn("coordinator s.toml --out out -v");
    let worker = sandbox.spawn("worker out/ticket --threads 1");
    sandbox.wait_for_status("out", |status| status["workers"][0].is_object());
    worker.signal("STOP");

    let name = format!(":{} ", worker.id());
    let line = wait_for("the coordinator to tell of the silence", || {
        let log = coordinator.stderr();
        let mut whole = log.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        let is_silent = |line: &str| seconds_after(line, "silent_for=") >= Some(1.0);
        whole.find(|line| line.contains(&name) && is_silent(line)).map(str::to_owned)
    });
    assert_eq!(levels(&line), ["DEBUG"]);
    assert!(line.contains(" held=") && !line.contains(" held=0 "), "{line}");
    let (_, task) = line.split_once("oldest_task=").expect(&line);
    assert!(task.starts_with("\"search ") && task.contains(" in arm "), "{line}");
    assert!(seconds_after(task, ", for ") >= Some(1.0), "{line}");
}

/// The time that follows `label`, if it is given in seconds.
fn seconds_after(text: &str, label: &str) -> Option<f64> {
    text.split_once(label)?.1.split_once('s')?.0.parse().ok()
}
