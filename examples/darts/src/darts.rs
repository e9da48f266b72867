//! One throw at a dartboard, by a player whose hand shakes.

use std::f64::consts::TAU;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use uphill::game::{Engine, Game, Job, Kind, Outcome, Outcomes, Schema, Setting, one_by_one};

/// Clockwise from the top.
const SECTORS: [i64; 20] = [20, 1, 18, 4, 13, 6, 10, 15, 2, 17, 3, 19, 7, 16, 8, 11, 14, 9, 12, 5];

pub struct Darts(Schema);

impl Darts {
    pub fn new() -> Self {
        Self(Schema {
            name: "darts".into(),
            about: "One throw at a dartboard".into(),
            rules: 1,
            settings: [
                Setting::real("x", "The aim, in mm right of the centre", -170.0..=170.0, 0.0),
                Setting::real("y", "The aim, in mm above the centre", -170.0..=170.0, 103.0),
                Setting::real("spread", "The throw's standard deviation in mm", 0.0..=200.0, 25.0),
            ]
            .into(),
            outcomes: vec![
                Outcome::new("score", "The dart's points", Kind::Int),
                Outcome::new("missed", "Whether it missed the board", Kind::Bool),
            ],
        })
    }
}

impl Game for Darts {
    fn schema(&self) -> &Schema {
        &self.0
    }

    fn engine(&self) -> Box<dyn Engine> {
        one_by_one(|job| {
            let score = throw(job);
            Ok(Outcomes::new([score.into(), (score == 0).into()]))
        })
    }
}

/// It uses `libm`, because the system's functions round differently from machine to machine.
fn throw(job: &Job) -> i64 {
    let mut rng = ChaCha8Rng::seed_from_u64(job.seed);
    let error = job.settings.real("spread") * (-2.0 * libm::log(1.0 - rng.random::<f64>())).sqrt();
    let (sin, cos) = libm::sincos(TAU * rng.random::<f64>());
    points(job.settings.real("x") + error * cos, job.settings.real("y") + error * sin)
}

fn points(x: f64, y: f64) -> i64 {
    let turn = libm::atan2(x, y) / TAU;
    let sector = SECTORS[(turn * 20.0).round().rem_euclid(20.0) as usize];
    match libm::hypot(x, y) {
        ..6.35 => 50,
        ..15.9 => 25,
        99.0..107.0 => 3 * sector,
        162.0..170.0 => 2 * sector,
        170.0.. => 0,
        _ => sector,
    }
}
