//! The real worker with toy games, against a scripted coordinator on the loopback address.

mod batches;
mod coordinator;
mod failures;
mod joining;
mod leaving;
mod searches;
mod toy;
mod visit;
