//! Finds code that has changed: in a worker that joins, or since a folder's games were played.

use std::collections::BTreeSet;

use uphill_game::{Job, Observation, Outcomes, Settings, play_caught};
use uphill_proto::wire;
use uphill_store::{Origin, ResultId, StoredPiece};
use uphill_study::{Change, Impact, Plan};

use crate::{Error, Result, StudyStore};

/// How many games are played only to check the code.
struct Effort {
    probes: u64,
    /// A rerun replays this many pieces and as many batches, and this many games of each.
    results: u32,
    games: usize,
}

const QUICK_GAMES: Effort = Effort { probes: 12, results: 24, games: 6 };
const COSTLY_GAMES: Effort = Effort { probes: 2, results: 2, games: 1 };

/// A few games across a study's arms and ranges, as the game's reference engine plays them.
#[derive(Default)]
pub struct Probes {
    pub games: Vec<wire::Game>,
    pub outcomes: wire::Batch,
}

impl Probes {
    /// Plays the probes, and keeps them in the journal for a rerun to replay.
    pub fn play(store: &StudyStore) -> Result<Self> {
        let plan = &store.plan;
        let Some(effort) = effort(plan) else { return Ok(Self::default()) };
        let jobs = plan.sample_jobs(effort.probes);
        let outcomes = match play(plan, Origin::Reference, &jobs) {
            // The study will meet such failures itself, and knows what to do about them.
            Err(_) if plan.capabilities().fallible => return Ok(Self::default()),
            outcomes => outcomes?,
        };
        for (job, outcomes) in jobs.iter().zip(outcomes.chunks(1)) {
            store.journal.put_games(&job.settings, job.seed, outcomes, Origin::Reference)?;
        }
        let games = jobs.iter().map(|job| wire::Game::new(&job.settings, job.seed));
        Ok(Self { games: games.collect(), outcomes: outcomes.as_slice().into() })
    }
}

/// None, unless games can be played here and held to an earlier result.
fn effort(plan: &Plan) -> Option<Effort> {
    let capabilities = plan.capabilities();
    if !capabilities.deterministic {
        return None;
    }
    if let Err(why) = plan.install() {
        tracing::warn!("no games are checked on this machine: {why}");
        return None;
    }
    Some(if capabilities.costly { COSTLY_GAMES } else { QUICK_GAMES })
}

/// Plays on the engine that results of this origin came from.
fn play(plan: &Plan, origin: Origin, jobs: &[Job]) -> Result<Vec<Outcomes>> {
    let engine = || match origin {
        Origin::Reference => plan.game.reference_engine(),
        _ => plan.game.engine(),
    };
    let failed = |(place, failure)| Error::game_failed(plan, failure, &jobs[place]);
    let games = play_caught(engine, jobs).map_err(failed)?;
    for (place, game) in games.iter().enumerate() {
        plan.score(game).map_err(|failure| failed((place, failure)))?;
    }
    Ok(games)
}

/// Replays a sample of the journal, and says what shows that the code has changed, if anything. Of
/// the methods, it holds only those at the places in `methods` to their stored moves.
///
/// One worker whose results differ where another's do not may simply be wrong. Unless it has
/// passed a check, that is left to an audit.
pub fn changed_code(
    store: &StudyStore,
    finished: bool,
    methods: &BTreeSet<usize>,
) -> Result<Option<Change>> {
    let journal = &store.journal;
    let Some(effort) = effort(&store.plan) else { return Ok(None) };
    let (mut agreeing, mut differing) = (BTreeSet::new(), Vec::new());
    for result in journal.sample(effort.results)? {
        let Some((origin, change)) = replay(store, result, effort.games, methods)? else {
            continue;
        };
        if let Origin::Worker(_) = origin {
            agreeing.insert(origin);
        }
        if let Some(change) = change {
            differing.push((origin, result, change));
        }
    }
    agreeing.retain(|origin| differing.iter().all(|(other, ..)| other != origin));

    let disputes = journal.audits()?.into_iter().filter(|audit| audit.dissent.is_some());
    let disputed: BTreeSet<_> = disputes.map(|dispute| dispute.author).collect();
    for (origin, result, change) in differing {
        let Origin::Worker(author) = origin else { return Ok(Some(change)) };
        let is_outvoted = !journal.standing(author)?.checked && !agreeing.is_empty();
        if finished || !(disputed.contains(&author) || is_outvoted) {
            return Ok(Some(change));
        }
        journal.open_audit(author, result)?;
    }
    Ok(None)
}

