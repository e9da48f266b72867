//! Streams the journal into the Parquet tables, in the order of their keys.

mod columns;
mod layout;
mod old_games;
mod provenance;
mod trials;

use std::path::Path;

use tokio_util::sync::CancellationToken;
use uphill_game::{Outcomes, Value};
use uphill_search::{Moments, RealScores, Run, SearchId, SearchSummary};

use uphill_study::JobTemplate;
use uphill_tables::{
    EvaluationRow, GameRow, HoldoutRow, Layout, Marked, PlayoffRow, Row, StartRow, TrialRow, Writer,
};

use self::columns::OutcomeColumns;
use self::layout::add_instance_column;
pub use self::layout::layout;
use self::old_games::OldGames;
use self::provenance::export_provenance;
use self::trials::{GameRange, each_range};
use crate::kept::KeptFiles;
use crate::validation::{Finalist, RoundResult, Validation};
use crate::{Error, Result, StudyStore};

/// Writes all that the journal holds for the plan into `dir`. `partial` marks the tables as those
/// of an unfinished study.
pub fn export(
    store: &StudyStore,
    dir: &Path,
    partial: bool,
    stop: &CancellationToken,
) -> Result<()> {
    let (layout, columns) = survey(store)?;
    let leaders = if partial { store.leaders()? } else { Vec::new() };
    let mut layout = Layout { partial, leaders, ..layout };
    let adds_instance = add_instance_column(&mut layout);
    let writer = Writer::create(dir, &layout)?;
    let old = OldGames::new(store, layout.has_old_games);
    let mut export =
        Export { store, writer, columns, adds_instance, kept: kept_files(store), old, stop };
    for arm in 0..store.plan.design.arms.len() {
        let validated = Validation::replay(store, arm)?;
        if layout.has_trials {
            each_range(store, arm, &validated, &mut |range| export.trials(arm, range))?;
        }
        for id in store.plan.search_ids(arm) {
            export.search(id)?;
        }
        validated.playoff.iter().try_for_each(|result| export.playoff(arm, result))?;
        validated.finalists.iter().try_for_each(|finalist| export.final_games(arm, finalist))?;
    }
    export.writer.finish()?;
    if layout.has_trials {
        export_provenance(store, dir, stop)?;
    }
    Ok(())
}

/// The whole layout, and the columns if the games decide those.
fn survey(store: &StudyStore) -> Result<(Layout, Option<OutcomeColumns<'_>>)> {
    let StudyStore { plan, journal, .. } = store;
    let mut layout = layout(plan, store.sheet.as_deref(), journal.has_old_games()?);
    layout.study = match plan.shareable_study() {
        Some(study) => study.to_toml(),
        None => store.study_text()?,
    };
    layout.rules = journal.versions()?.rules;
    layout.accepted_changes = journal.accepted_changes()?;
    layout.nullable_outcomes |= journal.has_late_outcomes()?;

    let mut columns = layout.open_outcomes.then(|| OutcomeColumns::new(plan));
    if layout.failed_outcome.is_some() || columns.is_some() {
        let (direction, kept) = (plan.objective.direction, kept_files(store));
        let (mut real, mut best_stand_in) = (RealScores::new(direction), None);
        for arm in 0..plan.design.arms.len() {
            each_range(store, arm, &Validation::replay(store, arm)?, &mut |range| {
                let settings = plan.design.settings(arm, &range.point);
                for (seed, game) in
                    range.seeds.clone().zip(store.scored_games(&settings, range.seeds))
                {
                    let (score, mut game) = game?;
                    if let Some(kept) = kept {
                        kept.link(journal, &settings, seed, &mut game);
                    }
                    let has_failed = plan.is_stand_in(&game);
                    if !has_failed {
                        real.extend([score]);
                    } else if best_stand_in.is_none_or(|best| direction.beats(score, best)) {
                        best_stand_in = Some(score);
                    }
                    layout.failed_games += u64::from(has_failed);
                    if let Some(columns) = &mut columns {
                        columns.add(&game, has_failed);
                    }
                }
                Ok(())
            })?;
        }
        layout.flattering_stand_ins = best_stand_in.is_some_and(|it| real.is_flattering(it));
    }
    if let Some(columns) = &mut columns {
        layout = columns.finish(layout);
    }
    Ok((layout, columns))
}

fn kept_files(store: &StudyStore) -> Option<&KeptFiles> {
    store.kept.as_ref().filter(|kept| kept.are_any())
}

struct Export<'a> {
    store: &'a StudyStore,
    writer: Writer,
    columns: Option<OutcomeColumns<'a>>,
    /// Whether a game's instance follows its outcomes, in a column of its own.
    adds_instance: bool,
    kept: Option<&'a KeptFiles>,
    old: OldGames<'a>,
    stop: &'a CancellationToken,
}

impl<'a> Export<'a> {
    fn push(&mut self, old_simulator: bool, row: impl Row) -> Result<()> {
        if self.stop.is_cancelled() {
            return Err(Error::Interrupted);
        }
        Ok(self.writer.push(&Marked { row, old_simulator })?)
    }

