//! What a simulator answers, and the outcomes that it makes of a game.

use serde_json::{Map, Value as Json};
use uphill_game::{Job, Outcomes, Unknown, Value};

use crate::engine::{LINE_BYTES, printable, quote, without_escapes};
use crate::pattern::Matches;
use crate::spec::{MEASURES, Spec};

const MOST_OUTCOMES: usize = 256;

/// Beyond this the squares of scores, which every spread needs, would overflow.
pub const LARGEST_SCORE: f64 = 1e150;

/// Whole numbers from here on are not all among the floating-point ones.
const LARGEST_EXACT: f64 = (1_u64 << 53) as f64;

pub enum Reply {
    Named(Map<String, Json>),
    /// irace's `Inf`, by which a runner rejects a configuration.
    Rejected,
}

impl Reply {
    /// A line from a long-lived process, unless it is only log.
    pub fn with_id(line: &[u8]) -> Option<(u64, Self)> {
        let mut object = object(line)?;
        let is_whole = |id: &f64| id.fract() == 0.0 && (0.0..LARGEST_EXACT).contains(id);
        let id = match object.swap_remove("id")? {
            Json::String(text) => text.parse().ok(),
            id => id.as_u64().or_else(|| Some(id.as_f64().filter(is_whole)? as u64)),
        };
        Some((id?, Self::Named(object)))
    }

    /// The id at the start of a line that was cut short for its length.
    pub fn id_in_start(line: &[u8]) -> Option<u64> {
        let first = line.split(|byte| *byte == b',').next()?;
        Self::with_id(&[first, b"}"].concat()).map(|(id, _)| id)
    }

    /// A single outcome.
    pub fn of(name: &str, value: impl Into<Json>) -> Self {
        Self::Named(Map::from_iter([(name.to_owned(), value.into())]))
    }

    /// What the patterns have found. Text that spells no number stays text.
    pub fn matched(matches: Matches) -> Self {
        let value = |text: String| scalar(&text).unwrap_or(Json::String(text));
        Self::Named(matches.into_iter().map(|(name, text)| (name, value(text))).collect())
    }

    /// Adds outcomes from elsewhere, in place of any that have their names.
    pub fn with(self, others: Self) -> Self {
        match (self, others) {
            (Self::Named(mut object), Self::Named(others)) => {
                object.extend(others);
                Self::Named(object)
            }
            _ => Self::Rejected,
        }
    }

    /// A line's outcomes if it is a JSON object, and else none.
    pub fn optional(line: &[u8]) -> Self {
        Self::Named(object(line).unwrap_or_default())
    }

    /// The last line of a process that has played one game.
    pub fn last_line(line: &[u8], spec: &Spec) -> Result<Self, String> {
        let plain = without_escapes(line);
        let text = String::from_utf8_lossy(&plain);
        let text = text.trim_start_matches('\u{feff}').trim();
        let named = |names: &[&str], values: Vec<Json>| {
            Self::Named(names.iter().map(|name| (*name).to_owned()).zip(values).collect())
        };
        let (reply, wanted) = if line.len() > LINE_BYTES {
            (None, "within 64 KiB")
        } else if spec.irace.is_some() {
            let words: Vec<_> = text.split_whitespace().collect();
            let is_infinite = |word: &str| word.parse().is_ok_and(f64::is_infinite);
            let reply = match words[..] {
                [cost] | [cost, _] if is_infinite(cost) => Some(Self::Rejected),
                [_] | [_, _] => {
                    let numbers: Option<_> = words.into_iter().map(scalar).collect();
                    numbers.map(|numbers| named(&["cost", "time"], numbers))
                }
                _ => None,
            };
            (reply, "a finite cost, a cost and a time, or Inf")
        } else {
            let bare = scalar(text).map(|score| named(&[&spec.objective], vec![score]));
            (
                bare.or_else(|| object(text.as_bytes()).map(Self::Named)),
                "a finite number or a JSON object",
            )
        };
        let hint = if MEASURES.contains(&&*spec.objective) {
            "\n  For uphill to measure it, add `measure = true`"
        } else if spec.irace.is_none() && !text.is_empty() && line.len() <= LINE_BYTES {
            "\n  A `pattern` can find the score in other output"
        } else {
            ""
        };
        reply.ok_or_else(|| match text {
            "" => format!("it printed nothing{hint}"),
            _ => format!("its last line is not {wanted}: {}{hint}", quote(line)),
        })
    }

