//! Reads a run's results.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use uphill_analysis::Summary;
use uphill_coordinator::{TablesOf, check_tables};
use uphill_game::Value;
use uphill_study::{Catalog, Plan, Study};
use uphill_tables::{Table, Tables};

use crate::Result;

/// What is made from the tables, and goes when they do.
pub(crate) const REPORTS: &[&str] = &[Summary::FILE_NAME, uphill_report::FILE_NAME];

/// The results of a study: its tables, and the statistics of them.
///
/// ```
/// use uphill::{RunFolder, Runner, Study, Table};
///
/// # let dir = tempfile::tempdir()?;
/// # let dir = dir.path();
/// # let study = Study::parse("game = 'pacman'\nvalidate.final_games = 20")?;
/// # Runner::new(uphill::catalog()).run(&study, dir)?;
/// let run = RunFolder::open(dir)?;
/// let mut total = 0.0;
/// run.for_each_row(Table::Games, |row| total += row.get("score").unwrap().as_real().unwrap())?;
/// let champion = &run.summary().champions[0];
/// assert!((total / 20.0 - champion.scores.mean()).abs() < 1e-6);
/// assert_eq!(run.study()?.validate.final_games, Some(20));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct RunFolder {
    dir: PathBuf,
    tables: Tables,
    summary: Summary,
    /// That of a stopped study, whose game can draw its pictures.
    plan: Option<Plan>,
}

/// One row of a table.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    names: Arc<[String]>,
    values: Vec<Value>,
}

impl RunFolder {
    /// Opens a finished study's folder, from this version or any earlier one. It needs only the
    /// tables, and writes nothing. They are checked against the folder's journal, if it has one.
    pub fn open(dir: impl AsRef<Path>) -> Result<Self> {
        let dir = dir.as_ref();
        let is_earlier = check_tables(dir)? == TablesOf::EarlierStudy;
        let run = Self::read(dir)?;
        if is_earlier {
            tracing::warn!(
                "the study is unfinished, so these are its results from when it last finished"
            );
        }
        Ok(run)
    }

    /// For tables that are known to be the folder's own.
    pub(crate) fn read(dir: &Path) -> Result<Self> {
        let dir = dir.to_owned();
        Ok(Self {
            summary: uphill_analysis::analyze(&dir)?,
            tables: Tables::open(&dir)?,
            dir,
            plan: None,
        })
    }

    /// Likewise, but for a study that is stopped or running it first writes what there is under
    /// `partial/`, and opens that.
    pub fn open_partial(dir: impl AsRef<Path>, catalog: &Catalog) -> Result<Self> {
        let dir = dir.as_ref();
        if Table::ALL.iter().all(|table| dir.join(table.file_name()).exists())
            && check_tables(dir)? == TablesOf::ThisStudy
        {
            return Self::read(dir);
        }
        match uphill_coordinator::export_partial(dir, catalog) {
            Ok((partial, plan)) => Ok(Self { plan: Some(plan), ..Self::read(&partial)? }),
            Err(uphill_coordinator::Error::NoStudy(_)) => Self::open(dir),
            Err(error) => Err(error.into()),
        }
    }

    /// The folder that the tables are in.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// The study as it was run, with its defaults filled in.
    pub fn study(&self) -> Result<Study> {
        let path = self.dir.join(uphill_coordinator::STUDY_FILE);
        Ok(Study::parse_at(&self.tables.layout().study, &path)?)
    }

    /// The champions, the baselines and the tests. It displays as the screen that ends a study, and
    /// serializes as `summary.json`.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// The tables, to be read a few columns at a time.
    pub fn tables(&self) -> &Tables {
        &self.tables
    }

    /// Visits a table's rows in order, with few in memory at once. A study that lacks the table has
    /// no rows of it.
    pub fn for_each_row(&self, table: Table, mut visit: impl FnMut(Row)) -> Result {
        let layout = self.tables.layout();
        if !layout.tables().contains(&table) {
            return Ok(());
        }
        let fields = table.fields(layout);
        let names: Arc<[_]> = fields.iter().map(|field| field.name(layout).into_owned()).collect();
        for batch in self.tables.cursor(table, &fields).read(0..self.tables.rows(table)) {
            let batch = batch?;
            for row in 0..batch.row_count() {
                let values = fields.iter().map(|&it| batch.value(it, row).unwrap_or(Value::Absent));
                visit(Row { names: Arc::clone(&names), values: values.collect() });
            }
        }
        Ok(())
    }

    /// Writes `summary.json`, `report.html` and the plots beside the tables.
    pub fn write_report(&self) -> Result {
        self.write_reports(self.plan.as_ref(), &|| Ok(()))
    }

    /// The plan's game, if there is one, draws its pictures first. Each step waits on `check`.
    pub(crate) fn write_reports(&self, plan: Option<&Plan>, check: &dyn Fn() -> Result) -> Result {
        check()?;
        let path = self.dir.join(Summary::FILE_NAME);
        if path.symlink_metadata().is_ok() && !is_summary(&path) {
            uphill_coordinator::spare(&path)?;
        }
        self.summary.write(&self.dir)?;
        if let Some(plan) = plan
            && let Err(why) = uphill_report::draw_pictures(&self.dir, &self.summary, plan)
        {
            tracing::warn!("the report goes without the game's pictures: {why}");
        }
        check()?;
        Ok(uphill_report::write(&self.dir, &self.summary)?)
    }
}

impl Row {
    /// The cell in the column with this name. A null is [`Value::Absent`].
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.iter().find(|(found, _)| *found == name).map(|(_, value)| value)
    }

    /// Each column's name and cell, from left to right.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.names.iter().map(String::as_str).zip(&self.values)
    }
}

pub(crate) fn remove_reports(dir: &Path) -> io::Result<()> {
    uphill_report::remove(dir).map_err(io::Error::other)?;
    let path = dir.join(Summary::FILE_NAME);
    if is_summary(&path) { std::fs::remove_file(path) } else { Ok(()) }
}

/// Whether a file has the keys that every version's summary has had.
fn is_summary(path: &Path) -> bool {
    let json = std::fs::read(path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let keys = ["game", "rules", "partial", "objective", "champions"];
    json.is_some_and(|json: serde_json::Value| keys.iter().all(|key| json.get(key).is_some()))
}
