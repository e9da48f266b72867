//! Statistics of plain numbers. Nothing here knows of tables or studies.

mod histogram;
mod rate;
mod sample;
mod student;
mod t_test;

pub use histogram::Histogram;
pub use rate::mcnemar;
pub use sample::SampleStats;
pub use student::ALPHA;
pub use t_test::{TestStatistics, Untestable, paired, welch};
