//! The five families of tests: which samples each compares, and the correction for their number.

use std::collections::BTreeMap;

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};
use uphill_game::Direction;
use uphill_tables::{Error, Field, Layout, Pick, Tables};

use crate::finals::{self, Finalist};
use crate::stats::{ALPHA, SampleStats, TestStatistics, Untestable, mcnemar, paired, welch};
use crate::{Arm, Searches};

/// With more arms than this, each is compared with the best alone.
const MOST_ARMS_IN_ALL_PAIRS: usize = 20;

/// The question that a [`Test`] asks. P values are corrected within each family.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Family {
    /// In each arm, do two methods reach different search scores?
    SearchScore,
    /// In each arm, do their results differ on fresh games?
    HoldoutScore,
    /// For each arm and method, is the result better than its start?
    HoldoutGain,
    /// For each method, do its results in two arms differ on fresh games?
    Arms,
    /// Do the arms' champions differ? Does a champion beat its arm's baseline and top scores?
    Final,
}

/// A comparison of two samples.
#[derive(Clone, Debug)]
pub struct Test {
    /// The question that it asks.
    pub family: Family,
    /// The first sample. A difference is always `a` minus `b`.
    pub a: Sample,
    /// The second sample.
    pub b: Sample,
    /// What the test found, or why it could not be made.
    pub outcome: Result<TestStatistics, Untestable>,
    /// How many comparisons the family stands for, which can be more than it lists.
    pub family_size: u64,
}

/// Some rows of a table, and the column that was tested.
#[derive(Clone, Debug, Serialize)]
pub struct Sample {
    /// The rows' arm.
    pub arm: Arm,
    /// The method of the searches, or the one that found a finalist's settings.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    /// Which finalist it is, if the rows are final games.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pick: Option<Pick>,
    /// The column's name, such as `best_holdout` or that of an outcome.
    pub column: String,
    /// How many values were tested: searches, or the games or instances that both finalists have.
    #[serde(skip)]
    pub n: u64,
}

impl Test {
    /// The p value times the family's size, and at most 1, if the test could be made.
    pub fn p_bonferroni(&self) -> Option<f64> {
        self.outcome.ok().map(|statistics| (statistics.p * self.family_size as f64).min(1.0))
    }

    /// Whether the difference holds at the 5% level, once corrected.
    pub fn is_clear(&self) -> bool {
        self.p_bonferroni().is_some_and(|p| p < ALPHA)
    }
}

/// Every test, family by family.
pub(crate) fn tests(
    tables: &Tables,
    searches: &[Searches],
    finalists: &[Finalist],
) -> Result<Vec<Test>, Error> {
    let layout = tables.layout();
    let mut tests = between_methods(layout, searches, Family::SearchScore, BEST_SCORE);
    tests.extend(between_methods(layout, searches, Family::HoldoutScore, BEST_HOLDOUT));
    tests.extend(against_starts(layout, searches));
    tests.extend(between_arms(layout, searches));
    tests.extend(between_finalists(tables, finalists)?);
    Ok(tests)
}

/// A column of `starts.parquet`, and where its stats are kept.
#[derive(Clone, Copy)]
struct Measure(Field, fn(&Searches) -> &SampleStats);

const BEST_SCORE: Measure = Measure(Field::BestScore, |searches| &searches.best_score);
const BEST_HOLDOUT: Measure = Measure(Field::BestHoldout, |searches| &searches.best_holdout);

fn between_methods(
    layout: &Layout,
    searches: &[Searches],
    family: Family,
    measure: Measure,
) -> Vec<Test> {
    let arms = searches.chunk_by(|a, b| a.arm == b.arm);
    let pairs: Vec<_> = arms.flat_map(all_pairs).collect();
    let size = pairs.len() as u64;
    pairs.into_iter().map(|pair| independent(layout, family, size, measure, pair)).collect()
}

fn against_starts(layout: &Layout, searches: &[Searches]) -> impl Iterator<Item = Test> {
    searches.iter().map(|group| Test {
        family: Family::HoldoutGain,
        a: Sample::of_searches(layout, group, Field::BestHoldout),
        b: Sample::of_searches(layout, group, Field::StartHoldout),
        outcome: paired(&group.holdout_change),
        family_size: searches.len() as u64,
    })
}

fn between_arms(layout: &Layout, searches: &[Searches]) -> Vec<Test> {
    let mut methods = BTreeMap::<_, Vec<_>>::new();
    for group in searches {
        methods.entry(&group.method).or_default().push(group);
    }
    let size = methods.values().map(|arms| pair_count(arms.len())).sum();
    let direction = layout.objective.direction;
    let pairs = methods.values().flat_map(|arms| arm_pairs(arms, direction, BEST_HOLDOUT.1));
    pairs.map(|pair| independent(layout, Family::Arms, size, BEST_HOLDOUT, pair)).collect()
}

