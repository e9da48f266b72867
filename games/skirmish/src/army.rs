//! One side's units, and how they carry out their orders.

use crate::plane::{MIDDLE, Point};
use crate::unit::{Class, RADIUS, Unit, Weapon};
use crate::unit_set::{CAPACITY, Places, UnitSet};
use crate::walk::{Detour, Obstacles};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order {
    Hold,
    /// Go there without firing.
    Move(Point),
    /// Walk until this enemy is in range, then stand and fire whenever the weapon is ready.
    Attack(usize),
}

pub type Orders = [Order; CAPACITY];

#[derive(Clone, Debug, PartialEq)]
pub struct Army {
    /// Where it started, which both sides know.
    pub home: Point,
    pub units: Vec<Unit>,
    pub formation: Formation,
    pub orders: Orders,
    detours: [Detour; CAPACITY],
}

/// Who is where.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Formation {
    pub places: Places,
    pub alive: UnitSet,
    flying: UnitSet,
}

impl Formation {
    /// The living units in the air, or those on the ground.
    pub fn layer(&self, flying: bool) -> UnitSet {
        if flying { self.alive & self.flying } else { self.alive - self.flying }
    }

    pub fn open_to(&self, weapon: &Weapon) -> UnitSet {
        if weapon.hits_ground { self.alive } else { self.layer(true) }
    }
}

