//! Converts between the messages and the types that the other crates work with.

use std::sync::Arc;

use uphill_game::{
    Failure, FailureKind, Fingerprint, Observation, Outcomes, Schema, Settings, Value,
};
use uphill_search::{Piece, Point, Run, SearchSummary, Versions};

use crate::wire;
use crate::wire::value::Kind;

/// A message that decodes, but makes no sense.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("malformed message: {0}")]
pub struct Malformed(pub &'static str);

impl From<&Value> for wire::Value {
    #[inline]
    fn from(value: &Value) -> Self {
        let kind = match value {
            Value::Bool(flag) => Kind::Bool(*flag),
            Value::Int(int) => Kind::Int(*int),
            Value::Real(real) => Kind::Real(*real),
            Value::Text(text) => Kind::Text(text.to_string()),
            Value::Absent => Kind::Absent(true),
        };
        Self { kind: Some(kind) }
    }
}

impl TryFrom<wire::Value> for Value {
    type Error = Malformed;

    #[inline]
    fn try_from(value: wire::Value) -> Result<Self, Malformed> {
        Ok(match value.kind.ok_or(Malformed("an empty value"))? {
            Kind::Bool(flag) => Self::Bool(flag),
            Kind::Int(int) => Self::Int(int),
            Kind::Real(real) => Self::Real(real),
            Kind::Text(text) => Self::Text(text.into()),
            Kind::Absent(_) => Self::Absent,
        })
    }
}

impl wire::NamedValue {
    /// A value with its name.
    pub fn new(name: &str, value: &Value) -> Self {
        Self { name: name.to_owned(), value: Some(value.into()) }
    }

    /// Its name and its value.
    pub fn into_parts(self) -> Result<(Arc<str>, Value), Malformed> {
        Ok((self.name.into(), self.value.unwrap_or_default().try_into()?))
    }
}

impl From<&[Value]> for wire::Row {
    fn from(values: &[Value]) -> Self {
        Self { values: values.iter().map(Into::into).collect() }
    }
}

fn values<T: FromIterator<Value>>(row: Option<wire::Row>) -> Result<T, Malformed> {
    row.ok_or(Malformed("no settings"))?.values.into_iter().map(Value::try_from).collect()
}

impl wire::Game {
    /// The game with these settings and this seed.
    pub fn new(settings: &[Value], seed: u64) -> Self {
        Self { settings: Some(settings.into()), seed }
    }

    /// Its settings, which must be those of `schema`, and its seed.
    pub fn into_parts(self, schema: &Schema) -> Result<(Settings, u64), Malformed> {
        let settings = Settings::from_values(Arc::clone(&schema.settings), values(self.settings)?);
        Ok((settings.ok_or(Malformed("the settings of another game"))?, self.seed))
    }
}

impl From<&Outcomes> for wire::Outcomes {
    fn from(outcomes: &Outcomes) -> Self {
        let extra = outcomes.extra.iter().map(|(name, value)| wire::NamedValue::new(name, value));
        Self { values: outcomes.values.iter().map(Into::into).collect(), extra: extra.collect() }
    }
}

impl TryFrom<wire::Outcomes> for Outcomes {
    type Error = Malformed;

    fn try_from(outcomes: wire::Outcomes) -> Result<Self, Malformed> {
        let values: Result<Vec<_>, _> = outcomes.values.into_iter().map(Value::try_from).collect();
        let mut decoded = Self::new(values?);
        for extra in outcomes.extra {
            let (name, value) = extra.into_parts()?;
            decoded.extra.insert(name, value);
        }
        Ok(decoded)
    }
}

impl From<&[Outcomes]> for wire::Batch {
    fn from(games: &[Outcomes]) -> Self {
        Self { games: games.iter().map(Into::into).collect() }
    }
}

impl TryFrom<wire::Batch> for Vec<Outcomes> {
    type Error = Malformed;

    fn try_from(batch: wire::Batch) -> Result<Self, Malformed> {
        batch.games.into_iter().map(Outcomes::try_from).collect()
    }
}

impl From<FailureKind> for wire::FailureKind {
    fn from(kind: FailureKind) -> Self {
        match kind {
            FailureKind::Crash => Self::Crash,
            FailureKind::Timeout => Self::Timeout,
            FailureKind::BadResult => Self::BadResult,
            FailureKind::BadSettings => Self::BadSettings,
            FailureKind::Setup => Self::Setup,
        }
    }
}

impl From<&wire::Failure> for Failure {
    fn from(failure: &wire::Failure) -> Self {
        let kind = match failure.kind() {
            wire::FailureKind::Crash => FailureKind::Crash,
            wire::FailureKind::Timeout => FailureKind::Timeout,
            wire::FailureKind::BadResult => FailureKind::BadResult,
            wire::FailureKind::BadSettings => FailureKind::BadSettings,
            wire::FailureKind::Setup => FailureKind::Setup,
        };
        Self::new(kind, &failure.message)
    }
}

impl From<Fingerprint> for wire::Fingerprint {
    fn from(Fingerprint { name, digest, may_be_output }: Fingerprint) -> Self {
        Self { name, digest, may_be_output }
    }
}

impl From<wire::Fingerprint> for Fingerprint {
    fn from(wire::Fingerprint { name, digest, may_be_output }: wire::Fingerprint) -> Self {
        Self { name, digest, may_be_output }
    }
}

impl From<&Run> for wire::Run {
    fn from(run: &Run) -> Self {
        let outcomes = run.observations.iter().filter_map(|it| it.outcomes.as_deref());
        Self {
            evaluation: run.evaluation,
            iteration: run.iteration,
            point: Some((*run.point).into()),
            seed: run.seed,
            scores: run.scores().collect(),
            outcomes: outcomes.map(Into::into).collect(),
        }
    }
}

impl TryFrom<wire::Run> for Run {
    type Error = Malformed;

    fn try_from(run: wire::Run) -> Result<Self, Malformed> {
        let wire::Run { evaluation, iteration, point, seed, scores, outcomes } = run;
        if !outcomes.is_empty() && outcomes.len() != scores.len() {
            return Err(Malformed("outcomes for only some games"));
        }
        let mut observations: Vec<_> = scores.into_iter().map(Observation::from).collect();
        for (observation, outcomes) in observations.iter_mut().zip(outcomes) {
            observation.outcomes = Some(Arc::new(outcomes.try_into()?));
        }
        Ok(Self { evaluation, iteration, point: values(point)?, seed, observations })
    }
}

impl From<&Piece> for wire::Piece {
    fn from(piece: &Piece) -> Self {
        Self {
            index: piece.index,
            runs: piece.runs.iter().map(Into::into).collect(),
            summary: piece.summary.as_ref().map(Into::into),
            best: None,
        }
    }
}

impl TryFrom<wire::Piece> for Piece {
    type Error = Malformed;

    fn try_from(piece: wire::Piece) -> Result<Self, Malformed> {
        Ok(Self {
            index: piece.index,
            runs: piece.runs.into_iter().map(Run::try_from).collect::<Result<_, _>>()?,
            summary: piece.summary.map(TryInto::try_into).transpose()?,
        })
    }
}

impl From<(Point, f64)> for wire::Recommendation {
    fn from((point, score): (Point, f64)) -> Self {
        Self { point: Some((*point).into()), score }
    }
}

impl TryFrom<wire::Recommendation> for (Point, f64) {
    type Error = Malformed;

    fn try_from(best: wire::Recommendation) -> Result<Self, Malformed> {
        Ok((values(best.point)?, best.score))
    }
}

impl From<&SearchSummary> for wire::Summary {
    fn from(summary: &SearchSummary) -> Self {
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

impl TryFrom<wire::Summary> for SearchSummary {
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

impl From<Versions> for wire::Versions {
    fn from(Versions { game, rules, seeds, methods }: Versions) -> Self {
        Self { game, rules, seeds, methods: methods.into_iter().collect() }
    }
}

impl From<wire::Versions> for Versions {
    fn from(wire::Versions { game, rules, seeds, methods }: wire::Versions) -> Self {
        Self { game, rules, seeds, methods: methods.into_iter().collect() }
    }
}
