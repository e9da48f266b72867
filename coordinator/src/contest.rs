//! One arm's playoff and its picks for the final, derived from the journal and never stored.

use std::ops::Range;

use uphill_search::{Moments, Playoff, Point};
use uphill_store::{Ranking, Result};
use uphill_tables::Pick;

use crate::Ledger;

#[derive(Clone, Debug)]
pub struct Entrant {
    pub method: usize,
    pub start: u64,
    pub point: Point,
}

/// One entrant's games in one round.
pub struct Bout {
    pub entrant: Entrant,
    pub round: u32,
    pub seed: u64,
    pub scores: Moments,
}

pub struct Finalist {
    pub method: Option<usize>,
    pub pick: Pick,
    pub point: Point,
}

pub struct Contest {
    arm: usize,
    playoff: Playoff<Entrant>,
}

impl Contest {
    /// All the arm's searches must have finished.
    pub fn new(ledger: &Ledger, arm: usize) -> Result<Self> {
        let (plan, direction) = (&ledger.plan, ledger.plan.objective.direction);
        let places = Playoff::<Entrant>::most_entrants(plan.final_games);
        let mut ranked = Vec::new();
        for method in 0..plan.searches.methods.len() {
            let series = ledger.series(arm, method);
            let best = ledger.journal.best_searches(series, Ranking::Holdout, direction, places)?;
            ranked.extend(best.into_iter().map(|(start, summary)| {
                (summary.best_holdout, Entrant { method, start, point: summary.best })
            }));
        }
        ranked.sort_by(|a, b| direction.best_first(a.0, b.0));
        let mut field: Vec<_> = ranked.into_iter().take(places as usize).map(|it| it.1).collect();
        field.sort_by_key(|entrant| (entrant.method, entrant.start));
        Ok(Self { arm, playoff: Playoff::new(field, plan.final_games, direction) })
    }

    /// Who plays in the present round. Nobody does once the playoff is decided.
    pub fn field(&self) -> &[Entrant] {
        Some(self.playoff.field()).filter(|field| field.len() > 1).unwrap_or_default()
    }

    /// The seeds that each of the field plays.
    pub fn seeds(&self, ledger: &Ledger) -> Range<u64> {
        let first =
            ledger.plan.seeds.playoff(&ledger.plan.arms[self.arm].key, self.playoff.round());
        first..first + self.playoff.games()
    }

    /// Ends the present round, unless there is none or some of its games are missing.
    pub fn play_round(&mut self, ledger: &Ledger) -> Result<Option<Vec<Bout>>> {
        let mut bouts = Vec::new();
        for entrant in self.field() {
            let (seeds, mut scores) = (self.seeds(ledger), Moments::default());
            for score in
                ledger.scores(&ledger.plan.settings(self.arm, &entrant.point), seeds.clone())
            {
                scores.add(score?);
            }
            if scores.count() < self.playoff.games() {
                return Ok(None);
            }
            let round = self.playoff.round();
            bouts.push(Bout { entrant: entrant.clone(), round, seed: seeds.start, scores });
        }
        if bouts.is_empty() {
            return Ok(None);
        }
        self.playoff.advance(&bouts.iter().map(|bout| bout.scores.mean()).collect::<Vec<_>>());
        Ok(Some(bouts))
    }

    /// Ends every round whose games are all there, and gives their bouts in the tables' order.
    pub fn play_out(&mut self, ledger: &Ledger) -> Result<Vec<Bout>> {
        let mut bouts = Vec::new();
        while let Some(round) = self.play_round(ledger)? {
            bouts.extend(round);
        }
        bouts.sort_by_key(|bout| (bout.entrant.method, bout.entrant.start, bout.round));
        Ok(bouts)
    }

    /// The picks in the tables' order, once the playoff is decided.
    pub fn finalists(&self, ledger: &Ledger) -> Result<Vec<Finalist>> {
        // With nothing tuned there are no entrants, and the arm is its own champion.
        let winner = self.playoff.winner();
        let mut finalists = vec![Finalist {
            method: winner.map(|winner| winner.method),
            pick: Pick::Champion,
            point: winner.map(|winner| winner.point.clone()).unwrap_or_default(),
        }];
        let baseline = ledger.plan.baseline_of(self.arm);
        finalists.extend(baseline.map(|point| Finalist {
            method: None,
            pick: Pick::Baseline,
            point,
        }));
        for method in 0..ledger.plan.searches.methods.len() {
            let (series, direction) =
                (ledger.series(self.arm, method), ledger.plan.objective.direction);
            let best = ledger.journal.best_searches(series, Ranking::SearchScore, direction, 1)?;
            finalists.extend(best.into_iter().map(|(_, summary)| Finalist {
                method: Some(method),
                pick: Pick::TopScore,
                point: summary.best,
            }));
        }
        finalists.sort_by_key(|finalist| (finalist.method, finalist.pick));
        Ok(finalists)
    }
}
