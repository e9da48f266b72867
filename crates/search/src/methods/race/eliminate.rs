//! The end of a race: a few points play round after round on common seeds, and drop out in turn.

use std::collections::VecDeque;

use super::model::Model;
use super::{Candidate, warp};
use crate::{Moments, Point, Space};

/// The elimination gets this part of the budget.
const PARTS: u64 = 8;
/// The field is this many times the square root of its games, within a limit.
const CONTENDERS_PER_ROOT: f64 = 0.6;
const MOST_CONTENDERS: f64 = 32.0;
/// About how many rounds the whole field could play.
const ROUNDS: u64 = 8;
/// The variance that the error in a predicted utility is taken to have.
const PREDICTION_VARIANCE: f64 = 0.2;

struct Contender {
    point: Point,
    predicted: f64,
    /// The sum of its merits in the rounds that are complete, and in the one that is not.
    total: f64,
    latest: f64,
}

#[derive(Default)]
pub struct Elimination {
    /// Best first.
    contenders: Vec<Contender>,
    entered: usize,
    /// The model's unit of utility, and its view of one game's variance in such units.
    scale: f64,
    noise: f64,
    /// The variance that each candidate's own games show, likewise.
    variances: Moments,
    budget: u64,
    told: u64,
    next_trial: u64,
    unentered: VecDeque<Candidate>,
    /// How many candidates each open round still waits for.
    open_rounds: VecDeque<usize>,
}

impl Elimination {
    /// Its share of a budget.
    pub fn games(budget: u64) -> u64 {
        budget / PARTS
    }

    /// The most contenders that `games` can tell apart.
    pub fn places(games: u64) -> usize {
        ((games as f64).sqrt() * CONTENDERS_PER_ROOT).clamp(1.0, MOST_CONTENDERS) as usize
    }

    /// The first of the `field` leads until a round is complete.
    pub fn new(field: Vec<Point>, first_trial: u64, budget: u64) -> Self {
        let contender = |point| Contender { point, predicted: 0.0, total: 0.0, latest: 0.0 };
        let (entered, contenders) = (field.len(), field.into_iter().map(contender).collect());
        Self { contenders, entered, budget, next_trial: first_trial, ..Self::default() }
    }

    /// The next candidate, of at most `left` games. The budget may end in the middle of a round.
    pub fn enter(&mut self, left: u64) -> Candidate {
        loop {
            if let Some(candidate) = self.unentered.pop_front() {
                return candidate;
            }
            let usual = (self.budget / ROUNDS / self.entered as u64).max(2);
            let games = usual.min(left / self.contenders.len() as u64).max(1);
            let trials = self.next_trial..self.next_trial + games;
            self.next_trial = trials.end;
            self.open_rounds.push_back(self.contenders.len());
            let points = self.contenders.iter().map(|contender| contender.point.clone());
            self.unentered.extend(points.map(|point| Candidate { point, trials: trials.clone() }));
        }
    }

    pub fn has_begun(&self) -> bool {
        self.told > 0
    }

    /// Takes in what the exploration has learnt, before the first tell.
    pub fn begin(&mut self, space: &Space, model: &Model) {
        (self.scale, self.noise) = (model.scale, model.noise);
        for contender in &mut self.contenders {
            let distances = model.distances(&warp::place(space, &contender.point));
            contender.predicted = model.utility(&distances) * model.scale;
        }
    }

    pub fn tell(&mut self, point: &Point, merits: Moments) {
        self.told += merits.count();
        self.variances.extend(merits.sd().map(|sd| (sd / self.scale) * (sd / self.scale)));
        if let Some(contender) =
            self.contenders.iter_mut().find(|contender| contender.point == *point)
        {
            contender.latest = merits.mean() * merits.count() as f64;
        }
        self.open_rounds[0] -= 1;
        if self.open_rounds[0] == 0 {
            self.open_rounds.pop_front();
            self.end_round();
        }
    }

    pub fn leader(&self) -> &Point {
        &self.contenders[0].point
    }

    /// Ranks the contenders, and drops the last so that the field halves at even intervals.
    fn end_round(&mut self) {
        self.contenders.iter_mut().for_each(|contender| contender.total += contender.latest);
        // A prediction counts for as many games as would be as accurate: for none without noise.
        let games = self.noise.min(self.variances.mean()) / PREDICTION_VARIANCE;
        let standing = |contender: &Contender| contender.total + games * contender.predicted;
        self.contenders.sort_by(|a, b| standing(b).total_cmp(&standing(a)));
        let share_left = 1.0 - self.told as f64 / self.budget as f64;
        self.contenders
            .truncate(libm::pow(self.entered as f64, share_left).max(2.0).ceil() as usize);
    }
}
