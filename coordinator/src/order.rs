//! The order that searches are played in, and who drives each. Neither changes a result.

use uphill_search::SearchId;
use uphill_study::Plan;

/// A search with this many games in play is driven here, so that all workers share them.
const HOSTED_FROM_GAMES: u64 = 256;

/// This many searches keep the workers busy even if each runs on one thread.
const MANY_SEARCHES: u64 = 256;

/// The starts are taken in this many rounds, or in more to keep a round's searches in memory.
const ROUNDS: u64 = 16;
const MOST_STARTS_IN_A_ROUND: u64 = 128;
const MOST_WARM_STARTS_IN_A_ROUND: u64 = 4;

fn starts_in_a_round(plan: &Plan) -> u64 {
    let searches = &plan.searches;
    if searches.is_open_ended {
        return searches.starts;
    }
    let most = if searches.warm_starts.is_empty() {
        MOST_STARTS_IN_A_ROUND
    } else {
        MOST_WARM_STARTS_IN_A_ROUND
    };
    searches.starts.div_ceil(ROUNDS).min(most)
}

/// The searches of one round advance together, and come before those of the next.
pub fn round_of(plan: &Plan, id: SearchId) -> u64 {
    id.start / starts_in_a_round(plan)
}

/// The searches go in rounds of some starts, so that a stopped study has something of every arm.
/// Within a round they go arm by arm, so that an engine's caches hold one arm's tables at a time.
pub fn search_in_turn(plan: &Plan, turn: u64) -> SearchId {
    let (methods, starts) = (plan.searches.methods.len(), plan.searches.starts);
    let (series, stride) = ((plan.design.arms.len() * methods) as u64, starts_in_a_round(plan));
    let first = turn / (series * stride) * stride;
    let (rest, length) = (turn - first * series, stride.min(starts - first));
    let place = (rest / length) as usize;
    SearchId { arm: place / methods, method: place % methods, start: first + rest % length }
}

/// Whether a search is driven here, with its games shared out, and not by one worker's thread.
pub fn is_hosted(plan: &Plan, id: SearchId, budget: Option<u64>) -> bool {
    let (searches, capabilities) = (&plan.searches, plan.capabilities());
    let method = &searches.methods[id.method].kind;
    // A worker has not the user's table or earlier runs, nor room in a message for many networks.
    if capabilities.stores_each_game()
        || !searches.warm_starts.is_empty()
        || method.info.supports.table
        || plan.design.space.network().is_some()
    {
        return true;
    }
    let are_few = plan.search_count() < MANY_SEARCHES;
    let parallel = if are_few { plan.parallel(id, budget) } else { searches.parallel.unwrap_or(0) };
    let in_play = method.factory.games_in_play(searches.size(id.method), parallel);
    in_play >= HOSTED_FROM_GAMES || (are_few && plan.lanes(id.arm) == 1)
}
