//! How many tasks to keep queued: enough to last until more can arrive, and no more, so that no
//! task waits here while another worker is idle.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// The queue lasts this long, and a few round trips more.
pub const LEAST_HORIZON: Duration = Duration::from_millis(150);
const ROUND_TRIPS: u32 = 3;

pub struct Prefetch {
    /// Tasks started, each fading away over the horizon.
    recent: f64,
    updated: Instant,
    round_trip: Duration,
    results_sent: u64,
    /// When each unacknowledged report was sent, and `results_sent` after it.
    in_flight: VecDeque<(Instant, u64)>,
}

impl Prefetch {
    pub fn new(round_trip: Duration) -> Self {
        let updated = Instant::now();
        Self { recent: 0.0, updated, round_trip, results_sent: 0, in_flight: VecDeque::new() }
    }

    /// The queue's best length, given the tasks started since the last call.
    pub fn queue_length(&mut self, started: u64) -> usize {
        let (now, horizon) = (Instant::now(), LEAST_HORIZON + self.round_trip * ROUND_TRIPS);
        let faded = (-(now - self.updated).div_duration_f64(horizon)).exp();
        (self.recent, self.updated) = (self.recent * faded + started as f64, now);
        self.recent.round() as usize
    }

    pub fn on_sent(&mut self, results: usize) {
        if results > 0 {
            self.results_sent += results as u64;
            self.in_flight.push_back((Instant::now(), self.results_sent));
        }
    }

    pub fn on_acknowledged(&mut self, results: u64) {
        while let Some(&(sent, _)) = self.in_flight.front().filter(|(_, count)| *count <= results) {
            self.round_trip = (self.round_trip * 3 + sent.elapsed()) / 4;
            self.in_flight.pop_front();
        }
    }
}
