//! Moves a forbidden point to an allowed one nearby, in the unit cube.
//!
//! This is Agmon and Motzkin's relaxation method: project onto the boundary of whichever rule is
//! broken, along the slope of its [margin](crate::Condition::margin), until none is. Where a rule has
//! no slope, as between names, one of its settings takes a random step.

use rand::{Rng, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use uphill_game::Value;

use super::candidate::Candidate;
use super::sample::redraw;
use crate::{Condition, Point, Space};

/// A repair gives up once it has been back to one rule this often.
const MOST_VISITS: u32 = 200;

/// The shortest step that measures a slope.
const PROBE: f64 = 1e-7;

/// By this visit a projection passes the boundary by half its length, which ends a zigzag between
/// two rules.
const HALF_OVERSHOOT_VISIT: f64 = 16.0;

/// Random steps grow from one value to the whole range in this many visits.
const GROWING_VISITS: f64 = 20.0;

/// How many values on each side of a forbidden one are tried in its place.
const MOST_NEIGHBOURS: u32 = 32;

/// How often a step into what is allowed may shrink to fit.
const MOST_SHRINKS: usize = 24;

/// How a rule's margin changes along one dimension, over the shortest step that changes it.
struct Slope {
    dimension: usize,
    run: f64,
    rise: f64,
}

impl Slope {
    fn rate(&self) -> f64 {
        self.rise / self.run
    }
}

impl Space {
    /// `point` if it is allowed, and otherwise an allowed one that is as near as can be found. That
    /// depends on the point alone.
    pub fn nearest_allowed(&self, point: &Point) -> Point {
        if self.admit(point).is_ok() {
            return point.clone();
        }
        let mix = |seed: u64, place: f64| seed.rotate_left(17) ^ place.to_bits();
        let mut rng = ChaCha8Rng::seed_from_u64(self.place(point).into_iter().fold(0, mix));
        let (mut candidate, ruled) = (Candidate::new(self, point), self.ruled());
        if !repair(&mut candidate, &ruled, &mut rng) && !redraw(&mut candidate, &ruled, &mut rng) {
            let allowed = self.any_allowed().expect("a plan has checked that some point is");
            candidate = Candidate::new(self, &allowed);
        }
        shorten_moves(&mut candidate, point);
        spread(&mut candidate, point, &mut rng);
        candidate.point()
    }
}

/// Moves the `free` dimensions until the candidate is allowed, and says whether it came to be.
pub(super) fn repair(candidate: &mut Candidate, free: &[usize], rng: &mut impl Rng) -> bool {
    let rules = &candidate.space.rules.forbid;
    let mut visits = vec![0; rules.len()];
    while let Some(broken) = candidate.broken_rule() {
        let mut culprits = candidate.culprits(&rules[broken]);
        culprits.retain(|dimension| free.binary_search(dimension).is_ok());
        if culprits.is_empty() || visits[broken] == MOST_VISITS {
            return false;
        }
        let visit = f64::from(visits[broken]);
        visits[broken] += 1;
        if !project(candidate, &rules[broken], &culprits, visit, rng) {
            let dimension = culprits[rng.random_range(0..culprits.len() as u64) as usize];
            step_at_random(candidate, dimension, visit, rng);
        }
    }
    true
}

/// Moves to just past the rule's boundary, if that is as flat as it is here. It fails without a slope.
fn project(
    candidate: &mut Candidate,
    rule: &Condition,
    culprits: &[usize],
    visit: f64,
    rng: &mut impl Rng,
) -> bool {
    let margin = candidate.margin(rule);
    let slopes = culprits.iter().filter_map(|&it| slope(candidate, rule, margin, it, rng.random()));
    let slopes = Vec::from_iter(slopes);
    // A point on the boundary of `a >= b` has no margin, and must still move.
    let least = slopes.iter().map(|it| it.rise.abs()).fold(f64::INFINITY, f64::min);
    let steepness: f64 = slopes.iter().map(|it| it.rate() * it.rate()).sum();
    let length = margin.max(least) * (1.0 + visit / (visit + HALF_OVERSHOOT_VISIT)) / steepness;
    if !length.is_normal() {
        return false;
    }
    for slope in slopes {
        // Whole numbers round at random, or they would all change at once or not at all.
        let dither = slope.run * rng.random_range(-0.5..0.5);
        let to = candidate.place(slope.dimension) - length * slope.rate() + dither;
        candidate.move_to(slope.dimension, to);
    }
    true
}

/// There is none where the margin is flat or infinite, or falls only beyond the range's end.
fn slope(
    candidate: &mut Candidate,
    rule: &Condition,
    margin: f64,
    dimension: usize,
    is_upward: bool,
) -> Option<Slope> {
    let range = &candidate.space.dimensions[dimension].range;
    if !range.is_ordered() || !margin.is_finite() {
        return None;
    }
    let (value, from) = (candidate.get(dimension).clone(), candidate.place(dimension));
    let [is_lowest, is_highest] = range.ends().map(|end| range.place(&end) == from);
    let heading = if is_lowest || is_upward && !is_highest { 1.0 } else { -1.0 };
    let (mut reach, mut rise) = (range.grain().max(PROBE), 0.0);
    while rise == 0.0 && reach <= 1.0 {
        candidate.move_to(dimension, from + heading * reach);
        (reach, rise) = (reach * 4.0, candidate.margin(rule) - margin);
    }
    let slope = Slope { dimension, run: candidate.place(dimension) - from, rise };
    candidate.set(dimension, value);

    let is_blocked = if slope.rate() > 0.0 { is_lowest } else { is_highest };
    (slope.rate().is_normal() && !is_blocked).then_some(slope)
}

fn step_at_random(candidate: &mut Candidate, dimension: usize, visit: f64, rng: &mut impl Rng) {
    let (range, from) = (&candidate.space.dimensions[dimension].range, candidate.place(dimension));
    let grown = libm::exp2(visit - GROWING_VISITS).max(range.grain());
    let reach = if range.is_ordered() { grown } else { 1.0 };
    let to = rng.random_range((from - reach).max(0.0)..=(from + reach).min(1.0));
    candidate.move_to(dimension, to);
}

/// Takes each setting back to its wanted value, or else to a neighbour of that which is nearer than
/// where it is. A slope shows only the multiple below, where the one above may be nearer.
fn shorten_moves(candidate: &mut Candidate, wanted: &[Value]) {
    for ((dimension, range), value) in candidate.space.ranges().enumerate().zip(wanted) {
        if candidate.get(dimension) == value || candidate.try_set(dimension, value.clone()) {
            continue;
        }
        let (from, grain) = (range.place(value), range.grain());
        if !range.is_ordered() || grain == 0.0 {
            continue;
        }
        let moved = (candidate.place(dimension) - from).abs();
        let reaches = (1..=MOST_NEIGHBOURS).map(|count| f64::from(count) * grain);
        let nearer = reaches.take_while(|reach| *reach < moved - grain / 2.0);
        for place in nearer.flat_map(|reach| [from - reach, from + reach]) {
            if candidate.try_set(dimension, range.at(place)) {
                break;
            }
        }
    }
}

/// Seen from afar, a small region has the same nearest corner for nearly every point. So a setting
/// that has moved further than there is room beyond it goes on into that room, mostly a short way.
fn spread(candidate: &mut Candidate, wanted: &[Value], rng: &mut impl Rng) {
    for (dimension, range) in candidate.space.ranges().enumerate() {
        let value = candidate.get(dimension).clone();
        if value == wanted[dimension] || !range.is_ordered() {
            continue;
        }
        let from = range.place(&value);
        let mut length = from - range.place(&wanted[dimension]);
        for shrinks in 0..MOST_SHRINKS {
            let to = from + length;
            if (0.0..=1.0).contains(&to) && candidate.try_set(dimension, range.at(to)) {
                candidate.set(dimension, value);
                if shrinks > 0 {
                    let share: f64 = rng.random();
                    candidate.try_set(dimension, range.at(from + length * share * share));
                }
                break;
            }
            length *= rng.random::<f64>();
        }
    }
}
