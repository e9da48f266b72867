//! `run`: one process for each game, whose last line is its reply unless the study says otherwise.

use std::process::Stdio;
use std::sync::Arc;
use std::time::{Duration, Instant};

use uphill_game::{Engine, Failure, FailureKind, Finished, Job, JobId, KeptFile, Outcomes};

use super::output::quote;
use super::process::{Ended, POLL_INTERVAL, Process, Stream};
use super::slot::Slot;
use super::usage::Meter;
use super::{cannot_start, timed_out};
use crate::pattern::Matches;
use crate::reply::Reply;
use crate::spec::{EXIT_CODE, MEASURES, Spec, TIMED_OUT};

/// How often to look for strays when there is no sign of any.
const SWEEP_INTERVAL: Duration = Duration::from_secs(10);

/// How much longer than its `timeout` the output of a process that ended in time may take to come.
const OUTPUT_GRACE: Duration = Duration::from_secs(10);

pub struct RunEngine {
    spec: Arc<Spec>,
    slot: Slot,
    playing: Option<(JobId, Result<Game, Failure>)>,
    /// Those of the game that has just ended.
    files: Vec<KeptFile>,
    swept: Instant,
}

struct Game {
    job: Job,
    process: Process,
    found: Found,
    meter: Meter,
}

/// What the patterns have found in each stream. They are kept apart, as their order is not known.
#[derive(Default)]
struct Found {
    output: Matches,
    errors: Matches,
}

impl Found {
    fn search(&mut self, spec: &Spec, stream: Stream, line: &[u8]) {
        let matches = if stream == Stream::Output { &mut self.output } else { &mut self.errors };
        spec.patterns.search(line, matches);
    }

    fn merged(mut self) -> Matches {
        self.errors.append(&mut self.output);
        self.errors
    }
}

impl RunEngine {
    pub fn new(spec: Arc<Spec>, slot: Slot) -> Self {
        Self { spec, slot, playing: None, files: Vec::new(), swept: Instant::now() }
    }

    fn start(&mut self, job: Job) -> Result<Game, Failure> {
        self.slot.check()?;
        let process = self
            .slot
            .prepare(Some(&job))
            .and_then(|command| Process::start(command, Stdio::null(), &self.slot, &self.spec))
            .map_err(|cause| cannot_start(&self.spec, cause))?;
        Ok(Game { job, process, found: Found::default(), meter: Meter::default() })
    }

    /// Lets a game go on for a moment, and says why it must be stopped, if it must.
    fn follow(&self, Game { process, found, meter, .. }: &mut Game) -> Option<Failure> {
        let mut wait = POLL_INTERVAL;
        if self.spec.measure && !process.has_exited() {
            wait = meter.look(process.id(), process.age.elapsed(), POLL_INTERVAL);
        }
        process.pump(wait, |stream, line| found.search(&self.spec, stream, line));
        let age = process.age.elapsed();
        if !process.has_exited() && age > self.spec.timeout {
            Some(timed_out(&self.spec))
        } else if age > self.spec.timeout + OUTPUT_GRACE {
            Some(Failure::new(FailureKind::Crash, "it exited, but its output never ended"))
        } else {
            process.flood()
        }
    }

    /// `trouble` is why it is being stopped, if it has not exited.
    fn finish(&mut self, game: Game, trouble: Option<Failure>) -> Result<Outcomes, Failure> {
        let Game { job, process, mut found, meter } = game;
        let was_stopped = trouble.is_some();
        let mut ended = process.end(&self.slot, |it, line| found.search(&self.spec, it, line));
        let outcomes = self.judge(&job, &ended, found.merged(), &meter, trouble);
        let is_suspect = was_stopped || outcomes.is_err() || ended.has_strays;
        if is_suspect || self.swept.elapsed() > SWEEP_INTERVAL {
            self.end_strays();
        }
        self.files = self.slot.collect(ended.streams.take());
        self.slot.check()?;
        outcomes.map_err(|failure| ended.explain(failure))
    }

