//! Damage to a journal's file, and readers that leave the file alone.

use std::fs;

use uphill_store::{Error, Journal, Result, StudyText, fence};

use crate::toy::{BY_ANN, Shelf, die, games, last_piece, piece, search, stored};

const GAMES: u64 = 300;

/// A closed journal in which the game with each seed scored that seed.
fn filled() -> Result<Shelf> {
    let shelf = Shelf::new();
    let journal = shelf.open();
    journal.set_study(&StudyText { text: "game = 'die'\n".into(), defaults: Vec::new() })?;
    for seed in 0..GAMES {
        journal.put_games(&die(4), seed, &games(&[seed as i64]), BY_ANN)?;
    }
    let key = search(&journal, 0, 10);
    for piece in [piece(0), piece(1), last_piece(2)] {
        journal.put_piece(key, &piece, BY_ANN)?;
    }
    journal.commit()?;
    Ok(shelf)
}

/// How many games these bytes give back. None may be wrong.
fn games_left(bytes: &[u8]) -> Result<u64> {
    let shelf = Shelf::new();
    fs::write(shelf.path(), bytes).unwrap();
    drop(shelf.try_open()?);
    let journal = shelf.open();
    journal.verify()?;
    assert_eq!(journal.study()?.unwrap().text, "game = 'die'\n");
    let key = search(&journal, 0, 10);
    let pieces = (0..journal.piece_count(key)?).map(|it| journal.piece(key, it).unwrap().unwrap());
    let pieces = Vec::from_iter(pieces.map(|stored| stored.piece));
    assert!([piece(0), piece(1), last_piece(2)].starts_with(&pieces));
    assert!(journal.summary(key)?.is_none() || pieces.len() == 3);
    let mut left = 0;
    for seed in 0..GAMES {
        let found = stored(&journal, &die(4), seed..seed + 1);
        assert!(found.is_empty() || found == games(&[seed as i64]));
        left += found.len() as u64;
    }
    Ok(left)
}

#[test]
fn no_flipped_bit_gives_a_wrong_game_and_most_cost_at_most_one() -> Result<()> {
    let good = fs::read(filled()?.path()).unwrap();
    let used: Vec<_> = (0..good.len()).filter(|at| good[*at] != 0).collect();
    let (mut rng, mut cheap) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..100 {
        let (mut bytes, at) = (good.clone(), used[rng.usize(..used.len())]);
        bytes[at] ^= 1 << rng.u8(..8);
        match games_left(&bytes) {
            Ok(left) => cheap += u64::from(left >= GAMES - 1),
            Err(error) => assert!(matches!(error, Error::Ruined(_)), "{at}: {error}"),
        }
    }
    assert!(cheap >= 90, "{cheap}");
    Ok(())
}

#[test]
fn a_damaged_study_header_or_statement_costs_no_game() -> Result<()> {
    let good = fs::read(filled()?.path()).unwrap();
    let find = |text: &str| good.windows(text.len()).position(|it| it == text.as_bytes()).unwrap();
    for at in [0, 16, 63, find("game = 'die'"), find("sides"), find("TABLE batches")] {
        let mut bytes = good.clone();
        bytes[at] ^= 1;
        assert_eq!(games_left(&bytes)?, GAMES, "{at}");
    }
    Ok(())
}

#[test]
fn a_lost_page_or_end_costs_only_its_own_games() -> Result<()> {
    let good = fs::read(filled()?.path()).unwrap();
    let mut costly = 0;
    for page in 1..good.len() / 4096 {
        let mut bytes = good.clone();
        bytes[page * 4096..][..4096].fill(0);
        costly += u32::from(!games_left(&bytes).is_ok_and(|left| left > GAMES / 2));
    }
    // Two pages list the tables, and one leads to all the games.
    assert!(costly <= 3, "{costly}");
    assert!(games_left(&good[..good.len() - 5000])? > GAMES / 2);
    Ok(())
}

#[test]
fn readers_see_the_last_commit_and_change_no_file() -> Result<()> {
    let shelf = filled()?;
    let files = || {
        let entries = fs::read_dir(shelf.path().parent().unwrap()).unwrap();
        let mut paths = Vec::from_iter(entries.map(|entry| entry.unwrap().path()));
        paths.sort();
        Vec::from_iter(paths.into_iter().map(|path| (fs::read(&path).unwrap(), path)))
    };
    let read = |batches: u64| {
        let before = files();
        assert!(Journal::overview(&shelf.path())?.study.is_some());
        let snapshot = Journal::snapshot(&shelf.path(), &|_| None)?;
        assert_eq!(snapshot.batch_ids()?.len() as u64, batches);
        drop(snapshot);
        assert!(files() == before);
        Ok::<_, Error>(())
    };
    read(GAMES)?;
    let journal = shelf.open();
    journal.put_games(&die(5), 0, &games(&[1]), BY_ANN)?;
    journal.commit()?;
    journal.put_games(&die(5), 1, &games(&[1]), BY_ANN)?;
    read(GAMES + 1)
}

#[test]
fn a_writer_that_is_fenced_off_no_longer_reaches_the_journal() -> Result<()> {
    let shelf = filled()?;
    let put = |journal: &Journal, score| {
        journal.put_games(&die(5), score as u64, &games(&[score]), BY_ANN)?;
        journal.commit()
    };
    let old = shelf.open();
    put(&old, 0)?;
    fence(&shelf.path())?;
    let new = shelf.open();
    put(&new, 1)?;
    put(&old, 2)?;
    drop(old);
    assert_eq!(Journal::snapshot(&shelf.path(), &|_| None)?.batch_ids()?.len() as u64, GAMES + 2);
    assert_eq!(stored(&shelf.commit_and_reopen(new), &die(5), 0..3), games(&[0, 1]));
    Ok(())
}
