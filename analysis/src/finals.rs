//! Reduces `games.parquet`: each pick's scores, and the differences between picks, seed by seed.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::Range;

use serde::Serialize;
use uphill_game::{Kind, Value};
use uphill_tables::{Cursor, Error, Field, Pick, Problem, Table, Tables};

use crate::stats::SampleStats;
use crate::{Arm, Assignment};

/// How many games of a pick are in memory at once.
const BLOCK_GAMES: u64 = 1 << 15;

/// Some settings that played the final, and how they did.
#[derive(Clone, Debug, Serialize)]
pub struct Finalist {
    /// The arm that it played in.
    pub arm: Arm,
    /// The method that found the settings. A baseline has none, and nor has a study that tunes
    /// nothing.
    pub method: Option<String>,
    /// Why it played the final.
    #[serde(skip)]
    pub pick: Pick,
    /// The tuned settings. One that does not apply is [`Value::Absent`].
    pub settings: Assignment,
    /// The outcome that the study tunes, over the final games or the means of their instances.
    #[serde(rename = "final")]
    pub scores: SampleStats,
    /// Likewise the further outcomes that the study compares, by name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub outcomes: BTreeMap<String, SampleStats>,
    /// Its rows in `games.parquet`.
    #[serde(skip)]
    pub rows: Range<u64>,
}

impl Finalist {
    /// How many final games it played.
    pub fn games(&self) -> u64 {
        self.rows.end - self.rows.start
    }
}

pub(crate) fn reduce(tables: &Tables) -> Result<Vec<Finalist>, Error> {
    let layout = tables.layout();
    let (keys, tuned) = (Assignment::names(&layout.compare), Assignment::names(&layout.tuned));
    let setting_fields: Vec<_> = (0..tuned.len()).map(Field::Setting).collect();
    let mut settings_cursor = tables.cursor(Table::Games, &setting_fields);

    let mut finalists = Vec::new();
    for group in tables.groups(Table::Games)? {
        let mut settings = Vec::new();
        for batch in settings_cursor.read(group.rows.start..group.rows.start + 1) {
            let batch = batch?;
            settings.extend(
                setting_fields.iter().map(|&it| batch.value(it, 0).unwrap_or(Value::Absent)),
            );
        }
        finalists.push(Finalist {
            arm: Assignment::new(&keys, group.arm),
            method: group.method,
            pick: group.pick.expect("every final game has a pick"),
            settings: Assignment::new(&tuned, settings),
            scores: SampleStats::default(),
            outcomes: BTreeMap::new(),
            rows: group.rows,
        });
    }
    for &outcome in [layout.objective.outcome].iter().chain(&layout.compared) {
        let mut samples = samples(tables, outcome, &finalists)?;
        let column = &layout.outcomes[outcome];
        // An outside program has no other way to declare a flag than to print 0 and 1.
        if column.kind == Kind::Bool || layout.open_outcomes {
            SampleStats::find_rates(&mut samples, column.kind == Kind::Bool);
        }
        for (finalist, sample) in finalists.iter_mut().zip(samples) {
            if outcome == layout.objective.outcome {
                finalist.scores = sample;
            } else {
                finalist.outcomes.insert(column.name.clone(), sample);
            }
        }
    }
    Ok(finalists)
}

fn samples(
    tables: &Tables,
    outcome: usize,
    finalists: &[Finalist],
) -> Result<Vec<SampleStats>, Error> {
    let mut reader = OutcomeReader::new(tables, outcome);
    let sample = |finalist: &Finalist| {
        let mut builder = SampleBuilder::default();
        for skipped in (0..finalist.games()).step_by(BLOCK_GAMES as usize) {
            let block = reader.block(finalist, skipped)?;
            builder.add(&block.instances, block.scores.iter().copied());
        }
        Ok(builder.finish())
    };
    finalists.iter().map(sample).collect()
}

