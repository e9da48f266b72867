//! One running simulator, in a process group of its own, and the three pipes to it.

use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};
use uphill_game::{Failure, FailureKind};

use super::output::{Lines, Tail};
use super::scratch::Scratch;

/// A game that writes more than this is taken to be stuck in a loop.
const FLOOD_BYTES: u64 = 256 << 20;

/// The longest that an engine keeps its thread waiting.
pub const POLL_INTERVAL: Duration = Duration::from_millis(20);

pub struct Process {
    child: Child,
    pid: Pid,
    /// Becomes readable when it exits, on systems that have such a thing.
    exit: Option<OwnedFd>,
    exited: bool,
    buffer: Vec<u8>,
    /// Input that the pipe has not taken yet.
    pub unsent: Vec<u8>,
    pub lines: Lines,
    errors: Tail,
    /// The bytes that it has written during the present game.
    pub written: u64,
}

/// A process that is no more.
pub struct Ended {
    pub status: io::Result<ExitStatus>,
    pub last_line: Vec<u8>,
    /// Whether something outside its group still holds its pipes.
    pub has_strays: bool,
    errors: Tail,
}

impl Process {
    pub fn start(mut command: Command, input: Stdio, scratch: &Scratch) -> io::Result<Self> {
        let child = command.stdin(input).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let pid = Pid::from_child(&child);
        #[cfg(target_os = "linux")]
        let exit = rustix::process::pidfd_open(pid, rustix::process::PidfdFlags::empty()).ok();
        #[cfg(not(target_os = "linux"))]
        let exit = None;
        let process = Self {
            child,
            pid,
            exit,
            exited: false,
            buffer: vec![0; 16 << 10],
            unsent: Vec::new(),
            lines: Lines::default(),
            errors: Tail::default(),
            written: 0,
        };
        let prepare = || {
            scratch.record_group(process.id())?;
            let mut input = process.child.stdin.iter();
            io::Result::Ok(input.try_for_each(|it| rustix::io::ioctl_fionbio(it, true))?)
        };
        match prepare() {
            Ok(()) => Ok(process),
            Err(error) => {
                process.end(scratch, |_| {});
                Err(error)
            }
        }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn has_exited(&self) -> bool {
        self.exited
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

    /// Sends what it can, waits at most `wait` for something to happen, and passes on any lines of
    /// output. False if there was nothing to read.
    pub fn pump(&mut self, wait: Duration, each: impl FnMut(&[u8])) -> bool {
        self.send();
        let [output, errors, exit] = self.wait_for(wait);
        if output {
            let bytes = read(&mut self.child.stdout, &mut self.buffer);
            self.written += bytes.len() as u64;
            self.lines.feed(bytes, each);
        }
        if errors {
            let bytes = read(&mut self.child.stderr, &mut self.buffer);
            self.written += bytes.len() as u64;
            self.errors.feed(bytes);
        }
        if !self.exited && (exit || self.exit.is_none()) {
            // It stays a zombie, so its number cannot be another group's by the time of the kill.
            let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
            self.exited = !matches!(waitid(WaitId::Pid(self.pid), options), Ok(None));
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
    pub fn end(mut self, scratch: &Scratch, mut each: impl FnMut(&[u8])) -> Ended {
        let _ = kill_process_group(self.pid, Signal::KILL);
        if !self.exited {
            let _ = self.child.kill();
        }
        let _ = scratch.record_group(0);
        let (status, limit) = (self.child.wait(), self.written + (4 << 20));
        self.exited = true;
        while self.has_open_pipes() && self.written < limit && self.pump(Duration::ZERO, &mut each)
        {
        }
        self.lines.feed(b"\n", each);
        let has_strays = self.has_open_pipes();
        Ended { status, last_line: self.lines.last, has_strays, errors: self.errors }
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

    pub fn exit(&self) -> String {
        match &self.status {
            Ok(status) => format!("it ended with {status}"),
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
