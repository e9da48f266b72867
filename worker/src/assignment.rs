//! One task on its way through a worker: the games that it wants, and the results that it makes.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use prost::Message;
use tokio_util::sync::CancellationToken;
use uphill_game::{Failure, Outcomes, Settings};
use uphill_proto::wire::{self, task, task_result::Result as Answer};
use uphill_proto::{MESSAGE_BYTES, Malformed};
use uphill_search::{Driver, Piece, Point, SearchId};
use uphill_study::Plan;

/// A batch that may stop short does so once it has taken this long.
const LONG_BATCH: Duration = Duration::from_secs(1);

pub struct Assignment {
    pub number: u64,
    pub cancelled: CancellationToken,
    /// When a thread took it up.
    pub began: Instant,
    work: Work,
}

enum Work {
    Search(Box<Search>),
    Batch(Batch),
}

struct Search {
    id: SearchId,
    driver: Driver,
    first_piece: u64,
    one_piece: bool,
    /// The last point and its settings, which an evaluation's games share.
    current: Option<(Point, Arc<Settings>)>,
}

struct Batch {
    settings: Arc<Settings>,
    first_seed: u64,
    untaken: Range<u64>,
    games: Vec<Outcomes>,
    missing: u64,
    may_stop_short: bool,
}

/// A game that an assignment wants. Its outcomes go back under `tag`.
#[derive(Clone)]
pub struct Wanted {
    pub settings: Arc<Settings>,
    pub seed: u64,
    pub tag: u64,
}

impl Assignment {
    /// Also gives the history that a search should [recall](Self::recall) before it is played.
    pub fn new(plan: &Plan, task: wire::Task) -> Result<(Self, wire::History), Malformed> {
        let (work, history) = match task.work.ok_or(Malformed("an empty task"))? {
            task::Work::Search(wire::SearchTask {
                id,
                budget,
                first_piece,
                one_piece,
                history,
            }) => {
                let id = id.map(Into::into).filter(|id| plan.has_search(*id));
                let id = id.ok_or(Malformed("a search that the study does not have"))?;
                let driver = plan.driver(id, budget);
                let search = Search { id, driver, first_piece, one_piece, current: None };
                (Work::Search(search.into()), history)
            }
            task::Work::Batch(wire::BatchTask { first, games, may_stop_short }) => {
                let (settings, first_seed) =
                    first.ok_or(Malformed("a batch of no game"))?.into_parts()?;
                let batch = Batch {
                    settings,
                    first_seed,
                    untaken: 0..games,
                    games: vec![Outcomes::new(); games as usize],
                    missing: games,
                    may_stop_short,
                };
                (Work::Batch(batch), None)
            }
        };
        let assignment = Self {
            number: task.number,
            cancelled: CancellationToken::new(),
            began: Instant::now(),
            work,
        };
        Ok((assignment, history.unwrap_or_default()))
    }

    pub fn recall(&mut self, pieces: Vec<wire::Piece>) -> Result<(), Malformed> {
        if let Work::Search(search) = &mut self.work {
            for piece in pieces {
                search.driver.recall(&piece.try_into()?);
                search.driver.forget_pieces_before(search.first_piece);
            }
        }
        Ok(())
    }

    pub fn next_game(&mut self, plan: &Plan) -> Option<Wanted> {
        match &mut self.work {
            Work::Batch(batch) => batch.untaken.next().map(|tag| Wanted {
                settings: Arc::clone(&batch.settings),
                seed: batch.first_seed + tag,
                tag,
            }),
            Work::Search(search) => {
                let game = search.driver.take(1)?;
                search.current.take_if(|(point, _)| !Arc::ptr_eq(point, &game.point));
                let (_, settings) = search.current.get_or_insert_with(|| {
                    (game.point.clone(), Arc::new(plan.settings(search.id.arm, &game.point)))
                });
                Some(Wanted { settings: Arc::clone(settings), seed: game.seed, tag: game.number })
            }
        }
    }

    pub fn on_outcomes(
        &mut self,
        plan: &Plan,
        tag: u64,
        outcomes: Outcomes,
    ) -> Result<(), Failure> {
        let score =
            plan.score(&outcomes).ok_or_else(|| Failure("its score is not finite".into()))?;
        match &mut self.work {
            Work::Search(search) => search.driver.score(tag, score),
            Work::Batch(batch) => {
                batch.games[tag as usize] = outcomes;
                batch.missing -= 1;
            }
        }
        Ok(())
    }

    /// The games that need not be lost when the task fails.
    pub fn salvage(&self) -> Option<wire::Batch> {
        match &self.work {
            Work::Batch(batch) if batch.may_stop_short => Some(batch.finished()),
            _ => None,
        }
    }

    /// What there is to report, and whether that is the last of it.
    pub fn answers(&mut self) -> (Vec<Answer>, bool) {
        match &mut self.work {
            Work::Batch(batch) => {
                let is_due = || {
                    batch.may_stop_short
                        && !batch.games[0].is_empty()
                        && self.began.elapsed() > LONG_BATCH
                };
                match batch.missing == 0 || is_due() {
                    true => (vec![Answer::Batch(batch.finished())], true),
                    false => (Vec::new(), false),
                }
            }
            Work::Search(search) => {
                search.driver.forget_pieces_before(search.first_piece);
                let mut pieces = search.driver.take_pieces();
                if search.one_piece {
                    pieces.truncate(1);
                }
                let is_last = |piece: &Piece| search.one_piece || piece.summary.is_some();
                let finished = pieces.last().is_some_and(is_last);
                (pieces.iter().map(|piece| Answer::Piece(piece.into())).collect(), finished)
            }
        }
    }
}

impl Batch {
    /// Its first games, as far as all have finished and may go in one message.
    fn finished(&self) -> wire::Batch {
        let (mut games, mut bytes) = (Vec::new(), 0);
        for outcomes in self.games.iter().take_while(|outcomes| !outcomes.is_empty()) {
            if bytes > MESSAGE_BYTES {
                break;
            }
            let row = wire::Row::from(outcomes.as_slice());
            bytes += if self.may_stop_short { row.encoded_len() } else { 0 };
            games.push(row);
        }
        wire::Batch { games }
    }
}
