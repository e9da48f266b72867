//! From `games.parquet`: how the finalists' games are spread.

use uphill_analysis::{Finalist, Histogram, SampleStats};
use uphill_game::Kind;
use uphill_tables::{Error, Field, Table};

use crate::chart::span;
use crate::subject::{MOST_SHOWN, Subject};

const MOST_BINS: usize = 48;
/// Densities are smoothed from this many bins, at most.
const FINE_BINS: usize = 400;
/// Percentiles are of a finalist's first games, and of at most this many.
pub const MOST_RANKED: u64 = 100_000;

/// The 10th, 25th, 50th, 75th and 90th.
pub type Percentiles = [f64; 5];

pub struct Distribution<'a> {
    pub champion: &'a Finalist,
    /// Game by game, also where the summary takes a mean for each instance.
    pub games: SampleStats,
    pub histogram: Histogram,
    fine: Histogram,
}

/// Nothing for a yes-or-no outcome, whose rate says all that there is to say.
pub fn read<'a>(subject: &Subject<'a>) -> Result<Vec<Distribution<'a>>, Error> {
    let layout = subject.tables.layout();
    let champions =
        subject.summary.champions.iter().take(MOST_SHOWN).filter(|it| !it.scores.is_rate());
    let score = Field::Outcome(layout.objective.outcome);
    let mut cursor = subject.tables.cursor(Table::Games, &[score]);

    let mut samples = Vec::new();
    for champion in champions {
        let mut games = SampleStats::default();
        for batch in cursor.read(champion.rows.clone()) {
            games.add_all(&batch?.scores(score).flatten().collect::<Vec<_>>());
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
        Ok(Distribution { champion, games, histogram, fine })
    };
    samples.into_iter().map(spread).collect()
}

/// Each finalist's percentiles of one outcome, unless none of its games has that outcome.
pub fn percentiles(
    subject: &Subject,
    outcome: usize,
    finalists: &[&Finalist],
) -> Result<Vec<Option<Percentiles>>, Error> {
    let field = Field::Outcome(outcome);
    let mut cursor = subject.tables.cursor(Table::Games, &[field]);
    let of = |Finalist { rows, .. }: &Finalist| {
        let mut values = Vec::new();
        for batch in cursor.read(rows.start..rows.end.min(rows.start + MOST_RANKED)) {
            values.extend(batch?.scores(field).flatten());
        }
        Ok(percentiles_of(values))
    };
    finalists.iter().copied().map(of).collect()
}

/// Between two values they are interpolated, as R and NumPy do by default.
fn percentiles_of(mut values: Vec<f64>) -> Option<Percentiles> {
    let last = values.len().checked_sub(1)?;
    values.sort_unstable_by(f64::total_cmp);
    Some([10, 25, 50, 75, 90].map(|percent| {
        let rank = last * percent;
        let (below, above) = (values[rank / 100], values[rank.div_ceil(100)]);
        below + (above / 100.0 - below / 100.0) * (rank % 100) as f64
    }))
}

impl Distribution<'_> {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_lie_between_the_ranked_values() {
        assert_eq!(
            percentiles_of(vec![300.0, 0.0, 100.0]),
            Some([20.0, 50.0, 100.0, 200.0, 260.0])
        );
        assert_eq!(percentiles_of(vec![0.3]), Some([0.3; 5]));
        assert_eq!(percentiles_of(Vec::new()), None);
    }
}
