//! The maps, opponents or problems that games are played on. A game's seed decides which.

use std::collections::BTreeSet;

use sha2::{Digest, Sha256};
use uphill_game::{Kind, PROGRAM_SEED_BITS, Value};
use uphill_search::Seeds;
use uphill_study::{Entry, Files, Mistake};

const MOST_INSTANCES: usize = 5000;

#[derive(Debug)]
pub struct Instance {
    /// From 1, with the held-out ones last.
    pub id: usize,
    pub value: Value,
}

/// Consecutive seeds take them in turn, so any run of games is spread evenly.
#[derive(Debug)]
pub struct Instances {
    pub training: Vec<Instance>,
    pub holdout: Vec<Instance>,
}

impl Instances {
    pub fn new(training: &BTreeSet<Value>, holdout: &BTreeSet<Value>) -> Self {
        let shuffled = |values: &BTreeSet<Value>, first: usize| {
            let numbered = (first..).zip(values.iter().cloned());
            let mut list: Vec<_> = numbered.map(|(id, value)| Instance { id, value }).collect();
            // Names that sort together are often alike, and a short run must not meet one kind.
            list.sort_by_cached_key(|instance| Sha256::digest(instance.value.to_string()));
            list
        };
        Self { training: shuffled(training, 1), holdout: shuffled(holdout, training.len() + 1) }
    }

    /// The kind of the first, as a table's column widens to suit the others.
    pub fn kind(&self) -> Option<Kind> {
        self.training.first().map(|instance| instance.value.kind())
    }

    pub fn at(&self, seed: u64) -> Option<&Instance> {
        let is_held_out = !self.holdout.is_empty() && Seeds::is_final(seed, PROGRAM_SEED_BITS);
        let list = if is_held_out { &self.holdout } else { &self.training };
        list.get(seed.checked_rem(list.len() as u64)? as usize)
    }
}

/// Reads a list, a glob, a folder, or a file with one on each line, and ships those that are files.
pub fn read(entry: &Entry, files: &mut Files) -> Result<BTreeSet<Value>, Mistake> {
    let listed: Vec<Value> = match entry.text() {
        Err(_) => entry.items()?.iter().map(Entry::value).collect::<Result<_, _>>()?,
        Ok(name) => match files.lines(name).map_err(|why| entry.bad_value(why))? {
            Some(lines) => lines.iter().map(|(_, line)| line.as_str().into()).collect(),
            None => {
                let found = files.find(name).map_err(|why| entry.bad_value(why))?;
                found.iter().map(|name| name.as_str().into()).collect()
            }
        },
    };
    if !(1..=MOST_INSTANCES).contains(&listed.len()) {
        let why = format!("there must be from 1 to {MOST_INSTANCES}, not {}", listed.len());
        return Err(entry.bad_value(why));
    }
    let mut instances = BTreeSet::new();
    for value in listed {
        let value = match value.as_text() {
            Some(text) => ship(text, files).map_err(|why| entry.bad_value(why))?.as_str().into(),
            None => value,
        };
        if let Some(twin) = instances.replace(value) {
            return Err(entry.bad_value(format_args!("`{twin}` is listed twice")));
        }
    }
    Ok(instances)
}

/// An instance as the study will spell it. A file may be followed by arguments, as irace allows.
fn ship(text: &str, files: &mut Files) -> Result<String, String> {
    if let Some(name) = files.offer(text)? {
        return Ok(name);
    }
    let Some((first, rest)) = text.split_once(' ') else { return Ok(text.to_owned()) };
    Ok(files.offer(first)?.map_or(text.to_owned(), |name| format!("{name} {rest}")))
}
