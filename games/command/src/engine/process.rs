//! One running simulator, in a process group of its own, and the three pipes to it.

use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::process::{Child, Command, Stdio};
use std::sync::{PoisonError, RwLock};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};
use uphill_game::{Failure, FailureKind};
use wait4::{ResUse, Wait4};

use super::janitor::Mark;
use super::keep::Streams;
use super::output::{Lines, Tail};
use super::slot::Slot;
use super::stopwatch::Stopwatch;
use super::{orphans, stragglers};
use crate::spec::Spec;

/// A game that writes more than this is taken to be stuck in a loop.
const FLOOD_BYTES: u64 = 256 << 20;

/// The longest that an engine keeps its thread waiting.
pub const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// How long an ended program's pipes may stay open and silent, if a filter may yet pass on an
/// outcome and if not.
const FILTER_SILENCE: Duration = Duration::from_secs(10);
const OTHER_SILENCE: Duration = Duration::from_secs(1);

static SPAWNING: RwLock<()> = RwLock::new(());

pub fn spawn(command: &mut Command) -> io::Result<Child> {
    let _shared = SPAWNING.read().unwrap_or_else(PoisonError::into_inner);
    command.spawn()
}

/// For writing a program. A process that is being started holds all our open files for a moment,
/// and a program that is open for writing cannot be run.
pub fn without_spawns<T>(write: impl FnOnce() -> T) -> T {
    let _alone = SPAWNING.write().unwrap_or_else(PoisonError::into_inner);
    write()
}

/// Which of a process's pipes a line came from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stream {
    Output,
    Errors,
}

pub struct Process {
    child: Child,
    pid: Pid,
    mark: Mark,
    /// Becomes readable when it exits, on systems that have such a thing.
    exit: Option<OwnedFd>,
    pub age: Stopwatch,
    /// Its age when it exited, when it last wrote, and when its stragglers were last looked at.
    exited: Option<Duration>,
    wrote: Duration,
    hurried: Duration,
    buffer: Vec<u8>,
    /// Input that the pipe has not taken yet.
    pub unsent: Vec<u8>,
    lines: Lines,
    error_lines: Lines,
    errors: Tail,
    errors_hold_outcomes: bool,
    pub streams: Streams,
    /// The bytes that it has written during the present game.
    pub written: u64,
}

/// A process that is no more.
pub struct Ended {
    pub exit: io::Result<ResUse>,
    pub wall_time: Duration,
    pub last_line: Vec<u8>,
    /// Whether something outside its group still holds its pipes.
    pub has_strays: bool,
    pub streams: Streams,
    errors: Tail,
}

