//! Fits the look-ahead agent's weights to moves, with the default search method.

use std::sync::Arc;

use uphill_game::{Direction, Outcomes, Value};
use uphill_pacman::agent::lookahead::{Feature, Features, Weights};
use uphill_search::{
    Context, Dimension, Driver, MethodKind, Point, Range, SearchSetup, Seeds, Space, Step,
};

use crate::{Move, Style};

/// How many sets of weights a fit tries.
const BUDGET: u64 = 1500;
/// More moves than this hardly change a fit, so it takes an even sample.
const MOST_MOVES: usize = 8000;
/// Games are cut into blocks of this many moves, which the two halves of a [`CrossFit`] take in
/// turn. Single moves would not do, as neighbours are too alike to test each other.
pub(crate) const BLOCK: usize = 50;

/// Weights for each half of the moves, which were fitted to the other half alone.
pub struct CrossFit([Weights; 2]);

impl CrossFit {
    /// Fits both sets of weights to the moves of some games.
    pub fn new(games: &[&[Move]]) -> Self {
        let fit_without = |half| {
            let placed = games.iter().flat_map(|moves| moves.iter().enumerate());
            fit(placed.filter(|&(place, _)| Self::half(place) != half).map(|(_, it)| it))
        };
        Self([0, 1].map(fit_without))
    }

    /// Those that never saw the move at this place in its game.
    pub fn weights(&self, place: usize) -> &Weights {
        &self.0[Self::half(place)]
    }

    fn half(place: usize) -> usize {
        place / BLOCK % 2
    }
}

/// The weights that predict the most moves, of those that the search finds. It starts from the best
/// of the styles, and leaves that only for something better.
pub fn fit<'a>(moves: impl Iterator<Item = &'a Move> + Clone) -> Weights {
    let stride = moves.clone().count().div_ceil(MOST_MOVES).max(1);
    let sample: Vec<_> = moves.step_by(stride).collect();
    let right = |weights: &Weights| sample.iter().filter(|it| it.is_predicted_by(weights)).count();
    let styles = Style::ALL.map(Style::weights);
    let style = styles.into_iter().max_by_key(right).expect("there are styles");

    let mut driver = Driver::new(search(&style));
    while let Some(games) = driver.take(u64::MAX) {
        let score = right(&weights(&games.point)) as f64;
        for game in 0..games.count {
            driver.report(games.number + game, score, Outcomes::default());
        }
    }
    let summary = driver.take_pieces().pop().and_then(|piece| piece.summary);
    let found = weights(&summary.expect("the search is over").best);
    if right(&found) > right(&style) { found } else { style }
}

fn search(from: &Weights) -> SearchSetup {
    let space = Arc::new(Space::new(Feature::ALL.map(dimension).into()));
    let start = space.nearest(&from.0.0.map(|weight| Value::Real(weight.into())));
    let method = MethodKind::usual();
    let seeds = Seeds::new(0).search("", &method.info.name, 0);
    let context =
        Context { budget: Some(BUDGET), parallel: 8, ..Context::new(&space, start, seeds.rng) };
    SearchSetup {
        method,
        context,
        direction: Direction::Maximize,
        seed: seeds.search,
        holdout_seed: Seeds::new(0).holdout(),
        holdout_games: 1,
        earlier: Vec::new(),
    }
}

/// From where a weight hardly ever matters to where it nearly always does.
fn dimension(feature: Feature) -> Dimension {
    let (min, max) = match feature {
        Feature::Life => (30.0, 100_000.0),
        Feature::Threat | Feature::Thrift => (1.0, 2000.0),
        Feature::Hunt | Feature::Ambush | Feature::Lurk => (10.0, 10_000.0),
        Feature::Nearness | Feature::Density => (0.5, 50.0),
        Feature::Inertia | Feature::Habit => (0.3, 10_000.0),
    };
    let range = Range::Real { min, max, log: true, step: Step::Percent(10.0) };
    Dimension { name: feature.setting().name, range, start: None }
}

/// To three digits, so that the weights that are printed are the ones that were scored.
fn weights(point: &Point) -> Weights {
    let round = |value: &Value| format!("{:.2e}", value.as_real()?).parse().ok();
    Weights(Features(std::array::from_fn(|index| round(&point[index]).expect("it is a number"))))
}
