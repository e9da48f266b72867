//! Tells a slow connection from a dead one.
//!
//! A ping's answer waits behind whatever is being sent, which on a slow link can take any time. So
//! no answer is ever timed. Each side sends beats unasked, and hangs up only when no byte of any
//! kind has come for [`SILENCE`].

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::sync::mpsc;
use tokio::time::{Instant, Sleep, sleep};
use tokio_stream::wrappers::ReceiverStream;
use tokio_stream::{Stream, StreamExt};
use tonic::service::interceptor::InterceptedService;
use tonic::transport::Channel;
use tonic::transport::server::{Connected, TcpConnectInfo};
use tonic::{Request, Response, Status, Streaming};

use crate::client::Credentials;
use crate::wire::Beat;
use crate::wire::heartbeat_client::HeartbeatClient;
use crate::wire::heartbeat_server::{Heartbeat, HeartbeatServer};

const BEAT_INTERVAL: Duration = Duration::from_secs(2);

/// How long a connection may bring nothing before it counts as lost.
pub const SILENCE: Duration = Duration::from_secs(20);

/// A peer that has been quiet this long is pinged, in case it sends no beats, as `grpcurl` does not.
pub const PING_INTERVAL: Duration = Duration::from_secs(5);

/// HTTP/2 wants a time limit for a ping's answer. This one is never reached.
pub const PING_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 60 * 60);

/// A socket whose reads fail after [`SILENCE`].
pub struct WatchedSocket {
    socket: TcpStream,
    deadline: Pin<Box<Sleep>>,
}

impl WatchedSocket {
    /// Its time starts now.
    pub fn new(socket: TcpStream) -> Self {
        Self { socket, deadline: Box::pin(sleep(SILENCE)) }
    }
}

impl AsyncRead for WatchedSocket {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if let Poll::Ready(read) = Pin::new(&mut self.socket).poll_read(context, buffer) {
            self.deadline.as_mut().reset(Instant::now() + SILENCE);
            return Poll::Ready(read);
        }
        ready!(self.deadline.as_mut().poll(context));
        let why = format!("nothing has come for {} s", SILENCE.as_secs());
        Poll::Ready(Err(io::Error::new(io::ErrorKind::TimedOut, why)))
    }
}

impl AsyncWrite for WatchedSocket {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.socket).poll_write(context, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[io::IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.socket).poll_write_vectored(context, slices)
    }

    fn is_write_vectored(&self) -> bool {
        self.socket.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_shutdown(context)
    }
}

impl Connected for WatchedSocket {
    type ConnectInfo = TcpConnectInfo;

    fn connect_info(&self) -> TcpConnectInfo {
        self.socket.connect_info()
    }
}

/// The coordinator's side of the beats.
pub fn heartbeat_service() -> HeartbeatServer<impl Heartbeat> {
    HeartbeatServer::new(Beating)
}

struct Beating;

#[tonic::async_trait]
impl Heartbeat for Beating {
    type ExchangeStream = Pin<Box<dyn Stream<Item = Result<Beat, Status>> + Send>>;

    async fn exchange(
        &self,
        theirs: Request<Streaming<Beat>>,
    ) -> Result<Response<Self::ExchangeStream>, Status> {
        let (outbox, ours) = mpsc::channel(1);
        tokio::spawn(beat(outbox, theirs.into_inner()));
        Ok(Response::new(Box::pin(ReceiverStream::new(ours).map(Ok))))
    }
}

/// The client's side, which lasts until it is dropped or the connection ends.
pub(crate) async fn exchange_beats(channel: InterceptedService<Channel, Credentials>) {
    let (outbox, ours) = mpsc::channel(1);
    // Whatever refuses this call refuses the next one too, whose caller reports it.
    if let Ok(theirs) = HeartbeatClient::new(channel).exchange(ReceiverStream::new(ours)).await {
        beat(outbox, theirs.into_inner()).await;
    }
}

/// Sends beats for as long as the other side does.
async fn beat(outbox: mpsc::Sender<Beat>, mut theirs: Streaming<Beat>) {
    let send = async {
        loop {
            sleep(BEAT_INTERVAL).await;
            if outbox.send(Beat {}).await.is_err() {
                break;
            }
        }
    };
    tokio::select! {
        () = send => {}
        () = async { while let Ok(Some(_)) = theirs.message().await {} } => {}
    }
}
