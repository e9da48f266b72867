//! `random` and `table`: evaluate a list of points that no score can change, and keep the best.

use std::collections::VecDeque;
use std::iter;

use super::{Ask, Context, Method, Request, fresh_trials};
use crate::{Moments, Point};

/// The fewest games to ask for ahead of their scores. It has no effect on the result.
const RANDOM_GAMES_AHEAD: u64 = 256;
/// A table is one long search, which has to fill a cluster by itself.
const TABLE_GAMES_AHEAD: u64 = 1 << 16;

struct Listed {
    points: Box<dyn Iterator<Item = Point> + Send>,
    games: u64,
    lap: u64,
    games_ahead: u64,
    asked: u64,
    untold: VecDeque<Point>,
    best: (Point, f64),
}

/// The start, then independent uniform draws.
pub fn random(context: Context) -> Box<dyn Method> {
    let Context { space, start, games, lap, parallel, mut rng, .. } = context;
    let draws = iter::repeat_with(move || space.draw(&mut rng));
    listed(iter::once(start).chain(draws), [games, lap], parallel.max(RANDOM_GAMES_AHEAD))
}

/// The rows of the user's table, in order.
pub fn table(context: Context) -> Box<dyn Method> {
    listed(context.rows, [context.games, context.lap], context.parallel.max(TABLE_GAMES_AHEAD))
}

fn listed(
    points: impl Iterator<Item = Point> + Send + 'static,
    [games, lap]: [u64; 2],
    games_ahead: u64,
) -> Box<dyn Method> {
    let (points, best) = (Box::new(points), (Point::default(), f64::NEG_INFINITY));
    Box::new(Listed { points, games, lap, games_ahead, asked: 0, untold: VecDeque::new(), best })
}

impl Method for Listed {
    fn ask(&mut self) -> Ask {
        if self.untold.len() as u64 * self.games >= self.games_ahead {
            return Ask::Wait;
        }
        let Some(point) = self.points.next() else { return Ask::Done };
        let trials = fresh_trials(self.asked, self.games, self.lap);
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
