//! The mean and spread of a stream of scores.

/// Scores are added in seed order, so the same games give the same bits everywhere.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Moments {
    count: u64,
    sum: f64,
    squared_deviations: f64,
}

impl Moments {
    pub fn of(scores: &[f64]) -> Self {
        let mut moments = Self::default();
        moments.extend(scores.iter().copied());
        moments
    }

    /// Welford's update, over a plain sum so that the mean of whole scores is exact.
    pub fn add(&mut self, score: f64) {
        let mean_before = if self.count == 0 { score } else { self.mean() };
        self.count += 1;
        self.sum += score;
        self.squared_deviations += (score - mean_before) * (score - self.mean());
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    pub fn mean(&self) -> f64 {
        self.sum / self.count as f64
    }

    /// The sample standard deviation, which takes two scores.
    pub fn sd(&self) -> Option<f64> {
        (self.count > 1)
            .then(|| (self.squared_deviations.max(0.0) / (self.count - 1) as f64).sqrt())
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
    fn one_score_has_no_spread() {
        assert_eq!(Moments::of(&[5.0]).sd(), None);
    }
}
