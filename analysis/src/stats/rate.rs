//! Yes-or-no outcomes, for which a t interval can leave 0 to 1, and has no width at all when every
//! game is won: Wilson's interval, and McNemar's exact test.

use statrs::distribution::{Binomial, DiscreteCDF};

use super::{SampleStats, TestStatistics, Untestable};

/// The normal distribution's 97.5th percentile.
const Z: f64 = 1.959_963_984_540_054;

/// The 95% score interval of a rate seen in `n` games.
pub fn wilson(rate: f64, n: f64) -> [f64; 2] {
    let low = |rate: f64| {
        let margin = Z * (rate * (1.0 - rate) / n + Z * Z / (4.0 * n * n)).sqrt();
        if rate > 0.0 { (rate + Z * Z / (2.0 * n) - margin) / (1.0 + Z * Z / n) } else { 0.0 }
    };
    [low(rate), 1.0 - low(1.0 - rate)]
}

/// Compares two rates by the differences within their pairs, each -1, 0 or 1. The interval is
/// Agresti and Min's, and the effect size Cohen's g.
pub fn mcnemar(differences: &SampleStats) -> Result<TestStatistics, Untestable> {
    let variance = differences.variance().ok_or(Untestable::OneValue)?;
    let (n, difference) = (differences.n() as f64, differences.mean());
    let lead = (difference * n).round();
    let split = (variance * (n - 1.0) + lead * lead / n).round();
    if split == 0.0 {
        return Err(Untestable::Identical);
    }
    let coin = Binomial::new(0.5, split as u64).expect("a half is a probability");
    let p = (2.0 * coin.cdf(((split - lead.abs()) / 2.0) as u64)).min(1.0);
    let margin = Z * (split + 1.0 - lead * lead / (n + 2.0)).sqrt();
    let ci = [lead - margin, lead + margin].map(|end| (end / (n + 2.0)).clamp(-1.0, 1.0));
    Ok(TestStatistics { difference, ci, effect_size: lead / split / 2.0, t: None, df: None, p })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_figures_are_scipys() {
        // `binomtest(k, n).proportion_ci(method="wilson")`, and `binomtest(2, 12).pvalue`.
        for (k, n, ends) in [(7.0, 20.0, [0.18119182, 0.56714572]), (10.0, 10.0, [0.7224672, 1.0])]
        {
            let ours = wilson(k / n, n);
            assert!((0..2).all(|end| (ours[end] - ends[end]).abs() < 1e-7), "{ours:?}");
        }
        let differences = [[1.0].repeat(10), [-1.0].repeat(2), [0.0].repeat(38)].concat();
        let statistics = mcnemar(&SampleStats::of(&differences)).unwrap();
        assert!((statistics.p - 0.03857421875).abs() < 1e-12 && statistics.difference == 0.16);
    }

    #[test]
    fn winning_every_pair_is_evidence_and_winning_none_is_not() {
        let p = |difference| mcnemar(&SampleStats::of(&[difference; 6])).map(|it| it.p);
        assert!((p(1.0).unwrap() - 1.0 / 32.0).abs() < 1e-12);
        assert_eq!(p(0.0), Err(Untestable::Identical));
    }
}
