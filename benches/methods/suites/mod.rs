//! The problems, by suite.

mod classic;
mod landscapes;
mod matches;
mod noises;
mod outside;
mod pacman;
mod rough;
mod set_aside;
mod spaces;

use std::io;

use crate::problem::Problem;

/// Problems that are reported in one table.
pub struct Suite {
    pub name: &'static str,
    pub measure: Measure,
    /// Whether it runs when nothing is named.
    pub is_default: bool,
    /// Fails if what a problem needs is not installed.
    pub check: fn(&Problem) -> io::Result<()>,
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
        rough::PROBLEMS,
    ];
    let suite = |name, problems: &[Problem]| Suite {
        name,
        measure: Measure::Loss,
        is_default: false,
        check: |_| Ok(()),
        problems: problems.into(),
    };
    vec![
        Suite { is_default: true, ..suite("development", &development.concat()) },
        Suite { is_default: true, measure: Measure::Score, ..suite("pacman", pacman::PROBLEMS) },
        suite("set-aside", set_aside::PROBLEMS),
        Suite { check: outside::check, ..suite("outside", outside::PROBLEMS) },
    ]
}
