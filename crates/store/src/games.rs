//! Single games in the journal, found by their settings and seeds however they were batched.

use std::ops::Range;

use prost::Message;
use sha2::{Digest, Sha256};
use uphill_game::{Outcomes, Settings};
use uphill_proto::wire;

use crate::{Journal, Result, ResultId, WorkerId};

pub struct StoredBatch {
    pub settings: Settings,
    pub seed: u64,
    pub worker: WorkerId,
    pub games: Vec<Outcomes>,
}

/// Seeds whose games are all stored, or all missing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stretch {
    pub seeds: Range<u64>,
    pub stored: bool,
}

fn encode(settings: &Settings) -> Vec<u8> {
    wire::Row::from(&**settings).encode_to_vec()
}

/// Settings can be long, as an evolved network is, so the index holds a hash of them.
type Key = [u8; 16];

fn key(encoded: &[u8]) -> Key {
    *Sha256::digest(encoded).first_chunk().expect("a hash is longer")
}

fn decode_games(data: &[u8]) -> Result<Vec<Outcomes>> {
    Ok(wire::Batch::decode(data)?.try_into()?)
}

impl Journal {
    /// The stretch that `seeds` begin with. `seeds` must not be empty.
    pub fn stretch(&self, settings: &Settings, seeds: Range<u64>) -> Result<Stretch> {
        self.stretch_of(key(&encode(settings)), seeds)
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
        by: WorkerId,
    ) -> Result<Option<ResultId>> {
        let (mut rest, mut id) = (seed..seed + games.len() as u64, None);
        let settings = encode(settings);
        let key = key(&settings);
        while !rest.is_empty() {
            let Stretch { seeds, stored } = self.stretch_of(key, rest.clone())?;
            if !stored {
                let part = &games[(seeds.start - seed) as usize..(seeds.end - seed) as usize];
                let data = wire::Batch::from(part).encode_to_vec();
                id = self.execute(
                    "INSERT INTO batches VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                    (key, seeds.start, part.len(), by.0, &settings, data),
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
        let key = key(&encode(settings));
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
        Ok(decode_games(&data)?.into_iter().skip((seed - first) as usize).collect())
    }

    /// Gives each failed game the outcomes that its seed now gets, or forgets it if there are none.
    pub fn rescore_forfeits(&self, forfeit: impl Fn(u64) -> Option<Outcomes>) -> Result<()> {
        let sql = "SELECT id, seed FROM batches WHERE worker = ?";
        for (id, seed) in self.all(sql, [WorkerId::FORFEIT.0], |row| <(i64, u64)>::try_from(row))? {
            match forfeit(seed).map(|game| wire::Batch::from(&[game][..]).encode_to_vec()) {
                Some(data) => {
                    self.execute("UPDATE batches SET data = ? WHERE id = ?", (data, id))?
                }
                None => self.execute("DELETE FROM batches WHERE id = ?", [id])?,
            };
        }
        Ok(())
    }

    pub fn batch_by_id(&self, id: i64) -> Result<Option<StoredBatch>> {
        let sql = "SELECT settings, seed, worker, data FROM batches WHERE id = ?";
        let row = self.one(sql, [id], |row| <(Vec<u8>, u64, i64, Vec<u8>)>::try_from(row))?;
        let Some((settings, seed, worker, data)) = row else { return Ok(None) };
        let settings = wire::Row::decode(&*settings)?.into_values()?;
        Ok(Some(StoredBatch {
            settings,
            seed,
            worker: WorkerId(worker),
            games: decode_games(&data)?,
        }))
    }
}

#[cfg(test)]
mod tests {
    use uphill_game::Value;

    use super::*;

    #[test]
    fn overlapping_batches_keep_each_games_first_result() -> Result<()> {
        let journal = Journal::in_memory()?;
        let settings: Settings = [Value::Int(1)].into_iter().collect();
        let put = |seed, count, score| {
            journal.put_games(&settings, seed, &vec![vec![Value::Int(score)]; count], WorkerId(1))
        };
        put(12, 2, 1)?;
        put(10, 6, 2)?;
        put(18, 1, 3)?;
        assert_eq!(put(11, 3, 4)?, None);

        let games: Vec<_> = journal.games(&settings, 11..20).collect::<Result<_>>()?;
        assert_eq!(games, [2, 1, 1, 2, 2].map(|score| vec![Value::Int(score)]));
        assert_eq!(journal.stretch(&settings, 16..30)?, Stretch { seeds: 16..18, stored: false });
        assert_eq!(journal.stretch(&settings, 13..30)?, Stretch { seeds: 13..14, stored: true });
        Ok(())
    }
}
