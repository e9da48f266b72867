//! Reads and checks the `[command]` table, and spells it as it is run.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use toml::Value as Toml;
use uphill_game::{Domain, Setting, Unknown, Value};
use uphill_study::{Entry, Files, GameTable, Mistake, Order, Weight, tidy_path, to_toml};

use crate::instances::{self, Instances};
use crate::reply::LARGEST_SCORE;
use crate::spec::{Mode, Spec};
use crate::words::{OTHER_HOLES, Word, Words};

const DEFAULT_TIMEOUT: f64 = 3600.0;
const LONGEST_TIMEOUT: f64 = 1e9;
const MOST_CPUS: u64 = 4096;

/// What irace's `Inf` counts as.
pub const DEFAULT_INFINITY: f64 = 1e12;

#[rustfmt::skip]
const KEYS: [&str; 12] = [
    "run", "serve", "convention", "infinity", "folder", "files", "instances", "holdout_instances",
    "deterministic", "timeout", "on_failure", "cpus",
];

pub fn read(order: &mut Order) -> Result<(Spec, GameTable), Mistake> {
    let [run, serve, convention, infinity, folder, files, instances, holdout, rest @ ..] =
        order.table.table()?.keys(KEYS)?;
    let [deterministic, timeout, on_failure, cpus] = rest;
    let (mode, key, command) = match (run, serve) {
        (Some(run), None) => (Mode::Run, "run", run),
        (None, Some(serve)) => (Mode::Serve, "serve", serve),
        (Some(_), Some(serve)) => return Err(serve.bad_key("give `run` or `serve`, not both")),
        (None, None) => return Err(order.table.bad_key("this needs `run` or `serve`")),
    };
    let mut shipped = ship(files.as_ref(), order)?;
    let (words, spelled) = words(&command, mode, convention.is_some(), order, &mut shipped)?;
    let [training, held_out] = instance_sets(instances.as_ref(), holdout.as_ref(), order.files)?;
    if mode == Mode::Run {
        check_holes(&words, &order.settings, !training.is_empty())
            .map_err(|e| command.bad_key(e))?;
    }
    let timeout = timeout.map_or(Ok(DEFAULT_TIMEOUT), |entry| match entry.real()? {
        seconds @ 0.001..=LONGEST_TIMEOUT => Ok(seconds),
        _ => Err(entry.expected("a number of seconds above 0")),
    })?;

    let spec = Spec {
        mode,
        words,
        names: order.settings.iter().map(|setting| setting.name.clone()).collect(),
        objective: order.objective.to_owned(),
        instances: Instances::new(&training, &held_out),
        shipped: order.files.stamps.clone(),
        files: shipped,
        folder: folder.as_ref().map(working_folder).transpose()?,
        timeout: Duration::from_secs_f64(timeout),
        on_failure: on_failure.as_ref().map(score).transpose()?,
        cpus: cpus.map_or(Ok(1), |entry| entry.count(1..=MOST_CPUS))? as usize,
        deterministic: deterministic.map_or(Ok(false), |entry| entry.flag())?,
        irace: irace(convention, infinity, mode, order.objective)?,
    };
    let list = |values: Vec<Toml>| (!values.is_empty()).then_some(Toml::Array(values));
    let table = [
        (key, Some(spelled), Weight::Simulator),
        ("convention", spec.irace.map(|_| "irace".into()), Weight::Study),
        ("infinity", spec.irace.map(Toml::Float), Weight::Study),
        ("folder", spec.folder.as_deref().map(Toml::from), Weight::Simulator),
        (
            "files",
            list(spec.files.iter().map(|it| it.as_str().into()).collect()),
            Weight::Simulator,
        ),
        ("instances", list(training.iter().map(to_toml).collect()), Weight::Study),
        ("holdout_instances", list(held_out.iter().map(to_toml).collect()), Weight::Study),
        ("deterministic", Some(spec.deterministic.into()), Weight::Free),
        ("timeout", Some(timeout.into()), Weight::Free),
        ("on_failure", spec.on_failure.map(Toml::Float), Weight::Free),
        ("cpus", Some(Toml::Integer(spec.cpus as i64)), Weight::Free),
    ];
    let table = table.into_iter().filter_map(|(key, value, weight)| Some((key, value?, weight)));
    Ok((spec, table.collect()))
}

