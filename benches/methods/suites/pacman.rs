//! Ms. Pac-Man's five weights, by her metric and the ghosts.

use uphill_game::{Engine, Game as _, Job, JobId, Settings};
use uphill_pacman::Pacman;
use uphill_search::Moments;

use crate::domain::{Axis, Domain};
use crate::problem::{Game, Problem, Simulator, Task};
use crate::random::Random;

pub const PROBLEMS: &[Problem] = &[
    problem("path/starter/300", 300, |random| task(random, "path", "starter")),
    problem("path/starter/1500", 1_500, |random| task(random, "path", "starter")),
    problem("path/starter/3000", 3_000, |random| task(random, "path", "starter")),
    problem("euclidean/starter", 1_000, |random| task(random, "euclidean", "starter")),
    problem("manhattan/starter", 1_000, |random| task(random, "manhattan", "starter")),
    problem("path/legacy", 1_000, |random| task(random, "path", "legacy")),
];

/// How many fresh games judge a search's result, on seeds that no search plays.
const FRESH_GAMES: u64 = 400;
const FRESH_SEEDS: u64 = 1 << 60;

const WEIGHTS: [(&str, Axis); 5] = [
    ("power", Axis::int(1, 400)),
    ("ghost", Axis::int(1, 400)),
    ("edible", Axis::int(1, 400)),
    ("pill", Axis::int(1, 40)),
    ("junction", Axis::int(0, 40)),
];

struct Maze {
    engine: Box<dyn Engine>,
    settings: Settings,
    /// Each weight's place among the settings.
    places: [usize; 5],
    fresh_seed: u64,
}

const fn problem(name: &'static str, budget: u64, draw: fn(&mut Random) -> Task) -> Problem {
    Problem { name, kind: "Ms. Pac-Man", budget, games: 10, draw }
}

fn task(random: &mut Random, metric: &str, ghosts: &str) -> Task {
    let game = Pacman::new();
    let (schema, changes) = (game.schema(), [("metric", metric), ("ghosts", ghosts)]);
    let maze = Maze {
        engine: game.engine(),
        settings: schema.assign(schema.defaults(), changes).expect("a metric and ghosts"),
        places: WEIGHTS.map(|(name, _)| schema.setting_index(name).expect("a weight")),
        fresh_seed: FRESH_SEEDS + random.word() % FRESH_SEEDS,
    };
    Task::new(Domain::new(WEIGHTS.map(|(_, axis)| axis)), maze)
}

impl Simulator for Maze {
    fn play(&mut self, games: &[Game]) -> Vec<f64> {
        let mut jobs = (0..).zip(games).map(|(id, (point, seed))| {
            let mut settings = self.settings.clone();
            for (&place, &weight) in self.places.iter().zip(point) {
                settings.set(place, weight.into());
            }
            (JobId(id), Job::new(settings, *seed))
        });
        let mut finished = Vec::new();
        while finished.len() < games.len() {
            while self.engine.room() > 0
                && let Some((id, job)) = jobs.next()
            {
                self.engine.submit(id, job);
            }
            self.engine.advance(&mut finished);
        }
        finished.sort_by_key(|(id, _)| *id);
        let outcomes = finished.into_iter().map(|(_, it)| it.expect("a finished game"));
        outcomes.map(|it| -it.values[0].as_real().expect("a score")).collect()
    }

    fn loss(&mut self, point: &[f64]) -> f64 {
        let seeds = self.fresh_seed..self.fresh_seed + FRESH_GAMES;
        let games: Vec<_> = seeds.map(|seed| (point.to_vec(), seed)).collect();
        Moments::of(&self.play(&games)).mean()
    }
}
