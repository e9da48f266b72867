//! A coordinator that only greets a worker, and hands its visit to the test.

use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::net::TcpListener;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tokio_util::sync::CancellationToken;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Identity, Server, ServerTlsConfig};
use tonic::{Request, Response, Status, Streaming};
use uphill_proto::wire::coordinator_server::{self, CoordinatorServer};
use uphill_proto::wire::{self, to_worker};
use uphill_proto::{Access, SERVER_NAME, Ticket};
use uphill_study::Plan;
use uphill_worker::{Error, TicketSource, Worker};

use crate::toy::Toy;
use crate::visit::Visit;

/// Longer than any test takes.
pub const FOR_EVER: Duration = Duration::from_secs(120);

/// Turns a wait that would never end into a failure.
pub async fn eventually<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(FOR_EVER, future).await.expect("it never happened")
}

pub fn worker(toy: &Toy, threads: usize) -> Worker {
    Worker::new(toy.catalog(), NonZeroUsize::new(threads).unwrap())
}

/// The histories that a worker may recall, each after its request.
type Histories = Arc<Mutex<Vec<(wire::RecallRequest, wire::History)>>>;

pub struct Coordinator {
    pub plan: Plan,
    pub welcome: wire::Welcome,
    pub histories: Histories,
    /// Once it is closed, every worker is told to come back later.
    pub visits: mpsc::UnboundedReceiver<Visit>,
    /// Tells its workers to stop.
    pub stop: CancellationToken,
    access: Access,
}

impl Coordinator {
    pub async fn start(plan: Plan) -> Self {
        let certified = rcgen::generate_simple_self_signed([SERVER_NAME.to_owned()]).unwrap();
        let (certificate, key) = (certified.cert.pem(), certified.signing_key.serialize_pem());
        let tls = ServerTlsConfig::new().identity(Identity::from_pem(&certificate, key));
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let addresses = vec![listener.local_addr().unwrap().to_string()];

        let ((arrivals, visits), histories) = (mpsc::unbounded_channel(), Histories::default());
        let service = CoordinatorServer::new(Service { arrivals, histories: histories.clone() });
        let incoming = TcpIncoming::from(listener).with_nodelay(Some(true));
        let server = Server::builder().tls_config(tls).unwrap();
        tokio::spawn(server.serve_with_incoming(service, incoming));

        let schema = plan.game.schema();
        let welcome = wire::Welcome {
            study: plan.study.to_toml(),
            probes: Vec::new(),
            versions: Some(plan.versions().into()),
            settings: schema.settings.iter().map(|setting| setting.name.clone()).collect(),
            outcomes: schema.outcomes.iter().map(|outcome| outcome.name.clone()).collect(),
            ..Default::default()
        };
        let access = Access {
            addresses,
            token: "token".into(),
            certificate,
            cpus: 1,
            secret_names: Vec::new(),
        };
        Self { plan, welcome, histories, visits, stop: CancellationToken::new(), access }
    }

    /// Starts a coordinator of the study and a worker of the same game, and waits until it has joined.
    pub async fn with_worker(toy: &Toy, study: &str, threads: usize) -> (Self, Visit) {
        let mut coordinator = Self::start(toy.plan(study)).await;
        coordinator.run(worker(toy, threads), FOR_EVER);
        let mut visit = coordinator.greet().await;
        assert_eq!(visit.hello().await.unfit, None);
        (coordinator, visit)
    }

    /// Starts a worker with this coordinator's ticket.
    pub fn run(&self, worker: Worker, patience: Duration) -> JoinHandle<Result<(), Error>> {
        let (ticket, stop) =
            (TicketSource::Given(Ticket::Open(self.access.clone())), self.stop.clone());
        tokio::spawn(async move { worker.run(&ticket, patience, &stop).await })
    }

    /// Waits for a worker to connect, and welcomes it.
    pub async fn greet(&mut self) -> Visit {
        let visit = eventually(self.visits.recv()).await.unwrap();
        visit.send(to_worker::Message::Welcome(self.welcome.clone()));
        visit
    }
}

struct Service {
    arrivals: mpsc::UnboundedSender<Visit>,
    histories: Histories,
}

#[tonic::async_trait]
impl coordinator_server::Coordinator for Service {
    type WorkStream = UnboundedReceiverStream<Result<wire::ToWorker, Status>>;

    async fn work(
        &self,
        request: Request<Streaming<wire::FromWorker>>,
    ) -> Result<Response<Self::WorkStream>, Status> {
        let (outbox, sent) = mpsc::unbounded_channel();
        match self.arrivals.send(Visit::new(request.into_inner(), outbox)) {
            Ok(()) => Ok(Response::new(sent.into())),
            Err(_) => Err(Status::unavailable("come back later")),
        }
    }

    async fn recall(
        &self,
        request: Request<wire::RecallRequest>,
    ) -> Result<Response<wire::History>, Status> {
        let histories = self.histories.lock().unwrap();
        match histories.iter().find(|(expected, _)| expected == request.get_ref()) {
            Some((_, history)) => Ok(Response::new(history.clone())),
            None => Err(Status::invalid_argument("no such history was offered")),
        }
    }

    async fn fetch(&self, _: Request<wire::FetchRequest>) -> Result<Response<wire::Chunk>, Status> {
        Err(Status::unimplemented("these studies have no files"))
    }

    async fn finish(
        &self,
        _: Request<wire::FinishRequest>,
    ) -> Result<Response<wire::Progress>, Status> {
        Err(Status::unimplemented("no worker asks for this"))
    }

    async fn status(
        &self,
        _: Request<wire::StatusRequest>,
    ) -> Result<Response<wire::Progress>, Status> {
        Err(Status::unimplemented("a worker does not ask"))
    }
}
