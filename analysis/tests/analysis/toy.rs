//! Writes the tables of a made-up study, with scores that a test can predict.

use tempfile::{TempDir, tempdir};
use uphill_game::{Direction, Kind, Objective, Value};
use uphill_tables::{Column, GameRow, Layout, Pick, StartRow, Writer};

/// Arm number `n` scores about 1,000 × (`n` + 1), and method number `m` truly adds 100 × `m` to
/// that. The champion is 300 better than its arm, and a top score is like any result of its method.
#[derive(Clone)]
pub struct Toy {
    /// No arms means no `[compare]`.
    pub arms: Vec<Value>,
    /// No methods means no `[tune]`.
    pub methods: Vec<&'static str>,
    pub settings: usize,
    pub starts: u64,
    pub games: u64,
    /// How far a score strays from its mean, at most.
    pub noise: f64,
    pub direction: Direction,
    pub partial: bool,
    /// How far each arm's seeds are from the last one's. In a true study they are the same.
    pub seed_drift: u64,
}

impl Default for Toy {
    fn default() -> Self {
        Self {
            arms: ["euclidean", "manhattan", "path"].map(Value::from).into(),
            methods: vec!["climb", "random"],
            settings: 3,
            starts: 200,
            games: 500,
            noise: 400.0,
            direction: Direction::Maximize,
            partial: false,
            seed_drift: 0,
        }
    }
}

impl Toy {
    pub fn with_arms(count: i64) -> Self {
        Self { arms: (0..count).map(Value::Int).collect(), ..Self::default() }
    }

    pub fn write(&self) -> TempDir {
        self.write_as(self.layout())
    }

    pub fn write_as(&self, layout: Layout) -> TempDir {
        let dir = tempdir().unwrap();
        let mut writer = Writer::create(dir.path(), &layout).unwrap();
        let mut noise = Noise { state: 1, size: self.noise };
        let better = |amount| self.direction.merit(amount);
        for place in 0..self.arms.len().max(1) {
            let arm = self.arms.get(place..=place).unwrap_or_default();
            let level = 1000.0 * (place + 1) as f64;
            let settings: &[_] = &vec![Value::Int(place as i64); layout.tuned.len()];
            let champion = self.methods.first().copied();
            let mut picks = vec![(champion, Pick::Champion, level + better(300.0))];
            for (number, &method) in self.methods.iter().enumerate() {
                let result = level + better(100.0 * number as f64);
                picks.push((Some(method), Pick::TopScore, result));
                for start in 0..self.starts {
                    // Every fourth search never improves.
                    let (start_score, steps) = (level + noise.next(), start % 4);
                    let row = StartRow {
                        arm,
                        method,
                        start,
                        iterations: 2 + steps,
                        evaluations: 21 + 10 * steps,
                        games: 210 + 100 * steps,
                        start_settings: settings,
                        best_settings: settings,
                        start_score,
                        best_score: start_score + better((steps * 256) as f64),
                        start_holdout: level + noise.next(),
                        best_holdout: result + noise.next(),
                    };
                    writer.push(&row).unwrap();
                }
            }
            for (method, pick, mean) in picks {
                for game in 0..self.games {
                    let seed = game + place as u64 * self.seed_drift;
                    let outcomes = &[true.into(), Value::Int((mean + noise.next()) as i64)];
                    writer.push(&GameRow { arm, method, pick, settings, seed, outcomes }).unwrap();
                }
            }
        }
        writer.finish().unwrap();
        dir
    }

    pub fn layout(&self) -> Layout {
        let column = |name: &str, kind| Column { name: name.to_owned(), kind };
        let tuned = 0..if self.methods.is_empty() { 0 } else { self.settings };
        Layout {
            game: "toy".into(),
            rules: 1,
            study: "game = \"toy\"\n".into(),
            compare: Vec::from_iter(self.arms.first().map(|arm| column("metric", arm.kind()))),
            tuned: tuned.map(|index| column(&format!("x{index}"), Kind::Int)).collect(),
            outcomes: vec![column("won", Kind::Bool), column("points", Kind::Int)],
            objective: Objective { outcome: 1, direction: self.direction },
            partial: self.partial,
            ..Layout::default()
        }
    }
}

/// Uniform whole numbers from a linear congruential generator.
struct Noise {
    state: u64,
    size: f64,
}

impl Noise {
    fn next(&mut self) -> f64 {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1);
        (self.size * (self.state as i64 as f64 / i64::MAX as f64)).round()
    }
}
