//! Runs the core on a thread of its own, behind the gRPC service, until the study ends.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::net::TcpListener;
use tokio::sync::{mpsc, watch};
use tokio_stream::StreamExt;
use tokio_util::sync::CancellationToken;
use tonic::Status;
use tonic::service::InterceptorLayer;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{self, ServerTlsConfig};
use uphill_proto::wire::coordinator_server::CoordinatorServer;
use uphill_proto::wire::{self, to_worker};
use uphill_proto::{
    Access, DESCRIPTORS, PING_INTERVAL, PING_TIMEOUT, SILENCE, Ticket, WatchedSocket,
    heartbeat_service,
};

use crate::copies::FileCopies;
use crate::identity::Identity;
use crate::probes::Probes;
use crate::service::{Event, Greeting, Outbox, Service, TokenCheck, send};
use crate::{Action, ConnectionId, Core, Error, Folder, Network, Refusal, Result};

/// How often the core steps when nothing happens, and publishes its progress.
const TICK: Duration = Duration::from_millis(100);

/// The most events in one commit. Workers wait while this many are queued.
const EVENTS: usize = 256;

/// How long a stopping server lets its last messages go out. A frozen worker would never take them.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(1);

/// A coordinator that is listening, and whose ticket is written.
pub struct Server {
    folder: Folder,
    listener: TcpListener,
    identity: Identity,
    greeting: Greeting,
    local: Access,
    progress: watch::Sender<wire::Progress>,
    is_finishing: bool,
}

impl Server {
    /// Plays the probes, listens, and writes the ticket. Call it within a tokio runtime.
    pub fn bind(folder: Folder, network: &Network) -> Result<Self> {
        let plan = &folder.store.plan;
        let Probes { games, outcomes } = Probes::play(&folder.store)?;
        let schema = plan.game.schema();
        let mut welcome = wire::Welcome {
            study: plan.study.to_toml(),
            probes: games,
            versions: Some(plan.versions().into()),
            settings: schema.settings.iter().map(|setting| setting.name.clone()).collect(),
            outcomes: schema.outcomes.iter().map(|outcome| outcome.name.clone()).collect(),
            secrets: plan.game.secrets().into_iter().collect(),
            study_hash: None,
        };
        let copies = FileCopies::new(&folder.dir, &plan.files, &mut welcome);
        let advice = plan.game.mismatch_advice().to_owned();

        let mut identity = Identity::load_or_create(&folder.state_dir())?;
        let listener = network.bind(identity.port)?;
        identity.port = listener.local_addr().map_err(Error::serve)?.port();
        identity.save(&folder.staging(&folder.state_dir())?)?;
        let access = |addresses| Access {
            addresses,
            token: identity.token.clone(),
            certificate: identity.certificate.clone(),
            cpus: plan.capabilities().cpus,
            secret_names: plan.game.secrets().into_keys().collect(),
        };
        folder.write_ticket(&Ticket::Open(access(network.addresses(identity.port))))?;
        let local = access(vec![network.local_address(identity.port)]);
        tracing::debug!(addresses = ?network.addresses(identity.port), "listening");
        let progress = watch::Sender::default();
        Ok(Self {
            folder,
            listener,
            identity,
            greeting: Greeting { welcome, outcomes, advice, copies },
            local,
            progress,
            is_finishing: false,
        })
    }

    /// Has it [end the search](Core::finish) at once, unless an earlier coordinator has.
    pub fn finish(&mut self) {
        self.is_finishing = true;
    }

    /// The way in for a worker on this machine.
    pub fn local_access(&self) -> Access {
        self.local.clone()
    }

    /// Its progress, which is renewed ten times a second.
    pub fn progress(&self) -> watch::Receiver<wire::Progress> {
        self.progress.subscribe()
    }

    /// Serves until the tables are written, or fails with [`Error::Interrupted`] soon after `stop`.
    pub async fn run(self, stop: CancellationToken) -> Result<Folder> {
        let Self { folder, listener, identity, greeting, progress, is_finishing, .. } = self;
        let (events, inbox) = mpsc::channel(EVENTS);
        let service = Service {
            greeting: Arc::new(greeting),
            events: events.clone(),
            progress: progress.subscribe(),
            connections: 0.into(),
        };
        let closing = CancellationToken::new();
        let serving = tokio::spawn(serve(listener, &identity, service, closing.clone())?);
        tokio::spawn(async move {
            while events.send(Event::Tick).await.is_ok() {
                tokio::time::sleep(TICK).await;
            }
        });

        let ending = tokio::task::spawn_blocking(move || {
            coordinate(folder, is_finishing, inbox, &progress, &stop)
        });
        let ending = ending.await.map_err(Error::serve)?;
        closing.cancel();
        if ending.is_ok() {
            let _ = tokio::time::timeout(SHUTDOWN_GRACE, serving).await;
        }
        ending
    }
}

