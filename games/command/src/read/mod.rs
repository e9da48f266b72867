//! Reads and checks the `[command]` table, and spells it as it is run.

mod command;
mod shipping;

use std::path::Path;
use std::time::Duration;

use toml::Value as Toml;
use uphill_game::Unknown;
use uphill_study::{Entry, GameConfig, Mistake, Table, tidy_path};

use self::shipping::Shipping;
use crate::engine::Keep;
use crate::pattern::Patterns;
use crate::reply::LARGEST_SCORE;
use crate::spec::{Mode, Spec, TIMED_OUT};

const DEFAULT_TIMEOUT: f64 = 3600.0;
const LONGEST_TIMEOUT: f64 = 1e9;
const MOST_CPUS: u64 = 4096;
const MOST_GPUS: f64 = 64.0;

/// What irace's `Inf` counts as.
pub const DEFAULT_INFINITY: f64 = 1e12;

/// The study reads the instances itself. They are here to be suggested for a slip.
#[rustfmt::skip]
const KEYS: [&str; 21] = [
    "run", "serve", "convention", "infinity", "folder", "files", "instances", "holdout_instances",
    "deterministic", "timeout", "on_timeout", "on_failure", "cpus", "gpus", "env", "secrets",
    "environments", "keep", "pattern", "exit_codes", "measure",
];

/// They say how a process ends, and a long-lived one does not.
const KEYS_OF_RUN: [&str; 3] = ["pattern", "exit_codes", "measure"];

pub fn read(config: &mut GameConfig) -> Result<(Spec, toml::Table), Mistake> {
    let table = config.options.clone();
    table.allow_only(&KEYS)?;
    let (mode, entry) = match (table.get("run"), table.get("serve")) {
        (Some(run), None) => (Mode::Run, run),
        (None, Some(serve)) => (Mode::Serve, serve),
        (Some(_), Some(serve)) => return Err(serve.bad_key("give `run` or `serve`, not both")),
        (None, None) => {
            let why =
                "this needs a [command] table with `run` or `serve`: see `uphill games command`";
            return Err(table.key().bad_key(why));
        }
    };
    let folder = table.read("folder", working_folder)?;
    let secrets = table.read("secrets", |it| command::secrets(it, &config.settings))?;
    let secrets = secrets.unwrap_or_default();
    let command = command::read(&entry, mode, &secrets, config)?;
    let shipping = Shipping::of(&command, folder.as_deref(), config)?;

    let timeout = table.read("timeout", seconds)?.unwrap_or(DEFAULT_TIMEOUT);
    let mut words = command.words;
    words.program = shipping.program;
    let mut files = shipping.named.clone();
    files.extend(config.files.digests.keys().filter(|it| shipping::is_companion(it)).cloned());
    let spec = Spec {
        mode,
        words,
        texts: shipping.texts,
        setting_count: config.settings.len(),
        objective: config.objective.to_owned(),
        shipped: config.files.digests.clone(),
        files,
        environments: shipping.environments,
        home: config.files.dir().filter(|_| !config.files.is_sealed()).map(Path::to_owned),
        folder,
        secrets,
        keep: table.read("keep", Keep::read)?.unwrap_or_default(),
        patterns: table
            .read("pattern", |it| Patterns::read(it, config.objective))?
            .unwrap_or_default(),
        exit_codes: table.read("exit_codes", exit_codes)?,
        measure: table.read("measure", Entry::flag)?.unwrap_or(false),
        timeout: Duration::from_secs_f64(timeout),
        on_timeout: table.read("on_timeout", score)?,
        on_failure: table.read("on_failure", score)?,
        cpus: table.read("cpus", |entry| entry.count(1..=MOST_CPUS))?.unwrap_or(1) as usize,
        gpus: table.read("gpus", gpus)?,
        deterministic: table.read("deterministic", Entry::flag)?.unwrap_or(false),
        irace: irace(table.get("convention"), table.get("infinity"), mode, config.objective)?,
    };
    check_combination(&spec, &table)?;
    let named = Vec::from_iter(shipping.named);
    let options = as_run(&spec, command.spelled, command.env, named, timeout);
    Ok((spec, options))
}

