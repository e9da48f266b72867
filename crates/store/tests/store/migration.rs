//! The first release's journals, brought to today's format.

use std::collections::{BTreeMap, BTreeSet};

use prost::Message;
use rusqlite::Connection;
use rusqlite::types::Value as Cell;
use toml::{Table, Value as Toml};
use uphill_game::{Outcomes, Value};
use uphill_proto::wire;
use uphill_search::Piece;
use uphill_store::{Journal, Origin, Result, WorkerId};

use crate::released::{Released, cells, contents, rows, structure};
use crate::toy::{Shelf, stored};

fn migrated(released: Released) -> Shelf {
    let shelf = released.copy();
    shelf.try_open().unwrap().commit().unwrap();
    shelf
}

fn values(row: &[wire::Value]) -> Vec<Value> {
    row.iter().map(|value| value.clone().try_into().unwrap()).collect()
}

/// The release's workers had odd ids, and these even ones stood for other origins.
fn origin(worker: i64, coordinator: Origin) -> Origin {
    match worker {
        0 => coordinator,
        2 => Origin::StandIn,
        4 => Origin::Earlier,
        _ => Origin::Worker(WorkerId(worker)),
    }
}

#[test]
fn the_tables_and_indexes_are_those_of_a_fresh_journal() {
    let fresh = Shelf::new();
    fresh.open().commit().unwrap();
    for released in Released::all() {
        assert_eq!(structure(&migrated(released)), structure(&fresh), "{released}");
    }
}

#[test]
fn every_batch_is_found_by_its_settings_with_its_games_and_its_origin() -> Result<()> {
    let mut origins = BTreeSet::new();
    for released in Released::all() {
        let sql = "SELECT id, seed, worker, settings, data FROM batches ORDER BY id";
        let old =
            rows(&released.copy(), sql, |row| <(i64, u64, i64, Vec<u8>, Vec<u8>)>::try_from(row));
        let (shelf, schema) = (migrated(released), released.schema());
        let journal = shelf.open_as(&schema);
        journal.verify()?;
        assert!(!journal.has_late_outcomes()? && !journal.has_old_games()?, "{released}");
        assert_eq!(journal.batch_ids()?, Vec::from_iter(old.iter().map(|row| row.0)), "{released}");
        for (id, seed, worker, settings, data) in old {
            let batch = journal.batch(id)?.unwrap();
            assert_eq!((batch.seed, batch.origin), (seed, origin(worker, Origin::Reference)));
            assert_eq!(*batch.settings, values(&wire::Row::decode(&*settings)?.values));
            let old = wire::Batch::decode(&*data)?.games;
            assert_eq!(batch.games.len(), old.len());
            for (game, old) in batch.games.iter().zip(&old) {
                assert_eq!(as_released(game), values(&old.values), "{released}");
            }
            let seeds = seed..seed + old.len() as u64;
            assert_eq!(stored(&journal, &batch.settings, seeds), batch.games, "{released}");
            origins.insert(batch.origin);
        }
    }
    assert!(origins.contains(&Origin::Reference) && origins.contains(&Origin::StandIn));
    assert!(origins.iter().any(|origin| matches!(origin, Origin::Worker(_))));
    Ok(())
}

/// The release put further outcomes at the end of a row, as names and values in turn.
fn as_released(game: &Outcomes) -> Vec<Value> {
    let further = game.extra.iter().flat_map(|(name, value)| [(**name).into(), value.clone()]);
    game.values.iter().cloned().chain(further).collect()
}

#[test]
fn every_piece_keeps_its_search_its_runs_and_but_for_held_out_games_its_origin() -> Result<()> {
    let mut origins = BTreeSet::new();
    for released in Released::all() {
        let sql = "SELECT pieces.id, arm, method, start, budget, worker, data
                   FROM pieces JOIN series ON series.id = series";
        let old = rows(&released.copy(), sql, |row| {
            <(i64, String, String, u64, u64, i64, Vec<u8>)>::try_from(row)
        });
        let shelf = migrated(released);
        assert_eq!(cells(&shelf, "SELECT id FROM pieces").len(), old.len(), "{released}");
        let journal = shelf.open_as(&released.schema());
        for (id, arm, method, start, budget, worker, data) in old {
            let stored = journal.piece_with_id(id)?.unwrap();
            assert_eq!(stored.key.series, journal.series(&arm, &method)?);
            assert_eq!((stored.key.start, stored.key.budget.unwrap_or(0)), (start, budget));
            let is_replayable = stored.piece.runs.iter().all(|run| run.evaluation.is_some());
            let expected =
                if is_replayable { origin(worker, Origin::Hosted) } else { Origin::Earlier };
            assert_eq!(stored.origin, expected, "{released}");
            assert!(stored.piece == Piece::try_from(wire::Piece::decode(&*data)?)?, "{released}");
            if stored.piece.summary.is_some() {
                assert_eq!(journal.summary(stored.key)?, stored.piece.summary, "{released}");
            }
            origins.insert(stored.origin);
        }
    }
    assert!(origins.contains(&Origin::Earlier));
    assert!(origins.iter().any(|origin| matches!(origin, Origin::Worker(_))));
    Ok(())
}

