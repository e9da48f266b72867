//! How each setting moves the score: an additive model, fitted to a sample of the evaluations.
//!
//! A search that homes in tries good values of all its settings together, so a plain mean by value
//! would credit each with the others' work. Backfitting takes the others' parts out first.

use uphill_analysis::SampleStats;

use super::evaluations::{Evaluation, FOLDS};
use super::scale::Scale;

/// A smaller sample says nothing.
const FEWEST_EVALUATIONS: usize = 20;
/// A bin with fewer evaluations than this is not drawn, and does not count toward the size.
const FEWEST_IN_A_BIN: usize = 3;
const SWEEPS: usize = 10;

/// Student's 97.5th percentile, for one degree of freedom fewer than there are folds.
const CRITICAL: f64 = 2.262;

pub struct Effect {
    /// Places on the setting's scale, and what they add to the score.
    pub curve: Vec<[f64; 2]>,
    /// Half the width of a 95% interval, for each point of the curve.
    pub margins: Vec<f64>,
    /// The standard deviation of that over the range, without what noise adds.
    pub size: f64,
}

/// Which of a setting's bins each evaluation is in. The last holds those that have no value for it.
struct Binning {
    of_evaluation: Vec<usize>,
    /// The places of the evaluations in each bin: how many, and their sum.
    bins: Vec<(usize, f64)>,
}

/// An effect for each setting.
pub fn fit(sample: &[Evaluation], scales: &[Scale]) -> Option<Vec<Effect>> {
    if sample.len() < FEWEST_EVALUATIONS.max(4 * scales.len()) {
        return None;
    }
    let most = (sample.len().isqrt() / 3).clamp(3, 10);
    let bin = |(setting, scale)| Binning::new(sample, setting, scale, most);
    let binnings: Vec<_> = scales.iter().enumerate().map(bin).collect();
    let [whole, first, second] = [None, Some(0), Some(1)]
        .map(|half| backfit(sample, |fold| half.is_none_or(|it| it == fold % 2), &binnings));
    let all_but_one: Vec<_> =
        (0..FOLDS).map(|out| backfit(sample, |fold| fold != out, &binnings)).collect();

    let effect = |(setting, binning): (usize, &Binning)| {
        let filled = binning.bins.iter().enumerate().filter(|(_, bin)| bin.0 >= FEWEST_IN_A_BIN);
        let (places, filled): (Vec<_>, Vec<_>) =
            filled.map(|(n, bin)| (bin.1 / bin.0 as f64, n)).unzip();
        let centred = |parts: &[Vec<f64>]| {
            let parts = filled.iter().map(|&bin| parts[setting][bin]);
            let mean = parts.clone().sum::<f64>() / filled.len() as f64;
            parts.map(|part| part - mean).collect::<Vec<_>>()
        };
        // The halves' errors are independent, so only what is real survives in their product.
        let shared: f64 = centred(&first).iter().zip(centred(&second)).map(|(a, b)| a * b).sum();
        let refits: Vec<_> = all_but_one.iter().map(|parts| centred(parts)).collect();
        Effect {
            margins: (0..filled.len()).map(|bin| margin(refits.iter().map(|it| it[bin]))).collect(),
            curve: places.into_iter().zip(centred(&whole)).map(Into::into).collect(),
            size: (shared / filled.len() as f64).max(0.0).sqrt(),
        }
    };
    Some(binnings.iter().enumerate().map(effect).collect())
}

/// By the jackknife, from the estimates that each leave out one fold.
fn margin(estimates: impl Iterator<Item = f64>) -> f64 {
    let (spread, folds) = (SampleStats::of(&Vec::from_iter(estimates)), FOLDS as f64);
    CRITICAL * spread.sd().unwrap_or(0.0) * (folds - 1.0) / folds.sqrt()
}

impl Binning {
    fn new(sample: &[Evaluation], setting: usize, scale: &Scale, most: usize) -> Self {
        let count = scale.bins(most);
        let mut bins = vec![(0, 0.0); count];
        let bin = |evaluation: &Evaluation| {
            let value = evaluation.settings[setting].as_ref();
            let Some(place) = value.and_then(|value| scale.place(value)) else { return count };
            let bin = ((scale.share(place) * count as f64) as usize).min(count - 1);
            bins[bin] = (bins[bin].0 + 1, bins[bin].1 + place);
            bin
        };
        Self { of_evaluation: sample.iter().map(bin).collect(), bins }
    }
}

/// What each bin of each setting adds, from some folds of the sample. An
/// evaluation weighs as much as it has games.
fn backfit(
    sample: &[Evaluation],
    has_fold: impl Fn(usize) -> bool,
    binnings: &[Binning],
) -> Vec<Vec<f64>> {
    let rows: Vec<_> = (0..sample.len()).filter(|&row| has_fold(sample[row].fold)).collect();
    let games: f64 = rows.iter().map(|&row| sample[row].games).sum();
    let mean = rows.iter().map(|&row| sample[row].games * sample[row].score).sum::<f64>() / games;
    // Each bin also gets one evaluation that says "no effect", which steadies those that have few.
    let prior = games / rows.len() as f64;
    let mut residuals: Vec<_> = sample.iter().map(|evaluation| evaluation.score - mean).collect();
    let mut parts: Vec<_> = binnings.iter().map(|it| vec![0.0; it.bins.len() + 1]).collect();
    for _ in 0..SWEEPS {
        for (Binning { of_evaluation, .. }, part) in binnings.iter().zip(&mut parts) {
            let mut sums = vec![(0.0, prior); part.len()];
            for &row in &rows {
                let (bin, games) = (of_evaluation[row], sample[row].games);
                residuals[row] += part[bin];
                sums[bin] = (sums[bin].0 + games * residuals[row], sums[bin].1 + games);
            }
            *part = sums.into_iter().map(|(sum, games)| sum / games).collect();
            for &row in &rows {
                residuals[row] -= part[of_evaluation[row]];
            }
        }
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first setting adds 100 a step. The second does nothing, but mostly has the same value.
    #[test]
    fn a_setting_gets_no_credit_for_another_that_goes_with_it() {
        let mut state = 1u64;
        let mut draw = |below: u64| {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1);
            ((state >> 33) % below) as i64
        };
        let mut evaluation = |number: usize| {
            let cause = draw(5);
            let bystander = if draw(3) == 0 { draw(5) } else { cause };
            let (score, fold) = ((100 * cause + draw(300)) as f64, number % FOLDS);
            Evaluation {
                settings: vec![Some(bystander.into()), Some(cause.into())],
                score,
                games: 1.0,
                fold,
            }
        };
        let sample: Vec<_> = (0..4000).map(&mut evaluation).collect();
        let scale = || Scale::Numbers { ends: [0.0, 4.0], log: false, whole: true };
        let effects = fit(&sample, &[scale(), scale()]).unwrap();
        assert!(effects[0].size < 8.0 && (effects[1].size - 141.4).abs() < 8.0);
        assert_eq!(effects[1].curve.len(), 5);
        // A bin has 800 games with an sd of 87, and its neighbour's blur it a little.
        assert!(effects[1].margins.iter().all(|margin| (2.0..16.0).contains(margin)));
        assert!(effects[1].curve.iter().all(|[at, adds]| (adds - 100.0 * (at - 2.0)).abs() < 15.0));
    }
}