/// A result's origin, and how it differs when up to `most` of its games are played again.
fn replay(
    store: &StudyStore,
    result: ResultId,
    most: usize,
    methods: &BTreeSet<usize>,
) -> Result<Option<(Origin, Option<Change>)>> {
    let plan = &store.plan;
    let mut sample: Vec<(Settings, u64, Observation)> = Vec::new();
    let origin = match result {
        ResultId::Batch(id) => {
            let Some(batch) = store.journal.batch(id)? else { return Ok(None) };
            for (seed, observation) in
                (batch.seed..).zip(store.observations(batch.games)?).take(most)
            {
                sample.push((batch.settings.clone(), seed, observation));
            }
            batch.origin
        }
        ResultId::Piece(id) => {
            let Some(stored) = store.journal.piece_with_id(id)? else { return Ok(None) };
            if let Some(change) = changed_method(store, &stored, methods)? {
                return Ok(Some((stored.origin, Some(change))));
            }
            let (arm, runs) = (store.id(stored.key)?.arm, &stored.piece.runs);
            for run in runs.iter().step_by(runs.len().div_ceil(most).max(1)) {
                sample.push((
                    plan.design.settings(arm, &run.point),
                    run.seed,
                    run.observations[0].clone(),
                ));
            }
            stored.origin
        }
    };
    match origin {
        Origin::Worker(_) | Origin::Reference => {}
        // A hosted search's games are sampled through its batches.
        Origin::Hosted | Origin::StandIn | Origin::Earlier => return Ok(None),
    }

    let (jobs, stored): (Vec<_>, Vec<_>) = sample
        .into_iter()
        .map(|(settings, seed, it)| (plan.template(settings).job(seed), it))
        .unzip();
    let replayed = store.observations(play(plan, origin, &jobs)?)?;
    let place = stored.iter().zip(&replayed).position(|(was, is)| !was.agrees_with(is));
    let change = |place: usize| {
        let words = plan.job_words(&jobs[place]);
        let text = format_args!(
            "the game has changed: `uphill play {words}` no longer gives the stored result"
        );
        Change::new(Impact::Simulator, text)
    };
    Ok(Some((origin, place.map(change))))
}

/// Tells a search's first piece to today's method, which should ask for just those games.
fn changed_method(
    store: &StudyStore,
    stored: &StoredPiece,
    methods: &BTreeSet<usize>,
) -> Result<Option<Change>> {
    let id = store.id(stored.key)?;
    let is_as_it_was = methods.contains(&id.method)
        && stored.origin != Origin::Earlier
        && store.current_key(id)? == Some(stored.key)
        && store.earlier_runs(id)?.is_empty();
    if stored.piece.index > 0 || !is_as_it_was {
        return Ok(None);
    }
    let mut driver = store.plan.driver(id, stored.key.budget, Vec::new());
    if store.plan.capabilities().stores_each_game() {
        // A piece does not say which of its scores were stand-ins.
        for _ in 0..stored.piece.games() {
            let Some(next) = driver.take(1) else { break };
            let settings = store.plan.design.settings(id.arm, &next.point);
            let Some(game) = store.scored_games(&settings, next.seed..next.seed + 1).next() else {
                break;
            };
            let (score, outcomes) = game?;
            driver.report(next.number, score, outcomes);
        }
    } else {
        driver.recall(&stored.piece.runs);
    }
    // A piece ends when the next game's score comes, so make one up.
    if let Some(next) = driver.take(1) {
        driver.report(next.number, 0.0, Outcomes::default());
    }
    if driver.take_pieces().first() == Some(&stored.piece) {
        return Ok(None);
    }
    let name = store.plan.searches.methods[id.method].name();
    let text = format_args!("the method `{name}` has changed, and its version has not been raised");
    Ok(Some(Change::new(Impact::Study, text)))
}
