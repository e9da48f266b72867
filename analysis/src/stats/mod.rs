//! Statistics of plain numbers. Nothing here knows of tables or studies.

mod histogram;
mod moments;
mod rate;
mod student;
mod t_test;

pub use histogram::Histogram;
pub use moments::Moments;
pub use rate::mcnemar;
pub use student::ALPHA;
pub use t_test::{Figures, Reason, paired, welch};
