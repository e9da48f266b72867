//! `climb`: the hill climber of Karki and Ranjitkar's thesis.
//!
//! An iteration takes each setting in turn. From the setting's present value it steps down for as
//! long as each evaluation strictly beats the best so far, then up from that same value likewise.
//! The climb stops after an iteration that improved nothing, but never before the second.

use super::{Ask, Context, Method, Request, fresh_trials};
use crate::{Moments, Point};

const FEWEST_ITERATIONS: u64 = 2;
const DOWN: i64 = -1;
const UP: i64 = 1;

struct Climb {
    context: Context,
    start: Point,
    /// How many strides each of the best point's values is from the start. Counting strides keeps
    /// rounding errors from piling up in real values.
    strides: Vec<i64>,
    best: (Point, f64),
    iteration: u64,
    improved: bool,
    walk: Walk,
    evaluations: u64,
    /// The point whose score is awaited.
    asked: Option<Point>,
}

/// The steps along one setting, in strides from the start.
struct Walk {
    setting: usize,
    from: i64,
    heading: i64,
    at: i64,
}

impl Walk {
    fn new(setting: usize, from: i64, heading: i64) -> Self {
        Self { setting, from, heading, at: from + heading }
    }
}

pub fn build(mut context: Context) -> Box<dyn Method> {
    let start = context.space.draw_start(&mut context.rng);
    Box::new(Climb {
        context,
        strides: vec![0; start.len()],
        best: (start.clone(), f64::NEG_INFINITY),
        start,
        iteration: 0,
        improved: false,
        walk: Walk::new(0, 0, DOWN),
        evaluations: 0,
        asked: None,
    })
}

impl Climb {
    /// The next point to evaluate, passing over steps that are out of range.
    fn next_point(&mut self) -> Option<Point> {
        if self.iteration == 0 {
            return Some(self.start.clone());
        }
        loop {
            let Walk { setting, at, .. } = self.walk;
            let Some(dimension) = self.context.space.dimensions.get(setting) else {
                if !self.improved && self.iteration >= FEWEST_ITERATIONS {
                    return None;
                }
                self.begin_iteration();
                continue;
            };
            if let Some(value) = dimension.range.stride(&self.start[setting], at) {
                let mut point = self.best.0.to_vec();
                point[setting] = value;
                return Some(point.into());
            }
            self.end_walk();
        }
    }

    fn begin_iteration(&mut self) {
        self.iteration += 1;
        self.improved = false;
        self.walk_down(0);
    }

    fn walk_down(&mut self, setting: usize) {
        self.walk = Walk::new(setting, self.strides.get(setting).copied().unwrap_or(0), DOWN);
    }

    fn end_walk(&mut self) {
        match self.walk {
            Walk { setting, from, heading: DOWN, .. } => self.walk = Walk::new(setting, from, UP),
            Walk { setting, .. } => self.walk_down(setting + 1),
        }
    }
}

impl Method for Climb {
    fn ask(&mut self) -> Ask {
        if self.asked.is_some() {
            return Ask::Wait;
        }
        let Some(point) = self.next_point() else { return Ask::Done };
        self.asked = Some(point.clone());
        let trials = fresh_trials(self.evaluations, self.context.games);
        Ask::Play(Request { point, trials, iteration: self.iteration })
    }

    fn tell(&mut self, merits: &[f64]) {
        let Some(point) = self.asked.take() else { return };
        let merit = Moments::of(merits).mean();
        self.evaluations += 1;
        if self.iteration == 0 {
            self.best = (point, merit);
            self.begin_iteration();
        } else if merit > self.best.1 {
            self.best = (point, merit);
            self.improved = true;
            self.strides[self.walk.setting] = self.walk.at;
            self.walk.at += self.walk.heading;
        } else {
            self.end_walk();
        }
    }

    fn best(&self) -> (Point, f64) {
        self.best.clone()
    }
}
