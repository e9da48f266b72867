//! The plain engine, which defines the rules. It plays one game at a time, with any agent.

use uphill_game::{Engine, Failure, Finished, Invalid, Job, JobId};

use crate::agent::{self, Agent};
use crate::setup::Setup;
use crate::state::State;
use crate::team::Team;

/// Under a millisecond's work.
const TICKS_PER_ADVANCE: usize = 1024;

/// A game that is played tick by tick.
pub struct Episode {
    state: State,
    agent: Box<dyn Agent>,
    team: Team,
}

impl Episode {
    /// A game before its first tick, unless its agent refuses the settings.
    pub fn new(setup: &Setup, seed: u64) -> Result<Self, Invalid> {
        Ok(Self { state: State::new(seed), agent: agent::create(setup)?, team: setup.team })
    }

    /// The game as it stands.
    pub fn state(&self) -> &State {
        &self.state
    }

    /// Plays one tick and returns the state after it, or `None` if the game was already over.
    pub fn tick(&mut self) -> Option<&State> {
        if self.state.over {
            return None;
        }
        let chose = self.agent.choose(&self.state);
        self.state.tick(chose, self.team);
        Some(&self.state)
    }
}

#[derive(Default)]
pub(crate) struct PlainEngine {
    job: Option<(JobId, Result<Episode, Failure>)>,
}

impl Engine for PlainEngine {
    fn room(&self) -> usize {
        self.job.is_none().into()
    }

    fn submit(&mut self, id: JobId, job: Job) {
        assert!(self.job.is_none(), "the engine has no room");
        let episode = Setup::new(&job.settings).and_then(|setup| Episode::new(&setup, job.seed));
        self.job = Some((id, episode.map_err(Failure::from)));
    }

    fn advance(&mut self, finished: &mut Vec<Finished>) {
        if let Some((_, Ok(episode))) = &mut self.job
            && (0..TICKS_PER_ADVANCE).all(|_| episode.tick().is_some())
        {
            return;
        }
        let outcomes = |Episode { state, agent, .. }| {
            state.tally.outcomes_with(state.maze.point(state.pacman), agent.decisions())
        };
        if let Some((id, episode)) = self.job.take() {
            finished.push((id, episode.map(outcomes)));
        }
    }
}
