//! Other people's problems, which `scripts/serve_*.py` describe and play.

use std::io;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::pipe::Pipe;
use crate::problem::{Game, Problem, Simulator, Task};
use crate::random::Random;

const COCO: &str = "serve_coco.py";
const SIMOPT: &str = "serve_simopt.py";
const YAHPO: &str = "serve_yahpo.py";

pub const PROBLEMS: &[Problem] = &[
    Problem {
        name: "coco/f104",
        kind: "Rosenbrock, 5 settings, mild noise",
        budget: 2_000,
        games: 1,
        draw: |random| coco(random, 104, 5),
    },
    Problem {
        name: "coco/f115",
        kind: "steps, 10 settings, Cauchy noise",
        budget: 3_000,
        games: 1,
        draw: |random| coco(random, 115, 10),
    },
    Problem {
        name: "coco/f120",
        kind: "powers, 5 settings, severe uniform noise",
        budget: 2_000,
        games: 4,
        draw: |random| coco(random, 120, 5),
    },
    Problem {
        name: "coco/f128",
        kind: "101 peaks, 3 settings, severe normal noise",
        budget: 600,
        games: 2,
        draw: |random| coco(random, 128, 3),
    },
    Problem {
        name: "simopt/sscont",
        kind: "an (s, S) inventory, 2 settings",
        budget: 300,
        games: 5,
        draw: |_| open(SIMOPT, json!("SSCONT-1")),
    },
    Problem {
        name: "simopt/san",
        kind: "an activity network, 13 settings",
        budget: 1_000,
        games: 5,
        draw: |_| open(SIMOPT, json!("SAN-1")),
    },
    Problem {
        name: "simopt/ironore",
        kind: "a mine's prices, 4 settings",
        budget: 600,
        games: 6,
        draw: |_| open(SIMOPT, json!("IRONORE-1")),
    },
    Problem {
        name: "yahpo/lcbench",
        kind: "a neural network, 7 settings",
        budget: 126,
        games: 1,
        draw: |_| open(YAHPO, json!(["lcbench", "167168"])),
    },
    Problem {
        name: "yahpo/rpart",
        kind: "a decision tree, 5 settings",
        budget: 110,
        games: 1,
        draw: |_| open(YAHPO, json!(["rbv2_rpart", "14"])),
    },
    Problem {
        name: "yahpo/xgboost",
        kind: "boosted trees, 14 settings",
        budget: 170,
        games: 1,
        draw: |_| open(YAHPO, json!(["rbv2_xgboost", "12"])),
    },
];

/// A script that is serving one task.
struct Served {
    /// It is there until this is dropped.
    pipe: Option<Pipe>,
    knows_optimum: bool,
}

/// Fails if what `problem` needs is not installed.
pub fn check(problem: &Problem) -> io::Result<()> {
    let script = match problem.name.split_once('/') {
        Some(("coco", _)) => COCO,
        Some(("simopt", _)) => SIMOPT,
        _ => YAHPO,
    };
    Pipe::open(script).map(Pipe::release)
}

/// The suite has 15 instances of each function, with different optima.
fn coco(random: &mut Random, function: u32, size: usize) -> Task {
    open(COCO, json!([function, size, 1 + random.below(15)]))
}

fn open(script: &'static str, task: Value) -> Task {
    let pipe = Pipe::open(script).expect("it has been checked");
    let mut served = Served { pipe: Some(pipe), knows_optimum: script == COCO };
    Task::new(served.call(json!({ "open": task })), served)
}

impl Served {
    fn call<R: DeserializeOwned>(&mut self, request: Value) -> R {
        let pipe = self.pipe.as_mut().expect("it is not dropped");
        pipe.call(&request).expect("the problem's script answers")
    }
}

impl Simulator for Served {
    fn play(&mut self, games: &[Game]) -> Vec<f64> {
        self.call(json!({ "play": games }))
    }

    fn loss(&mut self, point: &[f64]) -> f64 {
        self.call(json!({ "loss": point }))
    }

    fn knows_optimum(&self) -> bool {
        self.knows_optimum
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        if let Some(pipe) = self.pipe.take() {
            pipe.release();
        }
    }
}
