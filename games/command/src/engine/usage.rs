//! `measure`: the time and the memory that a process took.

use std::time::Duration;

use serde_json::Value as Json;
use wait4::ResourceUsage;

use super::procfs;
use crate::reply::Reply;
use crate::spec::MEASURES;

const MIB: f64 = (1 << 20) as f64;

/// The system counts into a process's peak memory that of the one which started it. So a smaller
/// peak than ours can only be seen by looking while it runs.
#[derive(Default)]
pub struct Meter {
    seen: u64,
    next_look: Duration,
}

impl Meter {
    /// Looks if that is due, and says how long it is until the next look.
    pub fn look(&mut self, pid: u32, elapsed: Duration, longest: Duration) -> Duration {
        if elapsed >= self.next_look {
            procfs::each_in_tree(pid, |pid| self.seen = self.seen.max(peak(pid).unwrap_or(0)));
            self.next_look = elapsed + (elapsed / 16).clamp(Duration::from_millis(1), longest);
        }
        self.next_look - elapsed
    }

    pub fn outcomes(&self, wall_time: Duration, usage: &ResourceUsage) -> Reply {
        let is_its_own = peak(std::process::id()).is_none_or(|ours| usage.maxrss > ours);
        let memory = if is_its_own { usage.maxrss.max(self.seen) } else { self.seen };
        let seconds = |time: Duration| time.as_micros() as f64 / 1e6;
        let values = [seconds(wall_time), seconds(usage.utime + usage.stime), memory as f64 / MIB];
        Reply::Named(MEASURES.map(str::to_owned).into_iter().zip(values.map(Json::from)).collect())
    }
}

/// The most bytes that a process has had in memory.
fn peak(pid: u32) -> Option<u64> {
    Some(procfs::field(pid, "status", "VmHWM:")? << 10)
}
