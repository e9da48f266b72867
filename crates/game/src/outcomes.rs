//! What a game reports, and what is kept of it.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::{Failure, FailureKind, Game, Kind, Schema, Value};

/// One thing that every game of a [`Schema`] reports.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// Its name in a study file and in the tables.
    pub name: String,
    /// A few words for `uphill games`.
    pub about: String,
    /// The kind of its values.
    pub kind: Kind,
    /// What it means to the statistics. A name alone means nothing to them.
    pub role: Role,
}

/// What an [`Outcome`] means to the statistics.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Something that was measured, which can be tuned or compared.
    Measure,
    /// The [name of the job's instance](crate::Job::instance_name), by which games are grouped.
    Instance,
    /// Whether the game's score is a [stand-in](crate::Game::stand_in).
    Failed,
}

impl Outcome {
    /// A [measure](Role::Measure).
    pub fn new(name: &str, about: &str, kind: Kind) -> Self {
        Self { name: name.into(), about: about.into(), kind, role: Role::Measure }
    }

    /// The column `instance`, with the role of that name.
    pub fn instance(about: &str, kind: Kind) -> Self {
        Self { role: Role::Instance, ..Self::new("instance", about, kind) }
    }

    /// The column `failed`, with the role of that name.
    pub fn failed() -> Self {
        let about = "Whether the score is a stand-in";
        Self { role: Role::Failed, ..Self::new("failed", about, Kind::Bool) }
    }
}

/// What one game reported.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outcomes {
    /// A value for each of the schema's outcomes, in its order.
    pub values: Vec<Value>,
    /// Those that the schema does not have, if the game's
    /// [outcomes are open](crate::Capabilities::open_outcomes).
    pub extra: BTreeMap<Arc<str>, Value>,
}

impl Outcomes {
    /// The values of a schema's outcomes, in its order.
    pub fn new(values: impl Into<Vec<Value>>) -> Self {
        Self { values: values.into(), extra: BTreeMap::new() }
    }

    /// Rejects them unless they are what the game declares.
    pub fn check(&self, game: &dyn Game) -> Result<(), Failure> {
        let bad = |why: String| Err(Failure::new(FailureKind::BadResult, why));
        let declared = &game.schema().outcomes;
        if declared.len() != self.values.len() {
            let (given, declared) = (self.values.len(), declared.len());
            return bad(format!("it gave {given} outcomes, and declares {declared}"));
        }
        let mut pairs = declared.iter().zip(&self.values);
        let misfit = pairs.find(|(it, value)| **value == Value::Absent || value.kind() != it.kind);
        if misfit.is_none() && self.extra.is_empty() || game.capabilities().open_outcomes {
            return Ok(());
        }
        bad(match misfit {
            Some((Outcome { name, kind, .. }, value)) => {
                format!("it gave {value:?} for `{name}`, which it declares as {kind:?}")
            }
            None => "it gave outcomes that it does not declare".to_owned(),
        })
    }

    /// The outcome with this name, unless the game gave none.
    pub fn get(&self, schema: &Schema, name: &str) -> Option<&Value> {
        self.iter(schema).find(|(found, _)| *found == name).map(|(_, value)| value)
    }

    /// Each outcome that the game gave, with its name: the schema's, and then the extra ones.
    pub fn iter<'a, 's: 'n, 'n>(
        &'a self,
        schema: &'s Schema,
    ) -> impl Iterator<Item = (&'n str, &'a Value)>
    where
        'a: 'n,
    {
        let declared = schema.outcomes.iter().map(|outcome| &*outcome.name).zip(&self.values);
        let extra = self.extra.iter().map(|(name, value)| (&**name, value));
        declared.chain(extra).filter(|(_, value)| **value != Value::Absent)
    }
}

impl FromIterator<Value> for Outcomes {
    fn from_iter<I: IntoIterator<Item = Value>>(values: I) -> Self {
        Self::new(Vec::from_iter(values))
    }
}

/// What is known of one game that has been played.
#[derive(Clone, Debug, PartialEq)]
pub struct Observation {
    /// The outcome that the study tunes.
    pub score: f64,
    /// All its outcomes, if they were kept. A search keeps them only for a method that asks, since
    /// millions of quick games would fill a disk.
    pub outcomes: Option<Arc<Outcomes>>,
}

impl Observation {
    /// Whether `replayed`, the same game played again, came out the same in all that is known here.
    pub fn agrees_with(&self, replayed: &Self) -> bool {
        if self.score != replayed.score {
            return false;
        }
        let (Some(known), Some(replayed)) = (&self.outcomes, &replayed.outcomes) else {
            return true;
        };
        // A game may have gained an outcome since.
        let mut pairs = known.values.iter().zip(&replayed.values);
        known.extra == replayed.extra && pairs.all(|(was, is)| was == is || *was == Value::Absent)
    }
}

/// A game of which only the score is known.
impl From<f64> for Observation {
    fn from(score: f64) -> Self {
        Self { score, outcomes: None }
    }
}
