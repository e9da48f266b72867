//! Reads and checks the `[command]` table, and spells it as it is run.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use toml::Value as Toml;
use uphill_game::{Domain, Setting, Unknown};
use uphill_study::{Entry, GameConfig, InputFiles, Mistake, tidy_path};

use crate::reply::LARGEST_SCORE;
use crate::spec::{Mode, Spec};
use crate::words::{OTHER_PLACEHOLDERS, Word, Words};

const DEFAULT_TIMEOUT: f64 = 3600.0;
const LONGEST_TIMEOUT: f64 = 1e9;
const MOST_CPUS: u64 = 4096;

/// What irace's `Inf` counts as.
pub const DEFAULT_INFINITY: f64 = 1e12;

/// The study reads the instances itself. They are here to be suggested for a slip.
#[rustfmt::skip]
const KEYS: [&str; 12] = [
    "run", "serve", "convention", "infinity", "folder", "files", "instances", "holdout_instances",
    "deterministic", "timeout", "on_failure", "cpus",
];

pub fn read(config: &mut GameConfig) -> Result<(Spec, toml::Table), Mistake> {
    let table = config.options.clone();
    table.allow_only(&KEYS)?;
    let (mode, command) = match (table.get("run"), table.get("serve")) {
        (Some(run), None) => (Mode::Run, run),
        (None, Some(serve)) => (Mode::Serve, serve),
        (Some(_), Some(serve)) => return Err(serve.bad_key("give `run` or `serve`, not both")),
        (None, None) => {
            let why =
                "this needs a [command] table with `run` or `serve`: see `uphill games command`";
            return Err(table.key().bad_key(why));
        }
    };
    let convention = table.get("convention");
    let mut shipped = ship(table.get("files").as_ref(), config)?;
    let (words, spelled) = words(&command, mode, convention.is_some(), config, &mut shipped)?;
    if mode == Mode::Run {
        check_placeholders(&words, &config.settings, config.instances.is_some())
            .map_err(|why| command.bad_key(why))?;
    }
    let timeout = table.read("timeout", seconds)?.unwrap_or(DEFAULT_TIMEOUT);
    let spec = Spec {
        mode,
        words,
        objective: config.objective.to_owned(),
        shipped: config.files.digests.clone(),
        files: shipped,
        folder: table.read("folder", working_folder)?,
        timeout: Duration::from_secs_f64(timeout),
        on_failure: table.read("on_failure", score)?,
        cpus: table.read("cpus", |entry| entry.count(1..=MOST_CPUS))?.unwrap_or(1) as usize,
        deterministic: table.read("deterministic", Entry::flag)?.unwrap_or(false),
        irace: irace(convention, table.get("infinity"), mode, config.objective)?,
    };
    let options = as_run(&spec, spelled, timeout);
    Ok((spec, options))
}

/// The table with its defaults filled in.
fn as_run(spec: &Spec, command: Toml, timeout: f64) -> toml::Table {
    let mut table = toml::Table::new();
    let mut put = |key: &str, value: Toml| table.insert(key.to_owned(), value);
    put(spec.mode.name(), command);
    if let Some(infinity) = spec.irace {
        put("convention", "irace".into());
        put("infinity", infinity.into());
    }
    if let Some(folder) = &spec.folder {
        put("folder", folder.as_str().into());
    }
    if !spec.files.is_empty() {
        put("files", Vec::from_iter(spec.files.iter().cloned()).into());
    }
    put("deterministic", spec.deterministic.into());
    put("timeout", timeout.into());
    if let Some(score) = spec.on_failure {
        put("on_failure", score.into());
    }
    put("cpus", (spec.cpus as i64).into());
    table
}

fn seconds(entry: &Entry) -> Result<f64, Mistake> {
    match entry.real()? {
        seconds @ 0.001..=LONGEST_TIMEOUT => Ok(seconds),
        _ => Err(entry.expected("a number of seconds above 0")),
    }
}

