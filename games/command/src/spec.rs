//! A checked `[command]` table, and what it tells a simulator about each game.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::time::Duration;

use sha2::{Digest, Sha256};
use uphill_game::{Job, Outcomes, Settings, Value};
use uphill_study::FileDigest;

use crate::words::Words;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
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

#[derive(Debug)]
pub struct Spec {
    pub mode: Mode,
    pub words: Words,
    /// The outcome that the study tunes, which a bare number stands for.
    pub objective: String,
    /// Every file that travels, and those of them that every process gets.
    pub shipped: BTreeMap<String, FileDigest>,
    pub files: BTreeSet<String>,
    /// Where processes start, if not beside the study file.
    pub folder: Option<String>,
    pub timeout: Duration,
    pub on_failure: Option<f64>,
    pub cpus: usize,
    pub deterministic: bool,
    /// Set for a runner written for irace: the cost that its `Inf` counts as.
    pub irace: Option<f64>,
}

impl Spec {
    /// The arguments of the process for one game.
    pub fn arguments(&self, job: &Job) -> Vec<String> {
        let hash = Sha256::digest(json(&job.settings));
        let others = [
            Value::Int(job.seed as i64),
            job.instance_name(),
            job.instance.as_ref().map_or(Value::Absent, |it| Value::Int(it.number as i64)),
            Value::Int(i64::from(u32::from_le_bytes([hash[0], hash[1], hash[2], hash[3]]) >> 1)),
        ];
        let words = self.words.fill(&[&job.settings[..], &others[..]].concat());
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

    /// The outcomes that every game has.
    pub fn outcomes(&self, score: Value, failed: bool, job: &Job) -> Outcomes {
        let instance = job.instance.as_ref().map(|instance| instance.name.clone());
        [score, failed.into()].into_iter().chain(instance).collect()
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
