//! Judges the wild games: those far from the others at their own point, such as a rare penalty, a
//! jackpot or a very hard instance.
//!
//! To draw them in is only fair if they strike all settings alike. If not, they are part of what is
//! being tuned.

use super::disasters;
use super::observation::Observation;
use super::quantiles::Quantiles;
use crate::{Moments, Space};

/// A wild game lies this many spreads from its observation's median, both by that observation's own
/// games and by all the games.
const WILD: f64 = 5.0;
/// A lone trend is significant beyond this squared standard score.
const CRITICAL_SQUARE: f64 = 7.5;
/// One that has been found stands down to this, as a search that heeds it sees fewer wild games.
const STANDING_SQUARE: f64 = 3.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Risk {
    /// No game is wild.
    None,
    /// Some are, and nothing shows that the settings have a part in it.
    Even,
    /// How often or how far games are wild depends on the settings.
    Uneven,
}

/// An observation, and how much its wild games come to.
struct Excess<'a> {
    observation: &'a Observation,
    sum: f64,
}

pub fn assess(space: &Space, observations: &[Observation], before: Risk) -> Risk {
    let mut excesses = match disasters::cliff(observations) {
        Some(cliff) if !cliff.is_certain => disaster_counts(observations, cliff.threshold),
        _ => wild_deviations(observations),
    };
    let largest = excesses.iter().map(|it| it.sum.abs()).fold(0.0, f64::max);
    if largest == 0.0 {
        return Risk::None;
    }
    excesses.iter_mut().for_each(|it| it.sum /= largest);

    let features = features(space, &excesses);
    let lone = if before == Risk::Uneven { STANDING_SQUARE } else { CRITICAL_SQUARE };
    let critical = lone + 2.0 * libm::log(features.len() as f64);
    if features.iter().any(|feature| trend(feature, &excesses) > critical) {
        Risk::Uneven
    } else {
        Risk::Even
    }
}

/// A cliff tells the wild games even where a point has only one.
fn disaster_counts(observations: &[Observation], threshold: f64) -> Vec<Excess<'_>> {
    let count = |it: &Observation| it.merits.iter().filter(|merit| **merit < threshold).count();
    observations
        .iter()
        .map(|observation| Excess { observation, sum: count(observation) as f64 })
        .collect()
}

/// The wild games' deviations from their observation's median.
fn wild_deviations(observations: &[Observation]) -> Vec<Excess<'_>> {
    let judged = observations.iter().filter(|it| it.can_show_outliers());
    let samples: Vec<_> = judged.map(|it| (it, it.sample())).collect();
    if samples.is_empty() {
        return Vec::new();
    }
    let usual = Quantiles::pooled(samples.iter().map(|(_, sample)| sample)).spread().unwrap_or(0.0);
    let mut excesses = Vec::new();
    for (observation, sample) in samples {
        let (median, limit) = (sample.at(0.5), WILD * usual.max(sample.median_deviation()));
        let deviations = observation.merits.iter().map(|merit| merit - median);
        excesses.push(Excess { observation, sum: deviations.filter(|it| it.abs() > limit).sum() });
    }
    excesses
}

/// Each number's place, and whether each name was played, at every observation.
fn features(space: &Space, excesses: &[Excess]) -> Vec<Vec<f64>> {
    let mut features = Vec::new();
    for (axis, range) in space.ranges().enumerate() {
        let place = |it: &Excess| it.observation.candidate.place[axis].unwrap_or(0.5);
        let places: Vec<_> = excesses.iter().map(place).collect();
        if range.is_ordered() {
            features.push(places);
            continue;
        }
        let mut names = places.clone();
        names.sort_by(f64::total_cmp);
        names.dedup();
        for name in names {
            features.push(places.iter().map(|it| f64::from(*it == name)).collect());
        }
    }
    features
}

/// The squared standard score of the excesses' trend along a feature. Points are compared only
/// within their rounds, so what a seed does to them all drops out.
fn trend(feature: &[f64], excesses: &[Excess]) -> f64 {
    let (mut score, mut variance, mut first) = (0.0, 0.0, 0);
    let mut largest_term: f64 = 0.0;
    for round in excesses.chunk_by(|a, b| a.observation.round == b.observation.round) {
        let places = &feature[first..][..round.len()];
        first += round.len();
        let sums: Vec<_> = round.iter().map(|it| it.sum).collect();
        let (along, excess) = (Moments::of(places), Moments::of(&sums));
        let products =
            places.iter().zip(&sums).map(|(at, sum)| (at - along.mean()) * (sum - excess.mean()));
        for product in products {
            score += product;
            largest_term = largest_term.max(product.abs());
        }
        // The score's variance if the round's excesses were dealt out at random.
        if let (Some(along), Some(excess)) = (along.variance(), excess.variance()) {
            variance += along * excess * (round.len() - 1) as f64;
        }
    }
    // One wild game at an unusual point is no trend.
    let score = (score.abs() - largest_term).max(0.0);
    if variance > 0.0 { score * score / variance } else { 0.0 }
}
