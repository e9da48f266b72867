//! Prints a suite's results as Markdown, a line at a time.

use std::io;

use uphill_search::Moments;

use crate::SUBJECT;
use crate::peers::Peer;
use crate::problem::{Problem, median};
use crate::row::{Cell, Row};
use crate::suites::Measure;

/// A loss under this share of a random start's counts as solved.
const SOLVED: f64 = 1e-6;

/// A table that has been begun.
pub struct Table<'a> {
    measure: Measure,
    searchers: &'a [String],
    /// The subject's loss over the best peer's, by problem.
    ratios: Vec<(&'static str, f64)>,
    /// The lines of a second table, for the problems with a baseline.
    baselines: Vec<Vec<String>>,
    /// Sentences to go under the table.
    notes: Vec<String>,
}

impl<'a> Table<'a> {
    pub fn begin(suite: &str, measure: Measure, searchers: &'a [String]) -> Self {
        let (figure, comparison) = match measure {
            Measure::Loss => ("median true loss", "÷"),
            Measure::Score => ("mean score on fresh games, with its standard error", "−"),
        };
        println!("**{suite}**: the {figure}. In brackets is the number of searches.\n");
        let last = [format!("{SUBJECT} {comparison} best peer"), format!("{SUBJECT}, µs a game")];
        print_header(&[&["problem", "kind", "games"].map(String::from), searchers, &last].concat());
        Self { measure, searchers, ratios: Vec::new(), baselines: Vec::new(), notes: Vec::new() }
    }

    pub fn add(&mut self, row: &Row) {
        let Row { problem, cells, best_found } = row;
        let floor = match self.measure {
            Measure::Loss => SOLVED * (problem.typical_loss() - best_found.unwrap_or(0.0)),
            Measure::Score => f64::NEG_INFINITY,
        };
        let measure = self.measure;
        let loss = |cell: &Cell| cell.loss(measure).map(|loss| loss.max(floor));
        let named = || self.searchers.iter().map(String::as_str).zip(cells);
        let subject = named().find(|(name, _)| *name == SUBJECT).map(|(_, cell)| cell);
        let peers = named().filter(|(name, _)| Peer::named(name).is_some());
        let best_peer = peers.filter_map(|(_, cell)| loss(cell)).min_by(f64::total_cmp);

        let mut line =
            vec![format!("`{}`", problem.name), problem.kind.into(), problem.budget.to_string()];
        line.extend(cells.iter().map(|cell| figure(cell, loss(cell), measure)));
        line.push(match (subject.and_then(loss).zip(best_peer), measure) {
            (None, _) => String::new(),
            (Some((ours, theirs)), Measure::Score) => format!("{:+.0}", theirs - ours),
            (Some((ours, theirs)), _) => {
                self.ratios.push((problem.name, ours / theirs));
                significant(ours / theirs)
            }
        });
        let overhead = subject.and_then(|cell| cell.overhead);
        line.push(overhead.map(|it| it.as_micros().to_string()).unwrap_or_default());
        print_line(&line);
        self.baselines.extend(against_baseline(row));
        if let Some(best) = best_found {
            let name = problem.name;
            self.notes.push(format!("`{name}` is judged against the least cost found, {best:.4}."));
        }
    }

    pub fn add_missing(&mut self, problem: &Problem, error: &io::Error) {
        self.notes.push(format!("`{}` was not run: {error}.", problem.name));
    }

    pub fn end(self) {
        if let Some((name, worst)) = self.ratios.iter().max_by(|a, b| a.1.total_cmp(&b.1)) {
            let logs: Vec<_> = self.ratios.iter().map(|(_, ratio)| ratio.ln()).collect();
            let [mean, worst] = [Moments::of(&logs).mean().exp(), *worst].map(significant);
            println!("\nThe geometric mean of the {} ratios is {mean}.", logs.len());
            println!("The worst is {worst}, on `{name}`.");
        }
        if !self.notes.is_empty() {
            println!("\n- {}", self.notes.join("\n- "));
        }
        if !self.baselines.is_empty() {
            println!(
                "
The share of searches that end worse than the baseline, and the most:
"
            );
            print_header(
                &[&["problem", "baseline's loss"].map(String::from), self.searchers].concat(),
            );
            self.baselines.iter().for_each(|line| print_line(line));
        }
        println!();
    }
}

fn figure(cell: &Cell, loss: Option<f64>, measure: Measure) -> String {
    let count = cell.losses.len();
    match (loss, measure) {
        (None, _) => "not run".into(),
        (Some(loss), Measure::Score) => {
            let error = cell.moments().sd().unwrap_or(f64::NAN) / (count as f64).sqrt();
            format!("{:.0} ± {error:.0} ({count})", -loss)
        }
        (Some(loss), _) => format!("{} ({count})", significant(loss)),
    }
}

fn against_baseline(Row { problem, cells, .. }: &Row) -> Option<Vec<String>> {
    let baseline_loss = |search| {
        let mut task = problem.task(search);
        task.baseline.map(|baseline| task.simulator.loss(&baseline))
    };
    let share = |cell: &Cell| {
        let excesses =
            cell.losses.iter().filter_map(|(&search, loss)| Some(loss - baseline_loss(search)?));
        // Points of equal loss may differ by rounding.
        let worse: Vec<_> = excesses.filter(|&excess| excess > 1e-9).collect();
        let percent = 100.0 * worse.len() as f64 / cell.losses.len() as f64;
        match worse.into_iter().max_by(f64::total_cmp) {
            Some(most) => format!("{percent:.0}%, {}", significant(most)),
            None if cell.losses.is_empty() => "not run".into(),
            None => "0%".into(),
        }
    };
    let usual = median((0..15).map(baseline_loss).collect::<Option<Vec<_>>>()?);
    let mut line = vec![format!("`{}`", problem.name), significant(usual)];
    line.extend(cells.iter().map(share));
    Some(line)
}

/// Three digits.
fn significant(number: f64) -> String {
    if (1e-3..1e6).contains(&number) {
        let decimals = (2.0 - number.log10().floor()).max(0.0) as usize;
        format!("{number:.decimals$}")
    } else {
        format!("{number:.1e}")
    }
}

fn print_header(names: &[String]) {
    print_line(names);
    print_line(&vec!["---".into(); names.len()]);
}

fn print_line(cells: &[String]) {
    println!("| {} |", cells.join(" | "));
}
