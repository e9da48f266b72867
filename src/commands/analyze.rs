//! `uphill analyze`, which is also the binary `uphill-analysis`.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use uphill_analysis::Summary;
use uphill_coordinator::{Reports, STUDY_FILE, Stopped};
use uphill_game::Game;
use uphill_study::Plan;
use uphill_tables::Table;

use crate::error::{Error, Result};
use crate::{games, terminal};

/// What the analysis writes beside the tables.
pub const REPORTS: Reports =
    Reports { names: &[Summary::FILE_NAME, uphill_report::FILE_NAME], remove: remove_reports };

/// Reduce a study's tables to a summary, tests, plots and a report
#[derive(clap::Parser)]
#[command(name = "uphill-analysis", version)]
pub struct Analyze {
    /// The study's folder. For a stopped study, what there is goes under partial/
    dir: PathBuf,
}

impl Analyze {
    pub fn execute(self) -> Result {
        if Table::ALL.iter().all(|table| self.dir.join(table.file_name()).exists()) {
            return report(&self.dir, None);
        }
        match Stopped::open(&self.dir) {
            Err(uphill_coordinator::Error::NoStudy(_)) => report(&self.dir, None),
            Err(error) if error.is_locked() => Err(Error::bad_input(
                "the study is still running: see `uphill status`, or stop it to analyze what there is",
            )),
            stopped => {
                let partial = stopped?.export_partial(&games::catalog()?)?;
                tracing::info!(
                    "the study is unfinished: what there is of it is in {}",
                    partial.display()
                );
                let plan = Plan::load(&self.dir.join(STUDY_FILE), &games::catalog()?).ok();
                report(&partial, plan.as_ref().map(|plan| &*plan.game))
            }
        }
    }
}

/// Writes the reports of the tables in `dir`, and prints the summary. The `game`, if given,
/// draws its pictures first.
pub fn report(dir: &Path, game: Option<&dyn Game>) -> Result {
    let summary = uphill_analysis::analyze(dir)?;
    let write = || -> Result {
        summary.write(dir)?;
        if let Some(Err(why)) = game.map(|it| uphill_report::draw_pictures(dir, &summary, it)) {
            tracing::warn!("the report goes without the game's pictures: {why}");
        }
        Ok(uphill_report::write(dir, &summary)?)
    };
    let written = write();
    // A folder that may only be read still gets its summary on the screen.
    let printed = terminal::print(&summary);
    written?;
    Ok(printed?)
}

fn remove_reports(dir: &Path) -> io::Result<()> {
    uphill_report::remove(dir).map_err(io::Error::other)?;
    match std::fs::remove_file(dir.join(Summary::FILE_NAME)) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}
