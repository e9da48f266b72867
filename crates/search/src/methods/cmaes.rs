//! `cmaes`: the covariance matrix adaptation evolution strategy, with the constants of Hansen's
//! tutorial and a Cholesky factor in place of the matrix's square root.
//!
//! A generation plays on common seeds, and begins with the distribution's mean. The latest of those
//! is the result: under noise it is better than the luckiest draw. Nothing depends on the budget.

use std::collections::VecDeque;

use crate::linear::{Triangle, add_scaled, dot, normals};
use crate::{Ask, Context, Method, MethodFactory, MethodInfo, Point, Range, Request, Results};

/// The first standard deviation, as a share of each range.
const FIRST_SPREAD: f64 = 0.2;
/// Any wider, and most draws would end at an edge.
const MOST_SPREAD: f64 = 0.5;
/// A generation grows to fill `parallel`, but has at most one point for each so many before it.
const EVALUATIONS_PER_POINT: u64 = 20;
const MOST_POPULATION: u64 = 4096;

pub struct CmaesFactory;

struct Cmaes {
    context: Context,
    strategy: Strategy,
    generation: u64,
    evaluations: u64,
    unasked: VecDeque<Point>,
    /// This generation's first point, until it is told.
    centre: Option<Point>,
    /// This generation's draws from the standard normal, and the merits of those that are told.
    draws: Vec<Vec<f64>>,
    merits: Vec<f64>,
    best: (Point, f64),
}

impl MethodFactory for CmaesFactory {
    fn info(&self) -> MethodInfo {
        MethodInfo { version: 2, ..MethodInfo::new("cmaes", "CMA-ES") }
    }

    fn build(&self, context: Context) -> Box<dyn Method> {
        let Context { space, start, .. } = &context;
        // A start that was drawn at random says nothing of where the best lies.
        let mean =
            if context.earlier.is_empty() { space.start(&space.middle()) } else { start.clone() };
        Box::new(Cmaes {
            strategy: Strategy::new(
                space.place(&space.nearest_allowed(&mean)),
                space.ranges().map(Range::grain).collect(),
            ),
            generation: 0,
            evaluations: 0,
            centre: Some(start.clone()),
            unasked: [start.clone()].into(),
            draws: Vec::new(),
            merits: Vec::new(),
            best: (start.clone(), f64::NEG_INFINITY),
            context,
        })
    }
}

impl Cmaes {
    fn population(&self) -> u64 {
        let Context { parallel, games, start, .. } = &self.context;
        let usual = 4 + (3.0 * libm::log(start.len() as f64)) as u64;
        let filling = (parallel / games).min(self.evaluations / EVALUATIONS_PER_POINT);
        filling.clamp(usual, MOST_POPULATION)
    }

    fn breed(&mut self) {
        let population = self.population();
        let Context { space, rng, .. } = &mut self.context;
        // The first mean has learned nothing, so the start stands in for it.
        if self.generation > 0 {
            self.centre = Some(space.draw_by(rng, |_| self.strategy.mean.clone()));
            self.unasked.extend(self.centre.clone());
        }
        self.generation += 1;
        self.draws.clear();
        self.merits.clear();
        for _ in 0..population {
            let (mut draw, mut place) = (Vec::new(), Vec::new());
            let point = space.draw_by(rng, |rng| {
                draw = normals(rng, self.strategy.mean.len());
                place = self.strategy.place(&mut draw);
                place.clone()
            });
            // It learns from the point that a forbidden one became, or its mean would stay outside.
            if point != space.at(&place) {
                self.strategy.redirect(&mut draw, &space.place(&point));
            }
            self.unasked.push_back(point);
            self.draws.push(draw);
        }
    }
}

impl Method for Cmaes {
    fn ask(&mut self) -> Ask {
        let Some(point) = self.unasked.pop_front() else { return Ask::Wait };
        let trials = self.context.fresh_trials(self.generation);
        Ask::Play(Request { point, trials, iteration: self.generation })
    }

    fn tell(&mut self, results: Results) {
        let merit = results.mean();
        self.evaluations += 1;
        match self.centre.take() {
            Some(centre) => self.best = (centre, merit),
            None => self.merits.push(merit),
        }
        if self.merits.len() < self.draws.len() {
            return;
        }
        if self.generation > 0 {
            self.strategy.update(&self.draws, &self.merits);
        }
        self.breed();
    }

    fn best(&self) -> (Point, f64) {
        self.best.clone()
    }
}

/// The normal distribution, and the paths that adapt it.
struct Strategy {
    mean: Vec<f64>,
    spread: f64,
    covariance: Triangle,
    factor: Triangle,
    spread_path: Vec<f64>,
    covariance_path: Vec<f64>,
    /// The squared length that the spread's path would have by now under random selection, over n.
    path_share: f64,
    /// No setting's standard deviation falls below a part of its grain, or integers would stick.
    grains: Vec<f64>,
}

