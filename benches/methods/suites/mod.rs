//! The problems, by suite.

mod classic;
mod landscapes;
mod matches;
mod noises;
mod pacman;
mod spaces;

use crate::problem::Problem;

/// Problems that are reported in one table.
pub struct Suite {
    pub name: &'static str,
    pub measure: Measure,
    /// Whether it runs when nothing is named.
    pub is_default: bool,
    pub problems: Vec<Problem>,
}

/// What a table's figures are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Measure {
    /// The median true loss.
    Loss,
    /// The mean score on fresh games, which is minus the loss.
    Score,
}

pub fn all() -> Vec<Suite> {
    let development = [
        matches::PROBLEMS,
        landscapes::PROBLEMS,
        spaces::PROBLEMS,
        noises::PROBLEMS,
        classic::PROBLEMS,
    ];
    vec![
        Suite {
            name: "development",
            measure: Measure::Loss,
            is_default: true,
            problems: development.concat(),
        },
        Suite {
            name: "pacman",
            measure: Measure::Score,
            is_default: true,
            problems: pacman::PROBLEMS.into(),
        },
    ]
}
