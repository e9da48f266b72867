//! `random`: independent uniform draws, of which the best is kept.

use std::collections::VecDeque;

use super::{Ask, Context, Method, Request, fresh_trials};
use crate::{Moments, Point};

/// How many games to ask for ahead of their scores. It has no effect on the result.
const GAMES_AHEAD: u64 = 256;

struct Random {
    context: Context,
    asked: u64,
    untold: VecDeque<Point>,
    best: (Point, f64),
}

pub fn build(context: Context) -> Box<dyn Method> {
    let best = (Point::default(), f64::NEG_INFINITY);
    Box::new(Random { context, asked: 0, untold: VecDeque::new(), best })
}

impl Method for Random {
    fn ask(&mut self) -> Ask {
        let Context { space, games, rng, .. } = &mut self.context;
        if self.untold.len() as u64 * *games >= GAMES_AHEAD {
            return Ask::Wait;
        }
        let point = if self.asked == 0 { space.draw_start(rng) } else { space.draw(rng) };
        let trials = fresh_trials(self.asked, *games);
        self.asked += 1;
        self.untold.push_back(point.clone());
        Ask::Play(Request { point, trials, iteration: 0 })
    }

    fn tell(&mut self, merits: &[f64]) {
        let merit = Moments::of(merits).mean();
        if let Some(point) = self.untold.pop_front()
            && merit > self.best.1
        {
            self.best = (point, merit);
        }
    }

    fn best(&self) -> (Point, f64) {
        self.best.clone()
    }
}
