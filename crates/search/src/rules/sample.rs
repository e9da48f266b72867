//! Even samples of what is allowed, by rejection.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use uphill_game::Value;

use super::candidate::Candidate;
use super::repair::repair;
use crate::{Point, Space};

/// How many whole points are drawn before a rule is taken to be tight.
const QUICK_DRAWS: usize = 100;

/// Rules that leave one draw in 10,000 outlast this many about once in five million times.
const MOST_DRAWS: usize = 155_000;

impl Space {
    /// A uniform draw from all of the box that is not forbidden.
    pub fn draw(&self, rng: &mut impl Rng) -> Point {
        self.first_allowed(|| self.draw_any(rng)).unwrap_or_else(|forbidden| {
            let mut candidate = Candidate::new(self, &forbidden);
            if redraw(&mut candidate, &self.ruled(), rng) {
                candidate.point()
            } else {
                self.nearest_allowed(&candidate.point())
            }
        })
    }

    /// The point at the place in the unit cube that `propose` draws. A place outside the cube
    /// stands for the nearest inside. If `propose` keeps to what is forbidden, the point is an
    /// allowed one near its last place.
    pub fn draw_by<R: Rng>(
        &self,
        rng: &mut R,
        mut propose: impl FnMut(&mut R) -> Vec<f64>,
    ) -> Point {
        self.first_allowed(|| self.at(&propose(rng)))
            .unwrap_or_else(|forbidden| self.nearest_allowed(&forbidden))
    }

    /// The [start](Self::start) at `drawn`, with the other settings drawn again if it is forbidden.
    /// There is none if nothing is found to go with the fixed starts.
    pub fn allowed_start(&self, drawn: &[Value], rng: &mut impl Rng) -> Option<Point> {
        let start = self.start(drawn);
        if self.admit(&start).is_ok() {
            return Some(start);
        }
        let mut free = self.ruled();
        free.retain(|&dimension| self.dimensions[dimension].start.is_none());
        let mut candidate = Candidate::new(self, &start);
        let is_found = redraw(&mut candidate, &free, rng) || repair(&mut candidate, &free, rng);
        is_found.then(|| candidate.point())
    }

    /// A point that is allowed, unless they are too rare to find.
    pub fn any_allowed(&self) -> Option<Point> {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let mut candidate = Candidate::new(self, &self.draw_any(&mut rng));
        let all = Vec::from_iter(0..self.dimensions.len());
        redraw(&mut candidate, &all, &mut rng).then(|| candidate.point())
    }

    fn draw_any(&self, rng: &mut impl Rng) -> Point {
        self.ranges().map(|range| range.draw(rng)).collect()
    }

    /// Draws until a point is allowed, or else fails with the last.
    fn first_allowed(&self, mut draw: impl FnMut() -> Point) -> Result<Point, Point> {
        let mut point = draw();
        for _ in 0..QUICK_DRAWS {
            if self.rules.forbid.is_empty() || self.admit(&point).is_ok() {
                return Ok(point);
            }
            point = draw();
        }
        Err(point)
    }
}

/// Draws these dimensions again until the candidate is allowed, and says whether it came to be.
pub(super) fn redraw(candidate: &mut Candidate, dimensions: &[usize], rng: &mut impl Rng) -> bool {
    for _ in 0..MOST_DRAWS {
        if candidate.is_allowed() {
            return true;
        }
        for &dimension in dimensions {
            candidate.set(dimension, candidate.space.dimensions[dimension].range.draw(rng));
        }
    }
    false
}
