//! A checked `[command]` table, and what it tells a simulator about each game.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use sha2::{Digest, Sha256};
use uphill_game::{Job, Outcomes, Settings, Value};
use uphill_study::FileDigest;

use crate::engine::Keep;
use crate::pattern::Patterns;
use crate::words::Words;

/// The outcome that says whether a game's score is that of `on_timeout`.
pub const TIMED_OUT: &str = "timed_out";

/// The outcome that `exit_codes` adds.
pub const EXIT_CODE: &str = "exit_code";

/// The outcomes that `measure` adds.
pub const MEASURES: [&str; 3] = ["wall_time", "cpu_time", "peak_memory"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Run,
    Serve,
}

impl Mode {
    /// Its key in `[command]`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Run => "run",
            Self::Serve => "serve",
        }
    }
}

#[derive(Debug, Default)]
pub struct Spec {
    pub mode: Mode,
    pub words: Words,
    /// All the text in which the study could name a file: the program, its words, the values of
    /// `env`, and the settings' choices.
    pub texts: Vec<String>,
    pub setting_count: usize,
    /// The outcome that the study tunes, which a bare number stands for.
    pub objective: String,
    /// Every file that travels, and those of them that every process gets.
    pub shipped: BTreeMap<String, FileDigest>,
    pub files: BTreeSet<String>,
    /// The whole path of each environment that is linked into the scratch folders, by its name there.
    pub environments: BTreeMap<String, PathBuf>,
    /// The study file's folder, on the machine that read it.
    pub home: Option<PathBuf>,
    /// Where processes start, if not beside the study file.
    pub folder: Option<String>,
    pub secrets: Vec<String>,
    pub keep: Keep,
    pub patterns: Patterns,
    pub exit_codes: Option<Vec<i32>>,
    pub measure: bool,
    pub timeout: Duration,
    pub on_timeout: Option<f64>,
    pub on_failure: Option<f64>,
    pub cpus: usize,
    pub gpus: Option<f64>,
    pub deterministic: bool,
    /// Set for a runner written for irace: the cost that its `Inf` counts as.
    pub irace: Option<f64>,
}

impl Spec {
    /// The values of a game's placeholders. A long-lived process is started for no game.
    pub fn values(&self, job: Option<&Job>) -> Vec<Value> {
        let Some(job) = job else {
            return vec![
                Value::Absent;
                self.setting_count + crate::words::OTHER_PLACEHOLDERS.len()
            ];
        };
        let hash = Sha256::digest(json(&job.settings));
        let others = [
            Value::Int(job.seed as i64),
            job.instance_name(),
            job.instance.as_ref().map_or(Value::Absent, |it| Value::Int(it.number as i64)),
            Value::Int(i64::from(u32::from_le_bytes([hash[0], hash[1], hash[2], hash[3]]) >> 1)),
        ];
        [&job.settings[..], &others[..]].concat()
    }

    /// The arguments of a process, given a value for each placeholder.
    pub fn arguments(&self, values: &[Value]) -> Vec<String> {
        let words = self.words.fill(values);
        if self.irace.is_none() {
            return words;
        }
        // irace joins its arguments into one line, which a shell splits again.
        let split = |word: String| match shlex::split(&word) {
            Some(parts) if !self.shipped.contains_key(&word) => parts,
            _ => vec![word],
        };
        words.into_iter().flat_map(split).collect()
    }

    /// The `PATH` under `env`, if it is the same for every game.
    pub fn search_path(&self) -> Option<String> {
        self.fixed_variable("PATH")
    }

    /// A variable under `env`, if it is the same for every game.
    pub fn fixed_variable(&self, wanted: &str) -> Option<String> {
        let (_, value) = self.words.variables.iter().find(|(name, _)| name == wanted)?;
        if value.placeholders().next().is_some() { None } else { value.fill(&[]) }
    }

    /// Whether a path from the study file leads into one of the environments.
    pub fn is_in_environment(&self, path: &str) -> bool {
        crate::environments::split(self.environments.keys(), path).is_some()
    }

    /// The outcomes that every game has.
    pub fn outcomes(&self, score: Value, failed: bool, job: &Job) -> Outcomes {
        let instance = job.instance.as_ref().map(|instance| instance.name.clone());
        let mut outcomes: Outcomes = [score, failed.into()].into_iter().chain(instance).collect();
        if self.on_timeout.is_some() && !failed {
            outcomes.extra.insert(TIMED_OUT.into(), false.into());
        }
        outcomes
    }

    /// Those of a game that ran out of time, if that is a result.
    pub fn timed_out(&self, job: &Job) -> Option<Outcomes> {
        let mut outcomes = self.outcomes(self.on_timeout?.into(), false, job);
        outcomes.extra.insert(TIMED_OUT.into(), true.into());
        Some(outcomes)
    }
}

/// The settings that apply, as a JSON object.
pub fn json(settings: &Settings) -> String {
    let pair = |(name, value)| format!("{}: {}", serde_json::json!(name), serde_json::json!(value));
    format!("{{{}}}", settings.named().map(pair).collect::<Vec<_>>().join(", "))
}

/// Appends the line that asks a long-lived process for a game. `settings` is their JSON.
pub fn write_request(
    to: &mut Vec<u8>,
    id: u64,
    seed: u64,
    instance: Option<&Value>,
    settings: &str,
) {
    let instance = instance.map(|it| format!(r#""instance": {}, "#, serde_json::json!(it)));
    let instance = instance.unwrap_or_default();
    let _ = writeln!(to, r#"{{"id": {id}, "seed": {seed}, {instance}"settings": {settings}}}"#);
}
