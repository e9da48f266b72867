//! One row of each table, as it is handed to the writer.

use uphill_game::{Phase, Value};

use crate::{Field, Sheet, Table};

/// One search. In every row, `arm` and the settings follow the layout's `compare` and `tuned`.
#[derive(Clone, Copy, Debug)]
pub struct StartRow<'a> {
    pub arm: &'a [Value],
    pub method: &'a str,
    pub start: u64,
    pub iterations: u64,
    pub evaluations: u64,
    pub games: u64,
    pub start_settings: &'a [Value],
    pub best_settings: &'a [Value],
    pub start_score: f64,
    pub best_score: f64,
    pub start_holdout: f64,
    pub best_holdout: f64,
}

/// One evaluation in a search.
#[derive(Clone, Copy, Debug)]
pub struct EvaluationRow<'a> {
    pub arm: &'a [Value],
    pub method: &'a str,
    pub start: u64,
    pub evaluation: u64,
    pub iteration: u64,
    pub settings: &'a [Value],
    pub seed: u64,
    pub games: u64,
    pub score: f64,
    pub sd: Option<f64>,
    /// The user's table, if this evaluates the row of it with the same number.
    pub sheet: Option<&'a Sheet>,
}

/// One entrant in one round of a playoff.
#[derive(Clone, Copy, Debug)]
pub struct PlayoffRow<'a> {
    pub arm: &'a [Value],
    pub method: &'a str,
    pub start: u64,
    pub round: u64,
    pub settings: &'a [Value],
    pub seed: u64,
    pub games: u64,
    pub score: f64,
    pub sd: Option<f64>,
}

/// One final game.
#[derive(Clone, Copy, Debug)]
pub struct GameRow<'a> {
    pub arm: &'a [Value],
    pub method: Option<&'a str>,
    pub pick: Pick,
    pub settings: &'a [Value],
    pub seed: u64,
    pub outcomes: &'a [Value],
}

/// One game of any phase. What does not apply to its phase is `None`.
#[derive(Clone, Copy, Debug)]
pub struct TrialRow<'a> {
    pub arm: &'a [Value],
    pub phase: Phase,
    pub method: Option<&'a str>,
    pub start: Option<u64>,
    pub evaluation: Option<u64>,
    pub round: Option<u64>,
    pub settings: &'a [Value],
    pub seed: u64,
    pub outcomes: &'a [Value],
}

/// Why some settings play the final. Picks are ordered as their names are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(into = "&str")]
pub enum Pick {
    /// The settings that the user has today.
    Baseline,
    /// The winner of an arm's playoff.
    Champion,
    /// The best search score of an arm and method.
    TopScore,
}

impl Pick {
    pub(crate) fn named(name: &str) -> Option<Self> {
        let all = [Self::Baseline, Self::Champion, Self::TopScore];
        all.into_iter().find(|&pick| <&str>::from(pick) == name)
    }
}

impl From<Pick> for &str {
    fn from(pick: Pick) -> Self {
        match pick {
            Pick::Baseline => "baseline",
            Pick::Champion => "champion",
            Pick::TopScore => "top_score",
        }
    }
}

/// A row of one of the tables.
pub trait Row {
    const TABLE: Table;

    /// What the row holds in a column, unless it has no such column.
    fn cell(&self, field: Field) -> Option<Cell<'_>>;
}

/// A [`Value`] that is borrowed, and may be absent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Real(f64),
    Text(&'a str),
}

impl Cell<'_> {
    pub(crate) fn to_value(self) -> Option<Value> {
        match self {
            Self::Null => None,
            Self::Bool(value) => Some(value.into()),
            Self::Int(value) => Some(value.into()),
            Self::Real(value) => Some(value.into()),
            Self::Text(value) => Some(value.into()),
        }
    }
}

impl<'a> From<&'a Value> for Cell<'a> {
    fn from(value: &'a Value) -> Self {
        match value {
            Value::Bool(value) => Self::Bool(*value),
            Value::Int(value) => Self::Int(*value),
            Value::Real(value) => Self::Real(*value),
            Value::Text(value) => Self::Text(value),
            Value::Absent => Self::Null,
        }
    }
}

