//! The bots. Any of them can command either army.

mod fields;
mod potential;
mod scripted;
mod situation;

pub use fields::FieldSettings;
use situation::Situation;

use crate::army::{Army, Order, Orders};
use crate::fight::FRAMES_PER_SECOND;
use crate::plane::{MIDDLE, Point};
use crate::unit_set::CAPACITY;

/// A bot gives new orders once in this many frames.
pub const REACTION: u32 = 4;

/// A bot that has seen nobody by now gives up its first goal.
const PATIENCE: u32 = 15 * FRAMES_PER_SECOND;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tactic {
    Asymmetric,
    Symmetric,
    Nearest,
    Focus,
    Encircle,
    Kite,
    Chase,
}

#[derive(Clone, Debug)]
pub struct Bot {
    tactic: Tactic,
    fields: FieldSettings,
    /// Only the field bots have one.
    pub leader: Option<usize>,
    pub leaders_lost: u32,
    /// The direction in which it last saw the enemy.
    sighting: Option<Point>,
    /// Whether the fight has begun. It never ends, or an army would dither at the edge of sight.
    engaged: bool,
}

impl Tactic {
    pub const NAMED: [(&str, Self); 7] = [
        ("asymmetric", Self::Asymmetric),
        ("symmetric", Self::Symmetric),
        ("nearest", Self::Nearest),
        ("focus", Self::Focus),
        ("encircle", Self::Encircle),
        ("kite", Self::Kite),
        ("chase", Self::Chase),
    ];
}

impl Bot {
    pub fn new(tactic: Tactic, fields: FieldSettings) -> Self {
        let leader = match tactic {
            Tactic::Asymmetric | Tactic::Symmetric => Some(0),
            _ => None,
        };
        Self { tactic, fields, leader, leaders_lost: 0, sighting: None, engaged: false }
    }

    pub fn decide(&mut self, frame: u32, army: &Army, enemy: &Army) -> Orders {
        let situation = Situation::new(army, enemy);
        self.sighting = situation.bearing().or(self.sighting);
        let front = self.sighting.unwrap_or_else(|| (enemy.home - army.home).direction());
        let goal = self.goal(frame, army.home, enemy.home);
        let context = self.leader.map(|leader| {
            let asymmetric = self.tactic == Tactic::Asymmetric;
            self.engaged = self.engaged || situation.has_enemy_within(self.fields.engage);
            let (fields, engaged) = (&self.fields, self.engaged);
            potential::FieldContext { fields, asymmetric, engaged, leader, front, goal }
        });

        let mut orders = [Order::Hold; CAPACITY];
        for unit in army.formation.alive {
            let order = match (&context, self.tactic) {
                (Some(context), _) => Some(context.order(&situation, unit)),
                (_, Tactic::Chase) => scripted::chase(&situation, unit),
                (_, Tactic::Focus) => scripted::focus(&situation, unit),
                (_, Tactic::Encircle) => scripted::encircle(&situation, unit, front),
                (_, Tactic::Kite) => scripted::kite(&situation, unit),
                _ => scripted::nearest(&situation, unit),
            };
            orders[unit] = order.unwrap_or_else(|| scripted::march(army.place(unit), goal));
        }
        orders
    }

    /// Where to go with nobody to fight. In the end it is the middle, so that stragglers meet.
    fn goal(&self, frame: u32, home: Point, enemy_home: Point) -> Point {
        if self.sighting.is_some() || frame >= PATIENCE {
            MIDDLE
        } else if self.tactic == Tactic::Asymmetric {
            home + (enemy_home - home) * self.fields.post
        } else {
            enemy_home
        }
    }

    /// A dead leader's place goes to the unit with the most hit points and shields.
    pub fn replace_dead_leader(&mut self, army: &Army) {
        if self.leader.is_some_and(|leader| !army.formation.alive.has(leader)) {
            self.leaders_lost += 1;
            self.leader = army.formation.alive.least(|unit| -army.units[unit].health());
        }
    }
}

#[cfg(test)]
mod tests;
