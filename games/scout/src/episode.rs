//! One game, from its seed to its tally.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::cell::Cell;
use crate::cell_set::CellSet;
use crate::knowledge::Knowledge;
use crate::map::moving_ai::{MapFile, Trip};
use crate::map::{Map, patterns};
use crate::path::{self, Goal, PathFinder};
use crate::setup::Setup;
use crate::strategy::Planner;
use crate::tally::{Odometer, Tally};
use crate::task::{Task, in_turn};

/// How things stand at the start, and after each step.
pub struct Snapshot<'a> {
    pub map: &'a Map,
    /// None if the unit knows the whole map.
    pub unknown: Option<&'a CellSet>,
    pub at: Cell,
    pub odometer: Odometer,
    pub explored: f64,
}

pub fn play(
    setup: &Setup,
    seed: u64,
    finder: &mut PathFinder,
    watch: impl FnMut(Snapshot),
) -> Tally {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    match &setup.task {
        Task::Drawn(patterns, layout) => {
            let map = patterns::draw(in_turn(patterns, seed).1, *layout, &mut rng);
            explore(setup, &map, rng, finder, watch)
        }
        Task::Given { file, scenario: None, .. } => explore(setup, &file.map, rng, finder, watch),
        Task::Given { file, scenario: Some(scenario), .. } => {
            travel(setup, file, scenario.trip(seed, &mut rng), finder, watch)
        }
    }
}

fn explore(
    setup: &Setup,
    map: &Map,
    mut rng: ChaCha8Rng,
    finder: &mut PathFinder,
    mut watch: impl FnMut(Snapshot),
) -> Tally {
    let start = map.mainland.nth(rng.random_range(0..map.counts.ground));
    let mut at = start.expect("the mainland has so many cells");
    let mut knowledge = Knowledge::new(map, setup.sight, at);
    let mut planner = Planner::new(setup, &knowledge, rng);
    let mut odometer = Odometer::default();

    let mut steps = Vec::new().into_iter();
    let finished = loop {
        let explored = share(knowledge.seen.total(), map.counts.total());
        watch(Snapshot { map, unknown: Some(&knowledge.unknown), at, odometer, explored });
        if explored >= setup.coverage {
            break true;
        }
        if steps.len() == 0 {
            let mut plan = planner.plan(&mut knowledge, at);
            let route = finder.route(&knowledge.reached, at, &mut plan.goals);
            let route = route.expect("there is a way to each reached cell");
            steps = Vec::from_iter(path::steps(at, &route)).into_iter();
            odometer.weighed += plan.weighed as u64;
        }
        let next = steps.next().expect("no plan is to stay");
        let further = odometer.after(next - at);
        if further.time(setup) > setup.time_limit {
            break false;
        }
        (at, odometer) = (next, further);
        knowledge.look(at);
    };

    let found = map.resources.iter().filter(|it| knowledge.share_of(it) > setup.recognition);
    Tally {
        finished,
        time: if finished { odometer.time(setup) } else { setup.time_limit },
        distance: odometer.distance(),
        allowance: setup.allowance(),
        explored: share(knowledge.seen.total(), map.counts.total()),
        ground: share(knowledge.seen.ground, map.counts.ground),
        edges: share(knowledge.seen.edges, map.counts.edges),
        resources: share(found.count() as u32, map.resources.len() as u32),
    }
}

/// Walks one trip of a scenario over a map that the unit knows, however long it takes.
fn travel(
    setup: &Setup,
    file: &MapFile,
    trip: &Trip,
    finder: &mut PathFinder,
    mut watch: impl FnMut(Snapshot),
) -> Tally {
    let route = finder.route(file.terrain_at(trip.start), trip.start, &mut [Goal::at(trip.goal)]);
    let snapshot =
        |at, odometer| Snapshot { map: &file.map, unknown: None, at, odometer, explored: 1.0 };
    let (mut at, mut odometer) = (trip.start, Odometer::default());
    watch(snapshot(at, odometer));
    for next in path::steps(at, route.as_deref().unwrap_or_default()) {
        (at, odometer) = (next, odometer.after(next - at));
        watch(snapshot(at, odometer));
    }
    Tally {
        finished: route.is_some(),
        time: odometer.time(setup),
        distance: odometer.distance(),
        allowance: setup.allowance(),
        explored: 1.0,
        ground: 1.0,
        edges: 1.0,
        resources: 1.0,
    }
}

/// Where there is nothing to find, all of it has been found.
fn share(part: u32, whole: u32) -> f64 {
    if whole == 0 { 1.0 } else { f64::from(part) / f64::from(whole) }
}
