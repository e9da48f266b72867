//! From `evaluations.parquet`: the progress of the searches, and a sample of what they tried.

use uphill_game::{Direction, Value};
use uphill_tables::{Error, Field, Table};

use crate::subject::Subject;

/// Of one method in one arm, only as many searches are read as have about this many rows...
const ENOUGH_ROWS: u64 = 100_000;
/// ...but no fewer than this.
const FEWEST_SEARCHES: u64 = 20;

/// The most evaluations in an arm's sample, and the most values of settings.
const MOST_SAMPLED: usize = 20_000;
const MOST_VALUES: usize = 300_000;

/// The parts of a sample, whose differences show how far a fit can be trusted.
pub const FOLDS: usize = 10;

/// A curve has between this many steps and twice as many, once it is that long.
const STEPS: usize = 64;

/// The best of many single games is only luck. So a best is kept for evaluations of at least each
/// of these sizes, and the largest size that every search reached is shown.
const SIZES: [u64; 4] = [8, 4, 2, 1];

pub struct ArmEvaluations {
    /// For each method.
    pub curves: Vec<ProgressCurve>,
    pub sample: Vec<Evaluation>,
}

/// One evaluation.
pub struct Evaluation {
    pub settings: Vec<Option<Value>>,
    pub score: f64,
    pub games: f64,
    /// Which part of the sample it is in. The parts share no game.
    pub fold: usize,
}

/// Some searches of one method, summed by the games that each had spent.
pub struct ProgressCurve {
    pub searches: u64,
    /// Step i ends when `stride` × (i + 1) games are spent.
    stride: u64,
    steps: Vec<Step>,
    longest: u64,
}

#[derive(Clone, Copy, Default)]
struct Step {
    /// For each size, how many searches had their first such score in it...
    begun: [u64; SIZES.len()],
    /// ...and what it added to the sum of their best scores.
    rise: [f64; SIZES.len()],
    games: f64,
    /// The sum of those games' scores.
    total: f64,
}

/// Where one search stands.
struct SearchState {
    start: i64,
    spent: u64,
    best: [Option<f64>; SIZES.len()],
}

pub fn read(subject: &Subject) -> Result<Vec<ArmEvaluations>, Error> {
    let settings: Vec<_> = (0..subject.tables.layout().tuned.len()).map(Field::Setting).collect();
    let fields = [&[Field::Start, Field::Games, Field::Score], &settings[..]].concat();
    let mut cursor = subject.tables.cursor(Table::Evaluations, &fields);
    let rows_of = subject.rows_in(Table::Evaluations)?;
    let quota =
        MOST_SAMPLED.min(MOST_VALUES / settings.len().max(1)) / subject.methods.len().max(1);

    let read_arm = |arm| {
        let (mut curves, mut sample) = (Vec::new(), Vec::new());
        for searches in subject.searches(arm) {
            let rows = rows_of(searches);
            let each = (rows.end - rows.start).div_ceil(searches.starts).max(1);
            let wanted = (ENOUGH_ROWS / each).max(FEWEST_SEARCHES).min(searches.starts);
            let stride = (wanted * each).div_ceil(quota.max(1) as u64);
            let mut curve = ProgressCurve { searches: 0, stride: 1, steps: Vec::new(), longest: 0 };
            let (mut state, mut seen) = (SearchState::new(-1), 0u64);
            'rows: for batch in cursor.read(rows) {
                let batch = batch?;
                let (games, scores) = (batch.ints(Field::Games), batch.reals(Field::Score));
                for (row, &start) in batch.ints(Field::Start).iter().enumerate() {
                    if start != state.start {
                        if curve.searches == wanted {
                            break 'rows;
                        }
                        curve.searches += 1;
                        state = SearchState::new(start);
                    }
                    let (games, score) = (games[row] as u64, scores[row]);
                    curve.add(&mut state, games, score, subject.direction());
                    if seen.is_multiple_of(stride) {
                        let settings = settings.iter().map(|&it| batch.value(it, row)).collect();
                        // Whole searches go to one fold if they can, as each keeps to its own part
                        // of the ranges.
                        let turn =
                            if wanted < FEWEST_SEARCHES { seen / stride } else { curve.searches };
                        sample.push(Evaluation {
                            settings,
                            score,
                            games: games as f64,
                            fold: turn as usize % FOLDS,
                        });
                    }
                    seen += 1;
                }
            }
            curves.push(curve);
        }
        Ok(ArmEvaluations { curves, sample })
    };
    subject.shown().iter().copied().map(read_arm).collect()
}

