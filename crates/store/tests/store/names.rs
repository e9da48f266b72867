//! A game whose settings or outcomes change keeps its stored games.

use std::sync::Arc;

use uphill_game::{Observation, Outcomes, Schema, Settings, Value};
use uphill_search::{Piece, Run};
use uphill_store::{Journal, Result};

use crate::toy::{BY_ANN, Shelf, games, run, schema, search, stored};

const SETTINGS: [(&str, i64); 2] = [("sides", 6), ("lean", 0)];

/// The `sides` and `lean` that are played on seed 0. Each scores `100 * sides + lean`.
const PLAYED: [(i64, i64); 4] = [(6, 0), (6, 8), (8, 0), (8, 6)];

fn settings(schema: &Schema, values: &[(&str, i64)]) -> Settings {
    let mut settings = schema.defaults();
    for &(name, value) in values {
        settings.set(schema.setting_index(name).unwrap(), value.into());
    }
    settings
}

/// A journal with the [`PLAYED`] games, opened for a game that now has `later` settings.
fn played_before(shelf: &Shelf, later: &[(&str, i64)]) -> (Journal, Schema) {
    let first = schema(&SETTINGS, &["score"]);
    let journal = shelf.open_as(&first);
    for (sides, lean) in PLAYED {
        let settings = settings(&first, &[("sides", sides), ("lean", lean)]);
        journal.put_games(&settings, 0, &games(&[100 * sides + lean]), BY_ANN).unwrap();
    }
    journal.commit().unwrap();
    drop(journal);
    let later = schema(later, &["score"]);
    (shelf.open_as(&later), later)
}

fn assert_all_are_found(journal: &Journal, schema: &Schema) {
    for ((sides, lean), id) in PLAYED.into_iter().zip(journal.batch_ids().unwrap()) {
        let settings = settings(schema, &[("sides", sides), ("lean", lean)]);
        assert_eq!(stored(journal, &settings, 0..1), games(&[100 * sides + lean]));
        assert_eq!(journal.batch(id).unwrap().unwrap().settings, settings);
    }
    assert_eq!(journal.batch_ids().unwrap().len(), PLAYED.len());
}

#[test]
fn old_games_count_as_played_at_a_new_settings_default_wherever_it_goes() {
    for place in 0..=SETTINGS.len() {
        for name in ["age", "mass", "weight"] {
            let (shelf, mut later) = (Shelf::new(), SETTINGS.to_vec());
            later.insert(place, (name, 3));
            let (journal, schema) = played_before(&shelf, &later);
            assert_all_are_found(&journal, &schema);
            assert_eq!(stored(&journal, &settings(&schema, &[(name, 4)]), 0..1), []);
        }
    }
}

#[test]
fn reordered_settings_find_the_same_games() {
    let shelf = Shelf::new();
    let (journal, schema) = played_before(&shelf, &[("lean", 0), ("sides", 6)]);
    assert_all_are_found(&journal, &schema);
}

#[test]
fn a_changed_default_leaves_games_at_the_values_they_were_played_with() {
    let shelf = Shelf::new();
    let (journal, schema) = played_before(&shelf, &[("sides", 8), ("lean", 6)]);
    assert_all_are_found(&journal, &schema);
    assert_eq!(stored(&journal, &schema.defaults(), 0..1), games(&[806]));
}

#[test]
fn a_gained_setting_keeps_its_first_default_for_old_games() -> Result<()> {
    let shelf = Shelf::new();
    played_before(&shelf, &[("sides", 6), ("lean", 0), ("mass", 3)]).0.commit()?;
    let latest = schema(&[("sides", 6), ("lean", 0), ("mass", 5)], &["score"]);
    let journal = shelf.open_as(&latest);
    assert_eq!(stored(&journal, &latest.defaults(), 0..1), []);
    assert_eq!(stored(&journal, &settings(&latest, &[("mass", 3)]), 0..1), games(&[600]));
    Ok(())
}

