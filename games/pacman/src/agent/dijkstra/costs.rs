//! The settings of the rules.

use uphill_game::{Setting, Settings};

use crate::maze::TILE;

pub fn settings() -> Vec<Setting> {
    let cost = |name, about, default| Setting::real(name, about, 0.0..=10_000.0, default);
    vec![
        Setting::int("danger", "She turns from a threat within this many tiles", 0..=30, 4),
        Setting::int("foresight", "How many tiles long a path is", 1..=60, 17),
        cost("threshold", "No path takes a tile with a higher toll", 2.0),
        Setting::real("threat_cost", "A tile's toll at a lead of one tick", 0.01..=10_000.0, 40.0),
        cost("trap_cost", "The cost of each tile by which threats cut a path short", 16.0),
        cost("turn_cost", "The cost of turning back", 0.5),
        cost("prey_cost", "How far costs fall at an edible ghost", 80.0),
        cost("power_cost", "How far costs fall at a power pill with all ghosts beside it", 60.0),
        cost("waste_cost", "How they rise again with each tile to the ghosts", 5.0),
    ]
}

/// The settings, with distances in ticks.
pub struct Costs {
    pub danger: u8,
    pub foresight: u8,
    pub threshold: f32,
    pub threat: f32,
    pub trap: f32,
    pub turn: f32,
    pub prey: f32,
    pub power: f32,
    pub waste: f32,
}

impl Costs {
    pub fn new(settings: &Settings) -> Self {
        let ticks = |name| settings.int(name) as u8 * TILE;
        let cost = |name| settings.real(name) as f32;
        Self {
            danger: ticks("danger"),
            foresight: ticks("foresight"),
            threshold: cost("threshold"),
            threat: cost("threat_cost"),
            trap: cost("trap_cost"),
            turn: cost("turn_cost"),
            prey: cost("prey_cost"),
            power: cost("power_cost"),
            waste: cost("waste_cost"),
        }
    }
}
