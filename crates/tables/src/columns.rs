//! The tables, and the name, type and place of every column.

use std::borrow::Cow;

use arrow_schema::{DataType, Schema};
use uphill_game::Kind;

use crate::{Column, Layout};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Table {
    Starts,
    Evaluations,
    Playoff,
    Games,
    /// Every game, which only a study of an outside program has.
    Trials,
}

/// A column, by what it holds. An index is a place in one of the [`Layout`]'s lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Compare(usize),
    Phase,
    Method,
    Pick,
    Start,
    Evaluation,
    Iteration,
    Round,
    Setting(usize),
    StartSetting(usize),
    BestSetting(usize),
    Seed,
    Iterations,
    Evaluations,
    Games,
    Score,
    Sd,
    StartScore,
    BestScore,
    StartHoldout,
    BestHoldout,
    Outcome(usize),
    Passed(usize),
}

impl Table {
    /// Those that every study has, and those that any may have.
    pub const ALL: [Self; 4] = [Self::Starts, Self::Evaluations, Self::Playoff, Self::Games];
    pub const POSSIBLE: [Self; 5] =
        [Self::Starts, Self::Evaluations, Self::Playoff, Self::Games, Self::Trials];

    pub const fn file_name(self) -> &'static str {
        match self {
            Self::Starts => "starts.parquet",
            Self::Evaluations => "evaluations.parquet",
            Self::Playoff => "playoff.parquet",
            Self::Games => "games.parquet",
            Self::Trials => "trials.parquet",
        }
    }

    /// The table's columns, from left to right.
    pub fn fields(self, layout: &Layout) -> Vec<Field> {
        use Field::*;
        let each = |columns: &[Column], field: fn(usize) -> Field| -> Vec<Field> {
            (0..columns.len()).map(field).collect()
        };
        let arm = each(&layout.compare, Compare);
        let settings = each(&layout.tuned, Setting);
        let played = vec![Seed, Games, Score, Sd];
        match self {
            Self::Starts => vec![
                arm,
                vec![Method, Start, Iterations, Evaluations, Games],
                each(&layout.tuned, StartSetting),
                each(&layout.tuned, BestSetting),
                vec![StartScore, BestScore, StartHoldout, BestHoldout],
            ],
            Self::Evaluations => {
                let passed = each(&layout.passed, Passed);
                vec![arm, vec![Method, Start, Evaluation, Iteration], settings, played, passed]
            }
            Self::Playoff => vec![arm, vec![Method, Start, Round], settings, played],
            Self::Trials => {
                let place = vec![Phase, Method, Start, Evaluation, Round];
                vec![arm, place, settings, vec![Seed], each(&layout.outcomes, Outcome)]
            }
            Self::Games => {
                vec![arm, vec![Method, Pick], settings, vec![Seed], each(&layout.outcomes, Outcome)]
            }
        }
        .concat()
    }

    pub(crate) fn schema(self, layout: &Layout) -> Schema {
        let describe = |field: Field| {
            let data_type = match field.kind(layout) {
                Kind::Bool => DataType::Boolean,
                Kind::Int => DataType::Int64,
                Kind::Real => DataType::Float64,
                Kind::Text => DataType::Utf8,
            };
            use Field::*;
            let nullable = match (self, field) {
                (_, Sd | Passed(_)) | (Self::Games | Self::Trials, Method) => true,
                (Self::Trials, Start | Evaluation | Round) => true,
                (_, Setting(_) | StartSetting(_) | BestSetting(_)) => layout.conditional,
                (_, Outcome(_)) => layout.nullable_outcomes,
                _ => false,
            };
            arrow_schema::Field::new(field.name(layout), data_type, nullable)
        };
        Schema::new(self.fields(layout).into_iter().map(describe).collect::<Vec<_>>())
    }
}

impl Field {
    pub fn name(self, layout: &Layout) -> Cow<'_, str> {
        Cow::Borrowed(match self {
            Self::Compare(index) => &layout.compare[index].name,
            Self::Setting(index) => &layout.tuned[index].name,
            Self::Outcome(index) => &layout.outcomes[index].name,
            Self::Passed(index) => &layout.passed[index].name,
            Self::StartSetting(index) => {
                return format!("start_{}", layout.tuned[index].name).into();
            }
            Self::BestSetting(index) => return format!("best_{}", layout.tuned[index].name).into(),
            Self::Phase => "phase",
            Self::Method => "method",
            Self::Pick => "pick",
            Self::Start => "start",
            Self::Evaluation => "evaluation",
            Self::Iteration => "iteration",
            Self::Round => "round",
            Self::Seed => "seed",
            Self::Iterations => "iterations",
            Self::Evaluations => "evaluations",
            Self::Games => "games",
            Self::Score => "score",
            Self::Sd => "sd",
            Self::StartScore => "start_score",
            Self::BestScore => "best_score",
            Self::StartHoldout => "start_holdout",
            Self::BestHoldout => "best_holdout",
        })
    }

    pub fn kind(self, layout: &Layout) -> Kind {
        use Field::*;
        match self {
            Compare(index) => layout.compare[index].kind,
            Setting(index) | StartSetting(index) | BestSetting(index) => layout.tuned[index].kind,
            Outcome(index) => layout.outcomes[index].kind,
            Passed(index) => layout.passed[index].kind,
            Phase | Method | Pick => Kind::Text,
            Start | Evaluation | Iteration | Round | Seed | Iterations | Evaluations | Games => {
                Kind::Int
            }
            Score | Sd | StartScore | BestScore | StartHoldout | BestHoldout => Kind::Real,
        }
    }

    /// The setting that gives this column its name, if one does.
    pub(crate) fn setting(self, layout: &Layout) -> Option<&Column> {
        match self {
            Self::Compare(index) => Some(&layout.compare[index]),
            Self::Setting(index) | Self::StartSetting(index) | Self::BestSetting(index) => {
                Some(&layout.tuned[index])
            }
            _ => None,
        }
    }
}
