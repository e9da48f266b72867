//! Decides who plays what next, keeps the results, and writes the tables.
//!
//! [`Core`] holds every decision, and is handed events and the time. [`Server`] is the gRPC shell
//! around it, and [`Folder`] is the study's place on disk.

mod contest;
mod copies;
mod core;
mod error;
mod export;
mod folder;
mod health;
mod identity;
mod ledger;
mod network;
mod probes;
mod server;
mod service;
mod trials;

pub use crate::core::{Action, Core, LinkId, Refusal};
pub use error::{Error, Result};
pub use export::export;
pub use folder::{Folder, Reports, STUDY_FILE, Stopped};
pub use health::Health;
pub use ledger::Ledger;
pub use network::Network;
pub use server::Server;
