//! `uphill check`.

use std::path::PathBuf;
use std::time::Duration;

use indicatif::{DecimalBytes, HumanCount};
use uphill_game::Phase;
use uphill_study::Plan;

use super::Threads;
use crate::cli::{progress, terminal};
use crate::{Catalog, Direction, Error, ErrorKind, Repeatability, Result, Study};

/// A label and its text.
type Line = (&'static str, String);

#[derive(clap::Args)]
pub struct Check {
    /// The study file
    study: PathBuf,
    #[command(flatten)]
    threads: Threads,
}

impl Check {
    pub fn execute(self, catalog: &Catalog) -> Result {
        let check = crate::check(&Study::load(&self.study)?, catalog)?;
        let (plan, capabilities) = (&check.plan, check.plan.capabilities());
        let mut lines = describe(plan);
        match &check.repeatability {
            Some(found) => lines.extend(repeatability(plan, found)),
            None => {
                let (count, mean, sd) = (
                    check.scores.count(),
                    check.scores.mean(),
                    check.scores.sd().unwrap_or_default(),
                );
                lines.push((
                    "trial",
                    format!("{count} games, {} {mean:.1} with sd {sd:.1}", outcome(plan)),
                ));
            }
        }
        let threads = (self.threads.count().get() / capabilities.cpus).max(1);
        let seconds = check.games as f64 * check.seconds_per_game / threads as f64;
        let share = plan.searches.time.map_or(1.0, |time| (time.as_secs_f64() / seconds).min(1.0));
        let [games, bytes] = [check.games, check.bytes].map(|it| (it as f64 * share) as u64);
        let time = progress::duration((seconds * share * 1e3).round() / 1e3);
        lines.extend([
            ("games", format!("about {}", HumanCount(games))),
            ("time", format!("about {time} on {threads} × {}", plan.game.engine_name())),
            ("disk", format!("about {}", DecimalBytes(bytes))),
        ]);

        let is_false = capabilities.deterministic
            && check.repeatability.as_ref().is_some_and(|it| !it.is_exact);
        if !is_false {
            terminal::print(format_args!("{} is valid.\n\n", self.study.display()))?;
        }
        let rows = lines.into_iter().map(|(label, text)| vec![label.to_owned(), text]);
        terminal::print_table(&terminal::columns(["game", &plan.study.game], rows))?;
        if is_false {
            let why = "the study says `deterministic = true`, and its simulator is not";
            return Err(Error::new(ErrorKind::Study, why));
        }
        Ok(())
    }
}

fn outcome(plan: &Plan) -> &str {
    &plan.game.schema().outcomes[plan.objective.outcome].name
}

fn describe(plan: &Plan) -> Vec<Line> {
    let verb = match plan.objective.direction {
        Direction::Maximize => "maximize",
        Direction::Minimize => "minimize",
    };
    let compared = plan
        .study
        .compare
        .iter()
        .map(|(name, values)| format!("{} values of {name}", values.len()));
    let methods = plan.searches.methods.iter().map(|method| method.name().to_owned());
    let searches = match plan.search_count() {
        0 => "none, as nothing is tuned".to_owned(),
        count => format!(
            "{}: {} for each arm of {}",
            HumanCount(count),
            HumanCount(plan.searches.starts),
            list(methods)
        ),
    };
    let mut lines = vec![
        ("goal", format!("{verb} {}", outcome(plan))),
        ("arms", format!("{}: {}", HumanCount(plan.design.arms.len() as u64), list(compared))),
        ("tuned", list(plan.study.tune.keys().cloned())),
        ("searches", searches),
    ];
    if !plan.instances.is_empty() {
        lines.push(("instances", instances(plan)));
    }
    lines
}

fn instances(plan: &Plan) -> String {
    let settings = plan.design.settings(0, &[]);
    let [tuning, last] =
        [Phase::Search, Phase::Final].map(|it| HumanCount(plan.instances.count(&settings, it)));
    if plan.instances.has_held_out() {
        format!("{tuning} to tune on, and {last} held out for the final")
    } else if !plan.validation.generalize {
        format!("{tuning}, and the results will hold for no others")
    } else if plan.search_count() > 0 {
        format!("{tuning} to tune on and none held out, so the final can claim nothing")
    } else {
        format!("{tuning}, each of which counts as one sample")
    }
}

fn repeatability(plan: &Plan, found: &Repeatability) -> Vec<Line> {
    let Repeatability { seconds, noise, repeated, other_scores, extra_outcomes, .. } = found;
    let (count, mean, sd) = (noise.count(), noise.mean(), noise.sd().unwrap_or_default());
    let same_seed = if *other_scores > 0 {
        format!("gives another score, in {other_scores} of {repeated} games played twice")
    } else if found.is_exact {
        format!("gives the same score, in all {repeated} games played twice")
    } else {
        "gives the same score, but other outcomes vary".to_owned()
    };
    let the_seed = if *other_scores > 0 {
        "may or may not matter, as the score varies anyway".to_owned()
    } else if found.moved_by_seed.contains(outcome(plan)) {
        "matters: other seeds give other scores".to_owned()
    } else if !found.moved_by_seed.is_empty() {
        let names = list(found.moved_by_seed.iter().map(|name| name.escape_debug().to_string()));
        format!("matters: it changed {names}, though not the score in these games")
    } else if found.instances > 1 && sd > 0.0 {
        "only picks the instance: repeats on one gave the same outcomes, and will count once"
            .to_owned()
    } else {
        format!("does not matter: {count} seeds gave the same outcomes. Is it used?")
    };
    let spread = if found.instances > 1 {
        format!(" on {} instances", found.instances)
    } else {
        String::new()
    };
    let extra = extra_outcomes.iter().map(|name| name.escape_debug().to_string());
    let each_game = Duration::from_secs_f64(seconds.mean());
    let mut lines = vec![
        ("shipped", list(plan.files.digests.keys().cloned())),
        ("outcomes", list([outcome(plan).to_owned()].into_iter().chain(extra))),
        ("each game", format!("{each_game:.1?}, over {} games", seconds.count())),
        (
            "noise",
            format!("sd {sd:.4} around {mean:.4}, over {count} seeds{spread} at the same settings"),
        ),
        ("same seed", same_seed),
        ("the seed", the_seed),
    ];
    if found.failed > 0 {
        lines.push(("failed", format!("{} games", found.failed)));
    }
    for name in &plan.validation.outcomes {
        if plan.game.schema().outcome_index(name).is_err() && !extra_outcomes.contains(name) {
            lines.push(("missing", format!("no game gave `{name}`, which [validate] lists")));
        }
    }
    lines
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
