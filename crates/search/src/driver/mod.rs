//! Runs one search: turns a method's trials into seeds, enforces the budget, plays the held-out
//! games and records it all.
//!
//! Results may arrive in any order. The method hears them in the order that it asked, and is asked
//! again only straight after a tell, so timing never reaches it.

mod so_far;

use std::collections::VecDeque;
use std::sync::Arc;

use uphill_game::{Direction, Observation, Outcomes, Role, Value};

use crate::earlier::{self, EarlierGames};
use crate::record::Recorder;
use crate::stand_in::SearchFailures;
use crate::{
    Ask, Context, Evaluation, Method, MethodKind, Moments, Piece, Point, Results, Run,
    SearchSummary, Space,
};

/// One search, by its places in a study. Ids are ordered as the tables are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SearchId {
    /// Its place among the sorted arms.
    pub arm: usize,
    /// Its place among the sorted methods.
    pub method: usize,
    /// Its number among the searches of that arm and method.
    pub start: u64,
}

/// Everything that decides one search.
pub struct SearchSetup {
    /// The method that makes its moves.
    pub method: MethodKind,
    /// What that is built from. Its budget must cover the first evaluation.
    pub context: Context,
    /// Which scores are better.
    pub direction: Direction,
    /// The seed of the method's trial 0.
    pub seed: u64,
    /// The first seed of the held-out games.
    pub holdout_seed: u64,
    /// How many of those the start and the result each play. They are outside the budget.
    pub holdout_games: u64,
    /// What it played under an earlier version of the method, which it asks for first.
    pub earlier: Vec<EarlierGames>,
}

/// Games to play at one point. Game i has seed `seed + i`, and is reported as `number + i`.
#[derive(Clone, Debug, PartialEq)]
pub struct Games {
    /// The first one's number within the search.
    pub number: u64,
    /// The tuned settings, as the study's rules leave them.
    pub point: Point,
    /// The first one's seed.
    pub seed: u64,
    /// How many there are.
    pub count: u64,
}

/// An evaluation, or a set of held-out games, whose results are not all in.
struct Pending {
    held_out: bool,
    iteration: u64,
    point: Point,
    seed: u64,
    games: u64,
}

/// One game's result.
struct Played {
    observation: Observation,
    is_stand_in: bool,
}

/// Who chooses the next games.
enum Stage {
    /// Nobody, as the earlier games are being gathered into the method's context.
    Earlier(Box<Context>),
    Searching(Box<dyn Method>),
    /// The method asks for no more, but has yet to be told all.
    Draining(Box<dyn Method>),
    HoldingOut,
}

/// One search under way: [`take`](Driver::take) games, [`report`](Driver::report) each in any order,
/// and store the [pieces](Driver::take_pieces) that come of them.
pub struct Driver {
    method: MethodKind,
    stage: Stage,
    space: Arc<Space>,
    direction: Direction,
    budget: Option<u64>,
    /// The seed of the method's trial 0, and the number of its iteration 0.
    first_seed: u64,
    first_iteration: u64,
    holdout_seed: u64,
    holdout_games: u64,
    pending: VecDeque<Pending>,
    /// The games that nobody has taken yet.
    untaken: VecDeque<Games>,
    games_queued: u64,
    /// The results of taken games, from number `games_settled` on.
    window: VecDeque<Option<Played>>,
    games_settled: u64,
    /// The results so far of the first pending evaluation.
    scores: Vec<f64>,
    outcomes: Vec<Arc<Outcomes>>,
    /// The place of the outcome that marks a stand-in, if the game has one.
    failed_outcome: Option<usize>,
    failures: SearchFailures,
    /// Whether the method has been told anything.
    is_told: bool,
    summary: SearchSummary,
    recorder: Recorder,
}

