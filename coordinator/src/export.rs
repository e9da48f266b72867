//! Streams the journal into the Parquet tables, in the order of their keys.

use std::path::Path;

use tokio_util::sync::CancellationToken;
use uphill_game::Outcomes;
use uphill_search::{Moments, Pace, Run, SearchId, Summary};
use uphill_store::SearchKey;
use uphill_tables::{EvaluationRow, GameRow, Layout, PlayoffRow, Row, StartRow, TrialRow, Writer};

use crate::contest::{Bout, Contest, Finalist};
use crate::trials::{Census, Stint, each_stint};
use crate::{Error, Ledger, Result};

/// Writes all that the journal holds for the plan into `dir`. `partial` marks the tables as those
/// of an unfinished study.
pub fn export(ledger: &Ledger, dir: &Path, partial: bool, stop: &CancellationToken) -> Result<()> {
    let plan = &ledger.plan;
    let mut layout = Layout { partial, ..plan.layout() };
    let mut census = None;
    if let Some(trials) = &mut layout.trials {
        trials.accepted_changes = ledger.accepted_changes()?;
        layout = census.insert(Census::take(ledger)?).complete(layout, &plan.compared);
    }
    let mut export = Export { ledger, writer: Writer::create(dir, &layout)?, census, stop };
    for arm in (0..plan.arms.len()).filter(|_| layout.trials.is_some()) {
        each_stint(ledger, arm, |stint| export.trials(arm, stint))?;
    }

    let mut searched = vec![true; plan.arms.len()];
    for id in plan.search_ids() {
        match ledger.finished(id)? {
            Some((key, summary)) => export.search(id, key, &summary)?,
            None => searched[id.arm] = false,
        }
    }
    for arm in (0..plan.arms.len()).filter(|arm| searched[*arm]) {
        let mut contest = Contest::new(ledger, arm)?;
        export.playoff(arm, &mut contest)?;
        if contest.field().is_empty() {
            export.finals(arm, &contest.finalists(ledger)?)?;
        }
    }
    Ok(export.writer.finish()?)
}

struct Export<'a> {
    ledger: &'a Ledger,
    writer: Writer,
    /// Set if the games decide the columns.
    census: Option<Census<'a>>,
    stop: &'a CancellationToken,
}

impl Export<'_> {
    fn push(&mut self, row: &impl Row) -> Result<()> {
        if self.stop.is_cancelled() {
            return Err(Error::Interrupted);
        }
        Ok(self.writer.push(row)?)
    }

    fn method(&self, method: usize) -> &'static str {
        self.ledger.plan.searches.methods[method].name
    }

    fn search(&mut self, id: SearchId, key: SearchKey, summary: &Summary) -> Result<()> {
        // An evaluation may go on in the next piece, so its row waits for a run of another.
        let mut open: Option<(Run, Moments)> = None;
        let mut index = 0;
        while let Some(stored) = self.ledger.journal.piece(key, index)? {
            for run in stored.piece.runs {
                match &mut open {
                    Some((first, scores)) if first.evaluation == run.evaluation => {
                        scores.extend(run.scores)
                    }
                    _ => {
                        let scores = Moments::of(&run.scores);
                        if let Some((first, scores)) = open.replace((run, scores)) {
                            self.evaluation(id, &first, &scores)?;
                        }
                    }
                }
            }
            // The last piece ends with held-out games, which have no row.
            if stored.piece.summary.is_some() {
                break;
            }
            index += 1;
        }
        self.push(&StartRow {
            arm: &self.ledger.plan.arms[id.arm].values,
            method: self.method(id.method),
            start: id.start,
            iterations: summary.iterations,
            evaluations: summary.evaluations,
            games: summary.games,
            start_settings: &summary.start,
            best_settings: &summary.best,
            start_score: summary.start_score,
            best_score: summary.best_score,
            start_holdout: summary.start_holdout,
            best_holdout: summary.best_holdout,
        })
    }

    fn evaluation(&mut self, id: SearchId, first: &Run, scores: &Moments) -> Result<()> {
        let Some(evaluation) = first.evaluation else { return Ok(()) };
        let plan = &self.ledger.plan;
        let is_table = plan.searches.methods[id.method].pace == Pace::Table;
        self.push(&EvaluationRow {
            arm: &self.ledger.plan.arms[id.arm].values,
            method: self.method(id.method),
            start: id.start,
            evaluation,
            iteration: first.iteration,
            settings: &first.point,
            seed: first.seed,
            games: scores.count(),
            score: scores.mean(),
            sd: scores.sd(),
            sheet: plan.sheet().filter(|_| is_table).map(|sheet| &**sheet),
        })
    }

    fn playoff(&mut self, arm: usize, contest: &mut Contest) -> Result<()> {
        for Bout { entrant, round, seed, scores } in contest.play_out(self.ledger)? {
            self.push(&PlayoffRow {
                arm: &self.ledger.plan.arms[arm].values,
                method: self.method(entrant.method),
                start: entrant.start,
                round: round.into(),
                settings: &entrant.point,
                seed,
                games: scores.count(),
                score: scores.mean(),
                sd: scores.sd(),
            })?;
        }
        Ok(())
    }

    fn columns(&self, game: Outcomes) -> Outcomes {
        self.census.as_ref().map(|census| census.row(&game)).unwrap_or(game)
    }

    fn trials(&mut self, arm: usize, stint: Stint) -> Result<()> {
        let Ledger { plan, journal, .. } = self.ledger;
        let games = journal.games(&plan.settings(arm, &stint.point), stint.seeds.clone());
        for (seed, outcomes) in stint.seeds.zip(games) {
            self.push(&TrialRow {
                arm: &plan.arms[arm].values,
                phase: stint.phase,
                method: stint.method.map(|method| self.method(method)),
                start: stint.start,
                evaluation: stint.evaluation,
                round: stint.round,
                settings: &stint.point,
                seed,
                outcomes: &self.columns(outcomes?),
            })?;
        }
        Ok(())
    }

    fn finals(&mut self, arm: usize, finalists: &[Finalist]) -> Result<()> {
        let Ledger { plan, journal, .. } = self.ledger;
        for Finalist { method, pick, point } in finalists {
            let games = journal.games(&plan.settings(arm, point), plan.final_seeds());
            for (seed, outcomes) in plan.final_seeds().zip(games) {
                self.push(&GameRow {
                    arm: &plan.arms[arm].values,
                    method: method.map(|method| self.method(method)),
                    pick: *pick,
                    settings: point,
                    seed,
                    outcomes: &self.columns(outcomes?),
                })?;
            }
        }
        Ok(())
    }
}
