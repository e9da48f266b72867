//! The batch engine, which plays many games of the influence agent in lockstep on SIMD vectors.
//!
//! `docs/engine.md` tells how it works and why its results are exact.

mod coords;
mod edges;
mod enter;
mod estimate;
mod ghosts;
mod lanes;
mod macros;
mod orders;
mod pills;
mod plan;
mod review;
mod state;
mod steer;
mod tables;
mod tick;
mod upset;

use std::collections::VecDeque;

use fearless_simd::Simd;
pub use lanes::LANES;
use state::{GameBatch, GameSpec};
use uphill_game::{Engine, Finished, Job, JobId};

use crate::metric::Metric;
use crate::plain::PlainEngine;
use crate::rng::GameRng;
use crate::setup::Setup;

/// Well under a millisecond's work for a full batch.
const TICKS_PER_ADVANCE: usize = 256;
/// Enough waiting games to refill the lanes that fall free during one advance.
const SPARE_GAMES: usize = 16;

pub struct BatchEngine<S: Simd> {
    simd: S,
    /// One for each metric, from its first game on.
    groups: [Option<MetricGroup<S>>; Metric::NAMED.len()],
    /// The jobs of other agents wait here for the plain engine.
    others: VecDeque<(JobId, Job)>,
    plain: PlainEngine,
    advances: u64,
}

/// The games with one metric.
struct MetricGroup<S: Simd> {
    batch: Box<GameBatch<S>>,
    waiting: VecDeque<GameSpec>,
    /// The engine's count of advances when it last played these.
    last_turn: u64,
}

impl<S: Simd> BatchEngine<S> {
    pub fn new(simd: S) -> Self {
        Self {
            simd,
            groups: [const { None }; _],
            others: VecDeque::new(),
            plain: Default::default(),
            advances: 0,
        }
    }
}

impl<S: Simd> Engine for BatchEngine<S> {
    /// A batch's worth for each metric in play, so that at least one batch can run full.
    fn room(&self) -> usize {
        // Another agent's games are slow, so none waits here that another thread could play.
        if !self.others.is_empty() {
            return 0;
        }
        let held = self.groups.iter().flatten().map(MetricGroup::len);
        let in_play = held.clone().filter(|&games| games > 0).count().max(1);
        (in_play * LANES + SPARE_GAMES).saturating_sub(held.sum())
    }

    fn submit(&mut self, id: JobId, job: Job) {
        match Setup::new(&job.settings) {
            Ok(setup) if setup.is_influence() => {
                let Setup { team, influence, .. } = setup;
                let spec = GameSpec { id, team, influence, rng: GameRng::new(job.seed) };
                let group = &mut self.groups[influence.metric as usize];
                group
                    .get_or_insert_with(|| MetricGroup::new(self.simd, spec))
                    .waiting
                    .push_back(spec);
            }
            _ => self.others.push_back((id, job)),
        }
    }

    fn advance(&mut self, finished: &mut Vec<Finished>) {
        if self.plain.room() > 0
            && let Some((id, job)) = self.others.pop_front()
        {
            self.plain.submit(id, job);
        }
        self.plain.advance(finished);

        // A full batch is the cheapest to play, but no game waits for ever.
        self.advances += 1;
        let urgency = |group: &&mut MetricGroup<S>| {
            group.len().min(LANES) as u64 + self.advances - group.last_turn
        };
        let in_play = self.groups.iter_mut().flatten().filter(|group| group.len() > 0);
        if let Some(group) = in_play.max_by_key(urgency) {
            group.last_turn = self.advances;
            group.advance(finished);
        }
    }
}

impl<S: Simd> MetricGroup<S> {
    fn new(simd: S, first: GameSpec) -> Self {
        Self { batch: GameBatch::new(simd, first), waiting: VecDeque::new(), last_turn: 0 }
    }

    fn len(&self) -> usize {
        self.batch.busy.len() + self.waiting.len()
    }

    fn advance(&mut self, finished: &mut Vec<Finished>) {
        for _ in 0..TICKS_PER_ADVANCE {
            while let Some(lane) = self.batch.busy.first_missing()
                && let Some(spec) = self.waiting.pop_front()
            {
                self.batch.start(lane, spec);
            }
            if self.len() == 0 {
                return;
            }
            self.batch.tick(finished);
        }
    }
}
