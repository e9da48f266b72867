//! `serve`: a long-lived process that takes a line for each game, and answers with one.

use std::collections::VecDeque;
use std::io;
use std::process::Stdio;
use std::sync::Arc;
use std::time::{Duration, Instant};

use uphill_game::{Engine, Failure, FailureKind, Finished, Job, JobId, KeptFile, Settings, Value};

use super::idle::sleeps_if_waiting;
use super::output::{LINE_BYTES, quote};
use super::process::{POLL_INTERVAL, Process, Stream};
use super::slot::Slot;
use super::stopwatch::Stopwatch;
use super::{cannot_start, timed_out};
use crate::reply::Reply;
use crate::spec::{Spec, json, write_request};

/// As many games are sent ahead as take this long, up to [`MOST_AHEAD`].
const PIPELINE: Duration = Duration::from_millis(5);
const MOST_AHEAD: usize = 512;

/// With this many games ahead, replies are left to gather, which saves a wake-up for each.
const GATHER_FROM: usize = 16;

/// However short the timeout, a process has this long to read its first game.
const LEAST_START_UP: Duration = Duration::from_secs(10);

/// How often a silent process is looked at, to see whether it is waiting for input.
const LOOK_INTERVAL: Duration = Duration::from_millis(500);

/// How long a process has to end by itself once its input is closed.
const EXIT_GRACE: Duration = Duration::from_millis(500);

const FLUSH: &str = "Each reply must be one line of JSON with the game's `id`, and must be \
                     flushed, as with print(..., flush=True) in Python";

const TOO_LONG: &str = "its reply is over 64 KiB, which is the limit. Write the bulk to a file, and \
                        list that under `keep`";

pub struct ServeEngine {
    spec: Arc<Spec>,
    slot: Slot,
    process: Option<Process>,
    unsent: VecDeque<(JobId, Job)>,
    /// Oldest first.
    sent: VecDeque<Sent>,
    next_id: u64,
    /// How many games are still to be sent singly, to find the one that ended a process.
    suspects: usize,
    /// How many games may be sent ahead, and the time that each has been taking.
    window: usize,
    each_game: Duration,
    silence: Silence,
    /// The last settings that were sent, and their JSON.
    spelled: Option<(Arc<Settings>, String)>,
    /// Those of the game that has just ended. Games whose files are kept are sent singly.
    files: Vec<KeptFile>,
}

struct Sent {
    /// The id that the process knows it by.
    number: u64,
    id: JobId,
    job: Job,
}

/// The wait for a process's next reply.
struct Silence {
    waited: Stopwatch,
    /// It has yet to read its first game.
    starting: bool,
    looks: u32,
    /// How many looks in a row have found it waiting for input.
    idle_looks: u32,
    /// How often its threads had gone to sleep by the last of those.
    sleeps: Option<u64>,
    /// Whether it has written an object that was too long to be read.
    has_long_line: bool,
}

impl Silence {
    fn begin(starting: bool) -> Self {
        let waited = Stopwatch::start();
        Self { waited, starting, looks: 0, idle_looks: 0, sleeps: None, has_long_line: false }
    }
}

impl ServeEngine {
    pub fn new(spec: Arc<Spec>, slot: Slot) -> Self {
        Self {
            spec,
            slot,
            process: None,
            unsent: VecDeque::new(),
            sent: VecDeque::new(),
            next_id: 1,
            suspects: 0,
            window: 1,
            each_game: Duration::ZERO,
            silence: Silence::begin(true),
            spelled: None,
            files: Vec::new(),
        }
    }

    fn start(&mut self) -> Result<Process, Failure> {
        self.slot.check()?;
        let process = self
            .slot
            .prepare(None)
            .and_then(|command| Process::start(command, Stdio::piped(), &self.slot, &self.spec));
        (self.window, self.silence) = (1, Silence::begin(true));
        process.map_err(|cause| cannot_start(&self.spec, cause))
    }

    fn send(&mut self, process: &mut Process) -> io::Result<()> {
        while self.sent.len() < self.window
            && let Some((id, job)) = self.unsent.pop_front()
        {
            if self.sent.is_empty() {
                self.silence = Silence::begin(self.silence.starting);
            }
            self.spelled.take_if(|(settings, _)| !Arc::ptr_eq(settings, &job.settings));
            let spell = || (Arc::clone(&job.settings), json(&job.settings));
            let (_, settings) = self.spelled.get_or_insert_with(spell);
            let (number, seed, instance) = (self.next_id, job.seed, job.instance.clone());
            self.next_id += 1;
            self.sent.push_back(Sent { number, id, job });

            let instance = match instance.as_ref().map(|instance| &instance.name) {
                Some(Value::Text(name)) => {
                    self.slot.scratch.bring(name)?;
                    Some(self.slot.scratch.locate(name.to_string()).as_str().into())
                }
                other => other.cloned(),
            };
            write_request(&mut process.unsent, number, seed, instance.as_ref(), settings);
        }
        if self.window == 1 && !process.unsent.is_empty() {
            tracing::debug!("sending {}", String::from_utf8_lossy(&process.unsent).trim_end());
        }
        process.send();
        Ok(())
    }

