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
use std::hash::{DefaultHasher, Hasher};
use std::ops::Range;

use super::{Ask, Context, Method, Request};
use crate::{Moments, Point};
use finish::Finish;
use scout::Scout;

/// The games in play are at most this part of the budget, or most would be chosen blind.
const PARTS_IN_PLAY: u64 = 8;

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
    /// All the merits of each point, by its fingerprint. As entries grow with the games played,
    /// the number of points grows only with the budget's logarithm.
    tallies: BTreeMap<u64, Moments>,
}

pub fn build(mut context: Context) -> Box<dyn Method> {
    let budget = context.budget.unwrap_or(1);
    let most_in_play = context.parallel.min(budget.div_ceil(PARTS_IN_PLAY));
    Box::new(Race {
        scout: Scout::new(&mut context, budget - Finish::games(budget), most_in_play),
        context,
        budget,
        most_in_play,
        finish: None,
        asked: 0,
        told: 0,
        unasked: 0..0,
        untold: VecDeque::new(),
        merits: Moments::default(),
        tallies: BTreeMap::new(),
    })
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

    fn fingerprint(&self, point: &Point) -> u64 {
        let (space, mut hasher) = (&self.context.space, DefaultHasher::new());
        for place in space.place(&space.realize(point)) {
            hasher.write_u64(place.to_bits());
        }
        hasher.finish()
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
        let Some(entry) = self.untold.back().filter(|_| (1..=room).contains(&games)) else {
            return Ask::Wait;
        };
        let trials = self.unasked.start..self.unasked.start + games;
        self.unasked.start = trials.end;
        self.asked += games;
        let iteration = self.scout.generation + u64::from(self.finish.is_some());
        Ask::Play(Request { point: entry.point.clone(), trials, iteration })
    }

    fn tell(&mut self, merits: &[f64]) {
        let Entry { point, trials } = self.untold[0].clone();
        self.told += merits.len() as u64;
        self.merits.extend(merits.iter().copied());
        self.tallies.entry(self.fingerprint(&point)).or_default().extend(merits.iter().copied());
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
            _ => self.scout.tell(&self.context.space, Entry { point, trials }, merits),
        }
    }

    fn best(&self) -> (Point, f64) {
        let point = self.finish.as_ref().map_or_else(|| self.scout.record(), Finish::leader);
        (point.clone(), self.tallies[&self.fingerprint(point)].mean())
    }
}