    /// The outcomes of the schema, and then the others by name.
    pub fn outcomes(self, spec: &Spec, job: &Job) -> Result<Outcomes, String> {
        let mut object = match self {
            Self::Named(object) if object.len() > MOST_OUTCOMES => {
                return Err(format!("its reply has more than {MOST_OUTCOMES} outcomes"));
            }
            Self::Named(object) => object,
            Self::Rejected => {
                return Ok(spec.outcomes(spec.irace.unwrap_or_default().into(), true, job));
            }
        };
        let name = &spec.objective;
        let score = object.swap_remove(name).ok_or_else(|| {
            let unknown = Unknown::position("outcome", name, object.keys().map(String::as_str));
            let unknown = unknown.expect_err("it is not there").to_string();
            format!("its reply has no `{name}` ({})", printable(&unknown))
        })?;
        let score = match value(score) {
            Some(it) if it.as_score().is_some_and(|it| it.abs() <= LARGEST_SCORE) => it,
            Some(it) => {
                let shown = quote(serde_json::json!(it).to_string().as_bytes());
                return Err(format!("its `{name}` is {shown}, which is no score"));
            }
            None => return Err(format!("its `{name}` is NaN, infinite or null")),
        };

        let mut outcomes = spec.outcomes(score, false, job);
        for (name, json) in object {
            if let Some(value) = value(json) {
                outcomes.extra.entry(name.into()).or_insert(value);
            }
        }
        Ok(outcomes)
    }
}

/// A bare number or truth value, as most languages print one.
fn scalar(text: &str) -> Option<Json> {
    let real = || Some(Json::Number(serde_json::Number::from_f64(text.parse().ok()?)?));
    let flag = || text.to_ascii_lowercase().parse().ok().map(Json::Bool);
    text.parse::<i64>().ok().map(Json::from).or_else(real).or_else(flag)
}

fn object(line: &[u8]) -> Option<Map<String, Json>> {
    let line = line.strip_prefix(b"\xef\xbb\xbf").unwrap_or(line).trim_ascii();
    if !line.starts_with(b"{") {
        return None;
    }
    let parsed = serde_json::from_slice(line);
    parsed
        .or_else(|_| serde_json::from_str(&non_finite_as_null(&String::from_utf8_lossy(line))))
        .ok()
}

/// Python writes `NaN` and `Infinity` into JSON, and C writes `nan` and `inf`. Such a reply must
/// fail its game, and not pass for log.
fn non_finite_as_null(line: &str) -> String {
    let (mut clean, mut in_text, mut escaped) = (String::new(), false, false);
    for part in line.split_inclusive(['"', '\\', ':', ',', '[', ']', '}']) {
        let (word, mark) = part.split_at(part.char_indices().last().map_or(0, |(at, _)| at));
        let is_non_finite = !in_text && word.trim().parse().is_ok_and(|it: f64| !it.is_finite());
        clean.extend([if is_non_finite { "null" } else { word }, mark]);
        let is_escaped = escaped && word.is_empty();
        in_text ^= mark == "\"" && !is_escaped;
        escaped = mark == "\\" && !is_escaped;
    }
    clean
}

/// Lists and objects are kept as their JSON, since columns are flat.
fn value(json: Json) -> Option<Value> {
    match json {
        Json::Null => None,
        Json::Bool(flag) => Some(flag.into()),
        Json::Number(number) => {
            number.as_i64().map(Value::Int).or_else(|| number.as_f64().map(Value::Real))
        }
        Json::String(text) => Some(text.as_str().into()),
        nested => Some(nested.to_string().as_str().into()),
    }
}

#[cfg(test)]
mod fuzz;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_that_json_lacks_become_null_outside_text() {
        let line = r#"{"a": NaN, "b": [-Infinity, 1e999], "c": "NaN, \"inf\", \\", "d": -nan}"#;
        let clean = r#"{"a":null, "b": [null,null], "c": "NaN, \"inf\", \\", "d":null}"#;
        assert_eq!(non_finite_as_null(line), clean);
    }

    #[test]
    fn only_an_object_with_an_id_is_a_reply() {
        let id = |line: &str| Reply::with_id(line.as_bytes()).map(|(id, _)| id);
        for reply in [r#"{"id": 7}"#, r#" {"x": NaN, "id": 7.0}"#, r#"{"id": "7"}"#] {
            assert_eq!(id(reply), Some(7), "{reply}");
        }
        for log in ["7", r#"{"score": 7}"#, r#"got {"id": 7}"#, r#"{"id": 7"#, r#"{"id": 7.5}"#] {
            assert_eq!(id(log), None, "{log}");
        }
    }
}
