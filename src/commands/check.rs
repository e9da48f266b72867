//! `uphill check`.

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
const TRIAL_TIME: Duration = Duration::from_millis(100);

/// Bytes on disk, journal and tables together, as measured on the example studies.
const BYTES_PER_SEARCH_GAME: u64 = 10;
const BYTES_PER_EVALUATION: u64 = 50;
const BYTES_PER_VALUE: u64 = 7;

#[derive(clap::Args)]
pub struct Check {
    /// The study file
    study: PathBuf,
    #[command(flatten)]
    threads: Threads,
}

impl Check {
    pub fn execute(self) -> Result {
        let plan = Plan::load(&self.study, &games::catalog()?)?;
        let (scores, seconds_per_game) = trial(&plan)?;
        let (schema, searches, guess) = (plan.game.schema(), &plan.searches, plan.estimate());

        let arms = plan.arms.len() as u64;
        let searching = plan.search_count().saturating_mul(guess.each_search);
        let validating = arms * (guess.each_playoff + guess.finalists * plan.final_games);
        let games = searching.saturating_add(validating);
        let evaluation_bytes = BYTES_PER_EVALUATION + BYTES_PER_VALUE * plan.tuned.len() as u64;
        let bytes = (searching / searches.games).saturating_mul(evaluation_bytes) as f64
            + searching as f64 * BYTES_PER_SEARCH_GAME as f64
            + validating as f64 * (BYTES_PER_VALUE * schema.outcomes.len() as u64) as f64;
        let threads = self.threads.count();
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
        let (count, mean, sd) = (scores.count(), scores.mean(), scores.sd().unwrap_or_default());
        let rows = [
            ("goal", format!("{verb} {outcome}")),
            ("arms", format!("{}: {}", HumanCount(arms), list(compared))),
            ("tuned", list(tuned)),
            ("searches", searches),
            ("trial", format!("{count} games, {outcome} {mean:.1} with sd {sd:.1}")),
            ("games", format!("about {}", HumanCount(games))),
            ("time", format!("about {time} on {threads} × {}", plan.game.engine_name())),
            ("disk", format!("about {}", DecimalBytes(bytes as u64))),
        ];
        terminal::print(format_args!("{} is valid.\n\n", self.study.display()))?;
        let rows = rows.map(|(label, text)| vec![label.to_owned(), text]);
        Ok(terminal::print_table(&terminal::columns(["game", &schema.name], rows))?)
    }
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.reduce(|list, item| format!("{list}, {item}")).unwrap_or_else(|| "none".into())
}

/// The scores of some games from all over the study, and the seconds that each took.
fn trial(plan: &Plan) -> Result<(Moments, f64)> {
    let mut count = 4;
    loop {
        let (games, began) = (plan.sample_games(count), Instant::now());
        let outcomes = play_caught(|| plan.game.engine(), &games).map_err(|(place, failure)| {
            Error::failed(plan.describe_failure(&failure, &games[place]))
        })?;
        let took = began.elapsed();
        if took >= TRIAL_TIME && (count > 64 || took >= TRIAL_TIME * 10) {
            let mut scores = Moments::default();
            scores.extend(outcomes.iter().filter_map(|outcomes| plan.score(outcomes)));
            return Ok((scores, took.as_secs_f64() / count as f64));
        }
        count *= 4;
    }
}
