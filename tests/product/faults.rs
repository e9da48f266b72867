//! Processes die, freeze and run out of disk, and the tables come out the same.

use std::net::TcpListener;
use std::process::Command;
use std::time::Duration;

use crate::doctored::{Doctored, FINAL_SEEDS, PLAYOFF_SEEDS, PROBE_SEEDS};
use crate::support::{SMALL_STUDY, Sandbox, wait_for};

fn longer_study() -> String {
    SMALL_STUDY.replace("starts = 4", "starts = 40")
}

fn count(status: &serde_json::Value, key: &str) -> u64 {
    status[key].as_u64().unwrap()
}

#[test]
fn a_coordinator_killed_in_each_phase_resumes_without_losing_work() {
    let sandbox = Sandbox::with_study(&longer_study());
    let holders = [
        ("search", Doctored::tiring(3000)),
        ("playoff", Doctored::honest().stalled_from(PLAYOFF_SEEDS)),
        ("final", Doctored::honest().stalled_from(FINAL_SEEDS)),
    ];
    let mut games_before = 0;
    for (phase, holder) in holders {
        let coordinator = sandbox.coordinator("out");
        let _worker = holder.join(&sandbox, "out");
        let status = sandbox.wait_for_status("out", |it| {
            it["phase"] == phase && count(it, "games_done") > games_before
        });
        games_before = count(&status, "games_done");
        drop(coordinator);
        assert!(sandbox.ok("status out").starts_with("stopped"));
    }

    let coordinator = sandbox.coordinator("out");
    let mut last = Doctored::honest().join(&sandbox, "out");
    last.wait().unwrap();
    coordinator.wait().expect(0, "finished");
    // Beside the final, it replays a few of the others' results.
    assert!(last.played() < 2 * 3 * 130 + games_before / 4, "{} games", last.played());
    sandbox.assert_as_undisturbed("out");
}

#[test]
fn workers_and_the_coordinator_are_killed_at_random_moments() {
    let sandbox = Sandbox::with_study(&longer_study());
    let mut rng = fastrand::Rng::with_seed(1);
    let start = |who| match who {
        0 => sandbox.spawn("coordinator s.toml --out out"),
        _ => sandbox.spawn("worker out/ticket --threads 1"),
    };
    let mut processes = [0, 1, 2].map(start);
    for kills in 1.. {
        // The pauses grow, so that the study ends however slow the machine is.
        std::thread::sleep(Duration::from_millis(rng.u64(..25 * kills)));
        if processes[0].has_ended() {
            break;
        }
        let victim = rng.usize(..processes.len());
        processes[victim].kill();
        processes[victim] = start(victim);
    }
    for process in processes {
        process.wait().expect(0, "");
    }
    sandbox.assert_as_undisturbed("out");
}

#[test]
fn a_kill_while_the_tables_are_written_leaves_nothing_half_done() {
    let sandbox = Sandbox::with_study(&longer_study());
    let (mut coordinator, _worker) =
        (sandbox.coordinator("out"), sandbox.spawn("worker out/ticket"));
    while !coordinator.has_ended()
        && !sandbox.list("out").iter().any(|name| name.contains("parquet"))
    {
        std::thread::sleep(Duration::from_millis(1));
    }
    drop(coordinator);
    sandbox.ok("coordinator s.toml --out out");
    sandbox.assert_as_undisturbed("out");
    assert_eq!(sandbox.list("out"), sandbox.list("undisturbed"));
}

#[test]
fn a_frozen_or_crawling_worker_holds_up_nothing() {
    let sandbox = Sandbox::with_study(&longer_study());
    let coordinator = sandbox.coordinator("out");
    // This one answers every ping, and finishes no game.
    let mut crawling = Doctored::honest().stalled_from(PROBE_SEEDS).join(&sandbox, "out");
    sandbox.wait_for_status("out", |status| status["workers"][0].is_object());
    let frozen = sandbox.spawn("worker out/ticket --threads 1");
    sandbox.wait_for_status("out", |status| {
        count(status, "searches_done") > 0 || status["state"] == "finished"
    });
    frozen.signal("STOP");

    let healthy = sandbox.spawn("worker out/ticket");
    coordinator.wait().expect(0, "finished");
    frozen.signal("CONT");
    for worker in [frozen, healthy] {
        worker.wait().expect(0, "the study is done");
    }
    crawling.wait().unwrap();
    sandbox.assert_as_undisturbed("out");
}

