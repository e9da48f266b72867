//! The summary as one screen of text: the answer first, then the evidence for it.

mod answer;
mod caveats;
mod champions;
mod grid;
mod networks;
pub mod numbers;
mod outcomes;
mod searches;
mod sentences;
mod so_far;
mod wording;
pub mod words;

use std::collections::BTreeMap;
use std::fmt;

use uphill_game::{Direction, Value};

use crate::{Arm, Searches, Summary};
pub use networks::{EvolvedNetwork, NETWORKS_DIR};
use numbers::Precision;
pub use wording::{Finding, TestGroup, Wording};

/// A setting with one of these names heads no column, as the screen has such a column of its own.
const OWN_HEADINGS: [&str; 7] = ["method", "mean", "sd", "n", "failed", "settings", "iterations"];

/// Up to this many rows of searches are all shown.
const MOST_SEARCH_ROWS: usize = 8;
/// Of any more, the leading arms' get this many.
const LEADING_SEARCH_ROWS: usize = 4;

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let screen = Screen::new(self);
        let sections = [
            screen.answer(),
            screen.champions(),
            screen.outcomes(),
            screen.scores(),
            screen.histograms(),
            screen.tests(),
        ];
        let sections: Vec<_> = sections.into_iter().flatten().collect();
        writeln!(f, "{}", sections.join("\n\n"))
    }
}

/// What the sections share. Each is a method, which gives nothing where it does not apply.
struct Screen<'a> {
    summary: &'a Summary,
    /// Each arm's place, by its champion's final mean.
    ranks: BTreeMap<&'a Arm, usize>,
    /// The searches that there is room for, leading arms first.
    searches: Vec<&'a Searches>,
    precision: Precision,
    networks: BTreeMap<&'a Arm, EvolvedNetwork<'a>>,
}

impl<'a> Screen<'a> {
    fn new(summary: &'a Summary) -> Self {
        // In a study that stopped early, an arm can have searches and no champion.
        let champions = summary.champions.iter().map(|champion| &champion.arm);
        let mut ranks = BTreeMap::new();
        for arm in champions.chain(summary.searches.iter().map(|searches| &searches.arm)) {
            let next = ranks.len();
            ranks.entry(arm).or_insert(next);
        }

        let methods = summary.searches.len().div_ceil(ranks.len().max(1));
        let room = match summary.searches.len() {
            ..=MOST_SEARCH_ROWS => MOST_SEARCH_ROWS,
            _ => (LEADING_SEARCH_ROWS / methods).max(1),
        };
        let mut searches: Vec<_> =
            summary.searches.iter().filter(|searches| ranks[&searches.arm] < room).collect();
        searches.sort_by_key(|searches| ranks[&searches.arm]);

        let finals = summary.champions.iter().take(room).map(|champion| &champion.scores);
        let finals = finals.chain(summary.answer.iter().map(|answer| &answer.finalist.scores));
        let starts = searches.iter().map(|searches| &*searches.start_score);
        let precision = Precision::suiting(finals).max(Precision::spanning(starts));
        Self { summary, ranks, searches, precision, networks: networks::evolved(summary) }
    }

    fn is_tuned(&self) -> bool {
        !self.summary.searches.is_empty()
    }

    fn direction(&self) -> Direction {
        self.summary.objective.direction
    }

    /// The heading of a column of arms, and none when there is no `[compare]`.
    fn arm_heading(&self) -> String {
        match self.ranks.keys().next().map(|arm| &arm[..]) {
            Some([(key, Value::Text(_))]) if !OWN_HEADINGS.contains(&&**key) => words::plain(key),
            Some([_, ..]) => "arm".to_owned(),
            _ => String::new(),
        }
    }
}
