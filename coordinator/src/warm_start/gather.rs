//! Gathers the search games of a run, whichever methods played them and wherever they are stored.

use std::collections::{BTreeMap, BTreeSet};

use uphill_game::{Phase, Value};
use uphill_proto::wire::{self, EarlierEvaluation, EarlierRun};
use uphill_search::{Point, Run, SearchId};
use uphill_store::{Origin, Result};

use crate::StudyStore;

/// Every new search holds its arm's in memory, so a larger run gives only the latest of each search.
const MOST_EVALUATIONS: usize = 20_000;

/// The games of a finished run come out the same, whoever played them.
pub fn run(old: &StudyStore) -> Result<EarlierRun> {
    let (plan, schema) = (&old.plan, old.plan.game.schema());
    let design = &plan.design;
    let varied: Vec<usize> =
        design.axes.iter().map(|axis| &axis.setting).chain(design.tuned()).copied().collect();
    let is_varied = |name: &str| varied.iter().any(|place| schema.settings[*place].name == name);
    let fixed = design.base.named().filter(|(name, _)| !is_varied(name));
    let mut run = EarlierRun {
        game: plan.study.game.clone(),
        objective: schema.outcomes[plan.objective.outcome].name.clone(),
        fixed: fixed.map(|(name, value)| wire::NamedValue::new(name, value)).collect(),
        varied: varied.iter().map(|place| schema.settings[*place].name.clone()).collect(),
        ..EarlierRun::default()
    };
    let (mut singles, mut instances) = (single_games(old)?, BTreeMap::<Value, u32>::new());
    for arm in 0..design.arms.len() {
        for games in of_arm(old, arm, singles.remove(&arm).unwrap_or_default())? {
            let jobs = plan.template(design.settings(arm, &games.point));
            let mut evaluation = EarlierEvaluation {
                values: varied.iter().map(|place| (&jobs.settings()[*place]).into()).collect(),
                seed: games.seed,
                scores: games.scores().collect(),
                instances: Vec::new(),
            };
            for instance in games.seeds().filter_map(|seed| jobs.job(seed).instance) {
                let place = instances.entry(instance.name.clone()).or_insert_with(|| {
                    run.instances.push((&instance.name).into());
                    run.instances.len() as u32 - 1
                });
                evaluation.instances.push(*place);
            }
            run.evaluations.push(evaluation);
        }
    }
    Ok(run)
}

/// An arm's search games that are stored singly, by their points and seeds.
type Singles = BTreeMap<(Point, u64), f64>;

/// A stand-in is left to the pieces, which have it as its search counted it.
fn single_games(old: &StudyStore) -> Result<BTreeMap<usize, Singles>> {
    let mut arms: BTreeMap<usize, Singles> = BTreeMap::new();
    for id in old.journal.batch_ids()? {
        let Some(batch) = old.journal.batch(id)? else { continue };
        let is_real = !matches!(batch.origin, Origin::Reference | Origin::StandIn);
        if is_real
            && old.plan.seeds.phase(batch.seed) == Phase::Search
            && let Some((arm, point)) = old.plan.design.find(&batch.settings)
        {
            let games = (batch.seed..).zip(old.observations(batch.games)?);
            arms.entry(arm)
                .or_default()
                .extend(games.map(|(seed, it)| ((point.clone(), seed), it.score)));
        }
    }
    Ok(arms)
}

/// Each game once, each search's in order, and then those that are in no piece.
fn of_arm(old: &StudyStore, arm: usize, mut singles: Singles) -> Result<Vec<Run>> {
    let (mut ids, mut searches) = (Vec::new(), Vec::new());
    for method in 0..old.plan.searches.methods.len() {
        // A run that has shrunk or ended early has games past its `starts`.
        let starts =
            old.journal.start_count(old.series(arm, method))?.max(old.plan.searches.starts);
        ids.extend((0..starts).map(|start| SearchId { arm, method, start }));
    }
    for id in ids {
        let pieces = old.journal.pieces_of(old.series(arm, id.method), id.start)?;
        let stored = old
            .earlier_runs(id)?
            .recorded
            .into_iter()
            .chain(pieces.into_iter().flat_map(|it| it.piece.runs));
        let (mut runs, mut seen) = (Vec::new(), BTreeSet::new());
        for run in stored.filter(|run| run.evaluation.is_some()) {
            for (seed, score) in run.seeds().zip(run.scores()) {
                let game = (run.point.clone(), seed);
                singles.remove(&game);
                if seen.insert(game) {
                    add(&mut runs, &run.point, seed, score);
                }
            }
        }
        searches.push(runs);
    }
    let mut rest = Vec::new();
    singles.into_iter().for_each(|((point, seed), score)| add(&mut rest, &point, seed, score));
    rest.sort_by_key(|run| run.seed);
    searches.push(rest);

    let mut ages: Vec<(usize, usize)> = Vec::new();
    for (place, runs) in searches.iter().enumerate() {
        ages.extend((0..runs.len()).map(|age| (age, place)));
    }
    ages.sort_unstable();
    let mut dropped = vec![0; searches.len()];
    ages.iter().skip(MOST_EVALUATIONS).for_each(|(_, place)| dropped[*place] += 1);
    Ok(searches
        .into_iter()
        .zip(dropped)
        .flat_map(|(runs, oldest)| runs.into_iter().skip(oldest))
        .collect())
}

/// Adds a game to the last run if it follows on from that, and otherwise begins another.
fn add(runs: &mut Vec<Run>, point: &Point, seed: u64, score: f64) {
    match runs.last_mut() {
        Some(last) if last.point == *point && last.seeds().end == seed => {
            last.observations.push(score.into())
        }
        _ => runs.push(Run {
            evaluation: None,
            iteration: 0,
            point: point.clone(),
            seed,
            observations: vec![score.into()],
        }),
    }
}