#[test]
fn games_that_were_kept_from_an_earlier_simulator_stay_marked_so() -> Result<()> {
    let released = Released { case: "program", state: "finished" };
    let shelf = released.copy();
    // What the release did on `--accept-changes`.
    Connection::open(shelf.path())?
        .execute("UPDATE batches SET worker = 4 WHERE worker != 2", [])?;
    let journal = shelf.open_as(&released.schema());
    let origin = |id| journal.batch(id).unwrap().unwrap().origin;
    let origins: BTreeSet<_> = journal.batch_ids()?.into_iter().map(origin).collect();
    assert_eq!(origins, [Origin::StandIn, Origin::Earlier].into());
    for id in journal.batch_ids()? {
        let batch = journal.batch(id)?.unwrap();
        let is_old = journal.provenance(&batch.settings, batch.seed)?.is_old;
        assert!(is_old || batch.origin == Origin::StandIn);
    }
    Ok(())
}

#[test]
fn the_tables_that_did_not_change_keep_their_rows() {
    for released in Released::all() {
        let (old, new) = (contents(&released.copy()), contents(&migrated(released)));
        for table in ["series", "searches", "workers"] {
            let without_checksums = new[table].iter().map(|row| &row[..row.len() - 1]);
            assert!(without_checksums.eq(&old[table]), "{table} of {released}");
        }
    }
}

#[test]
fn a_programs_further_outcomes_come_back_by_name() -> Result<()> {
    for released in Released::all().filter(|released| released.case == "program") {
        let (shelf, schema) = (migrated(released), released.schema());
        let journal = shelf.open_as(&schema);
        let mut played = 0;
        for id in journal.batch_ids()? {
            let batch = journal.batch(id)?.unwrap();
            for game in &batch.games {
                let has_failed = batch.origin == Origin::StandIn;
                assert_eq!(game.get(&schema, "failed"), Some(&has_failed.into()));
                if has_failed {
                    assert_eq!(game.get(&schema, "score").unwrap().as_real(), Some(-100.0));
                    assert!(game.extra.is_empty());
                } else {
                    // The script gives `hash % 50 + 10`.
                    let steps = game.get(&schema, "steps").unwrap().as_int().unwrap();
                    assert!((10..60).contains(&steps) && game.extra.len() == 1, "{game:?}");
                    played += 1;
                }
            }
        }
        assert!(played > 0);
    }
    Ok(())
}

/// Each value that is no table, by its names from the top.
fn leaves(table: &Table) -> BTreeMap<Vec<String>, Toml> {
    let mut found = BTreeMap::new();
    for (name, value) in table {
        let below = match value {
            Toml::Table(inner) => leaves(inner),
            leaf => [(Vec::new(), leaf.clone())].into(),
        };
        found.extend(
            below.into_iter().map(|(key, leaf)| ([vec![name.clone()], key].concat(), leaf)),
        );
    }
    found
}

/// Whether a key only lists the files that a study was found to need.
fn is_derived(key: &[String]) -> bool {
    key[0] == "files" || key[0] == "hashes" || key == ["command", "files"]
}

#[test]
fn the_keys_noted_as_defaults_are_those_that_the_user_left_out() -> Result<()> {
    for released in Released::all() {
        let shelf = migrated(released);
        let study = shelf.try_open()?.study()?.unwrap();
        let stored = leaves(&study.text.parse().unwrap());
        for (key, value) in leaves(&released.as_run()) {
            assert_eq!(stored.get(&key), Some(&value), "{key:?} of {released}");
        }

        // None of these studies spells out a default, which could not be told from one left out.
        let written = leaves(&released.written());
        let left_out =
            stored.into_keys().filter(|key| !written.contains_key(key) && !is_derived(key));
        let (left_out, noted) =
            (BTreeSet::from_iter(left_out), BTreeSet::from_iter(study.defaults));
        let wrong: Vec<_> = left_out.symmetric_difference(&noted).collect();
        assert!(wrong.is_empty(), "{released}: {wrong:?}");
    }
    Ok(())
}

#[test]
fn the_versions_and_the_progress_are_read() -> Result<()> {
    for released in Released::all() {
        let (study, shelf) = (released.as_run(), migrated(released));
        let journal = shelf.try_open()?;
        let versions = journal.versions()?;
        assert_eq!((Some(&*versions.game), versions.seeds), (study["game"].as_str(), 2));
        let methods: BTreeSet<String> = study["search"]["methods"].clone().try_into().unwrap();
        assert!(versions.methods.keys().eq(&methods), "{released}");

        let progress = Journal::overview(&released.copy().path())?.progress;
        assert_eq!(progress.phase() >= wire::Phase::Tables, released.state == "finished");
        assert_eq!(journal.progress()?, progress);
    }
    Ok(())
}

#[test]
fn without_a_commit_a_journal_is_still_format_2_and_whole() {
    for released in Released::all() {
        let (untouched, shelf) = (released.copy(), released.copy());
        drop(shelf.open_as(&released.schema()));
        assert_eq!(cells(&shelf, "PRAGMA user_version"), [[Cell::Integer(2)]]);
        assert_eq!(cells(&shelf, "PRAGMA integrity_check"), [[Cell::Text("ok".into())]]);
        assert_eq!(structure(&shelf), structure(&untouched), "{released}");
        assert!(contents(&shelf) == contents(&untouched), "{released}");
    }
}
