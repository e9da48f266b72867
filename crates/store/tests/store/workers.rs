//! What barring a worker takes away, and what it leaves.

use uphill_store::{Audit, Dissent, Origin, Result, Standing, WorkerId};

use crate::toy::{ANN, BOB, BY_ANN, BY_BOB, Shelf, die, games, last_piece, piece, search, stored};

#[test]
fn a_workers_standing_outlasts_its_visit() -> Result<()> {
    let shelf = Shelf::new();
    let journal = shelf.open();
    let standing = |name: &str, checked, barred| Standing { name: name.into(), checked, barred };
    assert_eq!(journal.enrol(ANN, "ann")?, standing("ann", false, false));
    journal.enrol(BOB, "bob")?;
    journal.mark_checked(ANN)?;
    journal.bar(BOB)?;

    let journal = shelf.commit_and_reopen(journal);
    assert_eq!(journal.enrol(ANN, "ann")?, standing("ann", true, false));
    assert_eq!(journal.enrol(BOB, "bob")?, standing("bob", false, true));
    Ok(())
}

#[test]
fn barring_forgets_the_workers_games_and_no_others() -> Result<()> {
    let shelf = Shelf::new();
    let journal = shelf.open();
    let origins = [BY_ANN, Origin::Reference, Origin::StandIn, Origin::Earlier, BY_BOB];
    for (seed, origin) in (0..).zip(origins) {
        journal.put_games(&die(4), seed, &games(&[seed as i64]), origin)?;
    }
    journal.bar(BOB)?;
    assert_eq!(stored(&journal, &die(4), 0..5), games(&[0, 1, 2, 3]));

    journal.put_games(&die(4), 4, &games(&[9]), BY_ANN)?;
    assert_eq!(stored(&journal, &die(4), 0..5), games(&[0, 1, 2, 3, 9]));
    Ok(())
}

#[test]
fn barring_forgets_every_search_that_may_have_built_on_the_worker() -> Result<()> {
    let shelf = Shelf::new();
    let journal = shelf.open();
    let searches = [
        ([BY_ANN, BY_ANN], true),
        ([Origin::Earlier, BY_ANN], true),
        ([BY_BOB, BY_ANN], false),
        ([BY_ANN, BY_BOB], false),
        ([Origin::Hosted, Origin::Hosted], false),
    ];
    for (start, ([first, last], _)) in (0..).zip(searches) {
        journal.put_piece(search(&journal, start, 10), &piece(0), first)?;
        journal.put_piece(search(&journal, start, 10), &last_piece(1), last)?;
    }
    // A search that has grown recalls its games from under the earlier budget.
    journal.put_piece(search(&journal, 9, 10), &last_piece(0), BY_BOB)?;
    journal.put_piece(search(&journal, 9, 20), &last_piece(0), BY_ANN)?;
    journal.bar(BOB)?;

    for (start, (_, is_kept)) in (0..).zip(searches) {
        let key = search(&journal, start, 10);
        assert_eq!(journal.piece_count(key)?, if is_kept { 2 } else { 0 }, "search {start}");
        assert_eq!(journal.summary(key)?.is_some(), is_kept, "search {start}");
    }
    let grown = search(&journal, 9, 20);
    assert_eq!((journal.piece_count(grown)?, journal.summary(grown)?), (0, None));
    Ok(())
}

#[test]
fn barring_drops_the_workers_dissents_and_the_audits_of_what_is_gone() -> Result<()> {
    let shelf = Shelf::new();
    let journal = shelf.open();
    let audit_of_game = |seed, author| {
        let result = journal.put_games(&die(4), seed, &games(&[1]), Origin::Worker(author))?;
        journal.open_audit(author, result.unwrap())
    };
    let (cleared, disputed) = (audit_of_game(0, ANN)?, audit_of_game(1, ANN)?);
    let dissent = Dissent { worker: WorkerId(6), answer: vec![7] };
    journal.record_dissent(cleared.id, &Dissent { worker: BOB, answer: vec![8] })?;
    journal.record_dissent(disputed.id, &dissent)?;
    audit_of_game(2, BOB)?;
    let key = search(&journal, 0, 10);
    journal.put_piece(key, &piece(0), BY_BOB)?;
    journal.open_audit(ANN, journal.put_piece(key, &piece(1), BY_ANN)?.unwrap())?;
    journal.bar(BOB)?;

    let journal = shelf.commit_and_reopen(journal);
    assert_eq!(journal.audits()?, [cleared, Audit { dissent: Some(dissent), ..disputed }]);
    Ok(())
}
