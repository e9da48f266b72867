//! `pattern`: finds outcomes in the output of a program that was not written for uphill.

use std::collections::BTreeMap;

use regex::bytes::Regex;
use uphill_study::{Entry, Mistake};

use crate::engine::without_escapes;

/// Regular expressions, each with the names of the outcomes that its groups stand for.
#[derive(Debug, Default)]
pub struct Patterns(Vec<(Regex, Vec<(usize, String)>)>);

/// The text of each outcome, from the last line that had it.
pub type Matches = BTreeMap<String, String>;

impl Patterns {
    /// A named group is the outcome of that name. A pattern without any has one for `objective`.
    pub fn read(entry: &Entry, objective: &str) -> Result<Self, Mistake> {
        let compile = |item: &Entry| {
            let regex = Regex::new(item.text()?).map_err(|why| {
                let why = why.to_string();
                let last = why.lines().last().unwrap_or_default().trim_start_matches("error: ");
                item.bad_value(format_args!("this is no regular expression: {last}"))
            })?;
            let names = regex.capture_names().enumerate();
            let mut groups: Vec<_> =
                names.filter_map(|(group, name)| Some((group, name?.to_owned()))).collect();
            if groups.is_empty() && regex.captures_len() != 2 {
                return Err(item.bad_value(
                    "put the score in one pair of brackets, as in 'cost: (\\S+)', or name each \
                     outcome, as in 'cost: (?<cost>\\S+)'",
                ));
            } else if groups.is_empty() {
                groups.push((1, objective.to_owned()));
            }
            Ok((regex, groups))
        };
        match entry.text() {
            Ok(_) => Ok(Self(vec![compile(entry)?])),
            Err(_) => entry.list(compile).map(Self),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether some group stands for this outcome.
    pub fn has(&self, outcome: &str) -> bool {
        self.0.iter().flat_map(|(_, groups)| groups).any(|(_, name)| name == outcome)
    }

    pub fn texts(&self) -> Vec<&str> {
        self.0.iter().map(|(regex, _)| regex.as_str()).collect()
    }

    pub fn search(&self, line: &[u8], matches: &mut Matches) {
        if self.is_empty() {
            return;
        }
        let line = without_escapes(line.trim_ascii_end());
        for (regex, groups) in &self.0 {
            let Some(captures) = regex.captures_iter(&line).last() else { continue };
            for (group, name) in groups {
                if let Some(found) = captures.get(*group) {
                    let text = String::from_utf8_lossy(found.as_bytes());
                    matches.insert(name.clone(), text.trim().to_owned());
                }
            }
        }
    }
}
