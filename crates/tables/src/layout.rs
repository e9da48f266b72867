//! What a study's tables say about themselves, and how that is kept in each file's metadata.

use std::collections::{BTreeMap, BTreeSet};

use parquet::file::metadata::KeyValue;
use serde::{Deserialize, Serialize};
use uphill_game::{INSTANCE, Kind, Objective};

use crate::{Problem, Table};

/// Rises whenever an older reader would misread the tables.
pub const FORMAT_VERSION: u32 = 1;

const FORMAT_KEY: &str = "uphill.format";
const RULES_KEY: &str = "uphill.rules";
const STUDY_KEY: &str = "uphill.study";
const LAYOUT_KEY: &str = "uphill.layout";

/// All that decides the tables' columns, and the study that they came from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layout {
    pub game: String,
    /// The version of the game's rules. Like the study, it has a key of its own in the metadata.
    #[serde(skip)]
    pub rules: u32,
    /// The text of `study.toml`.
    #[serde(skip)]
    pub study: String,
    pub compare: Vec<Column>,
    pub tuned: Vec<Column>,
    pub outcomes: Vec<Column>,
    /// The other columns of the user's table.
    pub passed: Vec<Column>,
    pub objective: Objective,
    /// Whether the study stopped before its end.
    pub partial: bool,
    /// The places of the further outcomes that the final compares.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub compared: Vec<usize>,
    /// The paths of the files that the final plays in place of the searches'.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub final_files: Vec<String>,
    /// Whether some settings do not always apply, and are null then.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub conditional: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trials: Option<Trials>,
}

/// What there is to say about a study that keeps every game.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trials {
    /// How many got a stand-in for a score.
    pub failed: u64,
    /// The changes to the simulator across which games were kept.
    pub accepted_changes: Vec<String>,
    /// The outcome that names a final game's instance, if each instance counts as one sample.
    pub unit: Option<usize>,
}

/// A setting, an outcome, or a column of the user's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    pub kind: Kind,
}

impl Layout {
    pub fn tables(&self) -> &'static [Table] {
        if self.trials.is_some() { &Table::POSSIBLE } else { &Table::ALL }
    }

    /// The outcome that names a final game's instance, if each instance counts as one sample. A
    /// built-in game asks for that by having such an outcome.
    pub fn unit(&self) -> Option<usize> {
        let own = || self.outcomes.iter().position(|outcome| outcome.name == INSTANCE);
        self.trials.as_ref().map_or_else(own, |trials| trials.unit)
    }

    /// The name of the outcome that the study tunes.
    pub fn objective_name(&self) -> &str {
        &self.outcomes[self.objective.outcome].name
    }

    /// The name of a setting that would give some table two columns of one name. Case does not
    /// tell columns apart, as SQL ignores it.
    pub fn collision(&self) -> Option<&str> {
        self.tables().iter().find_map(|table| {
            let mut taken = BTreeMap::new();
            table.fields(self).into_iter().find_map(|field| {
                let earlier = taken.insert(field.name(self).to_ascii_lowercase(), field)?;
                Some(field.setting(self).or(earlier.setting(self))?.name.as_str())
            })
        })
    }

    /// Adds the user's columns, with `table_` before any name that is taken.
    pub fn passing(mut self, columns: &[Column]) -> Self {
        self.passed = self.fitted(columns, &[Table::Evaluations], "table_");
        self
    }

    /// Replaces the outcomes, with `outcome_` before any name that is taken.
    pub fn with_outcomes(mut self, columns: &[Column]) -> Self {
        self.outcomes.clear();
        self.outcomes = self.fitted(columns, &[Table::Games, Table::Trials], "outcome_");
        self
    }

    fn fitted(&self, columns: &[Column], tables: &[Table], prefix: &str) -> Vec<Column> {
        let fields = tables.iter().flat_map(|table| table.fields(self));
        let mut taken: BTreeSet<_> = fields.map(|it| it.name(self).to_ascii_lowercase()).collect();
        let fit = |mut column: Column| {
            while column.name.is_empty() || !taken.insert(column.name.to_ascii_lowercase()) {
                column.name.insert_str(0, prefix);
            }
            column
        };
        columns.iter().cloned().map(fit).collect()
    }

    pub(crate) fn to_metadata(&self) -> Vec<KeyValue> {
        let json = serde_json::to_string(self).expect("a layout is plain data");
        let entries = [
            (FORMAT_KEY, FORMAT_VERSION.to_string()),
            (RULES_KEY, self.rules.to_string()),
            (STUDY_KEY, self.study.clone()),
            (LAYOUT_KEY, json),
        ];
        entries.map(|(key, value)| KeyValue::new(key.to_owned(), value)).into()
    }

    pub(crate) fn from_metadata(metadata: &[KeyValue]) -> Result<Self, Problem> {
        let text = |key: &str| {
            let entry = metadata.iter().find(|entry| entry.key == key);
            entry.and_then(|entry| entry.value.as_deref()).ok_or(Problem::Foreign)
        };
        let version = |key| text(key)?.parse::<u32>().map_err(|_| Problem::Foreign);
        let format = version(FORMAT_KEY)?;
        if format > FORMAT_VERSION {
            return Err(Problem::Newer(format));
        }
        let layout: Self = serde_json::from_str(text(LAYOUT_KEY)?).map_err(|_| Problem::Foreign)?;
        let unit = layout.unit();
        let are_there = layout.compared.iter().chain(&unit).all(|it| *it < layout.outcomes.len());
        match layout.outcomes.get(layout.objective.outcome) {
            Some(Column { kind: Kind::Bool | Kind::Int | Kind::Real, .. }) if are_there => {
                Ok(Self {
                    rules: version(RULES_KEY)?,
                    study: text(STUDY_KEY)?.to_owned(),
                    ..layout
                })
            }
            _ => Err(Problem::Foreign),
        }
    }
}