    fn on_replies(&mut self, count: usize) {
        let each = self.silence.waited.elapsed() / count as u32;
        // Slower games are believed at once, and quicker ones by degrees.
        self.each_game = each.max((self.each_game + each) / 2);
        self.suspects = self.suspects.saturating_sub(count);
        let fitting = PIPELINE.div_duration_f64(self.each_game) as usize;
        let is_single = self.suspects > 0 || !self.spec.keep.is_empty();
        let most = if is_single { 1 } else { MOST_AHEAD.min(self.window * 2) };
        (self.window, self.silence) = (fitting.clamp(1, most), Silence::begin(false));
    }

    /// Why a process that has not exited must be stopped, if it must.
    fn trouble(&mut self, process: &mut Process) -> Option<Failure> {
        let silence = &mut self.silence;
        if silence.starting && process.has_read_all() {
            *silence = Silence::begin(false);
        }
        let waited = silence.waited.elapsed();
        if waited > LOOK_INTERVAL * (silence.looks + 1) {
            let sleeps =
                if process.has_read_all() { sleeps_if_waiting(process.id()) } else { None };
            let is_idle = sleeps.is_some() && sleeps == silence.sleeps;
            (silence.looks, silence.sleeps) = (silence.looks + 1, sleeps);
            silence.idle_looks = if is_idle { silence.idle_looks + 1 } else { 0 };
        }
        let limit = self.spec.timeout.max(LEAST_START_UP * u32::from(silence.starting));
        let is_idle = silence.idle_looks >= 2;
        if silence.has_long_line && (is_idle || waited > limit) {
            Some(Failure::new(FailureKind::BadResult, TOO_LONG))
        } else if is_idle {
            let why =
                format!("it is waiting for another game, but has not answered this one. {FLUSH}");
            Some(Failure::new(FailureKind::BadResult, why))
        } else if waited <= limit {
            process.flood()
        } else if silence.starting {
            let why = format!("it did not read its first game in {} s", limit.as_secs_f64());
            Some(Failure::new(FailureKind::Crash, why))
        } else {
            Some(Failure::new(
                FailureKind::Timeout,
                format_args!("{}. {FLUSH}", timed_out(&self.spec)),
            ))
        }
    }

    /// Ends a process that has exited or is in `trouble`. A game fails only if it had the process to
    /// itself: otherwise those that were sent are sent again, singly.
    fn give_up(&mut self, process: Process, trouble: Option<Failure>, done: &mut Vec<Finished>) {
        let before = done.len();
        let mut ended = process.end(&self.slot, |stream, line| {
            take(stream, line, &self.spec, &mut self.sent, &mut self.silence, done);
        });
        self.slot.end_strays();
        self.files = self.slot.collect(ended.streams.take());
        let is_late = trouble.as_ref().is_some_and(|it| it.kind == FailureKind::Timeout);
        if is_late
            && done.len() == before
            && let Some(outcomes) = self.sent.front().and_then(|it| self.spec.timed_out(&it.job))
        {
            // The oldest game has had all that time, and is not to be played twice.
            done.extend(self.sent.pop_front().map(|sent| (sent.id, Ok(outcomes))));
        }
        let was_alone = self.sent.len() == 1 && done.len() == before;
        // It may have left for good reasons, having answered all that it had read.
        let has_left = ended.code() == Some(0);
        let is_excused = has_left && !self.each_game.is_zero();
        self.each_game = Duration::ZERO;
        if was_alone
            && !is_excused
            && let Some(Sent { id, .. }) = self.sent.pop_front()
        {
            let crash =
                || Failure::new(FailureKind::Crash, format_args!("{} and no reply", ended.how()));
            let mut failure = trouble.unwrap_or_else(crash);
            if !ended.last_line.is_empty() {
                failure.message +=
                    &format!("\n  Its last line of output: {}", quote(&ended.last_line));
            }
            self.suspects = 0;
            done.push((id, Err(ended.explain(failure))));
        } else {
            self.suspects = self.sent.len();
            self.take_back();
        }
    }

    fn take_back(&mut self) {
        for Sent { id, job, .. } in self.sent.drain(..).rev() {
            self.unsent.push_front((id, job));
        }
    }

