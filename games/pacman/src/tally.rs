//! What a game adds up as it goes, and the outcomes that this becomes.

use uphill_game::{Kind, Outcome, Outcomes, Value};

use crate::maze::Point;
use crate::rules::LIVES;

const OUTCOMES: [(&str, &str); 12] = [
    ("score", "Points scored"),
    ("ticks", "The length of the game"),
    ("level", "The last level reached, from 0"),
    ("lives", "Lives left at the end"),
    ("pills", "Pills eaten"),
    ("power_pills", "Power pills eaten"),
    ("ghosts_eaten", "Ghosts eaten"),
    ("end_x", "Where she ended, from the left"),
    ("end_y", "Where she ended, from the top"),
    ("escape_decisions", "Decisions by the rules for escaping danger"),
    ("path_decisions", "Decisions by the cheapest path"),
    ("network_decisions", "Decisions by the network"),
];

/// A game's running totals.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// Points scored.
    pub score: u32,
    /// Ticks completed.
    pub ticks: u32,
    /// The level in play, from 0.
    pub level: u32,
    /// Lives left, with the one in play.
    pub lives: u32,
    /// Pills eaten.
    pub pills: u32,
    /// Power pills eaten.
    pub power_pills: u32,
    /// Ghosts eaten.
    pub ghosts_eaten: u32,
}

/// How often each part of the `dijkstra`, `network` and `hybrid` agents chose her way.
#[derive(Clone, Copy, Debug, Default)]
pub struct Decisions {
    /// By the rules for escaping danger.
    pub escape: u32,
    /// By the cheapest path.
    pub path: u32,
    /// By the network.
    pub network: u32,
}

impl Tally {
    pub(crate) fn at_start() -> Self {
        Self { lives: LIVES, ..Self::default() }
    }

    /// The outcomes of a game that ended with her at `end`.
    pub(crate) fn outcomes(self, end: Point) -> Outcomes {
        self.outcomes_with(end, Decisions::default())
    }

    pub(crate) fn outcomes_with(self, end: Point, decisions: Decisions) -> Outcomes {
        let Decisions { escape, path, network } = decisions;
        let Self { score, ticks, level, lives, pills, power_pills, ghosts_eaten } = self;
        let (x, y) = (end.x.into(), end.y.into());
        let values = [score, ticks, level, lives, pills, power_pills, ghosts_eaten, x, y];
        values.iter().chain(&[escape, path, network]).map(|&it| Value::Int(it.into())).collect()
    }
}

pub fn outcomes() -> Vec<Outcome> {
    OUTCOMES.map(|(name, about)| Outcome::new(name, about, Kind::Int)).into()
}
