//! `uphill launch slurm`: a job array whose tasks read the ticket from a shared file system.

use std::path::{self, PathBuf};

use uphill_proto::Access;

use super::tool::{Call, quote};
use super::{Common, text, worker_count};
use crate::cli::terminal;
use crate::{Error, Result};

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
        let (sbatch, script) = (self.sbatch(), self.script()?);
        if self.common.dry_run {
            return Ok(terminal::print(format_args!("{sbatch} <<'EOF'\n{script}EOF\n"))?);
        }
        let answer = sbatch.run(&script)?;
        // The cluster's name may follow the job's number. With --test-only there is neither.
        if let Some(job) = answer.split(';').next().filter(|job| !job.is_empty()) {
            tracing::info!(
                "submitted: `squeue -j {job}` lists the workers, `scancel {job}` stops them"
            );
            terminal::print(format_args!("{job}\n"))?;
        }
        Ok(())
    }

    /// The user's options come last, where they win.
    fn sbatch(&self) -> Call {
        Call::new("sbatch")
            .args(["--parsable", "--job-name=uphill", "--nodes=1", "--ntasks=1", "--requeue"])
            .args(["--output=uphill-%A_%a.log", "--open-mode=append"])
            .args([format!("--array=1-{}", self.workers)])
            .args(self.common.worker.threads().map(|threads| format!("--cpus-per-task={threads}")))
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
