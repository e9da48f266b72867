//! A command's words, and the `{name}` placeholders in them that each game fills.

use uphill_game::{Unknown, Value};

/// The placeholders that are not settings, which come after those in a game's values.
pub const OTHER_PLACEHOLDERS: [&str; 4] = ["seed", "instance", "instance_id", "settings_id"];

#[derive(Clone, Debug)]
pub struct Words {
    pub program: String,
    /// A group is left out whole when a setting in it does not apply.
    pub groups: Vec<Vec<Word>>,
}

#[derive(Clone, Debug)]
pub struct Word(Vec<Part>);

#[derive(Clone, Debug)]
enum Part {
    Text(String),
    /// A place among the names that the word was read with.
    Placeholder(usize),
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

    /// The arguments of a command that has no placeholders.
    pub fn literal(&self) -> Vec<String> {
        self.fill(&[])
    }

    pub fn placeholders(&self) -> impl Iterator<Item = usize> {
        self.groups.iter().flatten().flat_map(Word::placeholders)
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
