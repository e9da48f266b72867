//! Games that fail, panic, or give what is no result.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use uphill_game::{Failure, FailureKind, Job, Outcomes, Value, one_by_one};
use uphill_proto::wire::{self, task_result::Result as Answer};

use crate::coordinator::Coordinator;
use crate::toy::{PLAIN, Toy, play, side_by_side};
use crate::visit::{Visit, batch, divisible_batch, game, played};

/// The failure in a batch that may stop short. On a machine that stalls it may do so before the
/// game that fails, and is then asked for again.
async fn failure_in(visit: &mut Visit, sides: i64, seeds: Range<u64>) -> wire::Failure {
    for _ in 0..10 {
        if let Answer::Failure(failure) = visit.ask(divisible_batch(sides, seeds.clone())).await {
            return failure;
        }
    }
    panic!("no game failed");
}

#[tokio::test]
async fn a_failure_comes_with_its_kind_its_game_and_the_games_before_it() {
    use FailureKind::{BadResult, BadSettings, Crash, Setup, Timeout};
    const KINDS: [FailureKind; 5] = [Crash, Timeout, BadResult, BadSettings, Setup];
    let toy = Toy::new(|| {
        one_by_one(|job| match job.seed {
            13 => Err(Failure::new(KINDS[job.settings.int("sides") as usize], "bad luck")),
            _ => Ok(play(job)),
        })
    });
    let (_coordinator, mut visit) = Coordinator::with_worker(&toy, PLAIN, 1).await;
    for (sides, kind) in (0..).zip(KINDS) {
        let failure = failure_in(&mut visit, sides, 10..20).await;
        assert_eq!(Failure::from(&failure), Failure::new(kind, "bad luck"));
        assert_eq!(failure.game, Some(game(sides, 13)));
        assert_eq!(failure.finished, Some(played(sides, 10..13)));
    }
    assert_eq!(visit.ask(batch(4, 14..20)).await, Answer::Batch(played(4, 14..20)));
}

#[tokio::test]
async fn outcomes_that_do_not_fit_the_schema_are_a_bad_result() {
    type Spoil = fn(&mut Outcomes);
    const MISFITS: [(Spoil, &str); 5] = [
        (|game| game.values.truncate(3), "it gave 3 outcomes, and declares 4"),
        (|game| game.values.push(1.into()), "it gave 5 outcomes, and declares 4"),
        (|game| game.values[0] = 0.5.into(), "for `score`, which it declares as Int"),
        (|game| game.values[2] = Value::Absent, "for `phase`, which it declares as Text"),
        (|game| game.extra.extend([("more".into(), 1.into())]), "that it does not declare"),
    ];
    let toy = Toy::new(|| {
        one_by_one(|job| {
            let mut game = play(job);
            if job.seed == 13 {
                MISFITS[job.settings.int("sides") as usize].0(&mut game);
            }
            Ok(game)
        })
    });
    let (_coordinator, mut visit) = Coordinator::with_worker(&toy, PLAIN, 1).await;
    for (sides, (_, why)) in (0..).zip(MISFITS) {
        let failure = failure_in(&mut visit, sides, 12..15).await;
        assert_eq!(Failure::from(&failure).kind, FailureKind::BadResult);
        assert!(failure.message.ends_with(why), "{}", failure.message);
        assert_eq!(failure.game, Some(game(sides, 13)));
        assert_eq!(failure.finished, Some(played(sides, 12..13)));
    }
}

/// A toy that first waits for six games, and then plays side by side whatever it holds.
fn six_at_once(play: impl Fn(&Job) -> Outcomes + Clone + Send + Sync + 'static) -> Toy {
    let has_filled = Arc::new(AtomicBool::new(false));
    Toy::new(move || {
        let (has_filled, play) = (Arc::clone(&has_filled), play.clone());
        side_by_side(6, move |held, finished| {
            has_filled.fetch_or(held.len() == 6, Ordering::Relaxed);
            if has_filled.load(Ordering::Relaxed) {
                let games: Vec<_> = held.drain(..).map(|(id, job)| (id, Ok(play(&job)))).collect();
                finished.extend(games);
            }
        })
    })
}

/// The answers to three batches that share one engine and some seeds.
async fn three_batches(visit: &mut Visit) -> [Answer; 3] {
    visit.give([batch(4, 12..14), batch(6, 12..14), batch(8, 12..20)]);
    let mut answers = BTreeMap::new();
    while answers.len() < 3 {
        let (task, answer) = visit.result().await.unwrap();
        assert_eq!(answers.insert(task, answer), None);
    }
    Vec::from_iter(answers.into_values()).try_into().unwrap()
}

#[tokio::test]
async fn a_panic_is_pinned_on_its_game_and_spares_the_tasks_beside_it() {
    let toy = six_at_once(|job| {
        assert!((job.settings.int("sides"), job.seed) != (6, 13), "the die is cocked");
        play(job)
    });
    let (_coordinator, mut visit) = Coordinator::with_worker(&toy, PLAIN, 1).await;
    let [before, Answer::Failure(failure), after] = three_batches(&mut visit).await else {
        panic!("the panic was not reported");
    };
    let expected = Failure::new(FailureKind::Crash, "it panicked: the die is cocked");
    assert_eq!((Failure::from(&failure), failure.game), (expected, Some(game(6, 13))));
    assert_eq!(before, Answer::Batch(played(4, 12..14)));
    assert_eq!(after, Answer::Batch(played(8, 12..20)));
}

#[tokio::test]
async fn a_panic_that_does_not_come_again_is_pinned_on_no_game() {
    let has_panicked = Arc::new(AtomicBool::new(false));
    let toy = six_at_once(move |job| {
        assert!(has_panicked.swap(true, Ordering::Relaxed), "just once");
        play(job)
    });
    let (_coordinator, mut visit) = Coordinator::with_worker(&toy, PLAIN, 1).await;
    for answer in three_batches(&mut visit).await {
        let Answer::Failure(failure) = answer else { panic!("the panic was not reported") };
        assert_eq!((&*failure.message, failure.game), ("it panicked: just once", None));
    }
    assert_eq!(visit.ask(batch(4, 0..9)).await, Answer::Batch(played(4, 0..9)));
}
