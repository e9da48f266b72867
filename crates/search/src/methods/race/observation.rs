//! The points that a race plays, and what came of them.

use std::collections::BTreeMap;
use std::sync::Arc;

use uphill_game::Value;

use super::quantiles::Quantiles;
use crate::{Evaluation, Point, Space};

/// It takes this many games to tell which of them is the odd one.
const FEWEST_GAMES: usize = 3;
const SAMPLED_GAMES: usize = 9;

/// A point that the study's rules allow.
#[derive(Clone)]
pub struct Candidate {
    /// With a value for every setting, so that it can be moved from.
    pub point: Point,
    /// As it is played: without the settings that do not apply.
    pub played: Point,
    /// Where that lies in the unit cube.
    pub place: Arc<[Option<f64>]>,
}

/// Some games at one candidate.
#[derive(Clone)]
pub struct Observation {
    pub candidate: Candidate,
    /// Observations of the same round played the same seeds.
    pub round: u64,
    pub merits: Vec<f64>,
}

impl Candidate {
    /// What the rules make of `point`.
    pub fn new(space: &Space, point: &Point) -> Self {
        let point = space.nearest_allowed(point);
        let played = space.realize(&point);
        let applying = played.iter().zip(space.place(&played));
        let place = applying.map(|(value, at)| (*value != Value::Absent).then_some(at)).collect();
        Self { point, played, place }
    }

    /// The candidate at a place in the unit cube.
    pub fn at(space: &Space, place: &[f64]) -> Self {
        Self::new(space, &space.at(place))
    }
}

impl Observation {
    /// Earlier games as observations, in rounds that are numbered below their count. Evaluations
    /// that go on at the same point are the parts of one.
    pub fn gather(space: &Space, earlier: &[Evaluation]) -> Vec<Self> {
        let goes_on = |a: &Evaluation, b: &Evaluation| {
            a.point == b.point && a.seed + a.merits.len() as u64 == b.seed
        };
        let mut rounds = BTreeMap::new();
        let mut observations = Vec::new();
        for parts in earlier.chunk_by(goes_on) {
            let merits: Vec<_> = parts.iter().flat_map(|part| &part.merits).copied().collect();
            let next = rounds.len() as u64;
            let round = *rounds.entry((parts[0].seed, merits.len())).or_insert(next);
            observations.push(Self {
                candidate: Candidate::new(space, &parts[0].point),
                round,
                merits,
            });
        }
        observations
    }

    pub fn games(&self) -> f64 {
        self.merits.len() as f64
    }

    /// Whether it has the games to tell an odd one by.
    pub fn can_show_outliers(&self) -> bool {
        self.merits.len() >= FEWEST_GAMES
    }

    /// Enough of its games to tell what is usual.
    pub fn sample(&self) -> Quantiles {
        Quantiles::of(self.merits.iter().take(SAMPLED_GAMES).copied())
    }

    pub fn mean(&self) -> f64 {
        self.merits.iter().sum::<f64>() / self.games()
    }
}
