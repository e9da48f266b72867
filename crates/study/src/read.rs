//! Reads a study file, and checks all of it before any game is played.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use toml::de::DeTable;
use uphill_game::{Direction, Game, Kind, Objective, PROGRAM_SEED_BITS, Schema, Value};
use uphill_search::{Point, Range, Seeds, Space};

use crate::entry::{Entry, Table};
use crate::error::Mistake;
use crate::{Arm, Axis, Catalog, Error, Files, GameTable, Made, Offer, Order, Plan, Searches};
use crate::{baseline, described, files, limits, named_files, rules, tune};

const DEFAULT_OUTCOME: &str = "score";
const DEFAULT_HOLDOUT_GAMES: u64 = 30;
const DEFAULT_FINAL_GAMES: u64 = 1000;

#[rustfmt::skip]
const KEYS: [&str; 13] = [
    "game", "seed", "maximize", "minimize", "forbid", "files", "hashes", "set", "compare", "tune",
    "baseline", "search", "validate",
];

impl Plan {
    pub fn load(path: &Path, catalog: &Catalog) -> Result<Self, Error> {
        let mut plan = Self::parse_at(&files::read_text(path)?, path, catalog)?;
        plan.read_table(path.parent().unwrap_or(path))?;
        Ok(plan)
    }

    /// Reads `text` as if it were the file at `path`, but for any [table](Self::read_table).
    pub fn parse_at(text: &str, path: &Path, catalog: &Catalog) -> Result<Self, Error> {
        let file = path.display().to_string();
        read(text, &file, Some(path), catalog).map_err(|mistake| mistake.locate(&file, text))
    }

    /// Reads a study as it is run, which touches no disk. `file` is what errors call the text.
    pub fn parse(text: &str, file: &str, catalog: &Catalog) -> Result<Self, Error> {
        read(text, file, None, catalog).map_err(|mistake| mistake.locate(file, text))
    }
}

fn read(text: &str, file: &str, path: Option<&Path>, catalog: &Catalog) -> Result<Plan, Mistake> {
    let document = DeTable::parse(text).map_err(|error| Mistake::syntax(&error, text))?;
    let mut top = Table::new(document.get_ref(), "");
    let name = top.0.iter().find(|entry| entry.name == "game").map(Entry::text).transpose()?;
    let is_described = |entry: &mut Entry| {
        Some(entry.name) == name && matches!(catalog.find(entry.name), Ok(Offer::Described(_)))
    };
    let own_table = top.0.extract_if(.., is_described).next();
    if let Some(entry) = top.0.iter().find(|entry| entry.name == "game") {
        catalog.find(entry.text()?).map_err(|why| entry.bad_value(why))?;
    }
    let [game, seed, maximize, minimize, forbid, lists, hashes, sections @ ..] = top.keys(KEYS)?;
    let [set, compare, tune, baseline, search, validate] = sections;
    let Some(game_entry) = game else {
        let message = "`game` is missing: `uphill games` lists them".to_owned();
        return Err(Mistake { span: 0..0, message });
    };
    let (direction, goal, goal_entry) = goal(&maximize, &minimize, &game_entry)?;
    let mut files = Files::new(path, hashes)?;
    let settings = [&set, &compare, &tune].map(Option::as_ref);
    let (game, game_table) = build(catalog, &game_entry, own_table, settings, goal, &mut files)?;
    let schema = game.schema();

    let mut named = Named { schema, entries: BTreeMap::new() };
    let mut base = schema.defaults();
    for (index, entry) in named.section(set.clone())? {
        base.set(index, admit(&entry, schema, index)?);
    }
    let axes = axes(named.section(compare.clone())?, schema)?;
    let lines = named.section(tune.clone())?;
    let dimension = |(&index, entry)| tune::dimension(entry, &schema.settings[index]);
    let dimensions = lines.iter().map(dimension).collect::<Result<Vec<_>, _>>()?;
    let rules = rules::read(&lines, &dimensions, forbid.as_ref(), schema)?;
    let tuned = rules.tuned.clone();

    let [holdout_games, final_games, compared, final_files] = Table::of(validate.as_ref())?
        .keys(["holdout_games", "final_games", "outcomes", "files"])?;
    let sections = [&set, &compare, &tune, &baseline].map(Option::as_ref);
    let stock = Arc::new(named_files::read(
        schema,
        sections,
        final_files.as_ref(),
        lists.as_ref(),
        &mut files,
    )?);
    let arms = Arm::every(&axes, schema);
    let tune = tune.filter(|_| !tuned.is_empty());
    let searches = Searches::read(
        search.as_ref(),
        tune.as_ref(),
        &dimensions,
        arms.len() as u64,
        stock.lap(&base),
        DEFAULT_HOLDOUT_GAMES,
    )?;
    let seeds = Seeds::new(seed.map_or(Ok(0), |seed| seed.count(0..=i64::MAX as u64))?);

    let mut plan = Plan {
        game: Arc::clone(&stock).supply(Arc::clone(&game)),
        game_table,
        files,
        stock,
        file: file.to_owned(),
        catalog: catalog.clone(),
        seeds: game.program().map_or(seeds, |_| seeds.within(PROGRAM_SEED_BITS)),
        objective: Objective { outcome: numeric(goal, goal_entry, schema)?, direction },
        compared: compared.map_or(Ok(Vec::new()), |entry| further(&entry, &*game, goal))?,
        base,
        axes,
        arms,
        space: Arc::new(Space { dimensions, rules }),
        tuned,
        baseline: None,
        searches,
        final_games: DEFAULT_FINAL_GAMES,
    };
    let defaults = plan.thrifty_validation(baseline.is_some());
    let [holdout, finals] = defaults.unwrap_or([DEFAULT_HOLDOUT_GAMES, DEFAULT_FINAL_GAMES]);
    plan.searches.holdout_games = count(holdout_games, limits::EVALUATION_GAMES, holdout)?;
    plan.final_games = count(final_games, limits::GAMES.min(plan.seeds.most_trials() - 1), finals)?;
    if let Some(entry) = search.filter(|_| plan.outruns_seeds()) {
        return Err(entry.bad_key("the `budget` is too large for the game's 31-bit seeds"));
    }
    if let Some(entry) = forbid {
        plan.apply_forbid().map_err(|why| entry.bad_key(why))?;
    }
    if plan.to_toml().len() as u64 > limits::FILE_BYTES {
        return Err(
            game_entry.bad_key("with all its files and instances listed, the study is over 1 MiB")
        );
    }
    plan.baseline = baseline.map(|section| baseline::read(&section, &plan)).transpose()?;
    if let Some(name) = plan.layout().collision()
        && let Some(entry) = named.entries.values().find(|entry| entry.name == name)
    {
        return Err(entry.bad_key("this name would collide with a column of the tables"));
    }
    for arm in 0..plan.arms.len() {
        for corner in plan.space.corners().into_iter().chain(file_choices(&plan)) {
            plan.game
                .check(&plan.settings(arm, &corner))
                .map_err(|why| game_entry.bad_value(why))?;
        }
    }
    Ok(plan)
}

