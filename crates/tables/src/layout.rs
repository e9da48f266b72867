//! What a study's tables say about themselves.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use uphill_game::{Direction, Kind, Objective, Value};

use crate::Table;

/// All that decides the tables' columns and how to read them, and the study that they came from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layout {
    /// The game's name.
    pub game: String,
    /// The version of the game's rules. Like the study, it has a key of its own in the metadata.
    #[serde(skip)]
    pub rules: u32,
    /// The text of `study.toml`.
    #[serde(skip)]
    pub study: String,
    /// The settings under `[compare]`, whose values make an arm.
    pub compare: Vec<Column>,
    /// The settings under `[tune]`.
    pub tuned: Vec<Column>,
    /// The heading of each setting whose own name is taken, by that name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub headings: BTreeMap<String, String>,
    /// The settings that mix names with other values, whose columns spell them all as text.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub mixed: BTreeSet<String>,
    /// What each game reported.
    pub outcomes: Vec<Column>,
    /// The other columns of the user's table.
    pub passed: Vec<Column>,
    /// Which of the outcomes the study tunes, and which way.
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
    /// Whether there is a `holdout.parquet`. Without one, no two searches shared a held-out game.
    #[serde(default)]
    pub has_holdout: bool,
    /// Whether there is a `trials.parquet`, which lists every game.
    #[serde(default)]
    pub has_trials: bool,
    /// Whether the outcomes are whatever a program reported. One that is always 0 or 1 may then be
    /// a rate, and the report speaks of "a simulator" and gives no version of its rules.
    #[serde(default)]
    pub open_outcomes: bool,
    /// Whether a game may lack an outcome, which is null then.
    #[serde(default)]
    pub nullable_outcomes: bool,
    /// How many games got a stand-in for a score.
    #[serde(default)]
    pub failed_games: u64,
    /// The place of the outcome that marks such a game.
    #[serde(default)]
    pub failed_outcome: Option<usize>,
    /// Whether a stand-in was better than the mean of the real scores.
    #[serde(default)]
    pub flattering_stand_ins: bool,
    /// The changes to the simulator across which games were kept.
    #[serde(default)]
    pub accepted_changes: Vec<String>,
    /// Whether some games were kept from an earlier simulator, which a column then marks.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_old_games: bool,
    /// The place of the outcome that names a game's instance, if the study has instances.
    pub sample_instance: Option<usize>,
    /// What the final's games stand for.
    #[serde(default)]
    pub scope: Scope,
    /// The place of the tuned setting that holds evolved networks, if one does.
    pub evolved: Option<usize>,
    /// What the report says of each of the study's methods.
    #[serde(default)]
    pub methods: Vec<MethodNote>,
    /// In partial tables, each arm's best search so far.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub leaders: Vec<Leader>,
}

/// What the best search of an arm recommends, in a study that has not finished.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Leader {
    /// The arm's values.
    pub arm: Vec<Value>,
    /// The search's method.
    pub method: String,
    /// The tuned settings.
    pub settings: Vec<Value>,
    /// Their mean score.
    pub score: Value,
    /// Whether that is of held-out games, and not of the search's own.
    pub is_held_out: bool,
}

/// What a final's games stand for, which decides what can be said of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    /// Games on other seeds, as the study has no instances.
    #[default]
    Games,
    /// Other instances like the final's, none of which was tuned on.
    FreshInstances,
    /// Nothing further, as they are on the instances that the settings were tuned on.
    TuningInstances,
    /// Games on other seeds of the same instances, which are all that matter.
    TheseInstances,
}

/// A search method, as the report describes it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MethodNote {
    /// Its name in the `method` column.
    pub name: String,
    /// A phrase that can follow "we ran one search by", such as "random search".
    pub description: String,
    /// The games in each of its evaluations, unless it chooses that for itself.
    pub games_per_evaluation: Option<u64>,
    /// A whole sentence on how it was set up.
    pub remark: Option<String>,
}

/// A setting, an outcome, or a column of the user's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Column {
    /// Its name, which is its heading unless that is [taken](Layout::heading).
    pub name: String,
    /// The type of its values.
    pub kind: Kind,
}

/// No columns, and the first outcome maximized. Tables need that outcome to be added.
impl Default for Layout {
    fn default() -> Self {
        Self {
            game: String::new(),
            rules: 0,
            study: String::new(),
            compare: Vec::new(),
            tuned: Vec::new(),
            headings: BTreeMap::new(),
            mixed: BTreeSet::new(),
            outcomes: Vec::new(),
            passed: Vec::new(),
            objective: Objective { outcome: 0, direction: Direction::Maximize },
            partial: false,
            compared: Vec::new(),
            final_files: Vec::new(),
            conditional: false,
            has_holdout: false,
            has_trials: false,
            open_outcomes: false,
            nullable_outcomes: false,
            failed_games: 0,
            failed_outcome: None,
            flattering_stand_ins: false,
            accepted_changes: Vec::new(),
            has_old_games: false,
            sample_instance: None,
            scope: Scope::Games,
            evolved: None,
            methods: Vec::new(),
            leaders: Vec::new(),
        }
    }
}

impl Layout {
    /// The tables that the study has.
    pub fn tables(&self) -> Vec<Table> {
        let is_written = |table: &Table| match table {
            Table::Holdout => self.has_holdout,
            Table::Trials => self.has_trials,
            _ => true,
        };
        Table::POSSIBLE.into_iter().filter(is_written).collect()
    }

    /// The name of the outcome that the study tunes.
    pub fn objective_name(&self) -> &str {
        &self.outcomes[self.objective.outcome].name
    }

    /// The places of the outcomes that the final compares, the tuned one first.
    pub fn final_outcomes(&self) -> impl Iterator<Item = usize> {
        [self.objective.outcome].into_iter().chain(self.compared.iter().copied())
    }

    /// Adds the user's columns, with `table_` before any name that is taken.
    pub fn with_passed(mut self, columns: &[Column]) -> Self {
        self.passed = self.with_unique_names(columns, &[Table::Evaluations], "table_");
        self
    }

    /// Replaces the outcomes, with `outcome_` before any name that is taken.
    pub fn with_outcomes(mut self, columns: &[Column]) -> Self {
        self.outcomes.clear();
        self.outcomes = self.with_unique_names(columns, &[Table::Games, Table::Trials], "outcome_");
        self
    }

    fn with_unique_names(&self, columns: &[Column], tables: &[Table], prefix: &str) -> Vec<Column> {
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
}
