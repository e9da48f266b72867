//! The values of `secrets`, which are only ever in memory.

use std::collections::BTreeMap;
use std::env;

use regex::bytes::{NoExpand, Regex};
use uphill_game::{Failure, FailureKind};

/// A shorter value would be found in all sorts of text.
const SHORTEST_HIDDEN: usize = 4;

pub struct Secrets {
    /// Each one's name and value, in the study's order.
    pub values: Vec<(String, String)>,
    any: Option<Regex>,
}

/// Those that this process has in its environment.
pub fn in_environment(names: &[String]) -> BTreeMap<String, String> {
    names.iter().filter_map(|name| Some((name.clone(), env::var(name).ok()?))).collect()
}

impl Secrets {
    /// Takes each from those that the coordinator has `given`, or else from this machine.
    pub fn gather(names: &[String], given: &BTreeMap<String, String>) -> Result<Self, Failure> {
        let (own, mut values) = (in_environment(names), Vec::new());
        for name in names {
            let value = given.get(name).or(own.get(name)).ok_or_else(|| {
                let name = name.escape_debug();
                let why =
                    format!("the secret `{name}` has no value: export it before you start uphill");
                Failure::new(FailureKind::Setup, why)
            })?;
            values.push((name.clone(), value.clone()));
        }
        // Output is shown line by line, so each line of a value is looked for by itself.
        let lines = values.iter().flat_map(|(_, value)| value.lines());
        let mut lines: Vec<_> = lines.filter(|line| line.len() >= SHORTEST_HIDDEN).collect();
        lines.sort_by_key(|line| std::cmp::Reverse(line.len()));
        let lines: Vec<_> = lines.into_iter().map(regex::escape).collect();
        let any = (!lines.is_empty()).then(|| Regex::new(&lines.join("|"))).transpose();
        let too_long = |_| Failure::new(FailureKind::Setup, "the secrets are too long");
        Ok(Self { any: any.map_err(too_long)?, values })
    }

    /// Whether there is anything to hide.
    pub fn are_any(&self) -> bool {
        self.any.is_some()
    }

    pub fn hide_in_bytes(&self, bytes: &mut Vec<u8>) {
        if let Some(any) = self.any.as_ref().filter(|any| any.is_match(bytes)) {
            *bytes = any.replace_all(bytes, NoExpand(b"[secret]")).into_owned();
        }
    }

    pub fn hide(&self, text: &str) -> String {
        let mut bytes = text.as_bytes().to_vec();
        self.hide_in_bytes(&mut bytes);
        String::from_utf8_lossy(&bytes).into_owned()
    }
}
