//! One of a machine's places to play in: its number, its folder, and the processes started there.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Arc, PoisonError};
use std::time::{Duration, Instant};

use uphill_game::{Failure, FailureKind, Job, KeptFile, Outcomes, Value};
use uphill_study::shell_word;

use super::janitor::{self, GROUP_FILE, Mark, SCRATCH_VARIABLE};
use super::keep::{Collector, Streams};
use super::machine::Machine;
use super::scratch::Scratch;
use crate::spec::Spec;

/// With less room than this on the disk, a failure is put down to that.
const LEAST_ROOM: u64 = 256 << 10;
/// So is one this soon after such a failure, whose files have since been removed.
const FULL_LATELY: Duration = Duration::from_secs(2);

/// What programs say of a full disk, even if they have since made room.
const FULL_DISK: [&str; 2] = ["No space left on device", "Disk quota exceeded"];

pub struct Slot {
    spec: Arc<Spec>,
    machine: Arc<Machine>,
    number: usize,
    /// Holds the record of the process group, and the scratch folder.
    dir: PathBuf,
    group: Option<File>,
    collector: Collector,
    pub scratch: Scratch,
}

impl Slot {
    pub fn new(spec: Arc<Spec>, machine: Arc<Machine>) -> Self {
        let (dir, number) = (machine.new_path(), machine.take_slot());
        let scratch = Scratch::new(Arc::clone(&spec), Arc::clone(&machine), dir.join("work"));
        Self { spec, machine, number, dir, group: None, collector: Collector::default(), scratch }
    }

    pub fn mark(&self) -> Mark {
        self.machine.janitor.mark(self.number)
    }

    /// Readies the folder for a new process, which plays `job` or else is long-lived.
    pub fn prepare(&mut self, job: Option<&Job>) -> io::Result<Command> {
        if self.group.is_none() {
            fs::create_dir_all(&self.dir)?;
            self.group = Some(File::create(self.dir.join(GROUP_FILE))?);
        }
        self.scratch.reset()?;
        self.collector = Collector::default();

        let mut values = self.spec.values(job);
        values.push(Value::Int(self.number as i64));
        values.extend(self.machine.secrets.values.iter().map(|(_, value)| value.as_str().into()));
        let arguments = self.spec.arguments(&values);
        arguments.iter().try_for_each(|word| self.scratch.bring(word))?;
        if let Some(name) = job.and_then(|job| job.instance.as_ref()?.name.as_text()) {
            self.scratch.bring(name)?;
        }

        let Self { spec, machine, scratch, .. } = self;
        let program = machine.program.clone();
        let mut command =
            Command::new(program.unwrap_or_else(|| scratch.path(spec.words.program())));
        command
            .args(arguments.into_iter().map(|word| scratch.locate(word)))
            .current_dir(&scratch.work)
            .process_group(0);
        self.set_variables(&mut command, &values);
        tracing::debug!(slot = self.number, "starting {}", self.spell(&command));
        Ok(command)
    }

    fn set_variables(&self, command: &mut Command, values: &[Value]) {
        let (machine, cpus) = (&self.machine, self.spec.cpus.to_string());
        let is_unset = |name| std::env::var_os(name).is_none();
        // Numerical libraries would each start a thread for every core of the machine.
        if is_unset("OMP_NUM_THREADS") {
            command.env("OMP_NUM_THREADS", &cpus);
        }
        if let Some(project) = machine.uv_project.as_ref().filter(|_| is_unset("UV_PROJECT")) {
            command.env("UV_PROJECT", project);
        }
        command.envs(machine.gpus.of_slot(self.number));
        command.envs(machine.secrets.values.iter().map(|(name, value)| (name, value)));
        for (name, word) in &self.spec.words.variables {
            match word.fill(values) {
                Some(value) => command.env(name, self.scratch.locate(value)),
                None => command.env_remove(name),
            };
        }
        command
            .env("PWD", &self.scratch.work)
            .env(SCRATCH_VARIABLE, &self.scratch.work)
            .env("UPHILL_CPUS", &cpus)
            .env("UPHILL_SLOT", self.number.to_string());
    }

    /// A command's words, for the log.
    fn spell(&self, command: &Command) -> String {
        let words = [command.get_program()].into_iter().chain(command.get_args());
        let words =
            words.map(|word| shell_word(&self.machine.secrets.hide(&word.to_string_lossy())));
        words.collect::<Vec<_>>().join(" ")
    }

    /// Fails if the simulator or its files are no longer those that the study began with.
    pub fn check(&self) -> Result<(), Failure> {
        self.machine.watch.check()?;
        self.scratch.check_links()
    }

    /// A game's result as it may leave this machine: without secrets, and not blamed for a full disk.
    pub fn release(&self, result: &mut Result<Outcomes, Failure>) {
        let secrets = &self.machine.secrets;
        match result {
            Ok(outcomes) if secrets.are_any() => {
                for (name, mut value) in std::mem::take(&mut outcomes.extra) {
                    let text = value.to_string();
                    // A measurement's digits may hold a short secret by chance.
                    let is_secret = || secrets.values.iter().any(|(_, it)| *it == text);
                    if matches!(value, Value::Text(_)) || is_secret() && secrets.hide(&text) != text
                    {
                        value = secrets.hide(&text).as_str().into();
                    }
                    outcomes.extra.insert(secrets.hide(&name).into(), value);
                }
            }
            Ok(_) => {}
            Err(failure) => {
                let here = self.scratch.work.join("");
                failure.message =
                    secrets.hide(&failure.message.replace(&*here.to_string_lossy(), ""));
                if self.was_disk_full() {
                    let base = self.machine.janitor.dir().parent().unwrap_or(&here).display();
                    failure.message += &format!("\n  The disk that holds {base} is full");
                    failure.kind = FailureKind::Setup;
                } else if FULL_DISK.iter().any(|words| failure.message.contains(words)) {
                    failure.kind = FailureKind::Setup;
                }
            }
        }
    }

    fn was_disk_full(&self) -> bool {
        let mut last_full = self.machine.last_full.lock().unwrap_or_else(PoisonError::into_inner);
        if self.is_disk_full() {
            *last_full = Some(Instant::now());
        }
        last_full.is_some_and(|at| at.elapsed() < FULL_LATELY)
    }

    fn is_disk_full(&self) -> bool {
        rustix::fs::statvfs(self.machine.janitor.dir()).is_ok_and(|disk| {
            // Some file systems give no totals.
            disk.f_blocks > 0 && disk.f_bavail.saturating_mul(disk.f_frsize) < LEAST_ROOM
                || disk.f_files > 0 && disk.f_favail == 0
        })
    }

    /// What `keep` asks for of a game that has just ended.
    pub fn collect(&mut self, streams: Streams) -> Vec<KeptFile> {
        let mut files = self.collector.collect(&self.spec.keep, &self.scratch, streams);
        for file in &mut files {
            file.name = self.machine.secrets.hide(&file.name);
            self.machine.secrets.hide_in_bytes(&mut file.bytes);
        }
        files
    }

    /// Tells the janitor which process group is running here, or with 0 that none is.
    pub fn record_group(&self, group: u32) -> io::Result<()> {
        let line = format!("{group:<10}\n");
        self.group.iter().try_for_each(|file| file.write_all_at(line.as_bytes(), 0))
    }

    pub fn end_strays(&self) {
        janitor::end_strays(&self.dir, self.mark());
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.machine.free_slot(self.number);
    }
}
