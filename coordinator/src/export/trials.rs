//! Finds every game of an arm, for a study whose games are all stored singly.

use std::collections::BTreeSet;
use std::ops::Range;

use uphill_game::Phase;
use uphill_search::Point;

use crate::validation::Validated;
use crate::{Result, StudyStore};

/// Games at one point on consecutive seeds, and what they were played for.
pub struct GameRange {
    pub phase: Phase,
    pub method: Option<usize>,
    pub start: Option<u64>,
    pub evaluation: Option<u64>,
    pub round: Option<u64>,
    pub point: Point,
    pub seeds: Range<u64>,
}

type Visit<'a> = &'a mut dyn FnMut(GameRange) -> Result<()>;

/// Visits an arm's games in the table's order, which is that of the phases' names. Games that
/// several picks or entrants share come once, under the first.
pub fn each_range(
    store: &StudyStore,
    arm: usize,
    validated: &Validated,
    visit: Visit,
) -> Result<()> {
    let mut seen = BTreeSet::new();
    for finalist in validated.finalists.iter().filter(|it| seen.insert(&it.point)) {
        each_stored(
            store,
            arm,
            visit,
            GameRange {
                phase: Phase::Final,
                method: finalist.method,
                start: None,
                evaluation: None,
                round: None,
                point: finalist.point.clone(),
                seeds: store.plan.final_seeds(),
            },
        )?;
    }
    each_of_searches(store, arm, Phase::Holdout, visit)?;
    let mut seen = BTreeSet::new();
    for result in validated.playoff.iter().filter(|it| seen.insert((it.round, &it.entrant.point))) {
        visit(GameRange {
            phase: Phase::Playoff,
            method: Some(result.entrant.method),
            start: Some(result.entrant.start),
            evaluation: None,
            round: Some(result.round.into()),
            point: result.entrant.point.clone(),
            seeds: result.seeds.clone(),
        })?;
    }
    if let Some((playoff, seeds)) = &validated.undecided {
        for entrant in playoff.field().iter().filter(|it| seen.insert((playoff.round(), &it.point)))
        {
            each_stored(
                store,
                arm,
                visit,
                GameRange {
                    phase: Phase::Playoff,
                    method: Some(entrant.method),
                    start: Some(entrant.start),
                    evaluation: None,
                    round: Some(playoff.round().into()),
                    point: entrant.point.clone(),
                    seeds: seeds.clone(),
                },
            )?;
        }
    }
    each_of_searches(store, arm, Phase::Search, visit)
}

/// Visits those of some games that have been played, in a round that may be under way.
fn each_stored(store: &StudyStore, arm: usize, visit: Visit, range: GameRange) -> Result<()> {
    let settings = store.plan.design.settings(arm, &range.point);
    for seeds in store.stored_among(&settings, range.seeds.clone())? {
        visit(GameRange { seeds, point: range.point.clone(), ..range })?;
    }
    Ok(())
}

fn each_of_searches(store: &StudyStore, arm: usize, phase: Phase, visit: Visit) -> Result<()> {
    for id in store.plan.search_ids(arm) {
        for run in store.runs(id)? {
            let run = run?;
            if run.evaluation.is_some() == (phase == Phase::Search) {
                visit(GameRange {
                    phase,
                    method: Some(id.method),
                    start: Some(id.start),
                    evaluation: run.evaluation,
                    round: None,
                    seeds: run.seeds(),
                    point: run.point,
                })?;
            }
        }
    }
    Ok(())
}
