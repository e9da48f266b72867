//! `race`: Bayesian optimisation that pools every recent game, however noisy.
//!
//! A Gaussian process is fitted to the latest observations, again and again. Each fit yields a
//! batch: the model's optimum, and the points that would say most about where the real one is. This
//! file turns those batches into requests. It never waits for one to end: whenever a score comes
//! in, another game goes out.
//!
//! The budget only cuts the search off, so a smaller one plays the first games of a larger one.

mod acquisition;
mod chain;
mod design;
mod disasters;
mod fit;
mod frame;
mod gradient;
mod history;
mod initial;
mod kernel;
mod model;
mod observation;
mod optimizer;
mod outliers;
mod parameters;
mod quantiles;
mod risk;
mod surface;
mod utility;

use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;

use uphill_game::Role;

use crate::{
    Ask, Context, DEFAULT_PARALLEL, Method, MethodFactory, MethodInfo, Point, Request, Results,
    SearchSize, Supports,
};
use history::History;
use observation::{Candidate, Observation};
use optimizer::{Optimizer, Progress};

/// The games in play are at most this part of those that have been told, or most would be chosen
/// blind.
const PARTS_IN_PLAY: u64 = 4;
/// But they are always this many.
const FEWEST_IN_PLAY: u64 = 8;
/// With a game that has SIMD lanes, this part of the games told may be in play besides, up to so
/// many. That fills the lanes of several cores.
const PARTS_FOR_LANES: u64 = 50;
const MOST_FOR_LANES: u64 = 8192;
/// How many points play on the same seeds.
const ROUND_POINTS: usize = 12;
/// Fewer do where there are instances, so that a short search meets more of those.
const ROUND_POINTS_ON_INSTANCES: usize = 8;

pub struct RaceFactory;

struct Race {
    context: Context,
    history: History,
    optimizer: Optimizer,
    /// The best result of the optimizers that have converged.
    champion: Option<Candidate>,
    /// The rest of the present batch, and how many there have been.
    batch: VecDeque<Candidate>,
    batches: u64,
    round: Round,
    /// The games that have been asked for, and of those the ones that have not been told.
    asked: u64,
    in_play: u64,
    /// The trials of the newest observation that have not been asked for.
    unasked: Range<u64>,
    /// The observations that wait for games, and how many each is to have.
    unfinished: VecDeque<(Observation, usize)>,
    /// How many of those an optimizer asked for that has converged. They would only lead the next
    /// one to the same hill.
    stale: usize,
}

/// Points that play the same trials.
#[derive(Default)]
struct Round {
    number: u64,
    trials: Range<u64>,
    points: BTreeSet<Point>,
}

impl MethodFactory for RaceFactory {
    fn info(&self) -> MethodInfo {
        MethodInfo {
            version: 2,
            supports: Supports { own_evaluation_size: true, ..Supports::default() },
            ..MethodInfo::new("race", "Bayesian optimisation with a Gaussian-process model")
        }
    }

    fn build(&self, mut context: Context) -> Box<dyn Method> {
        let earlier = Observation::gather(&context.space, &context.earlier);
        let mut history = History::default();
        earlier.iter().for_each(|it| history.add(&it.candidate, &it.merits));
        let round = Round { number: earlier.len() as u64, ..Round::default() };
        let mut optimizer = Optimizer::new(&mut context);
        optimizer.recall(earlier);
        context.earlier.clear();
        Box::new(Race {
            batch: optimizer.first_batch(&context).into(),
            context,
            history,
            optimizer,
            champion: None,
            batches: 0,
            round,
            asked: 0,
            in_play: 0,
            unasked: 0..0,
            unfinished: VecDeque::new(),
            stale: 0,
        })
    }

    /// It is as many as the budget's last games could have in play, so it holds no search back.
    fn default_parallel(&self, budget: Option<u64>, lanes: usize) -> u64 {
        let most = budget.map_or(MOST_FOR_LANES, |budget| budget / PARTS_FOR_LANES);
        if lanes > 1 { most.clamp(DEFAULT_PARALLEL, MOST_FOR_LANES) } else { DEFAULT_PARALLEL }
    }

    fn games_in_play(&self, _size: SearchSize, parallel: u64) -> u64 {
        parallel
    }
}