/// Ships `files`, and any file that a setting's value names.
fn ship(files: Option<&Entry>, order: &mut Order) -> Result<BTreeSet<String>, Mistake> {
    let mut shipped = BTreeSet::new();
    for item in files.map_or(Ok(Vec::new()), Entry::items)? {
        for name in order.files.find(item.text()?).map_err(|why| item.bad_value(why))? {
            let name = order.files.offer(&name).map_err(|why| item.bad_value(why))?;
            let outside =
                || item.bad_value("give its path from the study file, with `..` if need be");
            shipped.insert(name.ok_or_else(outside)?);
        }
    }
    for setting in &order.settings {
        let Domain::Choice(choices) = &setting.domain else { continue };
        for choice in choices {
            shipped.extend(order.files.offer(choice).map_err(|why| order.table.bad_key(why))?);
        }
    }
    Ok(shipped)
}

/// The command, and its spelling. Every file that it names joins `shipped`.
fn words(
    command: &Entry,
    mode: Mode,
    is_split: bool,
    order: &mut Order,
    shipped: &mut BTreeSet<String>,
) -> Result<(Words, Toml), Mistake> {
    let form = r#"a list of words, such as ["python3", "sim.py"]"#;
    let items = command.items().map_err(|_| command.expected(form))?;
    let (first, arguments) =
        items.split_first().ok_or_else(|| command.bad_value("the list is empty"))?;
    let program = program(first, order.files)?;
    shipped.extend(Some(program.clone()).filter(|name| order.files.stamps.contains_key(name)));

    let settings = order.settings.iter().map(|setting| setting.name.as_str());
    let names: Vec<_> = settings.chain(OTHER_HOLES).collect();
    let (mut groups, mut spelled) = (Vec::new(), vec![Toml::from(first.text()?)]);
    if Path::new(first.text()?).is_absolute() {
        spelled[0] = program.as_str().into();
    }
    for argument in arguments {
        let grouped = argument.items().ok();
        let (mut group, mut texts) = (Vec::new(), Vec::new());
        for item in grouped.as_deref().unwrap_or(std::slice::from_ref(argument)) {
            let text =
                ship_named(item.text()?, order.files, shipped).map_err(|e| item.bad_value(e))?;
            let word = match (mode, Word::parse(&text, &names)) {
                (Mode::Serve, Ok(word)) if word.holes().next().is_some() => {
                    return Err(item.bad_value("`serve` gets each game's values on its input"));
                }
                (Mode::Serve, _) => Word::plain(&text),
                (Mode::Run, word) => word.map_err(|why| {
                    item.bad_value(format_args!("{why} (double the braces to keep them as text)"))
                })?,
            };
            let is_optional = word.holes().any(|hole| order.conditional.contains(&hole));
            if is_optional && grouped.is_none() && !word.is_switch() && !is_split {
                return Err(item.bad_value(
                    "this is left out when its setting does not apply: put it in a list with the \
                     words that go with it, as in [\"--depth\", \"{depth}\"]",
                ));
            }
            group.push(word);
            texts.push(Toml::String(text));
        }
        groups.push(group);
        spelled.push(if grouped.is_some() { Toml::Array(texts) } else { texts.remove(0) });
    }
    Ok((Words { program, groups }, Toml::Array(spelled)))
}

