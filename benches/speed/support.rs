//! What the sections share: the binary, what a process cost, the peers in Python, and tables.

use std::fs;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;
use uphill_study::Plan;

pub fn uphill() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_uphill"));
    command.stdout(Stdio::null()).stderr(Stdio::null());
    command
}

/// A study file and its results, in a folder of their own on the build's disk.
pub struct Study(TempDir);

impl Study {
    pub fn new(text: &str) -> Self {
        let study = Self(tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap());
        study.write(text);
        study
    }

    pub fn write(&self, text: &str) {
        fs::write(self.path("s.toml"), text).unwrap();
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn out(&self) -> PathBuf {
        self.path("runs/s")
    }

    pub fn plan(&self) -> Plan {
        let study = uphill::Study::load(self.path("s.toml")).unwrap();
        Plan::new(&study, &uphill::catalog()).unwrap()
    }

    /// `uphill` with these words, in the study's folder.
    pub fn command(&self, words: &str) -> Command {
        let mut command = uphill();
        command.args(words.split(' ')).current_dir(&self.0);
        command
    }

    pub fn watch(&self, words: &str) -> Usage {
        watch(self.command(words).spawn().unwrap())
    }

    pub fn games_done(&self) -> f64 {
        let status = self.command("status runs/s --json").stdout(Stdio::piped()).output();
        let status: serde_json::Value = serde_json::from_slice(&status.unwrap().stdout).unwrap();
        status["games_done"].as_f64().unwrap()
    }
}

/// A process's use of the machine, from Linux's `/proc`.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub seconds: f64,
    pub cpu_seconds: f64,
    pub peak_megabytes: f64,
}

impl Usage {
    /// The unit of `/proc`'s CPU times, which is the same on every Linux.
    const TICKS_PER_SECOND: f64 = 100.0;

    /// Of a live process so far, but for `seconds`.
    pub fn of(process: &Child) -> Option<Self> {
        let read = |file| fs::read_to_string(format!("/proc/{}/{file}", process.id())).ok();
        let (stat, status) = (read("stat")?, read("status")?);
        let times = stat.rsplit(')').next()?.split_whitespace().skip(11).take(2);
        let peak = status.split("VmHWM:").nth(1)?.split_whitespace().next()?;
        Some(Self {
            seconds: 0.0,
            cpu_seconds: times.flat_map(str::parse::<f64>).sum::<f64>() / Self::TICKS_PER_SECOND,
            peak_megabytes: peak.parse::<f64>().ok()? * 1024.0 / 1e6,
        })
    }
}

/// Waits for a process to succeed.
pub fn watch(mut process: Child) -> Usage {
    let (began, mut usage) = (Instant::now(), Usage::default());
    loop {
        usage = Usage::of(&process).unwrap_or(usage);
        if let Some(status) = process.try_wait().expect("a child") {
            assert!(status.success(), "uphill failed: {status}");
            return Usage { seconds: began.elapsed().as_secs_f64(), ..usage };
        }
        // Looking takes time from the process, so a long one is looked at seldom.
        std::thread::sleep(Duration::from_millis(2) + began.elapsed() / 500);
    }
}

/// Ticks a second through `uphill play pacman --format csv`, start-up and all.
pub fn play_rate(words: &str) -> f64 {
    let (mut play, began) = (uphill(), Instant::now());
    play.args(["play", "pacman", "--format", "csv"]).args(words.split_whitespace());
    let csv = play.stdout(Stdio::piped()).output().unwrap().stdout;
    let seconds = began.elapsed().as_secs_f64();
    let ticks = |line: &str| line.split(',').nth(2).unwrap().parse::<f64>().unwrap();
    String::from_utf8(csv).unwrap().lines().skip(1).map(ticks).sum::<f64>() / seconds
}

/// The figure that a script in this folder prints, unless its library is missing.
pub fn python(script: &str, argument: impl AsRef<std::ffi::OsStr>) -> Option<f64> {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/speed").join(script);
    let output =
        Command::new("python3").arg(script).arg(argument).stderr(Stdio::inherit()).output();
    String::from_utf8(output.ok()?.stdout).ok()?.trim().parse().ok()
}

pub fn or_missing(figure: Option<f64>, show: impl Fn(f64) -> String) -> String {
    figure.map_or("not timed".into(), show)
}

pub fn cores() -> usize {
    std::thread::available_parallelism().unwrap().get()
}

/// Cycles a nanosecond, from a chain of operations that each take one and wait for the last.
pub fn gigahertz() -> f64 {
    const PAIRS: u32 = 5_000_000;
    let rate = |_| {
        let ((flip, step), start) = (black_box((3_u64, 5)), Instant::now());
        black_box((0..PAIRS).fold(black_box(0), |x: u64, _| (x ^ flip).wrapping_add(step)));
        2.0 * f64::from(PAIRS) / (start.elapsed().as_secs_f64() * 1e9)
    };
    (0..50).map(rate).fold(0.0, f64::max)
}

/// Begins a table, whose columns are named between `|`.
pub fn header(columns: &str) {
    println!("\n| {columns} |\n|{}", " --- |".repeat(columns.split('|').count()));
}
