//! The end of a race: a few points play round after round on common seeds, and drop out in turn.

use std::collections::VecDeque;

use super::model::Model;
use super::{Entry, view};
use crate::{Moments, Point, Space};

/// The finish gets this part of the budget.
const PARTS: u64 = 8;
/// The field is this many times the square root of its games, within a limit.
const RUNNERS_PER_ROOT: f64 = 0.6;
const MOST_RUNNERS: f64 = 32.0;
/// About how many rounds the whole field could play.
const ROUNDS: u64 = 8;
/// The variance that the error in a predicted height is taken to have.
const DOUBT: f64 = 0.2;

struct Runner {
    point: Point,
    predicted: f64,
    /// The sum of its merits in the rounds that are complete, and in the one that is not.
    total: f64,
    latest: f64,
}

#[derive(Default)]
pub struct Finish {
    /// Best first.
    runners: Vec<Runner>,
    entered: usize,
    /// The model's unit of height, and its view of one game's variance in such units.
    scale: f64,
    noise: f64,
    /// The variance that each entry's own games show, likewise.
    variances: Moments,
    budget: u64,
    told: u64,
    next_trial: u64,
    unentered: VecDeque<Entry>,
    /// How many entries each open round still waits for.
    open_rounds: VecDeque<usize>,
}

impl Finish {
    /// Its share of a budget.
    pub fn games(budget: u64) -> u64 {
        budget / PARTS
    }

    /// The most runners that `games` can tell apart.
    pub fn places(games: u64) -> usize {
        ((games as f64).sqrt() * RUNNERS_PER_ROOT).clamp(1.0, MOST_RUNNERS) as usize
    }

    /// The first of the `field` leads until a round is complete.
    pub fn new(field: Vec<Point>, first_trial: u64, budget: u64) -> Self {
        let runner = |point| Runner { point, predicted: 0.0, total: 0.0, latest: 0.0 };
        let (entered, runners) = (field.len(), field.into_iter().map(runner).collect());
        Self { runners, entered, budget, next_trial: first_trial, ..Self::default() }
    }

    /// The next entry, of at most `left` games. The budget may end in the middle of a round.
    pub fn enter(&mut self, left: u64) -> Entry {
        loop {
            if let Some(entry) = self.unentered.pop_front() {
                return entry;
            }
            let usual = (self.budget / ROUNDS / self.entered as u64).max(2);
            let games = usual.min(left / self.runners.len() as u64).max(1);
            let trials = self.next_trial..self.next_trial + games;
            self.next_trial = trials.end;
            self.open_rounds.push_back(self.runners.len());
            let points = self.runners.iter().map(|runner| runner.point.clone());
            self.unentered.extend(points.map(|point| Entry { point, trials: trials.clone() }));
        }
    }

    pub fn has_begun(&self) -> bool {
        self.told > 0
    }

    /// Takes in what the scout has learnt, before the first tell.
    pub fn begin(&mut self, space: &Space, model: &Model) {
        (self.scale, self.noise) = (model.scale, model.noise);
        for runner in &mut self.runners {
            let distances = model.distances(&view::place(space, &runner.point));
            runner.predicted = model.height(&distances) * model.scale;
        }
    }

    pub fn tell(&mut self, point: &Point, merits: Moments) {
        self.told += merits.count();
        self.variances.extend(merits.sd().map(|sd| (sd / self.scale) * (sd / self.scale)));
        if let Some(runner) = self.runners.iter_mut().find(|runner| runner.point == *point) {
            runner.latest = merits.mean() * merits.count() as f64;
        }
        self.open_rounds[0] -= 1;
        if self.open_rounds[0] == 0 {
            self.open_rounds.pop_front();
            self.end_round();
        }
    }

    pub fn leader(&self) -> &Point {
        &self.runners[0].point
    }

    /// Ranks the runners, and drops the last so that the field halves at even intervals.
    fn end_round(&mut self) {
        self.runners.iter_mut().for_each(|runner| runner.total += runner.latest);
        // A prediction counts for as many games as would be as accurate: for none without noise.
        let games = self.noise.min(self.variances.mean()) / DOUBT;
        let standing = |runner: &Runner| runner.total + games * runner.predicted;
        self.runners.sort_by(|a, b| standing(b).total_cmp(&standing(a)));
        let share_left = 1.0 - self.told as f64 / self.budget as f64;
        self.runners.truncate(libm::pow(self.entered as f64, share_left).max(2.0).ceil() as usize);
    }
}
