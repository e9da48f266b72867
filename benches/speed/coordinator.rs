//! How many small results a real coordinator takes each second, over TLS and synced to disk, from
//! workers that answer at once. Each result is a whole search of one evaluation.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::{Barrier, mpsc};
use tokio::task::JoinSet;
use tokio_stream::wrappers::UnboundedReceiverStream;
use uphill_game::{Job, Outcomes, play_all};
use uphill_proto::wire::{self, from_worker, task, task_result, to_worker};
use uphill_proto::{Access, Ticket};
use uphill_study::Plan;
use uphill_tables::{Table, Tables};

use crate::support::{Study, Usage, header, or_missing, python, watch};

const WORKERS: u64 = 1000;
const RESULTS: u64 = 500_000;

/// The tasks that each worker holds, as one with a few threads would.
const CAPACITY: u32 = 8;

fn study() -> String {
    format!(
        "game = 'pacman'\ntune.pill = {{ min = 1, max = 40 }}\n\
         search = {{ methods = ['random'], starts = {RESULTS}, games = 10, budget = 10 }}\n\
         validate = {{ holdout_games = 1, final_games = 2 }}"
    )
}

#[tokio::main(flavor = "current_thread")]
pub async fn report() {
    rlimit::increase_nofile_limit(u64::MAX).unwrap();
    let study = Study::new(&study());
    let (plan, out) = (Arc::new(study.plan()), study.out());
    let coordinator = study.command("coordinator s.toml").spawn().unwrap();
    let access = loop {
        match Ticket::read(&out) {
            Ok(Ticket::Open(access)) => break access,
            _ => tokio::time::sleep(Duration::from_millis(10)).await,
        }
    };
    let joined = Arc::new(Barrier::new(WORKERS as usize + 1));
    let worker =
        |id| work(2 * id as i64 + 1, access.clone(), Arc::clone(&plan), Arc::clone(&joined));
    let crowd: JoinSet<()> = (1..=WORKERS).map(worker).collect();
    joined.wait().await;

    let (began, before) = (Instant::now(), Usage::of(&coordinator).unwrap_or_default());
    crowd.join_all().await;
    let (seconds, after) =
        (began.elapsed().as_secs_f64(), Usage::of(&coordinator).unwrap_or_default());
    let usage = watch(coordinator);
    assert_eq!(Tables::open(&out).unwrap().rows(Table::Starts), RESULTS);

    let cost = (after.cpu_seconds - before.cpu_seconds) / RESULTS as f64;
    header(
        "results a second | CPU time for each | peak memory | then the tables and the report | Optuna over gRPC",
    );
    println!(
        "| {:.0} | {:.1} µs | {:.0} MB | {:.1} s | {} |",
        RESULTS as f64 / seconds,
        cost * 1e6,
        usage.peak_megabytes,
        usage.seconds,
        or_missing(python("optuna_rate.py", "grpc"), |rate| format!("{rate:.0} trials a second"))
    );
}

async fn work(id: i64, access: Access, plan: Arc<Plan>, joined: Arc<Barrier>) {
    let (outbox, sent) = mpsc::unbounded_channel();
    let send = |message| drop(outbox.send(wire::FromWorker { message: Some(message) }));
    let mut client = uphill_proto::connect(&access).await.unwrap();
    let mut inbox = client.work(UnboundedReceiverStream::new(sent)).await.unwrap().into_inner();
    loop {
        match inbox.message().await.unwrap().and_then(|message| message.message).unwrap() {
            to_worker::Message::Welcome(welcome) => {
                let games = welcome.probes.into_iter().map(|probe| {
                    let (settings, seed) = probe.into_parts(plan.game.schema()).unwrap();
                    Job::new(settings, seed)
                });
                let outcomes: Vec<_> =
                    play_all(plan.game.engine(), games).map(Result::unwrap).collect();
                let probes = Some(outcomes.as_slice().into());
                joined.wait().await;
                send(from_worker::Message::Hello(wire::Hello {
                    worker: id,
                    threads: CAPACITY,
                    probes,
                    ..Default::default()
                }));
            }
            to_worker::Message::Orders(orders) if orders.tasks.is_empty() => {}
            to_worker::Message::Orders(orders) => {
                let results = orders.tasks.into_iter().map(|task| answer(&plan, task)).collect();
                send(from_worker::Message::Report(wire::Report {
                    results,
                    capacity: CAPACITY,
                    games: 0,
                }));
            }
            to_worker::Message::Done(_) => return,
        }
    }
}

/// Makes up a search's scores, the same way on every worker so that audits pass.
fn answer(plan: &Plan, task: wire::Task) -> wire::TaskResult {
    let result = match task.work.unwrap() {
        task::Work::Search(search) => {
            let mut driver = plan.driver(search.id.unwrap().into(), search.budget, Vec::new());
            while let Some(games) = driver.take(u64::MAX) {
                (0..games.count).for_each(|game| {
                    let score = ((games.seed + game) % 997) as f64;
                    driver.report(games.number + game, score, Outcomes::default());
                });
            }
            task_result::Result::Piece((&driver.take_pieces()[0]).into())
        }
        task::Work::Batch(batch) => {
            let (settings, first) = batch.first.unwrap().into_parts(plan.game.schema()).unwrap();
            let settings = Arc::new(settings);
            let games =
                (first..first + batch.games).map(|seed| Job::new(Arc::clone(&settings), seed));
            let outcomes: Vec<_> =
                play_all(plan.game.engine(), games).map(Result::unwrap).collect();
            task_result::Result::Batch(outcomes.as_slice().into())
        }
    };
    wire::TaskResult { task: task.number, result: Some(result), seconds: 0.0 }
}
