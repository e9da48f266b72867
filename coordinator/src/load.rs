//! Loads a study in full, with its user's own table and the runs that it starts from.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use uphill_game::Value;
use uphill_search::{Point, Space};
use uphill_study::{Catalog, Plan, Rows, Source, Study, admit_to_range};
use uphill_tables::{Sheet, Wanted};

use crate::export::layout;
use crate::warm_start::{self, Copies};
use crate::{Error, Result};

/// How much of a table's hash is in the name of its copy.
const NAME_BYTES: usize = 12;

/// A study that has been checked in full, with its table read.
#[derive(Clone)]
pub struct LoadedStudy {
    /// What it resolves to.
    pub plan: Plan,
    /// The user's table of settings, if it has one.
    pub(crate) sheet: Option<Arc<Sheet>>,
    pub(crate) from_files: Arc<Copies>,
    pub(crate) written: Study,
    pub(crate) catalog: Catalog,
}

#[derive(Debug)]
struct SheetRows {
    sheet: Arc<Sheet>,
    space: Arc<Space>,
}

impl Rows for SheetRows {
    fn count(&self) -> usize {
        self.sheet.rows()
    }

    fn point(&self, row: usize) -> Point {
        point(&self.sheet, row, &self.space)
    }
}

/// A sheet holds mixed choices as text, which their range reads back.
fn point(sheet: &Sheet, row: usize, space: &Space) -> Point {
    let cells = space.dimensions.iter().zip(sheet.settings(row));
    cells.map(|(dimension, cell)| dimension.range.convert(&cell).unwrap_or(cell)).collect()
}

impl LoadedStudy {
    /// Checks all of a study that is to begin, before any game is played or any file is written.
    pub fn new(study: &Study, catalog: &Catalog) -> Result<Self> {
        let loaded = Self::load(study, catalog, true)?;
        loaded.plan.vet()?.iter().for_each(|warning| tracing::warn!("{warning}"));
        // A study that was ended early has such a budget.
        let searches = &loaded.plan.searches;
        let games = loaded.sheet.as_ref().map_or(0, |sheet| sheet.rows() as u64 * searches.games);
        if let Some(budget) = searches.budget.filter(|budget| *budget < games) {
            tracing::warn!(
                "the table's rows take {games} games, which is over the `budget` of {budget}: only the first are played"
            );
        }
        Ok(loaded)
    }

    /// Likewise for one that may have begun already, so it is not [vetted](Plan::vet).
    pub fn unvetted(study: &Study, catalog: &Catalog) -> Result<Self> {
        Self::load(study, catalog, false)
    }

    fn load(study: &Study, catalog: &Catalog, is_new: bool) -> Result<Self> {
        let mut plan = Plan::new(study, catalog)?;
        let mut sheet = None;
        if let Some(name) = &study.search.table {
            let path = match &study.source {
                Source::File { path, .. } => path.parent().unwrap_or(path).join(name),
                Source::Code | Source::Stored => PathBuf::from(name),
            };
            let read = Arc::new(read_sheet(&path, &plan)?);
            let hash: String =
                read.digest()[..NAME_BYTES].iter().map(|it| format!("{it:02x}")).collect();
            let rows =
                SheetRows { sheet: Arc::clone(&read), space: Arc::clone(&plan.design.space) };
            plan.set_table(format!("table-{hash}.parquet"), Arc::new(rows));
            sheet = Some(read);
        }
        let from_files = Arc::new(warm_start::load(&mut plan, catalog, is_new)?);
        Ok(Self { plan, sheet, from_files, written: study.clone(), catalog: catalog.clone() })
    }
}

fn read_sheet(path: &Path, plan: &Plan) -> Result<Sheet> {
    let design = &plan.design;
    let settings = plan.game.schema().settings.iter().enumerate();
    let untuned = settings.filter(|(place, _)| !design.tuned().contains(place));
    let admit = |index: usize, value: &Value| {
        let dimension = &design.space.dimensions[index];
        match admit_to_range(&dimension.range, value) {
            Ok(value) if dimension.range.is_mixed() => Ok(value.spelling().as_str().into()),
            Ok(value) => Ok(value),
            Err(why) => Err(format!("`{}` {why}", dimension.name)),
        }
    };
    let layout = layout(plan, None, false);
    let wanted = Wanted {
        settings: &layout.tuned,
        headings: &layout.headings,
        untuned: &untuned.map(|(_, setting)| &*setting.name).collect::<Vec<_>>(),
        admit: &admit,
    };
    let sheet = Sheet::read(path, &wanted)?;

    let unsuited = |why| Err(Error::UnsuitedTable { path: path.to_owned(), why });
    if !design.space.rules.forbid.is_empty() {
        for space in (0..design.arms.len()).map(|arm| design.space_of(arm)) {
            for row in 0..sheet.rows() {
                if let Err(rule) = space.admit(&point(&sheet, row, &space)) {
                    let row = row + 1;
                    return unsuited(format!(
                        "its set of settings number {row} is ruled out by `forbid`: {rule}"
                    ));
                }
            }
        }
    }
    Ok(sheet)
}
