//! Reads one line of `[tune]`.

use uphill_game::{Kind, Setting, Value};
use uphill_search::{Dimension, Range};

use crate::entry::Entry;
use crate::error::Mistake;

/// A real range's default stride is this many to the range.
const STRIDES: f64 = 100.0;

pub fn dimension(entry: &Entry, setting: &Setting) -> Result<Dimension, Mistake> {
    let kind = setting.domain.kind();
    if !matches!(kind, Kind::Int | Kind::Real) {
        return Err(entry.bad_key("only numbers can be tuned: list its values under [compare]"));
    }
    let table = entry.table().map_err(|_| entry.expected("a range like { min = 0, max = 9 }"))?;
    let [min, max, integer, step, start] =
        table.keys(["min", "max", "integer", "step", "start"])?;
    let (Some(min), Some(max)) = (min, max) else {
        return Err(entry.bad_value("a range needs both `min` and `max`"));
    };
    for end in [&min, &max] {
        setting.admit(&end.value()?).map_err(|why| end.bad_value(why))?;
    }
    if min.real()? > max.real()? {
        return Err(entry.bad_value("the range is empty: `min` is above `max`"));
    }
    if let Some(step) = &step
        && step.real()? <= 0.0
    {
        return Err(step.expected("a number above 0"));
    }
    let integer = match integer {
        Some(integer) if kind == Kind::Int && !integer.flag()? => {
            return Err(integer.bad_value("the game takes only integers here"));
        }
        Some(integer) => integer.flag()?,
        None => kind == Kind::Int,
    };

    let range = if integer {
        let step = step.map_or(Ok(1), |step| step.int())?;
        Range::Int { min: min.int()?, max: max.int()?, step }
    } else {
        let (min, max) = (min.real()? + 0.0, max.real()? + 0.0);
        // A range of one value has nowhere to step to, whatever the stride.
        let default = Some((max - min) / STRIDES).filter(|step| *step > 0.0).unwrap_or(1.0);
        Range::Real { min, max, step: step.map_or(Ok(default), |step| step.real())? }
    };
    let start = start.map(|start| {
        let value =
            if integer { Value::Int(start.int()?) } else { Value::Real(start.real()? + 0.0) };
        let inside = range.contains(&value);
        inside.then_some(value).ok_or_else(|| start.expected("a value from `min` to `max`"))
    });
    Ok(Dimension { name: setting.name.clone(), start: start.transpose()?, range })
}
