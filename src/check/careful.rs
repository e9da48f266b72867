//! Tries a game one job at a time: how long it takes, how noisy it is, and what its seed does.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use uphill_game::{Failure, FailureKind, Job, Outcomes, Phase, Settings, play_all};
use uphill_search::Moments;
use uphill_study::Plan;

use super::failed;
use crate::Result;

/// Each of the three rounds plays the fewest games, and more while it has time.
const ROUND_TIME: Duration = Duration::from_secs(1);
const MOST_GAMES: u64 = 100;

/// What a game did on other seeds, and on the same ones again.
#[derive(Clone, Debug, Default)]
pub struct Repeatability {
    /// The seconds that games took.
    pub seconds: Moments,
    /// The scores on several seeds at the same settings, and so on several of any instances.
    pub noise: Moments,
    /// How many instances those were on.
    pub instances: usize,
    /// The outcomes that differed between two seeds on one instance, and never on the same seed.
    pub moved_by_seed: BTreeSet<String>,
    /// How many of those games were played twice.
    pub repeated: usize,
    /// How many of these then gave another score.
    pub other_scores: usize,
    /// Whether every outcome was the same both times.
    pub is_exact: bool,
    /// How many games failed, in a study that has a stand-in for them.
    pub failed: u64,
    /// The names of the outcomes that it gave and does not declare.
    pub extra_outcomes: BTreeSet<String>,
}

struct Played {
    job: Job,
    score: f64,
    outcomes: Outcomes,
}

/// Also gives the scores of games from all over the study.
pub fn trial(plan: &Plan) -> Result<(Moments, Repeatability)> {
    let mut found = Repeatability { is_exact: true, ..Repeatability::default() };
    let spread = round(plan, plan.sample_jobs(MOST_GAMES), 3, &mut found)?;
    let Some(Played { job, .. }) = spread.first() else {
        return Err(
            Failure::new(FailureKind::Crash, "every game failed: `uphill play` shows why").into()
        );
    };
    // Two seeds in a row share an instance, so that both the seed's part and the instance's show.
    let template = plan.template(Settings::clone(&job.settings));
    let count = plan.instances.count(&job.settings, Phase::Search);
    let seed = |turn: u64| turn / 2 % count + (turn / (2 * count) * 2 + turn % 2) * count;
    let first =
        round(plan, (0..MOST_GAMES).map(|turn| template.job(seed(turn))).collect(), 4, &mut found)?;
    // Backwards and on a new engine, in case a game depends on those before it.
    let again = round(plan, first.iter().rev().map(|it| it.job.clone()).collect(), 2, &mut found)?;

    let mut on_instance = BTreeMap::new();
    for game in &first {
        let earlier: &Played = on_instance.entry(game.job.instance_name()).or_insert(game);
        found.moved_by_seed.extend(differing(plan, earlier, game));
    }
    found.instances = on_instance.len();
    for second in &again {
        let Some(twin) = first.iter().find(|it| it.job.seed == second.job.seed) else { continue };
        found.repeated += 1;
        found.other_scores += usize::from(twin.score != second.score);
        found.is_exact &= twin.outcomes == second.outcomes;
        for name in differing(plan, twin, second) {
            found.moved_by_seed.remove(&name);
        }
    }
    found.noise.extend(first.iter().map(|it| it.score));
    let names = spread.iter().flat_map(|it| it.outcomes.extra.keys());
    found.extra_outcomes = names.map(ToString::to_string).collect();

    let mut scores = Moments::default();
    scores.extend(spread.iter().map(|it| it.score));
    Ok((scores, found))
}

/// The names of the outcomes that two games do not share.
fn differing(plan: &Plan, a: &Played, b: &Played) -> Vec<String> {
    let [a, b] = [a, b].map(|game| BTreeSet::from_iter(game.outcomes.iter(plan.game.schema())));
    a.symmetric_difference(&b).map(|(name, _)| (*name).to_owned()).collect()
}

/// Plays at least `fewest` of the jobs, and gives those that did not fail.
fn round(
    plan: &Plan,
    jobs: Vec<Job>,
    fewest: usize,
    found: &mut Repeatability,
) -> Result<Vec<Played>> {
    let (mut played, mut last, mut spent) = (Vec::new(), Instant::now(), Duration::ZERO);
    let results = play_all(plan.game.engine(), jobs.clone());
    for (place, (result, job)) in results.zip(jobs).enumerate() {
        // The first may include a long-lived process's start.
        let took = std::mem::replace(&mut last, Instant::now()).elapsed();
        if place > 0 {
            found.seconds.add(took.as_secs_f64());
            spent += took;
        }
        match result.and_then(|outcomes| Ok((plan.score(&outcomes)?, outcomes))) {
            Ok((score, outcomes)) => played.push(Played { job, score, outcomes }),
            Err(failure)
                if failure.kind != FailureKind::Setup && plan.game.stand_in(&job).is_some() =>
            {
                found.failed += 1
            }
            Err(failure) => return Err(failed(plan, failure, &job)),
        }
        if place + 1 >= fewest && spent > ROUND_TIME {
            break;
        }
    }
    Ok(played)
}
