//! irace's `scenario.txt`, which is R code. Plain assignments are read, and anything else refused.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use uphill_game::Unknown;

use super::{Line, Result};

#[rustfmt::skip]
const CARRIED: [&str; 15] = [
    "parameterFile", "forbiddenFile", "configurationsFile", "execDir", "trainInstancesDir",
    "trainInstancesFile", "testInstancesDir", "testInstancesFile", "targetRunner",
    "targetRunnerLauncher", "targetRunnerLauncherArgs", "targetCmdline", "maxExperiments", "digits",
    "seed",
];

/// Each is refused unless it is switched off.
const REFUSED: [(&str, &str); 9] = [
    ("targetEvaluator", "a game's cost must come from the runner alone"),
    ("maxTime", "a budget here is a number of games, so give `maxExperiments`"),
    ("capping", "games are never cut short by other games' results"),
    ("boundMax", "the runner is given no bound, as there is no capping"),
    ("repairConfiguration", "it is an R function"),
    ("targetRunnerParallel", "it is an R function"),
    ("targetRunnerData", "it is for R functions"),
    ("batchmode", "the runner must wait for its cost, and `uphill launch` starts the workers"),
    ("aclib", "the runner must take irace's own arguments"),
];

/// These steer irace's own search or output, which have their counterparts here.
#[rustfmt::skip]
const DROPPED: [&str; 35] = [
    "scenarioFile", "logFile", "recoveryFile", "quiet", "debugLevel", "sampleInstances", "blockSize",
    "testNbElites", "testIterationElites", "testType", "firstTest", "eachTest", "deterministic",
    "targetRunnerRetries", "budgetEstimation", "minMeasurableTime", "parallel", "loadBalancing", "mpi",
    "softRestart", "softRestartThreshold", "elitist", "elitistNewInstances", "elitistLimit",
    "cappingType", "boundType", "boundDigits", "boundPar", "boundAsTimeout", "postselection",
    "nbIterations", "nbExperimentsPerIteration", "minNbSurvival", "nbConfigurations", "mu",
];

const ARGUMENTS: &str =
    "{configurationID} {instanceID} {seed} {instance} {bound} {targetRunnerArgs}";

pub struct Scenario {
    file: PathBuf,
    /// `NULL` and `NA` are empty.
    options: BTreeMap<&'static str, (String, Line)>,
}

impl Scenario {
    pub fn read(file: &Path) -> Result<Self> {
        let names = CARRIED.into_iter().chain(REFUSED.map(|it| it.0)).chain(DROPPED);
        let names: Vec<_> = names.chain(["confidence"]).collect();
        let mut options = BTreeMap::new();
        for line in Line::all(file)? {
            let sign = line.text.find(['=', '<']).map(|at| line.text.split_at(at));
            let assignment = sign.and_then(|(name, rest)| {
                Some((name.trim(), rest.strip_prefix("<-").or(rest.strip_prefix('='))?))
            });
            let (name, value) = assignment.ok_or_else(|| line.error(R_CODE))?;
            let value = literal(value).ok_or_else(|| {
                if value.contains("function") {
                    line.error(format_args!(
                        "`{name}` is an R function, which cannot be carried over"
                    ))
                } else {
                    line.error(R_CODE)
                }
            })?;
            let known = Unknown::position("option", name, names.iter().copied());
            let name = names[known.map_err(|why| line.error(why))?];
            let is_off = ["", "FALSE", "F"].contains(&&*value) || value.parse() == Ok(0.0);
            if let Some((_, why)) = REFUSED.iter().find(|it| it.0 == name && !is_off) {
                return Err(line.error(format_args!("`{name}` cannot be carried over: {why}")));
            }
            options.insert(name, (value, line));
        }
        Ok(Self { file: file.to_owned(), options })
    }

    pub fn notes(&self) -> Vec<String> {
        let is_read =
            |name: &&str| CARRIED.contains(name) || REFUSED.iter().any(|it| it.0 == *name);
        let dropped: Vec<_> = self.options.keys().copied().filter(|name| !is_read(name)).collect();
        let note = format!("left out, as they steer irace itself: {}", dropped.join(", "));
        Vec::from_iter((!dropped.is_empty()).then_some(note))
    }

    pub fn text<'a>(&'a self, name: &str, default: &'a str) -> &'a str {
        self.options.get(name).map_or(default, |(value, _)| value)
    }

    pub fn has(&self, name: &str) -> bool {
        !self.text(name, "").is_empty()
    }

    /// A complaint about an option, at its line if it has one.
    pub fn error(&self, name: &str, why: impl std::fmt::Display) -> super::Error {
        match self.options.get(name) {
            Some((_, line)) => line.error(why),
            None => super::Error(format!("{}: {why}, the default `{name}`", self.file.display())),
        }
    }

    pub fn count(&self, name: &str) -> Result<Option<u64>> {
        let number = self.text(name, "").trim_end_matches('L').parse::<f64>().ok();
        let count = number.filter(|it| it.fract() == 0.0 && *it >= 0.0).map(|it| it as u64);
        match count {
            None if self.has(name) => Err(self.error(name, "this must be a whole number")),
            count => Ok(count),
        }
    }

    /// Paths are from the scenario's folder.
    pub fn path(&self, name: &str, default: &str) -> Result<PathBuf> {
        let text = self.text(name, default);
        Ok(match text.strip_prefix("~/") {
            Some(rest) => std::env::home_dir()
                .ok_or_else(|| self.error(name, "there is no home folder"))?
                .join(rest),
            None => Path::new(".").join(self.file.with_file_name(text)).components().collect(),
        })
    }

    pub fn file(&self, name: &str, default: &str) -> Result<PathBuf> {
        match self.path(name, default)? {
            path if path.is_file() => Ok(uphill_study::tidy_path(&path)),
            path => Err(self.error(name, format_args!("there is no file {}", path.display()))),
        }
    }

    /// The words that start the runner.
    pub fn launcher(&self, runner: &str) -> Result<Vec<String>> {
        let launcher = self.text("targetRunnerLauncher", "");
        if !self
            .text("targetCmdline", ARGUMENTS)
            .trim_start_matches("{targetRunner} ")
            .eq(ARGUMENTS)
        {
            return Err(self.error("targetCmdline", "remove this, and order the words under `run`"));
        } else if launcher.is_empty() {
            return Ok(vec![runner.to_owned()]);
        }
        let name = "targetRunnerLauncherArgs";
        let words = self.text(name, "{targetRunner} {targetRunnerArgs}").trim_end();
        let words = words.strip_suffix("{targetRunnerArgs}").and_then(shlex::split);
        let words =
            words.ok_or_else(|| self.error(name, "this must end with {targetRunnerArgs}"))?;
        let words = words.into_iter().map(|word| word.replace("{targetRunner}", runner));
        Ok([launcher.to_owned()].into_iter().chain(words).collect())
    }
}

const R_CODE: &str = "this is R code, which cannot be carried over: give each option a plain value";

/// A string, a number or a constant of R, as text.
fn literal(text: &str) -> Option<String> {
    let text = text.trim().trim_end_matches(';').trim_end();
    let quoted = ['"', '\''].into_iter().find_map(|quote| {
        text.strip_prefix(quote)?.strip_suffix(quote).filter(|inner| !inner.contains(quote))
    });
    match (quoted, text) {
        (Some(inner), _) => Some(inner.to_owned()),
        (_, "NULL" | "NA") => Some(String::new()),
        (_, "TRUE" | "FALSE" | "T" | "F") => Some(text.to_owned()),
        _ => text.trim_end_matches('L').parse::<f64>().is_ok().then(|| text.to_owned()),
    }
}
