//! Spells tasks for a worker, and checks what comes back against the plan.

use std::ops::RangeInclusive;

use uphill_game::Outcomes;
use uphill_proto::Malformed;
use uphill_proto::wire::{self, task};
use uphill_search::{Piece, Point, Run, SEED_LIMIT, SearchId, SearchSummary};
use uphill_store::{Error, Result, ResultId};
use uphill_study::Plan;

use super::schedule::Work;
use super::tasks::TaskKind;
use crate::StudyStore;

pub fn task(store: &StudyStore, kind: &TaskKind) -> Result<task::Work> {
    let may_stop_short = matches!(kind, TaskKind::Play(_));
    let batch = |settings: &[_], seed, games| {
        task::Work::Batch(wire::BatchTask {
            first: Some(wire::Game::new(settings, seed)),
            games,
            may_stop_short,
        })
    };
    let search = |id: SearchId, budget, first_piece, one_piece| {
        // A replay must play the piece's games, where new work may reuse any that are stored.
        let known = if one_piece { 0..first_piece } else { 0..u64::MAX };
        let (history, id) = (Some(store.history(id, known)?), Some(id.into()));
        Ok(task::Work::Search(wire::SearchTask { id, budget, first_piece, one_piece, history }))
    };
    let gone = || Error::Damaged("an audit of no result".into());
    match kind {
        TaskKind::Play(Work::Search { id, budget }) => {
            search(*id, *budget, store.journal.piece_count(store.key(*id, *budget))?, false)
        }
        TaskKind::Play(Work::Batch(games)) => {
            Ok(batch(&games.settings, games.seeds.start, games.seeds.end - games.seeds.start))
        }
        TaskKind::Replay(audit) => match audit.result {
            ResultId::Piece(id) => {
                let stored = store.journal.piece_with_id(id)?.ok_or_else(gone)?;
                search(store.id(stored.key)?, stored.key.budget, stored.piece.index, true)
            }
            ResultId::Batch(id) => {
                let stored = store.journal.batch(id)?.ok_or_else(gone)?;
                Ok(batch(&stored.settings, stored.seed, stored.games.len() as u64))
            }
        },
    }
}

/// `counts` are the numbers of games that it may have.
pub fn batch(
    plan: &Plan,
    batch: wire::Batch,
    counts: RangeInclusive<u64>,
) -> Result<Vec<Outcomes>, Malformed> {
    let games = Vec::<Outcomes>::try_from(batch)?;
    if counts.contains(&(games.len() as u64)) && games.iter().all(|game| plan.score(game).is_ok()) {
        Ok(games)
    } else {
        Err(Malformed("a batch with other games or outcomes than were asked for"))
    }
}

pub fn best(plan: &Plan, best: wire::Recommendation) -> Result<(Point, f64), Malformed> {
    let (point, score): (Point, f64) = best.try_into()?;
    if plan.design.space.contains(&point) && score.is_finite() {
        Ok((point, score))
    } else {
        Err(Malformed("a search that is not of this study"))
    }
}

pub fn piece(plan: &Plan, piece: wire::Piece, budget: Option<u64>) -> Result<Piece, Malformed> {
    let piece = Piece::try_from(piece)?;
    let small = |count: u64| count < SEED_LIMIT;
    let sound_run = |run: &Run| {
        plan.design.space.contains(&run.point)
            && [run.seed, run.iteration, run.evaluation.unwrap_or(0)].into_iter().all(small)
            && !run.observations.is_empty()
            && run.scores().all(f64::is_finite)
    };
    let sound_summary = |it: &SearchSummary| {
        // A leader's games become a budget, which must cover an evaluation.
        let games = budget.map_or(plan.searches.games..=SEED_LIMIT, |budget| 1..=budget);
        let scores = [it.start_score, it.best_score, it.start_holdout, it.best_holdout];
        plan.design.space.contains(&it.start)
            && plan.design.space.contains(&it.best)
            && games.contains(&it.games)
            && [it.iterations, it.evaluations].into_iter().all(small)
            && scores.iter().all(|score| score.is_finite())
    };
    let sound = piece.runs.iter().all(sound_run) && piece.summary.iter().all(sound_summary);
    if sound { Ok(piece) } else { Err(Malformed("a search that is not of this study")) }
}
