//! From `evaluations.parquet`: the fitness of evolving networks, generation by generation.

use uphill_tables::{Error, Field, Table};

use crate::subject::Subject;

/// Generations are pooled to leave at most this many points.
const MOST_POINTS: u64 = 200;

/// Some consecutive generations of all an arm's searches.
#[derive(Clone, Copy, Default)]
pub struct Era {
    pub generation: f64,
    pub best: f64,
    pub mean: f64,
}

/// One generation of one search, or a sum of them.
#[derive(Clone, Copy, Default)]
struct Sum {
    era: Era,
    count: f64,
}

/// How many generations make an era, and the eras of each arm that is shown.
pub fn read(subject: &Subject, generations: u64) -> Result<(u64, Vec<Vec<Era>>), Error> {
    let fields = [Field::Start, Field::Iteration, Field::Score];
    let mut cursor = subject.tables.cursor(Table::Evaluations, &fields);
    let (rows_of, direction) = (subject.rows_in(Table::Evaluations)?, subject.direction());
    let pooled = generations.div_ceil(MOST_POINTS).max(1);
    let read_arm = |arm| {
        let mut eras = vec![Sum::default(); MOST_POINTS as usize];
        let mut close = |Sum { era, count }: Sum| {
            if let Some(sum) = eras.get_mut((era.generation as u64 / pooled) as usize) {
                sum.add(Era { mean: era.mean / count, ..era });
            }
        };
        let mut open: Option<([i64; 2], Sum)> = None;
        for batch in cursor.read(subject.searches(arm).first().map_or(0..0, &rows_of)) {
            let batch = batch?;
            let keys = batch.ints(Field::Start).iter().zip(batch.ints(Field::Iteration));
            for ((&start, &generation), &score) in keys.zip(&*batch.reals(Field::Score)) {
                if let Some((_, sum)) = open.take_if(|(key, _)| *key != [start, generation]) {
                    close(sum);
                }
                let era = Era { generation: generation as f64, best: score, mean: 0.0 };
                let (_, sum) = open.get_or_insert(([start, generation], Sum { era, count: 0.0 }));
                (sum.era.mean, sum.count) = (sum.era.mean + score, sum.count + 1.0);
                if direction.beats(score, sum.era.best) {
                    sum.era.best = score;
                }
            }
        }
        open.into_iter().for_each(|(_, sum)| close(sum));
        Ok(eras.iter().filter(|sum| sum.count > 0.0).map(Sum::mean).collect())
    };
    Ok((pooled, subject.shown().iter().copied().map(read_arm).collect::<Result<_, _>>()?))
}

impl Sum {
    fn add(&mut self, Era { generation, best, mean }: Era) {
        self.era.generation += generation;
        self.era.best += best;
        self.era.mean += mean;
        self.count += 1.0;
    }

    fn mean(&self) -> Era {
        let Self { era: Era { generation, best, mean }, count } = *self;
        Era { generation: generation / count, best: best / count, mean: mean / count }
    }
}
