//! The two classes of unit, and what a hit does to one. Lengths are in pixels, and times in frames.

use crate::plane::{MIDDLE, Point};

/// Every unit is a disc of this size.
pub const RADIUS: f32 = 16.0;
/// Between the centres of two units that touch.
pub const TOUCHING: f32 = 2.0 * RADIUS;

/// However thick the armour, a hit that passes the shields does this much.
const LEAST_DAMAGE: f32 = 0.5;

#[derive(Debug, PartialEq)]
pub struct Class {
    pub hit_points: f32,
    pub shields: f32,
    pub armour: f32,
    pub size: Size,
    pub flies: bool,
    pub speed: f32,
    /// From centre to centre.
    pub sight: f32,
    pub weapon: Weapon,
}

/// Every weapon here is explosive, and can hit what flies.
#[derive(Debug, PartialEq)]
pub struct Weapon {
    pub damage: f32,
    pub hits_ground: bool,
    /// From edge to edge.
    pub range: f32,
    pub cooldown: u32,
    /// How long a shot keeps its unit from moving.
    pub stand: u32,
    /// Rings around the target, from the innermost: a radius, and the share of the damage that
    /// other enemies within it take.
    pub splash: &'static [(f32, f32)],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    #[cfg_attr(not(test), expect(dead_code, reason = "neither scenario has a small unit"))]
    Small,
    Medium,
    Large,
}

pub const DRAGOON: Class = Class {
    hit_points: 100.0,
    shields: 80.0,
    armour: 1.0,
    size: Size::Large,
    flies: false,
    speed: 5.0,
    sight: 256.0,
    weapon: Weapon {
        damage: 20.0,
        hits_ground: true,
        range: 128.0,
        cooldown: 30,
        stand: 8,
        splash: &[],
    },
};

pub const CORSAIR: Class = Class {
    hit_points: 100.0,
    shields: 80.0,
    armour: 1.0,
    size: Size::Medium,
    flies: true,
    speed: 6.67,
    sight: 288.0,
    weapon: Weapon {
        damage: 5.0,
        hits_ground: false,
        range: 160.0,
        cooldown: 8,
        stand: 1,
        splash: &[(50.0, 0.5), (100.0, 0.25)],
    },
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit {
    pub class: &'static Class,
    pub hit_points: f32,
    pub shields: f32,
    /// Frames until it can fire again.
    pub cooldown: u32,
    /// Where its last shot landed.
    pub aim: Point,
}

impl Weapon {
    /// Its range from centre to centre.
    pub fn reach(&self) -> f32 {
        self.range + TOUCHING
    }
}

impl Size {
    fn share_of_explosive_damage(self) -> f32 {
        match self {
            Self::Small => 0.5,
            Self::Medium => 0.75,
            Self::Large => 1.0,
        }
    }
}

impl Unit {
    pub fn new(class: &'static Class) -> Self {
        let Class { hit_points, shields, .. } = *class;
        Self { class, hit_points, shields, cooldown: 0, aim: MIDDLE }
    }

    pub fn health(&self) -> f32 {
        self.hit_points + self.shields
    }

    /// Whether it fired within the last `frames`.
    pub fn has_just_fired(&self, frames: u32) -> bool {
        self.cooldown + frames > self.class.weapon.cooldown
    }

    /// Shields take a hit in full. What passes them loses the armour, and is then scaled by size.
    pub fn take_damage(&mut self, damage: f32) {
        let through = damage - self.shields;
        self.shields = (-through).max(0.0);
        if through > 0.0 {
            let scaled =
                (through - self.class.armour) * self.class.size.share_of_explosive_damage();
            self.hit_points -= scaled.max(LEAST_DAMAGE);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The shields and hit points that one hit leaves.
    fn after(class: &'static Class, shields: f32, damage: f32) -> (f32, f32) {
        let mut unit = Unit { shields, ..Unit::new(class) };
        unit.take_damage(damage);
        (unit.shields, unit.hit_points)
    }

    #[test]
    fn shields_take_a_hit_in_full_whatever_the_size() {
        assert_eq!(after(&DRAGOON, 80.0, 20.0), (60.0, 100.0));
        assert_eq!(after(&CORSAIR, 20.0, 20.0), (0.0, 100.0));
    }

    #[test]
    fn armour_and_size_lessen_what_passes_the_shields() {
        const SMALL: Class = Class { size: Size::Small, ..DRAGOON };
        assert_eq!(after(&DRAGOON, 0.0, 20.0), (0.0, 81.0));
        assert_eq!(after(&CORSAIR, 0.0, 20.0), (0.0, 85.75));
        assert_eq!(after(&SMALL, 0.0, 20.0), (0.0, 90.5));
        assert_eq!(after(&CORSAIR, 15.0, 20.0), (0.0, 97.0));
        assert_eq!(after(&CORSAIR, 0.0, 1.25), (0.0, 99.5));
    }
}
