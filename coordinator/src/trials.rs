//! Finds every game of an outside program's study, and the columns that their outcomes make.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use uphill_game::{FAILED, Kind, Schema, Value};
use uphill_search::{Point, SearchId};
use uphill_tables::{Column, Layout, Phase};

use crate::contest::Contest;
use crate::{Ledger, Result};

/// Outcomes past this many, by name, get no column.
const MOST_COLUMNS: usize = 1000;

/// Games at one point on consecutive seeds, and what they were played for.
pub struct Stint {
    pub phase: Phase,
    pub method: Option<usize>,
    pub start: Option<u64>,
    pub evaluation: Option<u64>,
    pub round: Option<u64>,
    pub point: Point,
    pub seeds: Range<u64>,
}

/// Visits an arm's games in the table's order. Games that several picks or entrants share come
/// once, under the first.
pub fn each_stint(
    ledger: &Ledger,
    arm: usize,
    mut visit: impl FnMut(Stint) -> Result<()>,
) -> Result<()> {
    let plan = &ledger.plan;
    let ids = || {
        let starts = move |method| {
            (0..plan.searches.starts).map(move |start| SearchId { arm, method, start })
        };
        (0..plan.searches.methods.len()).flat_map(starts)
    };
    let stint = |phase, method, start, point, seeds| Stint {
        phase,
        method,
        start,
        evaluation: None,
        round: None,
        point,
        seeds,
    };
    let mut is_searched = true;
    for id in ids() {
        is_searched &= ledger.finished(id)?.is_some();
    }
    let mut bouts = Vec::new();
    if is_searched {
        let mut contest = Contest::new(ledger, arm)?;
        bouts = contest.play_out(ledger)?;
        let finalists =
            if contest.field().is_empty() { contest.finalists(ledger)? } else { Vec::new() };
        let mut played = BTreeSet::new();
        for finalist in finalists.into_iter().filter(|it| played.insert(it.point.clone())) {
            visit(stint(Phase::Final, finalist.method, None, finalist.point, plan.final_seeds()))?;
        }
    }

    let mut played = BTreeSet::new();
    bouts.retain(|bout| played.insert((bout.round, bout.entrant.point.clone())));
    for phase in [Phase::Holdout, Phase::Playoff, Phase::Search] {
        if phase == Phase::Playoff {
            for bout in bouts.drain(..) {
                let (entrant, seeds) = (bout.entrant, bout.seed..bout.seed + bout.scores.count());
                let stint =
                    stint(phase, Some(entrant.method), Some(entrant.start), entrant.point, seeds);
                visit(Stint { round: Some(bout.round.into()), ..stint })?;
            }
            continue;
        }
        for id in ids() {
            let Some((key, _)) = ledger.finished(id)? else { continue };
            for index in 0..ledger.journal.piece_count(key)? {
                let runs =
                    ledger.journal.piece(key, index)?.into_iter().flat_map(|it| it.piece.runs);
                for run in runs.filter(|run| run.evaluation.is_some() == (phase == Phase::Search)) {
                    let seeds = run.seed..run.seed + run.scores.len() as u64;
                    let stint = stint(phase, Some(id.method), Some(id.start), run.point, seeds);
                    visit(Stint { evaluation: run.evaluation, ..stint })?;
                }
            }
        }
    }
    Ok(())
}

/// The outcomes that a study's games have, each with the narrowest kind that holds all its values.
/// So the columns do not depend on which reply came first.
pub struct Census<'a> {
    schema: &'a Schema,
    /// The schema's outcomes, and then the others.
    kinds: Vec<Option<Kind>>,
    others: BTreeMap<String, Kind>,
    failed: u64,
}

impl<'a> Census<'a> {
    pub fn take(ledger: &'a Ledger) -> Result<Self> {
        let (plan, schema) = (&ledger.plan, ledger.plan.game.schema());
        let kinds = vec![None; schema.outcomes.len()];
        let mut census = Self { schema, kinds, others: BTreeMap::new(), failed: 0 };
        let (flag, mut forfeit_kind) = (schema.outcome_index(FAILED).ok(), None);
        for arm in 0..plan.arms.len() {
            each_stint(ledger, arm, |stint| {
                for game in ledger.journal.games(&plan.settings(arm, &stint.point), stint.seeds) {
                    let mut game = game?;
                    if flag.is_some_and(|flag| game[flag] == Value::Bool(true)) {
                        // A forfeit at 0 leaves wins and losses as what they are.
                        let score =
                            std::mem::replace(&mut game[plan.objective.outcome], Value::Absent);
                        let fits = |kind: &Kind| score.convert(*kind).is_some();
                        forfeit_kind = forfeit_kind
                            .max([Kind::Bool, Kind::Int, Kind::Real].into_iter().find(fits));
                        census.failed += 1;
                    }
                    census.add(&game);
                }
                Ok(())
            })?;
        }
        let score = &mut census.kinds[plan.objective.outcome];
        *score = score.map(|kind| kind.max(forfeit_kind.unwrap_or(kind)));
        for name in plan.compared.iter().filter(|name| schema.outcome_index(name).is_err()) {
            census.others.entry(name.clone()).or_insert(Kind::Real);
        }
        Ok(census)
    }

    fn add(&mut self, game: &[Value]) {
        for (kind, value) in self.kinds.iter_mut().zip(game).filter(|it| *it.1 != Value::Absent) {
            *kind = (*kind).max(Some(value.kind()));
        }
        for (name, value) in self.schema.others(game) {
            match self.others.get_mut(name) {
                Some(kind) => *kind = value.kind().max(*kind),
                None => drop(self.others.insert(name.to_owned(), value.kind())),
            }
        }
        while self.others.len() > MOST_COLUMNS {
            self.others.pop_last();
        }
    }

    fn columns(&self) -> impl Iterator<Item = (&String, Kind)> {
        let own = self.schema.outcomes.iter().zip(&self.kinds);
        let own = own.map(|(outcome, kind)| (&outcome.name, kind.unwrap_or(outcome.kind)));
        own.chain(self.others.iter().map(|(name, kind)| (name, *kind)))
    }

    /// `compared` names the further outcomes to compare.
    pub fn complete(&self, mut layout: Layout, compared: &[String]) -> Layout {
        let columns: Vec<_> =
            self.columns().map(|(name, kind)| Column { name: name.clone(), kind }).collect();
        // The schema's come first, so they are found before any namesake in a reply.
        let place = |name: &String| columns.iter().position(|column| column.name == *name);
        layout.compared = compared.iter().filter_map(place).collect();
        if let Some(trials) = &mut layout.trials {
            trials.failed = self.failed;
        }
        layout.with_outcomes(&columns)
    }

    /// A game's value for each column.
    pub fn row(&self, game: &[Value]) -> Vec<Value> {
        let others: BTreeMap<_, _> = self.schema.others(game).collect();
        let own = game.iter().take(self.kinds.len()).map(Some);
        let values = own.chain(self.others.keys().map(|name| others.get(&**name).copied()));
        let cell = |(value, (_, kind)): (Option<&Value>, _)| value?.convert(kind);
        values.zip(self.columns()).map(|it| cell(it).unwrap_or(Value::Absent)).collect()
    }
}
