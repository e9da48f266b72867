//! `uphill play`.

mod output;
mod stream;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use uphill_coordinator::STUDY_FILE;
use uphill_game::{Game, PROGRAM_SEED_BITS, Settings};
use uphill_study::{Offer, Plan, Stock};

use self::output::Format;
use super::Threads;
use crate::error::{Error, Result};
use crate::games;

#[derive(clap::Args)]
pub struct Play {
    /// A game's name, or a study file or folder whose [set] table to start from
    #[arg(value_name = "GAME|STUDY")]
    subject: String,
    /// Settings to change
    #[arg(value_name = "KEY=VALUE")]
    settings: Vec<String>,
    /// The first game's seed; game i uses this plus i
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// How many games to play
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    games: u64,
    #[command(flatten)]
    threads: Threads,
    #[arg(long, value_enum, default_value_t = Format::Table)]
    format: Format,
}

impl Play {
    pub fn execute(self) -> Result {
        let (game, plan) = subject(&self.subject)?;
        let base = plan.as_ref().map_or_else(|| game.schema().defaults(), |plan| plan.base.clone());
        let changes = assignments(&self.settings)?;
        let mut settings = game.schema().assign(base, changes.iter().copied())?;
        let game = with_typed_files(game, &changes, plan.as_ref())?;
        let mut threads = self.threads.count();
        if let Some(plan) = plan.filter(|plan| plan.terms().is_some()) {
            settings = prepare_program(&plan, &settings, self.seed.saturating_add(self.games - 1))?;
            threads = self.threads.slots(&plan);
        }
        game.check(&settings)?;
        let last = self.seed.checked_add(self.games - 1);
        let seeds =
            self.seed..=last.ok_or_else(|| Error::bad_input("the seeds must fit in 64 bits"))?;
        stream::play(&*game, Arc::new(settings), seeds, threads, |games| {
            output::print(self.format, &*game, games)
        })
    }
}

pub fn subject(name: &str) -> Result<(Arc<dyn Game>, Option<Plan>)> {
    let (catalog, path) = (games::catalog()?, Path::new(name));
    match catalog.find(name) {
        Ok(Offer::BuiltIn(game)) => Ok((Arc::clone(game), None)),
        Ok(Offer::Described(_)) if !path.exists() => Err(Error::bad_input(format_args!(
            "a `{name}` game needs its study: give the study file"
        ))),
        Err(unknown) if !path.exists() && !name.contains(['.', '/', '\\']) => Err(unknown.into()),
        _ => {
            let file = if path.is_dir() { path.join(STUDY_FILE) } else { path.to_owned() };
            let plan = Plan::load(&file, &catalog)?;
            Ok((Arc::clone(&plan.game), Some(plan)))
        }
    }
}

/// `game`, with the files that `changes` name. A path that the study names too is the study's own
/// if that is a run's, or if it leads nowhere from here.
pub fn with_typed_files(
    game: Arc<dyn Game>,
    changes: &[(&str, &str)],
    plan: Option<&Plan>,
) -> Result<Arc<dyn Game>> {
    let schema = game.schema();
    let is_file =
        |name| schema.setting_index(name).is_ok_and(|it| schema.settings[it].domain.is_file());
    let is_the_studys = |path| {
        plan.is_some_and(|it| {
            it.stock.has(path) && (it.files.is_sealed() || !Path::new(path).exists())
        })
    };
    let paths = changes.iter().filter(|(name, path)| is_file(name) && !is_the_studys(path));
    Ok(Arc::new(Stock::typed(paths.map(|(_, path)| *path))?).supply(Arc::clone(&game)))
}

/// Installs an outside program, and gives it a value for every setting that applies.
fn prepare_program(plan: &Plan, given: &Settings, last_seed: u64) -> Result<Settings> {
    if last_seed >> PROGRAM_SEED_BITS > 0 {
        return Err(Error::bad_input(format_args!(
            "the seeds must be below 2^{PROGRAM_SEED_BITS}"
        )));
    }
    let settings = plan.complete(given)?;
    if settings != *given {
        tracing::info!("playing with {}", plan.game.schema().assignments(&settings).join(" "));
    }
    plan.install().map_err(Error::failed)?;
    Ok(settings)
}

pub fn assignments(words: &[String]) -> Result<Vec<(&str, &str)>> {
    let mut named = BTreeSet::new();
    let assignment = |word| match str::split_once(word, '=') {
        None => Err(Error::bad_input(format_args!("expected key=value, not `{word}`"))),
        Some((name, _)) if !named.insert(name) => {
            Err(Error::bad_input(format_args!("`{name}` is given twice")))
        }
        Some(pair) => Ok(pair),
    };
    words.iter().map(String::as_str).map(assignment).collect()
}
