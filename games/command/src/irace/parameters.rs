//! irace's `parameters.txt`, and the files of forbidden and initial configurations that go with it.

use std::path::Path;

use toml::Value as Toml;
use uphill_game::{Domain, Kind, Setting, Unknown, Value};
use uphill_search::Condition;
use uphill_study::to_toml;
use uphill_tables::{Column, Layout};

use super::{Error, Line, Result};
use crate::words::OTHER_PLACEHOLDERS;

pub struct Parameter {
    /// Its name in the study: its own, unless that is taken.
    pub name: String,
    pub switch: String,
    /// Its line of `[tune]`.
    pub range: toml::Table,
}

pub struct Parameters {
    pub all: Vec<Parameter>,
    pub forbidden: Vec<Condition>,
    /// The same parameters, as irace's files name them.
    settings: Vec<Setting>,
}

/// `name "switch" type (values) | condition`
struct Fields<'a> {
    name: &'a str,
    switch: &'a str,
    kind: String,
    values: Vec<&'a str>,
    condition: Option<&'a str>,
}

impl Parameters {
    pub fn read(file: &Path, mut digits: u64) -> Result<Self> {
        // Since irace 4 the file may go on with sections.
        let (mut lines, mut forbidden, mut section) = (Vec::new(), Vec::new(), String::new());
        for line in Line::all(file)? {
            match (line.text.as_str(), section.as_str()) {
                ("[forbidden]" | "[global]", _) => section = line.text,
                (_, "[forbidden]") => forbidden.push(line),
                (text, "[global]") => {
                    let value = text.split_once('=').filter(|(key, _)| key.trim() == "digits");
                    let value = value.and_then(|(_, value)| value.trim().parse::<u64>().ok());
                    digits = value.ok_or_else(|| line.error("expected `digits = N`"))?.min(15);
                }
                _ => lines.push(line),
            }
        }
        if !(1..=1000).contains(&lines.len()) {
            return Err(Error(format!("{}: expected from 1 to 1000 parameters", file.display())));
        }
        let fields =
            lines.iter().map(|line| Fields::read(&line.text).map_err(|why| line.error(why)));
        let fields = fields.collect::<Result<Vec<_>>>()?;

        let mut parameters = Self { all: Vec::new(), forbidden: Vec::new(), settings: Vec::new() };
        let mut limits = Vec::new();
        for (line, own) in lines.iter().zip(&fields) {
            if parameters.settings.iter().any(|other| other.name == own.name) {
                return Err(line.error(format_args!("`{}` is named twice", own.name)));
            }
            let (range, domain) = own.range(&fields, digits).map_err(|why| line.error(why))?;
            let (name, switch) = (own.name.to_owned(), own.switch.to_owned());
            limits.extend(own.limits().map(|text| Line { text, ..line.clone() }));
            let (about, default) = (String::new(), Value::Absent);
            parameters.settings.push(Setting { name: name.clone(), about, domain, default });
            parameters.all.push(Parameter { name: parameters.free_name(name), switch, range });
        }
        for (place, (line, own)) in lines.iter().zip(&fields).enumerate() {
            let Some(text) = own.condition else { continue };
            let when = parameters.condition(text, line)?;
            parameters.all[place].range.insert("when".into(), when.to_string().into());
        }
        parameters.forbid(&[limits, forbidden].concat())?;
        Ok(parameters)
    }

    /// The runner sees only switches, so a name such as `method` can give way to a table's column.
    fn free_name(&self, mut name: String) -> String {
        let is_taken = |name: &str| {
            self.all.iter().any(|other| other.name.eq_ignore_ascii_case(name))
                || OTHER_PLACEHOLDERS.contains(&name)
                || would_collide(name)
        };
        while is_taken(&name) {
            name.push('_');
        }
        name
    }

    fn condition(&self, text: &str, line: &Line) -> Result<Condition> {
        let mut condition =
            Condition::parse(text, &self.settings).map_err(|why| line.error(why))?;
        condition.rename(&self.all.iter().map(|it| it.name.as_str()).collect::<Vec<_>>());
        Ok(condition)
    }

    pub fn forbid(&mut self, lines: &[Line]) -> Result<()> {
        for line in lines {
            let rule = self.condition(&line.text, line)?;
            if !self.forbidden.contains(&rule) {
                self.forbidden.push(rule);
            }
        }
        Ok(())
    }

    /// The first of a file's configurations, without the parameters that are `NA`.
    pub fn configuration(
        &self,
        lines: &[Line],
        notes: &mut Vec<String>,
    ) -> Result<Vec<(&str, Value)>> {
        let [header, first, others @ ..] = lines else {
            return Err(Error("the `configurationsFile` has no configuration".into()));
        };
        if !others.is_empty() {
            notes.push(format!(
                "{} is the [baseline], and those after it are left out",
                first.place
            ));
        }
        let cells = |line: &Line| {
            shlex::split(&line.text).ok_or_else(|| line.error("a quote is never closed"))
        };
        let (names, values) = (cells(header)?, cells(first)?);
        // R takes one more cell in a row than in the header for the row's name.
        let values = match values.len().checked_sub(names.len()) {
            Some(extra @ 0..=1) => &values[extra..],
            _ => return Err(first.error("this does not have a value for each name in the header")),
        };
        let cell = |(name, text): (&String, &String)| {
            let place =
                Unknown::position("parameter", name, self.settings.iter().map(|it| &*it.name));
            let place = place.map_err(|why| header.error(why))?;
            let value = self.settings[place].parse(text).map_err(|why| first.error(why))?;
            Ok((self.all[place].name.as_str(), value))
        };
        names.iter().zip(values).filter(|(_, text)| *text != "NA").map(cell).collect()
    }
}

