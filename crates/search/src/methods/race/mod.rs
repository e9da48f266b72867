//! `race`: scouts with a model of the scores, then races the most promising points to the end.
//!
//! The scout gives each of many points a few games, and lets the model pool them. The
//! finish spends the rest of the budget on few points, and trusts their own games.
//! Neither ever waits for a round to end: whenever a score comes in, another game goes out.

mod chain;
mod finish;
mod fit;
mod model;
mod scout;
mod view;

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use crate::{
    Ask, Context, DEFAULT_PARALLEL, Evaluation, Method, MethodFactory, MethodInfo, Moments, Point,
    Request, Results, SearchSize, Supports,
};
use finish::Finish;
use scout::Scout;

/// The games in play are at most this part of the budget, or most would be chosen blind.
const PARTS_IN_PLAY: u64 = 8;

/// With a game that has SIMD lanes, this part of the budget is in play by default, up to so many
/// games. That fills the lanes of several cores, and docs/methods.md finds no clear cost.
const PARTS_FOR_LANES: u64 = 50;
const MOST_FOR_LANES: u64 = 8192;

pub struct RaceFactory;

/// Games to play at one point. A round's entries have the same trials.
#[derive(Clone)]
struct Entry {
    point: Point,
    trials: Range<u64>,
}

struct Race {
    context: Context,
    budget: u64,
    most_in_play: u64,
    scout: Scout,
    finish: Option<Finish>,
    /// The games that have been asked for, and of those the ones that have been told.
    asked: u64,
    told: u64,
    /// The trials of the newest entry that have not been asked for.
    unasked: Range<u64>,
    untold: VecDeque<Entry>,
    /// The merits so far of the oldest entry.
    merits: Moments,
    /// All the merits of each point, as it is played. As entries grow with the games played,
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
        let mut scout = Scout::new(&mut context, budget - Finish::games(budget), most_in_play);
        let mut tallies: BTreeMap<Point, Moments> = BTreeMap::new();
        for Evaluation { point, seed, merits, .. } in std::mem::take(&mut context.earlier) {
            tallies
                .entry(context.space.realize(&point))
                .or_default()
                .extend(merits.iter().copied());
            // Their rounds are numbered from the top, so that none is taken for a new one.
            scout.tell(&context.space, point, !seed, Moments::of(&merits));
        }
        Box::new(Race {
            scout,
            context,
            budget,
            most_in_play,
            finish: None,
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
    /// The next entry, unless it depends on scores that are still out.
    fn enter(&mut self) -> Option<Entry> {
        if self.asked < self.scout.budget {
            return Some(self.scout.enter(&mut self.context, self.asked));
        }
        let left = self.budget - self.asked;
        if self.finish.is_none() {
            let field = self.scout.field(&mut self.context, Finish::places(left))?;
            self.finish = Some(Finish::new(field, self.asked, left));
        }
        self.finish.as_mut().map(|finish| finish.enter(left))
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
            && let Some(entry) = self.enter()
        {
            self.unasked = entry.trials.clone();
            self.untold.push_back(entry);
        }
        // A large entry goes out in parts, so that the next part can follow before it is all in.
        let games = (self.unasked.end - self.unasked.start).min(self.most_in_play.div_ceil(4));
        if games == 0 || games > room {
            return Ask::Wait;
        }
        let Some(entry) = self.untold.back() else { return Ask::Wait };
        let trials = self.unasked.start..self.unasked.start + games;
        self.unasked.start = trials.end;
        self.asked += games;
        let iteration = self.scout.generation + u64::from(self.finish.is_some());
        Ask::Play(Request { point: entry.point.clone(), trials, iteration })
    }

    fn tell(&mut self, Results { merits, .. }: Results) {
        let Entry { point, trials } = self.untold[0].clone();
        self.told += merits.len() as u64;
        self.merits.extend(merits.iter().copied());
        let played = self.context.space.realize(&point);
        self.tallies.entry(played).or_default().extend(merits.iter().copied());
        if self.merits.count() < trials.end - trials.start {
            return;
        }
        self.untold.pop_front();
        let merits = std::mem::take(&mut self.merits);
        match &mut self.finish {
            Some(finish) if self.told > self.scout.budget => {
                if !finish.has_begun() {
                    finish.begin(&self.context.space, self.scout.remodel());
                }
                finish.tell(&point, merits);
            }
            _ => self.scout.tell(&self.context.space, point, trials.start, merits),
        }
    }

    fn best(&self) -> (Point, f64) {
        let point = self.finish.as_ref().map_or_else(|| self.scout.record(), Finish::leader);
        (point.clone(), self.tallies[&self.context.space.realize(point)].mean())
    }
}