impl Race {
    fn most_in_play(&self) -> u64 {
        let (Context { parallel, lanes, .. }, told) = (&self.context, self.history.games());
        let usual = (told / PARTS_IN_PLAY).clamp(FEWEST_IN_PLAY, DEFAULT_PARALLEL);
        let wanted = if *lanes > 1 {
            usual.max((self.asked - self.in_play) / PARTS_FOR_LANES)
        } else {
            // Whoever raises `parallel` has workers waiting for those games from the start.
            usual + parallel.saturating_sub(DEFAULT_PARALLEL)
        };
        wanted.min(*parallel)
    }

    fn next_candidate(&mut self) -> Candidate {
        loop {
            if let Some(candidate) = self.batch.pop_front() {
                return candidate;
            }
            if self.optimizer.has_converged() {
                self.champion = Some(self.recommend());
                self.optimizer = Optimizer::new(&mut self.context);
                self.stale = self.unfinished.len();
            }
            let progress = Progress {
                history: &self.history,
                pending: self.unfinished.iter().map(|(it, _)| it.candidate.clone()).collect(),
                most_in_play: self.most_in_play(),
            };
            self.batch = self.optimizer.next_batch(&mut self.context, &progress).into();
            self.batches += u64::from(self.optimizer.has_model());
        }
    }

    fn begin_observation(&mut self) {
        let candidate = self.next_candidate();
        let has_instances = self.context.schema.outcome_with(Role::Instance).is_some();
        let most_points = if has_instances { ROUND_POINTS_ON_INSTANCES } else { ROUND_POINTS };
        let Round { number, trials, points } = &mut self.round;
        // To play a point twice in one round would only repeat its games.
        if trials.is_empty() || points.len() >= most_points || points.contains(&candidate.played) {
            *number += 1;
            *trials = trials.end..trials.end + self.optimizer.games();
            points.clear();
        }
        points.insert(candidate.played.clone());
        self.unasked = trials.clone();
        let observation = Observation { candidate, round: *number, merits: Vec::new() };
        self.unfinished.push_back((observation, (trials.end - trials.start) as usize));
    }

    fn recommend(&self) -> Candidate {
        let latest = self.optimizer.recommend(&self.context.space, &self.history);
        let merit = |candidate: &Candidate| self.history.mean(candidate);
        let contenders = latest.into_iter().chain(self.champion.clone());
        // Only an observation that the budget cut short can be all that there is.
        let best = contenders.max_by(|a, b| merit(a).total_cmp(&merit(b)));
        best.unwrap_or_else(|| self.unfinished[0].0.candidate.clone())
    }
}

impl Method for Race {
    fn ask(&mut self) -> Ask {
        let left = self.context.budget.map_or(u64::MAX, |budget| budget - self.asked);
        if left == 0 {
            return Ask::Done;
        }
        let most = self.most_in_play();
        if self.unasked.is_empty() && self.in_play < most {
            self.begin_observation();
        }
        // A large observation goes out in parts, so that the next can follow before it is all in.
        let games = (self.unasked.end - self.unasked.start).min(most.div_ceil(4));
        let Some((observation, _)) = self.unfinished.back() else { return Ask::Wait };
        if games == 0 || self.in_play + games > most {
            return Ask::Wait;
        }
        let games = games.min(left);
        let trials = self.unasked.start..self.unasked.start + games;
        self.unasked.start = trials.end;
        self.asked += games;
        self.in_play += games;
        let point = observation.candidate.point.clone();
        Ask::Play(Request { point, trials, iteration: self.batches })
    }

    fn tell(&mut self, Results { merits, .. }: Results) {
        self.in_play -= merits.len() as u64;
        let (observation, games) = &mut self.unfinished[0];
        self.history.add(&observation.candidate, merits);
        observation.merits.extend(merits);
        if observation.merits.len() == *games
            && let Some((observation, _)) = self.unfinished.pop_front()
        {
            match self.stale.checked_sub(1) {
                Some(stale) => self.stale = stale,
                None => self.optimizer.observe(observation),
            }
        }
    }

    fn best(&self) -> (Point, f64) {
        let best = self.recommend();
        (best.point.clone(), self.history.mean(&best))
    }
}
