//! Draws in the games that lie far from the others at their own point, as Catoni's estimator of a
//! mean does.
//!
//! That is only fair if such games strike all settings alike. If some settings risk them more, they
//! are part of what is being tuned, and every game counts in full.

use super::observation::Observation;
use super::quantiles::Quantiles;
use super::utility::{Utilities, draw_in};
use crate::Space;

/// It takes this many games to tell which of them is the odd one.
const FEWEST_GAMES: usize = 3;
/// The games of an observation from which its median is judged.
const SAMPLED_GAMES: usize = 9;
/// An outlier lies beyond this many spreads, and this many more for the fourth root of the games. So
/// a long search counts ever more of the tails.
const FIRST_LIMIT: f64 = 1.5;
const LIMIT_GROWTH: f64 = 0.25;
/// A lone trend is significant beyond this squared standard score.
const CRITICAL_SQUARE: f64 = 5.0;

/// The observations' means with their outliers drawn in, if there are any and that is fair.
pub fn robust_means(space: &Space, observations: &[Observation]) -> Option<Utilities> {
    let sample = |it: &Observation| it.merits[..it.merits.len().min(SAMPLED_GAMES)].to_vec();
    let spread = Quantiles::of(observations.iter().flat_map(sample)).spread()?;
    let games: usize = observations.iter().map(|it| it.merits.len()).sum();
    let limit = spread * (FIRST_LIMIT + LIMIT_GROWTH * (games as f64).sqrt().sqrt());

    let mut means = Utilities::default();
    let mut counts = Vec::new();
    for observation in observations {
        let merits = &observation.merits;
        let median = Quantiles::of(sample(observation)).at(0.5);
        let limit = if merits.len() < FEWEST_GAMES { f64::INFINITY } else { limit };
        let (mut sum, mut slopes, mut outliers) = (0.0, 0.0, 0.0);
        for merit in merits {
            let (deviation, slope) = draw_in(merit - median, limit);
            sum += deviation;
            slopes += slope;
            if slope < 1.0 {
                outliers += deviation.signum();
            }
        }
        means.values.push(median + sum / merits.len() as f64);
        means.log_jacobian += libm::log(slopes / merits.len() as f64);
        if merits.len() >= FEWEST_GAMES {
            counts.push((observation, outliers));
        }
    }
    (means.log_jacobian < 0.0 && !depend_on_settings(space, &counts)).then_some(means)
}

/// A score test for a trend in the rate of outliers, along each number and for each name.
fn depend_on_settings(space: &Space, counts: &[(&Observation, f64)]) -> bool {
    let games = |observation: &Observation| observation.merits.len() as f64;
    let total: f64 = counts.iter().map(|(it, _)| games(it)).sum();
    let rate = counts.iter().map(|(_, outliers)| outliers).sum::<f64>() / total;
    let excess = |(it, outliers): &(&Observation, f64)| outliers - rate * games(it);
    let variance = counts.iter().map(|it| excess(it) * excess(it)).sum::<f64>() / total;

    let mut features: Vec<Vec<f64>> = Vec::new();
    for (axis, range) in space.ranges().enumerate() {
        let places: Vec<_> =
            counts.iter().map(|(it, _)| it.candidate.place[axis].unwrap_or(0.5)).collect();
        if range.is_ordered() {
            features.push(places);
        } else {
            let mut names = places.clone();
            names.sort_by(f64::total_cmp);
            names.dedup();
            features.extend(
                names.iter().map(|name| places.iter().map(|it| f64::from(it == name)).collect()),
            );
        }
    }
    let critical = CRITICAL_SQUARE + 2.0 * libm::log(features.len() as f64);
    features.iter().any(|feature| {
        let pairs = || feature.iter().zip(counts);
        let mean = pairs().map(|(at, (it, _))| at * games(it)).sum::<f64>() / total;
        let score: f64 = pairs().map(|(at, count)| (at - mean) * excess(count)).sum();
        let spread: f64 = pairs().map(|(at, (it, _))| (at - mean) * (at - mean) * games(it)).sum();
        score * score > critical * variance * spread
    })
}
