//! Runs one search: turns a method's trials into seeds, enforces the budget, plays the held-out
//! games and records it all.
//!
//! Scores may arrive in any order. The method hears them in the order that it asked, and is asked
//! again only straight after a tell, so timing never reaches it.

use std::collections::VecDeque;
use std::sync::Arc;

use uphill_game::Direction;

use crate::record::Recorder;
use crate::{Ask, Method, Moments, Piece, Point, Run, Space, Summary};

/// One search, by its places in a study. Ids are ordered as the tables are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SearchId {
    pub arm: usize,
    pub method: usize,
    pub start: u64,
}

/// Everything that decides one search.
pub struct Search {
    pub method: Box<dyn Method>,
    /// Its rules decide what is played for each of the method's points.
    pub space: Arc<Space>,
    pub direction: Direction,
    /// The most games, held-out ones aside. It must cover the first evaluation.
    pub budget: Option<u64>,
    /// The seed of the method's trial 0.
    pub seed: u64,
    pub holdout_seed: u64,
    pub holdout_games: u64,
}

/// Games to play at one point. Game i has seed `seed + i`, and is scored as `number + i`.
#[derive(Clone, Debug, PartialEq)]
pub struct Games {
    pub number: u64,
    pub point: Point,
    pub seed: u64,
    pub count: u64,
}

/// An evaluation, or a set of held-out games, whose scores are not all in.
struct Pending {
    held_out: bool,
    iteration: u64,
    point: Point,
    seed: u64,
    games: u64,
}

pub struct Driver {
    search: Search,
    /// Whether the method may still be asked for more.
    asking: bool,
    pending: VecDeque<Pending>,
    /// The games that nobody has taken yet.
    untaken: VecDeque<Games>,
    games_queued: u64,
    /// The scores of taken games, from number `games_settled` on.
    window: VecDeque<Option<f64>>,
    games_settled: u64,
    /// The scores so far of the first pending evaluation.
    scores: Vec<f64>,
    summary: Summary,
    recorder: Recorder,
}

impl Driver {
    pub fn new(search: Search) -> Self {
        let mut driver = Self {
            search,
            asking: true,
            pending: VecDeque::new(),
            untaken: VecDeque::new(),
            games_queued: 0,
            window: VecDeque::new(),
            games_settled: 0,
            scores: Vec::new(),
            summary: Summary::default(),
            recorder: Recorder::default(),
        };
        driver.ask();
        driver
    }

    /// Takes up to `most` games to play, unless the search is waiting for scores or is over.
    pub fn take(&mut self, most: u64) -> Option<Games> {
        let next = self.untaken.front_mut().filter(|_| most > 0)?;
        let taken = Games { count: next.count.min(most), ..next.clone() };
        next.number += taken.count;
        next.seed += taken.count;
        next.count -= taken.count;
        if next.count == 0 {
            self.untaken.pop_front();
        }
        self.window.extend((0..taken.count).map(|_| None));
        Some(taken)
    }

    /// Gives the score of a game that was [taken](Self::take).
    pub fn score(&mut self, number: u64, score: f64) {
        self.window[(number - self.games_settled) as usize] = Some(score);
        while let Some(&Some(score)) = self.window.front() {
            self.window.pop_front();
            self.games_settled += 1;
            self.settle(score);
        }
    }

    /// Reuses those of a piece's games that the search wants next. Any piece of the same arm is
    /// safe to offer, since a score depends only on its point and seed.
    pub fn recall(&mut self, piece: &Piece) {
        for run in &piece.runs {
            let end = run.seed + run.scores.len() as u64;
            let covers =
                |next: &Games| (run.seed..end).contains(&next.seed) && next.point == run.point;
            while self.untaken.front().is_some_and(covers)
                && let Some(game) = self.take(1)
            {
                self.score(game.number, run.scores[(game.seed - run.seed) as usize]);
            }
        }
    }

    /// The pieces completed since the last call.
    pub fn take_pieces(&mut self) -> Vec<Piece> {
        std::mem::take(&mut self.recorder.closed)
    }

    /// Drops completed pieces that are stored already. The one with the summary is always kept.
    pub fn forget_pieces_before(&mut self, index: u64) {
        self.recorder.closed.retain(|piece| piece.index >= index || piece.summary.is_some());
    }

    pub fn is_finished(&self) -> bool {
        self.pending.is_empty()
    }

    fn settle(&mut self, score: f64) {
        let first = &self.pending[0];
        self.recorder.add(score, self.scores.is_empty(), || Run {
            evaluation: (!first.held_out).then_some(self.summary.evaluations),
            iteration: first.iteration,
            point: first.point.clone(),
            seed: first.seed + self.scores.len() as u64,
            scores: Vec::new(),
        });
        self.scores.push(score);
        if self.scores.len() as u64 == first.games
            && let Some(complete) = self.pending.pop_front()
        {
            if complete.held_out {
                self.held_out(&complete)
            } else {
                self.evaluated(complete)
            }
            self.scores.clear();
        }
    }

    fn evaluated(&mut self, evaluation: Pending) {
        if self.summary.evaluations == 0 {
            self.summary.start = evaluation.point;
            self.summary.start_score = Moments::of(&self.scores).mean();
        }
        self.summary.evaluations += 1;
        self.summary.games += evaluation.games;
        self.summary.iterations = evaluation.iteration;

        self.scores.iter_mut().for_each(|score| *score = self.search.direction.merit(*score));
        self.search.method.tell(&self.scores);
        self.ask();
        if self.pending.is_empty() {
            self.hold_out();
        }
    }

    fn ask(&mut self) {
        while self.asking {
            let request = match self.search.method.ask() {
                Ask::Play(request) => request,
                Ask::Wait => return,
                Ask::Done => break,
            };
            let games = request.trials.end - request.trials.start;
            if self.search.budget.is_some_and(|budget| self.games_queued + games > budget) {
                break;
            }
            self.queue(Pending {
                held_out: false,
                iteration: request.iteration,
                point: self.search.space.realize(&request.point),
                seed: self.search.seed + request.trials.start,
                games,
            });
        }
        self.asking = false;
    }

    fn hold_out(&mut self) {
        let (best, merit) = self.search.method.best();
        // Turning a merit undoes it, and adding zero keeps a score of 0 from becoming -0.
        self.summary.best_score = self.search.direction.merit(merit) + 0.0;
        self.summary.best = self.search.space.realize(&best);
        let mut points = vec![self.summary.start.clone(), self.summary.best.clone()];
        points.dedup();
        for point in points {
            let (seed, games) = (self.search.holdout_seed, self.search.holdout_games);
            self.queue(Pending { held_out: true, iteration: 0, point, seed, games });
        }
    }

    fn held_out(&mut self, games: &Pending) {
        let mean = Moments::of(&self.scores).mean();
        if games.point == self.summary.start {
            self.summary.start_holdout = mean;
        }
        if games.point == self.summary.best {
            self.summary.best_holdout = mean;
            self.recorder.close(Some(self.summary.clone()));
        }
    }

    fn queue(&mut self, pending: Pending) {
        let Pending { seed, games: count, .. } = pending;
        let point = pending.point.clone();
        self.untaken.push_back(Games { number: self.games_queued, point, seed, count });
        self.games_queued += count;
        self.pending.push_back(pending);
    }
}
