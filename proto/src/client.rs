//! Connects to the coordinator that a ticket names.

use std::error::Error;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;
use tokio::task::JoinSet;
use tokio_util::sync::{CancellationToken, DropGuard};
use tonic::metadata::AsciiMetadataValue;
use tonic::service::Interceptor;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint};
use tonic::{Request, Status};
use tower::ServiceExt;

use crate::heartbeat::{WatchedSocket, exchange_beats};
use crate::wire::coordinator_client::CoordinatorClient;
use crate::{Access, PING_INTERVAL, PING_TIMEOUT, PROTOCOL_HEADER, PROTOCOL_VERSION, SERVER_NAME};

/// For TCP and TLS together.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// A connection to a coordinator, whose every call carries the token.
pub type Client = CoordinatorClient<InterceptedService<Channel, Credentials>>;

#[derive(Clone)]
pub struct Credentials {
    token: AsciiMetadataValue,
    /// Ends the beats when the last copy of a client is dropped, so that its connection can close.
    _beats: Option<Arc<DropGuard>>,
}

/// Ordered by how much each says: the most telling one among a ticket's addresses is reported.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum ConnectError {
    /// Nothing answers at this address.
    #[error("no coordinator answers at {0}")]
    Unreachable(String),
    /// The ticket cannot be used, for this reason.
    #[error("the ticket is damaged: {0}")]
    BadTicket(String),
    /// Something else answers at this address.
    #[error("the coordinator at {0} has another certificate than the ticket: is it this study's?")]
    WrongCertificate(String),
}

/// Tries all the ticket's addresses at once, and keeps the first that shows the right certificate.
pub async fn connect(access: &Access) -> Result<Client, ConnectError> {
    let mut token: AsciiMetadataValue = format!("Bearer {}", access.token)
        .parse()
        .map_err(|_| ConnectError::BadTicket("its token is not plain text".into()))?;
    token.set_sensitive(true);

    let attempt = |address: &String| open(address.clone(), access.certificate.clone());
    let mut attempts: JoinSet<_> = access.addresses.iter().map(attempt).collect();
    let mut errors = Vec::new();
    while let Some(Ok(attempt)) = attempts.join_next().await {
        match attempt {
            Ok(channel) => return Ok(client(channel, token)),
            Err(error) => errors.push(error),
        }
    }
    Err(errors.into_iter().max().unwrap_or(ConnectError::BadTicket("it has no address".into())))
}

fn client(channel: Channel, token: AsciiMetadataValue) -> Client {
    let dropped = CancellationToken::new();
    let credentials = Credentials { token: token.clone(), _beats: None };
    let beats = exchange_beats(InterceptedService::new(channel.clone(), credentials));
    tokio::spawn(dropped.clone().run_until_cancelled_owned(beats));
    let credentials = Credentials { token, _beats: Some(Arc::new(dropped.drop_guard())) };
    CoordinatorClient::with_interceptor(channel, credentials)
}

async fn open(address: String, certificate: String) -> Result<Channel, ConnectError> {
    if !certificate.contains("BEGIN CERTIFICATE") {
        return Err(ConnectError::BadTicket("it has no certificate".into()));
    }
    let tls = ClientTlsConfig::new()
        .ca_certificate(Certificate::from_pem(certificate))
        .domain_name(SERVER_NAME);
    let endpoint = Endpoint::from_shared(format!("https://{address}"))
        .and_then(|endpoint| endpoint.tls_config(tls))
        .map_err(|error| ConnectError::BadTicket(root_cause(&error).to_string()))?
        .http2_keep_alive_interval(PING_INTERVAL)
        .keep_alive_timeout(PING_TIMEOUT);
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    let watched = tcp.map_response(|socket: TokioIo<TcpStream>| {
        TokioIo::new(WatchedSocket::new(socket.into_inner()))
    });
    match tokio::time::timeout(CONNECT_TIMEOUT, endpoint.connect_with_connector(watched)).await {
        Ok(Ok(channel)) => Ok(channel),
        Ok(Err(error)) => Err(match root_cause(&error) {
            cause if is_bad_certificate(cause) => ConnectError::WrongCertificate(address),
            cause => ConnectError::Unreachable(format!("{address} ({cause})")),
        }),
        Err(_) => Err(ConnectError::Unreachable(format!("{address} (timed out)"))),
    }
}

fn root_cause<'a>(error: &'a (dyn Error + 'static)) -> &'a (dyn Error + 'static) {
    error.source().map_or(error, root_cause)
}

fn is_bad_certificate(cause: &(dyn Error + 'static)) -> bool {
    let inner = cause.downcast_ref().and_then(io::Error::get_ref);
    matches!(
        inner.and_then(|inner| inner.downcast_ref()),
        Some(rustls::Error::InvalidCertificate(_))
    )
}

impl Interceptor for Credentials {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        let metadata = request.metadata_mut();
        metadata.insert("authorization", self.token.clone());
        metadata.insert(PROTOCOL_HEADER, AsciiMetadataValue::from_static(PROTOCOL_VERSION));
        Ok(request)
    }
}