impl SearchState {
    fn new(start: i64) -> Self {
        Self { start, spent: 0, best: Default::default() }
    }
}

impl ProgressCurve {
    fn add(&mut self, search: &mut SearchState, games: u64, score: f64, direction: Direction) {
        search.spent += games;
        self.longest = self.longest.max(search.spent);
        while search.spent > self.stride * 2 * STEPS as u64 {
            self.stride *= 2;
            self.steps = self.steps.chunks(2).map(Step::sum).collect();
        }
        let place = (search.spent.saturating_sub(1) / self.stride) as usize;
        self.steps.resize(self.steps.len().max(place + 1), Step::default());
        let step = &mut self.steps[place];
        step.games += games as f64;
        step.total += games as f64 * score;
        for (size, best) in search.best.iter_mut().enumerate() {
            if games >= SIZES[size] && best.is_none_or(|best| direction.beats(score, best)) {
                step.begun[size] += u64::from(best.is_none());
                step.rise[size] += score - best.replace(score).unwrap_or(0.0);
            }
        }
    }

    /// Games spent, and the mean best score by then. A search that has stopped keeps its best.
    pub fn best_so_far(&self) -> Vec<[f64; 2]> {
        let line = |size: usize| {
            let (mut begun, mut sum, mut points) = (0, 0.0, Vec::new());
            for (step, number) in self.steps.iter().zip(1..) {
                (begun, sum) = (begun + step.begun[size], sum + step.rise[size]);
                if begun == self.searches && step.games > 0.0 {
                    points.push([
                        (number * self.stride).min(self.longest) as f64,
                        sum / begun as f64,
                    ]);
                }
            }
            points
        };
        (0..SIZES.len()).map(line).find(|points| points.len() > 1).unwrap_or_default()
    }

    /// Games spent, and the mean score of the games about then, while a tenth of the searches last.
    pub fn mean_played(&self) -> Vec<[f64; 2]> {
        let pooled = self.steps.len().div_ceil(16).max(1);
        let pools: Vec<_> = self.steps.chunks(pooled).map(Step::sum).collect();
        let enough = pools.iter().map(|pool| pool.games).fold(0.0, f64::max) / 10.0;
        let point = |(pool, number): (&Step, u64)| {
            let spent = (number * pooled as u64 * self.stride).min(self.longest);
            if pool.games > enough { Some([spent as f64, pool.total / pool.games]) } else { None }
        };
        pools.iter().zip(1..).filter_map(point).collect()
    }
}

impl Step {
    fn sum(steps: &[Self]) -> Self {
        steps.iter().fold(Self::default(), |a, b| Self {
            begun: std::array::from_fn(|size| a.begun[size] + b.begun[size]),
            rise: std::array::from_fn(|size| a.rise[size] + b.rise[size]),
            games: a.games + b.games,
            total: a.total + b.total,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_curve_is_the_mean_of_each_searchs_best() {
        let mut curve = ProgressCurve { searches: 2, stride: 1, steps: Vec::new(), longest: 0 };
        for scores in [&[9.0, 5.0, 7.0, 1.0][..], &[3.0, 4.0]] {
            let mut search = SearchState::new(0);
            scores.iter().for_each(|&it| curve.add(&mut search, 100, it, Direction::Minimize));
        }
        assert_eq!(curve.best_so_far(), [[100.0, 6.0], [200.0, 4.0], [300.0, 4.0], [400.0, 2.0]]);
        assert_eq!(
            Vec::from_iter(curve.mean_played().iter().map(|it| it[1])),
            [6.0, 4.5, 7.0, 1.0]
        );
    }

    #[test]
    fn a_lucky_single_game_is_not_the_best_so_far() {
        let mut curve = ProgressCurve { searches: 1, stride: 1, steps: Vec::new(), longest: 0 };
        let mut search = SearchState::new(0);
        for (games, score) in [(1, 99.0), (5, 7.0), (1, 98.0), (6, 8.0)] {
            curve.add(&mut search, games, score, Direction::Maximize);
        }
        assert_eq!(curve.best_so_far(), [[6.0, 7.0], [7.0, 7.0], [13.0, 8.0]]);
    }
}
