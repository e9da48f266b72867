//! A study's report: `report.html`, and each of its plots as an SVG. It knows no game.
//!
//! [`write()`] needs only the tables and their summary, and the same tables give the same bytes.
//! [`draw_pictures`] first lets a game add pictures of its [`Champion`]. Neither replaces a file
//! that a user made or edited.
//!
//! ```no_run
//! let dir = std::path::Path::new("runs/quick");
//! let summary = uphill_analysis::analyze(dir)?;
//! uphill_report::write(dir, &summary)?;
//! # Ok::<(), uphill_report::Error>(())
//! ```
//!
//! Inside, `data` streams the tables into summaries of a bounded size, `figures` says what to plot
//! of them, `chart` draws that, and `page` lays it out.

mod champion;
mod chart;
mod data;
mod error;
mod figures;
mod files;
mod page;
mod pictures;
mod subject;

use std::path::Path;

use uphill_analysis::{NETWORKS_DIR, Summary};
use uphill_tables::Tables;

pub use champion::Champion;
pub use error::{Error, Result};
pub use pictures::draw_pictures;

use crate::files::Folder;
use crate::subject::Subject;

/// The report's name in a study's folder.
pub const FILE_NAME: &str = "report.html";
const PLOTS_DIR: &str = "plots";

/// Pictures may fill the page up to this, which leaves it under 3 MB with their captions.
const MOST_BYTES: usize = 2_900_000;

/// Writes the report, the plots and any networks of the tables in `dir`, with the pictures that are
/// there.
pub fn write(dir: &Path, summary: &Summary) -> Result {
    let tables = Tables::open(dir)?;
    let subject = Subject::new(&tables, summary)?;
    let networks = subject.wording.networks().values();
    Folder::at(dir.join(NETWORKS_DIR))
        .replace_all(networks.map(|it| (it.file.clone(), it.json.into())))?;
    let figures = figures::all(&subject)?;
    let plots = figures.iter().flat_map(|section| &section.figures);
    let plots = plots.map(|figure| (figure.file_name(), figure.svg().into_bytes()));
    Folder::at(dir.join(PLOTS_DIR)).replace_all(plots)?;
    let room = MOST_BYTES.saturating_sub(page::render(&subject, &figures, &[]).len());
    let page = page::render(&subject, &figures, &pictures::found(dir, tables.layout(), room));
    if Folder::at(dir).put(FILE_NAME, page.into_bytes())? {
        tracing::info!("the report is {}", dir.join(FILE_NAME).display());
    }
    Ok(())
}

/// Removes all that this crate wrote in `dir` and nobody has changed since.
pub fn remove(dir: &Path) -> Result {
    Folder::at(dir).remove(FILE_NAME)?;
    let folders = [PLOTS_DIR, NETWORKS_DIR, pictures::DIR];
    folders.iter().try_for_each(|name| Folder::at(dir.join(name)).replace_all([]))
}
