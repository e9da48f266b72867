//! The size, mean, spread and range of a sample that is seen once, in order.

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};
use uphill_search::Moments;

use super::rate::wilson;
use super::student::Student;

/// The size, mean, spread and range of some numbers. In JSON it is `n`, `mean`, `sd`, `ci`, `min`
/// and `max`, and `rate` if it [is one](Self::is_rate).
#[derive(Clone, Copy, Debug, Default)]
pub struct SampleStats {
    sum: f64,
    /// The spread is that of the offsets from the first value, so that a large mean does not swamp
    /// it, and equal values have exactly none.
    first: f64,
    offsets: Moments,
    min: f64,
    max: f64,
    /// Whether some value is neither 0 nor 1.
    has_other_values: bool,
    is_rate: bool,
}

impl SampleStats {
    /// The statistics of `values`.
    pub fn of(values: &[f64]) -> Self {
        let mut stats = Self::default();
        stats.add_all(values);
        stats
    }

    /// Adds some values. It is quickest with many at a time.
    pub fn add_all(&mut self, values: &[f64]) {
        let Some(&head) = values.first() else { return };
        if self.n() == 0 {
            (self.first, self.min, self.max) = (head, head, head);
        }
        for &value in values {
            self.has_other_values |= value != 0.0 && value != 1.0;
            self.sum += value;
            self.min = self.min.min(value);
            self.max = self.max.max(value);
        }
        let first = self.first;
        self.offsets.merge(Moments::two_pass(values.iter().map(|value| value - first)));
    }

    /// How many values there are. With none, the mean and the range mean nothing.
    pub fn n(&self) -> u64 {
        self.offsets.count()
    }

    /// The mean, which for a rate is the share of ones.
    pub fn mean(&self) -> f64 {
        // Rounding must not carry the mean of equal values away from them.
        (self.sum / self.n() as f64).max(self.min).min(self.max)
    }

    /// The least value.
    pub fn min(&self) -> f64 {
        self.min
    }

    /// The greatest value.
    pub fn max(&self) -> f64 {
        self.max
    }

    /// The sample variance. It divides by n - 1, so one value has none.
    pub fn variance(&self) -> Option<f64> {
        self.offsets.variance()
    }

    /// The sample standard deviation, which takes two values.
    pub fn sd(&self) -> Option<f64> {
        self.variance().map(f64::sqrt)
    }

    /// Whether the values stand for yes and no, which changes their interval and their tests.
    pub fn is_rate(&self) -> bool {
        self.is_rate
    }

    /// Takes the samples of one outcome for rates if they hold only 0 and 1. Both must occur,
    /// unless the outcome `is_flag`.
    pub(crate) fn find_rates(samples: &mut [Self], is_flag: bool) {
        let mut filled: Vec<_> = samples.iter_mut().filter(|sample| sample.n() > 0).collect();
        let has = |value: f64| filled.iter().any(|it| it.min == value || it.max == value);
        let is_binary = filled.iter().all(|it| !it.has_other_values);
        let is_rate = is_binary && (is_flag || has(0.0) && has(1.0));
        for sample in &mut filled {
            sample.is_rate = is_rate;
        }
    }

    /// The 95% interval of the mean: Wilson's for a rate, and otherwise Student's, which takes two
    /// values.
    pub fn ci(&self) -> Option<[f64; 2]> {
        let n = self.n() as f64;
        if self.is_rate {
            return Some(wilson(self.mean(), n));
        }
        let error = (self.variance()? / n).sqrt();
        Some(Student::new(n - 1.0).interval(self.mean(), error))
    }
}

impl Serialize for SampleStats {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let known = |figure: f64| if self.n() > 0 { Some(figure) } else { None };
        let mut object = serializer.serialize_struct("SampleStats", 6)?;
        object.serialize_field("n", &self.n())?;
        object.serialize_field("mean", &known(self.mean()))?;
        object.serialize_field("sd", &self.sd())?;
        object.serialize_field("ci", &self.ci())?;
        object.serialize_field("min", &known(self.min))?;
        object.serialize_field("max", &known(self.max))?;
        if self.is_rate {
            object.serialize_field("rate", &true)?;
        }
        object.end()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_mean_does_not_swamp_the_spread() {
        let stats = SampleStats::of(&[4.0, 7.0, 13.0, 16.0].map(|value| 1e15 + value));
        assert_eq!((stats.mean(), stats.variance()), (1e15 + 10.0, Some(30.0)));
    }

    #[test]
    fn nor_does_it_over_many_slices() {
        let mut stats = SampleStats::default();
        for value in [4.0, 7.0, 13.0, 16.0].repeat(25) {
            stats.add_all(&[1e15 + value; 1000]);
        }
        let variance = 22.5 * 100_000.0 / 99_999.0;
        assert!((stats.variance().unwrap() / variance - 1.0).abs() < 1e-12, "{stats:?}");
        assert!((stats.mean() / (1e15 + 10.0) - 1.0).abs() < 1e-12, "{stats:?}");
    }

    #[test]
    fn whole_scores_have_the_same_mean_in_any_order() {
        for values in [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0]] {
            assert_eq!(SampleStats::of(&values).mean(), 1.0 / 3.0);
        }
    }

    #[test]
    fn equal_values_have_exactly_no_spread() {
        let stats = SampleStats::of(&[0.1; 1000]);
        assert_eq!((stats.mean(), stats.sd(), stats.ci()), (0.1, Some(0.0), Some([0.1; 2])));
    }

    #[test]
    fn one_value_has_no_known_spread() {
        let stats = SampleStats::of(&[-3.0]);
        assert_eq!((stats.mean(), stats.sd(), stats.ci()), (-3.0, None, None));
    }
}
