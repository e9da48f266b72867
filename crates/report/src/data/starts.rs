//! From `starts.parquet`: the first searches one by one, their iterations, and the best results.

use uphill_analysis::{Histogram, Searches};
use uphill_game::Value;
use uphill_tables::{Error, Field, Table};

use crate::chart::span;
use crate::subject::Subject;

/// The dots in one figure. Searches are independent, so the first few are a fair sample.
const MOST_DOTS: usize = 12_000;
const MOST_DOTS_IN_A_SERIES: usize = 2_000;

/// The best results are a twentieth of an arm's, within these limits.
const TOP_RESULTS: [u64; 2] = [10, 50];

pub struct ArmStarts<'a> {
    pub series: Vec<Series<'a>>,
    /// By held-out score, the best first.
    pub top: Vec<TopResult<'a>>,
}

/// One method's searches.
pub struct Series<'a> {
    pub searches: &'a Searches,
    pub first: Vec<SearchScores>,
    pub iterations: Histogram,
}

pub struct SearchScores {
    pub best: f64,
    pub gain: f64,
    pub holdout: f64,
}

pub struct TopResult<'a> {
    pub method: &'a str,
    holdout: f64,
    /// The settings that were asked for, in that order.
    pub settings: Vec<Option<Value>>,
}

pub fn read<'a>(subject: &Subject<'a>, settings: &[usize]) -> Result<Vec<ArmStarts<'a>>, Error> {
    use Field::{BestHoldout, BestScore, Iterations, StartScore};
    let shown = || subject.shown().iter().flat_map(|arm| subject.searches(arm));
    let dots = (MOST_DOTS / shown().count().max(1)).min(MOST_DOTS_IN_A_SERIES);
    let iterating = shown().filter(|searches| searches.iterations.len() > 1);
    let [fewest, most] = span(iterating.flat_map(|it| it.iterations.keys().map(|&n| n as f64)));
    let blank = |searches| Series {
        searches,
        first: Vec::new(),
        iterations: Histogram::covering_in(24, fewest, most, 1.0),
    };

    let results: Vec<_> = settings.iter().copied().map(Field::BestSetting).collect();
    let measures = [StartScore, BestScore, BestHoldout, Iterations];
    let mut cursor = subject.tables.cursor(Table::Starts, &[&measures[..], &results].concat());
    let (rows_of, direction) = (subject.rows_in(Table::Starts)?, subject.direction());
    let read_arm = |arm| {
        let all = subject.searches(arm);
        let starts: u64 = all.iter().map(|searches| searches.starts).sum();
        let room = (starts / 20).clamp(TOP_RESULTS[0], TOP_RESULTS[1]) as usize;
        let mut arm = ArmStarts { series: all.iter().map(blank).collect(), top: Vec::new() };
        for series in &mut arm.series {
            for batch in cursor.read(rows_of(series.searches)) {
                let batch = batch?;
                let [start, best, holdout, iterations] = measures.map(|field| batch.reals(field));
                for row in 0..best.len() {
                    let (best, holdout) = (best[row], holdout[row]);
                    let gain = direction.merit(best - start[row]);
                    if series.first.len() < dots {
                        series.first.push(SearchScores { best, gain, holdout });
                    }
                    if arm
                        .top
                        .get(room - 1)
                        .is_none_or(|last| direction.beats(holdout, last.holdout))
                    {
                        let place =
                            arm.top.partition_point(|it| !direction.beats(holdout, it.holdout));
                        let settings = results.iter().map(|&it| batch.value(it, row)).collect();
                        let method = &series.searches.method;
                        arm.top.insert(place, TopResult { method, holdout, settings });
                        arm.top.truncate(room);
                    }
                }
                series.iterations.extend(iterations.iter().copied());
            }
        }
        Ok(arm)
    };
    subject.shown().iter().copied().map(read_arm).collect()
}
