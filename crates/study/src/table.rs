//! The file of settings that the method `table` evaluates.

use std::path::Path;
use std::sync::Arc;

use uphill_game::Value;
use uphill_search::Point;
use uphill_tables::{Sheet, Wanted};

use crate::{Error, Plan, tune};

/// How much of a table's hash is in the name of its copy.
const NAME_BYTES: usize = 12;

#[derive(Clone, Debug)]
pub struct TableFile {
    /// Its path from the study file. Once it is read, the name of its copy in a run's folder, which
    /// is made of its hash: that is how the rows become part of the study.
    pub path: String,
    /// A worker does without, as the coordinator drives the searches that need it.
    pub sheet: Option<Arc<Sheet>>,
}

impl Plan {
    /// Reads the study's table, if it has one. `dir` is the study file's folder.
    pub fn read_table(&mut self, dir: &Path) -> Result<(), Error> {
        let Some(table) = &self.searches.table else { return Ok(()) };
        let (path, settings) = (dir.join(&table.path), self.game.schema().settings.iter());
        let untuned = settings.enumerate().filter(|(index, _)| !self.tuned.contains(index));
        let admit = |index: usize, value: &Value| {
            let dimension = &self.space.dimensions[index];
            tune::admit(&dimension.range, value)
                .map_err(|why| format!("`{}` {why}", dimension.name))
        };
        let wanted = Wanted {
            settings: &self.layout().tuned,
            untuned: &untuned.map(|(_, setting)| &*setting.name).collect::<Vec<_>>(),
            admit: &admit,
        };
        let sheet = Sheet::read(&path, &wanted)?;

        for arm in (0..self.arms.len()).filter(|_| !self.space.rules.forbid.is_empty()) {
            let space = self.space_of(arm);
            for row in 0..sheet.rows() {
                space.admit(&sheet.settings(row).collect()).map_err(|rule| Error::Forbidden {
                    file: path.display().to_string(),
                    row: row + 1,
                    rule: rule.to_string(),
                })?;
            }
        }
        let games = sheet.rows() as u64 * self.searches.games;
        if let Some(budget) = self.searches.budget.filter(|budget| *budget < games) {
            return Err(Error::OverBudget { file: path.display().to_string(), games, budget });
        }
        let hash: String =
            sheet.digest()[..NAME_BYTES].iter().map(|it| format!("{it:02x}")).collect();
        let path = format!("table-{hash}.parquet");
        self.searches.table = Some(TableFile { path, sheet: Some(Arc::new(sheet)) });
        Ok(())
    }

    pub fn sheet(&self) -> Option<&Arc<Sheet>> {
        self.searches.table.as_ref()?.sheet.as_ref()
    }

    pub(crate) fn table_rows(&self) -> impl Iterator<Item = Point> + Send + use<> {
        let points =
            |sheet: Arc<Sheet>| (0..sheet.rows()).map(move |row| sheet.settings(row).collect());
        self.sheet().cloned().into_iter().flat_map(points)
    }
}
