//! Tells a simulator that waits for its next game from one that is still at work, where Linux's
//! `/proc` shows it. Elsewhere, and in any doubt, only the timeout can.

use std::fs;

use super::procfs;

/// If the process, or the one that it wraps, can be woken by nothing but its input: how often all
/// their threads have gone to sleep. While that stays the same, none has done anything.
pub fn sleeps_if_waiting(mut pid: u32) -> Option<u64> {
    let input = |pid: u32| fs::read_link(format!("/proc/{pid}/fd/0")).ok();
    let (given, mut sleeps) = (input(pid)?, 0);
    loop {
        let (children, mut readers) = (procfs::children(pid), 0);
        for thread in procfs::threads(pid) {
            let file = |name: &str| format!("task/{thread}/{name}");
            sleeps += procfs::field(pid, &file("status"), "voluntary_ctxt_switches:")?;
            // A blocked system call's number, and then its arguments.
            let call = procfs::read(pid, &file("syscall"))?;
            let is_zero = |argument: usize| call.split(' ').nth(argument) == Some("0x0");
            match procfs::read(pid, &file("wchan"))? {
                place if place.contains("pipe") && is_zero(1) => readers += 1,
                // With a time limit, this is how a thread sleeps between the frames of a game.
                place if place.contains("futex") && is_zero(4) => {}
                place if !children.is_empty() && waits_for_child(&place) => {}
                _ => return None,
            }
        }
        match children[..] {
            [] if readers > 0 && input(pid)? == given => return Some(sleeps),
            [child] if readers == 0 => pid = child,
            _ => return None,
        }
    }
}

/// Whether a wrapper that is blocked at this place in the kernel only waits for what it wraps.
fn waits_for_child(place: &str) -> bool {
    ["do_wait", "ep_poll", "do_epoll_wait", "sigsuspend"].iter().any(|it| place.contains(it))
}