impl Driver {
    /// Begins a search, which then has games to [take](Self::take).
    pub fn new(setup: SearchSetup) -> Self {
        let SearchSetup { method, mut context, direction, seed, .. } = setup;
        for evaluation in &mut context.earlier {
            evaluation.point = earlier::complete(&evaluation.point, &context.start);
        }
        let mut driver = Self {
            method,
            stage: Stage::HoldingOut,
            space: Arc::clone(&context.space),
            direction,
            budget: context.budget,
            first_seed: seed,
            first_iteration: 0,
            holdout_seed: setup.holdout_seed,
            holdout_games: setup.holdout_games,
            pending: VecDeque::new(),
            untaken: VecDeque::new(),
            games_queued: 0,
            window: VecDeque::new(),
            games_settled: 0,
            scores: Vec::new(),
            outcomes: Vec::new(),
            failed_outcome: context.schema.outcome_with(Role::Failed),
            failures: SearchFailures::new(direction),
            is_told: false,
            summary: SearchSummary::default(),
            recorder: Recorder::default(),
        };
        for EarlierGames { point, seed: first, games, iteration } in setup.earlier {
            let used = (first + games).saturating_sub(seed);
            let unused = seed + used.next_multiple_of(context.instance_count);
            driver.first_seed = driver.first_seed.max(unused);
            if driver.can_afford(games) {
                driver.first_iteration = driver.first_iteration.max(iteration);
                driver.queue(Pending { held_out: false, iteration, point, seed: first, games });
            }
        }
        if driver.pending.is_empty() {
            driver.start_method(context);
        } else {
            driver.stage = Stage::Earlier(Box::new(context));
        }
        driver
    }

