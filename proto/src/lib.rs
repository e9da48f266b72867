//! The gRPC service, its messages, and the ticket that lets a worker in.
//!
//! `uphill.proto` is the contract between a coordinator and its workers. [`wire`] is generated from
//! it, and converts to and from the types that the other crates work with.
//!
//! ```no_run
//! # async fn ask() -> Result<(), Box<dyn std::error::Error>> {
//! use uphill_proto::{Ticket, connect, wire};
//!
//! if let Ticket::Open(access) = Ticket::read("runs/s".as_ref())? {
//!     let progress = connect(&access).await?.status(wire::StatusRequest {}).await?;
//!     println!("{} games are done", progress.get_ref().games_done);
//! }
//! # Ok(()) }
//! ```

mod client;
mod convert;
mod heartbeat;
mod ticket;

/// The messages and the service, generated from `uphill.proto`.
#[allow(missing_docs, reason = "uphill.proto explains those that need it")]
pub mod wire {
    tonic::include_proto!("uphill.v1");
}

pub use client::{Client, ConnectError, connect};
pub use convert::Malformed;
pub use heartbeat::{PING_INTERVAL, PING_TIMEOUT, SILENCE, WatchedSocket, heartbeat_service};
pub use ticket::{Access, Ticket, TicketError, write_private};

/// Changes whenever a coordinator and a worker from before and after could misread each other.
pub const PROTOCOL_VERSION: &str = "2";

/// The metadata key that carries [`PROTOCOL_VERSION`].
pub const PROTOCOL_HEADER: &str = "uphill-protocol";

/// The name in every coordinator's certificate. A ticket pins the certificate itself, so any
/// address or tunnel may lead to it.
pub const SERVER_NAME: &str = "uphill";

/// The service's descriptors, for gRPC reflection.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

/// Senders end a message once it passes this size, well short of gRPC's limit of 4 MiB.
pub const MESSAGE_BYTES: usize = 512 << 10;
