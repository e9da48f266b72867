//! The two field bots. A unit adds up the fields on the spots around it, and goes to the highest.

use std::array;
use std::f32::consts::FRAC_1_SQRT_2;

use super::{FieldSettings, Situation};
use crate::army::Order;
use crate::plane::{Point, Points};
use crate::unit::{RADIUS, TOUCHING};
use crate::unit_set::UnitSet;

const SPOTS: usize = 9;

/// Where a unit stands, and eight steps from there, with x to the front. The first wins a tie.
const STEPS: [Point; SPOTS] = [
    Point::new(0.0, 0.0),
    Point::new(1.0, 0.0),
    Point::new(FRAC_1_SQRT_2, FRAC_1_SQRT_2),
    Point::new(FRAC_1_SQRT_2, -FRAC_1_SQRT_2),
    Point::new(0.0, 1.0),
    Point::new(0.0, -1.0),
    Point::new(-FRAC_1_SQRT_2, FRAC_1_SQRT_2),
    Point::new(-FRAC_1_SQRT_2, -FRAC_1_SQRT_2),
    Point::new(-1.0, 0.0),
];

/// What all of an army's units go by in one decision.
pub struct FieldContext<'a> {
    pub fields: &'a FieldSettings,
    pub asymmetric: bool,
    /// Whether the fight has begun.
    pub engaged: bool,
    pub leader: usize,
    /// The direction of the enemy.
    pub front: Point,
    /// The source of the strategic field.
    pub goal: Point,
}

/// The spots that one unit can choose from, and the potential of each.
struct Potentials {
    spots: Points<SPOTS>,
    heights: [f32; SPOTS],
}

impl FieldContext<'_> {
    /// No unit picks its targets: it fires at the nearest.
    pub fn order(&self, situation: &Situation, unit: usize) -> Order {
        let (army, leads) = (situation.army, unit == self.leader);
        // A leader that is left alone has nobody to hide behind.
        let retreats = self.engaged && self.asymmetric && leads && army.formation.alive.size() > 1;
        let shot = situation.shot(unit);
        if let Some(shot) = shot
            && !retreats
        {
            return shot;
        }

        let mut potentials =
            Potentials::around(army.place(unit), self.front * situation.stride(unit));
        self.keep_apart(&mut potentials, situation, unit);
        if retreats {
            self.retreat(&mut potentials, situation);
        } else if self.engaged {
            self.close_in(&mut potentials, situation, unit);
        } else if leads {
            potentials.pull(self.goal, self.fields.strategic_pull, 0.0);
        } else {
            self.follow(&mut potentials, army.place(self.leader));
        }
        match potentials.uphill() {
            Some(spot) => Order::Move(spot),
            None => shot.unwrap_or(Order::Hold),
        }
    }

    /// The own-unit field, between units that are both on the ground or both in the air.
    fn keep_apart(&self, potentials: &mut Potentials, situation: &Situation, unit: usize) {
        let (army, FieldSettings { own_push, own_reach, .. }) = (situation.army, *self.fields);
        let peers = army.formation.layer(army.units[unit].class.flies) - UnitSet::only(unit);
        let near =
            army.formation.places.within(own_reach + situation.stride(unit), army.place(unit));
        for peer in peers & near {
            potentials.push(army.place(peer), own_push, own_reach);
        }
    }

    /// The leader field: a pull all round, or a pull behind and a push in front.
    fn follow(&self, potentials: &mut Potentials, leader: Point) {
        let FieldSettings { leader_pull, leader_reach, front_push, front_reach, .. } = *self.fields;
        if !self.asymmetric {
            return potentials.pull(leader, leader_pull, leader_reach);
        }
        potentials.pull(leader - self.front * leader_reach, leader_pull, leader_reach);
        potentials.lower(leader, |way| {
            let ahead = way.direction().dot(self.front).max(0.0);
            front_push * ahead * (front_reach - way.length()).max(0.0)
        });
    }

    /// The enemy field, for all but a retreating leader. With nobody in sight, the goal pulls.
    fn close_in(&self, potentials: &mut Potentials, situation: &Situation, unit: usize) {
        if let Some(enemy) = situation.nearest(situation.targets(unit), unit) {
            let reach = TOUCHING + self.fields.enemy_reach * situation.weapon(unit).range;
            potentials.pull(situation.seen.places.get(enemy), self.fields.enemy_pull, reach);
        } else {
            potentials.pull(self.goal, self.fields.strategic_pull, 0.0);
        }
    }

    /// Each enemy that could hit the leader pushes it, and the backs of its own units share a pull.
    fn retreat(&self, potentials: &mut Potentials, situation: &Situation) {
        let FieldSettings { retreat_push, retreat_reach, shelter_pull, shelter_reach, .. } =
            *self.fields;
        for enemy in situation.threats(self.leader) {
            let reach = TOUCHING + retreat_reach * situation.enemies[enemy].class.weapon.range;
            potentials.push(situation.seen.places.get(enemy), retreat_push, reach);
        }
        let others = situation.army.formation.alive - UnitSet::only(self.leader);
        for other in others {
            let back = situation.army.place(other) - self.front * shelter_reach;
            potentials.pull(back, shelter_pull / others.size() as f32, 0.0);
        }
    }
}

impl Potentials {
    fn around(at: Point, forward: Point) -> Self {
        let spots = array::from_fn(|spot| (at + forward.turned(STEPS[spot])).inside(RADIUS));
        Self { spots: Points::new(spots), heights: [0.0; SPOTS] }
    }

    /// Lowers each spot by `depth` of the way to it from `source`.
    fn lower(&mut self, source: Point, depth: impl Fn(Point) -> f32) {
        let depths = self.spots.measure(source, depth);
        for (height, depth) in self.heights.iter_mut().zip(depths) {
            *height -= depth;
        }
    }

    /// A slope up towards `source`, which is level within `reach` of it.
    fn pull(&mut self, source: Point, strength: f32, reach: f32) {
        self.lower(source, |way| strength * (way.length() - reach).max(0.0));
    }

    /// A slope up from `source`, which is level beyond `reach` of it.
    fn push(&mut self, source: Point, strength: f32, reach: f32) {
        self.lower(source, |way| strength * (reach - way.length()).max(0.0));
    }

    /// The highest spot, unless the unit stands on it.
    fn uphill(&self) -> Option<Point> {
        let higher = |best, spot| if self.heights[spot] > self.heights[best] { spot } else { best };
        let highest = (1..SPOTS).fold(0, higher);
        if highest == 0 { None } else { Some(self.spots.get(highest)) }
    }
}