    /// Takes up to `most` games to play, unless the search is waiting for results or is over.
    pub fn take(&mut self, most: u64) -> Option<Games> {
        if most == 0 {
            return None;
        }
        let next = self.untaken.front_mut()?;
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

    /// Gives the score and the outcomes of a game that was [taken](Self::take).
    pub fn report(&mut self, number: u64, score: f64, outcomes: Outcomes) {
        let mark = self.failed_outcome.and_then(|place| outcomes.values.get(place));
        let is_stand_in = mark == Some(&Value::Bool(true));
        let outcomes = self.method.info.supports.outcomes.then(|| Arc::new(outcomes));
        self.observe(number, Played { observation: Observation { score, outcomes }, is_stand_in });
    }

    /// Reuses those of some stored games that the search wants next. Any of the same arm are safe
    /// to offer, since a result depends only on its point and seed.
    pub fn recall(&mut self, runs: &[Run]) {
        for run in runs {
            let seeds = run.seeds();
            let covers = |next: &Games| seeds.contains(&next.seed) && next.point == run.point;
            while self.untaken.front().is_some_and(covers)
                && let Some(game) = self.take(1)
            {
                let observation = run.observations[(game.seed - run.seed) as usize].clone();
                self.observe(game.number, Played { observation, is_stand_in: false });
            }
        }
    }

    /// The pieces completed since the last call. The last of all has the search's summary.
    pub fn take_pieces(&mut self) -> Vec<Piece> {
        std::mem::take(&mut self.recorder.closed)
    }

    /// Drops completed pieces that are stored already. The one with the summary is always kept.
    pub fn forget_pieces_before(&mut self, index: u64) {
        self.recorder.closed.retain(|piece| piece.index >= index || piece.summary.is_some());
    }

    /// Whether every game has been reported, held-out ones too.
    pub fn is_finished(&self) -> bool {
        self.pending.is_empty()
    }

    fn observe(&mut self, number: u64, game: Played) {
        self.window[(number - self.games_settled) as usize] = Some(game);
        while let Some(game) = self.window.front_mut().and_then(Option::take) {
            self.window.pop_front();
            self.games_settled += 1;
            self.settle(game);
        }
    }

    fn settle(&mut self, Played { mut observation, is_stand_in }: Played) {
        let (first, settled) = (&self.pending[0], self.scores.len() as u64);
        if self.failed_outcome.is_some() {
            observation.score = self.failures.count(&first.point, observation.score, is_stand_in);
        }
        self.scores.push(observation.score);
        self.outcomes.extend(observation.outcomes.clone());
        self.recorder.add(observation, settled == 0, || Run {
            evaluation: (!first.held_out).then_some(self.summary.evaluations),
            iteration: first.iteration,
            point: first.point.clone(),
            seed: first.seed + settled,
            observations: Vec::new(),
        });
        if settled + 1 == first.games
            && let Some(complete) = self.pending.pop_front()
        {
            if complete.held_out {
                self.on_held_out(&complete);
            } else {
                self.on_evaluated(complete);
            }
            self.scores.clear();
            self.outcomes.clear();
        }
    }

    fn on_evaluated(&mut self, evaluation: Pending) {
        if self.summary.evaluations == 0 {
            self.summary.start = evaluation.point.clone();
            self.summary.start_score = Moments::of(&self.scores).mean();
        }
        self.summary.evaluations += 1;
        self.summary.games += evaluation.games;
        self.summary.iterations = evaluation.iteration;

        self.scores.iter_mut().for_each(|score| *score = self.direction.merit(*score));
        if self.failed_outcome.is_some() {
            self.failures.end_evaluation(
                &evaluation.point,
                evaluation.games,
                Moments::of(&self.scores).mean(),
            );
        }
        match &mut self.stage {
            Stage::Earlier(context) => context.earlier.push(Evaluation {
                point: earlier::complete(&evaluation.point, &context.start),
                seed: evaluation.seed,
                merits: self.scores.clone(),
                outcomes: self.outcomes.clone(),
            }),
            Stage::Searching(method) | Stage::Draining(method) => {
                method.tell(Results { merits: &self.scores, outcomes: &self.outcomes });
                self.is_told = true;
            }
            Stage::HoldingOut => unreachable!("held-out games are no evaluation"),
        }
        self.ask();
        if !self.pending.is_empty() {
            return;
        }
        match std::mem::replace(&mut self.stage, Stage::HoldingOut) {
            Stage::Earlier(context) => self.go_on_from_earlier(*context),
            Stage::Searching(method) | Stage::Draining(method) => self.hold_out(method.best()),
            Stage::HoldingOut => {}
        }
    }

    fn go_on_from_earlier(&mut self, mut context: Context) {
        let best = earlier::best(&context.earlier, context.games).expect("there are earlier games");
        let fewest = if self.method.info.supports.own_evaluation_size { 1 } else { context.games };
        if self.can_afford(fewest) {
            context.start = best.0.clone();
            context.budget = self.budget.map(|budget| budget - self.games_queued);
            // The same stream would draw the earlier points again.
            context.rng.set_stream(self.games_queued);
            self.start_method(context);
        }
        if self.pending.is_empty() {
            self.stage = Stage::HoldingOut;
            self.hold_out(best);
        }
    }

    fn start_method(&mut self, context: Context) {
        self.stage = Stage::Searching(self.method.factory.build(context));
        self.ask();
    }

    fn ask(&mut self) {
        while let Stage::Searching(method) = &mut self.stage {
            let request = match method.ask() {
                Ask::Play(request) => request,
                Ask::Wait => return,
                Ask::Done => return self.stop_asking(),
            };
            let name = &self.method.info.name;
            assert!(!request.trials.is_empty(), "`{name}` asked for no games");
            assert!(
                self.space.contains(&request.point),
                "`{name}` asked for {:?}, which is not in its space",
                request.point
            );
            let games = request.trials.end - request.trials.start;
            if !self.can_afford(games) {
                return self.stop_asking();
            }
            self.queue(Pending {
                held_out: false,
                iteration: self.first_iteration + request.iteration,
                point: self.space.realize(&request.point),
                seed: self.first_seed + request.trials.start,
                games,
            });
        }
    }

    fn stop_asking(&mut self) {
        if let Stage::Searching(method) = std::mem::replace(&mut self.stage, Stage::HoldingOut) {
            self.stage = Stage::Draining(method);
        }
    }

    fn can_afford(&self, games: u64) -> bool {
        self.budget.is_none_or(|budget| self.games_queued + games <= budget)
    }

    fn hold_out(&mut self, (best, merit): (Point, f64)) {
        let name = &self.method.info.name;
        assert!(merit.is_finite(), "the method `{name}` has ended with a best merit of {merit}");
        (self.summary.best, self.summary.best_score) = self.recommend(&best, merit);
        let mut points = vec![self.summary.start.clone(), self.summary.best.clone()];
        points.dedup();
        for point in points {
            let (seed, games) = (self.holdout_seed, self.holdout_games);
            self.queue(Pending { held_out: true, iteration: 0, point, seed, games });
        }
    }

    /// What a method's best point is played as, and its score.
    fn recommend(&self, best: &Point, merit: f64) -> (Point, f64) {
        let best = self.space.realize(best);
        let (best, merit) = self.failures.replacement(&best).unwrap_or((best, merit));
        // Turning a merit undoes it, and adding zero keeps a score of 0 from becoming -0.
        (best, self.direction.merit(merit) + 0.0)
    }

    fn on_held_out(&mut self, games: &Pending) {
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