impl<'a> Fields<'a> {
    fn read(text: &'a str) -> std::result::Result<Self, String> {
        let form = || r#"expected a line like: name "--switch " r (0, 1) | condition"#.to_owned();
        let (name, rest) = text.split_once(char::is_whitespace).ok_or_else(form)?;
        let (switch, rest) = quoted(rest.trim_start()).ok_or_else(form)?;
        let (kind, mut rest) = rest.split_once('(').ok_or_else(form)?;
        let mut values = Vec::new();
        loop {
            rest = rest.trim_start();
            let bare = || rest.find([',', ')']).map(|end| (rest[..end].trim_end(), &rest[end..]));
            let (value, after) = quoted(rest).or_else(bare).ok_or_else(form)?;
            values.push(value);
            match after.trim_start().split_at_checked(1).ok_or_else(form)? {
                (",", more) => rest = more,
                (")", tail) => break rest = tail.trim(),
                _ => return Err(form()),
            }
        }
        let condition = match rest {
            "" => None,
            _ => Some(rest.strip_prefix('|').ok_or_else(form)?),
        };
        Ok(Self { name, switch, kind: kind.split_whitespace().collect(), values, condition })
    }

    fn range(
        &self,
        all: &[Self],
        digits: u64,
    ) -> std::result::Result<(toml::Table, Domain), String> {
        let (integer, log) = match self.kind.as_str() {
            "c" | "o" => return self.choices(),
            "i" | "r" | "i,log" | "r,log" => {
                (self.kind.starts_with('i'), self.kind.ends_with("log"))
            }
            other => {
                return Err(format!("unknown type `{other}`: expected c, o, i, r, i,log or r,log"));
            }
        };
        let (min, max) = (self.end(0, all, all.len())?, self.end(1, all, all.len())?);
        if min > max || log && min <= 0.0 {
            return Err("a range goes from low to high, and on a log scale lies above 0".into());
        }
        let (ends, domain) = if integer {
            let (min, max) = (min.ceil() as i64, max.floor() as i64);
            ([min, max].map(Toml::Integer), Domain::Int { min, max })
        } else {
            ([min, max].map(Toml::Float), Domain::Real { min, max })
        };
        let mut range: toml::Table =
            ["min", "max"].map(String::from).into_iter().zip(ends).collect();
        if integer {
            range.insert("integer".into(), true.into())
        } else {
            range.insert("digits".into(), Toml::Integer(digits as i64))
        };
        range.extend(log.then(|| ("log".to_owned(), true.into())));
        Ok((range, domain))
    }

    /// An end that is another parameter reaches as far as that does, and `limits` does the rest.
    fn end(&self, side: usize, all: &[Self], hops: usize) -> std::result::Result<f64, String> {
        let [_, _] = self.values[..] else { return Err("a range has two ends".into()) };
        let text = self.values[side];
        match (number(text), all.iter().find(|other| other.name == text)) {
            (Some(number), _) => Ok(number),
            (None, Some(other)) if hops > 0 => other.end(side, all, hops - 1),
            _ => Err(format!(
                "`{text}` cannot be carried over: an end must be a number or a parameter"
            )),
        }
    }

    fn limits(&self) -> impl Iterator<Item = String> {
        let ends = self.values.iter().zip(["<", ">"]);
        let named =
            ends.filter(|(end, _)| self.kind.starts_with(['i', 'r']) && number(end).is_none());
        named.map(|(end, sign)| format!("`{}` {sign} `{end}`", self.name))
    }

    /// They become numbers only if the runner would still be given the same text.
    fn choices(&self) -> std::result::Result<(toml::Table, Domain), String> {
        let mut values = self.values.iter().enumerate();
        if let Some((_, twin)) = values.find(|(place, it)| self.values[..*place].contains(it)) {
            return Err(format!("`{twin}` is listed twice"));
        }
        let all = |read: fn(&str) -> Option<Value>| -> Option<Vec<Value>> {
            let exact = |text: &&str| read(text).filter(|value| value.to_string() == *text);
            self.values.iter().map(exact).collect()
        };
        let (values, domain) = if let Some(ints) = all(|text| text.parse().ok().map(Value::Int)) {
            (ints, Domain::Int { min: i64::MIN, max: i64::MAX })
        } else if let Some(reals) = all(|text| number(text).map(|real| Value::Real(real + 0.0))) {
            (reals, Domain::Real { min: f64::MIN, max: f64::MAX })
        } else {
            let texts = self.values.iter().map(|text| (*text).to_owned()).collect();
            (self.values.iter().map(|&text| text.into()).collect(), Domain::Choice(texts))
        };
        let choices = Toml::Array(values.iter().map(to_toml).collect());
        Ok(([("choices".to_owned(), choices)].into_iter().collect(), domain))
    }
}

fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

/// What is inside the quotes that `text` begins with, and what follows them.
fn quoted(text: &str) -> Option<(&str, &str)> {
    let quote = text.chars().next().filter(|first| "\"'".contains(*first))?;
    text[1..].split_once(quote)
}

/// Whether tuning a setting of this name would give some table two columns of one name.
fn would_collide(setting: &str) -> bool {
    let column = |name: &str| Column { name: name.to_owned(), kind: Kind::Real };
    let outcomes = crate::outcomes("cost", Some(Kind::Text));
    let layout = Layout {
        tuned: vec![column(setting)],
        outcomes: outcomes.iter().map(|outcome| column(&outcome.name)).collect(),
        has_trials: true,
        ..Layout::default()
    };
    layout.collision().is_some()
}
