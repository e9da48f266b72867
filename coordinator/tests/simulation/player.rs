//! A worker's answers to its tasks.

use std::collections::BTreeSet;

use fastrand::Rng;
use uphill_game::{FailureKind, Job, Outcomes, Phase, Settings};
use uphill_proto::wire::task_result::Result as Answer;
use uphill_proto::wire::{self, task::Work};
use uphill_study::Plan;

use crate::dice::{self, Fate};

/// What a broken machine says of every job.
pub const BROKEN: &str = "it lacks a library";

/// How the message of a job that always fails begins. Its kind follows.
pub const ALWAYS_FAILS: &str = "it always ends in a";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Machine {
    Sound,
    /// It adds this to every score. No two liars add the same.
    Lying(i64),
    /// It fails at every game.
    Broken,
    /// It fails at every game too, and says that this is its own trouble.
    Full,
}

/// What a sound machine makes of the jobs of a fallible game.
#[derive(Clone, Copy, PartialEq)]
pub enum Failing {
    /// Each meets its fate.
    AsFated,
    /// None fails, and those that always would give their stand-ins as their results.
    StandingIn,
    /// None fails.
    Never,
}

pub struct Player<'a> {
    plan: &'a Plan,
    pub failing: Failing,
    /// The jobs that fail once, and have.
    pub failed_once: BTreeSet<(Settings, u64)>,
    /// The search games that it has played, replays aside.
    pub search_games: u64,
}

impl<'a> Player<'a> {
    pub fn new(plan: &'a Plan, failing: Failing) -> Self {
        Self { plan, failing, failed_once: BTreeSet::new(), search_games: 0 }
    }

    pub fn answers(&mut self, work: Work, machine: Machine, rng: &mut Rng) -> Vec<Answer> {
        let bias = if let Machine::Lying(bias) = machine { bias } else { 0 };
        match work {
            Work::Search(search) => self.search(search, bias),
            Work::Batch(batch) => {
                let (settings, first) =
                    batch.first.unwrap().into_parts(self.plan.game.schema()).unwrap();
                let template = self.plan.template(settings);
                let mut games = Vec::new();
                for job in (first..first + batch.games).map(|seed| template.job(seed)) {
                    if let Some(failure) = self.failure(&job, machine) {
                        if !batch.may_stop_short {
                            games.clear();
                        }
                        return vec![report(failure, &job, games, rng)];
                    }
                    games.push(self.outcomes(&job, bias));
                    self.search_games +=
                        u64::from(batch.may_stop_short && job.phase == Phase::Search);
                }
                vec![Answer::Batch(games.as_slice().into())]
            }
        }
    }

    fn failure(&mut self, job: &Job, machine: Machine) -> Option<wire::Failure> {
        let failure = |kind: FailureKind, message: String| {
            let kind = wire::FailureKind::from(kind).into();
            Some(wire::Failure { kind, message, ..Default::default() })
        };
        if machine == Machine::Broken {
            return failure(FailureKind::Crash, BROKEN.into());
        } else if machine == Machine::Full {
            return failure(FailureKind::Setup, "its disk is full".into());
        }
        if self.failing != Failing::AsFated {
            return None;
        }
        match dice::fate(&job.settings, job.seed) {
            Fate::AlwaysFails(kind) => failure(kind, format!("{ALWAYS_FAILS} {kind:?}")),
            Fate::FailsOnce if self.failed_once.insert(((*job.settings).clone(), job.seed)) => {
                failure(FailureKind::Crash, "it had bad luck".into())
            }
            Fate::FailsOnce | Fate::Succeeds => None,
        }
    }

    fn outcomes(&self, job: &Job, bias: i64) -> Outcomes {
        let score = dice::roll(&job.settings, job.seed) + bias;
        if !self.plan.capabilities().fallible {
            return Outcomes::new([score.into()]);
        }
        let always_fails = matches!(dice::fate(&job.settings, job.seed), Fate::AlwaysFails(_));
        if always_fails && self.failing == Failing::StandingIn {
            return dice::stand_in(job);
        }
        Outcomes::new([score.into(), false.into(), job.instance_name()])
    }

    fn search(&mut self, search: wire::SearchTask, bias: i64) -> Vec<Answer> {
        let id = search.id.unwrap().into();
        let mut driver = self.plan.driver(id, search.budget, Vec::new());
        for piece in search.history.unwrap().pieces {
            driver.recall(&uphill_search::Piece::try_from(piece).unwrap().runs);
        }
        while let Some(games) = driver.take(u64::MAX) {
            let settings = self.plan.design.settings(id.arm, &games.point);
            if !search.one_piece && self.plan.seeds.phase(games.seed) == Phase::Search {
                self.search_games += games.count;
            }
            for game in 0..games.count {
                let score = dice::roll(&settings, games.seed + game) + bias;
                driver.report(games.number + game, score as f64, Outcomes::default());
            }
        }
        driver.forget_pieces_before(search.first_piece);
        let pieces = driver.take_pieces();
        let count = if search.one_piece { 1 } else { pieces.len() };
        pieces[..count].iter().map(|piece| Answer::Piece(piece.into())).collect()
    }
}

/// A failure in any of the forms that a worker gives one, after the games `before` it.
fn report(
    mut failure: wire::Failure,
    job: &Job,
    mut before: Vec<Outcomes>,
    rng: &mut Rng,
) -> Answer {
    failure.game = Some(wire::Game::new(&job.settings, job.seed));
    match rng.u8(..6) {
        // An engine with lanes may not have finished all the earlier games.
        0 => before.truncate(rng.usize(..=before.len())),
        // A panic that does not come again names no game.
        1 => failure.game = None,
        _ => {}
    }
    failure.finished = Some(before.as_slice().into());
    Answer::Failure(failure)
}
