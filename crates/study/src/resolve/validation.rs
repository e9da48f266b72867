//! `[validate]`.

use uphill_game::Phase;

use super::numeric;
use crate::{Key, Mistake, Plan, Searches, Study, Validation, limits};

const DEFAULT_HOLDOUT_GAMES: u64 = 30;
const DEFAULT_FINAL_GAMES: u64 = 1000;

/// Costly games are played no fewer times than this. A final of 100 has 19 chances in 20 to meet
/// what happens in 3% of games.
const FEWEST_HOLDOUT_GAMES: u64 = 10;
const FEWEST_FINAL_GAMES: u64 = 100;

/// What stands in for the budget of a search whose length is not known yet, as a table's is not.
const USUAL_BUDGET: u64 = 1000;

fn key(name: &str) -> Key {
    Key::new(["validate", name])
}

/// It reads all of `plan`, and of its validation what concerns the instances.
pub fn resolve(study: &Study, plan: &Plan) -> Result<Validation, Mistake> {
    let Validation { holdout_games, final_games, .. } = usual(plan, &plan.searches);
    let holdout_games = study.validate.holdout_games.unwrap_or(holdout_games);
    let final_games = study.validate.final_games.unwrap_or(final_games);
    let most = plan.seeds.most_trials() - 1;
    Ok(Validation {
        holdout_games: key("holdout_games")
            .count(holdout_games, 1..=limits::EVALUATION_GAMES.min(most))?,
        final_games: key("final_games").count(final_games, 1..=limits::GAMES.min(most))?,
        outcomes: further_outcomes(&study.validate.outcomes, plan)?,
        ..plan.validation
    })
}

/// The default numbers of games, if the plan had these searches.
pub fn usual(plan: &Plan, searches: &Searches) -> Validation {
    let (holdout_games, final_games) = if plan.capabilities().costly && !searches.methods.is_empty()
    {
        share_of_budget(plan, searches)
    } else {
        (DEFAULT_HOLDOUT_GAMES, DEFAULT_FINAL_GAMES)
    };
    Validation { holdout_games, final_games, ..Validation::default() }
}

/// Held-out and final games that come to about a fifth of one long search's. Each meet their
/// instances equally often if that is affordable, and the final meets all that the study names for
/// it in any case.
fn share_of_budget(plan: &Plan, searches: &Searches) -> (u64, u64) {
    let mut own = (0..searches.methods.len()).filter_map(|method| searches.own_games(method));
    let budget = searches.given_budget().or(own.find(|games| *games > 0)).unwrap_or(USUAL_BUDGET);
    let picks = 1 + u64::from(plan.design.baseline.is_some());
    let mut finals = (budget * 3 / 20 / picks).max(FEWEST_FINAL_GAMES);
    let instances = plan.instances.count(&plan.design.base, Phase::Final);
    let are_named = plan.instances.has_held_out() && plan.validation.holdout_share.is_none();
    if instances <= finals || are_named {
        finals = finals.next_multiple_of(instances);
    }
    let mut holdout = (budget / 40).max(FEWEST_HOLDOUT_GAMES);
    let instances = plan.instances.count(&plan.design.base, Phase::Holdout);
    if instances <= holdout {
        holdout = holdout.next_multiple_of(instances);
    }
    (holdout.min(limits::EVALUATION_GAMES), finals)
}

/// The outcomes to compare besides the one that is tuned.
fn further_outcomes(names: &[String], plan: &Plan) -> Result<Vec<String>, Mistake> {
    if names.is_empty() {
        return Ok(Vec::new());
    }
    let check = |key: &Key, name: &String| {
        // Only its games can tell which outcomes such a game has.
        if !plan.capabilities().open_outcomes {
            numeric(name, &plan.schema).map_err(|why| key.bad_value(why))?;
        }
        Ok(name.clone())
    };
    let mut names = key("outcomes").set(names, check, String::clone)?;
    if names.len() > limits::COMPARED {
        return Err(
            key("outcomes").bad_key(format_args!("there may be at most {}", limits::COMPARED))
        );
    }
    names.retain(|name| *name != plan.schema.outcomes[plan.objective.outcome].name);
    Ok(names)
}
