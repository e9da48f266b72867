//! `run`: one process for each game, whose last line is its reply.

use std::io;
use std::process::Stdio;
use std::sync::Arc;
use std::time::{Duration, Instant};

use uphill_game::{Engine, Failure, FailureKind, Finished, Job, JobId, Outcomes};

use super::output::quote;
use super::process::{POLL_INTERVAL, Process};
use super::scratch::Scratch;
use super::{cannot_start, timed_out};
use crate::reply::Reply;
use crate::spec::Spec;

/// How often to look for strays when there is no sign of any.
const SWEEP_INTERVAL: Duration = Duration::from_secs(10);

pub struct RunEngine {
    spec: Arc<Spec>,
    scratch: Scratch,
    playing: Option<Playing>,
    swept: Instant,
}

struct Playing {
    id: JobId,
    job: Job,
    process: io::Result<Process>,
    began: Instant,
}

impl RunEngine {
    pub fn new(spec: Arc<Spec>, scratch: Scratch) -> Self {
        Self { spec, scratch, playing: None, swept: Instant::now() }
    }

    fn start(&mut self, job: &Job) -> io::Result<Process> {
        self.scratch.reset()?;
        let arguments = self.spec.arguments(job);
        arguments.iter().try_for_each(|word| self.scratch.bring(word))?;
        if let Some(name) = job.instance.as_ref().and_then(|it| it.name.as_text()) {
            self.scratch.bring(name)?;
        }
        Process::start(self.scratch.command(arguments), Stdio::null(), &self.scratch)
    }

    /// `trouble` is why it is being stopped, if it has not exited.
    fn finish(
        &mut self,
        job: &Job,
        process: Process,
        trouble: Option<Failure>,
    ) -> Result<Outcomes, Failure> {
        let ended = process.end(&self.scratch, |_| {});
        let line = &ended.last_line;
        let crash = |why| Err(Failure::new(FailureKind::Crash, why));
        let outcomes = match (trouble, &ended.status) {
            (Some(trouble), _) => Err(trouble),
            (None, Ok(status)) if status.success() => Reply::last_line(line, &self.spec)
                .and_then(|reply| reply.outcomes(&self.spec, job))
                .map_err(|why| Failure::new(FailureKind::BadResult, why)),
            (None, _) if line.is_empty() => crash(ended.exit()),
            (None, _) => crash(format!("{}, after the line {}", ended.exit(), quote(line))),
        };
        if outcomes.is_err() || ended.has_strays || self.swept.elapsed() > SWEEP_INTERVAL {
            self.end_strays();
        }
        outcomes.map_err(|failure| ended.explain(failure))
    }

    fn end_strays(&mut self) {
        self.scratch.end_strays();
        self.swept = Instant::now();
    }

    fn stop(&mut self) {
        if let Some(Playing { process: Ok(process), .. }) = self.playing.take() {
            process.end(&self.scratch, |_| {});
            self.end_strays();
        }
    }
}

impl Engine for RunEngine {
    fn room(&self) -> usize {
        self.playing.is_none().into()
    }

    fn submit(&mut self, id: JobId, job: Job) {
        let process = self.start(&job);
        self.playing = Some(Playing { id, job, process, began: Instant::now() });
    }

    fn advance(&mut self, finished: &mut Vec<Finished>) {
        let Some(Playing { id, job, process, began }) = self.playing.take() else { return };
        let mut process = match process {
            Ok(process) => process,
            Err(cause) => return finished.push((id, Err(cannot_start(&self.spec, cause)))),
        };
        process.pump(POLL_INTERVAL, |_| {});
        let mut trouble = process.flood();
        if trouble.is_none() && !process.has_exited() && began.elapsed() > self.spec.timeout {
            trouble = Some(timed_out(&self.spec));
        }
        if trouble.is_some() || process.has_exited() {
            finished.push((id, self.finish(&job, process, trouble)));
        } else {
            self.playing = Some(Playing { id, job, process: Ok(process), began });
        }
    }

    fn cancel(&mut self, id: JobId) -> bool {
        let is_playing = self.playing.as_ref().is_some_and(|playing| playing.id == id);
        if is_playing {
            self.stop();
        }
        is_playing
    }
}

impl Drop for RunEngine {
    fn drop(&mut self) {
        self.stop();
    }
}