impl Strategy {
    fn new(mean: Vec<f64>, grains: Vec<f64>) -> Self {
        let size = mean.len();
        Self {
            mean,
            spread: FIRST_SPREAD,
            covariance: Triangle::identity(size),
            factor: Triangle::identity(size),
            spread_path: vec![0.0; size],
            covariance_path: vec![0.0; size],
            path_share: 0.0,
            grains,
        }
    }

    /// Where a draw leads. One that leaves the cube is changed to lead to its edge.
    fn place(&self, draw: &mut Vec<f64>) -> Vec<f64> {
        let mut place = self.mean.clone();
        add_scaled(&mut place, self.spread, &self.factor.times(draw));
        if place.iter().any(|at| !(0.0..=1.0).contains(at)) {
            place.iter_mut().for_each(|at| *at = at.clamp(0.0, 1.0));
            self.redirect(draw, &place);
        }
        place
    }

    /// Changes a draw to lead toward `place`.
    fn redirect(&self, draw: &mut Vec<f64>, place: &[f64]) {
        let step = place.iter().zip(&self.mean).map(|(at, mean)| (at - mean) / self.spread);
        let changed = self.factor.solve(step.collect());
        // Across a narrow distribution a small change is a huge draw, which would upset it.
        let share = (dot(draw, draw) / dot(&changed, &changed)).sqrt().min(1.0);
        *draw = changed.iter().map(|part| part * share).collect();
    }

    fn update(&mut self, draws: &[Vec<f64>], merits: &[f64]) {
        let mut ranking: Vec<_> = (0..draws.len()).collect();
        ranking.sort_by(|&a, &b| merits[b].total_cmp(&merits[a]));
        let weights = weights(draws.len().div_ceil(2));
        let parents = || weights.iter().zip(&ranking).map(|(weight, &at)| (*weight, &draws[at]));

        let (n, mass) = (self.mean.len() as f64, 1.0 / dot(&weights, &weights));
        let c_spread = (mass + 2.0) / (n + mass + 5.0);
        let damping = 1.0 + c_spread + 2.0 * (((mass - 1.0) / (n + 1.0)).max(1.0).sqrt() - 1.0);
        let c_path = (4.0 + mass / n) / (n + 4.0 + 2.0 * mass / n);
        let c_one = 2.0 / ((n + 1.3) * (n + 1.3) + mass);
        let c_many = 2.0 * (mass - 1.75 + 1.0 / mass) / ((n + 2.0) * (n + 2.0) + mass);
        let c_many = c_many.min(1.0 - c_one);
        let usual_length = n.sqrt() * (1.0 - 1.0 / (4.0 * n) + 1.0 / (21.0 * n * n));

        let mut white_step = vec![0.0; self.mean.len()];
        parents().for_each(|(weight, draw)| add_scaled(&mut white_step, weight, draw));
        let step = self.factor.times(&white_step);
        add_scaled(&mut self.mean, self.spread, &step);

        let follow = |path: &mut [f64], rate: f64, weight: f64, step: &[f64]| {
            path.iter_mut().for_each(|part| *part *= 1.0 - rate);
            add_scaled(path, weight * (rate * (2.0 - rate) * mass).sqrt(), step);
        };
        follow(&mut self.spread_path, c_spread, 1.0, &white_step);
        self.path_share += c_spread * (2.0 - c_spread) * (1.0 - self.path_share);
        let length = dot(&self.spread_path, &self.spread_path).sqrt() / usual_length;
        let steady = f64::from(length / self.path_share.sqrt() < 1.4 + 2.0 / (n + 1.0));
        follow(&mut self.covariance_path, c_path, steady, &step);

        let lost = (1.0 - steady) * c_path * (2.0 - c_path);
        self.covariance.scale(1.0 - c_one * (1.0 - lost) - c_many);
        self.covariance.add_outer(c_one, &self.covariance_path);
        for (weight, draw) in parents() {
            self.covariance.add_outer(c_many * weight, &self.factor.times(draw));
        }
        self.spread *= libm::exp(c_spread / damping * (length - 1.0));
        self.keep_in_bounds();
        self.factor = self.covariance.clone().cholesky();
    }

    /// Moves the matrix's scale into the spread, so that neither drifts out of a double's range.
    fn keep_in_bounds(&mut self) {
        let variances = (0..self.mean.len()).map(|row| self.covariance.row(row)[row]);
        let widest = variances.fold(f64::MIN_POSITIVE, f64::max);
        self.covariance.scale(1.0 / widest);
        self.covariance_path.iter_mut().for_each(|part| *part /= widest.sqrt());
        self.spread = (self.spread * widest.sqrt()).clamp(f64::EPSILON, MOST_SPREAD);
        for (row, grain) in self.grains.iter().enumerate() {
            let least = (grain / 4.0 / self.spread).min(2.0);
            let variance = &mut self.covariance.row_mut(row)[row];
            *variance = variance.max(least * least);
        }
    }
}

/// Of the parents, best first. They sum to 1.
fn weights(parents: usize) -> Vec<f64> {
    let weight = |rank| libm::log((parents as f64 + 0.5) / rank as f64);
    let total: f64 = (1..=parents).map(weight).sum();
    (1..=parents).map(|rank| weight(rank) / total).collect()
}
