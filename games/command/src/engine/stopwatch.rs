//! Times a game, leaving out any time for which the worker was suspended.

use std::time::{Duration, Instant};

/// An engine looks many times a second, so a longer gap means that it was not running.
const LONGEST_GAP: Duration = Duration::from_secs(2);

pub struct Stopwatch {
    elapsed: Duration,
    read: Instant,
}

impl Stopwatch {
    pub fn start() -> Self {
        Self { elapsed: Duration::ZERO, read: Instant::now() }
    }

    pub fn elapsed(&mut self) -> Duration {
        let now = Instant::now();
        self.elapsed += LONGEST_GAP.min(now - self.read);
        self.read = now;
        self.elapsed
    }
}
