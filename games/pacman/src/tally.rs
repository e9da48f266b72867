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

#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub score: u32,
    /// Ticks completed.
    pub ticks: u32,
    pub level: u32,
    pub lives: u32,
    pub pills: u32,
    pub power_pills: u32,
    pub ghosts_eaten: u32,
}

/// How often each part of the `dijkstra`, `network` and `hybrid` agents chose her way.
#[derive(Clone, Copy, Debug, Default)]
pub struct Decisions {
    pub escape: u32,
    pub path: u32,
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
