//! irace's `parameters.txt`, and the forbidden configurations that go with it.

use std::collections::BTreeSet;
use std::path::Path;

use uphill_game::{Setting, Value};
use uphill_search::Condition;

use super::domains::{self, MOST_DIGITS, Range};
use super::fields::Fields;
use super::{Error, Line, Result};

/// A study takes no more of either.
const MOST_PARAMETERS: usize = 1000;
const MOST_RULES: usize = 1000;

#[derive(Default)]
pub struct Parameter {
    pub name: String,
    pub switch: String,
    /// Its line of `[tune]`, without `when`.
    pub range: toml::Table,
    pub when: Option<Condition>,
    /// The decimal places of a real one.
    pub digits: Option<u64>,
    /// Its value, if it has only one.
    pub fixed: Option<String>,
}

#[derive(Default)]
pub struct Parameters {
    pub all: Vec<Parameter>,
    pub forbidden: Vec<Condition>,
    /// The same parameters, as conditions see them.
    pub settings: Vec<Setting>,
    /// Their places, each after those that it depends on.
    pub order: Vec<usize>,
    pub notes: Vec<String>,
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
                    digits = value.ok_or_else(|| line.error("expected `digits = N`"))?;
                }
                _ => lines.push(line),
            }
        }
        if !(1..=MOST_PARAMETERS).contains(&lines.len()) {
            let file = file.display();
            return Err(Error(format!("{file}: expected from 1 to {MOST_PARAMETERS} parameters")));
        }

        let (mut parameters, mut fields) = (Self::default(), Vec::new());
        for line in &lines {
            let own = Fields::read(&line.text).map_err(|why| line.error(why))?;
            parameters.add(&own).map_err(|why| line.error(why))?;
            fields.push(own);
        }
        parameters.resolve(&lines, &fields, digits.min(MOST_DIGITS))?;
        parameters.forbid(&forbidden)?;
        Ok(parameters)
    }

    fn add(&mut self, own: &Fields) -> std::result::Result<(), String> {
        if self.settings.iter().any(|other| other.name == own.name) {
            return Err(format!("`{}` is named twice", own.name));
        }
        self.settings.push(Setting::new(own.name, "", domains::domain(own), Value::Absent));
        let (name, switch) = (own.name.to_owned(), own.switch.to_owned());
        let first = own.values[0];
        let fixed = own.values.iter().all(|it| *it == first).then(|| first.to_owned());
        self.all.push(Parameter { name, switch, fixed, ..Parameter::default() });
        Ok(())
    }

    /// Gives each its range and its condition, after those that it depends on.
    fn resolve(&mut self, lines: &[Line], fields: &[Fields], digits: u64) -> Result<()> {
        let mut waiting = Vec::new();
        for (place, (line, own)) in lines.iter().zip(fields).enumerate() {
            let range = Range::read(own, fields, &self.settings).map_err(|why| line.error(why))?;
            let mut needs = range.as_ref().map(Range::needs).unwrap_or_default();
            if let Some(text) = own.condition {
                let when = self.condition(text, line)?;
                needs.extend(when.settings());
            }
            waiting.push((place, range, needs));
        }
        let (mut widest, mut done) = (vec![None; lines.len()], BTreeSet::new());
        while let Some((first, ..)) = waiting.first() {
            let ready = waiting.iter().position(|(.., needs)| needs.is_subset(&done));
            let circle = || {
                lines[*first]
                    .error("this depends on parameters that depend on each other in a circle")
            };
            let (place, range, _) = waiting.remove(ready.ok_or_else(circle)?);
            let (line, own) = (&lines[place], &fields[place]);
            let mut conditions = Vec::from_iter(own.condition.map(|text| format!("({text})")));
            if let Some(range) = range {
                let ends = range.widest(&widest).map_err(|why| line.error(why))?;
                widest[place] = Some(ends);
                self.set_range(place, &range, ends, digits, line)?;
                // In irace a range that lacks an end makes its parameter inactive too.
                let optional = range.needs().into_iter().filter(|&it| self.all[it].when.is_some());
                conditions.extend(optional.map(|it| format!("not is.na(`{}`)", fields[it].name)));
            } else {
                self.all[place].range =
                    domains::choices(&own.values).map_err(|why| line.error(why))?;
            }
            if !conditions.is_empty() {
                self.all[place].when = Some(self.condition(&conditions.join(" and "), line)?);
            }
            done.insert(place);
            self.order.push(place);
        }
        Ok(())
    }

    fn set_range(
        &mut self,
        place: usize,
        range: &Range,
        ends: [f64; 2],
        digits: u64,
        line: &Line,
    ) -> Result<()> {
        let (name, parameter) = (&self.settings[place].name, &mut self.all[place]);
        if !range.integer {
            parameter.digits = range.digits(ends, digits);
            if parameter.digits != Some(digits) {
                let why =
                    format!("the ends of `{name}` need more than {digits} digits, so it has more");
                self.notes.push(format!("{}: {why}", line.place));
            }
        }
        parameter.range = range.table(ends, parameter.digits);
        let limits = range.limits(name, &self.settings);
        limits.iter().try_for_each(|limit| self.add_rule(limit, line))
    }

    fn condition(&mut self, text: &str, line: &Line) -> Result<Condition> {
        let (condition, slips) =
            Condition::parse_leniently(text, &self.settings).map_err(|why| line.error(why))?;
        if let Some(slip) = slips.first() {
            let note = format!("{}: a test here always comes out the same: {slip}", line.place);
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
        Ok(condition)
    }

    pub fn forbid(&mut self, lines: &[Line]) -> Result<()> {
        lines.iter().try_for_each(|line| self.add_rule(&line.text, line))
    }

    fn add_rule(&mut self, text: &str, line: &Line) -> Result<()> {
        let rule = self.condition(text, line)?;
        if !self.forbidden.contains(&rule) {
            self.forbidden.push(rule);
        }
        if self.forbidden.len() > MOST_RULES {
            return Err(line.error(format_args!("there may be at most {MOST_RULES} rules")));
        }
        Ok(())
    }
}
