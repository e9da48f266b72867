//! The tables, and the name, type and place of every column.

use std::borrow::Cow;

use arrow_schema::{DataType, Schema};
use uphill_game::Kind;

use crate::{Column, Layout};

/// One of a study's Parquet files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Table {
    /// A row for each search.
    Starts,
    /// A row for each evaluation in a search.
    Evaluations,
    /// A row for each entrant in each round of a playoff.
    Playoff,
    /// A row for each final game.
    Games,
    /// A row for each search and held-out game, if the layout [has them](Layout::has_holdout).
    Holdout,
    /// A row for each game of any phase, if the layout [has trials](Layout::has_trials).
    Trials,
}

/// A column, by what it holds. An index is a place in one of the [`Layout`]'s lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// One of the settings whose values make the arm.
    Compare(usize),
    /// What a game was played for.
    Phase,
    /// The search method's name.
    Method,
    /// Why some settings play the final.
    Pick,
    /// A search's number within its arm and method.
    Start,
    /// An evaluation's number within its search.
    Evaluation,
    /// The method's iteration or generation that an evaluation belongs to.
    Iteration,
    /// The round of a playoff.
    Round,
    /// A tuned setting, as it was played.
    Setting(usize),
    /// A tuned setting, where a search began.
    StartSetting(usize),
    /// A tuned setting, in a search's result.
    BestSetting(usize),
    /// A game's seed, or the first of a row's consecutive seeds.
    Seed,
    /// How many iterations a search made.
    Iterations,
    /// How many evaluations a search made.
    Evaluations,
    /// How many games a row stands for, without any held-out ones.
    Games,
    /// The mean score of a row's games.
    Score,
    /// Their sample standard deviation, which is null for one game.
    Sd,
    /// The score that a search saw for its start.
    StartScore,
    /// The score that a search saw for its result, which is partly luck.
    BestScore,
    /// The score of a search's start on held-out games.
    StartHoldout,
    /// The score of a search's result on held-out games.
    BestHoldout,
    /// One of a game's outcomes.
    Outcome(usize),
    /// One of the other columns of the user's table.
    Passed(usize),
    /// Whether a simulator that has since changed played any of a row's games.
    OldSimulator,
}

impl Table {
    /// The tables that every study has.
    pub const ALL: [Self; 4] = [Self::Starts, Self::Evaluations, Self::Playoff, Self::Games];
    /// The tables that a study may have.
    pub const POSSIBLE: [Self; 6] =
        [Self::Starts, Self::Evaluations, Self::Playoff, Self::Games, Self::Holdout, Self::Trials];

    /// Its name in a study's folder.
    pub const fn file_name(self) -> &'static str {
        match self {
            Self::Starts => "starts.parquet",
            Self::Evaluations => "evaluations.parquet",
            Self::Playoff => "playoff.parquet",
            Self::Games => "games.parquet",
            Self::Holdout => "holdout.parquet",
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
        let mut fields = match self {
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
            Self::Holdout => vec![arm, vec![Method, Start, Seed, StartHoldout, BestHoldout]],
            Self::Trials => {
                let place = vec![Phase, Method, Start, Evaluation, Round];
                vec![arm, place, settings, vec![Seed], each(&layout.outcomes, Outcome)]
            }
            Self::Games => {
                vec![arm, vec![Method, Pick], settings, vec![Seed], each(&layout.outcomes, Outcome)]
            }
        }
        .concat();
        if layout.has_old_games && self != Self::Starts {
            fields.push(OldSimulator);
        }
        fields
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
    /// The column's heading.
    pub fn name(self, layout: &Layout) -> Cow<'_, str> {
        let tuned = |index: usize| layout.heading(&layout.tuned[index].name);
        Cow::Borrowed(match self {
            Self::Compare(index) => layout.heading(&layout.compare[index].name),
            Self::Setting(index) => tuned(index),
            Self::Outcome(index) => &layout.outcomes[index].name,
            Self::Passed(index) => &layout.passed[index].name,
            Self::StartSetting(index) => return format!("start_{}", tuned(index)).into(),
            Self::BestSetting(index) => return format!("best_{}", tuned(index)).into(),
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
            Self::OldSimulator => "old_simulator",
        })
    }

    /// The type of the column's values.
    pub fn kind(self, layout: &Layout) -> Kind {
        use Field::*;
        match self {
            Compare(index) => layout.compare[index].kind,
            Setting(index) | StartSetting(index) | BestSetting(index) => layout.tuned[index].kind,
            Outcome(index) => layout.outcomes[index].kind,
            Passed(index) => layout.passed[index].kind,
            OldSimulator => Kind::Bool,
            Phase | Method | Pick => Kind::Text,
            Start | Evaluation | Iteration | Round | Seed | Iterations | Evaluations | Games => {
                Kind::Int
            }
            Score | Sd | StartScore | BestScore | StartHoldout | BestHoldout => Kind::Real,
        }
    }

    /// Whether its text spells values of several kinds.
    pub(crate) fn is_mixed(self, layout: &Layout) -> bool {
        let setting = match self {
            Self::Compare(index) => &layout.compare[index],
            Self::Setting(index) | Self::StartSetting(index) | Self::BestSetting(index) => {
                &layout.tuned[index]
            }
            _ => return false,
        };
        layout.mixed.contains(&setting.name)
    }
}
