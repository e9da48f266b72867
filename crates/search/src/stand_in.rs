//! Keeps a stand-in score from making failure pay.

use std::collections::{BTreeMap, BTreeSet};

use uphill_game::Direction;

use crate::{Moments, Point};

/// The scores of some games that did not fail, against which a stand-in is judged.
///
/// ```
/// use uphill_game::Direction;
/// use uphill_search::RealScores;
///
/// let mut times = RealScores::new(Direction::Minimize);
/// times.extend([3.0, 4.0, 8.0]);
/// assert_eq!((times.counted(0.0), times.counted(6.0), times.counted(60.0)), (13.0, 6.0, 60.0));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct RealScores {
    direction: Direction,
    scores: Moments,
    best: f64,
    worst: f64,
}

impl RealScores {
    /// None yet.
    pub fn new(direction: Direction) -> Self {
        let worst = direction.merit(f64::INFINITY);
        Self { direction, scores: Moments::default(), best: -worst, worst }
    }

    /// Whether there are none, so that nothing can be said of a stand-in.
    pub fn is_empty(&self) -> bool {
        self.scores.count() == 0
    }

    /// Whether a game would do better than usual by failing.
    pub fn is_flattering(&self, stand_in: f64) -> bool {
        !self.is_empty() && self.direction.beats(stand_in, self.scores.mean())
    }

    /// What a failed game counts as: its stand-in, unless that would flatter it. It is then worse
    /// than the worst real score by their whole range, so that no settings gain by failing half the time.
    pub fn counted(&self, stand_in: f64) -> f64 {
        if self.is_flattering(stand_in) { self.worst + (self.worst - self.best) } else { stand_in }
    }
}

impl Extend<f64> for RealScores {
    fn extend<I: IntoIterator<Item = f64>>(&mut self, scores: I) {
        for score in scores {
            self.scores.add(score);
            if self.direction.beats(self.worst, score) {
                self.worst = score;
            }
            if self.direction.beats(score, self.best) {
                self.best = score;
            }
        }
    }
}

/// The stand-ins of one search, which are judged by the real scores before them.
pub(crate) struct SearchFailures {
    real: RealScores,
    /// The points that failed before any real score was known, with their stand-ins.
    unjudged: BTreeMap<Point, f64>,
    /// The evaluation with the best mean merit, of those in which no game failed.
    best_sound: Option<(Point, f64)>,
    /// The points whose latest evaluation had several games, which all failed.
    failing: BTreeSet<Point>,
    /// How many games of the present evaluation have failed.
    failed: u64,
}

impl SearchFailures {
    pub fn new(direction: Direction) -> Self {
        let real = RealScores::new(direction);
        Self {
            real,
            unjudged: BTreeMap::new(),
            best_sound: None,
            failing: BTreeSet::new(),
            failed: 0,
        }
    }

    /// What the search counts its next game as.
    pub fn count(&mut self, point: &Point, score: f64, is_stand_in: bool) -> f64 {
        if !is_stand_in {
            self.real.extend([score]);
            return score;
        }
        self.failed += 1;
        if self.real.is_empty() {
            self.unjudged.insert(point.clone(), score);
        }
        self.real.counted(score)
    }

    pub fn end_evaluation(&mut self, point: &Point, games: u64, merit: f64) {
        let is_best = self.best_sound.as_ref().is_none_or(|(_, best)| merit > *best);
        if is_best && self.failed == 0 {
            self.best_sound = Some((point.clone(), merit));
        }
        if games > 1 && self.failed == games {
            self.failing.insert(point.clone());
        } else {
            self.failing.remove(point);
        }
        self.failed = 0;
    }

    /// What to recommend in place of `point`, if the method was told too well of its failures, or
    /// ended on a guess that only fails.
    pub fn replacement(&self, point: &Point) -> Option<(Point, f64)> {
        let was_flattered = self.unjudged.get(point).is_some_and(|it| self.real.is_flattering(*it));
        if was_flattered || self.failing.contains(point) { self.best_sound.clone() } else { None }
    }
}
