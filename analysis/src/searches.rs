//! Reduces `starts.parquet` and `holdout.parquet` to one entry for each arm and method.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Serialize;
use uphill_game::Direction;
use uphill_tables::{Cursor, Error, Field, Layout, Pick, RowBatch, Scope, Table, Tables};

use crate::finals::{Final, GAP};
use crate::holdout::{self, GameEffects, HeldOut};
use crate::stats::{Estimate, Histogram, SampleStats, Untestable, Variance};
use crate::{Arm, Assignment, Finalist};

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
    /// The share whose result did no better than their start on the held-out games.
    pub never_improved: f64,
    /// The score that each saw for its first settings.
    pub start_score: Estimate,
    /// The score that each saw for its result, which is partly luck.
    pub best_score: Estimate,
    /// How much better the best score is than the first: positive when it is, even when minimising.
    pub gain: Estimate,
    /// The score of each one's first settings on held-out games.
    pub start_holdout: Estimate,
    /// The score of each one's result on held-out games, which its selection does not bias.
    pub best_holdout: Estimate,
    /// `best_holdout` minus `start_holdout`, search by search.
    #[serde(skip)]
    pub holdout_change: SampleStats,
    /// How many evaluations each made.
    pub evaluations: Estimate,
    /// How many searches took each number of iterations.
    pub iterations: BTreeMap<i64, u64>,
    /// How the searches are distributed.
    pub histograms: Histograms,
    /// Their held-out games, unless each search had its own.
    #[serde(skip)]
    pub(crate) held_out: Option<HeldOut>,
    /// Why the held-out scores support no claim, if they do not.
    #[serde(skip)]
    pub(crate) objection: Option<Untestable>,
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

pub(crate) fn reduce(tables: &Tables, finals: &Final) -> Result<Vec<Searches>, Error> {
    let layout = tables.layout();
    let (direction, keys) = (layout.objective.direction, Assignment::names(&layout.compare));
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
        searches.measure(&mut cursor, group.rows.clone(), direction)?;
        all.push(searches);
    }
    if layout.has_holdout {
        let mut cursor = tables.cursor(Table::Holdout, &holdout::FIELDS);
        for (searches, group) in all.iter_mut().zip(tables.groups(Table::Holdout)?) {
            searches.held_out = Some(HeldOut::read(&mut cursor, group.rows)?);
        }
    }
    let champions = finals.finalists.iter().filter(|it| it.pick == Pick::Champion);
    let champions: BTreeMap<_, _> = champions.map(|it| (&it.arm, it)).collect();
    // The first release did not note whether the stand-ins in its searches were flattering.
    let are_scores_real =
        !finals.flattering_stand_ins && (layout.has_holdout || layout.failed_games == 0);
    for searches in &mut all {
        searches.objection =
            searches.objection(layout, are_scores_real, champions.get(&searches.arm).copied());
        searches.add_intervals();
    }

    // The bins follow from the ranges, so filling them takes a second pass.
    let blank = Histograms::covering(&all);
    for (searches, group) in all.iter_mut().zip(groups) {
        searches.histograms = blank.clone();
        for batch in cursor.read(group.rows) {
            let (batch, histograms) = (batch?, &mut searches.histograms);
            histograms.best_score.extend(batch.reals(Field::BestScore).iter().copied());
            histograms.evaluations.extend(batch.reals(Field::Evaluations).iter().copied());
            histograms.gain.extend(gains(&batch, direction));
        }
    }
    Ok(all)
}

impl Searches {
    fn measure(
        &mut self,
        cursor: &mut Cursor,
        rows: Range<u64>,
        direction: Direction,
    ) -> Result<(), Error> {
        let mut unimproved = 0;
        for batch in cursor.read(rows) {
            let batch = batch?;
            for (estimate, field) in [
                (&mut self.start_score, Field::StartScore),
                (&mut self.best_score, Field::BestScore),
                (&mut self.start_holdout, Field::StartHoldout),
                (&mut self.best_holdout, Field::BestHoldout),
                (&mut self.evaluations, Field::Evaluations),
            ] {
                estimate.sample.add_all(&batch.reals(field));
            }
            self.gain.sample.add_all(&gains(&batch, direction));
            let changes = differences(&batch, Field::BestHoldout, Field::StartHoldout);
            self.holdout_change.add_all(&changes);
            unimproved += changes.iter().filter(|&&change| !direction.beats(change, 0.0)).count();
            self.games += batch.ints(Field::Games).iter().sum::<i64>() as u64;
            for &iterations in batch.ints(Field::Iterations) {
                *self.iterations.entry(iterations).or_default() += 1;
            }
        }
        self.never_improved = unimproved as f64 / self.starts as f64;
        Ok(())
    }

    fn objection(
        &self,
        layout: &Layout,
        are_scores_real: bool,
        champion: Option<&Finalist>,
    ) -> Option<Untestable> {
        if self.starts < 2 || self.held_out.as_ref().is_some_and(|it| it.best.games < 2) {
            return Some(Untestable::OneValue);
        } else if matches!(layout.scope, Scope::FreshInstances | Scope::TuningInstances) {
            return Some(Untestable::TuningInstances);
        } else if !are_scores_real {
            return Some(Untestable::Failures);
        }
        // Held-out games are few, and the champion's may show what they have missed.
        let (seen, champion) = (&self.held_out.as_ref()?.scores, champion?);
        let (games, missed) = (&champion.by_game, champion.missed.iter().map(|it| it.score));
        let distances =
            missed.chain([games.min(), games.max()]).map(|it| (it - games.mean()).abs());
        let has_missed = distances.fold(0.0, f64::max) > GAP * (seen.max() - seen.min());
        has_missed.then_some(Untestable::MissedExtremes)
    }

    fn add_intervals(&mut self) {
        for estimate in
            [&mut self.start_score, &mut self.best_score, &mut self.gain, &mut self.evaluations]
        {
            *estimate = Estimate::of_means(estimate.sample);
        }
        if self.objection.is_none() {
            let [start, best] = [self.start_holdout.sample, self.best_holdout.sample];
            self.start_holdout =
                Estimate::with_variance(start, self.variance(&start, |it| &it.start));
            self.best_holdout = Estimate::with_variance(best, self.variance(&best, |it| &it.best));
        }
    }

    /// That of the mean of some held-out `scores`, from the searches and from their games.
    pub(crate) fn variance(
        &self,
        scores: &SampleStats,
        effects: fn(&HeldOut) -> &GameEffects,
    ) -> Option<Variance> {
        let shared = self.held_out.as_ref().map(|it| effects(it).shared_variance(None));
        Some(Variance::of_mean(scores)?.plus(shared.unwrap_or_default()))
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
            best_score: blank(|searches| &searches.best_score.sample, 0.0),
            gain: blank(|searches| &searches.gain.sample, 0.0),
            evaluations: blank(|searches| &searches.evaluations.sample, 1.0),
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
