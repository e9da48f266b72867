//! What still holds a program's output after the program has exited.
//!
//! A filter, as in `exec > >(tee log)`, has the last lines yet to pass on, and is waited for. A
//! server that was left in the background would never end, and may keep a filter waiting too.

use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use super::janitor::Mark;
use super::procfs;

/// How long something that is no filter may go on working.
const LONGEST_WORK: Duration = Duration::from_secs(1);

/// Ends those that are in the way, and says whether a filter is left. The program exited `waited` ago.
pub fn hurry(group: u32, mark: Mark, waited: Duration) -> bool {
    let mut has_filter = false;
    for pid in procfs::all() {
        let Some(status) = procfs::status(pid).filter(|status| status.state != 'Z') else {
            continue;
        };
        if status.group != group && !mark.is_on(pid) {
            continue;
        }
        // A filter that has only just been started is not asleep, and has yet to get its input.
        if procfs::has_piped_input(pid) {
            has_filter = true;
        } else if (status.state == 'S' || waited > LONGEST_WORK)
            && let Some(pid) = Pid::from_raw(pid as i32)
        {
            let _ = kill_process(pid, Signal::KILL);
        }
    }
    has_filter
}
