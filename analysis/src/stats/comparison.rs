//! The tests of a difference: Welch's, the paired t test, McNemar's and the sign test.

use serde::Serialize;

use super::rate::Discordance;
use super::{SampleStats, Uncertainty, Variance};

/// A spread below this share of the values' size is only their rounding.
const ROUNDING: f64 = 1e-14;

/// What a two-sided test found about a minus b.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TestStatistics {
    /// Which test it was.
    pub kind: TestKind,
    /// The mean of a minus the mean of b.
    pub difference: f64,
    /// The interval of the difference. Those of a family hold together at 95%, so one leaves out 0
    /// just when its test is clear. A difference that never varies has none.
    pub ci: Option<[f64; 2]>,
    /// Hedges' g, d_z when paired, or Cohen's g for rates.
    pub effect_size: Option<f64>,
    /// The t statistic, if the test has one.
    pub t: Option<f64>,
    /// Its degrees of freedom.
    pub df: Option<f64>,
    /// The p value, with no correction for other tests.
    pub p: f64,
}

/// The tests that there are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TestKind {
    /// Welch's t test, of two samples that are not paired.
    Welch,
    /// The t test of the differences within pairs.
    Paired,
    /// McNemar's exact test, of two rates.
    Mcnemar,
    /// The sign test, of pairs that all differ by the same amount.
    Sign,
}

/// Why a test cannot be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Untestable {
    /// A sample has fewer than two values.
    #[error("a sample has only one value")]
    OneValue,
    /// Each of the two samples is constant.
    #[error("neither sample varies")]
    NoVariance,
    /// Two paired samples are equal in every pair.
    #[error("they are equal in every pair")]
    Identical,
    /// The games were on the instances that the settings were chosen to suit.
    #[error("the games were on the tuning instances")]
    TuningInstances,
    /// The games have none of the rare and extreme scores that others show to be possible.
    #[error("the games missed rare extremes that others met")]
    MissedExtremes,
    /// Failed games have no value, or one that cannot be set beside the others.
    #[error("some of the games failed")]
    Failures,
    /// The arithmetic overflowed or underflowed.
    #[error("the values are too large or too small to compute with")]
    OutOfRange,
}

/// A test that can be made, before the size of its family is known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Comparison {
    Means { kind: TestKind, difference: f64, uncertainty: Uncertainty, effect_size: f64 },
    Rates(Discordance),
    Constant { difference: f64, pairs: u64 },
}

impl Comparison {
    /// Of two samples whose variances may differ. `shared` is any variance of the difference that
    /// their own spreads cannot show.
    pub fn welch(a: &SampleStats, b: &SampleStats, shared: Variance) -> Result<Self, Untestable> {
        let (var_a, var_b) = a.variance().zip(b.variance()).ok_or(Untestable::OneValue)?;
        let own = [a, b].into_iter().filter_map(Variance::of_mean);
        let variance = own.fold(shared, Variance::plus);
        if is_rounding(variance.total().sqrt(), a.scale().max(b.scale())) {
            return Err(Untestable::NoVariance);
        }
        let (n_a, n_b) = (a.n() as f64, b.n() as f64);
        let pooled_df = n_a + n_b - 2.0;
        let pooled_sd = (((n_a - 1.0) * var_a + (n_b - 1.0) * var_b) / pooled_df).sqrt();
        let small_sample_correction = 1.0 - 3.0 / (4.0 * pooled_df - 1.0);
        let difference = a.mean() - b.mean();
        Ok(Self::Means {
            kind: TestKind::Welch,
            difference,
            uncertainty: Uncertainty::symmetric(variance).ok_or(Untestable::OutOfRange)?,
            effect_size: small_sample_correction * difference / pooled_sd,
        })
    }

    /// Of two samples of values up to `scale`, by the differences within their pairs and what is
    /// known of the error of their mean.
    pub fn paired(
        differences: &SampleStats,
        scale: f64,
        uncertainty: Option<Uncertainty>,
    ) -> Result<Self, Untestable> {
        let (difference, sd) = (differences.mean(), differences.sd().ok_or(Untestable::OneValue)?);
        match uncertainty.filter(|it| !is_rounding(it.error, scale)) {
            Some(uncertainty) => {
                let effect_size = difference / sd;
                Ok(Self::Means { kind: TestKind::Paired, difference, uncertainty, effect_size })
            }
            None if !sd.is_finite() => Err(Untestable::OutOfRange),
            None if is_rounding(differences.scale(), scale) => Err(Untestable::Identical),
            None => Ok(Self::Constant { difference, pairs: differences.n() }),
        }
    }

    /// Of two rates, by the differences within their pairs, each -1, 0 or 1.
    pub fn rates(differences: &SampleStats) -> Result<Self, Untestable> {
        let variance = differences.variance().ok_or(Untestable::OneValue)?;
        let pairs = differences.n() as f64;
        let lead = (differences.mean() * pairs).round();
        let split = (variance * (pairs - 1.0) + lead * lead / pairs).round();
        if split == 0.0 {
            return Err(Untestable::Identical);
        }
        Ok(Self::Rates(Discordance { pairs, split, lead }))
    }

