//! The size, mean, spread and range of a sample that is seen once, in order.

use uphill_search::Moments;

/// The size, mean, spread, skewness and range of some numbers.
#[derive(Clone, Copy, Debug, Default)]
pub struct SampleStats {
    sum: f64,
    /// The spread is that of the offsets from the first value, so that a large mean does not swamp
    /// it, and equal values have exactly none.
    first: f64,
    offsets: Moments,
    cubed_deviations: f64,
    min: f64,
    max: f64,
    /// Whether some value is a half, and whether some is none of 0, a half and 1.
    has_halves: bool,
    has_other_values: bool,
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
            self.has_halves |= value == 0.5;
            self.has_other_values |= value != 0.0 && value != 0.5 && value != 1.0;
            self.sum += value;
            self.min = self.min.min(value);
            self.max = self.max.max(value);
        }
        let first = self.first;
        let offsets = values.iter().map(|value| value - first);
        let added = Moments::two_pass(offsets.clone());
        let mean = added.mean();
        self.cubed_deviations +=
            offsets.map(|it| (it - mean) * (it - mean) * (it - mean)).sum::<f64>();
        if self.n() > 0 {
            self.cubed_deviations += cubes_of_merging(self.offsets, added);
        }
        self.offsets.merge(added);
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

    /// Whether its values differ.
    pub fn varies(&self) -> bool {
        self.min < self.max
    }

    /// The third central moment over the cube of the population's standard deviation.
    pub(crate) fn skewness(&self) -> f64 {
        let (n, squares) = (self.n() as f64, squared_deviations(self.offsets));
        self.cubed_deviations * n.sqrt() / (squares * squares.sqrt())
    }

    /// Whether every value is 0 or 1.
    pub(crate) fn is_binary(&self) -> bool {
        self.is_points() && !self.has_halves
    }

    /// Whether every value is what a loss, a draw or a win scores: 0, a half or 1.
    pub(crate) fn is_points(&self) -> bool {
        !self.has_other_values
    }

    /// The size of its largest value, which sets how much rounding there is in it.
    pub(crate) fn scale(&self) -> f64 {
        self.min.abs().max(self.max.abs())
    }
}

fn squared_deviations(moments: Moments) -> f64 {
    moments.variance().unwrap_or(0.0) * (moments.count() as f64 - 1.0)
}

/// What the cubed deviations of two samples gain when they are about their common mean, by Pébay's
/// formula.
fn cubes_of_merging(a: Moments, b: Moments) -> f64 {
    let (n_a, n_b, gap) = (a.count() as f64, b.count() as f64, b.mean() - a.mean());
    let (n, squares) = (n_a + n_b, n_a * squared_deviations(b) - n_b * squared_deviations(a));
    gap * gap * gap * n_a * n_b * (n_a - n_b) / (n * n) + 3.0 * gap * squares / n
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
        assert_eq!((stats.mean(), stats.sd()), (0.1, Some(0.0)));
    }

    #[test]
    fn one_value_has_no_known_spread() {
        let stats = SampleStats::of(&[-3.0]);
        assert_eq!((stats.mean(), stats.sd()), (-3.0, None));
    }

    #[test]
    fn skewness_is_scipys_however_the_values_come() {
        let values = [1.0, 4.0, 6.0, 9.0, 30.0];
        for size in 1..=values.len() {
            let mut stats = SampleStats::default();
            values.chunks(size).for_each(|chunk| stats.add_all(chunk));
            assert!((stats.skewness() - 1.2666315234).abs() < 1e-9, "{size}");
        }
    }
}
