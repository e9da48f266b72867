//! One row of each table, as it is handed to the writer.

use uphill_game::{Phase, Value};

use crate::{Field, Sheet, Table};

/// One search.
#[derive(Clone, Copy, Debug)]
pub struct StartRow<'a> {
    /// The values of the layout's `compare` columns.
    pub arm: &'a [Value],
    /// The search method's name.
    pub method: &'a str,
    /// The search's number within its arm and method.
    pub start: u64,
    /// How many iterations it made.
    pub iterations: u64,
    /// How many evaluations it made.
    pub evaluations: u64,
    /// How many games it played, without the held-out ones.
    pub games: u64,
    /// The values of the layout's `tuned` columns where it began.
    pub start_settings: &'a [Value],
    /// Those of its result.
    pub best_settings: &'a [Value],
    /// The score that it saw for its start.
    pub start_score: f64,
    /// The score that it saw for its result, which is partly luck.
    pub best_score: f64,
    /// Its start's score on held-out games.
    pub start_holdout: f64,
    /// Its result's score on the same games.
    pub best_holdout: f64,
}

/// One evaluation in a search.
#[derive(Clone, Copy, Debug)]
pub struct EvaluationRow<'a> {
    /// The values of the layout's `compare` columns.
    pub arm: &'a [Value],
    /// The search method's name.
    pub method: &'a str,
    /// The search's number within its arm and method.
    pub start: u64,
    /// The evaluation's number within the search.
    pub evaluation: u64,
    /// The method's iteration or generation that it belongs to.
    pub iteration: u64,
    /// The values of the layout's `tuned` columns.
    pub settings: &'a [Value],
    /// The first game's seed. The others follow it one by one.
    pub seed: u64,
    /// How many games were played.
    pub games: u64,
    /// Their mean score.
    pub score: f64,
    /// Their sample standard deviation, which takes two games.
    pub sd: Option<f64>,
    /// The user's table, if this evaluates the row of it with the same number.
    pub sheet: Option<&'a Sheet>,
}

/// One held-out game, as a search's start and its result played it.
#[derive(Clone, Copy, Debug)]
pub struct HoldoutRow<'a> {
    /// The values of the layout's `compare` columns.
    pub arm: &'a [Value],
    /// The search method's name.
    pub method: &'a str,
    /// The search's number within its arm and method.
    pub start: u64,
    /// The game's seed.
    pub seed: u64,
    /// The start's score in it.
    pub start_holdout: f64,
    /// The result's.
    pub best_holdout: f64,
}

/// One entrant in one round of a playoff.
#[derive(Clone, Copy, Debug)]
pub struct PlayoffRow<'a> {
    /// The values of the layout's `compare` columns.
    pub arm: &'a [Value],
    /// The method of the search whose result is the entrant.
    pub method: &'a str,
    /// That search's number within its arm and method.
    pub start: u64,
    /// The round, from 0.
    pub round: u64,
    /// The values of the layout's `tuned` columns.
    pub settings: &'a [Value],
    /// The first game's seed. The others follow it one by one.
    pub seed: u64,
    /// How many games were played.
    pub games: u64,
    /// Their mean score.
    pub score: f64,
    /// Their sample standard deviation, which takes two games.
    pub sd: Option<f64>,
}

/// One final game.
#[derive(Clone, Copy, Debug)]
pub struct GameRow<'a> {
    /// The values of the layout's `compare` columns.
    pub arm: &'a [Value],
    /// The method that found the settings, if one did.
    pub method: Option<&'a str>,
    /// Why the settings play the final.
    pub pick: Pick,
    /// The values of the layout's `tuned` columns.
    pub settings: &'a [Value],
    /// The game's seed.
    pub seed: u64,
    /// The values of the layout's `outcomes` columns.
    pub outcomes: &'a [Value],
}

/// One game of any phase. What does not apply to its phase is `None`.
#[derive(Clone, Copy, Debug)]
pub struct TrialRow<'a> {
    /// The values of the layout's `compare` columns.
    pub arm: &'a [Value],
    /// What the game was played for.
    pub phase: Phase,
    /// The method that asked for the game or found its settings.
    pub method: Option<&'a str>,
    /// The search's number within its arm and method.
    pub start: Option<u64>,
    /// The evaluation's number within the search.
    pub evaluation: Option<u64>,
    /// The round of the playoff.
    pub round: Option<u64>,
    /// The values of the layout's `tuned` columns.
    pub settings: &'a [Value],
    /// The game's seed.
    pub seed: u64,
    /// The values of the layout's `outcomes` columns.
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
    /// The table that it belongs in.
    const TABLE: Table;

    /// What the row holds in a column, unless it has no such column.
    fn cell(&self, field: Field) -> Option<Cell<'_>>;
}

/// A row of a study that may have [old games](crate::Layout::has_old_games).
pub struct Marked<R> {
    /// The rest of it.
    pub row: R,
    /// Whether a simulator that has since changed played any of its games.
    pub old_simulator: bool,
}

impl<R: Row> Row for Marked<R> {
    const TABLE: Table = R::TABLE;

    fn cell(&self, field: Field) -> Option<Cell<'_>> {
        match field {
            Field::OldSimulator => Some(Cell::Bool(self.old_simulator)),
            _ => self.row.cell(field),
        }
    }
}

/// A [`Value`] that is borrowed, and may be absent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    /// No value.
    Null,
    /// True or false.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// Any number.
    Real(f64),
    /// Text.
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

impl Row for HoldoutRow<'_> {
    const TABLE: Table = Table::Holdout;

    fn cell(&self, field: Field) -> Option<Cell<'_>> {
        Some(match field {
            Field::Compare(index) => self.arm.get(index)?.into(),
            Field::Method => Cell::Text(self.method),
            Field::Start => signed(self.start)?,
            Field::Seed => signed(self.seed)?,
            Field::StartHoldout => Cell::Real(self.start_holdout),
            Field::BestHoldout => Cell::Real(self.best_holdout),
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
