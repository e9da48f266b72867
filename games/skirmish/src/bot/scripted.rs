//! The plain bots. Each gives one unit its order, or none while no enemy is in sight.

use super::{REACTION, Situation};
use crate::army::Order;
use crate::plane::Point;
use crate::unit::{DRAGOON, RADIUS};

/// Towards `goal` at a Dragoon's pace, so that the army arrives together.
pub fn march(from: Point, goal: Point) -> Order {
    Order::Move(from + (goal - from).at_most(DRAGOON.speed * REACTION as f32))
}

pub fn nearest(situation: &Situation, unit: usize) -> Option<Order> {
    let enemy = situation.nearest(situation.targets(unit), unit)?;
    Some(if situation.seen.open_to(situation.weapon(unit)).has(enemy) {
        Order::Attack(enemy)
    } else {
        Order::Move(situation.seen.places.get(enemy))
    })
}

/// Keeps after its target until that is dead or out of sight.
pub fn chase(situation: &Situation, unit: usize) -> Option<Order> {
    match situation.army.orders[unit] {
        Order::Attack(target) if situation.seen.alive.has(target) => Some(Order::Attack(target)),
        _ => nearest(situation, unit),
    }
}

/// Fires at the weakest enemy in range. All units break a tie the same way, and so choose alike.
pub fn focus(situation: &Situation, unit: usize) -> Option<Order> {
    let weakest = situation.in_range(unit).least(|enemy| situation.enemies[enemy].health());
    weakest.map(Order::Attack).or_else(|| nearest(situation, unit))
}

/// Between shots, makes for its place on a half circle round the enemy.
pub fn encircle(situation: &Situation, unit: usize, front: Point) -> Option<Order> {
    situation.shot(unit).or_else(|| {
        let (army, enemies) = (situation.army, &situation.seen.places);
        let right = front.turned(Point::new(0.0, 1.0));
        let across = |unit| (army.place(unit).dot(right), unit);
        let peers = army.formation.layer(army.units[unit].class.flies);
        let to_the_right = peers.filter(|&peer| across(peer) > across(unit)).count();
        // The tangent of half the angle, which gives its cosine and sine without trigonometry.
        let t = (2 * to_the_right + 1) as f32 / peers.size() as f32 - 1.0;
        let outward = -front.turned(Point::new(1.0 - t * t, 2.0 * t) * (1.0 / (1.0 + t * t)));
        let outermost = situation.targets(unit).least(|enemy| -enemies.get(enemy).dot(outward))?;
        let radius = situation.weapon(unit).reach() - RADIUS;
        Some(Order::Move(enemies.get(outermost) + outward * radius))
    })
}

/// After a shot, backs away from the nearest threat, as far as lets it return for the next.
pub fn kite(situation: &Situation, unit: usize) -> Option<Order> {
    let back_away = || {
        let (at, own) = (situation.army.place(unit), &situation.army.units[unit]);
        let slack = own.cooldown.checked_sub(REACTION + 1)? as f32 * own.class.speed;
        let away =
            at - situation.seen.places.get(situation.nearest(situation.threats(unit), unit)?);
        let has_time = away.length() + situation.stride(unit) < own.class.weapon.reach() + slack;
        if !has_time {
            return None;
        }
        Some(Order::Move(at + away.direction() * situation.stride(unit)))
    };
    back_away().or_else(|| nearest(situation, unit))
}
