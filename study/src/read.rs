//! Reads a study file, and checks all of it before any game is played.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use toml::de::DeTable;
use uphill_game::{Catalog, Direction, Kind, Objective, Schema, Value};
use uphill_search::{Seeds, Space};

use crate::entry::{Entry, Table};
use crate::error::Mistake;
use crate::{Arm, Axis, Error, Plan, Searches, baseline, limits, tune};

const DEFAULT_OUTCOME: &str = "score";
const DEFAULT_HOLDOUT_GAMES: u64 = 30;
const DEFAULT_FINAL_GAMES: u64 = 1000;

impl Plan {
    pub fn load(path: &Path, catalog: &Catalog) -> Result<Self, Error> {
        let file = path.display().to_string();
        let mut bytes = Vec::new();
        let read = File::open(path)
            .and_then(|opened| opened.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes));
        let mut plan = match read {
            Err(cause) => Err(Error::Unreadable { file, cause }),
            Ok(length) if length as u64 > limits::FILE_BYTES => Err(Error::TooLarge { file }),
            // This honours a byte order mark, which Windows writes before UTF-8 and UTF-16.
            Ok(_) => Self::parse(&encoding_rs::UTF_8.decode(&bytes).0, &file, catalog),
        }?;
        plan.read_table(path.parent().unwrap_or(path))?;
        Ok(plan)
    }

    /// `file` is what errors call the text. Any [table](Self::read_table) is left unread.
    pub fn parse(text: &str, file: &str, catalog: &Catalog) -> Result<Self, Error> {
        read(text, catalog).map_err(|mistake| mistake.locate(file, text))
    }
}

fn read(text: &str, catalog: &Catalog) -> Result<Plan, Mistake> {
    let document = DeTable::parse(text).map_err(|error| Mistake {
        span: error.span().unwrap_or_default(),
        message: error.message().trim_end().to_owned(),
    })?;
    let [game, seed, maximize, minimize, set, compare, tune, baseline, search, validate] =
        Table::new(document.get_ref(), "").keys([
            "game", "seed", "maximize", "minimize", "set", "compare", "tune", "baseline", "search",
            "validate",
        ])?;
    let Some(game_entry) = game else {
        let message = "`game` is missing: `uphill games` lists them".to_owned();
        return Err(Mistake { span: 0..0, message });
    };
    let game = catalog.find(game_entry.text()?).map_err(|why| game_entry.bad_value(why))?;
    let schema = game.schema();

    let mut named = Named { schema, entries: BTreeMap::new() };
    let mut base = schema.defaults();
    for (index, entry) in named.section(set)? {
        base.set(index, admit(&entry, schema, index)?);
    }
    let axes = axes(named.section(compare)?, schema)?;
    let (mut tuned, mut dimensions) = (Vec::new(), Vec::new());
    for (index, entry) in named.section(tune.clone())? {
        tuned.push(index);
        dimensions.push(tune::dimension(&entry, &schema.settings[index])?);
    }

    let [holdout_games, final_games] =
        Table::of(validate.as_ref())?.keys(["holdout_games", "final_games"])?;
    let holdout_games = count(holdout_games, limits::EVALUATION_GAMES, DEFAULT_HOLDOUT_GAMES)?;
    let arms = Arm::every(&axes, schema);
    let tune = tune.filter(|_| !tuned.is_empty());
    let searches =
        Searches::read(search.as_ref(), tune.as_ref(), arms.len() as u64, holdout_games)?;

    let mut plan = Plan {
        game: Arc::clone(&game),
        seeds: Seeds(seed.map_or(Ok(0), |seed| seed.count(0..=i64::MAX as u64))?),
        objective: objective(maximize, minimize, schema, &game_entry)?,
        base,
        axes,
        arms,
        space: Arc::new(Space { dimensions }),
        tuned,
        baseline: None,
        searches,
        final_games: count(final_games, limits::GAMES, DEFAULT_FINAL_GAMES)?,
    };
    plan.baseline = baseline.map(|section| baseline::read(&section, &plan)).transpose()?;
    if let Some(name) = plan.layout().collision()
        && let Some(entry) = named.entries.values().find(|entry| entry.name == name)
    {
        return Err(entry.bad_key("this name would collide with a column of the tables"));
    }
    for arm in 0..plan.arms.len() {
        for corner in plan.space.corners() {
            game.check(&plan.settings(arm, &corner)).map_err(|why| game_entry.bad_value(why))?;
        }
    }
    Ok(plan)
}

/// The settings that the file names, in any section.
struct Named<'a> {
    schema: &'a Schema,
    entries: BTreeMap<usize, Entry<'a>>,
}

impl<'a> Named<'a> {
    /// A section's entries by their settings' places, which puts them in the game's order.
    fn section(
        &mut self,
        section: Option<Entry<'a>>,
    ) -> Result<BTreeMap<usize, Entry<'a>>, Mistake> {
        let mut entries = BTreeMap::new();
        for entry in Table::of(section.as_ref())?.0 {
            if self.entries.len() == limits::SETTINGS {
                let why = format_args!("a study may name at most {} settings", limits::SETTINGS);
                return Err(entry.bad_key(why));
            }
            let index = self.schema.setting_index(entry.name).map_err(|why| entry.bad_key(why))?;
            if let Some(first) = self.entries.insert(index, entry.clone()) {
                let why = format_args!("this setting is named twice, also as {}", first.path());
                return Err(entry.bad_key(why));
            }
            entries.insert(index, entry);
        }
        Ok(entries)
    }
}

fn admit(entry: &Entry, schema: &Schema, setting: usize) -> Result<Value, Mistake> {
    schema.settings[setting].admit(&entry.value()?).map_err(|why| entry.bad_value(why))
}

pub(crate) fn count(entry: Option<Entry>, most: u64, default: u64) -> Result<u64, Mistake> {
    entry.map_or(Ok(default), |entry| entry.count(1..=most))
}

fn axes(compare: BTreeMap<usize, Entry>, schema: &Schema) -> Result<Vec<Axis>, Mistake> {
    let mut arms = 1;
    let axis = |(setting, entry): (usize, Entry)| {
        let values = entry.set(|item| admit(item, schema, setting), Value::clone)?;
        arms *= values.len() as u64;
        if arms > limits::ARMS {
            let why = format_args!("this makes {arms} arms, and the limit is {}", limits::ARMS);
            return Err(entry.bad_key(why));
        }
        Ok(Axis { setting, values })
    };
    compare.into_iter().map(axis).collect()
}

fn objective(
    maximize: Option<Entry>,
    minimize: Option<Entry>,
    schema: &Schema,
    game: &Entry,
) -> Result<Objective, Mistake> {
    let (direction, entry, name) = match (&maximize, &minimize) {
        (Some(_), Some(both)) => {
            return Err(both.bad_key("give `maximize` or `minimize`, not both"));
        }
        (Some(entry), None) => (Direction::Maximize, entry, entry.text()?),
        (None, Some(entry)) => (Direction::Minimize, entry, entry.text()?),
        (None, None) => (Direction::Maximize, game, DEFAULT_OUTCOME),
    };
    let outcome = schema.outcome_index(name).map_err(|why| entry.bad_value(why))?;
    match schema.outcomes[outcome].kind {
        Kind::Int | Kind::Real => Ok(Objective { outcome, direction }),
        Kind::Bool | Kind::Text => Err(entry.bad_value(format_args!("`{name}` is not a number"))),
    }
}
