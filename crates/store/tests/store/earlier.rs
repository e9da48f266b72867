//! What is kept of a search whose method has changed, and of games whose simulator has.

use uphill_store::{EarlierRuns, Journal, Origin, Result, SearchKey};

use crate::toy::{ANN, BY_ANN, Shelf, die, games, last_piece, piece, run, search, stored};

/// The budget and the origin of each of a start's pieces.
fn pieces(journal: &Journal, key: SearchKey) -> Vec<(u64, Origin)> {
    let pieces = journal.pieces_of(key.series, key.start).unwrap();
    pieces.iter().map(|stored| (stored.key.budget.unwrap(), stored.origin)).collect()
}

#[test]
fn an_unfinished_search_gives_up_its_pieces_for_its_earlier_runs() -> Result<()> {
    let shelf = Shelf::new();
    let journal = shelf.open();
    let (retired, other) = (search(&journal, 0, 10), search(&journal, 1, 10));
    let audit = |key| journal.open_audit(ANN, journal.put_piece(key, &piece(0), BY_ANN)?.unwrap());
    audit(retired)?;
    let kept = audit(other)?;
    // More runs than one row holds.
    let earlier =
        EarlierRuns { recorded: (0..2500).map(run).collect(), in_batches: vec![run(9), run(3)] };
    journal.retire_search(retired.series, retired.start, &earlier)?;

    let journal = shelf.commit_and_reopen(journal);
    assert!(journal.earlier_runs(retired.series, retired.start)? == earlier);
    assert_eq!(pieces(&journal, retired), []);
    assert!(journal.earlier_runs(other.series, other.start)?.is_empty());
    assert_eq!(pieces(&journal, other), [(10, BY_ANN)]);
    assert_eq!(journal.audits()?, [kept]);
    Ok(())
}

#[test]
fn a_finished_search_stands_and_only_its_unfinished_growth_goes() -> Result<()> {
    let shelf = Shelf::new();
    let journal = shelf.open();
    let key = search(&journal, 0, 10);
    journal.put_piece(key, &piece(0), BY_ANN)?;
    journal.put_piece(key, &last_piece(1), BY_ANN)?;
    journal.put_piece(search(&journal, 0, 20), &piece(0), BY_ANN)?;
    journal.retire_search(key.series, key.start, &EarlierRuns::default())?;

    assert_eq!(pieces(&journal, key), [(10, Origin::Earlier); 2]);
    assert_eq!(journal.piece(key, 1)?.unwrap().piece, last_piece(1));
    assert_eq!(journal.summary(key)?, last_piece(1).summary);
    Ok(())
}

#[test]
fn retiring_a_search_again_replaces_its_earlier_runs() -> Result<()> {
    let shelf = Shelf::new();
    let journal = shelf.open();
    let series = search(&journal, 0, 10).series;
    let first = EarlierRuns { recorded: vec![run(0)], in_batches: Vec::new() };
    let second = EarlierRuns { recorded: vec![run(0)], in_batches: vec![run(2)] };
    journal.retire_search(series, 0, &first)?;
    journal.retire_search(series, 0, &second)?;
    assert_eq!(journal.earlier_runs(series, 0)?, second);
    Ok(())
}

#[test]
fn an_earlier_simulators_games_are_kept_and_counted_but_not_its_probes() -> Result<()> {
    let shelf = Shelf::new();
    let journal = shelf.open();
    let (driven, hosted) = (search(&journal, 0, 10), search(&journal, 1, 10));
    let played = journal.put_games(&die(4), 0, &games(&[1, 2, 3]), BY_ANN)?;
    journal.open_audit(ANN, played.unwrap())?;
    journal.put_games(&die(4), 3, &games(&[-1]), Origin::StandIn)?;
    journal.put_games(&die(4), 4, &games(&[5]), Origin::Reference)?;
    journal.put_piece(driven, &piece(0), BY_ANN)?;
    journal.put_piece(hosted, &piece(0), Origin::Hosted)?;

    // A hosted piece's games are among the batches.
    assert_eq!(journal.retire_games(|_| false)?, 3 + 1 + 2);
    assert_eq!(stored(&journal, &die(4), 0..5), games(&[1, 2, 3, -1]));
    let origin = |id| journal.batch(id).unwrap().unwrap().origin;
    let origins: Vec<_> = journal.batch_ids()?.into_iter().map(origin).collect();
    assert_eq!(origins, [Origin::Earlier, Origin::StandIn]);
    assert_eq!(pieces(&journal, driven), [(10, Origin::Earlier)]);
    assert_eq!(pieces(&journal, hosted), [(10, Origin::Hosted)]);
    assert_eq!(journal.audits()?, []);
    Ok(())
}
