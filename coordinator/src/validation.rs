//! One arm's validation, as a machine of rounds: those of its playoff, and then its final.
//!
//! Nothing of it is stored but the games. The schedule steps through the rounds as their games come
//! in, and the tables are written by stepping through them again.

use std::collections::BTreeSet;
use std::ops::Range;

use uphill_game::{Phase, Role};
use uphill_search::{Moments, Playoff, Point, RealScores};
use uphill_store::{Ranking, Result};
use uphill_tables::Pick;

use crate::StudyStore;

/// A search's result in a playoff.
#[derive(Clone, Debug)]
pub struct Entrant {
    pub method: usize,
    pub start: u64,
    pub point: Point,
}

/// Some settings that play the final, and why.
#[derive(Clone, Debug)]
pub struct Finalist {
    pub method: Option<usize>,
    pub pick: Pick,
    pub point: Point,
}

/// Games that must all be played before the next round is known.
pub struct Round {
    pub phase: Phase,
    /// No two are alike, and each plays all the seeds.
    pub points: Vec<Point>,
    pub seeds: Range<u64>,
}

/// One entrant's games in one round of a playoff.
pub struct RoundResult {
    pub entrant: Entrant,
    pub round: u32,
    pub seeds: Range<u64>,
    pub scores: Moments,
}

pub struct Validation {
    arm: usize,
    stage: Stage,
}

enum Stage {
    Playoff(Playoff<Entrant>),
    Final(Vec<Finalist>),
}

/// As much of an arm's validation as the journal decides, in the tables' order.
#[derive(Default)]
pub struct Validated {
    pub playoff: Vec<RoundResult>,
    /// The playoff's round whose games are not all there, if there is one.
    pub undecided: Option<(Playoff<Entrant>, Range<u64>)>,
    /// None until the playoff is decided. Their games may not all have been played.
    pub finalists: Vec<Finalist>,
}

impl Validation {
    /// All the arm's searches must have finished.
    pub fn new(store: &StudyStore, arm: usize) -> Result<Self> {
        let (plan, direction) = (&store.plan, store.plan.objective.direction);
        let places = Playoff::<Entrant>::most_entrants(plan.validation.final_games);
        // A search in which every game failed had no real score to judge its stand-ins by.
        let has_stand_ins = plan.game.schema().outcome_with(Role::Failed).is_some();
        let candidates = if has_stand_ins { plan.searches.starts } else { places };
        let mut ranked = Vec::new();
        for method in 0..plan.searches.methods.len() {
            let series = store.series(arm, method);
            let best = store.journal.best_searches(
                series,
                plan.searches.starts,
                Ranking::Holdout,
                direction,
                candidates,
            )?;
            for (start, summary) in best {
                let only_fails = has_stand_ins && only_fails(store, arm, &summary.best)?;
                let entrant = Entrant { method, start, point: summary.best };
                ranked.push((only_fails, summary.best_holdout, entrant));
            }
        }
        ranked.sort_by(|a, b| a.0.cmp(&b.0).then(direction.best_first(a.1, b.1)));
        let mut field: Vec<_> = ranked.into_iter().take(places as usize).map(|it| it.2).collect();
        field.sort_by_key(|entrant| (entrant.method, entrant.start));
        let playoff = Playoff::new(field, plan.validation.final_games, direction);
        let mut validation = Self { arm, stage: Stage::Playoff(playoff) };
        validation.end_playoff_if_decided(store)?;
        Ok(validation)
    }

    /// Steps through every round whose games are all there. It gives nothing while some of the
    /// arm's searches are unfinished.
    pub fn replay(store: &StudyStore, arm: usize) -> Result<Validated> {
        let mut validated = Validated::default();
        for id in store.plan.search_ids(arm) {
            if store.finished(id)?.is_none() {
                return Ok(validated);
            }
        }
        let mut validation = Self::new(store, arm)?;
        while let Some(results) = validation.advance(store)? {
            validated.playoff.extend(results);
        }
        validated.playoff.sort_by_key(|it| (it.entrant.method, it.entrant.start, it.round));
        let seeds = validation.round(store).seeds;
        match validation.stage {
            Stage::Playoff(playoff) => validated.undecided = Some((playoff, seeds)),
            Stage::Final(finalists) => validated.finalists = finalists,
        }
        Ok(validated)
    }

