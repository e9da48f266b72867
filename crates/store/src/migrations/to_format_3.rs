//! Format 2 keyed games by the places of their settings, put a program's further outcomes at the end
//! of its row as names and values in turn, gave origins as worker ids, and noted no defaults. Each
//! search had held-out games of its own.

use std::collections::BTreeMap;

use prost::Message;
use rusqlite::{Connection, OptionalExtension};
use sha2::{Digest, Sha256};
use toml::{Table, Value as Toml};
use uphill_game::Value;
use uphill_proto::wire;

use super::{FindSchema, released_defaults};
use crate::{Error, Result};

/// A game as a journal of format 2 knew it.
pub struct OldGame {
    /// Each with its default, in the order of a stored row.
    pub settings: Vec<(String, Value)>,
    outcomes: Vec<String>,
}

pub fn migrate(db: &Connection, find_schema: FindSchema) -> Result<()> {
    db.execute_batch(include_str!("to_format_3.sql"))?;
    // Without a study nothing was played.
    if let Some(text) = note(db, "study")? {
        let study: Table = text.parse().map_err(|_| damaged("its study is not TOML"))?;
        let game = old_game(&study, find_schema)?;
        name_columns(db, &game)?;
        copy_batches(db, &game)?;
        type_versions(db, &study)?;
        retire_held_out_games(db)?;
        let (text, defaults) = released_defaults::find(text, &study, &game);
        set_note(db, "study", text.as_bytes())?;
        set_note(db, "defaults", Toml::from(defaults).to_string().as_bytes())?;
    }
    Ok(db.execute_batch("DROP TABLE old_batches")?)
}

fn old_game(study: &Table, find_schema: FindSchema) -> Result<OldGame> {
    let name = study.get("game").and_then(Toml::as_str).unwrap_or_default();
    if name == "command" {
        return Ok(program(study));
    }
    let released: Table = include_str!("released_games.toml").parse().expect("it is TOML");
    if let Some(game) = released.get(name) {
        let settings = game["settings"].as_table().into_iter().flatten();
        return Ok(OldGame {
            settings: settings.map(|(name, default)| (name.clone(), value(default))).collect(),
            outcomes: game["outcomes"].clone().try_into().expect("they are names"),
        });
    }
    // A user's own game, which may have gained settings since.
    let schema = find_schema(name).ok_or_else(|| Error::UnknownGame(name.to_owned()))?;
    let named = setting_names(study);
    let settings = schema.settings.iter().filter(|setting| named.contains(&setting.name));
    Ok(OldGame {
        settings: settings.map(|it| (it.name.clone(), it.default.clone())).collect(),
        outcomes: schema.outcomes.into_iter().map(|outcome| outcome.name).collect(),
    })
}

/// An outside program has the settings that its study names, in the order of their names.
fn program(study: &Table) -> OldGame {
    let objective = study.get("maximize").or(study.get("minimize")).and_then(Toml::as_str);
    let mut outcomes = vec![objective.unwrap_or_default().to_owned(), "failed".to_owned()];
    if study.get("command").and_then(|table| table.get("instances")).is_some() {
        outcomes.push("instance".to_owned());
    }
    let settings = setting_names(study).into_iter().map(|name| (name, Value::Absent));
    OldGame { settings: settings.collect(), outcomes }
}

/// A stored study names every setting of its game.
fn setting_names(study: &Table) -> Vec<String> {
    let sections =
        ["set", "compare", "tune"].into_iter().filter_map(|it| study.get(it)?.as_table());
    let mut names: Vec<_> = sections.flat_map(Table::keys).cloned().collect();
    names.sort();
    names
}

pub fn value(toml: &Toml) -> Value {
    toml.clone().try_into().unwrap_or(Value::Absent)
}

fn name_columns(db: &Connection, game: &OldGame) -> Result<()> {
    for (name, default) in &game.settings {
        let usual = wire::Value::from(default).encode_to_vec();
        db.execute("INSERT INTO settings VALUES (?, ?)", (name, usual))?;
    }
    for (place, name) in game.outcomes.iter().enumerate() {
        db.execute("INSERT INTO outcomes VALUES (?, ?, FALSE)", (place, name))?;
    }
    Ok(())
}

fn copy_batches(db: &Connection, game: &OldGame) -> Result<()> {
    let mut select =
        db.prepare("SELECT id, seed, games, worker, settings, data FROM old_batches")?;
    let mut insert = db.prepare("INSERT INTO batches VALUES (?, ?, ?, ?, ?, ?, ?, ?)")?;
    for row in
        select.query_map([], |row| <(i64, u64, u64, i64, Vec<u8>, Vec<u8>)>::try_from(row))?
    {
        let (id, seed, games, worker, settings, data) = row?;
        let (origin, worker) = match worker {
            0 => ("reference", None),
            2 => ("stand-in", None),
            4 => ("earlier", None),
            worker => ("worker", Some(worker)),
        };
        let settings = named_settings(&settings, game)?;
        let key = &Sha256::digest(&settings)[..16];
        let data = named_outcomes(&data, game)?;
        insert.execute((id, key, seed, games, origin, worker, &settings, data))?;
    }
    Ok(())
}

