//! Holds results back for a moment, in case their games were cut short.
//!
//! A scheduler signals every process of a job, one after another. A simulator may answer with its
//! best so far, and exit, before the worker has its own signal. So a result counts only if the worker
//! has not been told to stop soon after it. The game's slot goes on to the next meanwhile.

use std::collections::VecDeque;
use std::time::Duration;

use prost::Message;
use tokio::time::Instant;
use uphill_proto::wire::task_result::Result as Answer;

use crate::pool::Delivery;

/// What any game but a very quick one is held for, and the most that a long one is.
const USUAL_HOLD: Duration = Duration::from_millis(50);
const LONGEST_HOLD: Duration = Duration::from_secs(2);

/// Timers are no finer than this.
const SHORTEST_HOLD: Duration = Duration::from_millis(1);

const MOST_BYTES: usize = 64 << 20;

pub struct Holding {
    is_on: bool,
    /// Oldest first, each with the time from which it may go.
    held: VecDeque<(Instant, Delivery)>,
    bytes: usize,
    /// How long games take. It is quick to rise, as one that is cut short looks quick itself.
    each_game: Duration,
}

impl Holding {
    pub fn new(is_on: bool) -> Self {
        Self { is_on, held: VecDeque::new(), bytes: 0, each_game: Duration::ZERO }
    }

    pub fn has_room(&self) -> bool {
        self.bytes < MOST_BYTES
    }

    /// Gives a result straight back, unless it is to be held.
    pub fn pass(&mut self, delivery: Delivery) -> Option<Delivery> {
        if !self.is_on {
            return Some(delivery);
        }
        let took = Duration::from_secs_f64(delivery.result.seconds);
        let hold = match &delivery.result.result {
            Some(Answer::Batch(batch)) => self.after_game(took / batch.games.len().max(1) as u32),
            Some(Answer::Failure(_)) => self.after_game(took).max(USUAL_HOLD),
            _ => Duration::ZERO,
        };
        if hold < SHORTEST_HOLD && self.held.is_empty() {
            return Some(delivery);
        }
        self.bytes += delivery.result.encoded_len();
        self.held.push_back((Instant::now() + hold, delivery));
        None
    }

    /// A search may be waiting for the result, so the hold is a small share of a game's time.
    fn after_game(&mut self, took: Duration) -> Duration {
        self.each_game = took.max(self.each_game * 7 / 8);
        (self.each_game / 4).min(USUAL_HOLD).max(took / 20).min(LONGEST_HOLD)
    }

    pub fn next_release(&self) -> Option<Instant> {
        self.held.front().map(|(release, _)| *release)
    }

    /// The oldest result, if it has been held long enough.
    pub fn release(&mut self) -> Option<Delivery> {
        if self.next_release()? > Instant::now() {
            return None;
        }
        let (_, delivery) = self.held.pop_front()?;
        self.bytes -= delivery.result.encoded_len();
        Some(delivery)
    }
}

#[cfg(test)]
mod tests {
    use uphill_proto::wire;

    use super::*;

    fn games(count: usize, seconds: f64) -> Delivery {
        let batch = wire::Batch { games: vec![wire::Outcomes::default(); count] };
        let result = wire::TaskResult { task: 0, result: Some(Answer::Batch(batch)), seconds };
        Delivery { result, last: true }
    }

    #[test]
    fn only_games_that_take_some_time_are_held() {
        assert!(Holding::new(false).pass(games(1, 60.0)).is_some());
        let mut holding = Holding::new(true);
        assert!(holding.pass(games(500, 0.05)).is_some());
        let before = Instant::now();
        assert!(holding.pass(games(1, 60.0)).is_none());
        assert!(holding.next_release().unwrap() >= before + LONGEST_HOLD);
    }

    #[test]
    fn a_game_that_is_cut_short_is_held_as_long_as_the_others() {
        let mut holding = Holding::new(true);
        assert_eq!(holding.after_game(Duration::from_millis(400)), USUAL_HOLD);
        assert_eq!(holding.after_game(Duration::from_millis(1)), USUAL_HOLD);
    }
}
