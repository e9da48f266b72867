//! A plan's one spelling, with every default filled in, and how two plans differ.

use std::fmt::{self, Write};

use toml::Value as Toml;
use uphill_game::{Direction, Value};
use uphill_search::{Dimension, Range, Rules, Step};

use crate::{Plan, Weight};

/// Counts that a study may raise and still keep its finished work.
const GROWING_COUNTS: [&str; 4] =
    ["search.starts", "search.budget", "search.generations", "validate.final_games"];

/// One key that differs between two studies.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    key: String,
    was: Option<Toml>,
    now: Option<Toml>,
    pub weight: Weight,
}

impl Change {
    /// Whether the change only adds to the study.
    fn is_growth(&self, plan: &Plan) -> bool {
        match (&self.was, &self.now) {
            (Some(Toml::Integer(was)), Some(Toml::Integer(now))) => {
                // A program's games are all kept, so its searches can be driven again.
                let is_redone = self.key == "validate.holdout_games" && plan.terms().is_some();
                now > was && (is_redone || GROWING_COUNTS.contains(&&*self.key))
            }
            (Some(Toml::Array(was)), Some(Toml::Array(now))) => {
                (self.key == "search.methods" || self.key.starts_with("compare."))
                    && was.iter().all(|item| now.contains(item))
            }
            // A new arm may bring files. Any other new file also changes a list or a value.
            (None, Some(_)) if plan.terms().is_none() => {
                self.key.starts_with("files.") || self.key.starts_with("hashes.")
            }
            _ => false,
        }
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = self.key.strip_prefix("hashes.") {
            return match (&self.was, &self.now) {
                (None, _) => write!(f, "{file} is new"),
                (_, None) => write!(f, "{file} is gone"),
                _ => write!(f, "{file} has changed"),
            };
        }
        let show =
            |value: &Option<Toml>| value.as_ref().map_or("not given".into(), Toml::to_string);
        write!(f, "{} was {}, and is now {}", self.key, show(&self.was), show(&self.now))?;
        if self.key == "search.table" && self.was.is_some() && self.now.is_some() {
            write!(f, ": the table's contents have changed")?;
        }
        Ok(())
    }
}

/// A table's name, which is empty at the top of the file, and its keys.
type Section<'a> = (&'a str, Vec<(String, Toml)>);

impl Plan {
    /// The study file of this plan. Files that mean the same give the same text.
    pub fn to_toml(&self) -> String {
        let mut text = String::new();
        for (name, entries) in self.sections() {
            if !name.is_empty() && !entries.is_empty() {
                let _ = writeln!(text, "\n[{name}]");
            }
            for (key, value) in entries {
                let _ = writeln!(text, "{} = {value}", toml_key(&key));
            }
        }
        text
    }

    pub fn changes_from(&self, earlier: &Self) -> Vec<Change> {
        let (was, now) = (earlier.dotted_keys(), self.dotted_keys());
        let keys = was.keys().chain(now.keys().filter(|key| !was.contains_key(*key)));
        let change = |key: &String| {
            let (was, now) = (was.get(key).cloned(), now.get(key).cloned());
            let mut change = Change { key: key.clone(), was, now, weight: Weight::Study };
            let own = key.strip_prefix(&format!("{}.", self.game.schema().name));
            let mut own_keys = self.game_table.iter().chain(&earlier.game_table);
            change.weight = match own_keys.find(|(name, ..)| Some(*name) == own) {
                Some((.., weight)) => *weight,
                None if key == "validate.outcomes" || change.is_growth(self) => Weight::Free,
                None if key.starts_with("hashes.") => Weight::Simulator,
                None => Weight::Study,
            };
            change
        };
        keys.map(change).filter(|change| change.was != change.now).collect()
    }

    fn dotted_keys(&self) -> toml::Table {
        let dotted = self.sections().into_iter().flat_map(|(name, entries)| {
            let dot = if name.is_empty() { "" } else { "." };
            entries.into_iter().map(move |(key, value)| (format!("{name}{dot}{key}"), value))
        });
        dotted.collect()
    }

