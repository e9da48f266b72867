//! Stores settings and outcomes by name, so that a game can gain some and keep its stored games.
//!
//! The journal notes a usual value for each setting when it first meets it, which is the game's
//! default then. A batch is keyed by the settings that differ from those. A new setting therefore
//! changes no key, and the old games count as played at its default. Nor does a later default.

use std::collections::BTreeMap;
use std::sync::Arc;

use prost::Message;
use sha2::{Digest, Sha256};
use uphill_game::{Outcomes, Schema, Settings, Value};
use uphill_proto::wire;

use crate::{Journal, Result};

/// Settings can be long, as an evolved network is, so the index holds a hash of them.
pub(crate) type Key = [u8; 16];

pub(crate) fn key(encoded_settings: &[u8]) -> Key {
    *Sha256::digest(encoded_settings).first_chunk().expect("a hash is longer")
}

/// How today's schema lies in the journal.
pub(crate) struct Names {
    usual: Settings,
    /// Each setting's place, by its name.
    places: BTreeMap<String, usize>,
    /// The place in a stored game of each of the schema's outcomes, unless it is the same for all.
    outcomes: Option<Vec<usize>>,
    stored_outcomes: usize,
}

impl Default for Names {
    fn default() -> Self {
        let usual = Settings::defaults(Arc::default());
        Self { usual, places: BTreeMap::new(), outcomes: None, stored_outcomes: 0 }
    }
}

impl Names {
    pub fn encode_settings(&self, settings: &Settings) -> Vec<u8> {
        assert_eq!(settings.len(), self.usual.len(), "the journal must be given the game's schema");
        let unusual = self.places.iter().filter(|(_, at)| settings[**at] != self.usual[**at]);
        let values =
            unusual.map(|(name, at)| wire::NamedValue::new(name, &settings[*at])).collect();
        wire::NamedValues { values }.encode_to_vec()
    }

    /// `None` if they turn on a setting that the game no longer has.
    pub fn decode_settings(&self, encoded: &[u8]) -> Result<Option<Settings>> {
        let mut settings = self.usual.clone();
        for named in wire::NamedValues::decode(encoded)?.values {
            let (name, value) = named.into_parts()?;
            let Some(&place) = self.places.get(&*name) else { return Ok(None) };
            settings.set(place, value);
        }
        Ok(Some(settings))
    }

    /// Puts a game's outcomes in their stored order.
    pub fn store(&self, game: &mut wire::Outcomes) {
        let Some(places) = &self.outcomes else { return };
        let mut stored = vec![wire::Value::from(&Value::Absent); self.stored_outcomes];
        for (value, &place) in game.values.drain(..).zip(places) {
            stored[place] = value;
        }
        game.values = stored;
    }

    /// Puts a stored game's outcomes in the schema's order. One that it lacks is absent.
    pub fn restore(&self, game: &mut wire::Outcomes) {
        let absent = || wire::Value::from(&Value::Absent);
        game.values.resize_with(self.stored_outcomes, absent);
        if let Some(places) = &self.outcomes {
            game.values =
                places.iter().map(|&place| std::mem::take(&mut game.values[place])).collect();
        }
    }

    pub fn encode_games(&self, games: &[Outcomes]) -> Vec<u8> {
        let mut batch = wire::Batch::from(games);
        batch.games.iter_mut().for_each(|game| self.store(game));
        batch.encode_to_vec()
    }

    pub fn decode_games(&self, encoded: &[u8]) -> Result<Vec<Outcomes>> {
        let mut batch = wire::Batch::decode(encoded)?;
        batch.games.iter_mut().for_each(|game| self.restore(game));
        Ok(batch.try_into()?)
    }
}

impl Journal {
    /// Tells it the game's settings and outcomes, as they are today. This must come before any game
    /// is stored or read. It says whether the game has outcomes that the journal had not met.
    pub fn set_schema(&mut self, schema: &Schema) -> Result<bool> {
        let mut usual = schema.defaults();
        for (place, setting) in schema.settings.iter().enumerate() {
            let default = wire::Value::from(&setting.default).encode_to_vec();
            self.execute("INSERT OR IGNORE INTO settings VALUES (?, ?)", (&setting.name, default))?;
            let sql = "SELECT usual FROM settings WHERE name = ?";
            let stored: Option<Vec<u8>> = self.one(sql, [&setting.name], |row| row.get(0))?;
            usual.set(place, wire::Value::decode(&*stored.unwrap_or_default())?.try_into()?);
        }

        let sql = "SELECT name FROM outcomes ORDER BY place";
        let mut stored: Vec<String> = self.all(sql, [], |row| row.get(0))?;
        let (known, mut places) = (stored.len(), Vec::new());
        for outcome in &schema.outcomes {
            let place =
                stored.iter().position(|name| *name == outcome.name).unwrap_or(stored.len());
            if place == stored.len() {
                self.execute(
                    "INSERT INTO outcomes VALUES (?, ?, ?)",
                    (place, &outcome.name, known > 0),
                )?;
                stored.push(outcome.name.clone());
            }
            places.push(place);
        }

        // The games from now on lack one that is dropped, which matters if it comes back.
        for dropped in (0..known).filter(|place| !places.contains(place)) {
            self.execute("UPDATE outcomes SET is_late = TRUE WHERE place = ?", [dropped])?;
        }

        let is_in_order = places.iter().copied().eq(0..stored.len());
        self.names = Names {
            usual,
            places: schema.settings.iter().map(|it| it.name.clone()).zip(0..).collect(),
            outcomes: if is_in_order { None } else { Some(places) },
            stored_outcomes: stored.len(),
        };
        Ok(stored.len() > known)
    }

    /// Whether the game has an outcome that it has not always had, which some games then lack.
    pub fn has_late_outcomes(&self) -> Result<bool> {
        let late = self.all("SELECT place FROM outcomes WHERE is_late", [], |row| row.get(0))?;
        let is_kept = |place| self.names.outcomes.as_ref().is_none_or(|kept| kept.contains(place));
        Ok(late.iter().any(is_kept))
    }
}
