//! Shows a study's progress: a bar on a terminal, and a plain line now and then elsewhere.

use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};
use tokio::sync::watch;
use uphill_proto::wire::{Phase, Progress};

use crate::terminal::BARS;

const LINE_INTERVAL: Duration = Duration::from_secs(10);

/// Never ends: drop it to take the bar away.
pub async fn show<T>(mut updates: watch::Receiver<Progress>) -> T {
    let style = ProgressStyle::with_template("{bar:20} {wide_msg}").expect("the template is valid");
    let bar = BARS.add(ProgressBar::new(1).with_style(style).with_finish(ProgressFinish::AndClear));
    let mut last_line = Instant::now();
    while updates.changed().await.is_ok() {
        let progress = updates.borrow_and_update().clone();
        if !bar.is_hidden() {
            bar.set_length(progress.games.max(1));
            bar.set_position(progress.games_done);
            bar.set_message(describe(&progress));
        } else if last_line.elapsed() >= LINE_INTERVAL {
            last_line = Instant::now();
            tracing::info!("{}", describe(&progress));
        }
    }
    drop(bar);
    std::future::pending().await
}

pub fn phase_name(phase: Phase) -> &'static str {
    match phase {
        Phase::Search => "search",
        Phase::Playoff => "playoff",
        Phase::Final => "final",
        Phase::Audit => "audit",
        Phase::Tables => "tables",
        Phase::Done => "done",
    }
}

/// Where a study stands, whether or not it is running.
pub fn standing(progress: &Progress) -> String {
    let percent = (100.0 * progress.games_done as f64 / progress.games.max(1) as f64).floor();
    let (done, all) = (HumanCount(progress.searches_done), HumanCount(progress.searches));
    match progress.phase() {
        Phase::Search => format!("{percent}%, search {done}/{all}"),
        Phase::Playoff | Phase::Final => format!("{percent}%, {}", phase_name(progress.phase())),
        Phase::Audit => "checking the workers against each other".into(),
        Phase::Tables => "writing the tables".into(),
        Phase::Done => format!("{} games played", HumanCount(progress.games_done)),
    }
}

/// Where a running study stands, and how it is going.
pub fn describe(progress: &Progress) -> String {
    let (standing, rate) = (standing(progress), rate(progress.games_per_second));
    match progress.seconds_left {
        _ if progress.phase() >= Phase::Tables => standing,
        _ if progress.workers.is_empty() => format!("{standing}, waiting for a worker"),
        Some(left) if progress.phase() < Phase::Audit => {
            format!("{standing}, {rate} games/s, {} left", duration(left))
        }
        _ => standing,
    }
}

pub fn rate(per_second: f64) -> String {
    match per_second {
        ..1.0 if per_second > 0.0 => format!("{per_second:.3}"),
        _ => HumanCount(per_second as u64).to_string(),
    }
}

pub fn duration(seconds: f64) -> String {
    match seconds.ceil() as u64 {
        seconds @ ..60 => format!("{seconds} s"),
        seconds @ ..3600 => format!("{} min {} s", seconds / 60, seconds % 60),
        seconds @ ..172_800 => format!("{} h {} min", seconds / 3600, seconds / 60 % 60),
        seconds => format!("{} days", HumanCount(seconds / 86_400)),
    }
}
