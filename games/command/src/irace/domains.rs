//! The values that irace's parameters take, as lines of `[tune]`.

use std::collections::BTreeSet;

use toml::Value as Toml;
use uphill_game::{Domain, Setting, Value};
use uphill_search::{Formula, Step, round_to};
use uphill_study::to_toml;

use super::fields::{Fields, Kind};

pub const MOST_DIGITS: u64 = 15;

/// A double holds every whole number up to this.
const LARGEST_INTEGER: f64 = (1u64 << 53) as f64;

type Result<T> = std::result::Result<T, String>;

/// A range whose ends may depend on other parameters.
pub struct Range {
    pub integer: bool,
    log: bool,
    pub ends: [Formula; 2],
}

/// What a condition needs to know of a parameter's values.
pub fn domain(fields: &Fields) -> Domain {
    let kind = match fields.kind {
        Kind::Range { integer: true, .. } => uphill_game::Kind::Int,
        Kind::Range { .. } => uphill_game::Kind::Real,
        Kind::Choices => typed(&fields.values)[0].kind(),
    };
    match kind {
        uphill_game::Kind::Int => Domain::Int { min: i64::MIN, max: i64::MAX },
        uphill_game::Kind::Real => Domain::Real { min: f64::MIN, max: f64::MAX },
        _ => Domain::Choice(fields.values.iter().map(|text| (*text).to_owned()).collect()),
    }
}

pub fn choices(texts: &[&str]) -> Result<toml::Table> {
    let mut seen = BTreeSet::new();
    if let Some(twin) = texts.iter().find(|text| !seen.insert(**text)) {
        return Err(format!("`{twin}` is listed twice"));
    }
    let choices = Toml::Array(typed(texts).iter().map(to_toml).collect());
    Ok([("choices".to_owned(), choices)].into_iter().collect())
}

/// Choices become numbers only if the runner would still be given the same text.
fn typed(texts: &[&str]) -> Vec<Value> {
    let all = |read: fn(&str) -> Option<Value>| -> Option<Vec<Value>> {
        texts.iter().map(|text| read(text).filter(|value| value.to_string() == *text)).collect()
    };
    let real = |text: &str| {
        text.parse().ok().filter(|real: &f64| real.is_finite()).map(|real| Value::Real(real + 0.0))
    };
    all(|text| text.parse().ok().map(Value::Int))
        .or_else(|| all(real))
        .unwrap_or_else(|| texts.iter().map(|&text| text.into()).collect())
}

impl Range {
    pub fn read(fields: &Fields, all: &[Fields], settings: &[Setting]) -> Result<Option<Self>> {
        let Kind::Range { integer, log } = fields.kind else { return Ok(None) };
        let end = |text: &str| {
            let end =
                Formula::parse(text, settings).map_err(|why| format!("in `{text}`: {why}"))?;
            match end.settings().into_iter().find(|&place| all[place].kind == Kind::Choices) {
                Some(place) => Err(format!(
                    "a range cannot depend on `{}`, which has choices",
                    all[place].name
                )),
                None => Ok(end),
            }
        };
        Ok(Some(Self { integer, log, ends: [end(fields.values[0])?, end(fields.values[1])?] }))
    }

    /// The places of the parameters that its ends depend on.
    pub fn needs(&self) -> BTreeSet<usize> {
        self.ends.iter().flat_map(Formula::settings).collect()
    }

    /// The furthest that it reaches, given that of each parameter that it needs.
    pub fn widest(&self, others: &[Option<[f64; 2]>]) -> Result<[f64; 2]> {
        let mut widest = [0.0; 2];
        for (side, end) in self.ends.iter().enumerate() {
            let bounds = end.bounds(&|place| others[place]);
            let bound =
                bounds.ok_or_else(|| format!("`{end}` has no limit, or may be no number"))?[side];
            widest[side] = match (self.integer, end.settings().is_empty()) {
                (false, _) => bound,
                (true, false) => bound.trunc(),
                (true, true) => [bound.ceil(), bound.floor()][side],
            };
        }
        let [min, max] = widest;
        if min > max || self.log && min <= 0.0 {
            return Err("a range goes from low to high, and on a log scale lies above 0".into());
        } else if self.integer && max.max(-min) > LARGEST_INTEGER {
            return Err("this range is too wide for whole numbers".into());
        }
        Ok(widest)
    }

    /// Conditions that hold when the parameter `name` is past an end that depends on others.
    pub fn limits(&self, name: &str, settings: &[Setting]) -> Vec<String> {
        let dependent = self.ends.iter().zip(["<", ">"]).filter(|it| !it.0.settings().is_empty());
        let limit = |(end, sign): (&Formula, _)| {
            let end = end.to_string();
            let is_whole = |it: &Setting| it.name == end && matches!(it.domain, Domain::Int { .. });
            if self.integer && !settings.iter().any(is_whole) {
                format!("`{name}` {sign} trunc({end})")
            } else {
                format!("`{name}` {sign} {end}")
            }
        };
        dependent.map(limit).collect()
    }

    /// The fewest decimal places, from `digits` up, that spell its constant ends and that a study
    /// takes for its range.
    pub fn digits(&self, widest: [f64; 2], digits: u64) -> Option<u64> {
        let constant = self.ends.iter().zip(widest).filter(|it| it.0.settings().is_empty());
        let is_enough = |digits: &u64| {
            constant
                .clone()
                .all(|(_, end)| (round_to(end, *digits as usize) - end).abs() <= end.abs() * 1e-9)
        };
        let [min, max] = widest;
        let range = uphill_search::Range::Real { min, max, log: self.log, step: Step::Fixed(1.0) };
        (digits.max(range.fewest_digits() as u64)..=MOST_DIGITS).find(is_enough)
    }

    pub fn table(&self, widest: [f64; 2], digits: Option<u64>) -> toml::Table {
        let end =
            |end: f64| if self.integer { Toml::Integer(end as i64) } else { Toml::Float(end) };
        let mut table = toml::Table::new();
        table.insert("min".into(), end(widest[0]));
        table.insert("max".into(), end(widest[1]));
        if self.integer {
            table.insert("integer".into(), true.into());
        } else if let Some(digits) = digits {
            table.insert("digits".into(), Toml::Integer(digits as i64));
        }
        if self.log {
            table.insert("log".into(), true.into());
        }
        table
    }
}
