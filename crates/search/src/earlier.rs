//! Carries a search over from an earlier version of its method, whose code is gone.
//!
//! The games that it played stay the first of the search, and count against the budget. Today's
//! method is built once their results are in. It is told them, starts from the best of them, and
//! plays on seeds that they did not use.

use std::collections::BTreeMap;

use uphill_game::Value;

use crate::{Evaluation, Moments, Point};

/// Games at one point, on consecutive seeds, that a search played under an earlier method.
#[derive(Clone, Debug, PartialEq)]
pub struct EarlierGames {
    /// What was played.
    pub point: Point,
    /// The first game's seed.
    pub seed: u64,
    /// How many games there were.
    pub games: u64,
    /// That method's own count of its rounds.
    pub iteration: u64,
}

/// `played` as a point that a method can move from: a setting that did not apply is as in `start`.
pub(crate) fn complete(played: &[Value], start: &[Value]) -> Point {
    let value = |(played, start): (&Value, &Value)| match played {
        Value::Absent => start.clone(),
        played => played.clone(),
    };
    played.iter().zip(start).map(value).collect()
}

/// The point with the best mean merit and that mean, leaving out points with so few games that
/// theirs would be mostly luck. A study's evaluations have `games` each.
pub fn best(evaluations: &[Evaluation], games: u64) -> Option<(Point, f64)> {
    let mut pooled: BTreeMap<&Point, Moments> = BTreeMap::new();
    for Evaluation { point, merits, .. } in evaluations {
        pooled.entry(point).or_default().extend(merits.iter().copied());
    }
    let most = pooled.values().map(Moments::count).max().unwrap_or(0);
    let enough = most.div_ceil(2).min(games);
    let candidates = pooled.into_iter().filter(|(_, merits)| merits.count() >= enough);
    let means = candidates.map(|(point, merits)| (point.clone(), merits.mean()));
    means.max_by(|a, b| a.1.total_cmp(&b.1))
}
