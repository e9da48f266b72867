//! Tries a study on a few games, and estimates all of it.

mod careful;

use std::time::{Duration, Instant};

use uphill_coordinator::LoadedStudy;
use uphill_game::{Failure, Job, play_caught};
use uphill_search::Moments;
use uphill_study::{Catalog, Plan, Study};

pub use self::careful::Repeatability;
use crate::{Error, Result};

/// Trial batches grow until one takes this long, which drowns an engine's start-up.
const TRIAL_TIME: Duration = Duration::from_millis(25);
/// Slow games get no more than this, however few they are.
const LONGEST_TRIAL: Duration = Duration::from_secs(1);

/// Bytes on disk, journal and tables together, as measured on the example studies.
const BYTES_PER_SEARCH_GAME: u64 = 10;
const BYTES_PER_EVALUATION: u64 = 50;
const BYTES_PER_VALUE: u64 = 7;
const BYTES_PER_NETWORK: u64 = 3700;

/// What [`check`] has found of a study.
pub struct Check {
    /// What the study resolves to.
    pub plan: Plan,
    /// About how many games it takes, unless its `time` ends it sooner.
    pub games: u64,
    /// About how much disk.
    pub bytes: u64,
    /// How long a game takes one thread.
    pub seconds_per_game: f64,
    /// The scores of games from all over the study.
    pub scores: Moments,
    /// What its seed does, for a game that is costly, can fail or need not repeat itself.
    pub repeatability: Option<Repeatability>,
}

/// Checks a study, plays a few of its games, and estimates the rest. It writes nothing.
///
/// ```
/// let study = uphill::Study::parse("game = 'pacman'\ncompare.pill = [1, 2, 3]")?;
/// assert_eq!(uphill::check(&study, &uphill::catalog())?.games, 3000);
/// # Ok::<(), uphill::Error>(())
/// ```
pub fn check(study: &Study, catalog: &Catalog) -> Result<Check> {
    let plan = LoadedStudy::new(study, catalog)?.plan;
    plan.install().map_err(Error::input)?;
    let capabilities = plan.capabilities();
    let (scores, seconds_per_game, repeatability) =
        if capabilities.costly || capabilities.fallible || !capabilities.deterministic {
            let (scores, repeatability) = careful::trial(&plan)?;
            (scores, repeatability.seconds.mean(), Some(repeatability))
        } else {
            let (scores, seconds_per_game) = quick_trial(&plan)?;
            (scores, seconds_per_game, None)
        };

    let (guess, design) = (plan.estimate(), &plan.design);
    let searching = plan.search_count().saturating_mul(guess.each_search);
    let each_arm = guess.each_playoff + guess.finalists * plan.validation.final_games;
    let validating = (design.arms.len() as u64).saturating_mul(each_arm);
    let value_bytes =
        if design.space.network().is_some() { BYTES_PER_NETWORK } else { BYTES_PER_VALUE };
    let evaluation_bytes = BYTES_PER_EVALUATION + value_bytes * design.tuned().len() as u64;
    let outcome_bytes = BYTES_PER_VALUE * plan.game.schema().outcomes.len() as u64;
    let bytes = (searching / plan.searches.games) as f64 * evaluation_bytes as f64
        + searching as f64 * BYTES_PER_SEARCH_GAME as f64
        + validating as f64 * outcome_bytes as f64;
    let games = searching.saturating_add(validating);
    Ok(Check { plan, games, bytes: bytes as u64, seconds_per_game, scores, repeatability })
}

/// The scores of some games, and the seconds that each took.
fn quick_trial(plan: &Plan) -> Result<(Moments, f64)> {
    let mut count = 4;
    loop {
        let (jobs, began) = (plan.sample_jobs(count), Instant::now());
        let games = play_caught(|| plan.game.engine(), &jobs)
            .map_err(|(place, failure)| failed(plan, failure, &jobs[place]))?;
        let (took, mut scores) = (began.elapsed(), Moments::default());
        for (job, game) in jobs.iter().zip(&games) {
            scores.add(plan.score(game).map_err(|failure| failed(plan, failure, job))?);
        }
        if (took >= TRIAL_TIME && count > 64) || took >= LONGEST_TRIAL {
            return Ok((scores, took.as_secs_f64() / count as f64));
        }
        count *= 4;
    }
}

/// The failure, with the commands that reproduce it.
fn failed(plan: &Plan, mut failure: Failure, job: &Job) -> Error {
    failure.message = plan.describe_failure(&failure, job);
    failure.into()
}