/// Columns are signed, because unsigned ones trouble some readers.
fn signed(count: u64) -> Option<Cell<'static>> {
    count.try_into().ok().map(Cell::Int)
}

impl Row for StartRow<'_> {
    const TABLE: Table = Table::Starts;

    fn cell(&self, field: Field) -> Option<Cell<'_>> {
        Some(match field {
            Field::Compare(index) => self.arm.get(index)?.into(),
            Field::Method => Cell::Text(self.method),
            Field::Start => signed(self.start)?,
            Field::Iterations => signed(self.iterations)?,
            Field::Evaluations => signed(self.evaluations)?,
            Field::Games => signed(self.games)?,
            Field::StartSetting(index) => self.start_settings.get(index)?.into(),
            Field::BestSetting(index) => self.best_settings.get(index)?.into(),
            Field::StartScore => Cell::Real(self.start_score),
            Field::BestScore => Cell::Real(self.best_score),
            Field::StartHoldout => Cell::Real(self.start_holdout),
            Field::BestHoldout => Cell::Real(self.best_holdout),
            _ => return None,
        })
    }
}

impl Row for EvaluationRow<'_> {
    const TABLE: Table = Table::Evaluations;

    fn cell(&self, field: Field) -> Option<Cell<'_>> {
        Some(match field {
            Field::Compare(index) => self.arm.get(index)?.into(),
            Field::Method => Cell::Text(self.method),
            Field::Start => signed(self.start)?,
            Field::Evaluation => signed(self.evaluation)?,
            Field::Iteration => signed(self.iteration)?,
            Field::Setting(index) => self.settings.get(index)?.into(),
            Field::Seed => signed(self.seed)?,
            Field::Games => signed(self.games)?,
            Field::Score => Cell::Real(self.score),
            Field::Sd => self.sd.map_or(Cell::Null, Cell::Real),
            Field::Passed(index) => {
                self.sheet.map_or(Cell::Null, |sheet| sheet.other(index, self.evaluation as usize))
            }
            _ => return None,
        })
    }
}

impl Row for PlayoffRow<'_> {
    const TABLE: Table = Table::Playoff;

    fn cell(&self, field: Field) -> Option<Cell<'_>> {
        Some(match field {
            Field::Compare(index) => self.arm.get(index)?.into(),
            Field::Method => Cell::Text(self.method),
            Field::Start => signed(self.start)?,
            Field::Round => signed(self.round)?,
            Field::Setting(index) => self.settings.get(index)?.into(),
            Field::Seed => signed(self.seed)?,
            Field::Games => signed(self.games)?,
            Field::Score => Cell::Real(self.score),
            Field::Sd => self.sd.map_or(Cell::Null, Cell::Real),
            _ => return None,
        })
    }
}

impl Row for GameRow<'_> {
    const TABLE: Table = Table::Games;

    fn cell(&self, field: Field) -> Option<Cell<'_>> {
        Some(match field {
            Field::Compare(index) => self.arm.get(index)?.into(),
            Field::Method => self.method.map_or(Cell::Null, Cell::Text),
            Field::Pick => Cell::Text(self.pick.into()),
            Field::Setting(index) => self.settings.get(index)?.into(),
            Field::Seed => signed(self.seed)?,
            Field::Outcome(index) => self.outcomes.get(index)?.into(),
            _ => return None,
        })
    }
}

impl Row for TrialRow<'_> {
    const TABLE: Table = Table::Trials;

    fn cell(&self, field: Field) -> Option<Cell<'_>> {
        let optional = |count: Option<u64>| count.map_or(Some(Cell::Null), signed);
        Some(match field {
            Field::Compare(index) => self.arm.get(index)?.into(),
            Field::Phase => Cell::Text(self.phase.name()),
            Field::Method => self.method.map_or(Cell::Null, Cell::Text),
            Field::Start => optional(self.start)?,
            Field::Evaluation => optional(self.evaluation)?,
            Field::Round => optional(self.round)?,
            Field::Setting(index) => self.settings.get(index)?.into(),
            Field::Seed => signed(self.seed)?,
            Field::Outcome(index) => self.outcomes.get(index)?.into(),
            _ => return None,
        })
    }
}
