//! One task on its way through a worker: the games that it wants, and the results that it makes.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use prost::Message;
use tokio_util::sync::CancellationToken;
use uphill_game::{Failure, Job, Outcomes};
use uphill_proto::wire::{self, task, task_result::Result as Answer};
use uphill_proto::{MESSAGE_BYTES, Malformed};
use uphill_search::{Driver, Piece, Point, SearchId};
use uphill_study::{JobTemplate, Plan};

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
    Search(Box<SearchWork>),
    Batch(BatchWork),
}

struct SearchWork {
    id: SearchId,
    driver: Driver,
    first_piece: u64,
    one_piece: bool,
    /// The last point and its template, which an evaluation's games share.
    current: Option<(Point, JobTemplate)>,
}

struct BatchWork {
    template: JobTemplate,
    first_seed: u64,
    untaken: Range<u64>,
    /// Those that have finished.
    games: Vec<Option<Outcomes>>,
    missing: u64,
    may_stop_short: bool,
}

/// A game that an assignment wants. Its outcomes go back under `tag`.
pub struct TaggedJob {
    pub job: Job,
    pub tag: u64,
}

impl Assignment {
    /// Also gives the history that a search should [recall](Self::recall) before it is played.
    pub fn new(plan: &Plan, task: wire::Task) -> Result<(Self, wire::History), Malformed> {
        let (work, history) = match task.work.ok_or(Malformed("an empty task"))? {
            task::Work::Search(task) => {
                let wire::SearchTask { id, budget, first_piece, one_piece, history } = task;
                let id = id.map(Into::into).filter(|id| plan.has_search(*id));
                let id = id.ok_or(Malformed("a search that the study does not have"))?;
                let driver = plan.driver(id, budget, Vec::new());
                let search = SearchWork { id, driver, first_piece, one_piece, current: None };
                (Work::Search(search.into()), history)
            }
            task::Work::Batch(wire::BatchTask { first, games, may_stop_short }) => {
                let (Some(first), 1..) = (first, games) else {
                    return Err(Malformed("a batch of no game"));
                };
                let (settings, first_seed) = first.into_parts(plan.game.schema())?;
                let batch = BatchWork {
                    template: plan.template(settings),
                    first_seed,
                    untaken: 0..games,
                    games: vec![None; games as usize],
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
                search.driver.recall(&Piece::try_from(piece)?.runs);
                search.driver.forget_pieces_before(search.first_piece);
            }
        }
        Ok(())
    }

    pub fn next_job(&mut self, plan: &Plan) -> Option<TaggedJob> {
        match &mut self.work {
            Work::Batch(batch) => {
                let tag = batch.untaken.next()?;
                Some(TaggedJob { job: batch.template.job(batch.first_seed + tag), tag })
            }
            Work::Search(search) => {
                let game = search.driver.take(1)?;
                search.current.take_if(|(point, _)| !Arc::ptr_eq(point, &game.point));
                let (_, template) = search.current.get_or_insert_with(|| {
                    let settings = plan.design.settings(search.id.arm, &game.point);
                    (game.point.clone(), plan.template(settings))
                });
                Some(TaggedJob { job: template.job(game.seed), tag: game.number })
            }
        }
    }

    pub fn on_outcomes(
        &mut self,
        plan: &Plan,
        tag: u64,
        outcomes: Outcomes,
    ) -> Result<(), Failure> {
        let score = plan.score(&outcomes)?;
        match &mut self.work {
            Work::Search(search) => search.driver.report(tag, score, outcomes),
            Work::Batch(batch) => {
                batch.games[tag as usize] = Some(outcomes);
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
                let can_stop = batch.may_stop_short && batch.games[0].is_some();
                if batch.missing == 0 || can_stop && self.began.elapsed() > LONG_BATCH {
                    (vec![Answer::Batch(batch.finished())], true)
                } else {
                    (Vec::new(), false)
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
                let mut pieces: Vec<_> = pieces.iter().map(wire::Piece::from).collect();
                if !finished && let Some(latest) = pieces.last_mut() {
                    latest.best = search.driver.best().map(Into::into);
                }
                (pieces.into_iter().map(Answer::Piece).collect(), finished)
            }
        }
    }
}

impl BatchWork {
    /// Its first games, as far as all have finished and may go in one message.
    fn finished(&self) -> wire::Batch {
        let (mut games, mut bytes) = (Vec::new(), 0);
        for outcomes in self.games.iter().map_while(Option::as_ref) {
            if bytes > MESSAGE_BYTES {
                break;
            }
            let game = wire::Outcomes::from(outcomes);
            if self.may_stop_short {
                bytes += game.encoded_len();
            }
            games.push(game);
        }
        wire::Batch { games }
    }
}