    fn arm(&self, arm: usize) -> &'a [Value] {
        &self.store.plan.design.arms[arm].values
    }

    fn method(&self, method: usize) -> &'a str {
        self.store.plan.searches.methods[method].name()
    }

    fn cells(&self, mut game: Outcomes, jobs: &JobTemplate, seed: u64) -> Vec<Value> {
        if let Some(kept) = self.kept {
            kept.link(&self.store.journal, jobs.settings(), seed, &mut game);
        }
        let mut cells = match &self.columns {
            Some(columns) => columns.row(&game),
            None => game.values,
        };
        if self.adds_instance {
            cells.push(jobs.job(seed).instance_name().to_string().as_str().into());
        }
        cells
    }

    fn search(&mut self, id: SearchId) -> Result<()> {
        self.old.set_search(Some(id))?;
        // An evaluation may go on in the next piece, so its row waits for a run of another.
        let mut open: Option<(Run, Moments)> = None;
        let mut held_out = Vec::new();
        for run in self.store.runs(id)? {
            let run = run?;
            if run.evaluation.is_none() {
                held_out.extend(run.seeds().zip(run.scores()));
            }
            match &mut open {
                Some((first, scores)) if first.evaluation == run.evaluation => {
                    scores.extend(run.scores())
                }
                _ => {
                    let mut scores = Moments::default();
                    scores.extend(run.scores());
                    if let Some((first, scores)) = open.replace((run, scores)) {
                        self.evaluation(id, &first, &scores)?;
                    }
                }
            }
        }
        if let Some((first, scores)) = open {
            self.evaluation(id, &first, &scores)?;
        }
        let Some((_, summary)) = &self.store.finished(id)? else {
            return self.old.set_search(None);
        };
        self.holdout(id, summary, &held_out)?;
        self.old.set_search(None)?;
        self.push(
            false,
            StartRow {
                arm: self.arm(id.arm),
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
            },
        )
    }

    /// `games` are the seeds and scores of the start's games, and then of the result's if it differs.
    fn holdout(
        &mut self,
        id: SearchId,
        summary: &SearchSummary,
        games: &[(u64, f64)],
    ) -> Result<()> {
        let (of_start, of_best) = if summary.start == summary.best {
            (games, games)
        } else {
            games.split_at(games.len() / 2)
        };
        for (&(seed, start_holdout), &(_, best_holdout)) in of_start.iter().zip(of_best) {
            let (arm, method) = (self.arm(id.arm), self.method(id.method));
            let is_old = self.old.has_any(id.arm, &summary.start, seed..seed + 1)?
                || self.old.has_any(id.arm, &summary.best, seed..seed + 1)?;
            self.push(
                is_old,
                HoldoutRow { arm, method, start: id.start, seed, start_holdout, best_holdout },
            )?;
        }
        Ok(())
    }

    fn evaluation(&mut self, id: SearchId, first: &Run, scores: &Moments) -> Result<()> {
        let Some(evaluation) = first.evaluation else { return Ok(()) };
        let reads_table = self.store.plan.searches.methods[id.method].kind.info.supports.table;
        let is_old =
            self.old.has_any(id.arm, &first.point, first.seed..first.seed + scores.count())?;
        self.push(
            is_old,
            EvaluationRow {
                arm: self.arm(id.arm),
                method: self.method(id.method),
                start: id.start,
                evaluation,
                iteration: first.iteration,
                settings: &first.point,
                seed: first.seed,
                games: scores.count(),
                score: scores.mean(),
                sd: scores.sd(),
                sheet: if reads_table { self.store.sheet.as_deref() } else { None },
            },
        )
    }

    fn playoff(&mut self, arm: usize, result: &RoundResult) -> Result<()> {
        let RoundResult { entrant, round, seeds, scores } = result;
        let is_old = self.old.has_any(arm, &entrant.point, seeds.clone())?;
        self.push(
            is_old,
            PlayoffRow {
                arm: self.arm(arm),
                method: self.method(entrant.method),
                start: entrant.start,
                round: (*round).into(),
                settings: &entrant.point,
                seed: seeds.start,
                games: scores.count(),
                score: scores.mean(),
                sd: scores.sd(),
            },
        )
    }

    fn trials(&mut self, arm: usize, range: GameRange) -> Result<()> {
        let StudyStore { plan, journal, .. } = self.store;
        let settings = plan.design.settings(arm, &range.point);
        let (games, jobs) =
            (journal.games(&settings, range.seeds.clone()), plan.template(settings));
        for (seed, game) in range.seeds.zip(games) {
            let is_old = self.old.has_any(arm, &range.point, seed..seed + 1)?;
            self.push(
                is_old,
                TrialRow {
                    arm: self.arm(arm),
                    phase: range.phase,
                    method: range.method.map(|method| self.method(method)),
                    start: range.start,
                    evaluation: range.evaluation,
                    round: range.round,
                    settings: &range.point,
                    seed,
                    outcomes: &self.cells(game?, &jobs, seed),
                },
            )?;
        }
        Ok(())
    }

    fn final_games(&mut self, arm: usize, finalist: &Finalist) -> Result<()> {
        let StudyStore { plan, journal, .. } = self.store;
        let settings = plan.design.settings(arm, &finalist.point);
        let (games, jobs) = (journal.games(&settings, plan.final_seeds()), plan.template(settings));
        for (seed, game) in plan.final_seeds().zip(games) {
            let is_old = self.old.has_any(arm, &finalist.point, seed..seed + 1)?;
            self.push(
                is_old,
                GameRow {
                    arm: self.arm(arm),
                    method: finalist.method.map(|method| self.method(method)),
                    pick: finalist.pick,
                    settings: &finalist.point,
                    seed,
                    outcomes: &self.cells(game?, &jobs, seed),
                },
            )?;
        }
        Ok(())
    }
}