/// Those that are not at their defaults, in the order of their names.
fn named_settings(row: &[u8], game: &OldGame) -> Result<Vec<u8>> {
    let row = wire::Row::decode(row)?.values;
    if row.len() != game.settings.len() {
        return Err(damaged("a game has other settings than its study"));
    }
    let mut unusual = BTreeMap::new();
    for ((name, default), value) in game.settings.iter().zip(row) {
        let value = Value::try_from(value)?;
        if value != *default {
            unusual.insert(name, value);
        }
    }
    let values = unusual.iter().map(|(name, value)| wire::NamedValue::new(name, value)).collect();
    Ok(wire::NamedValues { values }.encode_to_vec())
}

fn named_outcomes(batch: &[u8], game: &OldGame) -> Result<Vec<u8>> {
    // An old row decodes as outcomes that are all in `values`.
    let mut batch = wire::Batch::decode(batch)?;
    for outcomes in &mut batch.games {
        let further = outcomes.values.split_off(game.outcomes.len().min(outcomes.values.len()));
        for pair in further.chunks_exact(2) {
            let name = Value::try_from(pair[0].clone())?.to_string();
            outcomes.extra.push(wire::NamedValue { name, value: Some(pair[1].clone()) });
        }
    }
    Ok(batch.encode_to_vec())
}

/// They were lines of a name and a number: the game's, the seeds', and then each method's.
fn type_versions(db: &Connection, study: &Table) -> Result<()> {
    let text = note(db, "versions")?.unwrap_or_default();
    let parse = |line: &str| {
        let (name, version) = line.rsplit_once(' ')?;
        Some((name.to_owned(), version.parse().ok()?))
    };
    let lines: Option<Vec<(String, u32)>> = text.lines().map(parse).collect();
    let Some([(game, rules), _seeds, methods @ ..]) = lines.as_deref() else {
        return Err(damaged("it does not say what it was run with"));
    };
    let mut methods = methods.to_vec();
    for (name, version) in &mut methods {
        if searched_otherwise(db, study, name)? {
            *version = 0;
        }
    }
    // The seeds of version 2 differ only in the held-out games, which are seen to below.
    let methods = methods.into_iter().collect();
    let versions = wire::Versions { game: game.clone(), rules: *rules, seeds: 2, methods };
    set_note(db, "versions", &versions.encode_to_vec())
}

/// Whether a method was told other scores than it would be now, which makes it an earlier version.
/// It took stand-ins as they were, and all its evaluations met the same few of many instances.
fn searched_otherwise(db: &Connection, study: &Table, method: &str) -> Result<bool> {
    let get = |section: &str, key: &str| study.get(section)?.get(key);
    let instances = get("command", "instances").and_then(Toml::as_array).map_or(0, Vec::len);
    let games = get("search", "games").and_then(Toml::as_integer).unwrap_or(0);
    let has_stand_ins = db.prepare("SELECT 1 FROM batches WHERE origin = 'stand-in'")?.exists([])?;
    Ok(has_stand_ins || method != "race" && instances as i64 > games)
}

/// A finished search keeps its held-out games, though nobody could replay them now. One that was
/// stopped among them will play the common ones.
fn retire_held_out_games(db: &Connection) -> Result<()> {
    let mut select = db.prepare(
        "SELECT id, data, (series, start, budget) IN (SELECT series, start, budget FROM searches)
         FROM pieces",
    )?;
    let mut found = Vec::new();
    for row in select.query_map([], |row| <(i64, Vec<u8>, bool)>::try_from(row))? {
        let (id, data, is_finished) = row?;
        let piece = wire::Piece::decode(&*data)?;
        if piece.runs.iter().any(|run| run.evaluation.is_none()) {
            found.push((id, is_finished || piece.summary.is_some()));
        }
    }
    for (id, is_kept) in found {
        db.execute("DELETE FROM audits WHERE piece = ?", [id])?;
        if is_kept {
            db.execute("UPDATE pieces SET origin = 'earlier', worker = NULL WHERE id = ?", [id])?;
        } else {
            db.execute("DELETE FROM pieces WHERE id = ?", [id])?;
        }
    }
    Ok(())
}

fn note(db: &Connection, name: &str) -> Result<Option<String>> {
    let read =
        |row: &rusqlite::Row| Ok(String::from_utf8_lossy(row.get_ref(0)?.as_blob()?).into_owned());
    Ok(db.query_row("SELECT value FROM notes WHERE name = ?", [name], read).optional()?)
}

fn set_note(db: &Connection, name: &str, value: &[u8]) -> Result<()> {
    db.execute("REPLACE INTO notes VALUES (?, ?)", (name, value))?;
    Ok(())
}

fn damaged(why: &str) -> Error {
    Error::Damaged(why.to_owned())
}
