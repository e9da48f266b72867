//! Turns duties into tasks for a worker, and checks what comes back against the plan.

use std::ops::RangeInclusive;

use uphill_game::Outcomes;
use uphill_proto::Malformed;
use uphill_proto::wire::{self, task};
use uphill_search::{Piece, Run, SEED_LIMIT, SearchId, Summary};
use uphill_store::{Error, Result, ResultId};
use uphill_study::Plan;

use super::board::Duty;
use super::schedule::Work;
use crate::Ledger;

pub fn task(ledger: &Ledger, duty: &Duty) -> Result<task::Work> {
    let may_stop_short = matches!(duty, Duty::Play(_));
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
        let (history, id) = (Some(ledger.history(id, known)?), Some(id.into()));
        Ok(task::Work::Search(wire::SearchTask { id, budget, first_piece, one_piece, history }))
    };
    let gone = || Error::Damaged("an audit of no result".into());
    match duty {
        Duty::Play(Work::Search { id, budget }) => {
            search(*id, *budget, ledger.journal.piece_count(ledger.key(*id, *budget))?, false)
        }
        Duty::Play(Work::Batch(games)) => {
            Ok(batch(&games.settings, games.seeds.start, games.seeds.end - games.seeds.start))
        }
        Duty::Replay(audit) => match audit.result {
            ResultId::Piece(id) => {
                let stored = ledger.journal.piece_by_id(id)?.ok_or_else(gone)?;
                search(ledger.id(stored.key)?, stored.key.budget, stored.piece.index, true)
            }
            ResultId::Batch(id) => {
                let stored = ledger.journal.batch_by_id(id)?.ok_or_else(gone)?;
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
    let (games, own) = (Vec::<Outcomes>::try_from(batch)?, &plan.game.schema().outcomes);
    let is_open = plan.terms().is_some();
    let has_outcomes = |game: &Outcomes| match is_open {
        true => game.len() >= own.len(),
        false => game.iter().map(|it| it.kind()).eq(own.iter().map(|outcome| outcome.kind)),
    };
    let fits = |game: &Outcomes| has_outcomes(game) && plan.score(game).is_some();
    if counts.contains(&(games.len() as u64)) && games.iter().all(fits) {
        Ok(games)
    } else {
        Err(Malformed("a batch with other games or outcomes than were asked for"))
    }
}

pub fn piece(plan: &Plan, piece: wire::Piece, budget: Option<u64>) -> Result<Piece, Malformed> {
    let piece = Piece::try_from(piece)?;
    let small = |count: u64| count < SEED_LIMIT;
    let sound_run = |run: &Run| {
        plan.space.contains(&run.point)
            && [run.seed, run.iteration, run.evaluation.unwrap_or(0)].into_iter().all(small)
            && !run.scores.is_empty()
            && run.scores.iter().all(|score| score.is_finite())
    };
    let sound_summary = |it: &Summary| {
        // A leader's games become a budget, which must cover an evaluation.
        let games = budget.map_or(plan.searches.games..=SEED_LIMIT, |budget| 1..=budget);
        let scores = [it.start_score, it.best_score, it.start_holdout, it.best_holdout];
        plan.space.contains(&it.start)
            && plan.space.contains(&it.best)
            && games.contains(&it.games)
            && [it.iterations, it.evaluations].into_iter().all(small)
            && scores.iter().all(|score| score.is_finite())
    };
    let sound = piece.runs.iter().all(sound_run) && piece.summary.iter().all(sound_summary);
    if sound { Ok(piece) } else { Err(Malformed("a search that is not of this study")) }
}
