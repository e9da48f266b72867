//! The problems that the searchers are compared on.

use std::f64::consts::{PI, TAU};

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use uphill_game::{Direction, Engine, Game, Job, JobId, Settings, Value};
use uphill_pacman::Pacman;
use uphill_search::{Dimension, Moments, Point, Range, Space, Step};

/// How many fresh games judge a search's result, on seeds that no search plays.
const FRESH_GAMES: u64 = 400;
const FRESH_SEEDS: u64 = 1 << 60;

const WEIGHTS: [(&str, i64, i64); 5] = [
    ("power", 1, 400),
    ("ghost", 1, 400),
    ("edible", 1, 400),
    ("pill", 1, 40),
    ("junction", 0, 40),
];

pub enum Problem {
    Pacman {
        game: Pacman,
        base: Settings,
        engine: Box<dyn Engine>,
    },
    /// On the unit cube, with a least value of 0, plus normal noise of this standard deviation.
    Function {
        value: fn(&[f64]) -> f64,
        size: usize,
        noise: f64,
    },
}

impl Problem {
    /// A test function's name, or Pac-Man's metric and ghosts as in `path/starter`.
    pub fn named(name: &str) -> Self {
        let function = |value, size, noise| Self::Function { value, size, noise };
        match name {
            "branin" => function(branin, 2, 5.0),
            "hartmann" => function(hartmann, 6, 0.5),
            "levy" => function(levy, 10, 10.0),
            "styblinski" => function(styblinski_tang, 20, 50.0),
            "powers" => function(different_powers, 30, 0.2),
            _ => {
                let (metric, ghosts) = name.split_once('/').expect("a problem");
                let game = Pacman::new();
                let changes = [("metric", metric), ("ghosts", ghosts)];
                let base = game.schema().assign(game.schema().defaults(), changes).unwrap();
                Self::Pacman { engine: game.engine(), game, base }
            }
        }
    }

    pub fn direction(&self) -> Direction {
        match self {
            Self::Pacman { .. } => Direction::Maximize,
            Self::Function { .. } => Direction::Minimize,
        }
    }

    pub fn space(&self) -> Space {
        let int = |(_, min, max)| Range::Int { min, max, log: false, step: Step::Fixed(1) };
        let unit = Range::Real { min: 0.0, max: 1.0, log: false, step: Step::Fixed(0.01) };
        let ranges = match self {
            Self::Pacman { .. } => WEIGHTS.map(int).into(),
            Self::Function { size, .. } => vec![unit; *size],
        };
        let dimension = |range| Dimension { name: String::new(), range, start: None };
        Space::new(ranges.into_iter().map(dimension).collect())
    }

    /// The score of each point on its seed.
    pub fn play(&mut self, games: &[(Point, u64)]) -> Vec<f64> {
        match self {
            Self::Function { value, noise, .. } => {
                let score = |(point, seed): &(Point, u64)| {
                    // Noise that depends on the point too, so that common seeds do not cancel it.
                    let x = reals(point);
                    let mix = |hash: u64, x: &f64| hash.rotate_left(7) ^ x.to_bits();
                    let [a, b]: [f64; 2] =
                        ChaCha8Rng::seed_from_u64(x.iter().fold(*seed, mix)).random();
                    value(&x) + *noise * (-2.0 * (1.0 - a).ln()).sqrt() * (TAU * b).cos()
                };
                games.iter().map(score).collect()
            }
            Self::Pacman { game, base, engine } => {
                let mut jobs = (0..).zip(games).map(|(id, (point, seed))| {
                    let mut settings = base.clone();
                    for ((name, ..), weight) in WEIGHTS.iter().zip(reals(point)) {
                        settings.set(game.schema().setting_index(name).unwrap(), weight.into());
                    }
                    (JobId(id), Job::new(settings, *seed))
                });
                let mut finished = Vec::new();
                while finished.len() < games.len() {
                    while engine.room() > 0
                        && let Some((id, job)) = jobs.next()
                    {
                        engine.submit(id, job);
                    }
                    engine.advance(&mut finished);
                }
                finished.sort_by_key(|(id, _)| *id);
                finished
                    .into_iter()
                    .map(|(_, it)| it.unwrap().values[0].as_real().unwrap())
                    .collect()
            }
        }
    }

    /// How good the result of search number `search` really is.
    pub fn judge(&mut self, point: &Point, search: u64) -> f64 {
        if let Self::Function { value, .. } = self {
            return value(&reals(point));
        }
        let seeds = (0..FRESH_GAMES).map(|game| FRESH_SEEDS + search * FRESH_GAMES + game);
        Moments::of(&self.play(&seeds.map(|seed| (point.clone(), seed)).collect::<Vec<_>>())).mean()
    }
}

fn reals(point: &[Value]) -> Vec<f64> {
    point.iter().filter_map(Value::as_real).collect()
}

/// Each coordinate's distance from a best value that is away from the middle.
fn offsets(x: &[f64]) -> impl Iterator<Item = f64> {
    x.iter().zip(1..).map(|(x, axis)| x - 0.5 - 0.35 * f64::from(axis).sin())
}

fn branin(x: &[f64]) -> f64 {
    let (a, b) = (15.0 * x[0] - 5.0, 15.0 * x[1]);
    let valley = b - 5.1 / (4.0 * PI * PI) * a * a + 5.0 / PI * a - 6.0;
    valley * valley + 10.0 * (1.0 - 1.0 / (8.0 * PI)) * (a.cos() + 1.0)
}

fn hartmann(x: &[f64]) -> f64 {
    let wells = [
        (1.0, [10.0, 3.0, 17.0, 3.5, 1.7, 8.0], [1312, 1696, 5569, 124, 8283, 5886]),
        (1.2, [0.05, 10.0, 17.0, 0.1, 8.0, 14.0], [2329, 4135, 8307, 3736, 1004, 9991]),
        (3.0, [3.0, 3.5, 1.7, 10.0, 17.0, 8.0], [2348, 1451, 3522, 2883, 3047, 6650]),
        (3.2, [17.0, 8.0, 0.05, 10.0, 0.1, 14.0], [4047, 8828, 8732, 5743, 1091, 381]),
    ];
    let depth = |(depth, weights, centre): (f64, [f64; 6], [u16; 6])| {
        let distance =
            |axis: usize| weights[axis] * (x[axis] - f64::from(centre[axis]) / 1e4).powi(2);
        depth * (-(0..6).map(distance).sum::<f64>()).exp()
    };
    3.32237 - wells.into_iter().map(depth).sum::<f64>()
}

fn levy(x: &[f64]) -> f64 {
    let w: Vec<_> = offsets(x).map(|offset| 5.0 * offset).collect();
    let (last, others) = w.split_last().unwrap();
    let term = |w: &f64| w * w * (1.0 + 10.0 * (PI * w + 1.0).sin().powi(2));
    (PI * w[0]).sin().powi(2)
        + others.iter().map(term).sum::<f64>()
        + last * last * (1.0 + (TAU * last).sin().powi(2))
}

fn styblinski_tang(x: &[f64]) -> f64 {
    let term = |x: f64| (x.powi(4) - 16.0 * x * x + 5.0 * x) / 2.0 + 39.16617;
    x.iter().map(|x| term(10.0 * x - 5.0)).sum()
}

fn different_powers(x: &[f64]) -> f64 {
    let power = |axis: usize| 2.0 + 4.0 * axis as f64 / (x.len() - 1) as f64;
    offsets(x).enumerate().map(|(axis, it)| (2.0 * it.abs()).powf(power(axis))).sum::<f64>().sqrt()
}
