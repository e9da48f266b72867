//! The size, mean, spread and range of a sample that is seen once, in order.

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use super::rate::wilson;
use super::student::Student;

/// A running summary of some numbers. In JSON it is `n`, `mean`, `sd`, `ci`, `min` and `max`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moments {
    n: u64,
    sum: f64,
    min: f64,
    max: f64,
    /// The spread is summed around the first value, so that a large mean does not swamp it and
    /// equal values give exactly none.
    origin: f64,
    offsets: f64,
    squares: f64,
    /// Whether some value is neither 0 nor 1, and whether these are known to be yes and no.
    is_graded: bool,
    is_rate: bool,
}

impl Moments {
    pub fn n(&self) -> u64 {
        self.n
    }

    pub fn mean(&self) -> f64 {
        // Rounding must not carry the mean of equal values away from them.
        (self.sum / self.n as f64).max(self.min).min(self.max)
    }

    pub fn min(&self) -> f64 {
        self.min
    }

    pub fn max(&self) -> f64 {
        self.max
    }

    /// Divides by n - 1, so one value has none.
    pub fn variance(&self) -> Option<f64> {
        let n = self.n as f64;
        let scatter = self.squares - self.offsets * (self.offsets / n);
        (self.n > 1).then(|| scatter.abs() / (n - 1.0))
    }

    pub fn sd(&self) -> Option<f64> {
        self.variance().map(f64::sqrt)
    }

    pub fn is_rate(&self) -> bool {
        self.is_rate
    }

    /// Takes samples of one outcome for rates if they hold only 0 and 1: both, unless the outcome
    /// `is_flag`.
    pub(crate) fn find_rates(mut samples: Vec<&mut Self>, is_flag: bool) {
        samples.retain(|sample| sample.n > 0);
        let has = |value: f64| samples.iter().any(|it| it.min == value || it.max == value);
        let is_rate = samples.iter().all(|it| !it.is_graded) && (is_flag || has(0.0) && has(1.0));
        samples.into_iter().for_each(|sample| sample.is_rate = is_rate);
    }

    /// The 95% interval of the mean: Wilson's for a rate, and otherwise Student's.
    pub fn ci(&self) -> Option<[f64; 2]> {
        let n = self.n as f64;
        if self.is_rate {
            return Some(wilson(self.mean(), n));
        }
        let error = (self.variance()? / n).sqrt();
        Some(Student::new(n - 1.0).interval(self.mean(), error))
    }
}

impl Extend<f64> for Moments {
    fn extend<I: IntoIterator<Item = f64>>(&mut self, values: I) {
        for value in values {
            if self.n == 0 {
                (self.origin, self.min, self.max) = (value, value, value);
            }
            self.n += 1;
            self.is_graded |= value != 0.0 && value != 1.0;
            self.sum += value;
            self.min = self.min.min(value);
            self.max = self.max.max(value);
            let offset = value - self.origin;
            self.offsets += offset;
            self.squares += offset * offset;
        }
    }
}

impl FromIterator<f64> for Moments {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut moments = Self::default();
        moments.extend(values);
        moments
    }
}

impl Serialize for Moments {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let known = |figure: f64| Some(figure).filter(|_| self.n > 0);
        let mut object = serializer.serialize_struct("Moments", 6)?;
        object.serialize_field("n", &self.n)?;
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
        let moments = Moments::from_iter([4.0, 7.0, 13.0, 16.0].map(|value| 1e15 + value));
        assert_eq!((moments.mean(), moments.variance()), (1e15 + 10.0, Some(30.0)));
    }

    #[test]
    fn equal_values_have_exactly_no_spread() {
        let moments = Moments::from_iter([0.1; 1000]);
        assert_eq!((moments.mean(), moments.sd(), moments.ci()), (0.1, Some(0.0), Some([0.1; 2])));
    }

    #[test]
    fn one_value_has_no_known_spread() {
        let moments = Moments::from_iter([-3.0]);
        assert_eq!((moments.mean(), moments.sd(), moments.ci()), (-3.0, None, None));
    }
}
