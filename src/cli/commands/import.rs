//! `uphill import`.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use uphill_command::irace;
use uphill_coordinator::LoadedStudy;

use crate::cli::terminal;
use crate::{Catalog, Error, Result, Study};

#[derive(clap::Args)]
pub struct Import {
    #[command(subcommand)]
    tool: Tool,
}

#[derive(clap::Subcommand)]
enum Tool {
    /// A study that minimizes an irace scenario's target-runner
    Irace {
        /// The scenario file
        scenario: PathBuf,
        /// A new file for the study [default: print it, to be saved in the current folder]
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
}

impl Import {
    pub fn execute(self, catalog: &Catalog) -> Result {
        let Tool::Irace { scenario, out } = self.tool;
        let path = out.as_deref().unwrap_or(Path::new("the imported study"));
        let import =
            irace::import(&scenario, path.parent().unwrap_or(path)).map_err(Error::input)?;
        LoadedStudy::new(&Study::parse_at(&import.study, path)?, catalog)?;
        match &out {
            None => terminal::print(&import.study)?,
            Some(out) => File::create_new(out)
                .and_then(|mut file| file.write_all(import.study.as_bytes()))
                .map_err(|cause| Error::input(format!("{}: {cause}", out.display())))?,
        }
        import.notes.iter().for_each(|note| tracing::info!("note: {note}"));
        Ok(())
    }
}
