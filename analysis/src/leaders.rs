//! The best that each arm's searches have so far, in a study that has not finished.

use serde::Serialize;
use uphill_tables::Layout;

use crate::{Arm, Assignment};

/// What the best search of an arm recommends so far. No final has judged it.
#[derive(Clone, Debug, Serialize)]
pub struct Leader {
    /// The arm that it searches in.
    pub arm: Arm,
    /// Its method.
    pub method: String,
    /// The tuned settings.
    pub settings: Assignment,
    /// Their mean score, which flatters them, as they were picked for it.
    pub score: f64,
    /// The games that it is the mean of: `search` or `holdout`.
    pub scored_in: &'static str,
}

/// The best first.
pub(crate) fn read(layout: &Layout) -> Vec<Leader> {
    let [compared, tuned] = [&layout.compare, &layout.tuned].map(|it| Assignment::names(it));
    let leader = |it: &uphill_tables::Leader| {
        Some(Leader {
            arm: Assignment::new(&compared, it.arm.iter().cloned()),
            method: it.method.clone(),
            settings: Assignment::new(&tuned, it.settings.iter().cloned()),
            score: it.score.as_real()?,
            scored_in: if it.is_held_out { "holdout" } else { "search" },
        })
    };
    let mut leaders: Vec<_> = layout.leaders.iter().filter_map(leader).collect();
    leaders.sort_by(|a, b| layout.objective.direction.best_first(a.score, b.score));
    leaders
}
