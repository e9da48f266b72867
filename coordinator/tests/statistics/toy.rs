//! A simulator that is treated as an outside program is, and a study of it played on the spot.

use std::time::Instant;

use fastrand::Rng;
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;
use uphill_coordinator::{Action, ConnectionId, Core, LoadedStudy, StudyStore, export};
use uphill_game::{
    Capabilities, Engine, Game, Job, Kind, Outcome, Outcomes, Schema, Setting, Value,
};
use uphill_proto::wire::{self, task::Work, task_result::Result as Answer};
use uphill_store::Journal;
use uphill_study::{Catalog, Study};

/// The score of a game that fails.
const STAND_IN: f64 = 0.0;

/// A simulator, and a study of it.
#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub study: &'a str,
    /// The true mean of some settings.
    pub mean: fn(&Draw) -> f64,
    /// One game's score, given that mean. A game that fails has none.
    pub play: fn(&Draw, f64) -> Option<f64>,
}

/// One game's settings, and its sources of chance.
#[derive(Clone, Copy, Default)]
pub struct Draw {
    pub a: i64,
    pub x: f64,
    pub z: f64,
    /// 1 where the case is given an effect to find, and otherwise 0.
    pub effect: f64,
    pub study: u64,
    pub seed: u64,
    pub instance: i64,
}

/// What a random number depends on.
#[derive(Clone, Copy)]
pub enum By {
    Seed,
    SeedAndArm,
    SeedAndSettings,
    Settings,
    Instance,
    InstanceAndSettings,
}

impl Draw {
    /// From 0 to 1. Each `number` gives another.
    pub fn uniform(&self, by: By, number: u8) -> f64 {
        let settings = [self.a as u64, self.x.to_bits(), self.z.to_bits()];
        let (game, settings): (_, &[u64]) = match by {
            By::Seed => (self.seed, &[]),
            By::SeedAndArm => (self.seed, &settings[..1]),
            By::SeedAndSettings => (self.seed, &settings),
            By::Settings => (0, &settings),
            By::Instance => (self.instance as u64, &[]),
            By::InstanceAndSettings => (self.instance as u64, &settings),
        };
        let mut state = 0;
        for part in [self.study, by as u64, number.into(), game].iter().chain(settings) {
            state = Rng::with_seed(state ^ part).fork().u64(..);
        }
        ((state >> 12) as f64 + 0.5) / (1u64 << 52) as f64
    }

    pub fn normal(&self, by: By) -> f64 {
        let [radius, angle] = [100, 101].map(|number| self.uniform(by, number));
        (-2.0 * radius.ln()).sqrt() * (std::f64::consts::TAU * angle).cos()
    }
}

struct Toy(Schema);

impl Game for Toy {
    fn schema(&self) -> &Schema {
        &self.0
    }

    fn engine(&self) -> Box<dyn Engine> {
        unreachable!("the core plays nothing")
    }

    fn capabilities(&self) -> Capabilities {
        let usual = Capabilities::default();
        Capabilities {
            deterministic: false,
            fallible: true,
            costly: true,
            open_outcomes: true,
            ..usual
        }
    }
}

impl Case<'_> {
    /// Plays the study with the seed and the effect in `world`, and gives the folder of its tables.
    pub fn run(&self, world: Draw) -> TempDir {
        let real = |name| Setting::real(name, "", -10.0..=10.0, 0.5);
        let game = Toy(Schema {
            name: "toy".into(),
            settings: [Setting::int("a", "", 0..=1000, 1), real("x"), real("z")].into(),
            outcomes: vec![
                Outcome::new("score", "", Kind::Real),
                Outcome::failed(),
                Outcome::instance("", Kind::Int),
            ],
            ..Schema::default()
        });
        let text = format!("game = 'toy'\nseed = {}\n{}", world.study, self.study);
        let study =
            LoadedStudy::new(&Study::parse(&text).unwrap(), &Catalog::default().with_game(game))
                .unwrap();
        let plan = study.plan.clone();

        let store = StudyStore::begin(study, Journal::in_memory().unwrap()).unwrap();
        let (mut core, worker, now) = (Core::new(store).unwrap(), ConnectionId(1), Instant::now());
        core.on_join(worker, wire::Hello { worker: 1, threads: 1, ..Default::default() }, now)
            .unwrap();
        let mut results = Vec::new();
        while !core.is_finished() {
            let report =
                wire::Report { results: std::mem::take(&mut results), capacity: 64, games: 1 };
            core.on_report(worker, report, now).unwrap();
            for action in core.step(now).unwrap() {
                let Action::Send(_, orders) = action else { panic!("the worker was sent away") };
                for task in orders.tasks {
                    let Some(Work::Batch(batch)) = task.work else {
                        panic!("costly games go in batches")
                    };
                    let (settings, first) =
                        batch.first.unwrap().into_parts(plan.game.schema()).unwrap();
                    let jobs = plan.template(settings);
                    let games: Vec<_> = (first..first + batch.games)
                        .map(|it| self.outcomes(&jobs.job(it), world))
                        .collect();
                    let result = Some(Answer::Batch(games.as_slice().into()));
                    results.push(wire::TaskResult { task: task.number, result, seconds: 0.0 });
                }
            }
        }
        let dir = tempfile::tempdir().unwrap();
        export(&core.crash().unwrap(), dir.path(), false, &CancellationToken::new()).unwrap();
        dir
    }

    fn outcomes(&self, job: &Job, world: Draw) -> Outcomes {
        let (a, x, z) = (job.settings.int("a"), job.settings.real("x"), job.settings.real("z"));
        let instance = job.instance_name().as_int().unwrap_or(0);
        let draw = Draw { a, x, z, seed: job.seed, instance, ..world };
        let score = (self.play)(&draw, (self.mean)(&draw));
        let mut outcomes = Outcomes::new([
            score.unwrap_or(STAND_IN).into(),
            score.is_none().into(),
            job.instance_name(),
        ]);
        // A game that has a score took as long as that says.
        outcomes.extra.extend(score.map(|score| ("time".into(), Value::Real(score))));
        outcomes
    }
}
