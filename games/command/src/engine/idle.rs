//! Tells a simulator that waits for its next game from one that is still at work, where Linux's
//! `/proc` shows it. Elsewhere only the timeout can.

use std::fs;

/// Whether the process, or the one that it wraps, does nothing but read the pipe that it was given.
pub fn is_waiting_for_input(pid: u32) -> bool {
    let input = |pid: &str| fs::read_link(format!("/proc/{pid}/fd/0")).ok();
    let read = |pid: &str, file: &str| fs::read_to_string(format!("/proc/{pid}/{file}")).ok();
    let look = || {
        let mut pid = pid.to_string();
        let given = input(&pid)?;
        loop {
            let threads = fs::read_dir(format!("/proc/{pid}/task")).ok()?;
            let (mut children, mut readers) = (Vec::new(), 0);
            for thread in threads {
                let thread = format!("{pid}/task/{}", thread.ok()?.file_name().display());
                let own = read(&thread, "children").unwrap_or_default();
                children.extend(own.split_whitespace().map(str::to_owned));
                // A blocked system call's number and then its arguments, of which a file is first.
                let is_on_input = || Some(read(&thread, "syscall")?.split(' ').nth(1)? == "0x0");
                match read(&thread, "wchan")? {
                    place if place.contains("pipe") && is_on_input()? => readers += 1,
                    place if place.contains("futex") || !own.is_empty() => {}
                    _ => return None,
                }
            }
            match &children[..] {
                [] => return Some(readers > 0 && input(&pid)? == given),
                [child] => pid.clone_from(child),
                _ => return None,
            }
        }
    };
    look().unwrap_or(false)
}
