//! The columns of a game whose outcomes are whatever it reports.

use std::collections::BTreeMap;
use std::sync::Arc;

use uphill_game::{Kind, Outcomes, Value};
use uphill_study::Plan;
use uphill_tables::{Column, Layout};

/// Extra outcomes past this many, by name, get no column.
const MOST_COLUMNS: usize = 1000;

/// The outcomes that a study's games have, each with the narrowest kind that holds all its values.
/// So the columns do not depend on which game came first.
pub struct OutcomeColumns<'a> {
    plan: &'a Plan,
    /// Of the schema's outcomes, as far as a game has given them.
    kinds: Vec<Option<Kind>>,
    extra: BTreeMap<Arc<str>, Kind>,
    /// The narrowest that holds the scores of the stand-ins.
    stand_in_kind: Kind,
}

impl<'a> OutcomeColumns<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let kinds = vec![None; plan.game.schema().outcomes.len()];
        Self { plan, kinds, extra: BTreeMap::new(), stand_in_kind: Kind::Bool }
    }

    pub fn add(&mut self, game: &Outcomes, is_stand_in: bool) {
        for (place, value) in game.values.iter().enumerate() {
            if is_stand_in && place == self.plan.objective.outcome {
                // A stand-in of 0 leaves wins and losses as what they are.
                let fits = |kind: &Kind| value.convert(*kind).is_some();
                let kind = [Kind::Bool, Kind::Int].into_iter().find(fits).unwrap_or(Kind::Real);
                self.stand_in_kind = self.stand_in_kind.max(kind);
            } else if *value != Value::Absent {
                self.kinds[place] = self.kinds[place].max(Some(value.kind()));
            }
        }
        for (name, value) in &game.extra {
            let kind = self.extra.entry(Arc::clone(name)).or_insert(Kind::Bool);
            *kind = value.kind().max(*kind);
        }
        while self.extra.len() > MOST_COLUMNS {
            self.extra.pop_last();
        }
    }

    /// Settles the columns once every game has been added, and puts them in `layout`.
    pub fn finish(&mut self, mut layout: Layout) -> Layout {
        if let Some(kind) = &mut self.kinds[self.plan.objective.outcome] {
            *kind = self.stand_in_kind.max(*kind);
        }
        let (schema, compared) = (self.plan.game.schema(), &self.plan.validation.outcomes);
        for name in compared.iter().filter(|name| schema.outcome_index(name).is_err()) {
            self.extra.entry(name.as_str().into()).or_insert(Kind::Real);
        }
        let columns: Vec<_> =
            self.columns().map(|(name, kind)| Column { name: name.to_owned(), kind }).collect();
        // The schema's come first, so they are found before any namesake in a reply.
        let place = |name: &String| columns.iter().position(|column| column.name == *name);
        layout.compared = compared.iter().filter_map(place).collect();
        layout.with_outcomes(&columns)
    }

    /// A game's value for each column.
    pub fn row(&self, game: &Outcomes) -> Vec<Value> {
        let values =
            game.values.iter().map(Some).chain(self.extra.keys().map(|it| game.extra.get(it)));
        let cell = |(value, (_, kind)): (Option<&Value>, _)| value?.convert(kind);
        values.zip(self.columns()).map(|it| cell(it).unwrap_or(Value::Absent)).collect()
    }

    fn columns(&self) -> impl Iterator<Item = (&str, Kind)> {
        let declared = self.plan.game.schema().outcomes.iter().zip(&self.kinds);
        let declared =
            declared.map(|(outcome, kind)| (&*outcome.name, kind.unwrap_or(outcome.kind)));
        declared.chain(self.extra.iter().map(|(name, kind)| (&**name, *kind)))
    }
}
