//! From `games.parquet`: how the leading champions' scores are spread.

use uphill_analysis::{Finalist, Histogram, Moments};
use uphill_game::Kind;
use uphill_tables::{Error, Field, Table};

use crate::chart::span;
use crate::subject::{MOST_SHOWN, Subject};

const MOST_BINS: usize = 48;
/// Densities are smoothed from this many bins, at most.
const FINE_BINS: usize = 400;

pub struct Spread<'a> {
    pub champion: &'a Finalist,
    /// Game by game, also where the summary takes a mean for each instance.
    pub games: Moments,
    pub histogram: Histogram,
    fine: Histogram,
}

/// Nothing for a yes-or-no outcome, whose rate says all that there is to say.
pub fn read<'a>(subject: &Subject<'a>) -> Result<Vec<Spread<'a>>, Error> {
    let layout = subject.tables.layout();
    let champions =
        subject.summary.champions.iter().take(MOST_SHOWN).filter(|it| !it.scores.is_rate());
    let score = Field::Outcome(layout.objective.outcome);
    let mut cursor = subject.tables.cursor(Table::Games, &[score]);

    let mut samples = Vec::new();
    for champion in champions {
        let mut games = Moments::default();
        for batch in cursor.read(champion.rows.clone()) {
            games.extend(batch?.scores(score).flatten());
        }
        samples.push((champion, games));
    }

    let finest = if score.kind(layout) == Kind::Real { 0.0 } else { 1.0 };
    let [low, high] = span(samples.iter().flat_map(|(_, games)| [games.min(), games.max()]));
    let most =
        samples.first().map_or(0, |(_, games)| 3 * games.n().isqrt() as usize).clamp(8, MOST_BINS);
    let blank = [most, FINE_BINS].map(|most| Histogram::covering_in(most, low, high, finest));
    let spread = |(champion, games): (&'a Finalist, _)| {
        let [mut histogram, mut fine] = blank.clone();
        for batch in cursor.read(champion.rows.clone()) {
            let batch = batch?;
            histogram.extend(batch.scores(score).flatten());
            fine.extend(batch.scores(score).flatten());
        }
        Ok(Spread { champion, games, histogram, fine })
    };
    samples.into_iter().map(spread).collect()
}

impl Spread<'_> {
    /// The share of games for each unit of score, smoothed by a Gaussian kernel of Silverman's
    /// width. Few games, or few different scores, have none.
    pub fn density(&self) -> Option<Vec<[f64; 2]>> {
        let (Histogram { edges, counts }, scores) = (&self.fine, &self.games);
        let (games, step) = (scores.n() as f64, edges[1] - edges[0]);
        if scores.n() < 30 || counts.iter().filter(|&&count| count > 0).count() < 8 {
            return None;
        }
        let width = (0.9 * scores.sd()? * libm::pow(games, -0.2) / step).max(1.0);
        let kernel = |bins: usize| libm::exp(-0.5 * (bins as f64 / width).powi(2));
        let weights: Vec<_> = (0..counts.len()).map(kernel).collect();
        let total = games * step * width * std::f64::consts::TAU.sqrt();
        let height = |bin: usize| {
            let near =
                counts.iter().enumerate().map(|(at, &n)| n as f64 * weights[at.abs_diff(bin)]);
            [edges[bin] + step / 2.0, near.sum::<f64>() / total]
        };
        Some((0..counts.len()).map(height).collect())
    }
}
