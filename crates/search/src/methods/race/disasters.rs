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

/// The merit below which an observation is a disaster, if there is a cliff.
///
/// There is none if any point has had games on both sides. Disasters are then a matter of chance,
/// and their risk is part of the mean.
pub fn threshold(observations: &[Observation]) -> Option<f64> {
    let means = Quantiles::of(observations.iter().map(Observation::mean));
    let (sorted, best) = (means.sorted(), means.at(1.0));
    let fewest = FEWEST_SAFE.max(sorted.len() / SAFE_PARTS);
    let candidates = &sorted[..(sorted.len() + 1).checked_sub(fewest)?];
    let is_cliff = |pair: &&[f64]| pair[1] < best && pair[1] - pair[0] > HEIGHT * (best - pair[1]);
    let cliff = candidates.windows(2).rev().find(is_cliff)?;
    let threshold = cliff[0].midpoint(cliff[1]);

    let mut sides = BTreeMap::new();
    for Observation { candidate, merits, .. } in observations {
        let side = *sides.entry(&candidate.played).or_insert(merits[0] < threshold);
        if merits.iter().any(|merit| (*merit < threshold) != side) {
            return None;
        }
    }
    is_of_settings(observations, threshold).then_some(threshold)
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