fn serve(
    listener: TcpListener,
    identity: &Identity,
    service: Service,
    closing: CancellationToken,
) -> Result<impl Future<Output = Result<(), transport::Error>> + use<>> {
    let tls = ServerTlsConfig::new()
        .identity(transport::Identity::from_pem(&identity.certificate, &identity.key))
        .timeout(SILENCE);
    let reflection = tonic_reflection::server::Builder::configure()
        .register_encoded_file_descriptor_set(DESCRIPTORS)
        .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET);
    let router = transport::Server::builder()
        .tls_config(tls)
        .map_err(Error::serve)?
        .http2_keepalive_interval(Some(PING_INTERVAL))
        .http2_keepalive_timeout(Some(PING_TIMEOUT))
        .layer(InterceptorLayer::new(TokenCheck::new(&identity.token)))
        .add_service(CoordinatorServer::new(service))
        .add_service(heartbeat_service())
        .add_service(tonic_health::server::health_reporter().1)
        .add_service(reflection.build_v1().map_err(Error::serve)?);
    let incoming = TcpIncoming::from(listener).with_nodelay(Some(true));
    let incoming = incoming.map(|socket| socket.map(WatchedSocket::new));
    Ok(router.serve_with_incoming_shutdown(incoming, closing.cancelled_owned()))
}

/// Feeds the core. Events that arrive during one commit share the next.
fn coordinate(
    folder: Folder,
    is_finishing: bool,
    mut inbox: mpsc::Receiver<Event>,
    progress: &watch::Sender<wire::Progress>,
    stop: &CancellationToken,
) -> Result<Folder> {
    let Folder { dir, store, remove_reports, owner } = folder;
    let mut core = Core::new(store)?;
    if is_finishing && !core.is_cut() {
        core.finish();
    }
    let mut outboxes: BTreeMap<ConnectionId, Outbox> = BTreeMap::new();
    let mut events = Vec::new();
    while !core.is_finished() && !stop.is_cancelled() {
        inbox.blocking_recv_many(&mut events, EVENTS);
        owner.check()?;
        let (now, mut ticked) = (Instant::now(), false);
        let mut finishers = Vec::new();
        for event in events.drain(..) {
            match event {
                Event::Joined(connection, hello, outbox) => {
                    outboxes.insert(connection, outbox);
                    core.on_join(connection, hello, now)?;
                }
                Event::Report(connection, report) => core.on_report(connection, report, now)?,
                Event::Left(connection) => core.on_leave(connection),
                Event::Recall(request, reply) => drop(reply.send(core.recall(request)?)),
                Event::Finish(reply) => {
                    core.finish();
                    finishers.push(reply);
                }

                Event::Tick => ticked = true,
            }
        }
        core.step(now)?.into_iter().for_each(|action| perform(action, &mut outboxes));
        for reply in finishers {
            let _ = reply.send(core.progress(now)?);
        }
        if ticked || core.is_finished() {
            progress.send_replace(core.progress(now)?);
        }
    }

    let (finished, is_cut) = (core.is_finished(), core.is_cut());
    let folder = Folder { dir, store: core.shut_down(Instant::now())?, remove_reports, owner };
    if is_cut {
        folder.write_inputs()?;
    }
    if !finished {
        return Err(Error::Interrupted);
    }
    inbox.close();
    while let Some(event) = inbox.blocking_recv() {
        if let Event::Joined(connection, _, outbox) = event {
            outboxes.insert(connection, outbox);
        }
    }
    for outbox in outboxes.into_values() {
        send(&outbox, to_worker::Message::Done(wire::Done {}));
    }
    folder.finish(stop)?;
    Ok(folder)
}

fn perform(action: Action, outboxes: &mut BTreeMap<ConnectionId, Outbox>) {
    match action {
        Action::Send(connection, orders) => {
            if let Some(outbox) = outboxes.get(&connection) {
                send(outbox, to_worker::Message::Orders(orders));
            }
        }
        Action::Close(connection, refusal) => {
            if let (Some(outbox), Some(refusal)) = (outboxes.remove(&connection), refusal) {
                let _ = outbox.send(Err(match refusal {
                    Refusal::Barred => Status::permission_denied(refusal.to_string()),
                    _ => Status::invalid_argument(refusal.to_string()),
                }));
            }
        }
    }
}
