//! Reads `[baseline]`: the settings that the user has today.

use uphill_game::Value;
use uphill_search::{Condition, Point};

use crate::Plan;
use crate::entry::Entry;
use crate::error::Mistake;

/// A value for each tuned setting, in or out of its range. One left out has the game's default,
/// and where there is none it must not apply.
pub fn read(section: &Entry, plan: &Plan) -> Result<Point, Mistake> {
    if plan.tuned.is_empty() {
        return Err(section.bad_key("there is no [tune] to compare it with"));
    }
    let (schema, mut settings) = (plan.game.schema(), plan.base.clone());
    let entries = section.table()?.0;
    for entry in &entries {
        let index = schema.setting_index(entry.name).map_err(|why| entry.bad_key(why))?;
        let value =
            schema.settings[index].admit(&entry.value()?).map_err(|e| entry.bad_value(e))?;
        let is_compared = plan.axes.iter().any(|axis| axis.setting == index);
        if !plan.tuned.contains(&index) && (is_compared || value != plan.base[index]) {
            return Err(entry.bad_key("the baseline can differ from an arm only in tuned settings"));
        }
        settings.set(index, value);
    }

    let values = plan.space.dimensions.iter().zip(&plan.tuned).map(|(dimension, &index)| {
        let entry = entries.iter().find(|entry| entry.name == dimension.name).unwrap_or(section);
        let (name, value) = (&dimension.name, &settings[index]);
        let misfit = || entry.bad_key(format_args!("`{name}` is tuned as an integer, not {value}"));
        let absent = Some(Value::Absent).filter(|absent| absent == value);
        dimension.range.convert(value).or(absent).ok_or_else(misfit)
    });
    let point: Point = values.collect::<Result<_, _>>()?;
    for arm in 0..plan.arms.len() {
        let or_any = |(given, any): (&Value, &Value)| {
            if *given == Value::Absent { any } else { given }.clone()
        };
        let whole: Vec<_> = point.iter().zip(&*plan.space.middle()).map(or_any).collect();
        let forbidden =
            |rule: &Condition| section.bad_key(format_args!("`forbid` rules it out: {rule}"));
        let played = plan.space_of(arm).rules.apply(&whole).map_err(forbidden)?;
        let is_missing =
            |place: &usize| point[*place] == Value::Absent && played[*place] != Value::Absent;
        if let Some(place) = (0..point.len()).find(is_missing) {
            let name = &plan.space.dimensions[place].name;
            return Err(section.bad_key(format_args!("it needs a value for `{name}`")));
        }
        plan.game.check(&plan.settings(arm, &point)).map_err(|why| section.bad_key(why))?;
    }
    Ok(point)
}
