//! Which studies a worker takes on, and what it says as it joins.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use uphill_game::{Kind, Outcome, Setting, one_by_one};
use uphill_proto::wire::{self, task_result::Result as Answer};
use uphill_worker::Error;

use crate::coordinator::{Coordinator, FOR_EVER, eventually, worker};
use crate::toy::{PLAIN, Toy, play};
use crate::visit::{batch, game, played};

const SEARCH: &str = "tune.sides = { min = 1, max = 9 }\nsearch.methods = ['climb']";

#[tokio::test]
async fn a_hello_has_the_probes_and_as_many_threads_as_games_fit() {
    let mut toy = Toy::sound();
    toy.capabilities.cpus = 2;
    let mut coordinator = Coordinator::start(toy.plan(PLAIN)).await;
    coordinator.welcome.probes = vec![game(4, 0), game(4, 1)];
    coordinator.run(worker(&toy, 5), FOR_EVER);
    let hello = coordinator.greet().await.hello().await;
    assert_eq!((hello.threads, hello.probes, hello.unfit), (2, Some(played(4, 0..2)), None));
}

#[tokio::test]
async fn a_game_that_needs_trust_is_refused_unplayed_unless_commands_are_allowed() {
    let has_played = Arc::new(AtomicBool::new(false));
    let noted = Arc::clone(&has_played);
    let mut toy = Toy::new(move || {
        noted.store(true, Ordering::Relaxed);
        one_by_one(|job| Ok(play(job)))
    });
    toy.capabilities.needs_trust = true;
    let mut coordinator = Coordinator::start(toy.plan(PLAIN)).await;
    coordinator.welcome.probes = vec![game(4, 0)];

    let running = coordinator.run(worker(&toy, 1), FOR_EVER);
    let hello = coordinator.greet().await.hello().await;
    assert!(hello.unfit.unwrap().contains("--allow-commands"));
    assert!(matches!(eventually(running).await.unwrap(), Err(Error::NotAllowed)));
    assert!(!has_played.load(Ordering::Relaxed));

    coordinator.run(worker(&toy, 1).allow_commands(true), FOR_EVER);
    let mut visit = coordinator.greet().await;
    assert_eq!(visit.hello().await.unfit, None);
    assert_eq!(visit.ask(batch(4, 5..7)).await, Answer::Batch(played(4, 5..7)));
}

/// Why a worker with `own` game will not play for a coordinator with the sound toy, whose versions
/// have been through `change`.
async fn unfitness(own: &Toy, change: fn(&mut wire::Versions)) -> String {
    let mut coordinator = Coordinator::start(Toy::sound().plan(SEARCH)).await;
    change(coordinator.welcome.versions.as_mut().unwrap());
    let running = coordinator.run(worker(own, 1), FOR_EVER);
    let _visit = coordinator.greet().await;
    match eventually(running).await.unwrap() {
        Err(Error::Unfit(why)) => why,
        other => panic!("it ended with {other:?}"),
    }
}

#[tokio::test]
async fn other_versions_are_refused() {
    let changes: [fn(&mut wire::Versions); 3] = [
        |versions| versions.rules = 77,
        |versions| versions.seeds = 77,
        |versions| *versions.methods.get_mut("climb").unwrap() = 77,
    ];
    for (change, needed) in changes.into_iter().zip(["toy 77", "seeds 77", "climb 77"]) {
        let why = unfitness(&Toy::sound(), change).await;
        let (theirs, ours) = why.split_once("and this build has").unwrap();
        assert!(theirs.contains(needed) && !ours.contains(needed), "{why}");
    }
}

#[tokio::test]
async fn other_settings_or_outcomes_are_refused() {
    let with_settings = |names: &[&str]| {
        let mut toy = Toy::sound();
        toy.schema.settings = names.iter().map(|name| Setting::int(name, "", 0..=100, 6)).collect();
        toy
    };
    let (mut gained, mut reordered) = (Toy::sound(), Toy::sound());
    gained.schema.outcomes.push(Outcome::new("bounces", "", Kind::Int));
    reordered.schema.outcomes.swap(0, 1);
    for own in [
        with_settings(&["sides", "lean", "mass"]),
        with_settings(&["lean", "sides"]),
        gained,
        reordered,
    ] {
        assert_eq!(
            unfitness(&own, |_| {}).await,
            "this build's `toy` has other settings or outcomes"
        );
    }
    let why = unfitness(&with_settings(&["sides"]), |_| {}).await;
    assert!(why.contains("unknown setting `lean`"), "{why}");
}
