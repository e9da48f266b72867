//! A folder has one coordinator, whatever becomes of the folder and of the file system's locks.

use std::fs;
use std::process::Command;

use crate::support::{SMALL_STUDY, Sandbox};

#[test]
fn a_coordinator_whose_folder_is_replaced_leaves_the_new_one_alone() {
    let sandbox = Sandbox::with_formula("111", "");
    let old = sandbox.coordinator("o");
    old.signal("STOP");
    fs::remove_dir_all(sandbox.path("o")).unwrap();
    sandbox.write("s.toml", sandbox.read("s.toml").replace("111", "222"));
    let screen = sandbox.ok("run s.toml --out o");
    let before = (sandbox.list("o"), sandbox.list("o/.state"));

    old.signal("CONT");
    old.wait().expect(2, "o was removed, replaced or taken over");
    assert_eq!((sandbox.list("o"), sandbox.list("o/.state")), before);
    assert_eq!(sandbox.ok("analyze o"), screen);
}

#[test]
fn a_copy_of_a_running_studys_folder_can_be_run() {
    let sandbox = Sandbox::with_formula("1", "");
    let mut original = sandbox.coordinator("o");
    sandbox.start(Command::new("cp").args(["-R", "o", "copy"])).wait().expect(0, "");
    sandbox.ok("run s.toml --out copy");
    assert!(!original.has_ended());
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod on_another_node {
    use super::*;
    use crate::support::Ended;

    /// Runs `uphill` where every lock fails with `errno`, or with 0 is granted.
    fn elsewhere(sandbox: &Sandbox, errno: i32, args: &str) -> Ended {
        let shim = sandbox.path("locks.so");
        if !shim.exists() {
            sandbox.write("locks.c", include_str!("locks.c"));
            let words = ["-shared", "-fPIC", "-o", "locks.so", "locks.c", "-ldl"];
            sandbox.start(Command::new("cc").args(words)).wait().expect(0, "");
        }
        let mut command = sandbox.command(args);
        sandbox.start(command.env("LD_PRELOAD", shim).env("LOCK_ERRNO", errno.to_string())).wait()
    }

    #[test]
    fn readers_write_nothing_and_a_second_coordinator_is_refused() {
        let sandbox = Sandbox::with_study(SMALL_STUDY);
        let coordinator = sandbox.coordinator("o");
        elsewhere(&sandbox, 0, "run s.toml --out o").expect(2, "another coordinator is running");

        // Frozen, it looks stopped from elsewhere, and its files hold still.
        coordinator.signal("STOP");
        let files = || {
            let read = |name| fs::read(sandbox.path("o/.state").join(name)).unwrap();
            (read("journal.sqlite"), read("journal.sqlite-wal"), sandbox.list("o/.state"))
        };
        let (before, ticket) = (files(), sandbox.read("o/ticket"));
        sandbox.write("o/ticket", "done = true\n");
        assert!(elsewhere(&sandbox, 0, "status o").expect(0, "").stdout.starts_with("stopped"));
        elsewhere(&sandbox, 0, "analyze o").expect(0, "unfinished");
        assert!(files() == before);

        sandbox.write("o/ticket", ticket);
        coordinator.signal("CONT");
        sandbox.ok("worker o/ticket");
        coordinator.wait().expect(0, "finished");
    }

    #[test]
    fn a_file_system_without_locks_is_named_as_the_cause() {
        let sandbox = Sandbox::with_formula("1", "");
        for errno in [rustix::io::Errno::NOLCK, rustix::io::Errno::NOSYS] {
            let ended = elsewhere(&sandbox, errno.raw_os_error(), "run s.toml --out o");
            ended.expect(1, "this file system has no working locks");
        }
        sandbox.ok("run s.toml --out o");
        elsewhere(&sandbox, rustix::io::Errno::NOLCK.raw_os_error(), "analyze o").expect(0, "");
    }
}
