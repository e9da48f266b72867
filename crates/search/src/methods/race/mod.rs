//! `race`: explores with a model of the scores, then races the most promising points to the end.
//!
//! The exploration gives each of many points a few games, and lets the model pool them. The
//! elimination spends the rest of the budget on few points, and trusts their own games.
//! Neither ever waits for a round to end: whenever a score comes in, another game goes out.

mod chain;
mod eliminate;
mod explore;
mod fit;
mod model;
mod warp;

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use crate::{
    Ask, Context, DEFAULT_PARALLEL, Evaluation, Method, MethodFactory, MethodInfo, Moments, Point,
    Request, Results, SearchSize, Supports,
};
use eliminate::Elimination;
use explore::Exploration;

/// The games in play are at most this part of the budget, or most would be chosen blind.
const PARTS_IN_PLAY: u64 = 8;

/// With a game that has SIMD lanes, this part of the budget is in play by default, up to so many
/// games. That fills the lanes of several cores, and docs/methods.md finds no clear cost.
const PARTS_FOR_LANES: u64 = 50;
const MOST_FOR_LANES: u64 = 8192;

pub struct RaceFactory;

/// Games to play at one point. A round's candidates have the same trials.
#[derive(Clone)]
struct Candidate {
    point: Point,
    trials: Range<u64>,
}

struct Race {
    context: Context,
    budget: u64,
    most_in_play: u64,
    exploration: Exploration,
    elimination: Option<Elimination>,
    /// The games that have been asked for, and of those the ones that have been told.
    asked: u64,
    told: u64,
    /// The trials of the newest candidate that have not been asked for.
    unasked: Range<u64>,
    untold: VecDeque<Candidate>,
    /// The merits so far of the oldest candidate.
    merits: Moments,
    /// All the merits of each point, as it is played. As candidates grow with the games played,
    /// the number of points grows only with the budget's logarithm.
    tallies: BTreeMap<Point, Moments>,
}

impl MethodFactory for RaceFactory {
    fn info(&self) -> MethodInfo {
        MethodInfo {
            supports: Supports { own_evaluation_size: true, ..Supports::default() },
            ..MethodInfo::new("race", "racing points drawn from a Gaussian-process model")
        }
    }

    fn build(&self, mut context: Context) -> Box<dyn Method> {
        let budget = context.budget.unwrap_or(1);
        let most_in_play = context.parallel.min(budget.div_ceil(PARTS_IN_PLAY));
        let mut exploration =
            Exploration::new(&mut context, budget - Elimination::games(budget), most_in_play);
        let mut tallies: BTreeMap<Point, Moments> = BTreeMap::new();
        for Evaluation { point, seed, merits, .. } in std::mem::take(&mut context.earlier) {
            tallies
                .entry(context.space.realize(&point))
                .or_default()
                .extend(merits.iter().copied());
            // Their rounds are numbered from the top, so that none is taken for a new one.
            exploration.tell(&context.space, point, !seed, Moments::of(&merits));
        }
        Box::new(Race {
            exploration,
            context,
            budget,
            most_in_play,
            elimination: None,
            asked: 0,
            told: 0,
            unasked: 0..0,
            untold: VecDeque::new(),
            merits: Moments::default(),
            tallies,
        })
    }

    fn default_parallel(&self, budget: Option<u64>, lanes: usize) -> u64 {
        match budget {
            Some(budget) if lanes > 1 => {
                (budget / PARTS_FOR_LANES).clamp(DEFAULT_PARALLEL, MOST_FOR_LANES)
            }
            _ => DEFAULT_PARALLEL,
        }
    }

    fn games_in_play(&self, _size: SearchSize, parallel: u64) -> u64 {
        parallel
    }
}

impl Race {
    /// The next candidate, unless it depends on scores that are still out.
    fn enter(&mut self) -> Option<Candidate> {
        if self.asked < self.exploration.budget {
            return Some(self.exploration.enter(&mut self.context, self.asked));
        }
        let left = self.budget - self.asked;
        if self.elimination.is_none() {
            let field = self.exploration.field(&mut self.context, Elimination::places(left))?;
            self.elimination = Some(Elimination::new(field, self.asked, left));
        }
        self.elimination.as_mut().map(|elimination| elimination.enter(left))
    }
}

impl Method for Race {
    fn ask(&mut self) -> Ask {
        let room = self.most_in_play - (self.asked - self.told);
        if self.asked == self.budget {
            return Ask::Done;
        }
        if self.unasked.is_empty()
            && room > 0
            && let Some(candidate) = self.enter()
        {
            self.unasked = candidate.trials.clone();
            self.untold.push_back(candidate);
        }
        // A large candidate goes out in parts, so that the next part can follow before it is all
        // in.
        let games = (self.unasked.end - self.unasked.start).min(self.most_in_play.div_ceil(4));
        if games == 0 || games > room {
            return Ask::Wait;
        }
        let Some(candidate) = self.untold.back() else { return Ask::Wait };
        let trials = self.unasked.start..self.unasked.start + games;
        self.unasked.start = trials.end;
        self.asked += games;
        let iteration = self.exploration.generation + u64::from(self.elimination.is_some());
        Ask::Play(Request { point: candidate.point.clone(), trials, iteration })
    }

    fn tell(&mut self, Results { merits, .. }: Results) {
        let Candidate { point, trials } = self.untold[0].clone();
        self.told += merits.len() as u64;
        self.merits.extend(merits.iter().copied());
        let played = self.context.space.realize(&point);
        self.tallies.entry(played).or_default().extend(merits.iter().copied());
        if self.merits.count() < trials.end - trials.start {
            return;
        }
        self.untold.pop_front();
        let merits = std::mem::take(&mut self.merits);
        match &mut self.elimination {
            Some(elimination) if self.told > self.exploration.budget => {
                if !elimination.has_begun() {
                    elimination.begin(&self.context.space, self.exploration.remodel());
                }
                elimination.tell(&point, merits);
            }
            _ => self.exploration.tell(&self.context.space, point, trials.start, merits),
        }
    }

    fn best(&self) -> (Point, f64) {
        let point = self
            .elimination
            .as_ref()
            .map_or_else(|| self.exploration.record(), Elimination::leader);
        (point.clone(), self.tallies[&self.context.space.realize(point)].mean())
    }
}
