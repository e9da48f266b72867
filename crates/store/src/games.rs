//! Single games in the journal, found by their settings and seeds however they were batched.

use std::ops::Range;

use uphill_game::{Outcomes, Settings};

use crate::names::{Key, key};
use crate::{Journal, Origin, Result, ResultId};

/// Games at the same settings, on consecutive seeds, as they were stored together.
#[derive(Clone, Debug, PartialEq)]
pub struct StoredBatch {
    /// What was played.
    pub settings: Settings,
    /// The first game's seed.
    pub seed: u64,
    /// Where they came from.
    pub origin: Origin,
    /// Each game's outcomes.
    pub games: Vec<Outcomes>,
}

/// Seeds whose games are all stored, or all missing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stretch {
    /// The seeds.
    pub seeds: Range<u64>,
    /// Whether their games are stored.
    pub stored: bool,
}

impl Journal {
    /// The stretch that `seeds` begin with. `seeds` must not be empty.
    pub fn stretch(&self, settings: &Settings, seeds: Range<u64>) -> Result<Stretch> {
        self.stretch_of(key(&self.names.encode_settings(settings)), seeds)
    }

    /// A short name for these settings, which stays the same for the life of the journal.
    pub fn name_of(&self, settings: &Settings) -> String {
        key(&self.names.encode_settings(settings))[..8]
            .iter()
            .map(|it| format!("{it:02x}"))
            .collect()
    }

    /// Whether any game has been played.
    pub fn has_games(&self) -> Result<bool> {
        let sql =
            "SELECT 1 FROM batches WHERE origin != 'reference' UNION ALL SELECT 1 FROM pieces";
        Ok(self.one(sql, [], |_| Ok(()))?.is_some())
    }

    fn stretch_of(&self, key: Key, seeds: Range<u64>) -> Result<Stretch> {
        let edge = |sql| self.one(sql, (key, seeds.start), |row| row.get::<_, u64>(0));
        let covered = edge(
            "SELECT seed + games FROM batches WHERE key = ? AND seed <= ?
             ORDER BY seed DESC LIMIT 1",
        )?;
        let covered = covered.filter(|end| *end > seeds.start);
        let end = match covered {
            Some(end) => Some(end),
            None => {
                edge("SELECT seed FROM batches WHERE key = ? AND seed > ? ORDER BY seed LIMIT 1")?
            }
        };
        let end = end.map_or(seeds.end, |end| end.min(seeds.end));
        Ok(Stretch { seeds: seeds.start..end, stored: covered.is_some() })
    }

    /// Stores those of the games that are not stored yet: a game counts once.
    pub fn put_games(
        &self,
        settings: &Settings,
        seed: u64,
        games: &[Outcomes],
        origin: Origin,
    ) -> Result<Option<ResultId>> {
        self.put_timed_games(settings, seed, games, origin, None)
    }

    /// Likewise, with the `seconds` that they took together.
    pub fn put_timed_games(
        &self,
        settings: &Settings,
        seed: u64,
        games: &[Outcomes],
        origin: Origin,
        seconds: Option<f64>,
    ) -> Result<Option<ResultId>> {
        let each = seconds.map(|all| all / games.len() as f64).filter(|each| each.is_finite());
        let (mut rest, mut id) = (seed..seed + games.len() as u64, None);
        let settings = self.names.encode_settings(settings);
        let (key, (origin, worker)) = (key(&settings), origin.columns());
        while !rest.is_empty() {
            let Stretch { seeds, stored } = self.stretch_of(key, rest.clone())?;
            if !stored {
                let part = &games[(seeds.start - seed) as usize..(seeds.end - seed) as usize];
                let data = self.names.encode_games(part);
                id = self.execute(
                    "INSERT INTO batches VALUES (NULL, ?1, ?2, ?3, ?4, ?5, FALSE, ?5, ?6, ?7, ?8)",
                    (key, seeds.start, part.len(), origin, worker, each, &settings, data),
                )?;
            }
            rest.start = seeds.end;
        }
        Ok(id.map(ResultId::Batch))
    }

    /// Each seed's outcomes in order, up to the first game that is missing.
    pub fn games<'a>(
        &'a self,
        settings: &Settings,
        seeds: Range<u64>,
    ) -> impl Iterator<Item = Result<Outcomes>> + use<'a> {
        let key = key(&self.names.encode_settings(settings));
        let mut batch = Vec::new().into_iter();
        seeds.map_while(move |seed| {
            if batch.len() == 0 {
                match self.games_from(key, seed) {
                    Ok(games) => batch = games.into_iter(),
                    Err(error) => return Some(Err(error)),
                }
            }
            batch.next().map(Ok)
        })
    }

    /// The rest of the batch that holds `seed`.
    fn games_from(&self, key: Key, seed: u64) -> Result<Vec<Outcomes>> {
        let sql = "SELECT seed, data FROM batches WHERE key = ? AND seed <= ?
                   ORDER BY seed DESC LIMIT 1";
        let row = self.one(sql, (key, seed), |row| <(u64, Vec<u8>)>::try_from(row))?;
        let Some((first, data)) = row else { return Ok(Vec::new()) };
        Ok(self.names.decode_games(&data)?.into_iter().skip((seed - first) as usize).collect())
    }

    /// One batch, unless it is gone or turns on a setting that the game no longer has.
    pub fn batch(&self, id: i64) -> Result<Option<StoredBatch>> {
        let sql = "SELECT settings, seed, data, origin, worker FROM batches WHERE id = ?";
        let read =
            |row: &rusqlite::Row| Ok((<(Vec<u8>, u64, Vec<u8>)>::try_from(row)?, Origin::of(row)?));
        let Some(((settings, seed, data), origin)) = self.one(sql, [id], read)? else {
            return Ok(None);
        };
        let Some(settings) = self.names.decode_settings(&settings)? else { return Ok(None) };
        Ok(Some(StoredBatch { settings, seed, origin, games: self.names.decode_games(&data)? }))
    }

    /// The id of every batch, the oldest first.
    pub fn batch_ids(&self) -> Result<Vec<i64>> {
        self.all("SELECT id FROM batches ORDER BY id", [], |row| row.get(0))
    }

    /// Gives each stand-in the outcomes that its settings and seed now get, or forgets it if there
    /// are none. It says whether any has changed.
    pub fn renew_stand_ins(
        &self,
        stand_in: impl Fn(Settings, u64) -> Option<Outcomes>,
    ) -> Result<bool> {
        let mut has_changed = false;
        for id in
            self.all("SELECT id FROM batches WHERE origin = 'stand-in'", [], |row| row.get(0))?
        {
            let Some(StoredBatch { settings, seed, games, .. }) = self.batch(id)? else { continue };
            let renewed = Vec::from_iter(stand_in(settings, seed));
            has_changed |= renewed != games;
            if renewed.is_empty() {
                self.execute("DELETE FROM batches WHERE id = ?", [id])?;
            } else if renewed != games {
                let data = self.names.encode_games(&renewed);
                self.execute("UPDATE batches SET data = ? WHERE id = ?", (data, id))?;
            }
        }
        Ok(has_changed)
    }
}
