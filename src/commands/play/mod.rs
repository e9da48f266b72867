//! `uphill play`.

mod output;
mod stream;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use uphill_coordinator::STUDY_FILE;
use uphill_game::{Game, Settings};
use uphill_study::Plan;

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
        let (game, base) = subject(&self.subject)?;
        let settings = game.schema().assign(base, assignments(&self.settings)?)?;
        game.check(&settings)?;
        let last = self.seed.checked_add(self.games - 1);
        let seeds =
            self.seed..=last.ok_or_else(|| Error::bad_input("the seeds must fit in 64 bits"))?;
        stream::play(&*game, Arc::new(settings), seeds, self.threads.count(), |games| {
            output::print(self.format, game.schema(), games)
        })
    }
}

fn subject(name: &str) -> Result<(Arc<dyn Game>, Settings)> {
    let (catalog, path) = (games::catalog()?, Path::new(name));
    match catalog.find(name) {
        Ok(game) => Ok((Arc::clone(&game), game.schema().defaults())),
        Err(unknown) if !path.exists() && !name.contains(['.', '/', '\\']) => Err(unknown.into()),
        Err(_) => {
            let file = if path.is_dir() { path.join(STUDY_FILE) } else { path.to_owned() };
            let plan = Plan::load(&file, &catalog)?;
            Ok((plan.game, plan.base))
        }
    }
}

fn assignments(words: &[String]) -> Result<Vec<(&str, &str)>> {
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
