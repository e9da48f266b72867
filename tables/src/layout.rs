//! What a study's tables say about themselves, and how that is kept in each file's metadata.

use std::collections::{BTreeMap, BTreeSet};

use parquet::file::metadata::KeyValue;
use serde::{Deserialize, Serialize};
use uphill_game::{Kind, Objective};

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
}

/// A setting, an outcome, or a column of the user's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    pub kind: Kind,
}

impl Layout {
    /// The name of the outcome that the study tunes.
    pub fn objective_name(&self) -> &str {
        &self.outcomes[self.objective.outcome].name
    }

    /// The name of a setting that would give some table two columns of one name. Case does not
    /// tell columns apart, as SQL ignores it.
    pub fn collision(&self) -> Option<&str> {
        Table::ALL.into_iter().find_map(|table| {
            let mut taken = BTreeMap::new();
            table.fields(self).into_iter().find_map(|field| {
                let earlier = taken.insert(field.name(self).to_ascii_lowercase(), field)?;
                Some(field.setting(self).or(earlier.setting(self))?.name.as_str())
            })
        })
    }

    /// Adds the user's columns, with `table_` before any name that is taken.
    pub fn passing(mut self, columns: &[Column]) -> Self {
        let fields = Table::Evaluations.fields(&self).into_iter();
        let mut taken: BTreeSet<_> = fields.map(|it| it.name(&self).to_ascii_lowercase()).collect();
        for mut column in columns.iter().cloned() {
            while !taken.insert(column.name.to_ascii_lowercase()) {
                column.name.insert_str(0, "table_");
            }
            self.passed.push(column);
        }
        self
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
        match layout.outcomes.get(layout.objective.outcome) {
            Some(Column { kind: Kind::Int | Kind::Real, .. }) => Ok(Self {
                rules: version(RULES_KEY)?,
                study: text(STUDY_KEY)?.to_owned(),
                ..layout
            }),
            _ => Err(Problem::Foreign),
        }
    }
}
