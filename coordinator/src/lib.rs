//! Decides who plays what next, keeps the results, and writes the tables.
//!
//! [`Core`] holds every decision, and is handed events and the time. [`Server`] is the gRPC shell
//! around it, and [`Folder`] is the study's place on disk. A study goes through them in this order:
//!
//! ```no_run
//! # async fn coordinate(catalog: &uphill_study::Catalog) -> Result<(), Box<dyn std::error::Error>> {
//! use tokio_util::sync::CancellationToken;
//! use uphill_coordinator::{Folder, Network, OpenOptions, Server};
//! use uphill_study::Study;
//!
//! let study = Study::load("s.toml")?;
//! let folder = Folder::open("runs/s".as_ref(), &study, catalog, &OpenOptions::default())?;
//! let stop = CancellationToken::new();
//! if folder.is_played()? {
//!     folder.finish(&stop)?;
//! } else {
//!     Server::bind(folder, &Network::new(None, &[])?)?.run(stop).await?;
//! }
//! # Ok(()) }
//! ```

mod copies;
mod core;
mod cut;
mod error;
mod export;
mod fingerprints;
mod folder;
mod health;
mod identity;
mod kept;
mod load;
mod network;
mod order;
mod owner;
mod probes;
mod process;
mod results;
mod resume;
mod retire;
mod server;
mod service;
mod staging;
mod store;
mod unfinished;
mod validation;
mod warm_start;

pub use crate::core::{Action, ConnectionId, Core, Refusal};
pub use error::{Error, Result};
pub use export::export;
pub use folder::{
    Folder, OpenOptions, STUDY_FILE, export_partial, read_store, stopped_progress, stored_study,
};
pub use health::Health;
pub use load::LoadedStudy;
pub use network::Network;
pub use results::{TablesOf, check_tables};
pub use resume::resume;
pub use server::Server;
pub use staging::spare;
pub use store::StudyStore;