    fn judge(
        &self,
        job: &Job,
        ended: &Ended,
        matches: Matches,
        meter: &Meter,
        trouble: Option<Failure>,
    ) -> Result<Outcomes, Failure> {
        let (spec, line) = (&*self.spec, &*ended.last_line);
        let bad_result = |why| Failure::new(FailureKind::BadResult, why);
        let has_matched = matches.contains_key(&spec.objective);
        let mut seen = Reply::matched(matches);
        if let (true, Ok(exit)) = (spec.measure, &ended.exit) {
            seen = seen.with(meter.outcomes(ended.wall_time, &exit.rusage));
        }
        if let Some(trouble) = trouble {
            let (FailureKind::Timeout, Some(penalty)) = (trouble.kind, spec.on_timeout) else {
                return Err(trouble);
            };
            let reply = seen.with(Reply::of(&spec.objective, penalty));
            let mut outcomes = reply.outcomes(spec, job).map_err(bad_result)?;
            outcomes.extra.insert(TIMED_OUT.into(), true.into());
            return Ok(outcomes);
        }

        match (ended.code(), &spec.exit_codes) {
            (Some(0), None) => {}
            (Some(code), Some(codes)) if codes.contains(&code) => {
                seen = seen.with(Reply::of(EXIT_CODE, code));
            }
            _ => return Err(crash(ended)),
        }
        let is_measured = spec.measure && MEASURES.contains(&&*spec.objective)
            || spec.exit_codes.is_some() && spec.objective == EXIT_CODE;
        let reply = if has_matched || is_measured {
            Reply::optional(line)
        } else if spec.patterns.has(&spec.objective) {
            let why =
                format!("no line that it printed matches `pattern`. The last: {}", quote(line));
            return Err(bad_result(why));
        } else {
            Reply::last_line(line, spec).map_err(bad_result)?
        };
        reply.with(seen).outcomes(spec, job).map_err(bad_result)
    }

    fn end_strays(&mut self) {
        self.slot.end_strays();
        self.swept = Instant::now();
    }

    fn stop(&mut self) {
        if let Some((_, Ok(game))) = self.playing.take() {
            game.process.end(&self.slot, |_, _| {});
            self.end_strays();
        }
    }
}

fn crash(ended: &Ended) -> Failure {
    let mut why = ended.how();
    if !ended.last_line.is_empty() {
        why += &format!(", after the line {}", quote(&ended.last_line));
    }
    // SAT solvers say so whether the formula can be satisfied.
    if matches!(ended.code(), Some(10 | 20)) {
        why += "\n  If that is an answer, list it under `exit_codes`";
    }
    Failure::new(FailureKind::Crash, why)
}

impl Engine for RunEngine {
    fn room(&self) -> usize {
        self.playing.is_none().into()
    }

    fn submit(&mut self, id: JobId, job: Job) {
        self.playing = Some((id, self.start(job)));
    }

    fn advance(&mut self, finished: &mut Vec<Finished>) {
        self.files.clear();
        let Some((id, game)) = self.playing.take() else { return };
        let mut result = match game {
            Ok(mut game) => {
                let trouble = self.follow(&mut game);
                if trouble.is_none() && !game.process.is_over() {
                    self.playing = Some((id, Ok(game)));
                    return;
                }
                self.finish(game, trouble)
            }
            Err(failure) => Err(failure),
        };
        self.slot.release(&mut result);
        finished.push((id, result));
    }

    fn cancel(&mut self, id: JobId) -> bool {
        let is_playing = self.playing.as_ref().is_some_and(|(playing, _)| *playing == id);
        if is_playing {
            self.stop();
        }
        is_playing
    }

    fn take_files(&mut self, _id: JobId) -> Vec<KeptFile> {
        std::mem::take(&mut self.files)
    }
}

impl Drop for RunEngine {
    fn drop(&mut self) {
        self.stop();
    }
}
