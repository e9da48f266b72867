//! The game as something to look at.

mod board;
mod deaths;
mod live;
mod sprites;

use uphill_game::{BadLine, Film, Frame, Invalid, Job, Live, Outcomes, Picture, Settings, Viewer};

use crate::{Pacman, Play, Setup, State, Tally};

/// The framework's own pace.
const TICKS_PER_SECOND: f64 = 25.0;

/// The state after each tick of a game.
struct Recording(Vec<State>);

impl Viewer for Pacman {
    fn film(&self, job: &Job) -> Result<Box<dyn Film>, Invalid> {
        let mut play = Play::new(&Setup::new(&job.settings)?, job.seed)?;
        Ok(Box::new(Recording(std::iter::from_fn(|| play.tick().cloned()).collect())))
    }

    fn open(&self, text: &str) -> Option<Result<Box<dyn Film>, BadLine>> {
        Some(State::read_replay(text).map(|states| Box::new(Recording(states)) as _))
    }

    fn live(&self, job: &Job) -> Option<Result<Box<dyn Live>, Invalid>> {
        let start = |setup: Setup| live::Steered { state: State::new(job.seed), team: setup.team };
        Some(Setup::new(&job.settings).map(|setup| Box::new(start(setup)) as _))
    }

    fn pictures(&self, _: &Settings, games: &mut dyn Iterator<Item = Outcomes>) -> Vec<Picture> {
        deaths::heat_map(&self.schema, games).into_iter().collect()
    }
}

impl Film for Recording {
    fn frames(&self) -> usize {
        self.0.len()
    }

    fn rate(&self) -> f64 {
        TICKS_PER_SECOND
    }

    fn frame(&self, number: usize) -> Frame {
        self.0[number].frame()
    }

    fn text(&self) -> Option<String> {
        Some(self.0.iter().map(|state| state.replay_line() + "\n").collect())
    }
}

impl State {
    pub fn frame(&self) -> Frame {
        let Tally { score, lives, level, .. } = self.tally;
        let status = format!("score {score}   lives {lives}   level {level}");
        Frame { scene: board::scene(level, sprites::all(self)), status }
    }
}
