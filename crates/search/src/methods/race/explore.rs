//! The first part of a race: an even spread of points, then points drawn from the model.

use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;

use rand::RngExt;

use super::fit::{Fitter, Observation};
use super::model::Model;
use super::{Candidate, Context, chain, warp};
use crate::{Moments, Point, Sobol, Space};

/// The model knows only the latest observations, which bounds its cost and keeps it on the region
/// in play.
const MOST_OBSERVATIONS: u64 = 128;
/// The first model waits for this part of the observations that the budget allows, or this many.
const FIRST_PARTS: u64 = 8;
const FEWEST_OBSERVATIONS: u64 = 6;
/// There is a new model whenever this part of the observations is new.
const NEW_PARTS: usize = 12;
/// How many points play on the same seeds.
const ROUND_POINTS: usize = 14;
/// An observation gets the games that would make its noise this many times smaller than the signal.
const SIGNAL_TO_NOISE: f64 = 3.0;
/// Each time this many games have been played, an observation gets one more, even without noise.
const GAMES_FOR_ONE_MORE: u64 = 1500;

pub struct Exploration {
    pub budget: u64,
    /// How many models there have been.
    pub generation: u64,
    /// The start and the baseline, until they have been entered.
    given: VecDeque<Point>,
    sobol: Sobol,
    /// How many points of the Sobol sequence have been taken.
    spread: u64,
    first_observations: usize,
    fewest_games: u64,
    round_points: BTreeSet<Point>,
    round_trials: Range<u64>,
    observations: VecDeque<Observation>,
    new_observations: usize,
    /// The observation with the best mean of all.
    record: (Point, f64),
    fitter: Fitter,
    model: Option<Model>,
}

impl Exploration {
    pub fn new(context: &mut Context, budget: u64, most_in_play: u64) -> Self {
        let mut given = VecDeque::from([context.start.clone()]);
        given.extend(context.baseline.clone().filter(|baseline| *baseline != context.start));
        // Many games in play must not mean more points than the model can take in.
        let fewest_games = most_in_play.div_ceil(MOST_OBSERVATIONS / 2);
        let first_observations =
            (budget / fewest_games / FIRST_PARTS).clamp(FEWEST_OBSERVATIONS, MOST_OBSERVATIONS);
        Self {
            budget,
            generation: 0,
            given,
            sobol: Sobol(context.rng.random()),
            spread: 0,
            first_observations: first_observations as usize,
            fewest_games,
            round_points: BTreeSet::new(),
            round_trials: 0..0,
            observations: VecDeque::new(),
            new_observations: 0,
            record: (context.start.clone(), f64::NEG_INFINITY),
            fitter: Fitter::new(&context.space),
            model: None,
        }
    }

    /// The next candidate, when `asked` games have gone before it.
    pub fn enter(&mut self, context: &mut Context, asked: u64) -> Candidate {
        let Context { space, rng, .. } = context;
        let due = match self.model {
            Some(_) => (self.observations.len() / NEW_PARTS).max(3),
            None => self.first_observations,
        };
        if self.new_observations >= due {
            self.remodel();
        }
        let point = self.given.pop_front().unwrap_or_else(|| {
            warp::draw_by(space, rng, |rng| match &self.model {
                Some(model) => chain::draw(model, rng),
                None => self.spread_out(space),
            })
        });

        // To play a point twice in one round would only repeat its games.
        let (played, left) = (space.realize(&point), self.budget - asked);
        let Range { start, end } = self.round_trials;
        if !(1..=left).contains(&(end - start))
            || self.round_points.len() == ROUND_POINTS
            || self.round_points.contains(&played)
        {
            self.round_trials = end..end + self.games(asked).min(left);
            self.round_points.clear();
        }
        self.round_points.insert(played);
        Candidate { point, trials: self.round_trials.clone() }
    }

    /// Points of the same `round` have played the same seeds.
    pub fn tell(&mut self, space: &Space, point: Point, round: u64, merits: Moments) {
        if self.observations.len() as u64 == MOST_OBSERVATIONS {
            self.observations.pop_front();
        }
        let place = warp::place(space, &point);
        self.observations.push_back(Observation { place, round, merits });
        self.new_observations += 1;
        if merits.mean() > self.record.1 {
            self.record = (point, merits.mean());
        }
    }

    pub fn record(&self) -> &Point {
        &self.record.0
    }

    /// Up to `places` points for the elimination, the likeliest winner first, once there is an
    /// observation.
    pub fn field(&mut self, context: &mut Context, places: usize) -> Option<Vec<Point>> {
        let Context { space, rng, baseline, .. } = context;
        let record = self.observations.front().map(|_| self.record.0.clone())?;
        let model = self.remodel();
        let mut field = Vec::new();
        for place in 0..places {
            let point = match (place, &*baseline) {
                (1, _) => record.clone(),
                (2, _) => warp::draw_by(space, rng, |_| model.centre.clone()),
                (3, Some(baseline)) => baseline.clone(),
                // The model's very best, then ever less like it, in case it is wrong.
                _ => space
                    .draw_by(rng, |rng| chain::settle(model, place as f64 / places as f64, rng)),
            };
            if field.iter().all(|other| space.realize(other) != space.realize(&point)) {
                field.push(point);
            }
        }
        Some(field)
    }

    pub fn remodel(&mut self) -> &Model {
        self.new_observations = 0;
        self.generation += 1;
        self.model.insert(self.fitter.fit(self.observations.make_contiguous()))
    }

    /// The next Sobol point. With many settings all of them lie far out, so every other one is
    /// drawn halfway in.
    fn spread_out(&mut self, space: &Space) -> Vec<f64> {
        let mut place = self.sobol.place(self.spread / 2, space.dimensions.len());
        if self.spread % 2 == 1 {
            place = Sobol(!self.sobol.0).place(self.spread / 2, place.len());
            let ordered = place.iter_mut().zip(space.ranges()).filter(|(_, it)| it.is_ordered());
            ordered.for_each(|(at, _)| *at = 0.25 + *at / 2.0);
        }
        self.spread += 1;
        place
    }

    /// How many games a new observation gets: enough to show through the noise, but few beside
    /// those that have been played, so that many points get their turn.
    fn games(&self, asked: u64) -> u64 {
        let wanted = self.model.as_ref().map_or(0.0, |model| {
            // The model takes a rough landscape for noise, but repeated games tell them apart.
            let mut variances = Moments::default();
            let spreads = self
                .observations
                .iter()
                .filter_map(|observation| Some(observation.merits.sd()? / model.scale));
            variances.extend(spreads.map(|sd| sd * sd));
            SIGNAL_TO_NOISE * model.noise.min(variances.mean()) / (model.signal * model.signal)
        });
        (wanted as u64)
            .min(asked / MOST_OBSERVATIONS)
            .max(self.fewest_games + asked / GAMES_FOR_ONE_MORE)
    }
}
