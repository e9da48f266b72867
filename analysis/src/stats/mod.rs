//! Statistics of plain numbers. Nothing here knows of tables or studies.

mod comparison;
mod estimate;
mod histogram;
mod rate;
mod sample;
mod student;
mod uncertainty;

pub use comparison::{Comparison, TestKind, TestStatistics, Untestable};
pub use estimate::Estimate;
pub use histogram::Histogram;
pub use rate::wilson;
pub use sample::SampleStats;
pub use student::ALPHA;
pub use uncertainty::{Uncertainty, Variance};

/// Where a rising function of `low..high` reaches `level`.
fn bisect(mut low: f64, mut high: f64, level: f64, rising: impl Fn(f64) -> f64) -> f64 {
    for _ in 0..100 {
        let middle = low + (high - low) / 2.0;
        if rising(middle) < level {
            low = middle;
        } else {
            high = middle;
        }
    }
    high
}
