//! `run`: one process for each game, whose last line is its reply.

use std::io;
use std::process::Stdio;
use std::sync::Arc;
use std::time::{Duration, Instant};

use uphill_game::{Engine, Failure, Finished, Job, JobId, Outcomes};

use super::output::quote;
use super::process::{MOMENT, Process};
use super::scratch::Scratch;
use super::{cannot_start, timed_out};
use crate::reply::Reply;
use crate::spec::Spec;

/// How often to look for strays when there is no sign of any.
const SWEEP_INTERVAL: Duration = Duration::from_secs(10);

pub struct Runner {
    spec: Arc<Spec>,
    scratch: Scratch,
    playing: Option<(Job, io::Result<Process>, Instant)>,
    swept: Instant,
}

impl Runner {
    pub fn new(spec: Arc<Spec>, scratch: Scratch) -> Self {
        Self { spec, scratch, playing: None, swept: Instant::now() }
    }

    fn start(&mut self, job: &Job) -> io::Result<Process> {
        self.scratch.reset()?;
        let arguments = self.spec.arguments(&job.settings, job.seed);
        arguments.iter().try_for_each(|word| self.scratch.bring(word))?;
        if let Some(name) = self.spec.instances.at(job.seed).and_then(|it| it.value.as_text()) {
            self.scratch.bring(name)?;
        }
        Process::start(self.scratch.command(arguments), Stdio::null(), &self.scratch)
    }

    /// `trouble` is why it is being stopped, if it has not exited.
    fn finish(
        &mut self,
        seed: u64,
        process: Process,
        trouble: Option<String>,
    ) -> Result<Outcomes, Failure> {
        let ended = process.end(&self.scratch, |_| {});
        let line = &ended.last_line;
        let outcomes = match (trouble, &ended.status) {
            (Some(trouble), _) => Err(trouble),
            (None, Ok(status)) if status.success() => {
                Reply::last_line(line, &self.spec).and_then(|it| it.outcomes(&self.spec, seed))
            }
            (None, _) if line.is_empty() => Err(ended.exit()),
            (None, _) => Err(format!("{}, after the line {}", ended.exit(), quote(line))),
        };
        if outcomes.is_err() || ended.has_strays || self.swept.elapsed() > SWEEP_INTERVAL {
            self.scratch.end_strays();
            self.swept = Instant::now();
        }
        outcomes.map_err(|why| ended.failure(why))
    }

    fn stop(&mut self) {
        if let Some((job, Ok(process), _)) = self.playing.take() {
            let _ = self.finish(job.seed, process, Some(String::new()));
        }
    }
}

impl Engine for Runner {
    fn room(&self) -> usize {
        self.playing.is_none().into()
    }

    fn submit(&mut self, job: Job) {
        let process = self.start(&job);
        self.playing = Some((job, process, Instant::now()));
    }

    fn advance(&mut self, finished: &mut Vec<Finished>) {
        let Some((job, process, began)) = self.playing.take() else { return };
        let mut process = match process {
            Ok(process) => process,
            Err(cause) => return finished.push((job.id, Err(cannot_start(&self.spec, &cause)))),
        };
        process.pump(MOMENT, |_| {});
        let is_late = !process.has_exited() && began.elapsed() > self.spec.timeout;
        let trouble = process.flood().or_else(|| is_late.then(|| timed_out(&self.spec)));
        if trouble.is_some() || process.has_exited() {
            finished.push((job.id, self.finish(job.seed, process, trouble)));
        } else {
            self.playing = Some((job, Ok(process), began));
        }
    }

    fn cancel(&mut self, id: JobId) -> bool {
        let is_playing = self.playing.as_ref().is_some_and(|(job, ..)| job.id == id);
        if is_playing {
            self.stop();
        }
        is_playing
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        self.stop();
    }
}
