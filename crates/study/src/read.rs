//! Reads TOML into a [`Study`]. It checks each value's type, and leaves its meaning for later.

use indexmap::IndexMap;
use uphill_game::{Direction, Unknown};

use crate::{
    Entry, InstanceSource, Key, Mistake, Sampling, SearchSection, Source, Study, Table, Tune,
    ValidateSection,
};

/// Any other table at the top describes a game.
#[rustfmt::skip]
pub const TOP_KEYS: [&str; 13] = [
    "game", "seed", "maximize", "minimize", "forbid", "files", "hashes", "set", "compare", "tune",
    "baseline", "search", "validate",
];

/// Any other key under `[search]` is a method's.
pub const SEARCH_KEYS: [&str; 10] = [
    "methods",
    "starts",
    "sampling",
    "games",
    "budget",
    "time",
    "from",
    "parallel",
    "table",
    "try_baseline",
];

pub fn study(document: &toml::Table) -> Result<Study, Mistake> {
    let top = Table::new(Key::default(), document);
    let mut study = Study {
        game: top.read("game", string)?.unwrap_or_default(),
        seed: top.read("seed", Entry::whole)?,
        objective: objective(&top)?,
        forbid: top.read("forbid", one_or_more)?.unwrap_or_default(),
        game_options: IndexMap::new(),
        instances: None,
        holdout_instances: None,
        set: top.read("set", |it| map(it, Entry::value))?.unwrap_or_default(),
        compare: top.read("compare", |it| map(it, |it| it.list(Entry::value)))?.unwrap_or_default(),
        tune: top.read("tune", tune_section)?.unwrap_or_default(),
        baseline: top.read("baseline", |it| map(it, Entry::value))?,
        search: top.read("search", search)?.unwrap_or_default(),
        validate: top.read("validate", validate)?.unwrap_or_default(),
        files: top.read("files", |it| map(it, |it| it.list(string)))?.unwrap_or_default(),
        hashes: top.read("hashes", |it| map(it, string))?,
        source: Source::Code,
    };
    for (name, entry) in top.entries() {
        let Err(unknown) = Unknown::position("key", name, TOP_KEYS) else { continue };
        let mut options = entry.raw().as_table().ok_or_else(|| entry.bad_key(unknown))?.clone();
        if name == study.game {
            let table = entry.table()?;
            study.instances = table.read("instances", instance_source)?;
            study.holdout_instances = table.read("holdout_instances", instance_source)?;
            options.retain(|key, _| key != "instances" && key != "holdout_instances");
        }
        study.game_options.insert(name.to_owned(), options);
    }
    Ok(study)
}

fn string(entry: &Entry) -> Result<String, Mistake> {
    entry.text().map(str::to_owned)
}

fn one_or_more(entry: &Entry) -> Result<Vec<String>, Mistake> {
    match entry.text() {
        Ok(text) => Ok(vec![text.to_owned()]),
        Err(_) => entry.list(string),
    }
}

fn map<'a, T>(
    entry: &Entry<'a>,
    read: impl Fn(&Entry<'a>) -> Result<T, Mistake>,
) -> Result<IndexMap<String, T>, Mistake> {
    entry.table()?.entries().map(|(name, entry)| Ok((name.to_owned(), read(&entry)?))).collect()
}

fn objective(top: &Table) -> Result<Option<(Direction, String)>, Mistake> {
    match (top.get("maximize"), top.get("minimize")) {
        (Some(_), Some(both)) => Err(both.bad_key("give `maximize` or `minimize`, not both")),
        (Some(entry), None) => Ok(Some((Direction::Maximize, string(&entry)?))),
        (None, Some(entry)) => Ok(Some((Direction::Minimize, string(&entry)?))),
        (None, None) => Ok(None),
    }
}

fn instance_source(entry: &Entry) -> Result<InstanceSource, Mistake> {
    match entry.text() {
        Ok(lines) if lines.contains('\n') => {
            let lines = lines.lines().filter(|line| !line.is_empty());
            Ok(InstanceSource::List(lines.map(Into::into).collect()))
        }
        Ok(path) => Ok(InstanceSource::Path(path.to_owned())),
        Err(_) => entry.list(Entry::value).map(InstanceSource::List),
    }
}

fn tune_section(section: &Entry) -> Result<IndexMap<String, Tune>, Mistake> {
    if let Some(entry) = section.table()?.get("forbid").filter(|it| it.table().is_err()) {
        return Err(entry.bad_key("this goes at the top of the file, before any [table]"));
    }
    map(section, tune)
}

fn tune(entry: &Entry) -> Result<Tune, Mistake> {
    let forms = "a range like { min = 0, max = 9 }, { choices = [1, 2, 4] }, or {} for a network";
    let table = entry.table().map_err(|_| entry.expected(forms))?;
    table.allow_only(&[
        "choices", "start", "when", "min", "max", "integer", "log", "step", "grid", "digits",
    ])?;
    Ok(Tune {
        min: table.read("min", Entry::value)?,
        max: table.read("max", Entry::value)?,
        integer: table.read("integer", Entry::flag)?,
        log: table.read("log", Entry::flag)?,
        step: table.read("step", Entry::value)?,
        grid: table.read("grid", |it| {
            it.flag().map_err(|_| it.expected("true or false, with the spacing as `step`"))
        })?,
        choices: table.read("choices", |it| it.list(Entry::value))?,
        start: table.read("start", Entry::value)?,
        digits: table.read("digits", Entry::whole)?,
        when: table.read("when", string)?,
    })
}

fn search(entry: &Entry) -> Result<SearchSection, Mistake> {
    let table = entry.table()?;
    let mut options = IndexMap::new();
    for (name, entry) in table.entries() {
        if let Err(unknown) = Unknown::position("key", name, SEARCH_KEYS) {
            // No method's option is a list, so `method = ["race"]` is a slip.
            options.insert(name.to_owned(), entry.value().map_err(|_| entry.bad_key(unknown))?);
        }
    }
    Ok(SearchSection {
        methods: table.read("methods", |it| it.list(string))?,
        table: table.read("table", string)?,
        starts: table.read("starts", Entry::whole)?,
        sampling: table.read("sampling", sampling)?,
        games: table.read("games", Entry::whole)?,
        parallel: table.read("parallel", Entry::whole)?,
        budget: table.read("budget", Entry::whole)?,
        from: table.read("from", one_or_more)?.unwrap_or_default(),
        time: table.read("time", |it| {
            string(it).map_err(|_| it.expected("a time with its unit, such as \"8h\""))
        })?,
        try_baseline: table.read("try_baseline", Entry::flag)?,
        options,
    })
}

fn sampling(entry: &Entry) -> Result<Sampling, Mistake> {
    let place = Unknown::position("sampling", entry.text()?, Sampling::ALL.map(Sampling::name));
    Ok(Sampling::ALL[place.map_err(|why| entry.bad_value(why))?])
}

fn validate(entry: &Entry) -> Result<ValidateSection, Mistake> {
    let table = entry.table()?;
    table.allow_only(&[
        "holdout_games",
        "final_games",
        "outcomes",
        "generalize",
        "holdout_share",
        "files",
    ])?;
    Ok(ValidateSection {
        holdout_games: table.read("holdout_games", Entry::whole)?,
        final_games: table.read("final_games", Entry::whole)?,
        outcomes: table.read("outcomes", |it| it.list(string))?.unwrap_or_default(),
        generalize: table.read("generalize", Entry::flag)?,
        holdout_share: table.read("holdout_share", Entry::real)?,
        files: table.read("files", |it| map(it, string))?.unwrap_or_default(),
    })
}
