//! The one pick to use, and the rivals that it has not been shown to beat.

use std::collections::BTreeSet;

use serde::Serialize;
use uphill_game::Direction;
use uphill_tables::Pick;

use crate::{Arm, Finalist, Test};

/// The settings to use: the baseline, unless something is ahead of it.
#[derive(Clone, Debug, Serialize)]
pub struct Answer {
    /// The champion or the baseline. Its interval holds although it was picked for doing best.
    #[serde(flatten)]
    pub finalist: Finalist,
    /// The other champions and baselines over which its lead is not clear, the best first.
    pub unclear_against: Vec<Rival>,
}

/// A champion or a baseline that is not the answer.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Rival {
    /// The arm that it played in.
    pub arm: Arm,
    /// Which of the two it is.
    pub pick: Pick,
}

/// The place of the answer among the finalists, unless none has finished a game.
pub(crate) fn choose(finalists: &[Finalist], direction: Direction) -> Option<usize> {
    let has_baseline = finalists.iter().any(|it| it.pick == Pick::Baseline && it.is_contender());
    // To displace a baseline, a lead must outweigh the disasters that the final may have missed.
    let standing = |finalist: &Finalist| {
        let mut mean = finalist.scores.mean();
        if has_baseline && finalist.pick == Pick::Champion {
            let disasters = finalist.missed.iter().find(|it| direction.beats(mean, it.score));
            if let Some(disasters) = disasters {
                mean += (disasters.score - mean) * disasters.games as f64
                    / (disasters.among + finalist.games()) as f64;
            }
        }
        mean
    };
    let contenders = finalists.iter().enumerate().filter(|(_, it)| it.is_contender());
    let best = contenders.min_by(|(_, a), (_, b)| {
        direction.best_first(standing(a), standing(b)).then(a.pick.cmp(&b.pick))
    });
    best.map(|(place, _)| place)
}

impl Answer {
    /// `tests` are those of the outcome that the study tunes.
    pub(crate) fn new(
        finalist: &Finalist,
        finalists: &[Finalist],
        tests: &[Test],
        direction: Direction,
    ) -> Self {
        let mut beaten = BTreeSet::new();
        for test in tests.iter().filter(|test| test.is_clear()) {
            let a_leads = test.outcome.is_ok_and(|it| direction.beats(it.difference, 0.0));
            let (winner, loser) = if a_leads { (&test.a, &test.b) } else { (&test.b, &test.a) };
            if winner.is_of(finalist) {
                beaten.insert((&loser.arm, loser.pick));
            }
        }
        let is_rival = |it: &&Finalist| {
            it.is_contender() && (&it.arm, &it.settings) != (&finalist.arm, &finalist.settings)
        };
        let mut rivals: Vec<_> = finalists.iter().filter(is_rival).collect();
        rivals.retain(|it| !beaten.contains(&(&it.arm, Some(it.pick))));
        rivals.sort_by(|a, b| direction.best_first(a.scores.mean(), b.scores.mean()));
        let rivals = rivals.into_iter().map(|it| Rival { arm: it.arm.clone(), pick: it.pick });
        Self { finalist: finalist.clone(), unclear_against: rivals.collect() }
    }
}
