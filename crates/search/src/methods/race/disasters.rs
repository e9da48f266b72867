//! Finds the observations that fell off a cliff, such as settings at which a program crashes.
//!
//! No smooth model holds across a cliff. So those observations are left out of the model of
//! utilities, and a second model learns where they lie.

use std::collections::BTreeMap;

use super::observation::Observation;
use super::quantiles::Quantiles;

/// A cliff is this many times as high as the whole range of the means above it.
const HEIGHT: f64 = 1.5;
/// At least this many observations, and this part of them all, lie above a cliff.
const FEWEST_SAFE: usize = 8;
const SAFE_PARTS: usize = 4;

/// A gap in the observations' means, far below the best.
#[derive(Clone, Copy)]
pub struct Cliff {
    /// The merit below which a game is a disaster.
    pub threshold: f64,
    /// Whether each point has kept to one side. If not, disasters are a matter of chance, and their
    /// risk is part of the mean.
    pub is_certain: bool,
}

pub fn cliff(observations: &[Observation]) -> Option<Cliff> {
    let means = Quantiles::of(observations.iter().map(Observation::mean));
    let (sorted, best) = (means.sorted(), means.at(1.0));
    let fewest = FEWEST_SAFE.max(sorted.len() / SAFE_PARTS);
    let candidates = &sorted[..(sorted.len() + 1).checked_sub(fewest)?];
    let is_cliff = |pair: &&[f64]| pair[1] < best && pair[1] - pair[0] > HEIGHT * (best - pair[1]);
    let cliff = candidates.windows(2).rev().find(is_cliff)?;
    let threshold = cliff[0].midpoint(cliff[1]);

    let mut sides = BTreeMap::new();
    let is_certain = observations.iter().all(|Observation { candidate, merits, .. }| {
        let side = *sides.entry(&candidate.played).or_insert(merits[0] < threshold);
        merits.iter().all(|merit| (*merit < threshold) == side)
    });
    is_of_settings(observations, threshold).then_some(Cliff { threshold, is_certain })
}

/// The threshold of a cliff whose disasters are certain.
pub fn threshold(observations: &[Observation]) -> Option<f64> {
    cliff(observations).filter(|cliff| cliff.is_certain).map(|cliff| cliff.threshold)
}

/// The observations as ones of safety: 1 above the threshold, and -1 below it.
pub fn labels(observations: &[Observation], threshold: f64) -> Vec<Observation> {
    let label = |observation: &Observation| Observation {
        merits: vec![(observation.mean() - threshold).signum()],
        ..observation.clone()
    };
    observations.iter().map(label).collect()
}

/// A hard instance drags down all the points that play it, and that is no cliff.
fn is_of_settings(observations: &[Observation], threshold: f64) -> bool {
    let is_disaster = |observation: &Observation| observation.mean() < threshold;
    let mut rounds = observations.chunk_by(|a, b| a.round == b.round);
    rounds.any(|round| round.iter().any(is_disaster) && !round.iter().all(is_disaster))
}
