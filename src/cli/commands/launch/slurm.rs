//! `uphill launch slurm`: job arrays whose tasks read the ticket from a shared file system.

use std::path::{self, PathBuf};

use uphill_proto::Access;

use super::tool::{Call, quote};
use super::{Common, text, worker_count};
use crate::cli::terminal;
use crate::{Error, Result};

/// Slurm's own default, for a cluster that will not say.
const MAX_ARRAY_SIZE: u32 = 1001;

#[derive(clap::Args)]
pub struct Slurm {
    #[command(flatten)]
    pub(super) common: Common,
    /// How many workers: one for each task of the array
    #[arg(long, value_name = "N", value_parser = worker_count())]
    workers: u32,
    /// The uphill that the nodes run [default: this one]
    #[arg(long, value_name = "PATH")]
    remote_binary: Option<PathBuf>,
    /// Options for sbatch, such as --partition or --time
    #[arg(last = true)]
    sbatch_options: Vec<String>,
}

impl Slurm {
    pub(super) fn launch(self, access: &Access) -> Result {
        self.common.require_reachable(access)?;
        let script = self.script()?;
        let (mut jobs, mut submitted) = (Vec::new(), 0);
        for tasks in self.arrays() {
            // Slurm stores a job's environment too.
            let sbatch = self.sbatch(tasks, access.cpus).without(&access.secret_names);
            if self.common.dry_run {
                terminal::print(format_args!("{sbatch} <<'EOF'\n{script}EOF\n"))?;
                continue;
            }
            let answer = sbatch.run(&script).map_err(|error| match &jobs[..] {
                [] => error,
                _ => Error::cluster(format!(
                    "{error} after {submitted} of the {} workers, which stay: {}",
                    self.workers,
                    hints(&jobs)
                )),
            })?;
            // The cluster's name may follow the job's number. With --test-only there is neither.
            if let Some(job) = answer.split(';').next().filter(|job| !job.is_empty()) {
                terminal::print(format_args!("{job}\n"))?;
                jobs.push(job.to_owned());
                submitted += tasks.unwrap_or(1);
            }
        }
        if !jobs.is_empty() {
            tracing::info!("submitted: {}", hints(&jobs));
        }
        Ok(())
    }

    /// The size of each array that the workers take. `None` is a plain job.
    fn arrays(&self) -> Vec<Option<u32>> {
        if self.option("-a", "--array").is_some() {
            return vec![Some(self.workers)];
        }
        match self.largest_array() {
            0 => vec![None; self.workers as usize],
            largest => {
                let firsts = (0..self.workers).step_by(largest as usize);
                firsts.map(|first| Some(largest.min(self.workers - first))).collect()
            }
        }
    }

    fn largest_array(&self) -> u32 {
        let cluster = self.option("-M", "--clusters").map(|name| format!("--clusters={name}"));
        let scontrol = Call::new("scontrol").args(cluster).args(["show", "config"]);
        let config = scontrol.ask().unwrap_or_default();
        let number = |name: &str| {
            let value = config.split_once(name)?.1.trim_start_matches([' ', '=']);
            value.split(|letter: char| !letter.is_ascii_digit()).next()?.parse::<u32>().ok()
        };
        // The first limits the indices, and ours start from 1.
        let last_index = number("MaxArraySize").unwrap_or(MAX_ARRAY_SIZE).saturating_sub(1);
        last_index.min(number("max_array_tasks").unwrap_or(u32::MAX))
    }

    /// The value that the user gave to one of sbatch's options.
    fn option(&self, short: &str, long: &str) -> Option<&str> {
        let mut words = self.sbatch_options.iter().map(String::as_str);
        while let Some(word) = words.next() {
            if word == short || word == long {
                return words.next();
            }
            let joined = word.strip_prefix(long).and_then(|rest| rest.strip_prefix('='));
            if let Some(value) = joined.or(word.strip_prefix(short)) {
                return Some(value);
            }
        }
        None
    }

    /// The user's options come last, where they win.
    fn sbatch(&self, tasks: Option<u32>, game_cpus: usize) -> Call {
        // One CPU is Slurm's default, and to ask for it would rule out --cpus-per-gpu.
        let cpus = self.common.worker.threads().or((game_cpus > 1).then_some(game_cpus));
        let log = if tasks.is_some() { "%A_%a" } else { "%j" };
        Call::new("sbatch")
            .args(["--parsable", "--job-name=uphill", "--nodes=1", "--ntasks=1", "--requeue"])
            .args([&format!("--output=uphill-{log}.log"), "--open-mode=append"])
            .args(tasks.map(|tasks| format!("--array=1-{tasks}")))
            .args(cpus.map(|cpus| format!("--cpus-per-task={cpus}")))
            .args(&self.sbatch_options)
    }

    /// Slurm keeps a copy of this, so it names the ticket and holds nothing of it.
    fn script(&self) -> Result<String> {
        let binary = self.remote_binary.clone().map_or_else(std::env::current_exe, Ok)?;
        let ticket = path::absolute(&self.common.ticket)?;
        if !ticket.is_file() && !ticket.is_dir() {
            return Err(Error::input("the nodes need the ticket as a file that they can read"));
        }
        let worker = &self.common.worker;
        let arguments = quote(worker.arguments(text(&ticket)?));
        // Not every cluster confines a job to the CPUs that it was given.
        let threads = worker.threads().map_or(r#" --threads "$SLURM_CPUS_ON_NODE""#, |_| "");
        Ok(format!("#!/bin/sh\nexec {} {arguments}{threads}\n", quote([text(&binary)?])))
    }
}

fn hints(jobs: &[String]) -> String {
    let (listed, spaced) = (jobs.join(","), jobs.join(" "));
    format!("`squeue -j {listed}` lists the workers, `scancel {spaced}` stops them")
}
