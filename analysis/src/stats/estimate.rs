//! A sample, and the interval that its mean is given.

use std::ops::Deref;

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use super::{ALPHA, SampleStats, Uncertainty, Variance};

/// A sample, and the interval of its mean. In JSON it is `n`, `mean`, `sd`, `ci`, `min` and `max`,
/// and `rate` if it [is one](Self::is_rate).
#[derive(Clone, Copy, Debug, Default)]
pub struct Estimate {
    pub(crate) sample: SampleStats,
    pub(crate) ci: Option<[f64; 2]>,
    pub(crate) is_rate: bool,
}

impl Estimate {
    /// With Student's interval, as suits independent values that are themselves means.
    pub(crate) fn of_means(sample: SampleStats) -> Self {
        Self::with_variance(sample, Variance::of_mean(&sample))
    }

    pub(crate) fn with_variance(sample: SampleStats, variance: Option<Variance>) -> Self {
        let uncertainty = variance.and_then(Uncertainty::symmetric);
        let ci = uncertainty.map(|it| it.interval(sample.mean(), ALPHA));
        Self { sample, ci, is_rate: false }
    }

    /// The 95% interval of the mean, unless the games cannot support one.
    pub fn ci(&self) -> Option<[f64; 2]> {
        self.ci
    }

    /// Whether the values stand for yes and no, which changes their interval and their tests.
    pub fn is_rate(&self) -> bool {
        self.is_rate
    }
}

impl Deref for Estimate {
    type Target = SampleStats;

    fn deref(&self) -> &SampleStats {
        &self.sample
    }
}

impl Serialize for Estimate {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let known = |figure: f64| if self.n() > 0 { Some(figure) } else { None };
        let mut object = serializer.serialize_struct("Estimate", 6)?;
        object.serialize_field("n", &self.n())?;
        object.serialize_field("mean", &known(self.mean()))?;
        object.serialize_field("sd", &self.sd())?;
        object.serialize_field("ci", &self.ci)?;
        object.serialize_field("min", &known(self.min()))?;
        object.serialize_field("max", &known(self.max()))?;
        if self.is_rate {
            object.serialize_field("rate", &true)?;
        }
        object.end()
    }
}