#[test]
fn a_signal_stops_a_run_or_a_worker_gently() {
    let endless = SMALL_STUDY.replace("starts = 4", "starts = 1000000");
    let sandbox = Sandbox::with_study(&endless);
    let mut searches = 0;
    for signal in ["INT", "TERM"] {
        let run = sandbox.spawn("run s.toml --out out --threads 1");
        let worker = sandbox.spawn("worker out/ticket --threads 1");
        let seen = sandbox.wait_for_status("out", |it| {
            count(it, "searches_done") > searches && it["workers"][1].is_object()
        });
        worker.signal(signal);
        worker.wait().expect(130, "");
        run.signal(signal);
        assert_eq!(run.wait().expect(130, "the same command will resume").stdout, "");

        let stopped: serde_json::Value =
            serde_json::from_str(&sandbox.ok("status out --json")).unwrap();
        assert_eq!((&stopped["state"], &stopped["phase"]), (&"stopped".into(), &"search".into()));
        searches = count(&stopped, "searches_done");
        assert!(searches >= count(&seen, "searches_done"));
    }
}

/// Kills a coordinator, leaves its ticket in `copy`, and gives the address that it had.
fn leave_a_ticket_out(sandbox: &Sandbox) -> String {
    // The system hands out only higher ports, so no other test gets this one while it is free.
    let mut addresses = (0..100).map(|_| format!("127.0.0.1:{}", fastrand::u16(10_000..30_000)));
    let address = addresses.find(|address| TcpListener::bind(address).is_ok()).unwrap();
    let _coordinator = sandbox.spawn(&format!("coordinator s.toml --out out --listen {address}"));
    sandbox.wait_for_status("out", |status| status["state"] == "running");
    sandbox.write("copy", sandbox.read("out/ticket"));
    address
}

#[test]
fn a_restarted_coordinator_honours_the_tickets_already_out() {
    let sandbox = Sandbox::with_study(SMALL_STUDY);
    leave_a_ticket_out(&sandbox);
    sandbox
        .uphill("worker copy --patience 1")
        .expect(1, "giving up after 1 s: no coordinator answers");

    let second = sandbox.coordinator("out");
    assert_eq!(sandbox.read("out/ticket"), sandbox.read("copy"));
    sandbox.ok("worker copy");
    second.wait().expect(0, "finished");
}

#[test]
fn a_restarted_coordinator_whose_port_is_taken_says_so_and_moves() {
    let sandbox = Sandbox::with_study(SMALL_STUDY);
    let _squatter = TcpListener::bind(leave_a_ticket_out(&sandbox)).unwrap();
    let second = sandbox.spawn("coordinator s.toml --out out");
    wait_for("a new ticket", || (sandbox.read("out/ticket") != sandbox.read("copy")).then_some(()));
    sandbox.ok("worker out/ticket");
    second.wait().expect(0, "is taken, so copies of the old ticket are stale");
}

#[test]
fn a_disk_that_refuses_writes_stops_the_study_until_there_is_room() {
    let sandbox = Sandbox::with_study(&longer_study());
    // Files are capped at 300 blocks, and a write past that fails as on a full disk.
    let script = "trap '' XFSZ; ulimit -f 300; exec \"$0\" run s.toml --out out";
    let mut capped = Command::new("sh");
    capped.args(["-c", script, env!("CARGO_BIN_EXE_uphill")]);
    sandbox.start(&mut capped).wait().expect(1, "the disk is full");
    sandbox.ok("run s.toml --out out");
    sandbox.assert_as_undisturbed("out");
}

#[test]
fn a_game_that_panics_stops_the_study_with_the_command_to_see_it() {
    let sandbox = Sandbox::with_study(SMALL_STUDY);
    let coordinator = sandbox.coordinator("out");
    let worker = Doctored::new(|job, _| {
        assert!(job.seed < FINAL_SEEDS || job.seed % 100 != 42, "she fell off the maze");
        true
    });
    let worker = worker.join(&sandbox, "out");
    let stderr = coordinator.wait().expect(1, "she fell off the maze").stderr;
    drop(worker);

    let command =
        stderr.lines().find_map(|line| line.strip_prefix("To reproduce it: uphill ")).unwrap();
    assert!(command.starts_with("play pacman ") && command.ends_with("42"), "{command}");
    sandbox.ok(command);
    sandbox.ok("run s.toml --out out");
    sandbox.assert_as_undisturbed("out");
}

#[test]
fn a_long_search_resumes_from_its_pieces() {
    let study = "game = 'pacman'\nset.ghosts = 'aggressive'\ntune.pill = { min = 1, max = 40 }\n\
                 search = { methods = ['random'], games = 1, budget = 30000 }\nvalidate.final_games = 10";
    let sandbox = Sandbox::with_study(study);
    let coordinator = sandbox.coordinator("out");
    let first = Doctored::tiring(28_000).join(&sandbox, "out");
    sandbox.wait_for_status("out", |status| count(status, "games_done") > 26_000);
    drop(first);

    // The history is too long for one message. A few of its pieces are replayed as audits.
    let mut second = Doctored::honest().join(&sandbox, "out");
    second.wait().unwrap();
    coordinator.wait().expect(0, "finished");
    assert!(second.played() < 12_000, "{} games", second.played());
    sandbox.assert_as_undisturbed("out");
}
