//! Who is not let in, and what is not accepted from those who are.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use tokio::sync::mpsc;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint};
use tonic::{Request, Status};
use uphill_game::{Game, Job, play_all};
use uphill_pacman::Pacman;
use uphill_proto::wire::coordinator_client::CoordinatorClient;
use uphill_proto::wire::{self, from_worker, task_result, to_worker};
use uphill_proto::{Access, PROTOCOL_HEADER, SERVER_NAME, Ticket};

use crate::doctored::{Doctored, block_on};
use crate::support::{SMALL_STUDY, Sandbox};

fn access(sandbox: &Sandbox, dir: &str) -> Access {
    let Ticket::Open(access) = Ticket::read(&sandbox.path(dir)).unwrap() else {
        panic!("it is done")
    };
    access
}

/// Joins as a worker would, sends one result once it has a task, and says how that was refused.
async fn refusal_of(access: &Access, task: u64, result: Option<task_result::Result>) -> Status {
    let (outbox, sent) = mpsc::unbounded_channel();
    let send = |message| outbox.send(wire::FromWorker { message: Some(message) }).unwrap();
    let mut client = uphill_proto::connect(access).await.unwrap();
    let mut inbox = client.work(UnboundedReceiverStream::new(sent)).await.unwrap().into_inner();
    let mut result = Some(wire::TaskResult { task, result, seconds: 0.0 });
    loop {
        match inbox.message().await.map(|message| message.unwrap().message.unwrap()) {
            Ok(to_worker::Message::Welcome(welcome)) => {
                let pacman = Pacman::new();
                let jobs = welcome.probes.into_iter().map(|probe| {
                    let (settings, seed) = probe.into_parts(pacman.schema()).unwrap();
                    Job::new(settings, seed)
                });
                let outcomes: Vec<_> =
                    play_all(pacman.engine(), jobs).map(Result::unwrap).collect();
                let probes = Some(outcomes.as_slice().into());
                send(from_worker::Message::Hello(wire::Hello {
                    worker: 1,
                    threads: 1,
                    probes,
                    ..Default::default()
                }));
            }
            Ok(_) => {
                if let Some(result) = result.take() {
                    send(from_worker::Message::Report(wire::Report {
                        results: vec![result],
                        ..Default::default()
                    }));
                }
            }
            Err(refusal) => return refusal,
        }
    }
}

#[test]
fn bad_results_are_refused_and_harm_nothing() {
    let sandbox = Sandbox::with_study(SMALL_STUDY);
    let coordinator = sandbox.coordinator("out");
    let piece = |index, scores| {
        let run = wire::Run { point: Some(wire::Row::default()), scores, ..Default::default() };
        let runs = Vec::from_iter((!run.scores.is_empty()).then_some(run));
        Some(task_result::Result::Piece(wire::Piece { index, runs, summary: None, best: None }))
    };
    for (task, result, words) in [
        (99, piece(0, vec![]), "never given out"),
        (0, None, "an empty result"),
        (0, piece(3, vec![]), "out of order"),
        (0, piece(0, vec![f64::NAN]), "not of this study"),
        (0, Some(task_result::Result::Batch(wire::Batch::default())), "another kind"),
        (0, piece(0, vec![1.0; 600_000]), "too large"),
    ] {
        let refusal = block_on(refusal_of(&access(&sandbox, "out"), task, result));
        assert!(refusal.message().contains(words), "{words}: {refusal}");
    }
    sandbox.ok("worker out/ticket");
    coordinator.wait().expect(0, "finished");
    sandbox.assert_as_undisturbed("out");
}

#[test]
fn a_wrong_token_certificate_or_protocol_is_refused() {
    let sandbox = Sandbox::with_study(SMALL_STUDY);
    let _coordinators = ["ours", "theirs"].map(|dir| sandbox.coordinator(dir));
    let (ours, theirs) = (access(&sandbox, "ours"), access(&sandbox, "theirs"));
    for (forged, words) in [
        (Access { token: theirs.token, ..ours.clone() }, "token is not this study's"),
        (Access { certificate: theirs.certificate, ..ours.clone() }, "another certificate"),
    ] {
        sandbox.write("forged", Ticket::Open(forged).to_toml());
        sandbox.uphill("worker forged").expect(2, words);
        sandbox.uphill("status forged").expect(2, words);
    }

    let refusal = block_on(async {
        let tls = ClientTlsConfig::new().ca_certificate(Certificate::from_pem(&ours.certificate));
        let endpoint = Endpoint::from_shared(format!("https://{}", ours.addresses[0])).unwrap();
        let channel =
            endpoint.tls_config(tls.domain_name(SERVER_NAME)).unwrap().connect().await.unwrap();
        let mut request = Request::new(tokio_stream::empty());
        request
            .metadata_mut()
            .insert("authorization", format!("Bearer {}", ours.token).parse().unwrap());
        request.metadata_mut().insert(PROTOCOL_HEADER, "0".parse().unwrap());
        CoordinatorClient::new(channel).work(request).await.unwrap_err()
    });
    assert!(refusal.message().contains("and the worker 0"), "{refusal}");
}

#[test]
fn a_worker_built_from_other_code_is_refused() {
    let sandbox = Sandbox::with_study(SMALL_STUDY);
    let _coordinator = sandbox.coordinator("out");
    let mut other_rules = Doctored::honest();
    other_rules.schema.rules += 1;
    for (game, words) in [
        (other_rules, "and this build has pacman"),
        (Doctored::lying(0), "plays this game differently"),
    ] {
        let refusal = game.join(&sandbox, "out").wait().unwrap_err().to_string();
        assert!(refusal.contains(words), "{refusal}");
    }
    assert_eq!(sandbox.wait_for_status("out", |_| true)["games_done"], 0);
}

#[test]
fn a_folder_has_one_coordinator_whose_secrets_end_with_the_study() {
    let sandbox = Sandbox::with_study(SMALL_STUDY);
    let coordinator = sandbox.coordinator("out");
    let Access { addresses, token, .. } = access(&sandbox, "out");
    assert!(addresses.iter().all(|address| address.starts_with("127.0.0.1:")), "{addresses:?}");
    for secret in ["out/ticket", "out/.state/identity"] {
        assert_eq!(fs::metadata(sandbox.path(secret)).unwrap().permissions().mode() & 0o777, 0o600);
    }
    sandbox.uphill("run s.toml --out out").expect(2, "another coordinator is running");

    let ended =
        [sandbox.uphill("worker out/ticket"), coordinator.wait()].map(|ended| ended.expect(0, ""));
    assert!(!format!("{ended:?}").contains(&token));
    for dir in ["out", "out/.state"] {
        for file in
            sandbox.list(dir).iter().filter_map(|name| fs::read(sandbox.path(dir).join(name)).ok())
        {
            let text = String::from_utf8_lossy(&file);
            assert!(!text.contains(&token) && !text.contains("PRIVATE KEY"));
        }
    }
    assert_eq!(sandbox.read("out/ticket"), "done = true\n");
    sandbox.ok("worker out/ticket");
}
