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
    /// What to look for, the longest first.
    spellings: Vec<String>,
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
        let lines = lines.filter(|line| line.len() >= SHORTEST_HIDDEN);
        let mut spellings: Vec<_> = lines.flat_map(spellings).collect();
        spellings.dedup();
        spellings.sort_by_key(|it| std::cmp::Reverse(it.len()));
        let escaped: Vec<_> = spellings.iter().map(|it| regex::escape(it)).collect();
        let any = (!escaped.is_empty()).then(|| Regex::new(&escaped.join("|"))).transpose();
        let too_long = |_| Failure::new(FailureKind::Setup, "the secrets are too long");
        Ok(Self { any: any.map_err(too_long)?, spellings, values })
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
        let mut text = String::from_utf8_lossy(&bytes).into_owned();
        // Long output is cut for a message, perhaps in the middle of a secret.
        if text.contains('…') {
            for spelling in &self.spellings {
                let cuts = || spelling.char_indices().map(|(at, _)| spelling.split_at(at));
                for (head, _) in cuts().rev().filter(|(head, _)| head.len() >= SHORTEST_HIDDEN) {
                    text = text.replace(&format!("{head}…"), "[secret]…");
                }
                for (_, tail) in cuts().filter(|(_, tail)| tail.len() >= SHORTEST_HIDDEN) {
                    text = text.replace(&format!("…{tail}"), "…[secret]");
                }
            }
        }
        text
    }
}

/// A line as it is, as JSON spells it, and as Python's JSON does, which has only ASCII.
fn spellings(line: &str) -> [String; 3] {
    let quoted = serde_json::Value::from(line).to_string();
    let json = &quoted[1..quoted.len() - 1];
    let unit = |unit: u16| match char::from_u32(unit.into()).filter(char::is_ascii) {
        Some(ascii) => ascii.to_string(),
        None => format!("\\u{unit:04x}"),
    };
    [line.to_owned(), json.to_owned(), json.encode_utf16().map(unit).collect()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_hidden_where_it_is_escaped_or_cut() {
        let given = BTreeMap::from([("KEY".to_owned(), "sé\"same-1234".to_owned())]);
        let secrets = Secrets::gather(&["KEY".to_owned()], &given).unwrap();
        for (text, hidden) in [
            (r#"{"key": "sé\"same-1234"}"#, r#"{"key": "[secret]"}"#),
            (r#"{"key": "s\u00e9\"same-1234"}"#, r#"{"key": "[secret]"}"#),
            ("`key=sé\"sam…`", "`key=[secret]…`"),
            ("…me-1234 was refused", "…[secret] was refused"),
        ] {
            assert_eq!(secrets.hide(text), hidden);
        }
    }
}
