//! Streams one outcome of the final into samples: each pick's values, and the differences between
//! picks, seed by seed.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use uphill_game::Value;
use uphill_search::RealScores;
use uphill_tables::{Cursor, Error, Field, Problem, Scope, Table, Tables};

use super::Finalist;
use crate::stats::{SampleStats, Uncertainty};

/// How many games of a pick are in memory at once.
const BLOCK_GAMES: u64 = 1 << 15;

/// The values of one pick, or the differences between two.
#[derive(Clone, Copy, Default)]
pub struct Sample {
    pub games: SampleStats,
    /// Games on one instance are alike, and would overstate what is known of instances in general.
    pub instances: Option<ByInstance>,
    /// Whether a failed game has no value here.
    pub lacks_failed_games: bool,
    /// Whether the two picks played other instances on the same seed.
    pub is_unaligned: bool,
}

#[derive(Clone, Copy)]
pub struct ByInstance {
    pub means: SampleStats,
    /// Whether each was played more than once.
    pub are_repeated: bool,
    /// What the games' own noise leaves unknown of the mean of `means`.
    pub noise: Option<Uncertainty>,
    /// Whether two games on one instance have differed.
    pub varies: bool,
}

impl Sample {
    /// The values that count as independent.
    pub fn values(&self) -> &SampleStats {
        self.instances.as_ref().map_or(&self.games, |instances| &instances.means)
    }

    pub fn varies_by_seed(&self) -> bool {
        self.instances.map_or(self.games.varies(), |instances| instances.varies)
    }
}

#[derive(Clone, Default)]
struct SampleBuilder {
    sample: Sample,
    instances: BTreeMap<Value, SampleStats>,
}

impl SampleBuilder {
    /// `instances` is empty if the study has none.
    fn add(&mut self, instances: &[Value], values: impl Iterator<Item = Option<f64>> + Clone) {
        self.sample.games.add_all(&values.clone().flatten().collect::<Vec<_>>());
        for (instance, value) in instances.iter().zip(values) {
            if let Some(value) = value {
                self.instances.entry(instance.clone()).or_default().add_all(&[value]);
            }
        }
    }

    fn finish(mut self, scope: Scope) -> Sample {
        let is_alone = scope == Scope::TheseInstances && self.instances.len() == 1;
        if !self.instances.is_empty() && !is_alone {
            let each = || self.instances.values();
            self.sample.instances = Some(ByInstance {
                means: SampleStats::of(&each().map(SampleStats::mean).collect::<Vec<_>>()),
                are_repeated: each().all(|games| games.n() > 1),
                noise: Uncertainty::of_strata(each()),
                varies: each().any(SampleStats::varies),
            });
        }
        self.sample
    }
}

/// Counts each finalist's failed games, and gives the scores that their stand-ins are judged by, and
/// whether those find any flattering.
pub fn count_failures(
    tables: &Tables,
    finalists: &mut [Finalist],
) -> Result<(RealScores, bool), Error> {
    let objective = tables.layout().objective;
    let mut real = RealScores::new(objective.direction);
    if tables.layout().failed_games == 0 {
        return Ok((real, false));
    }
    let mut reader = OutcomeReader::new(tables, objective.outcome, real);
    let mut stand_ins = SampleStats::default();
    for finalist in finalists {
        for skipped in (0..finalist.games()).step_by(BLOCK_GAMES as usize) {
            let block = reader.block(finalist, skipped)?;
            for (score, &has_failed) in block.values.iter().zip(&block.failed) {
                if has_failed {
                    finalist.failed += 1;
                    stand_ins.add_all(score.as_slice());
                } else {
                    real.extend(*score);
                }
            }
        }
    }
    let flatters = [stand_ins.min(), stand_ins.max()].into_iter().any(|it| real.is_flattering(it));
    Ok((real, stand_ins.n() > 0 && flatters))
}

/// Reads one outcome of the final.
pub struct OutcomeReader<'a> {
    tables: &'a Tables,
    cursor: Cursor<'a>,
    outcome: usize,
    instance: Option<Field>,
    failed: Option<Field>,
    real_scores: RealScores,
}

/// Some consecutive games of one finalist. What the study does not have is empty.
#[derive(Default)]
struct Block {
    seeds: Vec<i64>,
    values: Vec<Option<f64>>,
    instances: Vec<Value>,
    failed: Vec<bool>,
}

