//! Gathers what each search played under a method that has since changed, for it to go on from.
//!
//! A worker's search has its games in its pieces. One that the coordinator drove has them in
//! batches, of which the latest are in no piece yet. Those are told apart by their seeds, since each
//! search counts up from a first seed of its own.

use std::collections::{BTreeMap, BTreeSet};

use uphill_game::{Observation, Phase};
use uphill_search::{EarlierGames, Point, Run, SearchId};
use uphill_store::{EarlierRuns, Origin, Result};
use uphill_study::Study;

use crate::StudyStore;

/// Sets aside the searches that the `earlier` study had of these methods.
pub fn searches(store: &StudyStore, earlier: &Study, methods: &BTreeSet<usize>) -> Result<()> {
    if methods.is_empty() {
        return Ok(());
    }
    let plan = &store.plan;
    for &method in methods {
        let name = plan.searches.methods[method].name();
        tracing::info!(
            "`{name}` has changed: its finished searches stand, and the others go on from their games"
        );
    }
    let mut batches = search_batches(store)?;
    for arm in 0..plan.design.arms.len() {
        let first_seed = |id: SearchId| (plan.search_seeds(id).search, id);
        let mut searches = Vec::new();
        for (method, chosen) in plan.searches.methods.iter().enumerate() {
            if earlier.search.methods.iter().flatten().any(|it| it == chosen.name()) {
                // A study that has shrunk has searches past its `starts`, which it may grow back to.
                let stored = store.journal.start_count(store.series(arm, method))?;
                let starts = 0..stored.max(earlier.search.starts.unwrap_or(0));
                searches.extend(starts.map(|start| first_seed(SearchId { arm, method, start })));
            }
        }
        searches.sort_unstable();

        let mut runs = batches.remove(&arm).unwrap_or_default();
        runs.sort_by_key(|run| run.seed);
        for (first, id) in searches.into_iter().rev() {
            let own = runs.split_off(runs.partition_point(|run| run.seed < first));
            if methods.contains(&id.method) {
                let earlier = gather(store, id, own)?;
                store.journal.retire_search(store.series(id.arm, id.method), id.start, &earlier)?;
            }
        }
    }
    Ok(())
}

/// The games that a search is to ask for first, in the order that their results are at hand.
pub fn earlier_games(earlier: &EarlierRuns) -> Vec<EarlierGames> {
    let searched =
        earlier.recorded.iter().chain(&earlier.in_batches).filter(|run| run.evaluation.is_some());
    let games = |run: &Run| EarlierGames {
        point: run.point.clone(),
        seed: run.seed,
        games: run.observations.len() as u64,
        iteration: run.iteration,
    };
    searched.map(games).collect()
}

/// Each arm's batches of search games, the oldest first.
fn search_batches(store: &StudyStore) -> Result<BTreeMap<usize, Vec<Run>>> {
    let mut runs: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for id in store.journal.batch_ids()? {
        let Some(batch) = store.journal.batch(id)? else { continue };
        if batch.origin == Origin::Reference || store.plan.seeds.phase(batch.seed) != Phase::Search
        {
            continue;
        }
        if let Some((arm, point)) = store.plan.design.find(&batch.settings) {
            let scores = store.observations(batch.games)?.into_iter().map(|it| it.score.into());
            let run = Run {
                evaluation: Some(0),
                iteration: 0,
                point,
                seed: batch.seed,
                observations: scores.collect(),
            };
            runs.entry(arm).or_default().push(run);
        }
    }
    Ok(runs)
}

/// Each game of a search once, wherever it is stored. `batches` are its own, in the order of their seeds.
fn gather(store: &StudyStore, id: SearchId, batches: Vec<Run>) -> Result<EarlierRuns> {
    let mut gathered = EarlierRuns::default();
    // A table is evaluated row by row whatever the scores, so it begins again and finds its games.
    if store.plan.searches.methods[id.method].kind.info.supports.table {
        return Ok(gathered);
    }
    let before = store.earlier_runs(id)?;
    let pieces = store.journal.pieces_of(store.series(id.arm, id.method), id.start)?;
    let known = before.recorded.into_iter().chain(before.in_batches);
    let mut seen = BTreeSet::new();
    for run in known.chain(pieces.into_iter().flat_map(|stored| stored.piece.runs)) {
        let settings = store.plan.design.settings(id.arm, &run.point);
        let is_in_batches = store.journal.stretch(&settings, run.seeds())?.stored;
        let runs = if is_in_batches { &mut gathered.in_batches } else { &mut gathered.recorded };
        for (seed, observation) in unseen(&run, &mut seen) {
            let continues = runs.last().is_some_and(|last| last.evaluation == run.evaluation);
            append(runs, continues, &run, seed, observation);
        }
    }
    // Held-out games are asked for last, and are recalled only in that order.
    gathered.recorded.sort_by_key(|run| run.evaluation.is_none());

    let iteration = gathered.in_batches.iter().map(|run| run.iteration).max().unwrap_or(0);
    let mut by_point: BTreeMap<Point, (usize, Vec<Run>)> = BTreeMap::new();
    for (order, batch) in batches.into_iter().enumerate() {
        let (_, runs) = by_point.entry(batch.point.clone()).or_insert((order, Vec::new()));
        let batch = Run { iteration, ..batch };
        for (seed, observation) in unseen(&batch, &mut seen) {
            append(runs, true, &batch, seed, observation);
        }
    }
    let ordered = by_point
        .into_values()
        .flat_map(|(order, runs)| runs.into_iter().map(move |it| (order, it)));
    let mut rest: Vec<_> = ordered.collect();
    rest.sort_by_key(|(order, run)| (run.seed, *order));
    gathered.in_batches.extend(rest.into_iter().map(|(_, run)| run));
    Ok(gathered)
}

fn unseen(run: &Run, seen: &mut BTreeSet<(u64, Point)>) -> Vec<(u64, Observation)> {
    let games = run.seeds().zip(run.observations.iter().cloned());
    games.filter(|(seed, _)| seen.insert((*seed, run.point.clone()))).collect()
}

/// Adds one of `source`'s games to the last run if it `may_continue` that and follows on from it,
/// and otherwise begins another.
fn append(
    runs: &mut Vec<Run>,
    may_continue: bool,
    source: &Run,
    seed: u64,
    observation: Observation,
) {
    match runs.last_mut() {
        Some(last) if may_continue && last.point == source.point && last.seeds().end == seed => {
            last.observations.push(observation);
        }
        _ => runs.push(Run {
            evaluation: source.evaluation,
            iteration: source.iteration,
            point: source.point.clone(),
            seed,
            observations: vec![observation],
        }),
    }
}
