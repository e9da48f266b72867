//! Collisions: a unit on the ground never overlaps another, and walks round those in its way.

use crate::plane::Point;
use crate::unit::{DRAGOON, RADIUS, TOUCHING};
use crate::unit_set::{Places, UnitSet};

/// Turns of 30° to 150°.
const TURNS: [Point; 5] = [
    Point::new(0.866, 0.5),
    Point::new(0.5, 0.866),
    Point::new(0.0, 1.0),
    Point::new(-0.5, 0.866),
    Point::new(-0.866, 0.5),
];
/// On a detour a unit looks this many steps ahead, or it would turn into every gap in a row.
const FORESIGHT: f32 = 3.0;

/// Units to keep clear of.
#[derive(Clone, Copy)]
pub struct Obstacles<'a> {
    places: &'a Places,
    units: UnitSet,
    clearance: f32,
}

/// The hand to which a unit is walking round something, if it is: 1 or -1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Detour(Option<f32>);

impl<'a> Obstacles<'a> {
    /// An army's units move one after another, so each knows where the rest are.
    pub fn friends(places: &'a Places, units: UnitSet) -> Self {
        Self { places, units, clearance: TOUCHING }
    }

    /// The two armies move at once, so each leaves room for a step of the other's.
    pub fn enemies(places: &'a Places, units: UnitSet) -> Self {
        Self { places, units, clearance: TOUCHING + DRAGOON.speed }
    }

    fn near(self, from: Point) -> Self {
        let near = self.places.within(self.clearance + FORESIGHT * DRAGOON.speed, from);
        Self { units: self.units & near, ..self }
    }

    /// A step that leads away from a unit is always free.
    fn block(mut self, from: Point, to: Point) -> bool {
        self.units.any(|unit| {
            let place = self.places.get(unit);
            to.is_within(self.clearance, place) && (to - from).dot(place - from) > 0.0
        })
    }
}

impl Detour {
    /// Where a unit ends up that wants to take `step`. If that is blocked it takes the slightest
    /// turn that is free, and from then on keeps to the same hand for as long as it can.
    pub fn walk(&mut self, from: Point, step: Point, obstacles: [Obstacles; 2]) -> Point {
        let [friends, enemies] = [obstacles[0].near(from), obstacles[1].near(from)];
        let is_free = |to| !friends.block(from, to) && !enemies.block(from, to);
        let take = |step: Point, wary: bool| {
            let to = (from + step).inside(RADIUS);
            if wary && !is_free(from + step * FORESIGHT) {
                return None;
            }
            if is_free(to) { Some(to) } else { None }
        };
        if let Some(to) = take(step, self.0.is_some()) {
            self.0 = None;
            return to;
        }
        let swerve = |hand: f32, turn: &Point| {
            Some((hand, take(step.turned(Point::new(turn.x, turn.y * hand)), true)?))
        };
        let kept = self.0.and_then(|hand| TURNS.iter().find_map(|turn| swerve(hand, turn)));
        let slightest = || TURNS.iter().find_map(|it| swerve(1.0, it).or_else(|| swerve(-1.0, it)));
        let Some((hand, to)) = kept.or_else(slightest) else { return from };
        self.0 = Some(hand);
        to
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_unit_finds_its_way_round_a_row_of_others() {
        for (spacing, y) in
            [33.0, 40.0, 50.0].into_iter().flat_map(|it| (-9..9).map(move |y| (it, y)))
        {
            let row =
                Places::new(std::array::from_fn(|it| Point::new(0.0, spacing * (it as f32 - 2.5))));
            let obstacles = [
                Obstacles::friends(&row, (0..6).collect()),
                Obstacles::enemies(&row, UnitSet::default()),
            ];
            let (mut at, goal) = (Point::new(-100.0, 10.0 * y as f32), Point::new(200.0, 0.0));
            let mut detour = Detour::default();
            for _ in 0..150 {
                at = detour.walk(at, (goal - at).at_most(DRAGOON.speed), obstacles);
                assert!((0..6).all(|unit| !at.is_within(TOUCHING, row.get(unit))));
            }
            assert_eq!(at, goal, "{spacing} apart, from {y}");
        }
    }
}
