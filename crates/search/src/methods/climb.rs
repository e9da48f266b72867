//! `climb`: the hill climber of Karki and Ranjitkar's thesis.
//!
//! An iteration takes each setting in turn. From the setting's present value it steps down for as
//! long as each evaluation strictly beats the best so far, then up from that same value likewise.
//! The climb stops after an iteration that improved nothing, but never before the second.
//! Choices that are not numbers have no neighbours, so it tries them all.
//!
//! A setting that `forbid` lets go neither way, as where shares must sum to 1, takes detours: each of
//! its steps goes to the nearest point that is allowed.

use uphill_game::Value;

use crate::{
    Ask, Context, Length, Method, MethodFactory, MethodInfo, Point, Request, Results, SearchSize,
    Supports,
};

const FEWEST_ITERATIONS: u64 = 2;
/// On a noisy game a climb averages about this many evaluations for each setting.
const EVALUATIONS_PER_SETTING: u64 = 6;
/// A detour tries steps of 1, 2, 4 and more strides.
const MOST_DOUBLINGS: u32 = 15;
const DOWN: i64 = -1;
const UP: i64 = 1;

pub struct ClimbFactory;

struct Climb {
    context: Context,
    /// How many strides each of the best point's values is from the start. Counting strides keeps
    /// rounding errors from piling up in real values.
    strides: Vec<i64>,
    best: (Point, f64),
    /// The best point when the walks along the present setting began.
    base: Point,
    iteration: u64,
    improved: bool,
    walk: Walk,
    /// Whether the present setting's steps are detours.
    is_boxed_in: bool,
    evaluations: u64,
    /// The point whose score is awaited.
    asked: Option<Point>,
}

/// The steps along one setting, in strides from the start.
#[derive(Clone, Copy)]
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

impl MethodFactory for ClimbFactory {
    fn info(&self) -> MethodInfo {
        MethodInfo {
            supports: Supports { strides: true, ..Supports::default() },
            ..MethodInfo::new("climb", "coordinate-wise hill climbing")
        }
    }

    fn build(&self, context: Context) -> Box<dyn Method> {
        let start = context.start.clone();
        Box::new(Climb {
            context,
            strides: vec![0; start.len()],
            best: (start.clone(), f64::NEG_INFINITY),
            base: start,
            iteration: 0,
            improved: false,
            walk: Walk::new(0, 0, DOWN),
            is_boxed_in: false,
            evaluations: 0,
            asked: None,
        })
    }

    fn length(&self, size: SearchSize) -> Length {
        Length::About((EVALUATIONS_PER_SETTING * size.dimensions as u64 + 1) * size.games)
    }

    fn games_in_play(&self, size: SearchSize, _parallel: u64) -> u64 {
        size.games
    }
}

impl Climb {
    /// The next point to evaluate, passing over steps that are out of range.
    fn next_point(&mut self) -> Option<Point> {
        if self.iteration == 0 {
            return Some(self.context.start.clone());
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
            if self.is_boxed_in {
                if let Some(point) = self.detour() {
                    return Some(point);
                }
            } else if let Some(point) = self.step_to(at) {
                let space = &self.context.space;
                // A setting that does not apply has nowhere to go, and what is forbidden is passed.
                match space.admit(&point) {
                    Ok(played) if played[setting] != Value::Absent => return Some(point),
                    Err(_) if !dimension.range.is_ordered() => {
                        self.walk.at += self.walk.heading;
                        continue;
                    }
                    _ => {}
                }
            }
            self.end_walk();
        }
    }

    /// The best point with the present setting so many strides from the start, if that is in range.
    fn step_to(&self, at: i64) -> Option<Point> {
        let Walk { setting, from, .. } = self.walk;
        let range = &self.context.space.dimensions.get(setting)?.range;
        let value = if range.has_relative_step() {
            range.stride(&self.base[setting], at - from)
        } else {
            range.stride(&self.context.start[setting], at)
        };
        let mut point = self.best.0.to_vec();
        point[setting] = value?;
        Some(point.into())
    }

    /// The allowed point nearest to the shortest step that then still takes the setting its way.
    fn detour(&self) -> Option<Point> {
        let (Walk { setting, from, heading, .. }, space) = (self.walk, &self.context.space);
        let steps = (0..MOST_DOUBLINGS).map_while(|it| self.step_to(from + (heading << it)));
        let mut detours = steps.map(|step| space.nearest_allowed(&step));
        detours.find(|point| point[setting].cmp(&self.best.0[setting]) as i64 == heading)
    }

    fn begin_iteration(&mut self) {
        self.iteration += 1;
        self.improved = false;
        self.walk_down(0);
    }

    fn walk_down(&mut self, setting: usize) {
        self.base = self.best.0.clone();
        self.walk = Walk::new(setting, self.strides.get(setting).copied().unwrap_or(0), DOWN);
        self.is_boxed_in = self.has_only_forbidden_steps();
    }

    fn has_only_forbidden_steps(&self) -> bool {
        let (Walk { setting, from, .. }, space) = (self.walk, &self.context.space);
        if space.rules.forbid.is_empty() {
            return false;
        }
        let mut steps = [DOWN, UP].into_iter().filter_map(|it| self.step_to(from + it)).peekable();
        steps.peek().is_some()
            && space.dimensions[setting].range.is_ordered()
            && steps.all(|step| space.admit(&step).is_err())
    }

    /// A detour leaves the strides from the start, so they are counted anew from where it ended.
    fn start_from_the_best(&mut self) {
        (self.context.start, self.base) = (self.best.0.clone(), self.best.0.clone());
        self.strides.fill(0);
        self.walk = Walk::new(self.walk.setting, 0, self.walk.heading);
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
        let trials = self.context.fresh_trials(self.evaluations);
        Ask::Play(Request { point, trials, iteration: self.iteration })
    }

    fn tell(&mut self, results: Results) {
        let Some(point) = self.asked.take() else { return };
        let merit = results.mean();
        self.evaluations += 1;
        if self.iteration == 0 {
            self.best = (point, merit);
            self.begin_iteration();
        } else if merit > self.best.1 {
            self.best = (point, merit);
            self.improved = true;
            if self.is_boxed_in {
                self.start_from_the_best();
            } else {
                self.strides[self.walk.setting] = self.walk.at;
                self.walk.at += self.walk.heading;
            }
        } else if self.context.space.dimensions[self.walk.setting].range.is_ordered() {
            self.end_walk();
        } else {
            self.walk.at += self.walk.heading;
        }
    }

    fn best(&self) -> (Point, f64) {
        self.best.clone()
    }
}
