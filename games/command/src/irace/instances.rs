//! A scenario's training and test instances, as a study names them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use uphill_study::{InputFiles, tidy_path};

use super::home::{Home, whole};
use super::line::{self, Line};
use super::scenario::Scenario;
use super::{Error, Result};

const MOST_LIST_BYTES: u64 = 256 << 20;

/// Where irace looked before version 4, unless it was told otherwise.
const OLD_FOLDER: &str = "Instances";

/// The names of the options that give one of the two sets.
struct Options {
    what: &'static str,
    list: &'static str,
    file: &'static str,
    dir: &'static str,
}

const TRAINING: Options = Options {
    what: "training",
    list: "instances",
    file: "trainInstancesFile",
    dir: "trainInstancesDir",
};
const TEST: Options = Options {
    what: "test",
    list: "testInstances",
    file: "testInstancesFile",
    dir: "testInstancesDir",
};

#[derive(Default)]
pub struct InstanceSet {
    pub names: Vec<String>,
    /// The folder that holds just these.
    pub folder: Option<String>,
    /// Whether each is a file that travels with the study.
    pub are_files: bool,
}

pub struct Reader<'a> {
    pub scenario: &'a Scenario,
    pub home: &'a Home,
    /// Where games run.
    pub arena: &'a Home,
    pub notes: &'a mut Vec<String>,
}

impl Reader<'_> {
    /// The training instances, and those test instances that are not among them.
    pub fn read(mut self) -> Result<[InstanceSet; 2]> {
        let default = self.default_folder()?;
        let (training, mut test) = (self.set(&TRAINING, default)?, self.set(&TEST, "")?);
        if training.names.is_empty() {
            let (file, why) =
                (self.scenario.file.display(), "give `trainInstancesFile` or `trainInstancesDir`");
            return Err(Error(format!("{file}: the scenario has no training instances: {why}")));
        }
        let (trained, count) = (BTreeSet::from_iter(&training.names), test.names.len());
        test.names.retain(|name| !trained.contains(name));
        if test.names.len() < count {
            test.folder = None;
            let seen = count - test.names.len();
            self.notes.push(format!("{seen} of the {count} test instances are training instances too, so they are not held out"));
        }
        Ok([training, test])
    }

    /// irace 4 has none, and passes a list's lines as they are.
    fn default_folder(&mut self) -> Result<&'static str> {
        let scenario = self.scenario;
        if !scenario.items(TRAINING.dir).is_empty()
            || !scenario.path(TRAINING.dir, OLD_FOLDER)?.is_dir()
        {
            return Ok("");
        } else if scenario.is_before_irace_4() || !scenario.has(TRAINING.file) {
            return Ok(OLD_FOLDER);
        }
        self.notes.push(format!(
            "the instances are passed as they are listed, as in irace 4: for irace 3's way, add \
             trainInstancesDir = \"./{OLD_FOLDER}\" to the scenario"
        ));
        Ok("")
    }

    fn set(&mut self, options: &Options, default: &str) -> Result<InstanceSet> {
        let scenario = self.scenario;
        let dir = match scenario.text(options.dir, default) {
            "" => None,
            _ => Some(scenario.path(options.dir, default)?),
        };
        let mut set = if scenario.has(options.list) {
            self.listed(scenario.items(options.list).iter().map(|it| it.trim()), None)
        } else if scenario.has(options.file) {
            let file = scenario.file(options.file, "")?;
            let lines =
                Line::split(&file, &line::read(&file, MOST_LIST_BYTES)?, |it| it.find('#'))?;
            if lines.is_empty() {
                return Err(scenario.error(options.file, "this file lists no instances"));
            }
            self.listed(lines.iter().map(|line| &*line.text), dir.as_deref())
        } else if let Some(dir) = dir {
            self.folder(&dir).map_err(|why| scenario.error(options.dir, why))?
        } else {
            InstanceSet::default()
        };
        let (mut seen, count) = (BTreeSet::new(), set.names.len());
        set.names.retain(|name| seen.insert(name.clone()));
        if set.names.len() < count {
            let (what, distinct) = (options.what, set.names.len());
            self.notes.push(format!("the {count} {what} instances have repeats: each of the {distinct} is played equally often"));
        }
        Ok(set)
    }

    fn folder(&self, dir: &Path) -> std::result::Result<InstanceSet, String> {
        if !dir.is_dir() {
            return Err(format!("there is no folder {}", dir.display()));
        }
        let way = format!("./{}", Home::new(Path::new(".")).name(dir));
        let files = InputFiles::default().find(&way)?;
        let names = files.iter().map(|file| self.home.name(Path::new(file))).collect();
        Ok(InstanceSet {
            names,
            folder: Some(format!("./{}", self.home.name(dir))),
            are_files: true,
        })
    }

    /// irace puts `dir` before each line. Without one, a file is found from where games run.
    fn listed<'l>(
        &mut self,
        lines: impl Iterator<Item = &'l str>,
        dir: Option<&Path>,
    ) -> InstanceSet {
        let (mut set, mut stray) = (InstanceSet { are_files: true, ..Default::default() }, None);
        let dir = dir.map(whole);
        let path = |text: &str| -> PathBuf {
            match &dir {
                Some(dir) => tidy_path(&dir.join(text.trim_start_matches('/'))),
                None => tidy_path(&self.arena.dir().join(text)),
            }
        };
        for line in lines {
            // irace's shell does this.
            let expanded = line
                .strip_prefix("~/")
                .filter(|_| dir.is_none())
                .and_then(|rest| Some(format!("{}/{rest}", std::env::home_dir()?.display())));
            let line = expanded.as_deref().unwrap_or(line);
            // A file may be followed by arguments.
            let (first, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
            let file =
                [(first, rest.trim()), (line, "")].into_iter().find(|it| path(it.0).is_file());
            set.are_files &= file.is_some();
            set.names.push(match (file, &dir) {
                (Some((file, rest)), _) => {
                    format!("{} {rest}", self.home.name(&path(file))).trim_end().to_owned()
                }
                (None, Some(dir)) => {
                    stray.get_or_insert_with(|| path(first));
                    format!("{}/{line}", dir.display())
                }
                (None, None) => line.to_owned(),
            });
        }
        if let Some(stray) = stray {
            self.notes.push(format!(
                "instances that are no files, such as {}, are passed as whole paths, and do not \
                 travel to other machines",
                stray.display()
            ));
        }
        set
    }
}
