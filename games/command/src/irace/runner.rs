//! The words that start a scenario's runner, in the order that irace gives them.

use std::path::{Path, PathBuf};

use super::Result;
use super::home::{Home, whole};
use super::parameters::Parameters;
use super::scenario::Scenario;
use crate::words::Word;
use crate::words::placeholders_of;

const SWITCHES: &str = "{targetRunnerArgs}";
const RUNNER: &str = "{targetRunner}";
const USUAL: &str = "{configurationID} {instanceID} {seed} {instance} {bound} {targetRunnerArgs}";

pub struct Runner<'a> {
    scenario: &'a Scenario,
    home: &'a Home,
    /// Where games run.
    arena: &'a Home,
    /// Its file, unless it is a program on the `PATH`.
    pub file: Option<PathBuf>,
}

impl<'a> Runner<'a> {
    pub fn new(scenario: &'a Scenario, home: &'a Home, arena: &'a Home) -> Result<Self> {
        let file = match scenario.file("targetRunner", "target-runner") {
            Err(_) if is_on_path(scenario.text("targetRunner", "")) => None,
            file => Some(file?),
        };
        Ok(Self { scenario, home, arena, file })
    }

    /// The study's `run`. `has_files` says whether the instances are files that travel with it.
    pub fn words(
        &self,
        parameters: &Parameters,
        bound: Option<u64>,
        has_files: bool,
    ) -> Result<Vec<String>> {
        let (option, template) = self.template();
        let bad = |why: &str| self.scenario.error(option, why);
        let known = USUAL.split(' ').chain([RUNNER]).map(|it| it.trim_matches(['{', '}']));
        Word::parse(&template, &Vec::from_iter(known))
            .map_err(|unknown| bad(&unknown.to_string().replacen("setting", "placeholder", 1)))?;
        let template = split(&template).map_err(bad)?;
        if !template.contains(&SWITCHES) || !template.iter().any(|it| it.contains("{instance}")) {
            return Err(bad("this needs {instance}, and {targetRunnerArgs} as a word of its own"));
        }
        let bound = bound.map(|bound| bound.to_string()).unwrap_or_default();
        // A file that is a word by itself is found from any folder. Part of a word needs the way.
        let way = Path::new(&self.arena.name(self.home.dir())).join("{instance}");
        let instance = if has_files { &way.to_string_lossy() } else { "{instance}" };

        let mut words = vec![self.program()?];
        for word in template {
            match word {
                SWITCHES => {
                    let names = placeholders_of(parameters.all.iter().map(|it| &it.name));
                    let pairs = parameters.all.iter().zip(names);
                    words.extend(pairs.map(|(it, name)| format!("{}{{{name}}}", it.switch)));
                }
                RUNNER => words.push(self.name(self.home)),
                "{instance}" => words.push(word.to_owned()),
                "{bound}" if bound.is_empty() => {}
                _ => words.push(
                    word.replace("{configurationID}", "{settings_id}")
                        .replace("{instanceID}", "{instance_id}")
                        .replace("{instance}", instance)
                        .replace("{bound}", &bound)
                        .replace(RUNNER, &self.name(self.arena)),
                ),
            }
        }
        Ok(words)
    }

    pub fn name(&self, from: &Home) -> String {
        let own = || self.scenario.text("targetRunner", "").to_owned();
        self.file.as_ref().map_or_else(own, |file| from.name(file))
    }

    fn program(&self) -> Result<String> {
        let name = "targetRunnerLauncher";
        let launcher = self.scenario.text(name, "");
        Ok(if launcher.is_empty() {
            format!("{}{}", if self.file.is_some() { "./" } else { "" }, self.name(self.home))
        } else if launcher.starts_with(['/', '~']) {
            whole(&self.scenario.path(name, "")?).display().to_string()
        } else if launcher.contains('/')
            || !is_on_path(launcher) && self.scenario.file(name, "").is_ok()
        {
            format!("./{}", self.home.name(&self.scenario.file(name, "")?))
        } else {
            launcher.to_owned()
        })
    }

    /// The arguments in irace's placeholders, and the option that they come from.
    fn template(&self) -> (&'static str, String) {
        let (newer, older) = ("targetCmdline", "targetRunnerLauncherArgs");
        let template = if self.scenario.has(newer) { self.scenario.text(newer, "") } else { USUAL };
        if !self.scenario.has("targetRunnerLauncher") || template.contains(RUNNER) {
            (newer, template.to_owned())
        } else if self.scenario.has(older) {
            (older, self.scenario.text(older, "").replace(SWITCHES, template))
        } else {
            (newer, format!("{RUNNER} {template}"))
        }
    }
}

fn is_on_path(name: &str) -> bool {
    let dirs = std::env::var_os("PATH").unwrap_or_default();
    !name.contains('/') && std::env::split_paths(&dirs).any(|dir| dir.join(name).is_file())
}

/// Cuts a command line where a shell would. The words keep their quotes, as each game splits them
/// again once they are filled in.
fn split(line: &str) -> std::result::Result<Vec<&str>, &'static str> {
    let (mut words, mut start, mut quote, mut is_escaped) = (Vec::new(), 0, None, false);
    for (at, c) in line.char_indices() {
        match (quote, c) {
            _ if is_escaped => is_escaped = false,
            (None | Some('"'), '\\') => is_escaped = true,
            (None, '"' | '\'') => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            (None, '|' | '&' | ';' | '<' | '>') | (None | Some('"'), '$' | '`') => {
                return Err("this needs a shell: move that part into the runner");
            }
            (None, ' ' | '\t' | '\n') => {
                words.push(&line[start..at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    if quote.is_some() || is_escaped {
        return Err("a quote is never closed");
    }
    words.push(&line[start..]);
    words.retain(|word| !word.is_empty());
    Ok(words)
}
