//! Feeds each of our own parsers damaged copies of good input. None may panic, each refusal must
//! say where, and what is accepted must be fit for use.
//!
//! The cases are seeded. `FUZZ_SCALE=100` tries that many times more, and `FUZZ_SEED=1` others.
#![cfg(unix)]

mod conditions;
mod irace;
mod maps;
mod mutation;
mod replays;
mod tables;
