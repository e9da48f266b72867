//! Reduces `games.parquet`: each pick's scores and their intervals, and the comparisons of picks.

mod extremes;
mod infer;
mod read;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::Serialize;
use uphill_game::Value;
use uphill_study::Study;
use uphill_tables::{Error, Field, Pick, Table, Tables};

pub use self::extremes::{Extreme, GAP};
use self::infer::OutcomeSamples;
use self::read::OutcomeReader;
use crate::stats::{ALPHA, Comparison, Estimate, SampleStats, Untestable};
use crate::{Arm, Assignment};

/// Where a stand-in flatters, settings that fail in more than this share of games are failing.
const MOST_FAILED: f64 = 0.05;

/// Some settings that played the final, and how they did.
#[derive(Clone, Debug, Serialize)]
pub struct Finalist {
    /// The arm that it played in.
    pub arm: Arm,
    /// Why it played the final.
    pub pick: Pick,
    /// The method that found the settings. A baseline has none, and nor has a study that tunes
    /// nothing.
    pub method: Option<String>,
    /// The tuned settings. One that does not apply is [`Value::Absent`].
    pub settings: Assignment,
    /// The outcome that the study tunes, over the final games or the means of their instances.
    #[serde(rename = "final")]
    pub scores: Estimate,
    /// How many of its final games failed.
    pub failed: u64,
    /// The rare, extreme scores that the search met and its final games did not.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missed: Vec<Extreme>,
    /// The further outcomes that the study compares, by name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub outcomes: BTreeMap<String, Estimate>,
    /// Its rows in `games.parquet`.
    #[serde(skip)]
    pub rows: Range<u64>,
    /// The tuned outcome game by game, also where `scores` has a mean for each instance.
    #[serde(skip)]
    pub(crate) by_game: SampleStats,
    #[serde(skip)]
    pub(crate) is_by_instance: bool,
    /// Whether so many of its scores are made up that its mean is no measurement.
    #[serde(skip)]
    pub(crate) is_failing: bool,
    #[serde(skip)]
    is_contender: bool,
}

impl Finalist {
    /// How many final games it played.
    pub fn games(&self) -> u64 {
        self.rows.end - self.rows.start
    }

    /// Whether it could be the answer. A top score plays only to show how lucky it was.
    pub(crate) fn is_contender(&self) -> bool {
        self.is_contender
    }
}

/// A study's final.
pub(crate) struct Final<'a> {
    tables: &'a Tables,
    pub finalists: Vec<Finalist>,
    /// For each outcome that is compared, the tuned one first.
    outcomes: Vec<OutcomeSamples>,
    /// Whether a stand-in was better than the usual real score, here or in any phase.
    pub flattering_stand_ins: bool,
}

/// A comparison of two finalists, and how many values of each it rests on.
pub(crate) type Compared = ([u64; 2], Result<Comparison, Untestable>);

impl<'a> Final<'a> {
    pub fn read(tables: &'a Tables, study: &Study) -> Result<Self, Error> {
        let (layout, mut finalists) = (tables.layout(), picks(tables)?);
        let (real_scores, flatters) = read::count_failures(tables, &mut finalists)?;
        let flattering_stand_ins = flatters || layout.flattering_stand_ins;
        mark_contenders(&mut finalists, flattering_stand_ins);
        let mut outcomes = Vec::new();
        for outcome in layout.final_outcomes() {
            outcomes.push(OutcomeSamples::read(tables, outcome, &finalists, real_scores)?);
        }
        for (finalist, sample) in finalists.iter_mut().zip(&outcomes[0].samples) {
            finalist.scores.sample = *sample.values();
            finalist.by_game = sample.games;
            finalist.is_by_instance = sample.instances.is_some();
        }
        if !outcomes[0].is_points {
            extremes::find(tables, study, &mut finalists, flattering_stand_ins)?;
        }

        // The answer is whichever contender did best, so their intervals must hold all at once.
        let contenders = finalists.iter().filter(|it| it.is_contender());
        let distinct: BTreeSet<_> = contenders.map(|it| (&it.arm, &it.settings)).collect();
        let alpha = ALPHA / distinct.len().max(1) as f64;
        for (place, finalist) in finalists.iter_mut().enumerate() {
            finalist.scores = outcomes[0].estimate(place, finalist, alpha);
            for further in &outcomes[1..] {
                let estimate = further.estimate(place, finalist, alpha);
                finalist.outcomes.insert(layout.outcomes[further.outcome].name.clone(), estimate);
            }
        }
        Ok(Self { tables, finalists, outcomes, flattering_stand_ins })
    }

    /// Whether the seed was ever seen to change a score.
    pub fn varies(&self) -> bool {
        self.outcomes[0].seed_matters
    }

    /// For each outcome, its name and the comparison of each pair. A pair is two places among the
    /// finalists.
    pub fn compare(&self, pairs: &[[usize; 2]]) -> Result<Vec<(&'a str, Vec<Compared>)>, Error> {
        let mut all = Vec::new();
        for samples in &self.outcomes {
            let reader = OutcomeReader::new(self.tables, samples.outcome, samples.real_scores);
            let differences = reader.differences(&self.finalists, pairs)?;
            let compare =
                |(&pair, differences)| samples.compare(&self.finalists, pair, differences);
            let name = &*self.tables.layout().outcomes[samples.outcome].name;
            all.push((name, pairs.iter().zip(&differences).map(compare).collect()));
        }
        Ok(all)
    }
}

/// Failing settings can be the answer only if all are, and only with some real scores.
fn mark_contenders(finalists: &mut [Finalist], are_stand_ins_flattering: bool) {
    for it in finalists.iter_mut() {
        let fails_often = it.failed as f64 > MOST_FAILED * it.games() as f64;
        it.is_failing = it.failed == it.games() || are_stand_ins_flattering && fails_often;
    }
    let are_all_failing = finalists.iter().all(|it| it.is_failing || it.pick == Pick::TopScore);
    for it in finalists.iter_mut().filter(|it| it.pick != Pick::TopScore) {
        it.is_contender = !it.is_failing || are_all_failing && it.failed < it.games();
    }
}

/// The finalists in the table's order, with nothing measured yet.
fn picks(tables: &Tables) -> Result<Vec<Finalist>, Error> {
    let layout = tables.layout();
    let (keys, tuned) = (Assignment::names(&layout.compare), Assignment::names(&layout.tuned));
    let fields: Vec<_> = (0..tuned.len()).map(Field::Setting).collect();
    let mut cursor = tables.cursor(Table::Games, &fields);

    let mut finalists = Vec::new();
    for group in tables.groups(Table::Games)? {
        let mut settings = Vec::new();
        for batch in cursor.read(group.rows.start..group.rows.start + 1) {
            let batch = batch?;
            settings.extend(fields.iter().map(|&it| batch.value(it, 0).unwrap_or(Value::Absent)));
        }
        finalists.push(Finalist {
            arm: Assignment::new(&keys, group.arm),
            pick: group.pick.expect("every final game has a pick"),
            method: group.method,
            settings: Assignment::new(&tuned, settings),
            scores: Estimate::default(),
            failed: 0,
            missed: Vec::new(),
            outcomes: BTreeMap::new(),
            rows: group.rows,
            by_game: SampleStats::default(),
            is_by_instance: false,
            is_failing: false,
            is_contender: false,
        });
    }
    Ok(finalists)
}
