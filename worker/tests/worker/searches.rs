//! Searches that a worker drives, from the start or from their stored pieces.

use std::sync::{Arc, Mutex};

use uphill_game::one_by_one;
use uphill_proto::wire::task_result::Result as Answer;
use uphill_proto::wire::{self, task::Work};
use uphill_search::{Piece, SearchId};
use uphill_study::Plan;

use crate::coordinator::Coordinator;
use crate::toy::{Toy, play};
use crate::visit::{Visit, batch, played};

/// Its search has three pieces.
const STUDY: &str = "tune.sides = { min = 1, max = 100 }
search = { methods = ['random'], games = 100, budget = 9000 }";
const ID: SearchId = SearchId { arm: 0, method: 0, start: 0 };

/// A worker whose games are noted, each by its `sides` and its seed.
struct Watched {
    coordinator: Coordinator,
    visit: Visit,
    games: Arc<Mutex<Vec<(i64, u64)>>>,
    pieces: Vec<Piece>,
}

impl Watched {
    async fn start() -> Self {
        let games = Arc::<Mutex<Vec<_>>>::default();
        let noted = Arc::clone(&games);
        let toy = Toy::new(move || {
            let noted = Arc::clone(&noted);
            one_by_one(move |job| {
                noted.lock().unwrap().push((job.settings.int("sides"), job.seed));
                Ok(play(job))
            })
        });
        let (coordinator, visit) = Coordinator::with_worker(&toy, STUDY, 1).await;
        let pieces = pieces(&coordinator.plan);
        assert_eq!(pieces.len(), 3);
        Self { coordinator, visit, games, pieces }
    }

    fn history(&self, pieces: std::ops::Range<usize>) -> wire::History {
        wire::History { pieces: self.pieces[pieces].iter().map(Into::into).collect(), more: None }
    }

    /// Gives the search, and checks that just the pieces from `first_piece` to `end` come back.
    async fn expect(&mut self, history: wire::History, first_piece: usize, end: usize) {
        self.visit.give([Work::Search(wire::SearchTask {
            id: Some(ID.into()),
            budget: self.coordinator.plan.searches.budget,
            first_piece: first_piece as u64,
            one_piece: end < self.pieces.len(),
            history: Some(history),
        })]);
        for piece in &self.pieces[first_piece..end] {
            let Some((0, Answer::Piece(mut sent))) = self.visit.result().await else {
                panic!("no piece came")
            };
            // A replay is compared byte for byte, so it must not have the best so far.
            assert!(sent.best.take().is_none() || end == self.pieces.len());
            assert!(sent == piece.into(), "piece {} differs", piece.index);
        }
    }

    fn assert_played_from(&self, first_piece: usize) {
        let runs = self.pieces[first_piece..].iter().flat_map(|piece| &piece.runs);
        let expected =
            runs.flat_map(|run| run.seeds().map(|seed| (run.point[0].as_int().unwrap(), seed)));
        assert!(self.games.lock().unwrap().iter().copied().eq(expected), "other games were played");
    }
}

/// The search, played here.
fn pieces(plan: &Plan) -> Vec<Piece> {
    let mut driver = plan.driver(ID, plan.searches.budget, Vec::new());
    while let Some(game) = driver.take(1) {
        let outcomes = play(&plan.template(plan.design.settings(0, &game.point)).job(game.seed));
        driver.report(game.number, plan.score(&outcomes).unwrap(), outcomes);
    }
    driver.take_pieces()
}

#[tokio::test]
async fn a_search_comes_back_in_pieces() {
    let mut watched = Watched::start().await;
    watched.expect(wire::History::default(), 0, 3).await;
    watched.assert_played_from(0);
}

#[tokio::test]
async fn a_search_resumes_without_playing_its_history_again() {
    let mut watched = Watched::start().await;
    watched.expect(watched.history(0..1), 1, 3).await;
    watched.assert_played_from(1);
}

#[tokio::test]
async fn the_rest_of_a_long_history_is_recalled() {
    let mut watched = Watched::start().await;
    let more = wire::RecallRequest { id: Some(ID.into()), from_piece: 1, until_piece: u64::MAX };
    watched.coordinator.histories.lock().unwrap().push((more, watched.history(1..2)));
    watched.expect(wire::History { more: Some(more), ..watched.history(0..1) }, 2, 3).await;
    watched.assert_played_from(2);
}

#[tokio::test]
async fn a_search_whose_history_is_whole_plays_nothing() {
    let mut watched = Watched::start().await;
    watched.expect(watched.history(0..3), 2, 3).await;
    watched.assert_played_from(3);
}

#[tokio::test]
async fn a_replay_ends_with_its_one_piece() {
    let mut watched = Watched::start().await;
    watched.expect(watched.history(0..1), 1, 2).await;
    // The older task is served first, so more of it would come before this.
    assert_eq!(watched.visit.ask(batch(4, 0..1)).await, Answer::Batch(played(4, 0..1)));
}
