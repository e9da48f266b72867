//! Measures of a sample that a few wild values cannot move.

/// Some values, in order.
pub struct Quantiles(Vec<f64>);

impl Quantiles {
    /// There must be a value.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let mut values = Vec::from_iter(values);
        values.sort_by(f64::total_cmp);
        Self(values)
    }

    /// The values of several samples, of which there must be one.
    pub fn pooled<'a>(samples: impl IntoIterator<Item = &'a Self>) -> Self {
        Self::of(samples.into_iter().flat_map(|sample| &sample.0).copied())
    }

    pub fn sorted(&self) -> &[f64] {
        &self.0
    }

    pub fn at(&self, share: f64) -> f64 {
        self.0[(share * (self.0.len() - 1) as f64).round() as usize]
    }

    /// About the standard deviation of a normal sample, whatever its outer fifths hold.
    pub fn spread(&self) -> Option<f64> {
        self.first_spread([(0.2, 0.8, 1.68), (0.05, 0.95, 1.68), (0.0, 1.0, 1.68)])
    }

    /// The same, whatever its lower half holds.
    pub fn upper_spread(&self) -> Option<f64> {
        self.first_spread([(0.5, 0.9, 1.28), (0.2, 0.95, 1.5), (0.0, 1.0, 1.5)])
    }

    /// The median distance from the median, scaled to be a normal sample's standard deviation.
    pub fn median_deviation(&self) -> f64 {
        1.48 * Self::of(self.0.iter().map(|value| (value - self.at(0.5)).abs())).at(0.5)
    }

    pub fn has_many_ties(&self) -> bool {
        self.0.windows(2).filter(|pair| pair[0] == pair[1]).count() * 2 > self.0.len()
    }

    /// Where the values between two quantiles all tie, the next pair is tried.
    fn first_spread(&self, pairs: [(f64, f64, f64); 3]) -> Option<f64> {
        let spreads = pairs.map(|(low, high, width)| (self.at(high) - self.at(low)) / width);
        spreads.into_iter().find(|spread| *spread > 0.0)
    }
}
