//! The gRPC service: lets workers in, and passes their messages to the core's thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use subtle::ConstantTimeEq;
use tokio::sync::{mpsc, oneshot, watch};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::service::Interceptor;
use tonic::{Code, Request, Response, Status, Streaming};
use uphill_proto::wire::{self, Phase, coordinator_server, from_worker, to_worker};
use uphill_proto::{PROTOCOL_HEADER, PROTOCOL_VERSION};

use crate::ConnectionId;
use crate::copies::FileCopies;

/// It needs no bound, as a worker is sent no more tasks than it asks for.
pub type Outbox = mpsc::UnboundedSender<Result<wire::ToWorker, Status>>;

pub enum Event {
    Joined(ConnectionId, wire::Hello, Outbox),
    Report(ConnectionId, wire::Report),
    Left(ConnectionId),
    Recall(wire::RecallRequest, oneshot::Sender<wire::History>),
    /// It is answered once the cut is on disk.
    Finish(oneshot::Sender<wire::Progress>),

    Tick,
}

pub struct Service {
    pub greeting: Arc<Greeting>,
    pub events: mpsc::Sender<Event>,
    pub progress: watch::Receiver<wire::Progress>,
    pub connections: AtomicU64,
}

/// What a worker is told when it joins, and the outcomes that it must answer with.
pub struct Greeting {
    pub welcome: wire::Welcome,
    pub outcomes: wire::Batch,
    /// What to say of a worker whose outcomes differ.
    pub advice: String,
    pub copies: FileCopies,
}

pub fn send(outbox: &Outbox, message: to_worker::Message) {
    // A worker that has gone is noticed where its stream is read.
    let _ = outbox.send(Ok(wire::ToWorker { message: Some(message) }));
}

#[tonic::async_trait]
impl coordinator_server::Coordinator for Service {
    type WorkStream = UnboundedReceiverStream<Result<wire::ToWorker, Status>>;

    async fn work(
        &self,
        request: Request<Streaming<wire::FromWorker>>,
    ) -> Result<Response<Self::WorkStream>, Status> {
        check_protocol(&request)?;
        let (outbox, sent) = mpsc::unbounded_channel();
        if self.progress.borrow().phase() >= Phase::Tables {
            send(&outbox, to_worker::Message::Done(wire::Done {}));
            return Ok(Response::new(sent.into()));
        }
        let connection = ConnectionId(self.connections.fetch_add(1, Ordering::Relaxed));
        tracing::debug!(connection = connection.0, from = ?request.remote_addr(), "a worker has connected");
        let (greeting, events) = (Arc::clone(&self.greeting), self.events.clone());
        tokio::spawn(async move {
            if let Err(refusal) =
                follow(connection, request.into_inner(), &outbox, &greeting, &events).await
            {
                tracing::warn!("a worker is refused: {}", refusal.message());
                let _ = outbox.send(Err(refusal));
            }
            let _ = events.send(Event::Left(connection)).await;
        });
        Ok(Response::new(sent.into()))
    }

    async fn recall(
        &self,
        request: Request<wire::RecallRequest>,
    ) -> Result<Response<wire::History>, Status> {
        check_protocol(&request)?;
        let (reply, history) = oneshot::channel();
        let _ = self.events.send(Event::Recall(request.into_inner(), reply)).await;
        history.await.map(Response::new).map_err(|_| Status::unavailable("the study has stopped"))
    }

    async fn fetch(
        &self,
        request: Request<wire::FetchRequest>,
    ) -> Result<Response<wire::Chunk>, Status> {
        check_protocol(&request)?;
        let (greeting, request) = (Arc::clone(&self.greeting), request.into_inner());
        let read = move || greeting.copies.chunk(&request);
        let read = tokio::task::spawn_blocking(read)
            .await
            .map_err(|_| Status::unavailable("the study has stopped"))?;
        let unread = |cause| Status::failed_precondition(format!("it has no such file: {cause}"));
        Ok(Response::new(read.map_err(unread)?))
    }

