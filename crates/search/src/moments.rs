//! The mean and spread of a stream of scores.

/// The count, mean and variance of some scores, which are not kept.
///
/// A search adds scores one by one in seed order, so the same games give the same bits everywhere.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Moments {
    count: u64,
    sum: f64,
    squared_deviations: f64,
}

impl Moments {
    /// The moments of `scores`, [added](Self::add) one by one.
    pub fn of(scores: &[f64]) -> Self {
        let mut moments = Self::default();
        moments.extend(scores.iter().copied());
        moments
    }

    /// Like [`of`](Self::of), but for many scores: it reads them twice and divides only once. The
    /// last bits of the variance may differ.
    pub fn two_pass(scores: impl ExactSizeIterator<Item = f64> + Clone) -> Self {
        let (count, sum) = (scores.len() as u64, scores.clone().sum::<f64>());
        let mean = sum / count as f64;
        let squared_deviations = scores.map(|score| (score - mean) * (score - mean)).sum();
        Self { count, sum, squared_deviations }
    }

    /// Adds a score by Welford's update, over a plain sum so that the mean of whole scores is
    /// exact.
    pub fn add(&mut self, score: f64) {
        let mean_before = if self.count == 0 { score } else { self.mean() };
        self.count += 1;
        self.sum += score;
        self.squared_deviations += (score - mean_before) * (score - self.mean());
    }

    /// Adds all of `other`'s scores, by Chan's formula.
    pub fn merge(&mut self, other: Self) {
        if self.count > 0 && other.count > 0 {
            let (ours, theirs) = (self.count as f64, other.count as f64);
            let gap = other.mean() - self.mean();
            self.squared_deviations += gap * gap * (ours * theirs / (ours + theirs));
        }
        self.count += other.count;
        self.sum += other.sum;
        self.squared_deviations += other.squared_deviations;
    }

    /// How many scores there are.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// Their mean, which is NaN if there are none.
    pub fn mean(&self) -> f64 {
        self.sum / self.count as f64
    }

    /// The sample variance, which divides by n - 1 and so takes two scores.
    pub fn variance(&self) -> Option<f64> {
        if self.count < 2 {
            return None;
        }
        Some(self.squared_deviations / (self.count - 1) as f64)
    }

    /// The sample standard deviation, which takes two scores.
    pub fn sd(&self) -> Option<f64> {
        Some(self.variance()?.max(0.0).sqrt())
    }
}

impl Extend<f64> for Moments {
    fn extend<I: IntoIterator<Item = f64>>(&mut self, scores: I) {
        scores.into_iter().for_each(|score| self.add(score));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_offset_does_not_swamp_the_spread() {
        let moments = Moments::of(&[1e9 + 1.0, 1e9 + 4.0, 1e9 + 7.0]);
        assert_eq!((moments.mean(), moments.sd()), (1e9 + 4.0, Some(3.0)));
    }

    #[test]
    fn merged_parts_are_the_whole() {
        let scores = [4.0, 7.0, 13.0, 16.0];
        for cut in 0..=scores.len() {
            let mut merged = Moments::of(&scores[..cut]);
            merged.merge(Moments::two_pass(scores[cut..].iter().copied()));
            assert_eq!((merged.count(), merged.mean(), merged.variance()), (4, 10.0, Some(30.0)));
        }
    }

    #[test]
    fn one_score_has_no_spread() {
        assert_eq!(Moments::of(&[5.0]).sd(), None);
    }
}
