//! What a bot knows when it decides: its own army, and the enemies that it can see.

use super::REACTION;
use crate::army::{Army, Formation, Order};
use crate::plane::Point;
use crate::unit::{TOUCHING, Unit, Weapon};
use crate::unit_set::UnitSet;

pub struct Situation<'a> {
    pub army: &'a Army,
    /// Those out of sight count as dead.
    pub seen: Formation,
    pub enemies: &'a [Unit],
}

impl<'a> Situation<'a> {
    pub fn new(army: &'a Army, enemy: &'a Army) -> Self {
        let mut seen = enemy.formation;
        seen.alive = army.sees(&seen);
        Self { army, seen, enemies: &enemy.units }
    }

    /// The direction from the army's centre to that of the enemies in sight.
    pub fn bearing(&self) -> Option<Point> {
        let centre = |formation: &Formation| formation.places.centre(formation.alive);
        if self.seen.alive.is_empty() {
            return None;
        }
        Some((centre(&self.seen) - centre(&self.army.formation)).direction())
    }

    /// Whether an enemy in sight is at most `gap` from any unit, edge to edge.
    pub fn has_enemy_within(&self, gap: f32) -> bool {
        let Formation { places, alive, .. } = &self.army.formation;
        let is_close = |enemy| places.within(gap + TOUCHING, self.seen.places.get(enemy)) & *alive;
        self.seen.alive.map(is_close).any(|close| !close.is_empty())
    }

    pub fn weapon(&self, unit: usize) -> &'static Weapon {
        &self.army.units[unit].class.weapon
    }

    /// The enemies that `unit` goes for. A Corsair with nothing to shoot at still draws fire.
    pub fn targets(&self, unit: usize) -> UnitSet {
        self.seen.open_to(self.weapon(unit)).or(self.seen.alive)
    }

    /// The enemies that `unit` can hit from where it stands.
    pub fn in_range(&self, unit: usize) -> UnitSet {
        let weapon = self.weapon(unit);
        self.seen.open_to(weapon) & self.seen.places.within(weapon.reach(), self.army.place(unit))
    }

    /// The enemies whose weapons could hit `unit`, were it in their range.
    pub fn threats(&self, unit: usize) -> UnitSet {
        let harms = |enemy: usize| self.army.formation.open_to(&self.enemies[enemy].class.weapon);
        self.seen.alive.filter(|&enemy| harms(enemy).has(unit)).collect()
    }

    pub fn nearest(&self, enemies: UnitSet, unit: usize) -> Option<usize> {
        self.seen.places.nearest(enemies, self.army.place(unit))
    }

    /// A shot at the nearest enemy in range, if `unit` can fire one before its next orders.
    pub fn shot(&self, unit: usize) -> Option<Order> {
        if self.army.units[unit].cooldown > REACTION {
            return None;
        }
        self.nearest(self.in_range(unit), unit).map(Order::Attack)
    }

    /// How far `unit` can go before its next orders.
    pub fn stride(&self, unit: usize) -> f32 {
        self.army.units[unit].class.speed * REACTION as f32
    }
}
