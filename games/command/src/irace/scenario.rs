//! The options of irace's `scenario.txt`.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use uphill_game::Unknown;

use super::script::{Script, Vector};
use super::{Error, Line, Result};

#[rustfmt::skip]
const CARRIED: [&str; 21] = [
    "parameterFile", "forbiddenFile", "configurationsFile", "execDir", "instances",
    "trainInstancesDir", "trainInstancesFile", "testInstances", "testInstancesDir",
    "testInstancesFile", "targetRunner", "targetRunnerLauncher", "targetRunnerLauncherArgs",
    "targetCmdline", "targetRunnerTimeout", "maxExperiments", "minExperiments", "maxTime",
    "boundMax", "digits", "seed",
];

/// Each is refused unless it is switched off.
const REFUSED: [(&str, &str); 9] = [
    (
        "targetEvaluator",
        "it may score a run against other configurations' runs, and here a game's cost is its own. \
         Have the runner print the cost, with any reference point fixed",
    ),
    ("repairConfiguration", "it is an R function"),
    ("targetRunnerParallel", "it is an R function"),
    ("targetRunnerData", "it is for R functions"),
    ("parameters", "it is an R object, so give a `parameterFile`"),
    ("initConfigurations", "it is an R object, so give a `configurationsFile`"),
    ("forbiddenExps", "it is an R object, so put the rules under [forbidden] in the parameters"),
    ("batchmode", "the runner must wait for its cost, and `uphill launch` starts the workers"),
    ("aclib", "the runner must take irace's own arguments"),
];

/// These steer irace's own search or output, which have their counterparts here.
#[rustfmt::skip]
const DROPPED: [&str; 38] = [
    "scenarioFile", "logFile", "recoveryFile", "quiet", "debugLevel", "sampleInstances", "blockSize",
    "testNbElites", "testIterationElites", "testType", "firstTest", "eachTest", "deterministic",
    "targetRunnerRetries", "budgetEstimation", "minMeasurableTime", "parallel", "loadBalancing", "mpi",
    "softRestart", "softRestartThreshold", "elitist", "elitistNewInstances", "elitistLimit",
    "capping", "cappingAfterFirstTest", "cappingType", "boundType", "boundDigits", "boundPar",
    "boundAsTimeout", "postselection", "nbIterations", "nbExperimentsPerIteration", "minNbSurvival",
    "nbConfigurations", "mu", "confidence",
];

/// irace 4 refuses these, so they date a scenario.
const ONLY_BEFORE_4: [&str; 4] =
    ["digits", "forbiddenFile", "forbiddenExps", "targetRunnerLauncherArgs"];

/// The options that take many values.
const LISTS: [&str; 2] = ["instances", "testInstances"];

/// R's largest integer.
const MOST_COUNT: f64 = i32::MAX as f64;

pub struct Scenario {
    pub file: PathBuf,
    options: BTreeMap<String, (Vector, Line)>,
}

impl Scenario {
    pub fn read(file: &Path) -> Result<Self> {
        let mut script = Script::default();
        script.source(file)?;
        // A name that begins with a dot is the user's own variable.
        script.variables.retain(|name, _| !name.starts_with('.'));
        let scenario = Self { file: file.to_owned(), options: script.variables };
        for (name, (value, line)) in &scenario.options {
            let names = CARRIED.into_iter().chain(REFUSED.map(|it| it.0)).chain(DROPPED);
            Unknown::position("option", name, Vec::from_iter(names))
                .map_err(|why| line.error(why))?;
            if let Some((_, why)) = REFUSED.iter().find(|it| it.0 == name && scenario.is_on(name)) {
                return Err(line.error(format_args!("`{name}` cannot be carried over: {why}")));
            } else if value.len() > 1 && !LISTS.contains(&&**name) {
                return Err(line.error(format_args!("`{name}` takes one value")));
            }
        }
        Ok(scenario)
    }

    pub fn notes(&self) -> Vec<String> {
        let names = self.options.keys().map(String::as_str);
        let dropped: Vec<_> = names.filter(|name| DROPPED.contains(name)).collect();
        let note = format!("left out, as they steer irace itself: {}", dropped.join(", "));
        Vec::from_iter((!dropped.is_empty()).then_some(note))
    }

    pub fn is_before_irace_4(&self) -> bool {
        ONLY_BEFORE_4.iter().any(|name| self.options.contains_key(*name))
    }

    pub fn items(&self, name: &str) -> &[String] {
        self.options.get(name).map_or(&[], |(value, _)| value)
    }

    pub fn text<'a>(&'a self, name: &str, default: &'a str) -> &'a str {
        self.items(name).first().map_or(default, |text| text)
    }

    pub fn has(&self, name: &str) -> bool {
        !self.text(name, "").is_empty()
    }

    pub fn is_on(&self, name: &str) -> bool {
        !["", "FALSE", "0"].contains(&self.text(name, ""))
    }

    /// A complaint about an option, at its line if it has one.
    pub fn error(&self, name: &str, why: impl Display) -> Error {
        match self.options.get(name) {
            Some((_, line)) => line.error(why),
            None => Error(format!("{}: {why}, the default `{name}`", self.file.display())),
        }
    }

    pub fn count(&self, name: &str) -> Result<Option<u64>> {
        let number = self.text(name, "").parse::<f64>().ok();
        match number.filter(|it| it.fract() == 0.0 && (0.0..=MOST_COUNT).contains(it)) {
            None if self.has(name) => Err(self
                .error(name, format_args!("this must be a whole number from 0 to {MOST_COUNT}"))),
            count => Ok(count.map(|count| count as u64)),
        }
    }

    /// A count for which 0 means none.
    pub fn positive(&self, name: &str) -> Result<Option<u64>> {
        Ok(self.count(name)?.filter(|count| *count > 0))
    }

    /// Paths are from the scenario's folder.
    pub fn path(&self, name: &str, default: &str) -> Result<PathBuf> {
        let path = Path::new(self.text(name, default));
        let path = match path.strip_prefix("~") {
            Ok(rest) => std::env::home_dir()
                .ok_or_else(|| self.error(name, "there is no home folder"))?
                .join(rest),
            Err(_) => self.file.with_file_name(path),
        };
        Ok(Path::new(".").join(path).components().collect())
    }

    pub fn file(&self, name: &str, default: &str) -> Result<PathBuf> {
        match self.path(name, default)? {
            path if path.is_file() => Ok(uphill_study::tidy_path(&path)),
            path => Err(self.error(name, format_args!("there is no file {}", path.display()))),
        }
    }
}
