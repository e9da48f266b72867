//! A checked `[command]` table, and what it tells a simulator about each game.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::time::Duration;

use sha2::{Digest, Sha256};
use uphill_game::{Outcomes, Settings, Value};
use uphill_study::Stamp;

use crate::instances::Instances;
use crate::words::Words;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Run,
    Serve,
}

#[derive(Debug)]
pub struct Spec {
    pub mode: Mode,
    pub words: Words,
    /// The settings' names, in order.
    pub names: Vec<String>,
    /// The outcome that the study tunes, which a bare number stands for.
    pub objective: String,
    pub instances: Instances,
    /// Every file that travels, and those of them that every process gets.
    pub shipped: BTreeMap<String, Stamp>,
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
    pub fn arguments(&self, settings: &Settings, seed: u64) -> Vec<String> {
        let instance = self.instances.at(seed);
        let hash = Sha256::digest(self.json(settings));
        let others = [
            Value::Int(seed as i64),
            instance.map_or(Value::Absent, |instance| instance.value.clone()),
            instance.map_or(Value::Absent, |instance| Value::Int(instance.id as i64)),
            Value::Int(i64::from(u32::from_le_bytes([hash[0], hash[1], hash[2], hash[3]]) >> 1)),
        ];
        let words = self.words.fill(&[settings, &others[..]].concat());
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

    /// The settings that apply, as a JSON object.
    pub fn json(&self, settings: &Settings) -> String {
        let pairs = self.names.iter().zip(settings.iter());
        let pairs = pairs.filter(|(_, value)| **value != Value::Absent).map(|(name, value)| {
            format!("{}: {}", serde_json::json!(name), serde_json::json!(value))
        });
        format!("{{{}}}", pairs.collect::<Vec<_>>().join(", "))
    }

    /// The outcomes that every game has.
    pub fn outcomes(&self, score: Value, failed: bool, seed: u64) -> Outcomes {
        let instance = self.instances.at(seed).map(|instance| instance.value.clone());
        [score, failed.into()].into_iter().chain(instance).collect()
    }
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
