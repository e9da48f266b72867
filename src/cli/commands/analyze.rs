//! `uphill analyze`, which is also the binary `uphill-analysis`.

use std::path::PathBuf;

use crate::cli::terminal;
use crate::{Catalog, Result, RunFolder};

#[derive(clap::Args)]
pub struct Analyze {
    /// The study's folder. For a stopped or running study, what there is goes under partial/
    dir: PathBuf,
}

impl Analyze {
    pub fn execute(self, catalog: &Catalog) -> Result {
        let run = RunFolder::open_partial(&self.dir, catalog)?;
        if run.dir() != self.dir {
            tracing::info!(
                "the study is unfinished: what there is of it is in {}",
                run.dir().display()
            );
        }
        let written = run.write_report();
        // A folder that may only be read still gets its summary on the screen.
        let printed = terminal::print(run.summary());
        written?;
        Ok(printed?)
    }
}