/// A point for each file among the `choices` of a tuned setting.
fn file_choices(plan: &Plan) -> Vec<Point> {
    let (settings, mut points) = (&plan.game.schema().settings, Vec::new());
    for (at, dimension) in plan.space.dimensions.iter().enumerate() {
        if let Range::Choices(all) = &dimension.range
            && settings[plan.tuned[at]].domain.is_file()
        {
            points.extend(all.iter().map(|choice| {
                let mut point = plan.space.middle().to_vec();
                point[at] = choice.clone();
                Point::from(point)
            }));
        }
    }
    points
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
                return Err(limits::too_many_settings(&entry));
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

/// A built-in game, or one that is made from its own table and the sections that name settings.
fn build(
    catalog: &Catalog,
    entry: &Entry,
    table: Option<Entry>,
    sections: [Option<&Entry>; 3],
    objective: &str,
    files: &mut Files,
) -> Result<(Arc<dyn Game>, GameTable), Mistake> {
    let maker = match catalog.find(entry.text()?).map_err(|why| entry.bad_value(why))? {
        Offer::BuiltIn(game) => return Ok((Arc::clone(game), GameTable::new())),
        Offer::Described(maker) => maker,
    };
    let name = maker.name();
    let missing =
        || entry.bad_value(format_args!("this needs a [{name}] table: see `uphill games {name}`"));
    let (table, (settings, conditional)) =
        (table.ok_or_else(missing)?, described::settings(sections)?);
    let Made { game, table } =
        maker.make(Order { table, settings, conditional, objective, files })?;
    Ok((game, table))
}

/// Which way is up, for which outcome, and the entry that says so.
fn goal<'a, 'e>(
    maximize: &'e Option<Entry<'a>>,
    minimize: &'e Option<Entry<'a>>,
    game: &'e Entry<'a>,
) -> Result<(Direction, &'a str, &'e Entry<'a>), Mistake> {
    match (maximize, minimize) {
        (Some(_), Some(both)) => Err(both.bad_key("give `maximize` or `minimize`, not both")),
        (Some(entry), None) => Ok((Direction::Maximize, entry.text()?, entry)),
        (None, Some(entry)) => Ok((Direction::Minimize, entry.text()?, entry)),
        (None, None) => Ok((Direction::Maximize, DEFAULT_OUTCOME, game)),
    }
}

/// The place of an outcome that has a mean.
fn numeric(name: &str, entry: &Entry, schema: &Schema) -> Result<usize, Mistake> {
    let hint = if entry.name == "game" { ". Name one with `maximize` or `minimize`" } else { "" };
    let outcome =
        schema.outcome_index(name).map_err(|why| entry.bad_value(format!("{why}{hint}")))?;
    match schema.outcomes[outcome].kind {
        Kind::Text => Err(entry.bad_value(format_args!("`{name}` is not a number"))),
        _ => Ok(outcome),
    }
}

/// The outcomes to compare besides the `goal`. Only a program's replies can tell which it has.
fn further(entry: &Entry, game: &dyn Game, goal: &str) -> Result<Vec<String>, Mistake> {
    let name = |item: &Entry| match item.text()? {
        name if game.program().is_some() => Ok(name.to_owned()),
        name => numeric(name, item, game.schema()).map(|_| name.to_owned()),
    };
    let names = entry.set(name, String::clone)?;
    if names.len() > limits::COMPARED {
        return Err(entry.bad_key(format_args!("there may be at most {}", limits::COMPARED)));
    }
    Ok(names.into_iter().filter(|name| name != goal).collect())
}
