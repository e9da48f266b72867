//! The families of tests: which samples each compares, and the correction for their number.

use std::collections::BTreeMap;

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};
use uphill_game::Direction;
use uphill_tables::{Error, Field, Layout, Pick};

use crate::finals::{Final, Finalist};
use crate::stats::{ALPHA, Comparison, TestStatistics, Uncertainty, Untestable, Variance};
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
    /// Do the arms' champions differ? Does a champion beat its arm's baseline? Its top scores? Each
    /// of the three is a family of its own, for each outcome.
    Final,
    /// Does the answer beat the other arms' picks, where one of the two is a baseline?
    Answer,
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
    /// How many tests the family stands for. Those that cannot be made do not count, and those that
    /// it has no room to list do.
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
    /// The sample that is not `finalist`'s, if one of the two is.
    pub(crate) fn rival_of(&self, finalist: &Finalist) -> Option<&Sample> {
        if self.a.is_of(finalist) {
            Some(&self.b)
        } else {
            self.b.is_of(finalist).then_some(&self.a)
        }
    }

    /// The p value times the family's size, and at most 1, if the test could be made.
    pub fn p_bonferroni(&self) -> Option<f64> {
        self.outcome.ok().map(|statistics| (statistics.p * self.family_size as f64).min(1.0))
    }

    /// Whether the difference holds at the 5% level, once corrected.
    pub fn is_clear(&self) -> bool {
        self.p_bonferroni().is_some_and(|p| p < ALPHA)
    }
}

/// Two samples, and their comparison if it can be made.
type Candidate = (Sample, Sample, Result<Comparison, Untestable>);

/// The pairs that answer one question.
struct Pairs<T> {
    listed: Vec<[T; 2]>,
    /// How many the data could have put in the list.
    possible: u64,
}

/// Every test, family by family. `answer` is a place among the finalists.
pub(crate) fn tests(
    layout: &Layout,
    searches: &[Searches],
    finals: &Final,
    answer: Option<usize>,
) -> Result<Vec<Test>, Error> {
    let arms = searches.chunk_by(|a, b| a.arm == b.arm);
    let methods = Pairs::all(arms.flat_map(all_pairs));
    let own_starts = Pairs::all(searches.iter().map(|it| [it, it]));
    let arms = between_arms(searches, layout.objective.direction);

    use Field::{BestHoldout, BestScore, StartHoldout};
    let mut tests =
        between_searches(layout, Family::SearchScore, &methods, [BestScore; 2], search_scores);
    tests.extend(between_searches(
        layout,
        Family::HoldoutScore,
        &methods,
        [BestHoldout; 2],
        results,
    ));
    tests.extend(between_searches(
        layout,
        Family::HoldoutGain,
        &own_starts,
        [BestHoldout, StartHoldout],
        gain,
    ));
    tests.extend(between_searches(layout, Family::Arms, &arms, [BestHoldout; 2], results));
    tests.extend(between_finalists(finals, answer, layout.objective.direction)?);
    Ok(tests)
}

/// Makes the tests of one family, which has `possible` candidates with those that it does not list.
fn corrected(family: Family, candidates: Vec<Candidate>, possible: u64) -> Vec<Test> {
    let made = candidates.iter().filter(|(.., comparison)| comparison.is_ok()).count() as u64;
    let family_size = (possible * made).div_ceil(candidates.len().max(1) as u64);
    let test = |(a, b, comparison): Candidate| {
        let outcome = comparison.map(|it| it.statistics(ALPHA / family_size as f64));
        Test { family, a, b, outcome, family_size }
    };
    candidates.into_iter().map(test).collect()
}

fn between_searches(
    layout: &Layout,
    family: Family,
    pairs: &Pairs<&Searches>,
    [a, b]: [Field; 2],
    compare: fn([&Searches; 2]) -> Result<Comparison, Untestable>,
) -> Vec<Test> {
    let mut candidates = Vec::new();
    for &pair in &pairs.listed {
        let [a, b] =
            [(pair[0], a), (pair[1], b)].map(|(it, field)| Sample::of_searches(layout, it, field));
        candidates.push((a, b, compare(pair)));
    }
    corrected(family, candidates, pairs.possible)
}

fn search_scores([a, b]: [&Searches; 2]) -> Result<Comparison, Untestable> {
    Comparison::welch(&a.best_score, &b.best_score, Variance::default())
}

fn results([a, b]: [&Searches; 2]) -> Result<Comparison, Untestable> {
    if let Some(reason) = a.objection.or(b.objection) {
        return Err(reason);
    }
    let Some((of_a, of_b)) = a.held_out.as_ref().zip(b.held_out.as_ref()) else {
        return Comparison::welch(&a.best_holdout, &b.best_holdout, Variance::default());
    };
    let shared = of_a.best.shared_variance(Some(&of_b.best));
    let difference = a.best_holdout.mean() - b.best_holdout.mean();
    match Comparison::welch(&a.best_holdout, &b.best_holdout, shared) {
        Err(Untestable::NoVariance) if of_a.scores.varies() && difference != 0.0 => {
            Ok(Comparison::Constant { difference, pairs: of_a.best.games })
        }
        comparison => comparison,
    }
}

fn gain([searches, _]: [&Searches; 2]) -> Result<Comparison, Untestable> {
    if let Some(reason) = searches.objection {
        return Err(reason);
    }
    let changes = &searches.holdout_change;
    let uncertainty = searches.variance(changes, |it| &it.change).and_then(Uncertainty::symmetric);
    match Comparison::paired(changes, searches.best_holdout.scale(), uncertainty)? {
        // Searches that are all alike are one search over again.
        Comparison::Constant { .. } => Err(Untestable::NoVariance),
        comparison => Ok(comparison),
    }
}