fn between_finalists(tables: &Tables, finalists: &[Finalist]) -> Result<Vec<Test>, Error> {
    let layout = tables.layout();
    let is_champion = |finalist: &&Finalist| finalist.pick == Pick::Champion;
    let champions: Vec<_> = finalists.iter().filter(is_champion).collect();
    let mut pairs = arm_pairs(&champions, layout.objective.direction, |champion| &champion.scores);
    let mut family_size = pair_count(champions.len());
    for rival in [Pick::Baseline, Pick::TopScore] {
        for arm in finalists.chunk_by(|a, b| a.arm == b.arm) {
            let Some(champion) = arm.iter().find(is_champion) else { continue };
            for pick in arm.iter().filter(|finalist| finalist.pick == rival) {
                pairs.push([champion, pick]);
                family_size += 1;
            }
        }
    }

    // The outcome that is tuned comes first, and the others make the family larger.
    let mut tests = Vec::new();
    family_size *= 1 + layout.compared.len() as u64;
    for &outcome in [layout.objective.outcome].iter().chain(&layout.compared) {
        let column = &layout.outcomes[outcome].name;
        for (pair, differences) in pairs.iter().zip(finals::differences(tables, outcome, &pairs)?) {
            let [a, b] = pair.map(|it| Sample::of_finalist(column, it, differences.n()));
            let is_rate = pair[0].outcomes.get(column).unwrap_or(&pair[0].scores).is_rate();
            let outcome = if is_rate { mcnemar(&differences) } else { paired(&differences) };
            tests.push(Test { family: Family::Final, a, b, outcome, family_size });
        }
    }
    Ok(tests)
}

fn independent(
    layout: &Layout,
    family: Family,
    family_size: u64,
    Measure(field, stats): Measure,
    pair: [&Searches; 2],
) -> Test {
    let [a, b] = pair.map(|searches| Sample::of_searches(layout, searches, field));
    Test { family, a, b, outcome: welch(stats(pair[0]), stats(pair[1])), family_size }
}

/// Every pair of arms, or among many the best and each other one.
fn arm_pairs<'a, T>(
    arms: &[&'a T],
    direction: Direction,
    scores: fn(&T) -> &SampleStats,
) -> Vec<[&'a T; 2]> {
    let best = arms.iter().min_by(|a, b| direction.best_first(scores(a).mean(), scores(b).mean()));
    match best {
        Some(&best) if arms.len() > MOST_ARMS_IN_ALL_PAIRS => {
            arms.iter().filter(|&&arm| !std::ptr::eq(arm, best)).map(|&arm| [best, arm]).collect()
        }
        _ => all_pairs(arms).map(|[a, b]| [*a, *b]).collect(),
    }
}

fn all_pairs<T>(items: &[T]) -> impl Iterator<Item = [&T; 2]> {
    items.iter().enumerate().flat_map(|(place, a)| items[place + 1..].iter().map(move |b| [a, b]))
}

fn pair_count(items: usize) -> u64 {
    (items * items.saturating_sub(1) / 2) as u64
}

impl Sample {
    fn of_searches(layout: &Layout, searches: &Searches, field: Field) -> Self {
        Self {
            arm: searches.arm.clone(),
            method: Some(searches.method.clone()),
            pick: None,
            column: field.name(layout).into_owned(),
            n: searches.starts,
        }
    }

    fn of_finalist(column: &str, finalist: &Finalist, n: u64) -> Self {
        Self {
            arm: finalist.arm.clone(),
            method: finalist.method.clone(),
            pick: Some(finalist.pick),
            column: column.to_owned(),
            n,
        }
    }
}

/// Flat, and with the same keys whether or not the test could be made, to suit a dataframe.
impl Serialize for Test {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let statistics = self.outcome.ok();
        let mut object = serializer.serialize_struct("Test", 14)?;
        object.serialize_field("family", &self.family)?;
        object.serialize_field("a", &self.a)?;
        object.serialize_field("b", &self.b)?;
        object.serialize_field("n_a", &self.a.n)?;
        object.serialize_field("n_b", &self.b.n)?;
        object
            .serialize_field("difference", &statistics.map(|statistics| statistics.difference))?;
        object.serialize_field("ci", &statistics.map(|statistics| statistics.ci))?;
        object
            .serialize_field("effect_size", &statistics.map(|statistics| statistics.effect_size))?;
        object.serialize_field("t", &statistics.and_then(|statistics| statistics.t))?;
        object.serialize_field("df", &statistics.and_then(|statistics| statistics.df))?;
        object.serialize_field("p", &statistics.map(|statistics| statistics.p))?;
        object.serialize_field("family_size", &self.family_size)?;
        object.serialize_field("p_bonferroni", &self.p_bonferroni())?;
        object.serialize_field("reason", &self.outcome.err().map(|reason| reason.to_string()))?;
        object.end()
    }
}
