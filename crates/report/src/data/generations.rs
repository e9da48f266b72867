//! From `evaluations.parquet`: the fitness of evolving networks, generation by generation.

use uphill_tables::{Error, Field, Table};

use crate::subject::Subject;

/// Generations are pooled to leave at most this many points.
const MOST_POINTS: u64 = 200;

/// The mean fitness of some consecutive generations of all an arm's searches.
#[derive(Clone, Copy, Default)]
pub struct Fitness {
    pub generation: f64,
    pub best: f64,
    pub mean: f64,
}

/// One generation of one search, or a sum of them.
#[derive(Clone, Copy, Default)]
struct Sum {
    fitness: Fitness,
    count: f64,
}

/// How many generations are pooled into a point, and the points of each arm that is shown.
pub fn read(subject: &Subject, generations: u64) -> Result<(u64, Vec<Vec<Fitness>>), Error> {
    let fields = [Field::Start, Field::Iteration, Field::Score];
    let mut cursor = subject.tables.cursor(Table::Evaluations, &fields);
    let (rows_of, direction) = (subject.rows_in(Table::Evaluations)?, subject.direction());
    let pooled = generations.div_ceil(MOST_POINTS).max(1);
    let read_arm = |arm| {
        let mut points = vec![Sum::default(); MOST_POINTS as usize];
        let mut close = |Sum { fitness, count }: Sum| {
            if let Some(sum) = points.get_mut((fitness.generation as u64 / pooled) as usize) {
                sum.add(Fitness { mean: fitness.mean / count, ..fitness });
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
                let fitness = Fitness { generation: generation as f64, best: score, mean: 0.0 };
                let (_, sum) =
                    open.get_or_insert(([start, generation], Sum { fitness, count: 0.0 }));
                (sum.fitness.mean, sum.count) = (sum.fitness.mean + score, sum.count + 1.0);
                if direction.beats(score, sum.fitness.best) {
                    sum.fitness.best = score;
                }
            }
        }
        if let Some((_, sum)) = open {
            close(sum);
        }
        Ok(points.iter().filter(|sum| sum.count > 0.0).map(Sum::mean).collect())
    };
    Ok((pooled, subject.shown().iter().copied().map(read_arm).collect::<Result<_, _>>()?))
}

impl Sum {
    fn add(&mut self, Fitness { generation, best, mean }: Fitness) {
        self.fitness.generation += generation;
        self.fitness.best += best;
        self.fitness.mean += mean;
        self.count += 1.0;
    }

    fn mean(&self) -> Fitness {
        let Self { fitness: Fitness { generation, best, mean }, count } = *self;
        Fitness { generation: generation / count, best: best / count, mean: mean / count }
    }
}
