//! What a search has while it is under way. Nothing here changes it.

use uphill_game::catch_panic;

use super::{Driver, Stage};
use crate::{Point, Run};

impl Driver {
    /// The games that have been reported, without the held-out ones. Some may follow one that is out.
    pub fn games_searched(&self) -> u64 {
        if !self.is_searching() {
            return self.summary.games;
        }
        self.games_settled + self.window.iter().flatten().count() as u64
    }

    /// Whether it has yet to choose its result.
    pub fn is_searching(&self) -> bool {
        !matches!(self.stage, Stage::HoldingOut)
    }

    /// What it would recommend if it ended now, with its score in the search. It may take a method
    /// some milliseconds to say.
    pub fn best(&self) -> Option<(Point, f64)> {
        match &self.stage {
            Stage::HoldingOut => Some((self.summary.best.clone(), self.summary.best_score)),
            Stage::Searching(method) | Stage::Draining(method) if self.is_told => {
                // This is only for show, so a method that can say only at its end stops no study.
                let (best, merit) = catch_panic(|| method.best()).ok()?;
                merit.is_finite().then(|| self.recommend(&best, merit))
            }
            _ => None,
        }
    }

    /// The index of the piece that is being filled.
    pub fn open_piece(&self) -> u64 {
        self.recorder.open.index
    }

    /// The reported games that are in no completed piece, in the order that they were asked for.
    /// Some may follow one that is still out.
    pub fn unrecorded(&self) -> Vec<Run> {
        let mut runs = self.recorder.open.runs.clone();
        let (mut window, mut settled) = (self.window.iter(), self.scores.len() as u64);
        for (pending, evaluation) in self.pending.iter().zip(self.summary.evaluations..) {
            let evaluation = (!pending.held_out).then_some(evaluation);
            let seeds = pending.seed + std::mem::take(&mut settled)..pending.seed + pending.games;
            let mut follows = false;
            for (seed, game) in seeds.zip(&mut window) {
                match (game, runs.last_mut()) {
                    (None, _) => {}
                    (Some(game), Some(run)) if follows => {
                        run.observations.push(game.observation.clone());
                    }
                    (Some(game), _) => runs.push(Run {
                        evaluation,
                        iteration: pending.iteration,
                        point: pending.point.clone(),
                        seed,
                        observations: vec![game.observation.clone()],
                    }),
                }
                follows = game.is_some();
            }
        }
        runs
    }
}
