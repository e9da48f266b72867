//! Turns the observations' means into utilities, on whose scale a Gaussian model has a chance to hold.
//!
//! There are several ways, and the likelihood chooses. All but the plain means make light of wild
//! games, so they are offered only while the settings seem to have no part in those.

use super::observation::Observation;
use super::outliers;
use super::quantiles::Quantiles;
use super::risk::Risk;
use crate::Moments;

/// A logarithm is taken of the distance from the best or the worst mean, plus this much of the
/// means' spread.
const OFFSETS: [f64; 3] = [4.0, 1.0, 0.25];
/// Or else the means are drawn in beyond so many times that spread.
const LIMITS: [f64; 2] = [2.0, 6.0];
/// No mean lies further out than this, so that its square is a number.
const FURTHEST: f64 = 1e50;

/// The observations' means under one transformation.
#[derive(Clone, Default)]
pub struct Utilities {
    pub values: Vec<f64>,
    /// The sum of the logarithms of its slopes, by which likelihoods of different ones compare.
    pub log_jacobian: f64,
}

/// The transformations to choose from, each with a mean of 0 and a variance of 1.
pub fn transformations(observations: &[Observation], risk: Risk) -> Vec<Utilities> {
    let values = observations.iter().map(Observation::mean).collect();
    let plain = Utilities { values, ..Utilities::default() };
    let mut all = Vec::new();
    for means in [plain].into_iter().chain(outliers::robust_means(observations)) {
        let quantiles = Quantiles::of(means.values.clone());
        let (centre, spread) = (quantiles.at(0.7), quantiles.upper_spread().unwrap_or(1.0));
        let means =
            means.map(|mean| (((mean - centre) / spread).clamp(-FURTHEST, FURTHEST), 1.0 / spread));
        if risk == Risk::Uneven {
            return vec![means.standardized()];
        }
        // Where many tie, as wins and losses do, any stretching of the scale would seem to help.
        if !quantiles.has_many_ties() {
            for offset in OFFSETS {
                all.extend([1.0, -1.0].map(|side| means.logarithmic(side, offset)));
            }
        }
        for limit in LIMITS {
            // A bad mean may count for as much as the best does, or a gamble would seem to pay.
            let best = draw_in(((quantiles.at(1.0) - centre) / spread).min(FURTHEST), limit).0;
            let lower_limit = limit.max(best / 2.0);
            all.push(means.map(|mean| draw_in(mean, if mean < 0.0 { lower_limit } else { limit })));
        }
        all.push(means);
    }
    all.iter().map(Utilities::standardized).collect()
}

impl Utilities {
    /// `curve` gives a new value, and its slope.
    fn map(&self, curve: impl Fn(f64) -> (f64, f64)) -> Self {
        let mut mapped = Self { values: Vec::new(), ..*self };
        for (value, slope) in self.values.iter().map(|value| curve(*value)) {
            mapped.values.push(value);
            mapped.log_jacobian += libm::log(slope);
        }
        mapped
    }

    /// Spreads out the values near the best if `side` is 1, and near the worst if it is -1.
    fn logarithmic(&self, side: f64, offset: f64) -> Self {
        let end = self.values.iter().map(|value| side * value).fold(f64::MIN, f64::max);
        self.map(|value| {
            let distance = end - side * value + offset;
            (-side * libm::log(distance), 1.0 / distance)
        })
    }

    fn standardized(&self) -> Self {
        let moments = Moments::of(&self.values);
        let sd = moments.sd().filter(|sd| *sd > 0.0).unwrap_or(1.0);
        Self {
            values: self.values.iter().map(|value| (value - moments.mean()) / sd).collect(),
            log_jacobian: self.log_jacobian - self.values.len() as f64 * libm::log(sd),
        }
    }
}

/// A deviation beyond the limit, drawn in, and the slope there. However bad it is, it counts as
/// less than twice the limit. A good one may be the first sign of a narrow peak, and keeps more.
pub fn draw_in(deviation: f64, limit: f64) -> (f64, f64) {
    if deviation.abs() <= limit {
        return (deviation, 1.0);
    }
    let share = limit / deviation.abs();
    if deviation < 0.0 {
        (-limit * (2.0 - share), share * share)
    } else {
        (limit * (1.0 - libm::log(share)), share)
    }
}
