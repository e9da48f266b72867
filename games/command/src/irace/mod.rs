//! Turns an irace scenario into a study that calls the same `target-runner` in the same way.

mod budget;
mod configurations;
mod domains;
mod fields;
mod home;
mod instances;
mod line;
mod parameters;
mod runner;
mod scenario;
mod script;
mod shipping;

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;

use toml::Value as Toml;
use uphill_game::Value;
use uphill_search::Condition;
use uphill_study::{to_toml, toml_key};

use self::home::{Home, whole};
use self::instances::InstanceSet;
use self::line::Line;
use self::parameters::Parameters;
use self::runner::Runner;
use self::scenario::Scenario;
use crate::read::DEFAULT_INFINITY;

/// What cannot be read or carried over, and where it stands.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

type Result<T> = std::result::Result<T, Error>;

/// A longer list of instances than this has its own file, so that the study can be read.
const MOST_INLINE: usize = 1000;

/// A study that was made from a scenario.
pub struct Import {
    /// The text of its file.
    pub study: String,
    /// Long lists of instances, to be saved beside it: the name and the text of each.
    pub lists: Vec<(String, String)>,
    /// What the user should know about it.
    pub notes: Vec<String>,
}

/// `home` is the folder that the study will be saved in.
pub fn import(scenario: &Path, home: &Path) -> Result<Import> {
    if !Path::new(".").join(home).is_dir() {
        return Err(Error(format!("there is no folder {}", home.display())));
    }
    let (scenario, home) = (Scenario::read(scenario)?, Home::new(home));
    let parameters = scenario.file("parameterFile", "parameters.txt")?;
    let mut parameters = Parameters::read(&parameters, scenario.count("digits")?.unwrap_or(4))?;
    if scenario.has("forbiddenFile") {
        parameters.forbid(&Line::all(&scenario.file("forbiddenFile", "")?)?)?;
    }
    let mut notes = [scenario.notes(), parameters.notes.clone()].concat();

    let mut study =
        format!("# Imported from irace's {}\n", home.name(&scenario.file).escape_debug());
    study += "game = \"command\"\nminimize = \"cost\"\n";
    if let Some(seed) = scenario.count("seed")? {
        entry(&mut study, "seed", Toml::Integer(seed as i64));
    }
    list(&mut study, "forbid", parameters.forbidden.iter().map(Condition::to_string));

    study += "\n[command]\nconvention = \"irace\"\n";
    let sets = command(&mut study, &scenario, &parameters, &home, &mut notes)?;
    let mut lists = Vec::new();
    for (key, set) in ["instances", "holdout_instances"].into_iter().zip(sets) {
        if let Some(folder) = set.folder {
            entry(&mut study, key, folder.into());
        } else if set.names.len() > MOST_INLINE {
            let name = format!("imported_{key}.txt");
            entry(&mut study, key, name.as_str().into());
            notes.push(format!("the `{key}` are many, so they are listed in {name}"));
            lists.push((name, set.names.join("\n") + "\n"));
        } else {
            list(&mut study, key, set.names);
        }
    }
    study += "\n[tune]\n";
    for parameter in &parameters.all {
        let mut range = parameter.range.clone();
        range.extend(parameter.when.as_ref().map(|when| ("when".into(), when.to_string().into())));
        entry(&mut study, &parameter.name, Toml::Table(range));
    }
    if scenario.has("configurationsFile") {
        let lines = Line::all(&scenario.file("configurationsFile", "")?)?;
        let empty = || scenario.error("configurationsFile", "this file is empty");
        let (header, rows) = lines.split_first().ok_or_else(empty)?;
        if let Some(values) = configurations::baseline(header, rows, &parameters, &mut notes)? {
            study += "\n[baseline]\n";
            for (parameter, value) in
                parameters.all.iter().zip(values).filter(|it| it.1 != Value::Absent)
            {
                entry(&mut study, &parameter.name, to_toml(&value));
            }
        }
    }
    let tuned = parameters.all.iter().filter(|parameter| parameter.fixed.is_none()).count();
    let _ =
        writeln!(study, "\n[search]\nbudget = {}", budget::games(&scenario, tuned, &mut notes)?);
    Ok(Import { study, lists, notes })
}

/// Writes the rest of `[command]` but for its instances, and returns those.
fn command(
    study: &mut String,
    scenario: &Scenario,
    parameters: &Parameters,
    home: &Home,
    notes: &mut Vec<String>,
) -> Result<[InstanceSet; 2]> {
    let arena = &Home::new(&scenario.path("execDir", ".")?);
    let runner = Runner::new(scenario, home, arena)?;
    let [training, test] = instances::Reader { scenario, home, arena, notes }.read()?;
    let bound = budget::bound(scenario, notes)?;
    let words = runner.words(parameters, bound, training.are_files)?;
    let choices = parameters.all.iter().map(|parameter| parameter.range.to_string());
    let mut texts = words.iter().chain(&training.names).chain(&test.names).cloned().chain(choices);
    if texts.any(|text| text.contains(['$', '`'])) {
        notes.push("no shell reads the arguments, so `$` and backticks in them stay text".into());
    }
    let is_runner_named =
        words.iter().any(|word| word.trim_start_matches("./") == runner.name(home));
    list(study, "run", words);
    let _ = writeln!(study, "infinity = {DEFAULT_INFINITY:e}    # the cost that `Inf` counts as");
    if let Some(seconds) = budget::timeout(scenario, bound)? {
        entry(study, "timeout", Toml::Integer(seconds as i64));
    }
    if arena.dir() != home.dir() {
        entry(study, "folder", home.name(arena.dir()).into());
    }

    let mut needed = BTreeSet::new();
    if let Some(file) = &runner.file {
        let unshipped = training.names[0].split_whitespace().next().filter(|_| !training.are_files);
        let paths = shipping::needed_by(&whole(file), arena.dir(), unshipped);
        needed.extend(paths.iter().map(|path| home.name(path)));
    }
    let found: String = needed.iter().map(|name| format!(", {name}")).collect();
    notes.push(format!(
        "each game runs in a scratch folder with the runner{found} and its instance: \
         list anything else that it needs under `files`"
    ));
    if runner.file.is_some() && !is_runner_named {
        needed.insert(runner.name(home));
    }
    list(study, "files", needed);
    Ok([training, test])
}

fn entry(study: &mut String, key: &str, value: Toml) {
    let _ = writeln!(study, "{} = {value}", toml_key(key));
}

/// An item on each line, and nothing for an empty list.
fn list(study: &mut String, key: &str, items: impl IntoIterator<Item = String>) {
    let items: String =
        items.into_iter().map(|it| format!("    {},\n", Toml::String(it))).collect();
    if !items.is_empty() {
        let _ = writeln!(study, "{key} = [\n{items}]");
    }
}
