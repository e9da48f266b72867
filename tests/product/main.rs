//! The product, through its binaries. One test binary, since linking is the slow part.
#![cfg(unix)]

mod answers;
mod audits;
mod by_hand;
mod commands;
mod damage;
mod doctored;
mod faults;
mod folders;
mod irace;
mod keeping;
mod launch;
mod library;
mod logs;
mod methods;
mod misbehaviour;
mod mixed_choices;
mod model;
mod named_files;
mod neat;
mod ownership;
mod provenance;
mod ranges;
mod refusals;
mod released;
mod replays;
mod reports;
mod results;
mod scout;
mod setting_names;
mod simulators;
mod skirmish;
mod solvers;
mod study_files;
mod support;
mod user_tables;
