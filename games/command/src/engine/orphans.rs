//! The first process of a container inherits every orphan, and must collect those that end.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, WaitOptions, waitpid};

use super::procfs;

const INTERVAL: Duration = Duration::from_millis(250);

/// The children that an engine will collect itself.
static OWN: Mutex<BTreeSet<u32>> = Mutex::new(BTreeSet::new());

pub fn own() -> MutexGuard<'static, BTreeSet<u32>> {
    OWN.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn collect_if_first() {
    static STARTED: Once = Once::new();
    if std::process::id() == 1 {
        STARTED.call_once(|| drop(thread::Builder::new().name("orphans".into()).spawn(collect)));
    }
}

fn collect() {
    let mut seen = BTreeSet::new();
    loop {
        thread::sleep(INTERVAL);
        // What the rest of this program starts stays in its group, and is left to it.
        let group = procfs::status(1).map_or(0, |status| status.group);
        let is_dead = |pid: &u32| {
            procfs::status(*pid).is_some_and(|status| status.state == 'Z' && status.group != group)
        };
        let dead: BTreeSet<_> = procfs::children(1).into_iter().filter(is_dead).collect();
        // One that has only just been started may not be listed as our own yet.
        for pid in dead.intersection(&seen).filter(|pid| !own().contains(pid)) {
            if let Some(pid) = Pid::from_raw(*pid as i32) {
                let _ = waitpid(Some(pid), WaitOptions::NOHANG);
            }
        }
        seen = dead;
    }
}
