//! `random` and `table`: evaluate a list of points that no score can change, and keep the best.

use std::collections::VecDeque;
use std::iter;
use std::sync::Arc;

use crate::{
    Ask, Context, Length, Method, MethodFactory, MethodInfo, Moments, Point, Request, Results,
    SearchSize, Supports,
};

/// The fewest games to ask for ahead of their scores. It has no effect on the result.
const RANDOM_GAMES_AHEAD: u64 = 256;
/// A table is one long search, which has to fill a cluster by itself.
const TABLE_GAMES_AHEAD: u64 = 1 << 16;

type Points = Box<dyn Iterator<Item = Point> + Send>;

/// The start, then independent uniform draws.
pub struct RandomFactory;

/// The rows of the user's table, in order.
pub struct TableFactory;

struct Listed {
    context: Context,
    points: Points,
    games_ahead: u64,
    asked: u64,
    untold: VecDeque<Point>,
    best: (Point, f64),
}

impl MethodFactory for RandomFactory {
    fn info(&self) -> MethodInfo {
        MethodInfo::new("random", "random search")
    }

    fn build(&self, context: Context) -> Box<dyn Method> {
        let (space, mut rng) = (Arc::clone(&context.space), context.rng.clone());
        let draws = iter::repeat_with(move || space.draw(&mut rng));
        let points = iter::once(context.start.clone()).chain(draws);
        Box::new(Listed::new(context, Box::new(points), RANDOM_GAMES_AHEAD))
    }
}

impl MethodFactory for TableFactory {
    fn info(&self) -> MethodInfo {
        MethodInfo {
            supports: Supports { table: true, ..Supports::default() },
            ..MethodInfo::new("table", "evaluating a given table of settings")
        }
    }

    fn build(&self, mut context: Context) -> Box<dyn Method> {
        let rows = std::mem::replace(&mut context.rows, Box::new(iter::empty()));
        Box::new(Listed::new(context, rows, TABLE_GAMES_AHEAD))
    }

    fn length(&self, size: SearchSize) -> Length {
        Length::About(size.rows * size.games)
    }
}

impl Listed {
    fn new(context: Context, points: Points, fewest_ahead: u64) -> Self {
        let mut best = (Point::default(), f64::NEG_INFINITY);
        for earlier in context.earlier.iter().filter(|it| it.merits.len() as u64 >= context.games) {
            let merit = Moments::of(&earlier.merits).mean();
            if merit > best.1 {
                best = (earlier.point.clone(), merit);
            }
        }
        let games_ahead = context.parallel.max(fewest_ahead);
        Self { context, points, games_ahead, asked: 0, untold: VecDeque::new(), best }
    }
}

impl Method for Listed {
    fn ask(&mut self) -> Ask {
        if self.untold.len() as u64 * self.context.games >= self.games_ahead {
            return Ask::Wait;
        }
        let Some(point) = self.points.next() else { return Ask::Done };
        let trials = self.context.fresh_trials(self.asked);
        self.asked += 1;
        self.untold.push_back(point.clone());
        Ask::Play(Request { point, trials, iteration: 0 })
    }

    fn tell(&mut self, results: Results) {
        let merit = results.mean();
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