    /// Its figures, with the interval that misses with chance `alpha`.
    pub fn statistics(self, alpha: f64) -> TestStatistics {
        match self {
            Self::Means { kind, difference, uncertainty, effect_size } => TestStatistics {
                kind,
                difference,
                ci: Some(uncertainty.interval(difference, alpha)),
                effect_size: effect_size.is_finite().then_some(effect_size),
                t: Some(difference / uncertainty.error),
                df: Some(uncertainty.df),
                p: uncertainty.p(difference),
            },
            Self::Rates(games) => TestStatistics {
                kind: TestKind::Mcnemar,
                difference: games.lead / games.pairs,
                ci: Some(games.interval(alpha)),
                effect_size: Some(games.lead / games.split / 2.0),
                t: None,
                df: None,
                p: games.p(),
            },
            Self::Constant { difference, pairs } => TestStatistics {
                kind: TestKind::Sign,
                difference,
                ci: None,
                effect_size: None,
                t: None,
                df: None,
                p: libm::exp2(1.0 - pairs as f64),
            },
        }
    }
}

fn is_rounding(spread: f64, scale: f64) -> bool {
    spread <= ROUNDING * scale
}

impl TestKind {
    /// What a reader knows it as.
    pub fn name(self) -> &'static str {
        match self {
            Self::Welch => "Welch's test",
            Self::Paired => "paired t test",
            Self::Mcnemar => "McNemar's test",
            Self::Sign => "sign test",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample(values: &[f64]) -> SampleStats {
        SampleStats::of(values)
    }

    fn welch(a: &SampleStats, b: &SampleStats) -> Result<TestStatistics, Untestable> {
        Ok(Comparison::welch(a, b, Variance::default())?.statistics(0.05))
    }

    fn paired(differences: &SampleStats) -> Result<TestStatistics, Untestable> {
        Ok(Comparison::paired(differences, 1.0, Uncertainty::of_mean(differences))?
            .statistics(0.05))
    }

    /// 2,000 values with this mean and sd.
    fn published((mean, sd): (f64, f64)) -> SampleStats {
        let offset = sd * (1999.0_f64 / 2000.0).sqrt();
        sample(&[mean - offset, mean + offset].repeat(1000))
    }

    fn assert_near(found: f64, expected: f64, tolerance: f64) {
        assert!((found - expected).abs() <= tolerance * expected.abs(), "{found} for {expected}");
    }

    /// Karki and Ranjitkar (2016), random search against the climber. Their sds are rounded, and
    /// the p values are SciPy's.
    #[test]
    fn the_thesis_has_the_same_welch_figures() {
        for (random, climb, t, df, p) in [
            ((7594.925, 2809.3), (10889.76, 1300.4), -47.5985, 2818.041, 0.0),
            ((5473.14, 2047.1), (7182.854, 1193.2), -32.26925, 3216.73, 3.66e-198),
            ((3972.84, 3052.3), (5666.367, 1724.1), -21.60468, 3156.74, 1.17e-96),
        ] {
            let statistics = welch(&published(random), &published(climb)).unwrap();
            assert_near(statistics.t.unwrap(), t, 5e-5);
            assert_near(statistics.df.unwrap(), df, 5e-5);
            assert_near(statistics.p, p, 2e-2);
        }
    }

    #[test]
    fn small_samples_give_scipys_figures() {
        let a = sample(&[1.0, 4.0, 6.0, 9.0, 15.0]);
        for (statistics, expected) in [
            (
                welch(&a, &sample(&[2.0, 3.0, 3.5])),
                [4.16667, -2.41064, 10.744, 0.826995, 1.7162, 4.26763, 0.15676],
            ),
            (
                paired(&sample(&[1.0, 4.0, 7.0, 10.0, 13.0])),
                [7.0, 1.11027, 12.8897, 1.47573, 3.29983, 4.0, 0.0299381],
            ),
        ] {
            let TestStatistics { difference, ci, effect_size, t, df, p, .. } = statistics.unwrap();
            let ([low, high], effect_size) = (ci.unwrap(), effect_size.unwrap());
            let found = [difference, low, high, effect_size, t.unwrap(), df.unwrap(), p];
            for (found, expected) in found.into_iter().zip(expected) {
                assert_near(found, expected, 1e-5);
            }
        }
    }

    #[test]
    fn a_test_that_cannot_be_made_says_why() {
        let (flat, varied) = (sample(&[2.0, 2.0]), sample(&[1.0, 2.0]));
        assert_eq!(welch(&sample(&[1.0]), &varied), Err(Untestable::OneValue));
        assert_eq!(welch(&flat, &sample(&[3.0, 3.0])), Err(Untestable::NoVariance));
        assert_eq!(welch(&flat, &varied).map(|statistics| statistics.df), Ok(Some(1.0)));
        assert_eq!(welch(&sample(&[-1e200, 1e200]), &varied), Err(Untestable::OutOfRange));
        assert_eq!(paired(&sample(&[1.0])), Err(Untestable::OneValue));
        assert_eq!(paired(&sample(&[0.0, 0.0])), Err(Untestable::Identical));
    }

    #[test]
    fn leading_every_pair_by_the_same_is_evidence_but_gives_no_interval() {
        let rounded = sample(&[0.3, 0.1 + 0.2, 0.3, 0.3, 0.3, 0.3]);
        let statistics = paired(&rounded).unwrap();
        assert_eq!(
            (statistics.kind, statistics.ci, statistics.p),
            (TestKind::Sign, None, 1.0 / 32.0)
        );
    }
}