/// The table with its defaults filled in. A key that turns something on is left out while it is off.
fn as_run(
    spec: &Spec,
    command: Toml,
    env: toml::Table,
    files: Vec<String>,
    timeout: f64,
) -> toml::Table {
    let place = |(name, path): (&String, &std::path::PathBuf)| {
        (name.clone(), Toml::from(path.display().to_string()))
    };
    let entries: [(&str, Option<Toml>); 18] = [
        (spec.mode.name(), Some(command)),
        ("convention", spec.irace.map(|_| "irace".into())),
        ("infinity", spec.irace.map(Toml::from)),
        ("folder", spec.folder.clone().map(Toml::from)),
        ("files", Some(files.into())),
        ("environments", Some(Toml::Table(spec.environments.iter().map(place).collect()))),
        ("env", Some(env.into())),
        ("secrets", Some(spec.secrets.clone().into())),
        ("keep", Some(spec.keep.texts().into())),
        ("pattern", Some(spec.patterns.texts().into())),
        ("exit_codes", spec.exit_codes.clone().map(Toml::from)),
        ("measure", spec.measure.then_some(true.into())),
        ("deterministic", Some(spec.deterministic.into())),
        ("timeout", Some(timeout.into())),
        ("on_timeout", spec.on_timeout.map(Toml::from)),
        ("on_failure", spec.on_failure.map(Toml::from)),
        ("cpus", Some((spec.cpus as i64).into())),
        ("gpus", spec.gpus.map(Toml::from)),
    ];
    let mut table = toml::Table::new();
    for (key, value) in entries {
        match value {
            Some(Toml::Array(items)) if items.is_empty() => {}
            Some(Toml::Table(entries)) if entries.is_empty() => {}
            Some(value) => drop(table.insert(key.to_owned(), value)),
            None => {}
        }
    }
    table
}

fn check_combination(spec: &Spec, table: &Table) -> Result<(), Mistake> {
    let refuse = |key: &str, why: &str| table.get(key).map_or(Ok(()), |it| Err(it.bad_key(why)));
    if spec.mode == Mode::Serve {
        for key in KEYS_OF_RUN {
            refuse(key, "this goes with `run`, and not with `serve`")?;
        }
    }
    if spec.deterministic {
        let why = "times vary from game to game, so this cannot go with `deterministic = true`";
        refuse("on_timeout", why)?;
        if spec.measure {
            refuse("measure", why)?;
        }
    }
    if spec.objective == TIMED_OUT {
        refuse("on_timeout", "this reports `timed_out` itself, which cannot be tuned")?;
    }
    if spec.irace.is_some() {
        refuse("pattern", "a runner for irace prints its cost as its last line")?;
    }
    Ok(())
}

fn seconds(entry: &Entry) -> Result<f64, Mistake> {
    match entry.real()? {
        seconds @ 0.001..=LONGEST_TIMEOUT => Ok(seconds),
        _ => Err(entry.expected("a number of seconds above 0")),
    }
}

fn exit_codes(entry: &Entry) -> Result<Vec<i32>, Mistake> {
    let mut codes = entry.list(|code| Ok(code.count(0..=255)? as i32))?;
    codes.sort_unstable();
    codes.dedup();
    if codes.is_empty() { Err(entry.bad_value("the list is empty")) } else { Ok(codes) }
}

fn gpus(entry: &Entry) -> Result<f64, Mistake> {
    match entry.real()? {
        share @ 0.001..1.0 => Ok(share),
        count @ 1.0..=MOST_GPUS if count.fract() == 0.0 => Ok(count),
        _ => Err(entry.expected("a whole number from 1 to 64, or a share of one such as 0.25")),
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
