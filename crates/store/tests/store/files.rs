//! The journal as a file: what lasts, who may open it, and which formats are refused.

use std::fs;

use rusqlite::Connection;
use uphill_store::{Error, FORMAT_VERSION, Journal, Result, StudyText};

use crate::toy::{BY_ANN, Shelf, die, games, last_piece, search, stored};

#[test]
fn only_what_is_committed_survives_reopening() -> Result<()> {
    let study = StudyText {
        text: "game = 'die'\n".into(),
        defaults: vec![vec!["seed".into()], vec!["set".into(), "a \"dotted\".name".into()]],
    };
    let shelf = Shelf::new();
    let journal = shelf.open();
    let key = search(&journal, 0, 10);
    journal.set_study(&study)?;
    journal.put_games(&die(4), 0, &games(&[1]), BY_ANN)?;
    journal.put_piece(key, &last_piece(0), BY_ANN)?;
    journal.commit()?;
    journal.set_study(&StudyText { text: String::new(), defaults: Vec::new() })?;
    journal.put_games(&die(4), 1, &games(&[2]), BY_ANN)?;
    journal.forget_searches()?;
    drop(journal);

    let journal = shelf.open();
    assert_eq!(journal.study()?, Some(study));
    assert_eq!(stored(&journal, &die(4), 0..2), games(&[1]));
    assert_eq!(journal.piece(key, 0)?.unwrap().piece, last_piece(0));
    assert_eq!(journal.summary(key)?, last_piece(0).summary);
    Ok(())
}

#[test]
fn after_a_roll_back_the_journal_goes_on_from_its_last_commit() -> Result<()> {
    let shelf = Shelf::new();
    let journal = shelf.open();
    journal.put_games(&die(4), 0, &games(&[1]), BY_ANN)?;
    journal.commit()?;
    journal.put_games(&die(4), 1, &games(&[2, 2]), BY_ANN)?;
    journal.roll_back()?;
    journal.put_games(&die(4), 1, &games(&[3]), BY_ANN)?;

    let journal = shelf.commit_and_reopen(journal);
    assert_eq!(stored(&journal, &die(4), 0..3), games(&[1, 3]));
    Ok(())
}

#[test]
fn a_journal_is_locked_until_it_is_dropped() -> Result<()> {
    let shelf = Shelf::new();
    let journal = shelf.commit_and_reopen(shelf.open());
    // The lock must outlast a transaction.
    journal.commit()?;
    assert!(matches!(shelf.try_open(), Err(Error::Locked)));

    journal.put_games(&die(4), 0, &games(&[1]), BY_ANN)?;
    let journal = shelf.commit_and_reopen(journal);
    assert_eq!(stored(&journal, &die(4), 0..1), games(&[1]));
    Ok(())
}

/// Why a journal in this format is not opened, and why its progress is not read.
fn refusals(format: u32) -> [Error; 2] {
    let shelf = Shelf::new();
    shelf.open().commit().unwrap();
    let pragmas = format!("PRAGMA user_version = {format}; PRAGMA application_id = {format}");
    Connection::open(shelf.path()).unwrap().execute_batch(&pragmas).unwrap();
    let before = fs::read(shelf.path()).unwrap();
    let errors = [shelf.try_open().err(), Journal::overview(&shelf.path()).err()];
    assert!(fs::read(shelf.path()).unwrap() == before, "a refused journal was changed");
    errors.map(Option::unwrap)
}

#[test]
fn a_newer_format_is_refused() {
    for error in refusals(FORMAT_VERSION + 1) {
        assert!(matches!(error, Error::NewerFormat(it) if it == FORMAT_VERSION + 1), "{error}");
    }
}

#[test]
fn a_format_from_before_the_first_release_is_refused() {
    for error in refusals(1) {
        assert!(matches!(error, Error::UnreleasedFormat(1)), "{error}");
    }
}
