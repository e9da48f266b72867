//! Single games: which result stands, where it came from, and stand-ins.

use uphill_game::{Outcomes, Settings};
use uphill_store::{Origin, Result, ResultId, StoredBatch, Stretch};

use crate::toy::{BY_ANN, BY_BOB, Shelf, die, games, piece, search, stored};

#[test]
fn overlapping_batches_keep_each_games_first_result() -> Result<()> {
    let shelf = Shelf::new();
    let journal = shelf.open();
    let put =
        |seed, count, score| journal.put_games(&die(4), seed, &games(&vec![score; count]), BY_ANN);
    put(12, 2, 1)?;
    put(10, 6, 2)?;
    put(18, 1, 3)?;
    assert_eq!(put(11, 3, 4)?, None);

    let journal = shelf.commit_and_reopen(journal);
    assert_eq!(stored(&journal, &die(4), 11..20), games(&[2, 1, 1, 2, 2]));
    assert_eq!(journal.stretch(&die(4), 16..30)?, Stretch { seeds: 16..18, stored: false });
    assert_eq!(journal.stretch(&die(4), 13..30)?, Stretch { seeds: 13..14, stored: true });
    assert_eq!(journal.stretch(&die(6), 13..30)?, Stretch { seeds: 13..30, stored: false });
    Ok(())
}

#[test]
fn a_batch_that_is_split_keeps_each_result_at_its_seed() -> Result<()> {
    let shelf = Shelf::new();
    let journal = shelf.open();
    journal.put_games(&die(4), 2, &games(&[-1]), BY_ANN)?;
    journal.put_games(&die(4), 0, &games(&[10, 11, 12, 13, 14]), BY_BOB)?;
    assert_eq!(stored(&journal, &die(4), 0..9), games(&[10, 11, -1, 13, 14]));
    assert_eq!(stored(&journal, &die(4), 1..4), games(&[11, -1, 13]));
    Ok(())
}

#[test]
fn every_origin_comes_back() -> Result<()> {
    let origins =
        [BY_ANN, BY_BOB, Origin::Reference, Origin::Hosted, Origin::StandIn, Origin::Earlier];
    let shelf = Shelf::new();
    let mut journal = shelf.open();
    for (seed, origin) in (0..).zip(origins) {
        let batch = StoredBatch { settings: die(4), seed, origin, games: games(&[seed as i64]) };
        let Some(ResultId::Batch(id)) = journal.put_games(&die(4), seed, &batch.games, origin)?
        else {
            panic!("it was not stored");
        };
        let key = search(&journal, seed, 10);
        journal.put_piece(key, &piece(0), origin)?;

        journal = shelf.commit_and_reopen(journal);
        assert_eq!(journal.batch(id)?, Some(batch));
        assert_eq!(journal.piece(key, 0)?.unwrap().origin, origin);
    }
    Ok(())
}

#[test]
fn stand_ins_are_renewed_or_forgotten_and_played_games_stay() -> Result<()> {
    let shelf = Shelf::new();
    let journal = shelf.open();
    journal.put_games(&die(4), 0, &games(&[3]), BY_ANN)?;
    journal.put_games(&die(4), 1, &games(&[-1]), Origin::StandIn)?;
    journal.put_games(&die(4), 2, &games(&[-1]), BY_ANN)?;
    journal.put_games(&die(6), 7, &games(&[-1]), Origin::StandIn)?;
    assert!(!journal.renew_stand_ins(|_, _| games(&[-1]).pop())?);

    let by_job = |settings: Settings, seed: u64| {
        Some(Outcomes::new([(100 * settings.int("sides") + seed as i64).into()]))
    };
    assert!(journal.renew_stand_ins(by_job)?);
    let journal = shelf.commit_and_reopen(journal);
    assert_eq!(stored(&journal, &die(4), 0..3), games(&[3, 401, -1]));
    assert_eq!(stored(&journal, &die(6), 7..8), games(&[607]));
    assert!(!journal.renew_stand_ins(by_job)?);

    assert!(journal.renew_stand_ins(|_, _| None)?);
    assert_eq!(journal.stretch(&die(4), 1..3)?, Stretch { seeds: 1..2, stored: false });
    assert_eq!(journal.batch_ids()?.len(), 2);
    Ok(())
}