    /// The round that is to be played now.
    pub fn round(&self, store: &StudyStore) -> Round {
        let plan = &store.plan;
        let (phase, points, seeds): (_, BTreeSet<_>, _) = match &self.stage {
            Stage::Playoff(playoff) => {
                let first = plan.seeds.playoff(&plan.design.arms[self.arm].key, playoff.round());
                let points = playoff.field().iter().map(|entrant| entrant.point.clone());
                (Phase::Playoff, points.collect(), first..first + playoff.games())
            }
            Stage::Final(finalists) => {
                let points = finalists.iter().map(|finalist| finalist.point.clone());
                (Phase::Final, points.collect(), plan.final_seeds())
            }
        };
        Round { phase, points: Vec::from_iter(points), seeds }
    }

    /// Moves on to the next round, unless this is the last or some of its games are missing.
    pub fn advance(&mut self, store: &StudyStore) -> Result<Option<Vec<RoundResult>>> {
        let seeds = self.round(store).seeds;
        let Stage::Playoff(playoff) = &mut self.stage else { return Ok(None) };
        let (mut results, mut stand_ins) = (Vec::new(), Vec::new());
        let mut real = RealScores::new(store.plan.objective.direction);
        for entrant in playoff.field().iter().cloned() {
            let settings = store.plan.design.settings(self.arm, &entrant.point);
            let (mut scores, mut played) = (Moments::default(), 0);
            for game in store.scored_games(&settings, seeds.clone()) {
                let (score, outcomes) = game?;
                played += 1;
                if store.plan.is_stand_in(&outcomes) {
                    stand_ins.push((results.len(), score));
                } else {
                    scores.add(score);
                    real.extend([score]);
                }
            }
            if played < playoff.games() {
                return Ok(None);
            }
            results.push(RoundResult {
                entrant,
                round: playoff.round(),
                seeds: seeds.clone(),
                scores,
            });
        }
        for (place, stand_in) in stand_ins {
            results[place].scores.add(real.counted(stand_in));
        }
        playoff.advance(&results.iter().map(|it| it.scores.mean()).collect::<Vec<_>>());
        self.end_playoff_if_decided(store)?;
        Ok(Some(results))
    }

    fn end_playoff_if_decided(&mut self, store: &StudyStore) -> Result<()> {
        if let Stage::Playoff(playoff) = &self.stage
            && playoff.field().len() <= 1
        {
            self.stage = Stage::Final(finalists(store, self.arm, playoff.winner())?);
        }
        Ok(())
    }
}

/// Whether these settings have failed in every held-out game.
fn only_fails(store: &StudyStore, arm: usize, point: &Point) -> Result<bool> {
    let (plan, mut failed) = (&store.plan, 0);
    for game in store.journal.games(&plan.design.settings(arm, point), plan.holdout_seeds()) {
        failed += u64::from(plan.is_stand_in(&game?));
    }
    Ok(failed == plan.validation.holdout_games)
}

/// With nothing tuned there is no `winner`, and the arm is its own champion.
fn finalists(store: &StudyStore, arm: usize, winner: Option<&Entrant>) -> Result<Vec<Finalist>> {
    let (plan, direction) = (&store.plan, store.plan.objective.direction);
    let mut finalists = vec![Finalist {
        method: winner.map(|winner| winner.method),
        pick: Pick::Champion,
        point: winner.map(|winner| winner.point.clone()).unwrap_or_default(),
    }];
    if let Some(point) = plan.design.baseline_of(arm) {
        finalists.push(Finalist { method: None, pick: Pick::Baseline, point });
    }
    for method in 0..plan.searches.methods.len() {
        let series = store.series(arm, method);
        for (_, summary) in store.journal.best_searches(
            series,
            plan.searches.starts,
            Ranking::SearchScore,
            direction,
            1,
        )? {
            finalists.push(Finalist {
                method: Some(method),
                pick: Pick::TopScore,
                point: summary.best,
            });
        }
    }
    finalists.sort_by_key(|finalist| (finalist.method, finalist.pick));
    Ok(finalists)
}
