//! `uphill check`.

mod program;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use indicatif::{DecimalBytes, HumanCount};
use uphill_game::{Direction, play_caught};
use uphill_search::Moments;
use uphill_study::Plan;

use super::Threads;
use crate::error::{Error, Result};
use crate::{games, progress, terminal};

/// Trial batches grow until one takes this long, which drowns an engine's start-up.
const TRIAL_TIME: Duration = Duration::from_millis(25);
/// Slow games get no more than this, however few they are.
const LONGEST_TRIAL: Duration = Duration::from_secs(1);

/// Bytes on disk, journal and tables together, as measured on the example studies.
const BYTES_PER_SEARCH_GAME: u64 = 10;
const BYTES_PER_EVALUATION: u64 = 50;
const BYTES_PER_VALUE: u64 = 7;
const BYTES_PER_NETWORK: u64 = 3700;

#[derive(clap::Args)]
pub struct Check {
    /// The study file
    study: PathBuf,
    #[command(flatten)]
    threads: Threads,
}

/// What a few games have shown.
struct Trial {
    rows: Vec<(&'static str, String)>,
    seconds_per_game: f64,
    /// What would stop the study.
    fault: Option<Error>,
}

impl Check {
    pub fn execute(self) -> Result {
        let plan = Plan::load(&self.study, &games::catalog()?)?;
        let Trial { rows: tried, seconds_per_game, fault } =
            if plan.terms().is_some() { program::trial(&plan)? } else { trial(&plan)? };
        let (schema, searches, guess) = (plan.game.schema(), &plan.searches, plan.estimate());

        let arms = plan.arms.len() as u64;
        let searching = plan.search_count().saturating_mul(guess.each_search);
        let validating = arms * (guess.each_playoff + guess.finalists * plan.final_games);
        let games = searching.saturating_add(validating);
        let each = if searches.breeding.is_some() { BYTES_PER_NETWORK } else { BYTES_PER_VALUE };
        let evaluation_bytes = BYTES_PER_EVALUATION + each * plan.tuned.len() as u64;
        let bytes = (searching / searches.games).saturating_mul(evaluation_bytes) as f64
            + searching as f64 * BYTES_PER_SEARCH_GAME as f64
            + validating as f64 * (BYTES_PER_VALUE * schema.outcomes.len() as u64) as f64;
        let threads = self.threads.slots(&plan);
        let time = progress::duration(games as f64 * seconds_per_game / threads.get() as f64);

        let verb = match plan.objective.direction {
            Direction::Maximize => "maximize",
            Direction::Minimize => "minimize",
        };
        let outcome = &schema.outcomes[plan.objective.outcome].name;
        let compared = plan.axes.iter().map(|axis| {
            format!("{} values of {}", axis.values.len(), schema.settings[axis.setting].name)
        });
        let tuned = plan.space.dimensions.iter().map(|dimension| dimension.name.clone());
        let methods = searches.methods.iter().map(|method| method.name.to_owned());
        let searches = match plan.search_count() {
            0 => "none, as nothing is tuned".to_owned(),
            count => format!(
                "{}: {} for each arm of {}",
                HumanCount(count),
                HumanCount(searches.starts),
                list(methods)
            ),
        };
        let rows = [
            ("goal", format!("{verb} {outcome}")),
            ("arms", format!("{}: {}", HumanCount(arms), list(compared))),
            ("tuned", list(tuned)),
            ("searches", searches),
        ];
        let totals = [
            ("games", format!("about {}", HumanCount(games))),
            ("time", format!("about {time} on {threads} × {}", plan.game.engine_name())),
            ("disk", format!("about {}", DecimalBytes(bytes as u64))),
        ];
        if fault.is_none() {
            terminal::print(format_args!("{} is valid.\n\n", self.study.display()))?;
        }
        let rows = rows.into_iter().chain(tried).chain(totals);
        let rows = rows.map(|(label, text)| vec![label.to_owned(), text]);
        terminal::print_table(&terminal::columns(["game", &schema.name], rows))?;
        fault.map_or(Ok(()), Err)
    }
}

fn list(items: impl Iterator<Item = String>) -> String {
    const SHOWN: usize = 10;
    let items: Vec<_> = items.collect();
    match items.len() {
        0 => "none".into(),
        1..=SHOWN => items.join(", "),
        count => format!("{} and {} more", items[..SHOWN].join(", "), count - SHOWN),
    }
}

/// Plays some games from all over the study.
fn trial(plan: &Plan) -> Result<Trial> {
    let mut count = 4;
    loop {
        let (games, began) = (plan.sample_games(count), Instant::now());
        let outcomes = play_caught(|| plan.game.engine(), &games).map_err(|(place, failure)| {
            Error::failed(plan.describe_failure(&failure, &games[place]))
        })?;
        let took = began.elapsed();
        if (took >= TRIAL_TIME && count > 64) || took >= LONGEST_TRIAL {
            let mut scores = Moments::default();
            scores.extend(outcomes.iter().filter_map(|outcomes| plan.score(outcomes)));
            let outcome = &plan.game.schema().outcomes[plan.objective.outcome].name;
            let (mean, sd) = (scores.mean(), scores.sd().unwrap_or_default());
            let rows =
                vec![("trial", format!("{count} games, {outcome} {mean:.1} with sd {sd:.1}"))];
            return Ok(Trial {
                rows,
                seconds_per_game: took.as_secs_f64() / count as f64,
                fault: None,
            });
        }
        count *= 4;
    }
}
