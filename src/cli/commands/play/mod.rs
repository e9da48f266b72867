//! `uphill play`.

mod output;

use std::collections::BTreeSet;
use std::path::Path;

use uphill_coordinator::STUDY_FILE;
use uphill_study::CatalogEntry;

use self::output::Format;
use super::Threads;
use crate::{Catalog, Error, Result, RunFolder, Simulator, Study};

#[derive(clap::Args)]
pub struct Play {
    /// A game's name, or a study file or folder whose [set] table to start from
    #[arg(value_name = "GAME|STUDY")]
    subject: String,
    /// Settings to change
    #[arg(value_name = "KEY=VALUE")]
    settings: Vec<String>,
    /// Start from the answer of the finished study in that folder
    #[arg(long)]
    answer: bool,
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
    pub fn execute(self, catalog: &Catalog) -> Result {
        let mut simulator = simulator(&self.subject, catalog)?;
        if self.answer {
            if !Path::new(&self.subject).is_dir() {
                return Err(Error::input("--answer takes the folder of a finished study"));
            }
            let run = RunFolder::open(&self.subject)?;
            let answer = run.summary().answer.as_ref();
            simulator.set_to(
                &answer.ok_or_else(|| Error::input("this study has no answer"))?.finalist,
            )?;
        }
        simulator.set(assignments(&self.settings)?)?;
        let last = self.seed.checked_add(self.games - 1);
        let last = last.ok_or_else(|| Error::input("the seeds must fit in 64 bits"))?;
        let settings = simulator.job(self.seed)?.settings;
        if *settings != *simulator.settings() {
            tracing::info!("playing with {}", settings.assignments().join(" "));
        }
        simulator.play(self.seed..=last, self.threads.count(), |games| {
            output::print(self.format, simulator.game(), games)
        })
    }
}

/// The game with this name, or that of the study file or the run folder at this path.
pub fn simulator(subject: &str, catalog: &Catalog) -> Result<Simulator> {
    let path = Path::new(subject);
    let is_a_name = match catalog.find(subject) {
        Ok(CatalogEntry::Game(_)) => true,
        Ok(CatalogEntry::Factory(_)) => !path.exists(),
        Err(_) => !path.exists() && !subject.contains(['.', '/', '\\']),
    };
    if is_a_name {
        return Simulator::of_game(subject, catalog);
    }
    let file = if path.is_dir() { path.join(STUDY_FILE) } else { path.to_owned() };
    Simulator::of_study(&Study::load(file)?, catalog)
}

pub fn assignments(words: &[String]) -> Result<Vec<(&str, &str)>> {
    let mut named = BTreeSet::new();
    let assignment = |word| match str::split_once(word, '=') {
        None => Err(Error::input(format!("expected key=value, not `{word}`"))),
        Some((name, _)) if !named.insert(name) => {
            Err(Error::input(format!("`{name}` is given twice")))
        }
        Some(pair) => Ok(pair),
    };
    words.iter().map(String::as_str).map(assignment).collect()
}
