//! A whole game, frame by frame.

use uphill_game::{Film, Frame};

use super::{board, sprites};
use crate::state::State;
use crate::tally::Tally;

/// The framework's own pace.
pub const TICKS_PER_SECOND: f64 = 25.0;

/// The state after each tick of a game.
pub struct GameFilm(pub Vec<State>);

impl Film for GameFilm {
    fn frames(&self) -> usize {
        self.0.len()
    }

    fn rate(&self) -> f64 {
        TICKS_PER_SECOND
    }

    fn frame(&self, number: usize) -> Frame {
        draw(&self.0[number])
    }

    fn text(&self) -> Option<String> {
        Some(self.0.iter().map(|state| state.replay_line() + "\n").collect())
    }
}

pub fn draw(state: &State) -> Frame {
    let Tally { score, lives, level, .. } = state.tally;
    let status = format!("score {score}   lives {lives}   level {level}");
    Frame { scene: board::scene(level, sprites::all(state)), status }
}
