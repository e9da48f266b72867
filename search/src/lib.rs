//! The search methods, their driver, the playoff and the seeds.