/// Ships `files`, and any file that a setting's value names.
fn ship(files: Option<&Entry>, config: &mut GameConfig) -> Result<BTreeSet<String>, Mistake> {
    let mut shipped = BTreeSet::new();
    for item in files.map_or(Ok(Vec::new()), Entry::items)? {
        for name in config.files.find(item.text()?).map_err(|why| item.bad_value(why))? {
            let name = config.files.offer(&name).map_err(|why| item.bad_value(why))?;
            let outside =
                || item.bad_value("give its path from the study file, with `..` if need be");
            shipped.insert(name.ok_or_else(outside)?);
        }
    }
    for setting in &config.settings {
        let Domain::Choice(choices) = &setting.domain else { continue };
        for choice in choices {
            shipped.extend(
                config.files.offer(choice).map_err(|why| config.options.key().bad_key(why))?,
            );
        }
    }
    Ok(shipped)
}

/// The command, and its spelling. Every file that it names joins `shipped`.
fn words(
    command: &Entry,
    mode: Mode,
    is_split: bool,
    config: &mut GameConfig,
    shipped: &mut BTreeSet<String>,
) -> Result<(Words, Toml), Mistake> {
    let form = r#"a list of words, such as ["python3", "sim.py"]"#;
    let items = command.items().map_err(|_| command.expected(form))?;
    let (first, arguments) =
        items.split_first().ok_or_else(|| command.bad_value("the list is empty"))?;
    let program = program(first, config.files)?;
    if config.files.digests.contains_key(&program) {
        shipped.insert(program.clone());
    }

    let settings = config.settings.iter().map(|setting| setting.name.as_str());
    let names: Vec<_> = settings.chain(OTHER_PLACEHOLDERS).collect();
    let (mut groups, mut spelled) = (Vec::new(), vec![Toml::from(first.text()?)]);
    if Path::new(first.text()?).is_absolute() {
        spelled[0] = program.as_str().into();
    }
    for argument in arguments {
        let grouped = argument.items().ok();
        let (mut group, mut texts) = (Vec::new(), Vec::new());
        for item in grouped.as_deref().unwrap_or(std::slice::from_ref(argument)) {
            let text =
                ship_named(item.text()?, config.files, shipped).map_err(|e| item.bad_value(e))?;
            let word = match (mode, Word::parse(&text, &names)) {
                (Mode::Serve, Ok(word)) if word.placeholders().next().is_some() => {
                    return Err(item.bad_value("`serve` gets each game's values on its input"));
                }
                (Mode::Serve, _) => Word::plain(&text),
                (Mode::Run, word) => word.map_err(|why| {
                    item.bad_value(format_args!("{why} (double the braces to keep them as text)"))
                })?,
            };
            let is_optional =
                word.placeholders().any(|placeholder| config.conditional.contains(&placeholder));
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
fn program(entry: &Entry, files: &mut InputFiles) -> Result<String, Mistake> {
    let text = entry.text()?;
    match files.offer(text).map_err(|why| entry.bad_value(why))? {
        Some(name) if files.digests[&name].executable => Ok(name),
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
    files: &mut InputFiles,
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
fn check_placeholders(
    words: &Words,
    settings: &[Setting],
    has_instances: bool,
) -> Result<(), String> {
    let used: BTreeSet<_> = words.placeholders().collect();
    if let Some(place) = (0..settings.len()).find(|place| !used.contains(place)) {
        let name = &settings[place].name;
        return Err(format!("the setting `{name}` is never passed: put {{{name}}} in a word"));
    }
    let is_of_instance = |placeholder: &usize| {
        OTHER_PLACEHOLDERS[placeholder - settings.len()].starts_with("instance")
    };
    match (used.range(settings.len()..).any(is_of_instance), has_instances) {
        (true, false) => Err("it has {instance}, but there are no `instances`".into()),
        (false, true) => Err("the instance is never passed: put {instance} in a word".into()),
        _ => Ok(()),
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
