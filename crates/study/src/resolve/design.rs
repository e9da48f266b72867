//! `[set]`, `[compare]` and `[tune]`.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexMap;
use uphill_game::{Schema, Setting, Value};
use uphill_search::{Methods, Space};

use super::{baseline, grid, rules, tune};
use crate::{Arm, Axis, Design, Key, Mistake, Study, limits};

/// A section's lines by their settings' places, which puts them in the game's order.
pub type Lines<'a, T> = BTreeMap<usize, (Key, &'a T)>;

pub fn resolve(study: &Study, schema: &Schema, methods: &Methods) -> Result<Design, Mistake> {
    let mut named = NamedSettings { schema, keys: BTreeMap::new() };
    let mut base = schema.defaults();
    for (place, (key, value)) in named.section("set", &study.set)? {
        base.set(place, admit(&key, &schema.settings[place], value)?);
    }
    let axes = axes(named.section("compare", &study.compare)?, schema)?;
    let lines = named.section("tune", &study.tune)?;
    let (mut dimensions, has_grids) = (Vec::new(), grid::is_default(study, methods));
    for (&place, (key, line)) in &lines {
        dimensions.push(tune::dimension(key, line, &schema.settings[place], has_grids)?);
    }
    let rules = rules::resolve(&lines, &dimensions, &study.forbid, schema)?;
    let mut design = Design {
        base,
        arms: Arm::every(&axes, &schema.settings),
        axes,
        space: Arc::new(Space { dimensions, rules }),
        baseline: None,
        declared: Arc::clone(&schema.settings),
    };
    if !study.forbid.is_empty() {
        rules::apply_forbid(&mut design).map_err(|why| Key::new(["forbid"]).bad_key(why))?;
    }
    if let Some(section) = &study.baseline {
        design.baseline = Some(baseline::resolve(section, &design, schema)?);
    }
    Ok(design)
}

pub fn admit(key: &Key, setting: &Setting, value: &Value) -> Result<Value, Mistake> {
    setting.admit(value).map_err(|why| key.bad_value(why))
}

pub fn too_many_settings(key: &Key) -> Mistake {
    key.bad_key(format_args!("a study may name at most {} settings", limits::SETTINGS))
}

/// The settings that the study names, in any section.
struct NamedSettings<'a> {
    schema: &'a Schema,
    keys: BTreeMap<usize, Key>,
}

impl NamedSettings<'_> {
    fn section<'a, T>(
        &mut self,
        section: &str,
        entries: &'a IndexMap<String, T>,
    ) -> Result<Lines<'a, T>, Mistake> {
        let mut lines = BTreeMap::new();
        for (name, entry) in entries {
            let key = Key::new([section, name]);
            if self.keys.len() == limits::SETTINGS {
                return Err(too_many_settings(&key));
            }
            let place = self.schema.setting_index(name).map_err(|why| key.bad_key(why))?;
            if let Some(first) = self.keys.insert(place, key.clone()) {
                return Err(
                    key.bad_key(format_args!("this setting is named twice, also as {first}"))
                );
            }
            lines.insert(place, (key, entry));
        }
        Ok(lines)
    }
}

fn axes(lines: Lines<Vec<Value>>, schema: &Schema) -> Result<Vec<Axis>, Mistake> {
    let (mut axes, mut arms) = (Vec::new(), 1);
    for (setting, (key, values)) in lines {
        let admit = |key: &Key, value: &Value| admit(key, &schema.settings[setting], value);
        let values = key.set(values, admit, Value::clone)?;
        arms *= values.len() as u64;
        if arms > limits::ARMS {
            let why = format_args!("this makes {arms} arms, and the limit is {}", limits::ARMS);
            return Err(key.bad_key(why));
        }
        axes.push(Axis { setting, values });
    }
    Ok(axes)
}
