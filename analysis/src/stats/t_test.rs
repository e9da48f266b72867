//! Welch's test and the paired t test.

use super::SampleStats;
use super::student::Student;

/// What a two-sided test found about a minus b.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TestStatistics {
    /// The mean of a minus the mean of b.
    pub difference: f64,
    /// The 95% interval of the difference, with no correction for other tests.
    pub ci: [f64; 2],
    /// Hedges' g, d_z when paired, or Cohen's g for rates.
    pub effect_size: f64,
    /// The t statistic, which a test of rates lacks.
    pub t: Option<f64>,
    /// Its degrees of freedom.
    pub df: Option<f64>,
    /// The p value, with no correction for other tests.
    pub p: f64,
}

/// Why a test cannot be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Untestable {
    /// A sample has fewer than two values.
    #[error("a sample has only one value")]
    OneValue,
    /// Each of two independent samples is constant.
    #[error("neither sample varies")]
    NoVariance,
    /// Two paired samples are equal in every pair.
    #[error("they are equal in every pair")]
    Identical,
    /// Two paired samples differ by the same amount in every pair.
    #[error("every pair differs by the same amount")]
    ConstantDifference,
    /// The arithmetic overflowed or underflowed.
    #[error("the values are too large or too small to compute with")]
    OutOfRange,
}

/// Compares two independent samples, whose variances may differ.
pub fn welch(a: &SampleStats, b: &SampleStats) -> Result<TestStatistics, Untestable> {
    let (var_a, var_b) = a.variance().zip(b.variance()).ok_or(Untestable::OneValue)?;
    if var_a == 0.0 && var_b == 0.0 {
        return Err(Untestable::NoVariance);
    }
    let (n_a, n_b) = (a.n() as f64, b.n() as f64);
    let variance = var_a / n_a + var_b / n_b;
    let term = |var: f64, n: f64| (var / n / variance).powi(2) / (n - 1.0);
    let df = 1.0 / (term(var_a, n_a) + term(var_b, n_b));

    let pooled_df = n_a + n_b - 2.0;
    let pooled_sd = (((n_a - 1.0) * var_a + (n_b - 1.0) * var_b) / pooled_df).sqrt();
    let small_sample_correction = 1.0 - 3.0 / (4.0 * pooled_df - 1.0);
    let difference = a.mean() - b.mean();
    TestStatistics::new(difference, variance, df, small_sample_correction * difference / pooled_sd)
}

/// Compares two samples by the differences within their pairs.
pub fn paired(differences: &SampleStats) -> Result<TestStatistics, Untestable> {
    let variance = differences.variance().ok_or(Untestable::OneValue)?;
    let (n, mean) = (differences.n() as f64, differences.mean());
    if variance == 0.0 {
        return Err(if mean == 0.0 {
            Untestable::Identical
        } else {
            Untestable::ConstantDifference
        });
    }
    TestStatistics::new(mean, variance / n, n - 1.0, mean / variance.sqrt())
}

impl TestStatistics {
    /// `variance` is that of the estimate, `difference`.
    fn new(difference: f64, variance: f64, df: f64, effect_size: f64) -> Result<Self, Untestable> {
        let error = variance.sqrt();
        let t = difference / error;
        if ![error, t, df, effect_size].iter().all(|figure| figure.is_finite()) {
            return Err(Untestable::OutOfRange);
        }
        let student = Student::new(df);
        let (ci, p) = (student.interval(difference, error), student.p(t));
        Ok(Self { difference, ci, effect_size, t: Some(t), df: Some(df), p })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample(values: &[f64]) -> SampleStats {
        SampleStats::of(values)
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
            (paired(&a), [7.0, 0.371328, 13.6287, 1.31122, 2.93198, 4.0, 0.0427294]),
        ] {
            let TestStatistics { difference, ci: [low, high], effect_size, t, df, p } =
                statistics.unwrap();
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
        assert_eq!(paired(&flat), Err(Untestable::ConstantDifference));
    }
}
