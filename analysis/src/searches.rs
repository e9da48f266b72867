//! Reduces `starts.parquet` to one entry for each arm and method.

use std::collections::BTreeMap;

use serde::Serialize;
use uphill_game::Direction;
use uphill_tables::{Error, Field, RowBatch, Table, Tables};

use crate::stats::{Histogram, SampleStats};
use crate::{Arm, Assignment};

/// All the searches of one method in one arm.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Searches {
    /// The arm that they searched in.
    pub arm: Arm,
    /// The method's name.
    pub method: String,
    /// How many searches there were. Each statistic below has one value from each.
    pub starts: u64,
    /// Their games in all, without the held-out ones.
    pub games: u64,
    /// The share whose best score is no better than their first.
    pub never_improved: f64,
    /// The score that each saw for its first settings.
    pub start_score: SampleStats,
    /// The score that each saw for its result, which is partly luck.
    pub best_score: SampleStats,
    /// How much better the best score is than the first: positive when it is, even when minimising.
    pub gain: SampleStats,
    /// The score of each one's first settings on held-out games.
    pub start_holdout: SampleStats,
    /// The score of each one's result on held-out games, which its selection does not bias.
    pub best_holdout: SampleStats,
    /// `best_holdout` minus `start_holdout`, search by search.
    #[serde(skip)]
    pub holdout_change: SampleStats,
    /// How many evaluations each made.
    pub evaluations: SampleStats,
    /// How many searches took each number of iterations.
    pub iterations: BTreeMap<i64, u64>,
    /// How the searches are distributed.
    pub histograms: Histograms,
}

/// Counts of searches. Each has the same bins throughout a study, so that arms and methods can be
/// compared by eye.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Histograms {
    /// By [`Searches::best_score`].
    pub best_score: Histogram,
    /// By [`Searches::gain`].
    pub gain: Histogram,
    /// By [`Searches::evaluations`].
    pub evaluations: Histogram,
}

const FIELDS: [Field; 7] = [
    Field::Iterations,
    Field::Evaluations,
    Field::Games,
    Field::StartScore,
    Field::BestScore,
    Field::StartHoldout,
    Field::BestHoldout,
];

pub(crate) fn reduce(tables: &Tables) -> Result<Vec<Searches>, Error> {
    let direction = tables.layout().objective.direction;
    let keys = Assignment::names(&tables.layout().compare);
    let groups = tables.groups(Table::Starts)?;
    let mut cursor = tables.cursor(Table::Starts, &FIELDS);

    let mut all = Vec::with_capacity(groups.len());
    for group in &groups {
        let mut searches = Searches {
            arm: Assignment::new(&keys, group.arm.iter().cloned()),
            method: group.method.clone().unwrap_or_default(),
            starts: group.rows.end - group.rows.start,
            ..Searches::default()
        };
        for batch in cursor.read(group.rows.clone()) {
            searches.measure(&batch?, direction);
        }
        all.push(searches);
    }

    // The bins follow from the ranges, so filling them takes a second pass.
    let blank = Histograms::covering(&all);
    for (searches, group) in all.iter_mut().zip(groups) {
        searches.histograms = blank.clone();
        let mut unimproved = 0;
        for batch in cursor.read(group.rows) {
            let batch = batch?;
            let gains = gains(&batch, direction);
            unimproved += gains.iter().filter(|&&gain| gain <= 0.0).count();
            let histograms = &mut searches.histograms;
            histograms.best_score.extend(batch.reals(Field::BestScore).iter().copied());
            histograms.evaluations.extend(batch.reals(Field::Evaluations).iter().copied());
            histograms.gain.extend(gains);
        }
        searches.never_improved = unimproved as f64 / searches.starts as f64;
    }
    Ok(all)
}

impl Searches {
    fn measure(&mut self, batch: &RowBatch, direction: Direction) {
        for (stats, field) in [
            (&mut self.start_score, Field::StartScore),
            (&mut self.best_score, Field::BestScore),
            (&mut self.start_holdout, Field::StartHoldout),
            (&mut self.best_holdout, Field::BestHoldout),
            (&mut self.evaluations, Field::Evaluations),
        ] {
            stats.add_all(&batch.reals(field));
        }
        self.gain.add_all(&gains(batch, direction));
        self.holdout_change.add_all(&differences(batch, Field::BestHoldout, Field::StartHoldout));
        self.games += batch.ints(Field::Games).iter().sum::<i64>() as u64;
        for &iterations in batch.ints(Field::Iterations) {
            *self.iterations.entry(iterations).or_default() += 1;
        }
    }
}

impl Histograms {
    fn covering(all: &[Searches]) -> Self {
        let blank = |sample: fn(&Searches) -> &SampleStats, finest| {
            let ends = all.iter().map(sample).flat_map(|sample| [sample.min(), sample.max()]);
            let range = SampleStats::of(&ends.collect::<Vec<_>>());
            Histogram::covering(range.min(), range.max(), finest)
        };
        Self {
            best_score: blank(|searches| &searches.best_score, 0.0),
            gain: blank(|searches| &searches.gain, 0.0),
            evaluations: blank(|searches| &searches.evaluations, 1.0),
        }
    }
}

fn gains(batch: &RowBatch, direction: Direction) -> Vec<f64> {
    match direction {
        Direction::Maximize => differences(batch, Field::BestScore, Field::StartScore),
        Direction::Minimize => differences(batch, Field::StartScore, Field::BestScore),
    }
}

fn differences(batch: &RowBatch, a: Field, b: Field) -> Vec<f64> {
    batch.reals(a).iter().zip(batch.reals(b).iter()).map(|(a, b)| a - b).collect()
}
