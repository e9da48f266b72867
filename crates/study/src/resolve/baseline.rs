//! `[baseline]`: the settings that the user has today.

use indexmap::IndexMap;
use uphill_game::{Schema, Value};
use uphill_search::Point;

use super::design::admit;
use crate::{Design, Key, Mistake};

/// A value for each tuned setting, in or out of its range. One left out has the game's default,
/// and where there is none it must not apply.
pub fn resolve(
    given: &IndexMap<String, Value>,
    design: &Design,
    schema: &Schema,
) -> Result<Point, Mistake> {
    let section = Key::new(["baseline"]);
    if design.tuned().is_empty() {
        return Err(section.bad_key("there is no [tune] to compare it with"));
    }
    let mut settings = design.base.clone();
    for (name, value) in given {
        let key = section.join(name);
        let place = schema.setting_index(name).map_err(|why| key.bad_key(why))?;
        let value = admit(&key, &schema.settings[place], value)?;
        let is_compared = design.axes.iter().any(|axis| axis.setting == place);
        if !design.tuned().contains(&place) && (is_compared || value != design.base[place]) {
            return Err(key.bad_key("the baseline can differ from an arm only in tuned settings"));
        }
        settings.set(place, value);
    }

    let mut point = Vec::new();
    for (dimension, &place) in design.space.dimensions.iter().zip(design.tuned()) {
        let (name, value) = (&dimension.name, &settings[place]);
        match dimension.range.convert(value) {
            Some(value) => point.push(value),
            None if *value == Value::Absent => point.push(Value::Absent),
            None => {
                let why = format_args!("`{name}` is tuned as an integer, not {value}");
                return Err(section.join(name).bad_key(why));
            }
        }
    }

    let mut whole = design.space.middle().to_vec();
    for (any, given) in whole.iter_mut().zip(&point).filter(|(_, it)| **it != Value::Absent) {
        *any = given.clone();
    }
    for arm in 0..design.arms.len() {
        let played = match design.space_of(arm).rules.apply(&whole) {
            Ok(played) => played,
            Err(rule) => return Err(section.bad_key(format_args!("`forbid` rules it out: {rule}"))),
        };
        let is_missing = |at: &usize| point[*at] == Value::Absent && played[*at] != Value::Absent;
        if let Some(at) = (0..point.len()).find(is_missing) {
            let name = &design.space.dimensions[at].name;
            return Err(section.bad_key(format_args!("it needs a value for `{name}`")));
        }
    }
    Ok(point.into())
}