/// For each pair of finalists, the first's outcome minus the second's on every seed that both played.
///
/// The seeds are taken a block at a time, and a finalist's block is kept from the first pair that
/// needs it to the last. So each is decoded once, however many pairs it is in. Taking the pairs by
/// their second's place in the table keeps few blocks at once, and the cursor moving forward.
pub(crate) fn differences(
    tables: &Tables,
    outcome: usize,
    pairs: &[[&Finalist; 2]],
) -> Result<Vec<SampleStats>, Error> {
    let key = |finalist: &Finalist| finalist.rows.start;
    let mut order: Vec<_> = (0..pairs.len()).collect();
    order.sort_by_key(|&place| key(pairs[place][1]));
    let mut last_pair = BTreeMap::new();
    last_pair.extend(order.iter().flat_map(|&place| pairs[place].map(|pick| (key(pick), place))));
    let games = pairs.iter().flatten().map(|finalist| finalist.games()).max().unwrap_or(0);

    let mut reader = OutcomeReader::new(tables, outcome);
    let mut differences = vec![SampleBuilder::default(); pairs.len()];
    let mut held = BTreeMap::new();
    for skipped in (0..games).step_by(BLOCK_GAMES as usize) {
        for &place in &order {
            let pair = pairs[place];
            for finalist in pair {
                if let Entry::Vacant(entry) = held.entry(key(finalist)) {
                    entry.insert(reader.block(finalist, skipped)?);
                }
            }
            let [a, b] = pair.map(|finalist| &held[&key(finalist)]);
            if a.seeds.iter().zip(&b.seeds).any(|(a, b)| a != b) {
                return Err(Problem::Foreign.at(tables.path(Table::Games)));
            }
            let gaps = a.scores.iter().zip(&b.scores).map(|(a, b)| Some((*a)? - (*b)?));
            differences[place].add(&a.instances, gaps);
            held.retain(|finalist, _| last_pair[finalist] != place);
        }
    }
    Ok(differences.into_iter().map(SampleBuilder::finish).collect())
}

/// Gathers a sample: a value for each game, or a mean for each instance. Games on one held-out
/// instance are alike, and would overstate what is known about instances in general.
#[derive(Clone, Default)]
struct SampleBuilder {
    games: SampleStats,
    instances: BTreeMap<Value, SampleStats>,
}

impl SampleBuilder {
    /// `instances` is empty when each game counts by itself.
    fn add(&mut self, instances: &[Value], values: impl Iterator<Item = Option<f64>>) {
        if instances.is_empty() {
            self.games.add_all(&values.flatten().collect::<Vec<_>>());
            return;
        }
        for (instance, value) in instances.iter().zip(values) {
            if let Some(value) = value {
                self.instances.entry(instance.clone()).or_default().add_all(&[value]);
            }
        }
    }

    fn finish(mut self) -> SampleStats {
        self.games.add_all(&self.instances.values().map(SampleStats::mean).collect::<Vec<_>>());
        self.games
    }
}

/// Reads one outcome of the final.
struct OutcomeReader<'a> {
    cursor: Cursor<'a>,
    outcome: Field,
    instance: Option<Field>,
}

/// Some consecutive games of one finalist.
#[derive(Default)]
struct Block {
    seeds: Vec<i64>,
    scores: Vec<Option<f64>>,
    instances: Vec<Value>,
}

impl<'a> OutcomeReader<'a> {
    fn new(tables: &'a Tables, outcome: usize) -> Self {
        let outcome = Field::Outcome(outcome);
        let instance = tables.layout().sample_instance.map(Field::Outcome);
        let mut fields = vec![Field::Seed, outcome];
        if let Some(instance) = instance {
            fields.push(instance);
        }
        Self { cursor: tables.cursor(Table::Games, &fields), outcome, instance }
    }

    fn block(&mut self, finalist: &Finalist, skipped: u64) -> Result<Block, Error> {
        let start = finalist.rows.start + skipped;
        let mut block = Block::default();
        for batch in self.cursor.read(start..finalist.rows.end.min(start + BLOCK_GAMES)) {
            let batch = batch?;
            let seeds = batch.ints(Field::Seed);
            block.seeds.extend(seeds);
            block.scores.extend(batch.scores(self.outcome));
            if let Some(field) = self.instance {
                let value = |row| batch.value(field, row).unwrap_or(Value::Absent);
                block.instances.extend((0..seeds.len()).map(value));
            }
        }
        Ok(block)
    }
}
