//! A champion as the game knows it: all its settings, its final games, and the median one.

use std::ops::Range;

use uphill_analysis::Finalist;
use uphill_game::{Job, Outcomes, Settings, Value, play_caught};
use uphill_study::Plan;
use uphill_tables::{Field, RowBatch, Table, Tables};

use crate::{Error, Result};

/// A finalist joined to its game, so that its final games can be played again.
pub struct Champion<'a> {
    /// All the game's settings: the defaults, then the study's, the arm's and the tuned ones.
    pub settings: Settings,
    plan: &'a Plan,
    tables: &'a Tables,
    rows: Range<u64>,
}

impl<'a> Champion<'a> {
    /// Fails if the plan's game has other rules or settings than the one that the tables came from.
    pub fn new(finalist: &Finalist, tables: &'a Tables, plan: &'a Plan) -> Result<Self> {
        let (schema, rules) = (plan.game.schema(), tables.layout().rules);
        if schema.rules != rules {
            return Err(Error::GameChanged(format!(
                "its rules were {rules}, not {}",
                schema.rules
            )));
        }
        let chosen = finalist.arm.iter().chain(&*finalist.settings).map(|(k, v)| (&**k, v));
        let chosen = chosen.filter(|(_, value)| **value != Value::Absent);
        let mut settings = plan.design.base.clone();
        for (name, value) in chosen {
            settings = schema.assign(settings, [(name, &*value.to_string())])?;
        }
        Ok(Self { settings, plan, tables, rows: finalist.rows.clone() })
    }

    /// The job and the score of the first final game with the median score, which is the lower of
    /// two. It is played again, so that what is shown of it is the game in the table.
    pub fn median_game(&self) -> Result<(Job, f64)> {
        let (seed, score) = self.first_with(self.median_key()?)?;
        let job = self.plan.template(self.settings.clone()).job(seed);
        let played =
            play_caught(|| self.plan.game.reference_engine(), std::slice::from_ref(&job)).ok();
        let objective = self.tables.layout().objective;
        if played.and_then(|played| objective.score(&played[0])) != Some(score) {
            return Err(Error::GameChanged(format!("seed {seed} no longer scores {score}")));
        }
        Ok((job, score))
    }

    /// Hands `read` the outcomes of the final games.
    pub fn with_games<T>(
        &self,
        read: impl FnOnce(&mut dyn Iterator<Item = Outcomes>) -> T,
    ) -> Result<T> {
        let fields = &Vec::from_iter((0..self.tables.layout().outcomes.len()).map(Field::Outcome));
        let (mut cursor, mut ending) = (self.tables.cursor(Table::Games, fields), Ok(()));
        let batches = cursor.read(self.rows.clone()).map_while(|batch| match batch {
            Ok(batch) => Some(batch),
            Err(error) => {
                ending = Err(error);
                None
            }
        });
        let result = read(&mut batches.flat_map(|batch| {
            let rows = 0..batch.row_count();
            let value = move |field, row| batch.value(field, row).unwrap_or(Value::Absent);
            rows.map(move |row| fields.iter().map(|&field| value(field, row)).collect())
        }));
        ending?;
        Ok(result)
    }

    /// Finds the median's [`key`] sixteen bits to a pass, so that no score has to be kept.
    fn median_key(&self) -> Result<u64> {
        let (mut rank, mut found) = ((self.rows.end - self.rows.start - 1) / 2, 0u64);
        let mut cursor = self.tables.cursor(Table::Games, &[self.score()]);
        for shift in [48, 32, 16, 0] {
            let mut counts = vec![0u64; 1 << 16];
            for batch in cursor.read(self.rows.clone()) {
                for score in self.scores(&batch?) {
                    let bits = key(score) >> shift;
                    counts[usize::from(bits as u16)] += u64::from(bits >> 16 == found);
                }
            }
            let mut digit = 0;
            while counts[digit] <= rank {
                rank -= counts[digit];
                digit += 1;
            }
            found = found << 16 | digit as u64;
        }
        Ok(found)
    }

    fn first_with(&self, wanted: u64) -> Result<(u64, f64)> {
        let mut cursor = self.tables.cursor(Table::Games, &[Field::Seed, self.score()]);
        for batch in cursor.read(self.rows.clone()) {
            let batch = batch?;
            let scores: Vec<_> = self.scores(&batch).collect();
            if let Some(row) = scores.iter().position(|&score| key(score) == wanted) {
                return Ok((batch.ints(Field::Seed)[row] as u64, scores[row]));
            }
        }
        unreachable!("the median is one of the scores")
    }

    fn scores(&self, batch: &RowBatch) -> impl Iterator<Item = f64> {
        batch.scores(self.score()).map(|score| score.unwrap_or(f64::NAN))
    }

    fn score(&self) -> Field {
        Field::Outcome(self.tables.layout().objective.outcome)
    }
}

/// Bits that sort as the scores do.
fn key(score: f64) -> u64 {
    if score.is_sign_negative() { !score.to_bits() } else { score.to_bits() | 1 << 63 }
}