    async fn status(
        &self,
        _: Request<wire::StatusRequest>,
    ) -> Result<Response<wire::Progress>, Status> {
        Ok(Response::new(self.progress.borrow().clone()))
    }

    async fn finish(
        &self,
        _: Request<wire::FinishRequest>,
    ) -> Result<Response<wire::Progress>, Status> {
        let (reply, answer) = oneshot::channel();
        let _ = self.events.send(Event::Finish(reply)).await;
        let latest = || self.progress.borrow().clone();
        match answer.await {
            Ok(progress) => Ok(Response::new(progress)),
            Err(_) if latest().phase() >= Phase::Tables => Ok(Response::new(latest())),
            Err(_) => Err(Status::unavailable("the study has stopped")),
        }
    }
}

/// Follows one worker's stream until it ends, or the worker must be refused.
async fn follow(
    connection: ConnectionId,
    mut inbox: Streaming<wire::FromWorker>,
    outbox: &Outbox,
    greeting: &Greeting,
    events: &mpsc::Sender<Event>,
) -> Result<(), Status> {
    send(outbox, to_worker::Message::Welcome(greeting.welcome.clone()));
    let mut joined = false;
    loop {
        let message = match inbox.message().await {
            Ok(Some(wire::FromWorker { message })) => message,
            Err(status) if status.code() == Code::OutOfRange || is_undecodable(&status) => {
                return Err(Status::invalid_argument(format!(
                    "malformed message: {}",
                    status.message()
                )));
            }
            Ok(None) => return Ok(()),
            Err(status) => {
                tracing::debug!(
                    connection = connection.0,
                    "the connection broke: {}",
                    status.message()
                );
                return Ok(());
            }
        };
        let event = match message {
            Some(from_worker::Message::Report(report)) if joined => {
                Event::Report(connection, report)
            }
            Some(from_worker::Message::Hello(mut hello)) if !joined => {
                if let Some(why) = hello.unfit {
                    let (host, why) = (
                        hello.host.escape_debug(),
                        why.replace(|c: char| c.is_control() && c != '\n', " "),
                    );
                    return Err(Status::failed_precondition(format!("{host} is set aside: {why}")));
                }
                if hello.probes.take().as_ref() != Some(&greeting.outcomes) {
                    return Err(Status::failed_precondition(format!(
                        "the {} engine on {} plays this game differently from the coordinator's \
                         reference engine. {}",
                        hello.engine.escape_debug(),
                        hello.host.escape_debug(),
                        greeting.advice,
                    )));
                }
                joined = true;
                Event::Joined(connection, hello, outbox.clone())
            }
            _ => return Err(Status::invalid_argument("malformed message: empty or out of turn")),
        };
        if events.send(event).await.is_err() {
            return Ok(());
        }
    }
}

/// tonic gives a broken connection and a message that does not decode the same code.
fn is_undecodable(status: &Status) -> bool {
    status.message().starts_with("failed to decode Protobuf message")
}

fn check_protocol<T>(request: &Request<T>) -> Result<(), Status> {
    match request.metadata().get(PROTOCOL_HEADER).and_then(|version| version.to_str().ok()) {
        Some(PROTOCOL_VERSION) => Ok(()),
        theirs => Err(Status::failed_precondition(format!(
            "the coordinator speaks protocol {PROTOCOL_VERSION} and the worker {}: \
             install the same uphill on both",
            theirs.unwrap_or("none"),
        ))),
    }
}

/// Admits only calls that carry the token.
#[derive(Clone)]
pub struct TokenCheck(Arc<str>);

impl TokenCheck {
    pub fn new(token: &str) -> Self {
        Self(format!("Bearer {token}").into())
    }
}

impl Interceptor for TokenCheck {
    fn call(&mut self, request: Request<()>) -> Result<Request<()>, Status> {
        let offered = request.metadata().get("authorization").map(|value| value.as_bytes());
        if offered.is_some_and(|offered| offered.ct_eq(self.0.as_bytes()).into()) {
            Ok(request)
        } else {
            tracing::debug!(from = ?request.remote_addr(), "a call came without the token");
            Err(Status::unauthenticated("the ticket's token is not this study's"))
        }
    }
}
