//! How far a mean may be from the truth, on either side.
//!
//! One function gives the margin for a critical value. An interval evaluates it and a p value
//! inverts it, so the two cannot disagree.

use super::student::Student;
use super::{SampleStats, bisect};

/// The variance of an estimate, as a sum of independent parts.
#[derive(Clone, Copy, Debug, Default)]
pub struct Variance {
    total: f64,
    /// The sum of each part's square over its degrees of freedom.
    instability: f64,
}

impl Variance {
    pub fn part(value: f64, df: f64) -> Self {
        Self { total: value, instability: value * value / df }
    }

    /// That of the mean of independent values, which takes two.
    pub fn of_mean(sample: &SampleStats) -> Option<Self> {
        let n = sample.n() as f64;
        Some(Self::part(sample.variance()? / n, n - 1.0))
    }

    pub fn plus(self, other: Self) -> Self {
        Self { total: self.total + other.total, instability: self.instability + other.instability }
    }

    pub fn minus(self, other: Self) -> Self {
        self.plus(Self { total: -other.total, ..other })
    }

    pub fn total(self) -> f64 {
        self.total
    }

    /// By Satterthwaite's approximation.
    fn df(self) -> f64 {
        (self.total * self.total / self.instability).max(1.0)
    }
}

/// What is known of an estimate's error.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Uncertainty {
    /// The standard error, which is above 0.
    pub error: f64,
    pub df: f64,
    /// The skewness of the estimate's own distribution.
    skewness: f64,
    /// How far below and above the estimate lie values that can occur and that the sample missed.
    missed: [f64; 2],
    /// How many chances the sample had to meet those.
    chances: f64,
}

impl Uncertainty {
    /// None if there is no variance, or it cannot be computed with.
    pub fn symmetric(variance: Variance) -> Option<Self> {
        Self::new(variance.total, variance.df(), 0.0)
    }

    fn new(variance: f64, df: f64, skewness: f64) -> Option<Self> {
        let (error, skewness) =
            (variance.sqrt(), if skewness.is_finite() { skewness } else { 0.0 });
        if !error.is_normal() || !df.is_finite() {
            return None;
        }
        Some(Self { error, df, skewness, missed: [0.0; 2], chances: 1.0 })
    }

    /// That of the mean of independent values.
    pub fn of_mean(sample: &SampleStats) -> Option<Self> {
        let n = sample.n() as f64;
        Self::new(sample.variance()? / n, n - 1.0, cautious(sample.skewness(), n) / n.sqrt())
    }

    /// That of the mean of some groups' means, where those groups are all that there are. It takes
    /// two values in each.
    pub fn of_strata<'a>(strata: impl ExactSizeIterator<Item = &'a SampleStats>) -> Option<Self> {
        let count = strata.len() as f64;
        let (mut variance, mut third_moment, mut values) = (Variance::default(), 0.0, 0.0);
        for stratum in strata {
            let (part, n) = (Variance::of_mean(stratum)?, stratum.n() as f64);
            variance = variance.plus(part);
            if part.total > 0.0 {
                third_moment += stratum.skewness() / n.sqrt() * part.total * part.total.sqrt();
            }
            values += n;
        }
        let skewness = third_moment / (variance.total * variance.total.sqrt());
        let skewness = cautious(skewness * values.sqrt(), values) / values.sqrt();
        Self::new(variance.total / (count * count), variance.df(), skewness)
    }

    /// Allows for values this far below and above, which the sample had so many `chances` to meet.
    pub fn with_missed(self, missed: [f64; 2], chances: u64) -> Self {
        Self { missed, chances: chances as f64, ..self }
    }

    /// The interval that misses the truth with chance `alpha`.
    pub fn interval(&self, estimate: f64, alpha: f64) -> [f64; 2] {
        let critical = Student::new(self.df).critical(alpha);
        [estimate - self.margin(false, critical), estimate + self.margin(true, critical)]
    }

    /// The two-sided p value against a truth of 0: the least `alpha` whose interval leaves that out.
    pub fn p(&self, estimate: f64) -> f64 {
        let (size, upward) = (estimate.abs(), estimate < 0.0);
        let critical = bisect(0.0, size / self.error, size, |it| self.margin(upward, it));
        Student::new(self.df).p(critical)
    }

    /// Student's margin, but on the side of a long tail that of Hall's transformation (1992), which
    /// is wider. A missed value then counts for the highest rate that Wilson's interval allows it.
    fn margin(&self, upward: bool, critical: f64) -> f64 {
        let skewness = if upward { self.skewness } else { -self.skewness };
        let mut errors = critical;
        if skewness > 1e-8 {
            let root = libm::cbrt(1.0 - skewness * (critical + skewness / 6.0));
            errors = errors.max(3.0 * (1.0 - root) / skewness);
        }
        let rate = critical * critical / (self.chances + critical * critical);
        errors * self.error + rate * self.missed[usize::from(upward)]
    }
}

/// A sample understates a long tail, and most when it has missed the values that would raise its
/// mean. So whatever skewness is beyond two standard errors of a normal sample's counts twice.
fn cautious(skewness: f64, n: f64) -> f64 {
    let excess = (skewness.abs() - 2.0 * (6.0 / n).sqrt()).max(0.0);
    skewness + excess.copysign(skewness)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_side_of_the_long_tail_is_wider_than_students() {
        let sample = SampleStats::of(&[1.0, 1.0, 2.0, 2.0, 3.0, 4.0, 9.0, 30.0]);
        let student = Uncertainty::symmetric(Variance::of_mean(&sample).unwrap()).unwrap();
        let [plain, skewed] =
            [student, Uncertainty::of_mean(&sample).unwrap()].map(|it| it.interval(0.0, 0.05));
        assert!((plain[0] - skewed[0]).abs() < 1e-9 && skewed[1] > 2.0 * plain[1], "{skewed:?}");
    }

    #[test]
    fn an_interval_ends_at_zero_when_its_level_is_the_p_value() {
        for values in [&[3.0, 4.0, 4.5, 5.0, 1.0][..], &[-3.0, -4.0, -5.0, 0.5], &[1.0, 2.0, 9.0]] {
            let sample = SampleStats::of(&values.repeat(4));
            for missed in [[0.0; 2], [7.0, 2.0]] {
                let uncertainty = Uncertainty::of_mean(&sample).unwrap().with_missed(missed, 20);
                let ends = uncertainty.interval(sample.mean(), uncertainty.p(sample.mean()));
                assert!(ends.iter().any(|end| end.abs() < 1e-5), "{values:?}: {ends:?}");
            }
        }
    }

    #[test]
    fn the_gaps_between_strata_are_no_error() {
        let strata = [[0.0, 2.0], [100.0, 102.0]].map(|it| SampleStats::of(&it));
        let uncertainty = Uncertainty::of_strata(strata.iter()).unwrap();
        assert_eq!((uncertainty.error, uncertainty.df), (0.5_f64.sqrt(), 2.0));
    }
}