/// A shipped file's name, or what each machine is to look for.
fn program(entry: &Entry, files: &mut Files) -> Result<String, Mistake> {
    let text = entry.text()?;
    match files.offer(text).map_err(|why| entry.bad_value(why))? {
        Some(name) if files.stamps[&name].executable => Ok(name),
        Some(name) => Err(entry.bad_value(format_args!(
            "{name} is not executable: use `chmod +x`, or put its interpreter first"
        ))),
        None if text.contains(' ') && Path::new(text).is_relative() => {
            Err(entry.bad_value("no shell splits this: give each word in its own quotes"))
        }
        None if text.is_empty() || text.contains('/') && Path::new(text).is_relative() => {
            Err(entry.bad_value("there is no such file. Paths are from the study file's folder"))
        }
        None => Ok(text.to_owned()),
    }
}

/// Ships the files in a word: itself, or a part as in `--config=a.ini` and `./sim <in | tail -1`.
fn ship_named(
    word: &str,
    files: &mut Files,
    shipped: &mut BTreeSet<String>,
) -> Result<String, String> {
    if let Some(name) = files.offer(word)? {
        shipped.insert(name.clone());
        return Ok(if Path::new(word).is_absolute() { name } else { word.to_owned() });
    }
    let parts = word.split(|c: char| c.is_whitespace() || "=,:;|&<>()'\"`".contains(c));
    for part in parts.filter(|part| Path::new(part).is_relative()) {
        shipped.extend(files.offer(part)?);
    }
    Ok(word.to_owned())
}

/// A value that never reaches the program would be tuned to no effect.
fn check_holes(words: &Words, settings: &[Setting], has_instances: bool) -> Result<(), String> {
    let used: BTreeSet<_> = words.holes().collect();
    if let Some(place) = (0..settings.len()).find(|place| !used.contains(place)) {
        let name = &settings[place].name;
        return Err(format!("the setting `{name}` is never passed: put {{{name}}} in a word"));
    }
    let is_of_instance = |hole: &usize| OTHER_HOLES[hole - settings.len()].starts_with("instance");
    match (used.range(settings.len()..).any(is_of_instance), has_instances) {
        (true, false) => Err("it has {instance}, but there are no `instances`".into()),
        (false, true) => Err("the instance is never passed: put {instance} in a word".into()),
        _ => Ok(()),
    }
}

fn instance_sets(
    training: Option<&Entry>,
    holdout: Option<&Entry>,
    files: &mut Files,
) -> Result<[BTreeSet<Value>; 2], Mistake> {
    let mut read = |entry: Option<&Entry>| entry.map(|it| instances::read(it, files)).transpose();
    let sets = [read(training)?, read(holdout)?].map(Option::unwrap_or_default);
    match (holdout, sets[0].intersection(&sets[1]).next()) {
        (Some(entry), Some(both)) => {
            Err(entry.bad_value(format_args!("`{both}` is among the `instances` too")))
        }
        (Some(entry), _) if training.is_none() => Err(entry.bad_key("this needs `instances` too")),
        _ => Ok(sets),
    }
}

fn working_folder(entry: &Entry) -> Result<String, Mistake> {
    let path = Some(tidy_path(Path::new(entry.text()?))).filter(|path| path.is_relative());
    Ok(path.ok_or_else(|| entry.expected("a path from the study file"))?.display().to_string())
}

fn score(entry: &Entry) -> Result<f64, Mistake> {
    let score = entry.value()?.as_score().filter(|score| score.abs() <= LARGEST_SCORE);
    score.ok_or_else(|| entry.expected("a score, which is a number no larger than 1e150"))
}

fn irace(
    convention: Option<Entry>,
    infinity: Option<Entry>,
    mode: Mode,
    objective: &str,
) -> Result<Option<f64>, Mistake> {
    let Some(entry) = convention else {
        let stray = |it: Entry| Err(it.bad_key("this goes with convention = \"irace\""));
        return infinity.map_or(Ok(None), stray);
    };
    Unknown::position("convention", entry.text()?, ["irace"]).map_err(|e| entry.bad_value(e))?;
    if mode != Mode::Run || objective != "cost" {
        return Err(entry.bad_value("this goes with `run` and minimize = \"cost\""));
    }
    infinity.as_ref().map_or(Ok(DEFAULT_INFINITY), score).map(Some)
}