impl Army {
    pub fn new(home: Point, members: &[(&'static Class, Point)]) -> Self {
        let place = |unit| members.get(unit).map_or(MIDDLE, |member: &(_, Point)| member.1);
        let alive: UnitSet = (0..members.len()).collect();
        let flying = alive.filter(|&unit| members[unit].0.flies).collect();
        Self {
            home,
            units: members.iter().map(|member| Unit::new(member.0)).collect(),
            formation: Formation { places: Places::new(std::array::from_fn(place)), alive, flying },
            orders: [Order::Hold; CAPACITY],
            detours: Default::default(),
        }
    }

    pub fn place(&self, unit: usize) -> Point {
        self.formation.places.get(unit)
    }

    /// The enemies that any of its units can see.
    pub fn sees(&self, enemy: &Formation) -> UnitSet {
        let seen_by =
            |unit: usize| enemy.places.within(self.units[unit].class.sight, self.place(unit));
        self.formation.alive.fold(UnitSet::default(), |seen, unit| seen | seen_by(unit))
            & enemy.alive
    }

    /// Carries out one frame of its orders against the enemy as it stood before that frame.
    /// Returns the units that fire.
    pub fn act(&mut self, enemy: &Formation) -> UnitSet {
        let mut firing = UnitSet::default();
        for number in self.formation.alive {
            let (at, unit) = (self.place(number), &mut self.units[number]);
            let weapon = &unit.class.weapon;
            unit.cooldown = unit.cooldown.saturating_sub(1);
            let goal = match self.orders[number] {
                Order::Move(goal) => goal,
                Order::Attack(target) if enemy.open_to(weapon).has(target) => {
                    let goal = enemy.places.get(target);
                    if at.is_within(weapon.reach(), goal) {
                        if unit.cooldown == 0 {
                            (unit.cooldown, unit.aim) = (weapon.cooldown, goal);
                            firing = firing | UnitSet::only(number);
                        }
                        continue;
                    }
                    goal
                }
                Order::Attack(_) | Order::Hold => continue,
            };
            if !unit.has_just_fired(weapon.stand) {
                self.step(number, goal, enemy);
            }
        }
        firing
    }

    fn step(&mut self, unit: usize, goal: Point, enemy: &Formation) {
        let (from, class) = (self.place(unit), self.units[unit].class);
        let step = (goal - from).at_most(class.speed);
        let to = if class.flies {
            (from + step).inside(RADIUS)
        } else {
            let friends = self.formation.layer(false) - UnitSet::only(unit);
            let friends = Obstacles::friends(&self.formation.places, friends);
            let enemies = Obstacles::enemies(&enemy.places, enemy.layer(false));
            self.detours[unit].walk(from, step, [friends, enemies])
        };
        self.formation.places.set(unit, to);
    }

    /// Lands the shots of the units that [fired](Self::act).
    pub fn strike(&self, firing: UnitSet, enemy: &mut Self) {
        for unit in firing {
            if let Order::Attack(target) = self.orders[unit] {
                enemy.take_hit(target, &self.units[unit].class.weapon);
            }
        }
    }

    fn take_hit(&mut self, target: usize, weapon: &Weapon) {
        self.units[target].take_damage(weapon.damage);
        let mut spared = self.formation.open_to(weapon) - UnitSet::only(target);
        for &(radius, share) in weapon.splash {
            let ring = spared & self.formation.places.within(radius, self.place(target));
            for unit in ring {
                self.units[unit].take_damage(weapon.damage * share);
            }
            spared = spared - ring;
        }
    }

    pub fn remove_dead(&mut self) {
        let alive = self.formation.alive.filter(|&unit| self.units[unit].hit_points > 0.0);
        self.formation.alive = alive.collect();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::unit::{CORSAIR, DRAGOON};

    /// Units on the line through the middle, each by its class and its x.
    fn army(members: &[(&'static Class, f32)]) -> Army {
        let members: Vec<_> = members.iter().map(|it| (it.0, Point::new(it.1, 0.0))).collect();
        Army::new(MIDDLE, &members)
    }

    /// The frames in which the first unit fires, while it attacks the first enemy.
    fn attack(ours: &mut Army, enemy: &mut Army, frames: u32) -> Vec<u32> {
        ours.orders[0] = Order::Attack(0);
        let fires = |_: &u32| {
            let firing = ours.act(&enemy.formation);
            ours.strike(firing, enemy);
            enemy.remove_dead();
            firing.has(0)
        };
        (0..frames).filter(fires).collect()
    }

    #[test]
    fn a_dragoon_walks_into_range_and_kills_another_with_ten_shots() {
        let (mut ours, mut enemy) = (army(&[(&DRAGOON, 0.0)]), army(&[(&DRAGOON, 209.0)]));
        let every_30: Vec<_> = (0..10).map(|shot| 10 + 30 * shot).collect();
        assert_eq!(attack(&mut ours, &mut enemy, 400), every_30);
        assert_eq!(ours.place(0), Point::new(50.0, 0.0));
        assert!(enemy.formation.alive.is_empty());
    }

    #[test]
    fn a_shot_keeps_a_dragoon_standing_for_eight_frames() {
        let (mut ours, mut enemy) = (army(&[(&DRAGOON, 0.0)]), army(&[(&DRAGOON, 100.0)]));
        attack(&mut ours, &mut enemy, 1);
        ours.orders[0] = Order::Move(Point::new(-100.0, 0.0));
        let moves = |_: &u32| ours.act(&enemy.formation).is_empty() && ours.place(0) != MIDDLE;
        assert_eq!((1..30).find(moves), Some(8));
    }

    #[test]
    fn a_corsair_splashes_only_enemies_in_the_air() {
        let mut ours = army(&[(&CORSAIR, 0.0), (&CORSAIR, 190.0)]);
        let fleet = [192.0, 242.0, 292.0, 293.0].map(|x| (&CORSAIR, x));
        let mut enemy = army(&[&fleet[..], &[(&DRAGOON, 192.0)]].concat());
        assert_eq!(attack(&mut ours, &mut enemy, 9), [0, 8]);
        let shields = |army: &Army| army.units.iter().map(|it| it.shields).collect::<Vec<_>>();
        assert_eq!(shields(&enemy), [70.0, 75.0, 77.5, 80.0, 80.0]);
        assert_eq!(shields(&ours), [80.0, 80.0]);
        assert_eq!(attack(&mut ours, &mut army(&[(&DRAGOON, 50.0)]), 30), []);
    }

    #[test]
    fn an_army_sees_what_any_of_its_units_sees() {
        let ours = army(&[(&DRAGOON, 0.0), (&CORSAIR, -10.0)]);
        let enemy = army(&[256.0, 278.0, 279.0].map(|x| (&DRAGOON, x)));
        assert_eq!(ours.sees(&enemy.formation), (0..2).collect());
        assert_eq!(army(&[(&DRAGOON, 0.0)]).sees(&enemy.formation), UnitSet::only(0));
    }
}