impl<'a> OutcomeReader<'a> {
    pub fn new(tables: &'a Tables, outcome: usize, real_scores: RealScores) -> Self {
        let layout = tables.layout();
        let instance = layout.sample_instance.map(Field::Outcome);
        let mut fields = vec![Field::Seed, Field::Outcome(outcome)];
        fields.extend(instance);
        let failed =
            if layout.failed_games > 0 { layout.failed_outcome.map(Field::Outcome) } else { None };
        fields.extend(failed);
        let cursor = tables.cursor(Table::Games, &fields);
        Self { tables, cursor, outcome, instance, failed, real_scores }
    }

    pub fn sample(&mut self, finalist: &Finalist) -> Result<Sample, Error> {
        let mut builder = SampleBuilder::default();
        for skipped in (0..finalist.games()).step_by(BLOCK_GAMES as usize) {
            let block = self.block(finalist, skipped)?;
            builder.add(&block.instances, block.values.iter().copied());
            let mut games = block.values.iter().zip(&block.failed);
            builder.sample.lacks_failed_games |=
                games.any(|(value, failed)| *failed && value.is_none());
        }
        Ok(builder.finish(self.tables.layout().scope))
    }

    /// For each pair of finalists, the first's outcome minus the second's on every seed that both
    /// played.
    ///
    /// The seeds are taken a block at a time, and a finalist's block is kept from the first pair that
    /// needs it to the last. So each is decoded once, however many pairs it is in. Taking the pairs by
    /// their second's place in the table keeps few blocks at once, and the cursor moving forward.
    pub fn differences(
        mut self,
        finalists: &[Finalist],
        pairs: &[[usize; 2]],
    ) -> Result<Vec<Sample>, Error> {
        let mut order: Vec<_> = (0..pairs.len()).collect();
        order.sort_by_key(|&place| pairs[place][1]);
        let mut last_pair = BTreeMap::new();
        last_pair.extend(order.iter().flat_map(|&place| pairs[place].map(|pick| (pick, place))));
        let games = pairs.iter().flatten().map(|&pick| finalists[pick].games()).max().unwrap_or(0);

        let mut differences = vec![SampleBuilder::default(); pairs.len()];
        let mut held = BTreeMap::new();
        for skipped in (0..games).step_by(BLOCK_GAMES as usize) {
            for &place in &order {
                for pick in pairs[place] {
                    if let Entry::Vacant(entry) = held.entry(pick) {
                        entry.insert(self.block(&finalists[pick], skipped)?);
                    }
                }
                let [a, b] = pairs[place].map(|pick| &held[&pick]);
                if a.seeds.iter().zip(&b.seeds).any(|(a, b)| a != b) {
                    return Err(Problem::Foreign.at(self.tables.path(Table::Games)));
                }
                let builder = &mut differences[place];
                builder.sample.is_unaligned |=
                    a.instances.iter().zip(&b.instances).any(|(a, b)| a != b);
                builder.add(
                    &a.instances,
                    a.values.iter().zip(&b.values).map(|(a, b)| Some((*a)? - (*b)?)),
                );
                held.retain(|pick, _| last_pair[pick] != place);
            }
        }
        Ok(differences.into_iter().map(|it| it.finish(self.tables.layout().scope)).collect())
    }

    fn block(&mut self, finalist: &Finalist, skipped: u64) -> Result<Block, Error> {
        let start = finalist.rows.start + skipped;
        let mut block = Block::default();
        for batch in self.cursor.read(start..finalist.rows.end.min(start + BLOCK_GAMES)) {
            let batch = batch?;
            block.seeds.extend(batch.ints(Field::Seed));
            block.values.extend(batch.scores(Field::Outcome(self.outcome)));
            if let Some(field) = self.instance {
                let value = |row| batch.value(field, row).unwrap_or(Value::Absent);
                block.instances.extend((0..batch.row_count()).map(value));
            }
            if let Some(field) = self.failed {
                block.failed.extend(batch.scores(field).map(|mark| mark == Some(1.0)));
            }
        }
        if self.outcome == self.tables.layout().objective.outcome {
            for (score, _) in block.values.iter_mut().zip(&block.failed).filter(|it| *it.1) {
                *score = score.map(|stand_in| self.real_scores.counted(stand_in));
            }
        }
        Ok(block)
    }
}
