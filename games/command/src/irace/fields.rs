//! One line of irace's `parameters.txt`: `name "switch" type (values) | condition`.

use crate::words::Word;

const FORM: &str = r#"expected a line like: name "--switch " r (0, 1) | condition"#;

pub struct Fields<'a> {
    pub name: &'a str,
    pub switch: &'a str,
    pub kind: Kind,
    pub values: Vec<&'a str>,
    pub condition: Option<&'a str>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Choices,
    Range { integer: bool, log: bool },
}

impl<'a> Fields<'a> {
    pub fn read(text: &'a str) -> Result<Self, String> {
        let (name, rest) = text.split_once(char::is_whitespace).ok_or(FORM)?;
        if !name.chars().all(|c| c.is_alphanumeric() || "._-".contains(c)) {
            return Err(format!("{FORM}, with a name of letters, digits, `.` and `_`"));
        }
        let (switch, rest) = quoted(rest.trim_start()).ok_or(FORM)?;
        let (kind, rest) = rest.split_once('(').ok_or(FORM)?;
        let kind = match &*kind.split_whitespace().collect::<String>() {
            "c" | "o" => Kind::Choices,
            kind @ ("i" | "r" | "i,log" | "r,log") => {
                Kind::Range { integer: kind.starts_with('i'), log: kind.ends_with("log") }
            }
            other => {
                return Err(format!("unknown type `{other}`: expected c, o, i, r, i,log or r,log"));
            }
        };
        let (values, rest) = values(rest).ok_or(FORM)?;
        let condition = match rest.trim() {
            "" => None,
            rest => Some(rest.strip_prefix('|').ok_or(FORM)?),
        };
        if kind != Kind::Choices && values.len() != 2 {
            return Err("a range has two ends".into());
        } else if values.is_empty() {
            return Err("it has no values".into());
        }
        // irace gives a shell all the switches as one line, and here each is split by itself.
        let words = if kind == Kind::Choices { &values[..] } else { &["0"] };
        if words.iter().any(|value| shlex::split(&format!("{switch}{value}")).is_none()) {
            return Err("a quote in a switch or a value must be closed there".into());
        }
        if switch.ends_with('$') || Word::parse(switch, &[]).is_err() {
            return Err("a switch cannot end with `$`, or have a name in braces".into());
        }
        Ok(Self { name, switch, kind, values, condition })
    }
}

/// The values up to the closing parenthesis, and what follows that.
fn values(mut rest: &str) -> Option<(Vec<&str>, &str)> {
    let mut values = Vec::new();
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == ',');
        if let Some(tail) = rest.strip_prefix(')') {
            return Some((values, tail));
        }
        let (value, after) = match quoted(rest) {
            // irace leaves single quotes to the shell, so they hold a value's words together.
            Some((value, after))
                if rest.starts_with('\'') && value.contains(char::is_whitespace) =>
            {
                (&rest[..value.len() + 2], after)
            }
            Some(found) => found,
            None => bare(rest)?,
        };
        values.push(value);
        rest = after;
    }
}

/// A value without quotes, which may have parentheses of its own, as `min(a, b)` does.
fn bare(text: &str) -> Option<(&str, &str)> {
    let mut depth = 0;
    for (at, c) in text.char_indices() {
        match c {
            ',' | ')' if depth == 0 => return Some((text[..at].trim_end(), &text[at..])),
            '(' => depth += 1,
            ')' => depth -= 1,
            _ => {}
        }
    }
    None
}

/// What is inside the quotes that `text` begins with, and what follows them.
fn quoted(text: &str) -> Option<(&str, &str)> {
    let quote = text.chars().next().filter(|first| "\"'".contains(*first))?;
    text[1..].split_once(quote)
}