impl Process {
    pub fn start(mut command: Command, input: Stdio, slot: &Slot, spec: &Spec) -> io::Result<Self> {
        let age = Stopwatch::start();
        let child = spawn(command.stdin(input).stdout(Stdio::piped()).stderr(Stdio::piped()))?;
        slot.mark().put_on(child.id());
        orphans::own().insert(child.id());
        let pid = Pid::from_child(&child);
        #[cfg(target_os = "linux")]
        let exit = rustix::process::pidfd_open(pid, rustix::process::PidfdFlags::empty()).ok();
        #[cfg(not(target_os = "linux"))]
        let exit = None;
        let process = Self {
            child,
            pid,
            mark: slot.mark(),
            exit,
            age,
            exited: None,
            wrote: Duration::ZERO,
            hurried: Duration::ZERO,
            buffer: vec![0; 16 << 10],
            unsent: Vec::new(),
            lines: Lines::default(),
            error_lines: Lines::default(),
            errors: Tail::default(),
            errors_hold_outcomes: !spec.patterns.is_empty(),
            streams: spec.keep.streams(),
            written: 0,
        };
        let prepare = || {
            slot.record_group(process.id())?;
            let mut input = process.child.stdin.iter();
            io::Result::Ok(input.try_for_each(|it| rustix::io::ioctl_fionbio(it, true))?)
        };
        match prepare() {
            Ok(()) => Ok(process),
            Err(error) => {
                process.end(slot, |_, _| {});
                Err(error)
            }
        }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn has_exited(&self) -> bool {
        self.exited.is_some()
    }

    /// Whether it has exited, and all its output has come.
    pub fn is_over(&mut self) -> bool {
        let Some(exited) = self.exited else { return false };
        if !self.has_open_pipes() {
            return true;
        }
        let age = self.age.elapsed();
        if age < self.hurried.max(exited) + POLL_INTERVAL {
            return false;
        }
        self.hurried = age;
        let has_filter = stragglers::hurry(self.id(), self.mark, age - exited);
        let is_result_open = self.child.stdout.is_some() || self.errors_hold_outcomes;
        let patience = if has_filter && is_result_open { FILTER_SILENCE } else { OTHER_SILENCE };
        age - self.wrote.max(exited) >= patience
    }

    /// Whether it has read all that was sent to it.
    pub fn has_read_all(&self) -> bool {
        let unread = |input| rustix::io::ioctl_fionread(input).unwrap_or(0);
        self.unsent.is_empty() && self.child.stdin.as_ref().map_or(0, unread) == 0
    }

    pub fn close_input(&mut self) {
        self.child.stdin = None;
    }

    pub fn flood(&self) -> Option<Failure> {
        if self.written <= FLOOD_BYTES {
            return None;
        }
        let limit = FLOOD_BYTES >> 20;
        Some(Failure::new(
            FailureKind::Crash,
            format_args!("it wrote more than {limit} MiB in one game"),
        ))
    }

    /// Adds the end of its standard error to a failure that leaves it running.
    pub fn explain(&self, failure: &mut Failure) {
        explain(failure, &self.errors);
    }

    /// Sends what it can, waits at most `wait` for something to happen, and passes on any lines.
    /// False if there was nothing to read.
    pub fn pump(&mut self, wait: Duration, mut each: impl FnMut(Stream, &[u8])) -> bool {
        self.send();
        let [output, errors, exit] = self.wait_for(wait);
        if output {
            let bytes = read(&mut self.child.stdout, &mut self.buffer);
            self.written += bytes.len() as u64;
            self.streams.feed(0, bytes);
            self.lines.feed(bytes, |line| each(Stream::Output, line));
        }
        if errors {
            let bytes = read(&mut self.child.stderr, &mut self.buffer);
            self.written += bytes.len() as u64;
            self.streams.feed(1, bytes);
            self.errors.feed(bytes);
            self.error_lines.feed(bytes, |line| each(Stream::Errors, line));
        }
        let age = self.age.elapsed();
        if output || errors {
            self.wrote = age;
        }
        if !self.has_exited() && (exit || self.exit.is_none()) {
            // It stays a zombie, so its number cannot be another group's by the time of the kill.
            let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
            if !matches!(waitid(WaitId::Pid(self.pid), options), Ok(None)) {
                (self.exited, self.exit) = (Some(age), None);
                // Whatever has inherited its input must not wait for more.
                self.close_input();
            }
        }
        output || errors
    }

    pub fn send(&mut self) {
        if self.unsent.is_empty() {
            return;
        }
        let Some(input) = &mut self.child.stdin else { return };
        match input.write(&self.unsent) {
            Ok(sent) => drop(self.unsent.drain(..sent)),
            Err(error) if is_passing(&error) => {}
            Err(_) => self.close_input(),
        }
    }

    /// Which of its output, its errors and its exit are ready.
    fn wait_for(&self, mut wait: Duration) -> [bool; 3] {
        let Child { stdin, stdout, stderr, .. } = &self.child;
        let input = if self.unsent.is_empty() { None } else { stdin.as_ref() };
        let watched = [
            (stdout.as_ref().map(AsFd::as_fd), PollFlags::IN),
            (stderr.as_ref().map(AsFd::as_fd), PollFlags::IN),
            (self.exit.as_ref().map(AsFd::as_fd), PollFlags::IN),
            (input.map(AsFd::as_fd), PollFlags::OUT),
        ];
        let open =
            watched.iter().filter_map(|(fd, flags)| Some(PollFd::from_borrowed_fd((*fd)?, *flags)));
        let mut fds: Vec<_> = open.collect();
        if fds.is_empty() {
            // Nothing will tell of its exit, which is most likely under way.
            wait = wait.min(Duration::from_micros(200));
        }
        let _ = poll(&mut fds, Some(&Timespec::try_from(wait).unwrap_or_default()));
        let mut ready = fds.iter().map(|fd| !fd.revents().is_empty());
        [0, 1, 2].map(|place| watched[place].0.is_some() && ready.next() == Some(true))
    }

    /// Kills its whole group, and passes on the lines that were still on their way.
    pub fn end(mut self, slot: &Slot, mut each: impl FnMut(Stream, &[u8])) -> Ended {
        let _ = kill_process_group(self.pid, Signal::KILL);
        if !self.has_exited() {
            let _ = self.child.kill();
        }
        let wall_time = self.exited.unwrap_or_else(|| self.age.elapsed());
        let _ = slot.record_group(0);
        let (exit, limit) = (self.collect(), self.written + (4 << 20));
        orphans::own().remove(&self.id());
        (self.exited, self.exit) = (Some(wall_time), None);
        while self.has_open_pipes() && self.written < limit && self.pump(Duration::ZERO, &mut each)
        {
        }
        self.lines.feed(b"\n", |line| each(Stream::Output, line));
        self.error_lines.feed(b"\n", |line| each(Stream::Errors, line));
        let has_strays = self.has_open_pipes();
        let Self { lines, streams, errors, .. } = self;
        Ended { exit, wall_time, last_line: lines.last, has_strays, streams, errors }
    }

    fn collect(&mut self) -> io::Result<ResUse> {
        loop {
            match self.child.wait4() {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                exit => return exit,
            }
        }
    }

    fn has_open_pipes(&self) -> bool {
        self.child.stdout.is_some() || self.child.stderr.is_some()
    }
}

impl Ended {
    /// `failure`, with the end of its standard error.
    pub fn explain(&self, mut failure: Failure) -> Failure {
        explain(&mut failure, &self.errors);
        failure
    }

    /// What it exited with, unless a signal ended it.
    pub fn code(&self) -> Option<i32> {
        self.exit.as_ref().ok()?.status.code()
    }

    pub fn how(&self) -> String {
        match &self.exit {
            Ok(exit) => format!("it ended with {}", exit.status),
            Err(error) => format!("its exit status was lost: {error}"),
        }
    }
}

fn explain(failure: &mut Failure, errors: &Tail) {
    let tail = errors.show();
    if !tail.is_empty() {
        failure.message += &format!("\n  The end of its standard error:{tail}");
    }
}

/// Reads from a pipe that is ready, and closes it at its end.
fn read<'a>(pipe: &mut Option<impl Read>, buffer: &'a mut [u8]) -> &'a [u8] {
    match pipe.as_mut().map(|pipe| pipe.read(buffer)) {
        Some(Ok(length @ 1..)) => return &buffer[..length],
        Some(Err(error)) if is_passing(&error) => {}
        _ => *pipe = None,
    }
    &[]
}

fn is_passing(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}