    fn sections(&self) -> [Section<'_>; 10] {
        let (schema, searches) = (self.game.schema(), &self.searches);
        let name = |setting: usize| schema.settings[setting].name.clone();
        let count = |key: &str, count: u64| (key.to_owned(), Toml::Integer(count as i64));

        let direction = match self.objective.direction {
            Direction::Maximize => "maximize",
            Direction::Minimize => "minimize",
        };
        let mut top = vec![
            ("game".into(), schema.name.as_str().into()),
            count("seed", self.seeds.study),
            (direction.into(), schema.outcomes[self.objective.outcome].name.as_str().into()),
        ];
        let rules = &self.space.rules;
        top.extend(texts("forbid", &rules.forbid));
        let own = self.game_table.iter().map(|(key, value, _)| ((*key).to_owned(), value.clone()));
        let hashes =
            self.files.stamps.iter().map(|(name, it)| (name.clone(), it.to_string().into()));
        let varies = |index: &usize| {
            self.tuned.contains(index) || self.axes.iter().any(|axis| axis.setting == *index)
        };
        let fixed = (0..self.base.len()).filter(|index| !varies(index));
        let set = fixed.map(|index| (name(index), to_toml(&self.base[index])));
        let compare = self.axes.iter().map(|axis| {
            (name(axis.setting), Toml::Array(axis.values.iter().map(to_toml).collect()))
        });
        let tune = self.space.dimensions.iter().enumerate();
        let tune = tune.map(|(place, it)| (it.name.clone(), range(it, place, rules)));
        let baseline = self.tuned.iter().zip(self.baseline.as_deref().unwrap_or_default());
        let baseline = baseline.filter(|(_, value)| **value != Value::Absent);
        let baseline = baseline.map(|(&index, value)| (name(index), to_toml(value)));

        let (mut search, mut validate) = (Vec::new(), Vec::new());
        if !searches.methods.is_empty() {
            let methods = searches.methods.iter().map(|method| method.name.into());
            search.push(("methods".into(), Toml::Array(methods.collect())));
            search.extend(searches.table.as_ref().map(|it| ("table".into(), (*it.path).into())));
            search.push(count("starts", searches.starts));
            search.push(("sampling".into(), searches.sampling.name().into()));
            search.push(count("games", searches.games));
            search.extend(searches.parallel.map(|parallel| count("parallel", parallel)));
            match searches.breeding {
                Some(breeding) => search.extend(breeding.keys()),
                None => search.extend(searches.budget.map(|budget| count("budget", budget))),
            }
            validate.push(count("holdout_games", searches.holdout_games));
        }
        validate.push(count("final_games", self.final_games));
        validate.extend(texts("outcomes", &self.compared));
        let finals = self.stock.finals.iter().map(|(&it, path)| (name(it), path.as_str().into()));
        validate
            .extend((finals.len() > 0).then(|| ("files".into(), Toml::Table(finals.collect()))));
        let lists = self.stock.lists.iter();
        [
            ("", top),
            (&schema.name, own.collect()),
            ("set", set.collect()),
            ("compare", compare.collect()),
            ("tune", tune.collect()),
            ("baseline", baseline.collect()),
            ("search", search),
            ("validate", validate),
            ("files", lists.filter_map(|(path, names)| texts(path, names)).collect()),
            ("hashes", hashes.collect()),
        ]
    }
}

fn texts(key: &str, items: &[impl ToString]) -> Option<(String, Toml)> {
    let list = items.iter().map(|item| Toml::String(item.to_string()));
    (!items.is_empty()).then(|| (key.to_owned(), Toml::Array(list.collect())))
}

fn range(dimension: &Dimension, place: usize, rules: &Rules) -> Toml {
    fn stride<T: Into<Value>>(step: Step<T>) -> Value {
        match step {
            Step::Fixed(length) => length.into(),
            Step::Percent(percent) => format!("{percent}%").as_str().into(),
        }
    }
    let numbers = |integer: bool, log: bool, step| {
        let [min, max] = dimension.range.ends();
        let keys = [("min", min), ("max", max), ("integer", integer.into()), ("log", log.into())];
        keys.into_iter().chain([("step", step)]).map(|(key, it)| (key, to_toml(&it))).collect()
    };
    let mut keys = match dimension.range {
        Range::Int { log, step, .. } => numbers(true, log, stride(step)),
        Range::Real { log, step, .. } => numbers(false, log, stride(step)),
        Range::Network(_) => Vec::new(),
        Range::Choices(ref all) => {
            vec![("choices", Toml::Array(all.iter().map(to_toml).collect()))]
        }
    };
    keys.extend(dimension.start.as_ref().map(|start| ("start", to_toml(start))));
    let digits = rules.digits.iter().find(|(at, _)| *at == place);
    keys.extend(digits.map(|(_, digits)| ("digits", Toml::Integer(*digits as i64))));
    let when = rules.when.iter().find(|(at, _)| *at == place);
    keys.extend(when.map(|(_, condition)| ("when", condition.to_string().into())));
    Toml::Table(keys.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
}

pub fn toml_key(key: &str) -> String {
    toml_writer::ToTomlKey::to_toml_key(&toml_writer::TomlKeyBuilder::new(key).as_default())
}

pub fn to_toml(value: &Value) -> Toml {
    match value {
        Value::Bool(flag) => Toml::Boolean(*flag),
        Value::Int(int) => Toml::Integer(*int),
        Value::Real(real) => Toml::Float(*real),
        Value::Text(_) | Value::Absent => Toml::String(value.to_string()),
    }
}
