//! Who played each game, how long it took and on which simulator, and the games that no longer count.

use std::ops::Range;

use rusqlite::Row;
use uphill_game::{Outcomes, Settings};
use uphill_search::Run;

use crate::names::key;
use crate::{Journal, Result, SeriesId};

/// How a game came to be played. What an earlier format did not record is missing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Provenance {
    /// The worker's host and process.
    pub worker: Option<String>,
    /// Whether that worker has been barred.
    pub is_barred: bool,
    /// How long the game took, as its share of its batch's time.
    pub seconds: Option<f64>,
    /// Whether a simulator that has since changed played it.
    pub is_old: bool,
}

/// Games on consecutive seeds that no longer count: a barred worker's, or an old simulator's final.
#[derive(Clone, Debug, PartialEq)]
pub struct DiscardedBatch {
    /// What was played.
    pub settings: Settings,
    /// The first game's seed.
    pub seed: u64,
    /// Each game's outcomes.
    pub games: Vec<Outcomes>,
    /// How they came to be played.
    pub provenance: Provenance,
}

impl Provenance {
    fn of(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            worker: row.get("name")?,
            is_barred: row.get::<_, Option<bool>>("barred")? == Some(true),
            seconds: row.get("seconds")?,
            is_old: row.get("is_old")?,
        })
    }
}

impl Journal {
    /// How a game that is stored singly came to be played.
    pub fn provenance(&self, settings: &Settings, seed: u64) -> Result<Provenance> {
        let sql = "SELECT name, barred, seconds, is_old
                   FROM batches LEFT JOIN workers ON workers.id = player
                   WHERE key = ? AND seed <= ? ORDER BY seed DESC LIMIT 1";
        let key = key(&self.names.encode_settings(settings));
        Ok(self.one(sql, (key, seed), Provenance::of)?.unwrap_or_default())
    }

    /// Whether any game that counts is an old simulator's.
    pub fn has_old_games(&self) -> Result<bool> {
        let sql = "SELECT 1 FROM batches WHERE is_old UNION ALL SELECT 1 FROM pieces WHERE is_old
                   UNION ALL SELECT 1 FROM earlier WHERE is_old";
        Ok(!self.accepted_changes()?.is_empty() && self.one(sql, [], |_| Ok(()))?.is_some())
    }

    /// Whether an old simulator played any of these games, as far as they are stored singly.
    pub fn is_any_old(&self, settings: &Settings, seeds: Range<u64>) -> Result<bool> {
        let sql = "SELECT 1 FROM batches
                   WHERE key = ?1 AND is_old AND seed < ?3 AND seed + games > ?2 AND seed >= (
                       SELECT coalesce(max(seed), 0) FROM batches WHERE key = ?1 AND seed <= ?2)";
        let key = key(&self.names.encode_settings(settings));
        Ok(self.one(sql, (key, seeds.start, seeds.end), |_| Ok(()))?.is_some())
    }

    /// What an old simulator played for a search, under any budget, that is not stored singly.
    pub fn old_runs(&self, series: SeriesId, start: u64) -> Result<Vec<Run>> {
        let sql = "SELECT data FROM pieces WHERE series = ?1 AND start = ?2 AND is_old UNION ALL
                   SELECT data FROM earlier
                   WHERE series = ?1 AND start = ?2 AND is_old AND NOT in_batches";
        let mut runs = Vec::new();
        for data in self.all(sql, (series.0, start), |row| row.get::<_, Vec<u8>>(0))? {
            runs.extend(self.decode_piece(&data)?.runs);
        }
        Ok(runs)
    }

    /// Moves the batches that meet `condition` to those that no longer count.
    pub(crate) fn discard(&self, condition: &str, value: i64) -> Result<()> {
        let copy = format!(
            "INSERT INTO discarded SELECT NULL, seed, is_old, player, seconds, settings, data
             FROM batches WHERE {condition}"
        );
        self.execute(&copy, [value])?;
        self.execute(&format!("DELETE FROM batches WHERE {condition}"), [value]).map(drop)
    }

    /// Visits the batches that no longer count, in the order that they ceased to.
    pub fn each_discarded<E: From<crate::Error>>(
        &self,
        mut visit: impl FnMut(DiscardedBatch) -> Result<(), E>,
    ) -> Result<(), E> {
        let sql = "SELECT settings, seed, data, name, barred, seconds, is_old
                   FROM discarded LEFT JOIN workers ON workers.id = player WHERE discarded.id = ?";
        let read =
            |row: &Row| Ok((<(Vec<u8>, u64, Vec<u8>)>::try_from(row)?, Provenance::of(row)?));
        for id in
            self.all("SELECT id FROM discarded ORDER BY id", [], |row| row.get::<_, i64>(0))?
        {
            if let Some(((settings, seed, data), provenance)) = self.one(sql, [id], read)?
                && let Some(settings) = self.names.decode_settings(&settings)?
            {
                let games = self.names.decode_games(&data)?;
                visit(DiscardedBatch { settings, seed, games, provenance })?;
            }
        }
        Ok(())
    }
}
