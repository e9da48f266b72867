//! A command's words, and the `{name}` placeholders in them that each game fills.

use uphill_game::{Unknown, Value};
use uphill_tables::SETTING_PREFIX;

/// The placeholders that each game has besides its settings, which come after those in its values.
pub const OTHER_PLACEHOLDERS: [&str; 4] = ["seed", "instance", "instance_id", "settings_id"];

/// This one comes next, and then the secrets. A setting of the same name hides it.
pub const SLOT_PLACEHOLDER: &str = "slot";

/// A larger file is not searched for the [parts] that could be paths.
pub const LARGEST_SCRIPT: u64 = 256 << 10;

#[derive(Clone, Debug, Default)]
pub struct Words {
    pub program: String,
    /// A group is left out whole when a setting in it does not apply.
    pub groups: Vec<Vec<Word>>,
    /// The variables under `env`.
    pub variables: Vec<(String, Word)>,
}

#[derive(Clone, Debug)]
pub struct Word(Vec<Part>);

#[derive(Clone, Debug)]
enum Part {
    Text(String),
    /// A place among the names that the word was read with.
    Placeholder(usize),
}

/// What each of these settings is called between braces: its name, unless each game has a
/// placeholder of that name.
pub fn placeholders_of<'a>(settings: impl Iterator<Item = &'a String> + Clone) -> Vec<String> {
    let placeholder = |name: &String| {
        let mut placeholder = name.clone();
        let is_anothers = |it: &String| it != name && settings.clone().any(|other| other == it);
        while OTHER_PLACEHOLDERS.contains(&&*placeholder) || is_anothers(&placeholder) {
            placeholder.insert_str(0, SETTING_PREFIX);
        }
        placeholder
    };
    settings.clone().map(placeholder).collect()
}

impl Words {
    pub fn program(&self) -> &str {
        &self.program
    }

    /// The arguments, given a value for each name.
    pub fn fill(&self, values: &[Value]) -> Vec<String> {
        let fill = |group: &Vec<Word>| group.iter().map(|word| word.fill(values)).collect();
        self.groups.iter().filter_map::<Vec<_>, _>(fill).flatten().collect()
    }

    pub fn placeholders(&self) -> impl Iterator<Item = usize> {
        let values = self.variables.iter().map(|(_, value)| value);
        self.groups.iter().flatten().chain(values).flat_map(Word::placeholders)
    }
}

impl Word {
    pub fn plain(text: &str) -> Self {
        Self(vec![Part::Text(text.to_owned())])
    }

    /// Braces around anything but a name are text, as scripts are full of them. So are `${name}`,
    /// and `{{name}}`, which stands for `{name}`.
    pub fn parse(mut text: &str, names: &[&str]) -> Result<Self, Unknown> {
        let is_name = |inner: &str| {
            let is_part = |c: char| c.is_alphanumeric() || "_.-".contains(c);
            let starts_well = inner.starts_with(|c: char| c.is_alphabetic() || c == '_');
            names.contains(&inner)
                || starts_well && inner.chars().all(is_part) && !inner.contains("..")
        };
        let mut parts = Vec::new();
        while let Some((before, after)) = text.split_once('}') {
            text = after;
            let placeholder =
                before.rsplit_once('{').filter(|(lead, it)| is_name(it) && !lead.ends_with('$'));
            match placeholder {
                Some((lead, name)) if lead.ends_with('{') && after.starts_with('}') => {
                    parts.push(Part::Text(format!("{lead}{name}")));
                }
                Some((lead, name)) => {
                    let placeholder = Unknown::position("setting", name, names.iter().copied())?;
                    parts.extend([Part::Text(lead.to_owned()), Part::Placeholder(placeholder)]);
                }
                None => parts.push(Part::Text(format!("{before}}}"))),
            }
        }
        parts.push(Part::Text(text.to_owned()));
        parts.retain(|part| !matches!(part, Part::Text(text) if text.is_empty()));
        Ok(Self(parts))
    }

    pub fn placeholders(&self) -> impl Iterator<Item = usize> {
        self.0.iter().filter_map(|part| match part {
            Part::Placeholder(placeholder) => Some(*placeholder),
            Part::Text(_) => None,
        })
    }

    /// Whether it is a switch with one value, such as `--depth={depth}`, which can go by itself.
    pub fn is_switch(&self) -> bool {
        match &self.0[..] {
            [Part::Text(switch), Part::Placeholder(_)] => !switch.contains(char::is_whitespace),
            _ => false,
        }
    }

    /// Its text with each placeholder's value, unless one has none.
    pub fn fill(&self, values: &[Value]) -> Option<String> {
        let text = |part: &Part| match part {
            Part::Text(text) => Some(text.clone()),
            Part::Placeholder(placeholder) => Some(&values[*placeholder])
                .filter(|value| **value != Value::Absent)
                .map(Value::to_string),
        };
        self.0.iter().map(text).collect()
    }
}

/// The parts of a text that could be paths, as in `--config=a.ini` and `./sim <in | tail -1`, and
/// first the whole of it.
pub fn parts(text: &str) -> impl Iterator<Item = &str> {
    let parts = text.split(|c: char| c.is_whitespace() || "=,:;|&<>()[]'\"`".contains(c));
    let shorter = parts.filter(move |part| part.len() < text.len());
    [text].into_iter().chain(shorter).filter(|part| !part.is_empty())
}

/// A script without its lines of comment, but with its `#!`.
pub fn without_comments(script: &str) -> String {
    let is_code = |line: &&str| line.starts_with("#!") || !line.trim_start().starts_with('#');
    Vec::from_iter(script.lines().filter(is_code)).join("\n")
}

/// The last part of a program's path, without any version: `python` for `/usr/bin/python3.12`.
pub fn program_name(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(text: &str) -> Option<String> {
        let word = Word::parse(text, &["x", "a.b", "off"]).unwrap();
        word.fill(&[Value::Real(0.5), "{x}".into(), Value::Absent])
    }

    #[test]
    fn only_names_in_braces_are_placeholders() {
        for (text, expected) in [
            ("--x={x},{a.b}", "--x=0.5,{x}"),
            ("BEGIN { if (1) { print {x} }}", "BEGIN { if (1) { print 0.5 }}"),
            (r#"{"x": {x}}"#, r#"{"x": 0.5}"#),
            ("${HOME} {{x}} {} {1} {a..c} }{", "${HOME} {x} {} {1} {a..c} }{"),
            ("", ""),
        ] {
            assert_eq!(filled(text).as_deref(), Some(expected));
        }
        assert_eq!(filled("--off={off}"), None);
        assert!(Word::parse("{sped}", &["speed"]).unwrap_err().to_string().contains("`speed`?"));
    }
}
