//! Batches that go well.

use std::collections::{BTreeMap, BTreeSet};

use uphill_game::Outcomes;
use uphill_proto::wire::task_result::Result as Answer;

use crate::coordinator::Coordinator;
use crate::toy::{PLAIN, Toy, play, side_by_side};
use crate::visit::{batch, played};

/// It always finishes the job that it got last.
fn backwards() -> Toy {
    Toy::new(|| {
        side_by_side(4, |held, finished| {
            finished.extend(held.pop().map(|(id, job)| (id, Ok(play(&job)))))
        })
    })
}

#[tokio::test]
async fn batches_come_back_in_seed_order_however_their_games_end() {
    let (_coordinator, mut visit) = Coordinator::with_worker(&backwards(), PLAIN, 2).await;
    let tasks = [(4, 10..19), (6, 10..13), (8, 0..1), (4, 19..50)];
    visit.give(tasks.clone().map(|(sides, seeds)| batch(sides, seeds)));

    let mut answers = BTreeMap::new();
    while answers.len() < tasks.len() {
        let (task, answer) = visit.result().await.unwrap();
        assert_eq!(answers.insert(task, answer), None);
    }
    let expected = tasks.map(|(sides, seeds)| Answer::Batch(played(sides, seeds)));
    assert_eq!(answers, (0..).zip(expected).collect());
}

#[tokio::test]
async fn each_job_has_the_phase_and_the_instance_that_the_study_gives_its_seed() {
    let study = "toy = { instances = ['a', 'b', 'c'], holdout_instances = ['y', 'z'] }
                 compare.sides = [4, 6]";
    let (coordinator, mut visit) = Coordinator::with_worker(&backwards(), study, 1).await;
    let (plan, schema) = (&coordinator.plan, coordinator.plan.game.schema());
    let search = plan.seeds.search("", "climb", 0);
    for (first, phase, instances) in [
        (search.search, "search", &["a", "b", "c"][..]),
        (plan.seeds.holdout(), "holdout", &["a", "b", "c"]),
        (plan.seeds.playoff("", 1), "playoff", &["a", "b", "c"]),
        (plan.seeds.finals(), "final", &["y", "z"]),
    ] {
        let Answer::Batch(games) = visit.ask(batch(6, first..first + 6)).await else {
            panic!("this is no batch");
        };
        let (games, template) =
            (Vec::<Outcomes>::try_from(games).unwrap(), plan.template(schema.defaults()));
        assert_eq!(games, Vec::from_iter((first..first + 6).map(|seed| play(&template.job(seed)))));

        let all = |name| {
            let text = |game: &Outcomes| game.get(schema, name).unwrap().to_string();
            Vec::from_iter(BTreeSet::from_iter(games.iter().map(text)))
        };
        assert_eq!(all("phase"), [phase]);
        assert_eq!(all("instance"), instances);
    }
}
