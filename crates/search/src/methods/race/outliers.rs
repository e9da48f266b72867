//! Means in which the games that lie far from the others at their own point are drawn in.

use super::observation::Observation;
use super::quantiles::Quantiles;
use super::utility::{Utilities, draw_in};

/// An outlier lies beyond this many spreads, and this many more for the fourth root of the games.
/// So a long search counts ever more of the tails.
const FIRST_LIMIT: f64 = 1.5;
const LIMIT_GROWTH: f64 = 0.25;

/// The observations' means with their outliers drawn in, if there are any.
pub fn robust_means(observations: &[Observation]) -> Option<Utilities> {
    let samples: Vec<_> = observations.iter().map(Observation::sample).collect();
    let spread = Quantiles::pooled(&samples).spread()?;
    let games: f64 = observations.iter().map(Observation::games).sum();
    let limit = spread * (FIRST_LIMIT + LIMIT_GROWTH * games.sqrt().sqrt());

    let mut means = Utilities::default();
    for (observation, sample) in observations.iter().zip(samples) {
        let limit = if observation.can_show_outliers() { limit } else { f64::INFINITY };
        let (median, mut sum, mut slopes) = (sample.at(0.5), 0.0, 0.0);
        for merit in &observation.merits {
            let (deviation, slope) = draw_in(merit - median, limit);
            sum += deviation;
            slopes += slope;
        }
        means.values.push(median + sum / observation.games());
        means.log_jacobian += libm::log(slopes / observation.games());
    }
    (means.log_jacobian < 0.0).then_some(means)
}
