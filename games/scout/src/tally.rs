//! What a game has cost so far, and its outcomes at the end.

use std::f64::consts::SQRT_2;

use uphill_game::{Kind, Outcome, Outcomes};

use crate::cell::Cell;
use crate::setup::Setup;

/// Counts are kept whole, so that no rounding piles up.
#[derive(Clone, Copy, Debug, Default)]
pub struct Odometer {
    straight: u32,
    diagonal: u32,
    /// The places that the strategy has weighed.
    pub weighed: u64,
}

pub struct Tally {
    pub finished: bool,
    pub time: f64,
    pub distance: f64,
    /// How far the unit could walk in all its time.
    pub allowance: f64,
    pub explored: f64,
    pub ground: f64,
    pub edges: f64,
    pub resources: f64,
}

impl Odometer {
    pub fn after(mut self, step: Cell) -> Self {
        if step.is_diagonal() {
            self.diagonal += 1;
        } else {
            self.straight += 1;
        }
        self
    }

    pub fn distance(self) -> f64 {
        f64::from(self.straight) + f64::from(self.diagonal) * SQRT_2
    }

    pub fn time(self, setup: &Setup) -> f64 {
        self.distance() / setup.speed + self.weighed as f64 * setup.thinking
    }
}

impl Tally {
    /// In the order of [`outcomes`].
    pub fn outcomes(&self, terrain: &str) -> Outcomes {
        let Self { finished, time, distance, explored, ground, edges, resources, .. } = *self;
        // Any game that fails costs more than any that finishes, and more the less it saw.
        let cost = if finished { distance } else { self.allowance * (2.0 - explored) };
        let reals = [cost, time, distance, explored, ground, edges, resources];
        reals.into_iter().map(Into::into).chain([finished.into(), terrain.into()]).collect()
    }
}

pub fn outcomes() -> Vec<Outcome> {
    let real = |name, about| Outcome::new(name, about, Kind::Real);
    vec![
        real("cost", "The distance, or if the unit did not finish, more than it could have walked"),
        real("time", "Simulated seconds of walking and thinking"),
        real("distance", "The length of the walk, in cells"),
        real("explored", "The share of what can be seen that it saw"),
        real("ground", "The share of the reachable ground that it saw"),
        real("edges", "The share of the obstacles' edges that it saw"),
        real("resources", "The share of the resources that it found"),
        Outcome::new("finished", "Whether it saw enough in time", Kind::Bool),
        Outcome::new("terrain", "The name of the map's file, or of its pattern", Kind::Text),
    ]
}
