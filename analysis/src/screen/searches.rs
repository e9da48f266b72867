//! The middle of the screen: what the searches claimed, what held up, and what they cost.

use uphill_game::Direction;

use super::grid::{Align, grid, paragraph};
use super::{Screen, numbers, words};
use crate::{Histogram, Histograms, Searches};

/// A bin's height. Only an empty bin is a dot, so that a lone outlier shows.
const BARS: [char; 9] = ['·', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

/// How many counts of iterations get a share of their own.
const MOST_ITERATION_COUNTS: usize = 3;

impl Screen<'_> {
    pub(super) fn scores(&self) -> Option<String> {
        let first = self.searches.first()?;
        let means = if self.searches.iter().any(|other| other.starts != first.starts) {
            ", as means".to_owned()
        } else if first.starts > 1 {
            format!(", as means over {} starts", numbers::count(first.starts))
        } else {
            String::new()
        };
        let title = format!("The searches: start → result{means}. A search score includes luck.");
        let in_search = self.arrows(|s| (s.start_score.mean(), Some(s.best_score.mean())));
        let held_out = self.arrows(|s| (s.start_holdout.mean(), Some(s.best_holdout.mean())));
        let top = self.arrows(|searches| (self.top_score(searches), self.top_in_final(searches)));
        let evaluations = self.column(|s| numbers::amount(s.evaluations.mean()));
        let stuck = self.column(|searches| numbers::percent(searches.never_improved));
        let table = self.table(
            Align::Right,
            [
                ("search score".to_owned(), in_search),
                (format!("on {}", self.held_out_games()), held_out),
                ("top score → final".to_owned(), top),
                ("evals".to_owned(), evaluations),
                ("never improved".to_owned(), stuck),
            ],
        );
        let rest = words::remainder(self.searches.len(), self.summary.searches.len());
        Some(format!("{title}\n{table}{rest}"))
    }

    pub(super) fn histograms(&self) -> Option<String> {
        let Histograms { best_score, gain, .. } = &self.searches.first()?.histograms;
        if self.searches.iter().all(|searches| searches.starts == 1) {
            return None;
        }
        let title = paragraph(&format!(
            "Histograms: best search score (bins of {}), gain on the start (bins of {}), iterations",
            numbers::round(best_score.width()),
            numbers::round(gain.width()),
        ));
        let table = self.table(
            Align::Left,
            [
                (axis("best", best_score), self.column(|s| bars(&s.histograms.best_score))),
                (axis("gain", gain), self.column(|s| bars(&s.histograms.gain))),
                ("iterations".to_owned(), self.column(iterations)),
            ],
        );
        Some(format!("{title}\n{table}"))
    }

    fn top_score(&self, searches: &Searches) -> f64 {
        match self.direction() {
            Direction::Maximize => searches.best_score.max(),
            Direction::Minimize => searches.best_score.min(),
        }
    }

    /// The final mean of the settings that had the top score.
    fn top_in_final(&self, searches: &Searches) -> Option<f64> {
        let mut picks = self.summary.top_scores.iter();
        let pick =
            picks.find(|p| p.arm == searches.arm && p.method.as_ref() == Some(&searches.method));
        pick.map(|pick| pick.scores.mean())
    }

    fn column<T>(&self, cell: impl Fn(&Searches) -> T) -> Vec<T> {
        self.searches.iter().map(|searches| cell(searches)).collect()
    }

    /// A column of two scores to a cell, with its arrows in line.
    fn arrows(&self, ends: impl Fn(&Searches) -> (f64, Option<f64>)) -> Vec<String> {
        let cells = self.column(|searches| {
            let (from, to) = ends(searches);
            (self.precision.show(from), to.map_or("-".to_owned(), |to| self.precision.show(to)))
        });
        let width = cells.iter().map(|(_, to)| to.len()).max().unwrap_or(0);
        cells.iter().map(|(from, to)| format!("{from} → {to:>width$}")).collect()
    }

    /// One row for each arm and method, from the headings and cells of the other columns.
    fn table<const N: usize>(&self, align: Align, columns: [(String, Vec<String>); N]) -> String {
        let keys = [
            (self.arm_heading(), self.column(|searches| words::arm(&searches.arm))),
            ("method".to_owned(), self.column(|searches| words::plain(&searches.method))),
        ];
        let mut rows = vec![Vec::new(); 1 + self.searches.len()];
        for (heading, cells) in keys.into_iter().chain(columns) {
            for (row, cell) in rows.iter_mut().zip([heading].into_iter().chain(cells)) {
                row.push(cell);
            }
        }
        grid(&[&[Align::Wrap, Align::Left][..], &[align; N]].concat(), rows)
    }
}

fn bars(histogram: &Histogram) -> String {
    let tallest = histogram.counts.iter().copied().max().unwrap_or(0).max(1);
    let bar = |&count: &u64| BARS[(count * (BARS.len() as u64 - 1)).div_ceil(tallest) as usize];
    histogram.counts.iter().map(bar).collect()
}

fn axis(name: &str, histogram: &Histogram) -> String {
    let [low, high] = [0, histogram.counts.len()].map(|end| numbers::round(histogram.edges[end]));
    format!("{name} {low} to {high}")
}

/// The shares of the lowest counts, such as "2: 55%  3: 30%  4-8: 15%".
fn iterations(searches: &Searches) -> String {
    let counts: Vec<_> = searches.iterations.iter().collect();
    let parts = counts.len().min(MOST_ITERATION_COUNTS);
    let part = |place: usize| {
        let counts = if place + 1 < parts { &counts[place..=place] } else { &counts[place..] };
        let starts: u64 = counts.iter().map(|(_, starts)| *starts).sum();
        let share = numbers::percent(starts as f64 / searches.starts as f64);
        match counts {
            [(low, _), .., (high, _)] => format!("{low}-{high}: {share}"),
            _ => format!("{}: {share}", counts[0].0),
        }
    };
    (0..parts).map(part).collect::<Vec<_>>().join("  ")
}
