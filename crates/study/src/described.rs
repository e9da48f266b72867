//! The settings of a game that a study describes: whatever it names, of the kinds that it gives.

use std::collections::{BTreeMap, BTreeSet};

use uphill_game::{Domain, Kind, Setting, Value};

use crate::{Entry, Mistake, Table, limits};

/// The settings in the order of their names, and the places of those with a `when`.
pub fn settings(
    [set, compare, tune]: [Option<&Entry>; 3],
) -> Result<(Vec<Setting>, Vec<usize>), Mistake> {
    let list = |entry: &Entry| entry.items()?.iter().map(Entry::value).collect::<Result<_, _>>();
    let mut named = BTreeMap::new();
    let mut add = |entry: &Entry, values: Vec<Value>, is_conditional| {
        if named.len() == limits::SETTINGS {
            return Err(limits::too_many_settings(entry));
        } else if entry.name.is_empty() || entry.name.contains('=') {
            return Err(entry.bad_key("a setting needs a name, without `=` in it"));
        }
        // A name that comes twice is refused later, in the order that is used here.
        named.entry(entry.name.to_owned()).or_insert((setting(entry, values)?, is_conditional));
        Ok(())
    };
    for entry in Table::of(set)?.0 {
        add(&entry, vec![entry.value()?], false)?;
    }
    for entry in Table::of(compare)?.0 {
        add(&entry, list(&entry)?, false)?;
    }
    for entry in Table::of(tune)?.0 {
        // A line that is no range gets its message where ranges are read.
        let keys = entry.table().unwrap_or_default().0;
        let key = |name: &str| keys.iter().find(|key| key.name == name);
        let values = match (key("choices"), key("integer").map(Entry::flag).transpose()?) {
            (Some(choices), _) => list(choices)?,
            (None, Some(true)) => vec![Value::Int(0)],
            (None, _) => vec![Value::Real(0.0)],
        };
        add(&entry, values, key("when").is_some())?;
    }
    let conditional = named.values().enumerate().filter(|(_, it)| it.1).map(|(place, _)| place);
    let conditional = conditional.collect();
    Ok((named.into_values().map(|(setting, _)| setting).collect(), conditional))
}

/// It has no default, as only the study knows of it.
fn setting(entry: &Entry, values: Vec<Value>) -> Result<Setting, Mistake> {
    let kinds: BTreeSet<_> = values.iter().map(Value::kind).collect();
    let domain = match kinds.into_iter().collect::<Vec<_>>()[..] {
        [] => return Err(entry.bad_value("the list is empty")),
        [Kind::Bool] => Domain::Bool,
        [Kind::Int] => Domain::Int { min: i64::MIN, max: i64::MAX },
        [Kind::Real] | [Kind::Int, Kind::Real] => Domain::Real { min: f64::MIN, max: f64::MAX },
        [Kind::Text] => {
            let choices: BTreeSet<_> = values.iter().map(Value::to_string).collect();
            Domain::Choice(choices.into_iter().collect())
        }
        _ => {
            return Err(
                entry.bad_value("its values must be all numbers, all text, or true and false")
            );
        }
    };
    Ok(Setting {
        name: entry.name.to_owned(),
        about: String::new(),
        domain,
        default: Value::Absent,
    })
}
