//! Reduces a study's tables to statistics and a summary.
