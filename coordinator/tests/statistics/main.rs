//! Whole studies of simulators whose truth is known, each under many seeds. They count the false
//! claims, the intervals that miss and the true effects that are found.
//!
//! `UPHILL_SEEDS=200 cargo test --test statistics -- --nocapture` prints the figures in
//! docs/statistics.md.

mod cases;
mod judge;
mod toy;
