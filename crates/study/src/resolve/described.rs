//! The settings of a game that a study describes: whatever it names, of the kinds that it gives.

use std::collections::{BTreeMap, BTreeSet};
use std::slice;

use uphill_game::{Domain, Kind, Setting, Value};

use super::design::too_many_settings;
use crate::{Key, Mistake, Study, limits};

/// The settings in the order of their names, and the places of those with a `when`.
pub fn settings(study: &Study) -> Result<(Vec<Setting>, Vec<usize>), Mistake> {
    let mut named = BTreeMap::new();
    let mut add = |section: &str, name: &str, values: &[Value]| {
        let key = Key::new([section, name]);
        if named.len() == limits::SETTINGS {
            return Err(too_many_settings(&key));
        } else if name.is_empty() || name.contains('=') {
            return Err(key.bad_key("a setting needs a name, without `=` in it"));
        }
        let list = if section == "tune" { key.join("choices") } else { key };
        // It has no default, as only the study knows of it. A name that comes twice is refused later.
        let setting = Setting::new(name, "", domain(&list, values)?, Value::Absent);
        named.entry(name.to_owned()).or_insert(setting);
        Ok(())
    };
    for (name, value) in &study.set {
        add("set", name, slice::from_ref(value))?;
    }
    for (name, values) in &study.compare {
        add("compare", name, values)?;
    }
    for (name, tune) in &study.tune {
        match (&tune.choices, tune.integer) {
            (Some(choices), _) => add("tune", name, choices)?,
            (None, Some(true)) => add("tune", name, &[Value::Int(0)])?,
            (None, _) => add("tune", name, &[Value::Real(0.0)])?,
        }
    }
    let settings: Vec<Setting> = named.into_values().collect();
    let has_when = |place: &usize| {
        study.tune.get(&settings[*place].name).is_some_and(|tune| tune.when.is_some())
    };
    let conditional = (0..settings.len()).filter(has_when).collect();
    Ok((settings, conditional))
}

fn domain(key: &Key, values: &[Value]) -> Result<Domain, Mistake> {
    let kinds: BTreeSet<_> = values.iter().map(Value::kind).collect();
    match Vec::from_iter(kinds)[..] {
        [] => Err(key.bad_value("the list is empty")),
        [Kind::Bool] => Ok(Domain::Bool),
        [Kind::Int] => Ok(Domain::Int { min: i64::MIN, max: i64::MAX }),
        [Kind::Real] | [Kind::Int, Kind::Real] => Ok(Domain::Real { min: f64::MIN, max: f64::MAX }),
        [Kind::Text] => {
            let choices: BTreeSet<_> = values.iter().map(Value::to_string).collect();
            Ok(Domain::Choice(choices.into_iter().collect()))
        }
        _ => mixed(key, values),
    }
}

fn mixed(key: &Key, values: &[Value]) -> Result<Domain, Mistake> {
    let mut all = BTreeSet::new();
    for (index, value) in values.iter().enumerate() {
        match value {
            // A table and a command line hold only text, which must lead back to one value.
            Value::Text(text) if Value::from_spelling(text) != *value => {
                return Err(key.item(index).bad_value(format_args!(
                    "beside values that are not text, {text:?} could not be told from {text}: \
                     write it without quotes, or put them all in quotes"
                )));
            }
            Value::Real(real) => all.insert(Value::Real(real + 0.0)),
            _ => all.insert(value.clone()),
        };
    }
    // With 1 there, 1.0 stands for it, and is then found to be listed twice.
    let is_twin = |it: &&Value| {
        it.kind() == Kind::Real && it.as_int().is_some_and(|int| all.contains(&int.into()))
    };
    Ok(Domain::Mixed(all.iter().filter(|it| !is_twin(it)).cloned().collect()))
}
