//! Reduces `games.parquet`: each pick's scores, and the differences between picks, seed by seed.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::Range;

use serde::Serialize;
use uphill_tables::{Cursor, Error, Field, Pick, Problem, Table, Tables};

use crate::stats::Moments;
use crate::{Arm, Assignment};

/// How many games of a pick are in memory at once.
const BLOCK_GAMES: u64 = 1 << 15;

/// Some settings that played the final, and how they did.
#[derive(Clone, Debug, Serialize)]
pub struct Finalist {
    pub arm: Arm,
    /// The method that found the settings, if any were tuned.
    pub method: Option<String>,
    #[serde(skip)]
    pub pick: Pick,
    pub settings: Assignment,
    /// The outcome that the study tunes, over the final games.
    #[serde(rename = "final")]
    pub scores: Moments,
    #[serde(skip)]
    rows: Range<u64>,
}

pub(crate) fn reduce(tables: &Tables) -> Result<Vec<Finalist>, Error> {
    let layout = tables.layout();
    let (keys, tuned) = (Assignment::names(&layout.compare), Assignment::names(&layout.tuned));
    let setting_fields: Vec<_> = (0..tuned.len()).map(Field::Setting).collect();
    let mut settings_cursor = tables.cursor(Table::Games, &setting_fields);
    let mut scores_cursor = tables.cursor(Table::Games, &[score_field(tables)]);

    let mut finalists = Vec::new();
    for group in tables.groups(Table::Games)? {
        let mut settings = Vec::new();
        for batch in settings_cursor.read(group.rows.start..group.rows.start + 1) {
            let batch = batch?;
            settings.extend(setting_fields.iter().filter_map(|&field| batch.value(field, 0)));
        }
        let mut scores = Moments::default();
        for batch in scores_cursor.read(group.rows.clone()) {
            scores.extend(batch?.reals(score_field(tables)).iter().copied());
        }
        finalists.push(Finalist {
            arm: Assignment::new(&keys, group.arm),
            method: group.method,
            pick: group.pick.expect("every final game has a pick"),
            settings: Assignment::new(&tuned, settings),
            scores,
            rows: group.rows,
        });
    }
    Ok(finalists)
}

/// For each pair of finalists, the first's score minus the second's on every seed that both played.
///
/// The seeds are taken a block at a time, and a finalist's block is kept from the first pair that
/// needs it to the last. So each is decoded once, however many pairs it is in. Taking the pairs by
/// their second's place in the table keeps few blocks at once, and the cursor moving forward.
pub(crate) fn differences(
    tables: &Tables,
    pairs: &[[&Finalist; 2]],
) -> Result<Vec<Moments>, Error> {
    let key = |finalist: &Finalist| finalist.rows.start;
    let mut order: Vec<_> = (0..pairs.len()).collect();
    order.sort_by_key(|&place| key(pairs[place][1]));
    let mut last_pair = BTreeMap::new();
    last_pair.extend(order.iter().flat_map(|&place| pairs[place].map(|pick| (key(pick), place))));
    let games = pairs.iter().flatten().map(|finalist| finalist.scores.n()).max().unwrap_or(0);

    let score = score_field(tables);
    let mut cursor = tables.cursor(Table::Games, &[Field::Seed, score]);
    let mut differences = vec![Moments::default(); pairs.len()];
    let mut held = BTreeMap::new();
    for skipped in (0..games).step_by(BLOCK_GAMES as usize) {
        for &place in &order {
            let pair = pairs[place];
            for finalist in pair {
                if let Entry::Vacant(entry) = held.entry(key(finalist)) {
                    entry.insert(Block::read(&mut cursor, score, finalist, skipped)?);
                }
            }
            let [a, b] = pair.map(|finalist| &held[&key(finalist)]);
            if a.seeds.iter().zip(&b.seeds).any(|(a, b)| a != b) {
                return Err(Problem::Foreign.at(tables.path(Table::Games)));
            }
            differences[place].extend(a.scores.iter().zip(&b.scores).map(|(a, b)| a - b));
            held.retain(|finalist, _| last_pair[finalist] != place);
        }
    }
    Ok(differences)
}

/// Some consecutive games of one finalist.
#[derive(Default)]
struct Block {
    seeds: Vec<i64>,
    scores: Vec<f64>,
}

impl Block {
    fn read(
        cursor: &mut Cursor<'_>,
        score: Field,
        finalist: &Finalist,
        skipped: u64,
    ) -> Result<Self, Error> {
        let start = finalist.rows.start + skipped;
        let mut block = Self::default();
        for batch in cursor.read(start..finalist.rows.end.min(start + BLOCK_GAMES)) {
            let batch = batch?;
            block.seeds.extend(batch.ints(Field::Seed));
            block.scores.extend(batch.reals(score).iter());
        }
        Ok(block)
    }
}

fn score_field(tables: &Tables) -> Field {
    Field::Outcome(tables.layout().objective.outcome)
}
