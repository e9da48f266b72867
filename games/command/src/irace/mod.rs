//! Turns an irace scenario into a study that calls the same `target-runner` in the same way.

mod parameters;
mod scenario;
mod shipping;

use std::fmt::{Display, Write};
use std::path::{Path, PathBuf};

use toml::Value as Toml;
use uphill_search::Condition;
use uphill_study::{read_lines, tidy_path, to_toml, toml_key};

use self::parameters::Parameters;
use self::scenario::Scenario;
use crate::read::DEFAULT_INFINITY;

/// What cannot be read or carried over, and where it stands.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

type Result<T> = std::result::Result<T, Error>;

/// A study that was made from a scenario.
pub struct Import {
    /// The text of its file.
    pub study: String,
    /// What the user should know about it.
    pub notes: Vec<String>,
}

/// One line of one of irace's files, without its comment.
#[derive(Clone)]
struct Line {
    place: String,
    text: String,
}

impl Line {
    fn all(path: &Path) -> Result<Vec<Self>> {
        let line = |(number, text)| Self { place: format!("{}:{number}", path.display()), text };
        Ok(read_lines(path).map_err(Error)?.into_iter().map(line).collect())
    }

    fn error(&self, why: impl Display) -> Error {
        Error(format!("{}: {why}\n    {}", self.place, self.text.replace(char::is_control, " ")))
    }
}

/// Spells paths as a study in one folder must.
struct Home(PathBuf);

impl Home {
    fn new(dir: &Path) -> Result<Self> {
        let dir = Path::new(".").join(dir);
        dir.canonicalize().map(Self).map_err(|cause| Error(format!("{}: {cause}", dir.display())))
    }

    fn name(&self, path: &Path) -> String {
        // Its folder is resolved as this one is, but a link to a file keeps its own name.
        let whole = tidy_path(&std::path::absolute(path).unwrap_or_default());
        let real =
            whole.parent().and_then(|dir| Some(dir.canonicalize().ok()?.join(whole.file_name()?)));
        let whole = real.unwrap_or(whole);
        let shared = self.0.iter().zip(&whole).take_while(|(a, b)| a == b).count();
        let up = self.0.iter().skip(shared).map(|_| "..".as_ref());
        up.chain(whole.iter().skip(shared)).collect::<PathBuf>().display().to_string()
    }
}

/// `home` is the folder that the study will be saved in.
pub fn import(scenario: &Path, home: &Path) -> Result<Import> {
    let (file, home) = (scenario, Home::new(home)?);
    let scenario = Scenario::read(file)?;
    let mut notes = scenario.notes();
    let parameters = scenario.file("parameterFile", "parameters.txt")?;
    let digits = scenario.count("digits")?.unwrap_or(4).min(15);
    let mut parameters = Parameters::read(&parameters, digits)?;
    if scenario.has("forbiddenFile") {
        parameters.forbid(&Line::all(&scenario.file("forbiddenFile", "")?)?)?;
    }

    let mut study = format!("# Imported from irace's {}\n", home.name(file).escape_debug());
    study += "game = \"command\"\nminimize = \"cost\"\n";
    if let Some(seed) = scenario.count("seed")? {
        entry(&mut study, "seed", Toml::Integer(seed as i64));
    }
    list(&mut study, "forbid", parameters.forbidden.iter().map(Condition::to_string));

    study += "\n[command]\nconvention = \"irace\"\n";
    command(&mut study, &scenario, &parameters, &home, &mut notes)?;
    study += "\n[tune]\n";
    for parameter in &parameters.all {
        entry(&mut study, &parameter.name, Toml::Table(parameter.range.clone()));
    }
    if scenario.has("configurationsFile") {
        let lines = Line::all(&scenario.file("configurationsFile", "")?)?;
        study += "\n[baseline]\n";
        for (name, value) in parameters.configuration(&lines, &mut notes)? {
            entry(&mut study, name, to_toml(&value));
        }
    }
    let budget = scenario.count("maxExperiments")?.filter(|budget| *budget > 0);
    let missing = || Error(format!("{}: `maxExperiments` is missing", file.display()));
    let _ = writeln!(study, "\n[search]\nbudget = {}", budget.ok_or_else(missing)?);
    Ok(Import { study, notes })
}

/// The rest of `[command]`.
fn command(
    study: &mut String,
    scenario: &Scenario,
    parameters: &Parameters,
    home: &Home,
    notes: &mut Vec<String>,
) -> Result<()> {
    let runner = scenario.file("targetRunner", "target-runner")?;
    let program = format!("./{}", home.name(&runner));
    let start = scenario.launcher(&program)?;
    let ids = ["{settings_id}", "{instance_id}", "{seed}", "{instance}"].map(String::from);
    let switches = parameters.all.iter().map(|it| format!("{}{{{}}}", it.switch, it.name));
    list(study, "run", start.into_iter().chain(ids).chain(switches));
    let _ = writeln!(study, "infinity = {DEFAULT_INFINITY:e}    # the cost that `Inf` counts as");

    let arena = scenario.path("execDir", ".")?;
    if !home.name(&arena).is_empty() {
        entry(study, "folder", home.name(&arena).into());
    }
    let needed = shipping::needed_by(&runner, &arena);
    let needed: Vec<_> = needed.iter().map(|path| home.name(path)).collect();
    let found: String = needed.iter().map(|name| format!(", {name}")).collect();
    notes.push(format!(
        "each game runs in a scratch folder with the runner{found} and its instance: \
         list anything else that it needs under `files`"
    ));
    list(study, "files", needed);

    for (key, kind, default) in
        [("instances", "train", "Instances"), ("holdout_instances", "test", "")]
    {
        match shipping::instances(scenario, kind, default, home)? {
            Some(Ok(names)) => list(study, key, names),
            Some(Err(folder)) => entry(study, key, folder.into()),
            None if default.is_empty() => {}
            None => return Err(Error("the scenario has no training instances".into())),
        }
    }
    Ok(())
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
