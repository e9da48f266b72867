//! `uphill analyze`, which is also the binary `uphill-analysis`.

use std::path::{Path, PathBuf};

use uphill_analysis::Summary;
use uphill_coordinator::Stopped;
use uphill_tables::Table;

use crate::error::{Error, Result};
use crate::{games, terminal};

/// What the analysis writes beside the tables.
pub const REPORTS: &[&str] = &[Summary::FILE_NAME];

/// Reduce a study's tables to histograms, iteration counts and tests
#[derive(clap::Parser)]
#[command(name = "uphill-analysis", version)]
pub struct Analyze {
    /// The study's folder. For a stopped study, what there is goes under partial/
    dir: PathBuf,
}

impl Analyze {
    pub fn execute(self) -> Result {
        if Table::ALL.iter().all(|table| self.dir.join(table.file_name()).exists()) {
            return report(&self.dir);
        }
        match Stopped::open(&self.dir) {
            Err(uphill_coordinator::Error::NoStudy(_)) => report(&self.dir),
            Err(error) if error.is_locked() => Err(Error::bad_input(
                "the study is still running: see `uphill status`, or stop it to analyze what there is",
            )),
            stopped => {
                let partial = stopped?.export_partial(&games::catalog()?)?;
                tracing::info!(
                    "the study is unfinished: what there is of it is in {}",
                    partial.display()
                );
                report(&partial)
            }
        }
    }
}

/// Writes the reports of the tables in `dir`, and prints the summary.
pub fn report(dir: &Path) -> Result {
    let summary = uphill_analysis::analyze(dir)?;
    let written = summary.write(dir);
    // A folder that may only be read still gets its summary on the screen.
    let printed = terminal::print(&summary);
    written?;
    Ok(printed?)
}
