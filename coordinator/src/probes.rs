//! Finds code that has changed: in a worker that joins, or since a folder's games were played.

use std::collections::BTreeSet;
use std::sync::Arc;

use uphill_game::{Engine, Failure, Outcomes, Settings, play_caught};
use uphill_proto::wire;
use uphill_store::{ResultId, StoredPiece, WorkerId};
use uphill_study::Plan;

use crate::{Error, Ledger, Result};

const PROBES: u64 = 12;

/// A rerun replays this many pieces and as many batches, and this many games of each.
const SAMPLED_RESULTS: u32 = 24;
const SAMPLED_GAMES: usize = 6;

/// An outside program's games are dear: it gets this many probes, and as many of its results have
/// their first game replayed.
const PROGRAM_PROBES: u32 = 2;

/// A few games across a study's arms and ranges, as the game's reference engine plays them.
pub struct Probes {
    pub games: Vec<wire::Game>,
    pub outcomes: wire::Batch,
}

impl Probes {
    /// Plays the probes, and keeps them in the journal for a rerun to replay.
    pub fn play(ledger: &Ledger) -> Result<Self> {
        let plan = &ledger.plan;
        let games = plan.sample_games(match plan.terms() {
            None => PROBES,
            Some(_) if can_replay(plan) => PROGRAM_PROBES.into(),
            Some(_) => 0,
        });
        let outcomes = match play(plan, || plan.game.reference_engine(), &games) {
            // The study will meet a program's failures itself, and knows what to do about them.
            Err(_) if plan.terms().is_some() => {
                return Ok(Self { games: Vec::new(), outcomes: wire::Batch::default() });
            }
            outcomes => outcomes?,
        };
        for ((settings, seed), outcomes) in games.iter().zip(outcomes.chunks(1)) {
            ledger.journal.put_games(settings, *seed, outcomes, WorkerId::COORDINATOR)?;
        }
        let games = games.iter().map(|(settings, seed)| wire::Game::new(settings, *seed));
        Ok(Self { games: games.collect(), outcomes: outcomes.as_slice().into() })
    }
}

/// Whether games can be played here, and held to an earlier result.
fn can_replay(plan: &Plan) -> bool {
    let warn = |why: &Failure| tracing::warn!("no games are checked on this machine: {why}");
    plan.is_deterministic() && plan.install().inspect_err(warn).is_ok()
}

fn play(
    plan: &Plan,
    engine: impl Fn() -> Box<dyn Engine>,
    games: &[(Arc<Settings>, u64)],
) -> Result<Vec<Outcomes>> {
    play_caught(engine, games).map_err(|(place, failure)| {
        Error::GameFailed(plan.describe_failure(failure, &games[place]))
    })
}

/// Replays a sample of the journal, and says what shows that the code has changed, if anything.
///
/// One worker whose results differ where another's do not may simply be wrong. Unless it has
/// passed a check, that is left to an audit.
pub fn changed_code(ledger: &Ledger, finished: bool) -> Result<Option<String>> {
    let journal = &ledger.journal;
    let (mut authors, mut differing) = (BTreeSet::new(), Vec::new());
    let count = ledger.plan.terms().map_or(SAMPLED_RESULTS, |_| PROGRAM_PROBES);
    for result in if can_replay(&ledger.plan) { journal.sample(count)? } else { Vec::new() } {
        let Some((author, difference)) = replay(ledger, result)? else { continue };
        authors.insert(author);
        differing.extend(difference.map(|difference| (author, result, difference)));
    }
    authors.remove(&WorkerId::COORDINATOR);
    authors.retain(|author| differing.iter().all(|(other, ..)| other != author));

    let disputes = journal.audits()?.into_iter().filter(|audit| audit.dissent.is_some());
    let disputed: BTreeSet<_> = disputes.map(|dispute| dispute.author).collect();
    for (author, result, difference) in differing {
        let unproven = author != WorkerId::COORDINATOR && !journal.standing(author)?.checked;
        if finished || !(disputed.contains(&author) || unproven && !authors.is_empty()) {
            return Ok(Some(difference));
        }
        journal.open_audit(author, result)?;
    }
    Ok(None)
}

/// A result's author, and how it differs when played again.
fn replay(ledger: &Ledger, result: ResultId) -> Result<Option<(WorkerId, Option<String>)>> {
    let plan = &ledger.plan;
    let differs = |game: &(Arc<Settings>, u64)| {
        format!(
            "the game has changed: `{}` no longer gives the stored result",
            plan.play_command(game)
        )
    };
    match result {
        ResultId::Batch(id) => {
            let Some(batch) = ledger.journal.batch_by_id(id)? else { return Ok(None) };
            if [WorkerId::FORFEIT, WorkerId::EARLIER].contains(&batch.worker) {
                return Ok(None);
            }
            let (settings, most) =
                (Arc::new(batch.settings), plan.terms().map_or(SAMPLED_GAMES, |_| 1));
            let seeds = (batch.seed..).take(batch.games.len().min(most));
            let games: Vec<_> = seeds.map(|seed| (Arc::clone(&settings), seed)).collect();
            let engine = || match batch.worker {
                WorkerId::COORDINATOR => plan.game.reference_engine(),
                _ => plan.game.engine(),
            };
            let place =
                play(plan, engine, &games)?.iter().zip(&batch.games).position(|(a, b)| a != b);
            Ok(Some((batch.worker, place.map(|place| differs(&games[place])))))
        }
        ResultId::Piece(id) => {
            let Some(stored) = ledger.journal.piece_by_id(id)? else { return Ok(None) };
            if let Some(method) = changed_method(ledger, &stored)? {
                return Ok(Some((
                    stored.worker,
                    Some(format!("the method `{method}` has changed")),
                )));
            }
            // The games of a search that was driven here are sampled through its batches.
            if stored.worker == WorkerId::COORDINATOR {
                return Ok(None);
            }
            let (arm, runs) = (ledger.id(stored.key)?.arm, &stored.piece.runs);
            let runs: Vec<_> =
                runs.iter().step_by(runs.len().div_ceil(SAMPLED_GAMES).max(1)).collect();
            let games: Vec<_> = runs
                .iter()
                .map(|run| (Arc::new(plan.settings(arm, &run.point)), run.seed))
                .collect();
            let outcomes = play(plan, || plan.game.engine(), &games)?;
            let mut pairs = outcomes.iter().zip(&runs);
            let place = pairs
                .position(|(outcomes, run)| plan.score(outcomes) != run.scores.first().copied());
            Ok(Some((stored.worker, place.map(|place| differs(&games[place])))))
        }
    }
}

/// Tells a search's first piece to today's method, which should ask for just those games.
fn changed_method(ledger: &Ledger, stored: &StoredPiece) -> Result<Option<&'static str>> {
    let id = ledger.id(stored.key)?;
    if stored.piece.index > 0 {
        return Ok(None);
    }
    let mut driver = ledger.plan.driver(id, stored.key.budget);
    driver.recall(&stored.piece);
    // A piece ends when the next game's score comes, so make one up.
    if let Some(next) = driver.take(1) {
        driver.score(next.number, 0.0);
    }
    let same = driver.take_pieces().first() == Some(&stored.piece);
    Ok((!same).then_some(ledger.plan.searches.methods[id.method].name))
}