fn between_arms(searches: &[Searches], direction: Direction) -> Pairs<&Searches> {
    let mut methods = BTreeMap::<_, Vec<_>>::new();
    for group in searches {
        methods.entry(&group.method).or_default().push(group);
    }
    let mut all = Pairs::all([]);
    for arms in methods.values() {
        let pairs = Pairs::of_arms(arms, direction, |it| it.best_holdout.mean());
        all.listed.extend(pairs.listed);
        all.possible += pairs.possible;
    }
    all
}

/// The tests of the outcome that is tuned, and then those of each other.
fn between_finalists(
    finals: &Final,
    answer: Option<usize>,
    direction: Direction,
) -> Result<Vec<Test>, Error> {
    let questions = final_questions(&finals.finalists, answer, direction);
    let pairs: Vec<_> = questions.iter().flat_map(|(_, pairs)| &pairs.listed).copied().collect();
    let mut tests = Vec::new();
    for (column, compared) in finals.compare(&pairs)? {
        let mut candidates = pairs.iter().zip(compared).map(|(pair, (sizes, comparison))| {
            let [a, b] = [0, 1]
                .map(|it| Sample::of_finalist(column, &finals.finalists[pair[it]], sizes[it]));
            (a, b, comparison)
        });
        for (family, pairs) in &questions {
            let candidates = candidates.by_ref().take(pairs.listed.len()).collect();
            tests.extend(corrected(*family, candidates, pairs.possible));
        }
    }
    Ok(tests)
}

/// The final's families, as places among the finalists.
fn final_questions(
    finalists: &[Finalist],
    answer: Option<usize>,
    direction: Direction,
) -> [(Family, Pairs<usize>); 4] {
    let places = |pick| (0..finalists.len()).filter(move |&place| finalists[place].pick == pick);
    let champions: Vec<_> = places(Pick::Champion).collect();
    let champion_of: BTreeMap<_, _> =
        champions.iter().map(|&it| (&finalists[it].arm, it)).collect();
    let against = |pick| {
        Pairs::all(places(pick).filter_map(|it| Some([*champion_of.get(&finalists[it].arm)?, it])))
    };

    // Two arms have four pairs of a champion or a baseline, and one of those is tested above.
    let mut across = Pairs { listed: Vec::new(), possible: 3 * pair_count(champions.len()) };
    if let Some(answer) = answer {
        let own = &finalists[answer];
        for (place, other) in finalists.iter().enumerate() {
            let has_baseline = own.pick == Pick::Baseline || other.pick == Pick::Baseline;
            if has_baseline && other.is_contender() && other.arm != own.arm {
                across.listed.push([answer, place]);
            }
        }
    }
    [
        (Family::Final, Pairs::of_arms(&champions, direction, |it| finalists[it].scores.mean())),
        (Family::Final, against(Pick::Baseline)),
        (Family::Final, against(Pick::TopScore)),
        (Family::Answer, across),
    ]
}

impl<T: Copy> Pairs<T> {
    fn all(pairs: impl IntoIterator<Item = [T; 2]>) -> Self {
        let listed = Vec::from_iter(pairs);
        Self { possible: listed.len() as u64, listed }
    }

    /// Every pair of arms, or among many the best and each other one.
    fn of_arms(arms: &[T], direction: Direction, mean: impl Fn(T) -> f64) -> Self {
        let best =
            (0..arms.len()).min_by(|&a, &b| direction.best_first(mean(arms[a]), mean(arms[b])));
        let listed = match best {
            Some(best) if arms.len() > MOST_ARMS_IN_ALL_PAIRS => {
                (0..arms.len()).filter(|&it| it != best).map(|it| [arms[best], arms[it]]).collect()
            }
            _ => all_pairs(arms).map(|[a, b]| [*a, *b]).collect(),
        };
        Self { listed, possible: pair_count(arms.len()) }
    }
}

fn all_pairs<T>(items: &[T]) -> impl Iterator<Item = [&T; 2]> {
    items.iter().enumerate().flat_map(|(place, a)| items[place + 1..].iter().map(move |b| [a, b]))
}

fn pair_count(items: usize) -> u64 {
    (items * items.saturating_sub(1) / 2) as u64
}

impl Sample {
    /// Whether these are the final games of a champion or a baseline.
    pub(crate) fn is_of(&self, finalist: &Finalist) -> bool {
        self.pick == Some(finalist.pick) && self.arm == finalist.arm
    }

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
        let mut object = serializer.serialize_struct("Test", 15)?;
        object.serialize_field("family", &self.family)?;
        object.serialize_field("a", &self.a)?;
        object.serialize_field("b", &self.b)?;
        object.serialize_field("n_a", &self.a.n)?;
        object.serialize_field("n_b", &self.b.n)?;
        object.serialize_field("test", &statistics.map(|statistics| statistics.kind))?;
        object
            .serialize_field("difference", &statistics.map(|statistics| statistics.difference))?;
        object.serialize_field("ci", &statistics.and_then(|statistics| statistics.ci))?;
        object.serialize_field(
            "effect_size",
            &statistics.and_then(|statistics| statistics.effect_size),
        )?;
        object.serialize_field("t", &statistics.and_then(|statistics| statistics.t))?;
        object.serialize_field("df", &statistics.and_then(|statistics| statistics.df))?;
        object.serialize_field("p", &statistics.map(|statistics| statistics.p))?;
        object.serialize_field("family_size", &self.family_size)?;
        object.serialize_field("p_bonferroni", &self.p_bonferroni())?;
        object.serialize_field("reason", &self.outcome.err().map(|reason| reason.to_string()))?;
        object.end()
    }
}
