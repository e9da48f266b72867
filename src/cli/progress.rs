//! Shows a study's progress: a bar on a terminal, and a plain line now and then elsewhere.

use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};

use super::terminal::BARS;
use crate::analysis::{numbers, words};
use crate::{Best, Progress, Stage, Value};

const LINE_INTERVAL: Duration = Duration::from_secs(10);

/// A longer value, such as an evolved network, is left out of a line.
const LONGEST_VALUE: usize = 80;

/// Drop it to take the bar away.
pub struct ProgressDisplay {
    bar: ProgressBar,
    last_line: Instant,
}

impl ProgressDisplay {
    pub fn new() -> Self {
        let style =
            ProgressStyle::with_template("{bar:20} {wide_msg}").expect("the template is valid");
        let bar =
            BARS.add(ProgressBar::new(1).with_style(style).with_finish(ProgressFinish::AndClear));
        Self { bar, last_line: Instant::now() }
    }

    pub fn show(&mut self, progress: &Progress) {
        if !self.bar.is_hidden() {
            self.bar.set_length(progress.games.max(1));
            self.bar.set_position(progress.games_done);
            self.bar.set_message(with_best(progress));
        } else if self.last_line.elapsed() >= LINE_INTERVAL {
            self.last_line = Instant::now();
            tracing::info!("{}", with_best(progress));
        }
    }
}

/// Where a study stands, whether or not it is running.
pub fn standing(progress: &Progress) -> String {
    let percent = (100.0 * progress.games_done as f64 / progress.games.max(1) as f64).floor();
    let (done, all) = (HumanCount(progress.searches_done), HumanCount(progress.searches));
    match progress.stage {
        Stage::Search => format!("{percent}%, search {done}/{all}"),
        Stage::Playoff => format!("{percent}%, playoff"),
        Stage::Final => format!("{percent}%, final"),
        Stage::Audit => "checking the workers against each other".into(),
        Stage::Tables => "writing the tables".into(),
        Stage::Done => format!("{} games played", HumanCount(progress.games_done)),
    }
}

/// Where a running study stands, and how it is going.
pub fn describe(progress: &Progress) -> String {
    let (standing, rate) = (standing(progress), rate(progress.games_per_second));
    match progress.seconds_left {
        _ if progress.stage >= Stage::Tables => standing,
        _ if progress.workers.is_empty() => format!("{standing}, waiting for a worker"),
        Some(left) if progress.stage < Stage::Audit => {
            format!("{standing}, {rate} games/s, {} left", duration(left))
        }
        _ => standing,
    }
}

fn with_best(progress: &Progress) -> String {
    match &progress.best {
        Some(it) if progress.stage < Stage::Audit => {
            format!("{}; {}", describe(progress), best(it))
        }
        _ => describe(progress),
    }
}

/// The best so far, in few enough digits for one line.
pub fn best(best: &Best) -> String {
    let setting = |(name, value): &(String, Value)| {
        let value = match value {
            Value::Real(real) => numbers::amount(*real).replace(',', ""),
            Value::Text(text) if text.len() > LONGEST_VALUE => "…".to_owned(),
            value => value.to_string(),
        };
        words::plain(&format!("{name}={value}"))
    };
    let games = match &*best.scored_in {
        "holdout" => "on held-out games",
        "final" => "in the final",
        _ => "in the search",
    };
    let settings: Vec<_> = best.settings.iter().map(setting).collect();
    let with = if settings.is_empty() { "" } else { ", with " };
    format!("best so far {} {games}{with}{}", numbers::amount(best.score), settings.join(" "))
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
