//! Converts between the messages and the types that the other crates work with.

use std::sync::Arc;

use uphill_game::{Outcomes, Settings, Value};
use uphill_search::{Piece, Run, Summary};

use crate::wire;
use crate::wire::value::Kind;

/// A message that decodes, but makes no sense.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("malformed message: {0}")]
pub struct Malformed(pub &'static str);

impl From<&[Value]> for wire::Row {
    fn from(values: &[Value]) -> Self {
        let kind = |value: &Value| match value {
            Value::Bool(flag) => Kind::Bool(*flag),
            Value::Int(int) => Kind::Int(*int),
            Value::Real(real) => Kind::Real(*real),
            Value::Text(text) => Kind::Text(text.to_string()),
            Value::Absent => Kind::Absent(true),
        };
        Self {
            values: values.iter().map(|value| wire::Value { kind: Some(kind(value)) }).collect(),
        }
    }
}

impl wire::Row {
    pub fn into_values<T: FromIterator<Value>>(self) -> Result<T, Malformed> {
        let value = |value: wire::Value| match value.kind.ok_or(Malformed("an empty value"))? {
            Kind::Bool(flag) => Ok(Value::Bool(flag)),
            Kind::Int(int) => Ok(Value::Int(int)),
            Kind::Real(real) => Ok(Value::Real(real)),
            Kind::Text(text) => Ok(Value::Text(text.into())),
            Kind::Absent(_) => Ok(Value::Absent),
        };
        self.values.into_iter().map(value).collect()
    }
}

fn values<T: FromIterator<Value>>(row: Option<wire::Row>) -> Result<T, Malformed> {
    row.ok_or(Malformed("no settings"))?.into_values()
}

impl wire::Game {
    pub fn new(settings: &[Value], seed: u64) -> Self {
        Self { settings: Some(settings.into()), seed }
    }

    /// Its settings and its seed.
    pub fn into_parts(self) -> Result<(Arc<Settings>, u64), Malformed> {
        Ok((Arc::new(values(self.settings)?), self.seed))
    }
}

impl From<&[Outcomes]> for wire::Batch {
    fn from(games: &[Outcomes]) -> Self {
        Self { games: games.iter().map(|outcomes| outcomes.as_slice().into()).collect() }
    }
}

impl TryFrom<wire::Batch> for Vec<Outcomes> {
    type Error = Malformed;

    fn try_from(batch: wire::Batch) -> Result<Self, Malformed> {
        batch.games.into_iter().map(wire::Row::into_values).collect()
    }
}

impl From<&Piece> for wire::Piece {
    fn from(piece: &Piece) -> Self {
        let run = |run: &Run| wire::Run {
            evaluation: run.evaluation,
            iteration: run.iteration,
            point: Some((*run.point).into()),
            seed: run.seed,
            scores: run.scores.clone(),
        };
        Self {
            index: piece.index,
            runs: piece.runs.iter().map(run).collect(),
            summary: piece.summary.as_ref().map(Into::into),
        }
    }
}

impl TryFrom<wire::Piece> for Piece {
    type Error = Malformed;

    fn try_from(piece: wire::Piece) -> Result<Self, Malformed> {
        let run = |wire::Run { evaluation, iteration, point, seed, scores }| {
            Ok(Run { evaluation, iteration, point: values(point)?, seed, scores })
        };
        Ok(Self {
            index: piece.index,
            runs: piece.runs.into_iter().map(run).collect::<Result<_, _>>()?,
            summary: piece.summary.map(TryInto::try_into).transpose()?,
        })
    }
}

impl From<&Summary> for wire::Summary {
    fn from(summary: &Summary) -> Self {
        Self {
            iterations: summary.iterations,
            evaluations: summary.evaluations,
            games: summary.games,
            start: Some((*summary.start).into()),
            best: Some((*summary.best).into()),
            start_score: summary.start_score,
            best_score: summary.best_score,
            start_holdout: summary.start_holdout,
            best_holdout: summary.best_holdout,
        }
    }
}

impl TryFrom<wire::Summary> for Summary {
    type Error = Malformed;

    fn try_from(summary: wire::Summary) -> Result<Self, Malformed> {
        Ok(Self {
            iterations: summary.iterations,
            evaluations: summary.evaluations,
            games: summary.games,
            start: values(summary.start)?,
            best: values(summary.best)?,
            start_score: summary.start_score,
            best_score: summary.best_score,
            start_holdout: summary.start_holdout,
            best_holdout: summary.best_holdout,
        })
    }
}

impl From<uphill_search::SearchId> for wire::SearchId {
    fn from(id: uphill_search::SearchId) -> Self {
        Self { arm: id.arm as u32, method: id.method as u32, start: id.start }
    }
}

impl From<wire::SearchId> for uphill_search::SearchId {
    fn from(id: wire::SearchId) -> Self {
        Self { arm: id.arm as usize, method: id.method as usize, start: id.start }
    }
}
