//! The settings that shape the tree of her moves, as opposed to the weights that choose in it.

use uphill_game::Settings;

/// How far she looks, and what she expects of the ghosts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LookaheadConfig {
    /// In tiles.
    pub(super) depth: usize,
    pub(super) patience: f32,
    pub(super) pursuit: f32,
    pub(super) flight: f32,
}

impl LookaheadConfig {
    /// Reads `depth`, `patience`, `pursuit` and `flight`.
    pub fn new(settings: &Settings) -> Self {
        let [patience, pursuit, flight] =
            ["patience", "pursuit", "flight"].map(|name| settings.real(name) as f32);
        Self { depth: settings.int("depth") as usize, patience, pursuit, flight }
    }

    /// How much something counts that is so many ticks away.
    pub(super) fn soon(&self, ticks: usize) -> f32 {
        self.patience / (self.patience + ticks as f32)
    }
}
