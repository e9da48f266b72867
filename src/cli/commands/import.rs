//! `uphill import`.

use std::fs::{self, File};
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
        for (name, text) in &import.lists {
            let list = path.with_file_name(name);
            // An earlier import of the same scenario has left the same list.
            if !fs::read(&list).is_ok_and(|bytes| bytes == text.as_bytes()) {
                create(&list, text)?;
            }
        }
        LoadedStudy::new(&Study::parse_at(&import.study, path)?, catalog)?;
        match &out {
            None => terminal::print(&import.study)?,
            Some(out) => create(out, &import.study)?,
        }
        import.notes.iter().for_each(|note| tracing::info!("note: {note}"));
        Ok(())
    }
}

/// It never replaces a file.
fn create(path: &Path, text: &str) -> Result {
    let written = File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes()));
    written.map_err(|cause| Error::input(format!("{}: {cause}", path.display())))
}