    fn stop(&mut self) {
        if let Some(process) = self.process.take() {
            process.end(&self.slot, |_, _| {});
            self.slot.end_strays();
        }
        self.each_game = Duration::ZERO;
        self.take_back();
    }

    /// Plays on for a moment.
    fn pump(&mut self, finished: &mut Vec<Finished>) {
        let mut process = match self.process.take().map_or_else(|| self.start(), Ok) {
            Ok(process) => process,
            Err(failure) => {
                return finished
                    .extend(self.unsent.drain(..).map(|(id, _)| (id, Err(failure.clone()))));
            }
        };
        if let Err(cause) = self.send(&mut process) {
            let trouble =
                Failure::caused_by(FailureKind::Setup, "its instance could not be copied", cause);
            return self.give_up(process, Some(trouble), finished);
        }
        if self.sent.len() >= GATHER_FROM && process.written == 0 {
            std::thread::sleep((self.each_game * self.sent.len() as u32 / 2).min(PIPELINE));
        }

        let before = finished.len();
        process.pump(POLL_INTERVAL, |stream, line| {
            take(stream, line, &self.spec, &mut self.sent, &mut self.silence, finished);
        });
        if finished.len() > before {
            self.on_replies(finished.len() - before);
            if !self.spec.keep.is_empty() {
                // What it wrote to its errors before it replied belongs to this game.
                while process.flood().is_none() && process.pump(Duration::ZERO, |_, _| {}) {}
                self.files = self.slot.collect(process.streams.take());
            }
            process.written = 0;
        }
        for failure in finished[before..].iter_mut().filter_map(|it| it.1.as_mut().err()) {
            process.explain(failure);
        }
        let trouble =
            if process.has_exited() { process.flood() } else { self.trouble(&mut process) };
        // The files of a game that has just ended are taken first.
        if self.files.is_empty() && (trouble.is_some() || process.is_over()) {
            self.give_up(process, trouble, finished);
        } else {
            self.process = Some(process);
        }
    }
}

/// Finishes the game that a line answers. Any other line is the simulator's log.
fn take(
    stream: Stream,
    line: &[u8],
    spec: &Spec,
    sent: &mut VecDeque<Sent>,
    silence: &mut Silence,
    done: &mut Vec<Finished>,
) {
    let (number, reply) = if stream == Stream::Errors {
        return;
    } else if line.len() > LINE_BYTES {
        silence.has_long_line |= line.trim_ascii_start().starts_with(b"{");
        let Some(number) = Reply::id_in_start(line) else { return };
        (number, Err(TOO_LONG.to_owned()))
    } else {
        let Some((number, reply)) = Reply::with_id(line) else { return };
        (number, Ok(reply))
    };
    let place = sent.binary_search_by_key(&number, |sent| sent.number);
    if let Some(Sent { id, job, .. }) = place.ok().and_then(|place| sent.remove(place)) {
        let failure =
            |why| Failure::new(FailureKind::BadResult, format_args!("{why}: {}", quote(line)));
        done.push((id, reply.and_then(|reply| reply.outcomes(spec, &job)).map_err(failure)));
    }
}

impl Engine for ServeEngine {
    fn room(&self) -> usize {
        self.window.saturating_sub(self.sent.len() + self.unsent.len())
    }

    fn submit(&mut self, id: JobId, job: Job) {
        self.unsent.push_back((id, job));
    }

    fn advance(&mut self, finished: &mut Vec<Finished>) {
        let before = finished.len();
        self.files.clear();
        self.pump(finished);
        if finished.len() == before {
            return;
        }
        let sound = self.slot.check();
        for (_, result) in &mut finished[before..] {
            if let Err(failure) = &sound {
                *result = Err(failure.clone());
            }
            self.slot.release(result);
        }
        if self.sent.is_empty() && sound.is_ok() {
            self.slot.scratch.forget_instances();
        }
    }

    fn take_files(&mut self, _id: JobId) -> Vec<KeptFile> {
        std::mem::take(&mut self.files)
    }

    fn cancel(&mut self, id: JobId) -> bool {
        // Only its end stops a process from playing a game that it has been sent. For a quick one
        // that is not worth a new start.
        if self.window == 1 && self.sent.iter().any(|sent| sent.id == id) {
            self.stop();
        }
        let place = self.unsent.iter().position(|(unsent, _)| *unsent == id);
        place.and_then(|place| self.unsent.remove(place)).is_some()
    }
}

impl Drop for ServeEngine {
    fn drop(&mut self) {
        if self.sent.is_empty()
            && let Some(process) = &mut self.process
        {
            process.close_input();
            let began = Instant::now();
            while !process.is_over() && began.elapsed() < EXIT_GRACE {
                process.pump(POLL_INTERVAL, |_, _| {});
            }
        }
        self.stop();
    }
}
