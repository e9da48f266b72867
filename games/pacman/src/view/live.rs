//! A game in which a person steers her.

use uphill_game::{Arrow, Frame, Live, Step};

use super::film::{TICKS_PER_SECOND, draw};
use crate::maze::Direction;
use crate::state::State;
use crate::team::Team;

pub struct KeyboardGame {
    pub state: State,
    pub team: Team,
}

impl Live for KeyboardGame {
    fn rate(&self) -> f64 {
        TICKS_PER_SECOND
    }

    fn frame(&self) -> Frame {
        draw(&self.state)
    }

    /// An arrow that points at a wall waits for the next opening, as at the arcade.
    fn step(&mut self, arrow: Option<Arrow>) -> Step {
        let Self { state, team } = self;
        state.tick(arrow.map(|arrow| Direction::ALL[arrow as usize]), *team);
        Step {
            text: state.replay_line() + "\n",
            is_restart: state.events.lost_life || state.level_ticks == 0,
            is_last: state.over,
        }
    }
}
