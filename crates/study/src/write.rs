//! Spells a [`Study`] as TOML.

use std::fmt::Write;

use indexmap::IndexMap;
use toml::{Table, Value as Toml};
use uphill_game::{Direction, Value};

use crate::{InstanceSource, SearchSection, Study, Tune, ValidateSection, limits};

/// The text of a study file: the plain keys, then each table with one line for each of its keys.
pub fn text(document: &Table) -> String {
    let mut text = String::new();
    for (name, value) in document {
        let Toml::Table(table) = value else {
            let _ = writeln!(text, "{} = {value}", key(name));
            continue;
        };
        let _ = writeln!(text, "\n[{}]", key(name));
        for (name, value) in table {
            let _ = writeln!(text, "{} = {value}", key(name));
        }
    }
    text
}

/// A name as a TOML key, in quotes if it needs them.
pub fn key(name: &str) -> String {
    toml_writer::ToTomlKey::to_toml_key(&toml_writer::TomlKeyBuilder::new(name).as_default())
}

/// A value as TOML.
pub fn value(value: &Value) -> Toml {
    match value {
        Value::Bool(flag) => Toml::Boolean(*flag),
        Value::Int(int) => Toml::Integer(*int),
        Value::Real(real) => Toml::Float(*real),
        Value::Text(_) | Value::Absent => Toml::String(value.to_string()),
    }
}

pub fn table(study: &Study) -> Table {
    let mut top = Keys::default();
    top.put("game", Some(&*study.game));
    top.count("seed", study.seed);
    match &study.objective {
        Some((Direction::Maximize, outcome)) => top.put("maximize", Some(&**outcome)),
        Some((Direction::Minimize, outcome)) => top.put("minimize", Some(&**outcome)),
        None => {}
    }
    top.texts("forbid", &study.forbid);

    let mut own = Keys(study.game_options.get(&study.game).cloned().unwrap_or_default());
    own.put("instances", study.instances.as_ref().map(instance_source));
    own.put("holdout_instances", study.holdout_instances.as_ref().map(instance_source));
    for (name, options) in &study.game_options {
        top.put(name, Some(options.clone()));
    }
    top.section(&study.game, own.0);

    top.section("set", map(&study.set, value));
    top.section("compare", map(&study.compare, |it| list(it)));
    top.section("tune", map(&study.tune, tune));
    top.put("baseline", study.baseline.as_ref().map(|it| map(it, value)));
    top.section("search", search(&study.search));
    top.section("validate", validate(&study.validate));
    top.section("files", map(&study.files, |names| names.clone().into()));
    top.put("hashes", study.hashes.as_ref().map(|it| map(it, |hash| hash.as_str().into())));
    top.0
}

fn tune(tune: &Tune) -> Toml {
    let mut keys = Keys::default();
    keys.put("min", tune.min.as_ref().map(value));
    keys.put("max", tune.max.as_ref().map(value));
    keys.put("integer", tune.integer);
    keys.put("log", tune.log);
    keys.put("step", tune.step.as_ref().map(value));
    keys.put("grid", tune.grid);
    keys.put("choices", tune.choices.as_deref().map(list));
    keys.put("start", tune.start.as_ref().map(value));
    keys.count("digits", tune.digits);
    keys.put("when", tune.when.as_deref());
    Toml::Table(keys.0)
}

fn search(search: &SearchSection) -> Table {
    let mut keys = Keys::default();
    keys.put("methods", search.methods.clone());
    keys.put("table", search.table.as_deref());
    keys.count("starts", search.starts);
    keys.put("sampling", search.sampling.map(|it| it.name()));
    keys.count("games", search.games);
    keys.count("parallel", search.parallel);
    keys.count("budget", search.budget);
    keys.put("time", search.time.as_deref());
    keys.texts("from", &search.from);
    keys.put("try_baseline", search.try_baseline);
    keys.0.extend(map(&search.options, value));
    keys.0
}

fn validate(validate: &ValidateSection) -> Table {
    let mut keys = Keys::default();
    keys.count("holdout_games", validate.holdout_games);
    keys.count("final_games", validate.final_games);
    keys.texts("outcomes", &validate.outcomes);
    keys.put("generalize", validate.generalize);
    keys.put("holdout_share", validate.holdout_share);
    keys.section("files", map(&validate.files, |path| path.as_str().into()));
    keys.0
}

fn instance_source(source: &InstanceSource) -> Toml {
    match source {
        InstanceSource::List(values) => lines(values).map_or_else(|| list(values), Toml::String),
        InstanceSource::Path(path) => path.as_str().into(),
    }
}

/// A long list of texts as one text with a line for each, which is far quicker to read and to copy.
fn lines(values: &[Value]) -> Option<String> {
    if values.len() <= limits::LONG_LIST {
        return None;
    }
    let mut lines = String::new();
    for value in values {
        let text = value.as_text().filter(|it| !it.is_empty() && !it.contains(['\n', '\r']))?;
        lines.extend([text, "\n"]);
    }
    Some(lines)
}

fn list(values: &[Value]) -> Toml {
    Toml::Array(values.iter().map(value).collect())
}

fn map<T>(entries: &IndexMap<String, T>, spell: impl Fn(&T) -> Toml) -> Table {
    entries.iter().map(|(name, entry)| (name.clone(), spell(entry))).collect()
}

/// A table that leaves out what is not given.
#[derive(Default)]
struct Keys(Table);

impl Keys {
    fn put(&mut self, name: &str, value: Option<impl Into<Toml>>) {
        if let Some(value) = value {
            self.0.insert(name.to_owned(), value.into());
        }
    }

    fn count(&mut self, name: &str, count: Option<u64>) {
        self.put(name, count.map(|count| count as i64));
    }

    fn texts(&mut self, name: &str, texts: &[String]) {
        if !texts.is_empty() {
            self.put(name, Some(texts.to_vec()));
        }
    }

    fn section(&mut self, name: &str, table: Table) {
        if !table.is_empty() {
            self.put(name, Some(table));
        }
    }
}
