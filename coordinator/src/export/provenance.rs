//! Writes who played each of the trials, and after those the games that were discarded.

use std::path::Path;

use tokio_util::sync::CancellationToken;
use uphill_game::{Outcomes, Phase};
use uphill_store::Provenance;
use uphill_tables::{ProvenanceRow, ProvenanceWriter};

use super::trials::each_range;
use crate::validation::Validation;
use crate::{Error, Result, StudyStore};

pub fn export_provenance(store: &StudyStore, dir: &Path, stop: &CancellationToken) -> Result<()> {
    let StudyStore { plan, journal, .. } = store;
    let mut writer = ProvenanceWriter::create(dir)?;
    let mut push = |trial, phase: Phase, words: &str, seed, game: &Outcomes, how: &Provenance| {
        if stop.is_cancelled() {
            return Err(Error::Interrupted);
        }
        Ok(writer.push(&ProvenanceRow {
            trial,
            phase,
            settings: words,
            seed,
            score: plan.objective.score(game),
            worker: how.worker.as_deref(),
            seconds: how.seconds,
            barred: how.is_barred,
            old_simulator: how.is_old,
        })?)
    };
    let mut trials = 0..;
    for arm in 0..plan.design.arms.len() {
        each_range(store, arm, &Validation::replay(store, arm)?, &mut |range| {
            let settings = plan.design.settings(arm, &range.point);
            let words = settings.assignments().join(" ");
            for (seed, game) in range.seeds.clone().zip(journal.games(&settings, range.seeds)) {
                let how = journal.provenance(&settings, seed)?;
                push(trials.next(), range.phase, &words, seed, &game?, &how)?;
            }
            Ok(())
        })?;
    }
    journal.each_discarded(|batch| {
        let words = batch.settings.assignments().join(" ");
        (batch.seed..).zip(&batch.games).try_for_each(|(seed, game)| {
            push(None, plan.seeds.phase(seed), &words, seed, game, &batch.provenance)
        })
    })?;
    Ok(writer.finish()?)
}
