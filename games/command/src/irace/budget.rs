//! How many games a scenario allows, and how long each may take.

use super::scenario::Scenario;
use super::{Error, Result};

/// A study's longest, which is as good as none.
const LONGEST_TIMEOUT: u64 = 1_000_000_000;

/// The games of a search, for a scenario that tunes so many parameters.
pub fn games(scenario: &Scenario, parameters: usize, notes: &mut Vec<String>) -> Result<u64> {
    let most = scenario.positive("maxExperiments")?;
    if let Some(least) = scenario.positive("minExperiments")? {
        return Ok(least.max(least_for_a_race(scenario, parameters)?));
    }
    match (most, scenario.positive("maxTime")?, scenario.positive("boundMax")?) {
        (Some(games), None, _) => Ok(games),
        (None, Some(seconds), Some(bound)) => {
            let games = seconds.div_ceil(bound);
            notes.push(format!(
                "the budget is {games} games, which fill `maxTime` if each runs to `boundMax`: \
                 raise it if most end sooner"
            ));
            Ok(games)
        }
        (_, Some(_), _) => Err(scenario.error(
            "maxTime",
            "`maxTime` cannot be carried over: a budget here is a number of games, so give \
             `maxExperiments` in its place",
        )),
        (None, None, _) => {
            Err(Error(format!("{}: `maxExperiments` is missing", scenario.file.display())))
        }
    }
}

/// What irace raises `minExperiments` to: enough for each of its iterations to race the survivors
/// and one more, over as many instances as the last one has.
fn least_for_a_race(scenario: &Scenario, parameters: usize) -> Result<u64> {
    let option = |name, default| Ok(scenario.positive(name)?.unwrap_or(default) as f64);
    let usual = 2 + u64::from(parameters.max(1).ilog2());
    let (iterations, survivors) = (option("nbIterations", usual)?, option("minNbSurvival", usual)?);
    let block = option("blockSize", 1)?;
    let first = option("mu", 5)?.max(option("firstTest", 5)? * block);
    let each = option("eachTest", 1)? * block;
    let new = scenario.count("elitistNewInstances")?.unwrap_or(1) as f64 * block;
    let later = if !is_elitist(scenario) {
        4.0 * each
    } else if iterations > 5.0 {
        (iterations - 5.0) * new + 5.0 * each.max(new)
    } else {
        (iterations - 1.0) * each.max(new)
    };
    Ok(((survivors + 1.0) * iterations * (first + each + later)).min(i32::MAX.into()) as u64)
}

fn is_elitist(scenario: &Scenario) -> bool {
    !scenario.has("elitist") || scenario.is_on("elitist")
}

/// The bound that every game's runner is given.
pub fn bound(scenario: &Scenario, notes: &mut Vec<String>) -> Result<Option<u64>> {
    let Some(bound) = scenario.positive("boundMax")? else {
        if scenario.is_on("capping") {
            return Err(scenario.error("capping", "`capping` needs a `boundMax`"));
        }
        return Ok(None);
    };
    let by_default = scenario.positive("maxTime")?.is_some() && is_elitist(scenario);
    if scenario.is_on("capping") || !scenario.has("capping") && by_default {
        if scenario.positive("boundPar")?.is_some_and(|penalty| penalty != 1) {
            let why = "`boundPar` cannot be carried over: have the runner print the penalised cost";
            return Err(scenario.error("boundPar", why));
        }
        notes.push(format!("there is no capping: every game is given the whole bound, {bound}"));
    }
    Ok(Some(bound))
}

/// The seconds after which a game has failed, if the scenario has a say in that.
pub fn timeout(scenario: &Scenario, bound: Option<u64>) -> Result<Option<u64>> {
    // The default of an hour must not cut short a game that keeps to its bound.
    let roomy = bound.map(|bound| 2 * bound).filter(|seconds| *seconds > 3600);
    let seconds = scenario.positive("targetRunnerTimeout")?.or(roomy);
    Ok(seconds.map(|seconds| seconds.min(LONGEST_TIMEOUT)))
}