#[test]
fn a_dropped_setting_hides_only_the_games_that_used_it_until_it_is_back() -> Result<()> {
    let shelf = Shelf::new();
    let (journal, later) = played_before(&shelf, &[("sides", 6)]);
    assert_eq!(stored(&journal, &later.defaults(), 0..1), games(&[600]));
    assert_eq!(stored(&journal, &settings(&later, &[("sides", 8)]), 0..1), games(&[800]));
    let is_readable = |id| journal.batch(id).unwrap().is_some();
    let readable: Vec<_> = journal.batch_ids()?.into_iter().map(is_readable).collect();
    assert_eq!(readable, [true, false, true, false]);
    journal.commit()?;
    drop(journal);

    let first = schema(&SETTINGS, &["score"]);
    assert_all_are_found(&shelf.open_as(&first), &first);
    Ok(())
}

/// A game with these outcomes, of which it gave those that are `known`. Each is its name's length.
fn game(outcomes: &[&str], known: &[&str]) -> Outcomes {
    let value = |name: &&str| {
        if known.contains(name) { Value::Int(name.len() as i64) } else { Value::Absent }
    };
    let mut game: Outcomes = outcomes.iter().map(value).collect();
    game.extra.insert("remark".into(), "further".into());
    game
}

fn piece_of(index: u64, game: Outcomes) -> Piece {
    let observations = vec![Observation { score: 5.0, outcomes: Some(Arc::new(game)) }];
    Piece { index, runs: vec![Run { observations, ..run(index) }], summary: None }
}

/// Has each version of a game in turn store one game, both singly and in a piece, and read all so
/// far. It gives whether each had outcomes that were new, and whether some games then lack one.
fn evolve(versions: &[&[&str]]) -> Result<Vec<(bool, bool)>> {
    let (shelf, mut said) = (Shelf::new(), Vec::new());
    for (turn, outcomes) in (0..).zip(versions) {
        let (mut journal, schema) = (shelf.try_open()?, schema(&SETTINGS, outcomes));
        said.push((journal.set_schema(&schema)?, journal.has_late_outcomes()?));
        let key = search(&journal, 0, 10);
        journal.put_games(&schema.defaults(), turn, &[game(outcomes, outcomes)], BY_ANN)?;
        journal.put_piece(key, &piece_of(turn, game(outcomes, outcomes)), BY_ANN)?;
        journal.commit()?;

        for (seed, known) in (0..=turn).zip(versions) {
            let expected = game(outcomes, known);
            assert_eq!(journal.piece(key, seed)?.unwrap().piece, piece_of(seed, expected.clone()));
            assert_eq!(stored(&journal, &schema.defaults(), seed..seed + 1), [expected]);
        }
    }
    Ok(said)
}

#[test]
fn a_gained_outcome_is_absent_from_older_games_wherever_it_goes() -> Result<()> {
    for place in 0..=2 {
        let mut later = vec!["score", "time"];
        later.insert(place, "bounces");
        let said = evolve(&[&["score", "time"], &later, &later])?;
        assert_eq!(said, [(true, false), (true, true), (false, true)]);
    }
    Ok(())
}

#[test]
fn a_dropped_outcome_leaves_the_others_as_they_were() -> Result<()> {
    for place in 0..3 {
        let mut later = vec!["score", "time", "bounces"];
        later.remove(place);
        let said = evolve(&[&["score", "time", "bounces"], &later])?;
        assert_eq!(said, [(true, false), (false, false)]);
    }
    Ok(())
}

#[test]
fn an_outcome_that_comes_back_is_lacking_in_the_games_between() -> Result<()> {
    let said = evolve(&[&["score", "time"], &["score"], &["time", "score"]])?;
    assert!(said[2].1, "the tables must have room for a game that lacks it");
    Ok(())
}

#[test]
fn reordered_outcomes_keep_their_values() -> Result<()> {
    let said = evolve(&[
        &["score", "time", "bounces"],
        &["time", "bounces", "score"],
        &["bounces", "time", "score"],
    ])?;
    assert_eq!(said, [(true, false), (false, false), (false, false)]);
    Ok(())
}
