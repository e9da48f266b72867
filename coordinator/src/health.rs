//! gRPC health in plain text on a port of its own, for probes that can offer no TLS and no token.

use tokio::runtime::Builder;
use tonic::server::NamedService;
use tonic::transport::server::TcpIncoming;
use tonic_health::ServingStatus;
use tonic_health::server::{HealthReporter, health_reporter};
use uphill_proto::wire::coordinator_server::CoordinatorServer;

use crate::service::Service;
use crate::{Error, Network, Result};

const COORDINATOR: &str = <CoordinatorServer<Service> as NamedService>::NAME;

/// The service with the empty name is serving for as long as the process lives, and
/// `uphill.v1.Coordinator` while workers can join.
pub struct Health(HealthReporter);

impl Health {
    /// It gets a thread of its own, so that it answers while the folder is being opened or analysed.
    pub fn serve(address: &str) -> Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build().map_err(Error::serve)?;
        let network = Network::new(Some(address), &[])?;
        let listener = runtime.block_on(async { network.bind(0) })?;
        tracing::info!(
            "health checks are answered at {}",
            listener.local_addr().map_err(Error::serve)?
        );
        let (reporter, service) = health_reporter();
        runtime.block_on(reporter.set_service_status(COORDINATOR, ServingStatus::NotServing));
        std::thread::spawn(move || {
            let server = tonic::transport::Server::builder();
            runtime.block_on(server.serve_with_incoming(service, TcpIncoming::from(listener)))
        });
        Ok(Self(reporter))
    }

    /// Reports that workers can join until `serving` ends.
    pub async fn ready_during<T>(&self, serving: impl Future<Output = T>) -> T {
        self.0.set_service_status(COORDINATOR, ServingStatus::Serving).await;
        let ending = serving.await;
        self.0.set_service_status(COORDINATOR, ServingStatus::NotServing).await;
        ending
    }
}
