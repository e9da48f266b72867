//! Two workers disagree and no third comes, on a clock that the test moves.

use std::time::{Duration, Instant};

use uphill_coordinator::{Action, ConnectionId, Core, Error, LoadedStudy, StudyStore};
use uphill_game::{Engine, Game, Kind, Outcome, Outcomes, Schema, Setting};
use uphill_proto::wire::{self, Phase, task, task_result};
use uphill_store::Journal;
use uphill_study::{Catalog, Study};

/// How long a disagreement waits for a third worker.
const WAIT: Duration = Duration::from_secs(10);
const MOMENT: Duration = Duration::from_millis(1);

struct Die(Schema);

impl Game for Die {
    fn schema(&self) -> &Schema {
        &self.0
    }

    fn engine(&self) -> Box<dyn Engine> {
        unreachable!("the core plays nothing")
    }
}

fn join(core: &mut Core, worker: u32, now: Instant) {
    let hello = wire::Hello {
        worker: worker.into(),
        host: "lab".into(),
        process: worker,
        threads: 1,
        ..Default::default()
    };
    core.on_join(ConnectionId(worker.into()), hello, now).unwrap();
}

/// Answers tasks until none is given out. Each worker scores its own number in every game.
fn play(core: &mut Core, now: Instant) {
    let mut actions = core.step(now).unwrap();
    while !actions.is_empty() {
        for action in actions {
            let Action::Send(connection, orders) = action else { panic!("{action:?}") };
            for wire::Task { number, work } in orders.tasks {
                let Some(task::Work::Batch(batch)) = work else { panic!("nothing is tuned") };
                let game = Outcomes::new([(connection.0 as i64).into()]);
                let games = vec![game; batch.games as usize];
                let result = Some(task_result::Result::Batch(games.as_slice().into()));
                let results = vec![wire::TaskResult { task: number, result, seconds: 0.0 }];
                let report = wire::Report { results, capacity: 1, games: batch.games };
                core.on_report(connection, report, now).unwrap();
            }
        }
        actions = core.step(now).unwrap();
    }
}

/// A study with every game played, whose workers 1 and 2 have disagreed since `now`.
fn deadlocked(now: Instant) -> Core {
    let catalog = Catalog::default().with_game(Die(Schema {
        name: "die".into(),
        about: String::new(),
        rules: 1,
        settings: [Setting::int("sides", "", 2..=100, 6)].into(),
        outcomes: vec![Outcome::new("score", "", Kind::Int)],
    }));
    let mut study = Study::new("die");
    study.validate.final_games = Some(10);
    let study = LoadedStudy::new(&study, &catalog).unwrap();
    let store = StudyStore::begin(study, Journal::in_memory().unwrap()).unwrap();
    let mut core = Core::new(store).unwrap();
    join(&mut core, 1, now);
    join(&mut core, 2, now);
    play(&mut core, now);
    assert_eq!(core.progress(now).unwrap().phase(), Phase::Audit);
    core
}

#[track_caller]
fn assert_waits_from(core: &mut Core, since: Instant) {
    core.step(since + WAIT - MOMENT).unwrap();
    assert!(!core.is_finished());
    let Err(Error::Disagreement(a, b)) = core.step(since + WAIT) else { panic!("it goes on") };
    let mut parties = [a, b];
    parties.sort();
    assert_eq!(parties, ["lab:1", "lab:2"]);
    assert!(!core.is_finished());
}

#[test]
fn a_disagreement_waits_for_a_third_worker_and_then_stops_the_study() {
    let began = Instant::now();
    assert_waits_from(&mut deadlocked(began), began);
}

#[test]
fn a_slow_third_worker_is_waited_for_as_long_as_it_stays() {
    let began = Instant::now();
    let mut core = deadlocked(began);
    join(&mut core, 3, began + WAIT - MOMENT);
    core.step(began + WAIT).unwrap();

    let later = began + 10 * WAIT;
    core.step(later).unwrap();
    core.on_leave(ConnectionId(3));
    core.step(later).unwrap();
    assert_waits_from(&mut core, later);
}
