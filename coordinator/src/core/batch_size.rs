//! How many games make one task: enough to be worth a message, and few enough that
//! every worker gets a share. Slow games go singly.

const TASK_SECONDS: f64 = 0.05;
const MOST_GAMES: f64 = 2048.0;

#[derive(Default)]
pub struct BatchSizer(f64);

impl BatchSizer {
    pub fn games(&self) -> u64 {
        (self.0 as u64).max(1)
    }

    /// Notes a task that took `seconds` for `games`, and whether the worker cut it short.
    pub fn on_result(&mut self, games: u64, seconds: f64, is_short: bool) {
        let mut fitting = games as f64 * (TASK_SECONDS / seconds);
        if is_short {
            fitting = fitting.min(games as f64);
        }
        // It shrinks at once, and grows by degrees.
        self.0 = fitting.min(self.0.max(1.0) * 2.0).min(MOST_GAMES);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_follows_the_time_of_a_game() {
        let mut sizer = BatchSizer::default();
        for (each, games) in [(1.0, 1), (1e-6, 2048), (0.0049, 10), (0.0, 2048), (0.3, 1)] {
            for _ in 0..20 {
                sizer.on_result(sizer.games(), sizer.games() as f64 * each, false);
            }
            assert_eq!(sizer.games(), games, "at {each} s");
        }
    }
}
