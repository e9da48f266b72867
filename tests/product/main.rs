//! The product, through its binaries. One test binary, since linking is the slow part.
#![cfg(unix)]

mod audits;
mod commands;
mod doctored;
mod faults;
mod folders;
mod launch;
mod methods;
mod refusals;
mod results;
mod study_files;
mod support;
mod user_tables;
