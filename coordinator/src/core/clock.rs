//! How long a study has run, over all its coordinators, and how fast it has lately played.

use std::time::{Duration, Instant};

use super::forecast::Rate;

/// The pace is that of about this share of the study's time, which has many games even if they are slow.
const PACE_SHARE: f64 = 0.1;

/// It is not trusted before this share, as workers that have just begun have finished few games.
const WARM_UP_SHARE: f64 = 0.02;

pub struct Clock {
    /// The seconds that the study has run, and the most that it may.
    pub spent: f64,
    pub limit: Option<f64>,
    last_tick: Option<Instant>,
    /// None while there is no worker, as the wait for one says nothing of the games.
    pace: Option<Rate>,
    /// What had been spent when the workers came.
    paced_from: f64,
}

impl Clock {
    pub fn new(spent: f64, limit: Option<Duration>) -> Self {
        Self {
            spent,
            limit: limit.map(|it| it.as_secs_f64()),
            last_tick: None,
            pace: None,
            paced_from: spent,
        }
    }

    pub fn tick(&mut self, now: Instant, has_workers: bool) {
        self.spent += (now - self.last_tick.replace(now).unwrap_or(now)).as_secs_f64();
        match self.limit {
            Some(limit) if has_workers => {
                self.pace.get_or_insert(Rate::with_half_life(limit * PACE_SHARE, now)).add(0, now);
            }
            _ => (self.pace, self.paced_from) = (None, self.spent),
        }
    }

    pub fn on_games(&mut self, games: u64, now: Instant) {
        if let Some(pace) = &mut self.pace {
            pace.add(games, now);
        }
    }

    /// The seconds that are left, if there is a limit.
    pub fn left(&self) -> Option<f64> {
        Some((self.limit? - self.spent).max(0.0))
    }

    /// The games that those seconds are good for, once enough have been played to tell by.
    pub fn games_left(&self) -> Option<f64> {
        let pace = self.pace.as_ref()?.per_second();
        let is_known = pace > 0.0 && self.spent - self.paced_from >= self.limit? * WARM_UP_SHARE;
        if is_known { Some(self.left()? * pace) } else { None }
    }
}
