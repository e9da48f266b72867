//! What the benchmarks share: the binary, and what a finished process cost.

use std::fs;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

pub fn uphill() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_uphill"));
    command.stdout(Stdio::null()).stderr(Stdio::null());
    command
}

/// The one argument given after `--`, as a number.
pub fn argument(default: u64) -> u64 {
    let given = std::env::args().skip(1).find(|argument| argument != "--bench");
    given.map_or(default, |text| text.parse().expect("a number"))
}

/// A live process's use of the machine so far, from Linux's `/proc`.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub cpu_seconds: f64,
    pub peak_megabytes: f64,
}

impl Usage {
    /// The unit of `/proc`'s CPU times, which is the same on every Linux.
    const TICKS_PER_SECOND: f64 = 100.0;

    pub fn of(process: &Child) -> Option<Self> {
        let read = |file| fs::read_to_string(format!("/proc/{}/{file}", process.id())).ok();
        let (stat, status) = (read("stat")?, read("status")?);
        let times = stat.rsplit(')').next()?.split_whitespace().skip(11).take(2);
        let peak = status.split("VmHWM:").nth(1)?.split_whitespace().next()?;
        Some(Self {
            cpu_seconds: times.flat_map(str::parse::<f64>).sum::<f64>() / Self::TICKS_PER_SECOND,
            peak_megabytes: peak.parse::<f64>().ok()? * 1024.0 / 1e6,
        })
    }
}

/// Waits for a process to succeed, and gives the seconds that it took and its last usage.
pub fn watch(mut process: Child) -> (f64, Usage) {
    let (began, mut usage) = (Instant::now(), Usage::default());
    loop {
        usage = Usage::of(&process).unwrap_or(usage);
        if let Some(status) = process.try_wait().expect("a child") {
            assert!(status.success(), "uphill failed: {status}");
            return (began.elapsed().as_secs_f64(), usage);
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}
