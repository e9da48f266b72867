//! One line of `[tune]`.

use uphill_game::{Domain, Kind, Setting, Value};
use uphill_neural::Shape;
use uphill_search::{Dimension, Range, Step};

use super::{design, grid};
use crate::{Key, Mistake, Tune};

/// A real or a log range's default stride is about this many to the range.
const STRIDES: f64 = 100.0;

/// More choices than this are too many to list in a message.
const MOST_LISTED: usize = 16;

/// `has_grids` says whether a number as `step` makes a grid, where the line does not.
pub fn dimension(
    key: &Key,
    tune: &Tune,
    setting: &Setting,
    has_grids: bool,
) -> Result<Dimension, Mistake> {
    let range = match (&tune.choices, &setting.domain) {
        (Some(choices), _) => {
            if let Some(name) = key_of_a_range(tune) {
                return Err(key.join(name).bad_key("this does not go with `choices`"));
            }
            let choice = |key: &Key, value: &Value| design::admit(key, setting, value);
            Range::Choices(key.join("choices").set(choices, choice, Value::clone)?)
        }
        (None, &Domain::Network { inputs, outputs }) => {
            if *tune != Tune::default() {
                return Err(key.bad_value("a network to evolve takes no keys: write {}"));
            }
            Range::Network(Shape { inputs, outputs })
        }
        (None, _) => {
            let range = numbers(key, tune, setting)?;
            let has_spacing = tune.step.as_ref().is_some_and(|step| step.as_real().is_some());
            match (tune.grid.unwrap_or(has_grids && has_spacing), has_spacing) {
                (false, _) => range,
                (true, true) => grid::of(key, range)?,
                (true, false) => {
                    return Err(key.join("grid").bad_key("this needs a number as `step`"));
                }
            }
        }
    };
    let start = tune.start.as_ref().map(|start| admit(&range, start)).transpose();
    let start = start.map_err(|why| key.join("start").bad_value(why))?;
    Ok(Dimension { name: setting.name.clone(), start, range })
}

fn key_of_a_range(tune: &Tune) -> Option<&'static str> {
    let given = [
        ("min", tune.min.is_some()),
        ("max", tune.max.is_some()),
        ("integer", tune.integer.is_some()),
        ("log", tune.log.is_some()),
        ("step", tune.step.is_some()),
        ("grid", tune.grid.is_some()),
    ];
    given.into_iter().find(|(_, is_given)| *is_given).map(|(name, _)| name)
}

/// `value` as one of the range's, or what it must be.
pub fn admit(range: &Range, value: &Value) -> Result<Value, String> {
    if let Some(admitted) = range.convert(value).filter(|value| range.contains(value)) {
        return Ok(admitted);
    }
    let [min, max] = range.ends();
    let allowed = match range {
        Range::Int { .. } => format!("a whole number from {min} to {max}"),
        Range::Real { .. } => format!("a number from {min} to {max}"),
        Range::Grid(grid) => format!("a number from {min} to {max} in steps of {}", grid.step()),
        Range::Network(_) => "a network".to_owned(),
        Range::Choices(all) if all.len() > MOST_LISTED => "one of its `choices`".to_owned(),
        Range::Choices(all) => {
            format!("one of {}", all.iter().map(Value::to_string).collect::<Vec<_>>().join(", "))
        }
    };
    Err(format!("must be {allowed}, as under [tune], not {}", value.to_string().escape_debug()))
}

fn numbers(key: &Key, tune: &Tune, setting: &Setting) -> Result<Range, Mistake> {
    let kind = setting.domain.kind();
    if !matches!(kind, Kind::Int | Kind::Real) {
        return Err(key.bad_key("only numbers have a range: list its `choices`"));
    }
    let (Some(min), Some(max)) = (&tune.min, &tune.max) else {
        return Err(key.bad_value("a range needs both `min` and `max`"));
    };
    let (min_key, max_key) = (key.join("min"), key.join("max"));
    let low = real(&min_key, &design::admit(&min_key, setting, min)?)?;
    let high = real(&max_key, &design::admit(&max_key, setting, max)?)?;
    if low > high {
        return Err(key.bad_value("the range is empty: `min` is above `max`"));
    }
    if !(high - low).is_finite() {
        return Err(key.bad_value("the range is too wide to measure"));
    }
    let log = tune.log.unwrap_or(false);
    if log && low <= 0.0 {
        return Err(min_key.expected("a number above 0, as the range is `log`", min));
    }
    let integer = tune.integer.unwrap_or(kind == Kind::Int);
    if kind == Kind::Int && !integer {
        return Err(key.join("integer").bad_value("the game takes only integers here"));
    }

    let step_key = key.join("step");
    if integer {
        let step = match &tune.step {
            Some(step) => stride(&step_key, step, int)?,
            None if log => Step::Percent(log_percent(low, high)),
            None => Step::Fixed(1),
        };
        Ok(Range::Int { min: int(&min_key, min)?, max: int(&max_key, max)?, log, step })
    } else {
        let linear = (high - low) / STRIDES;
        let step = match &tune.step {
            Some(step) => stride(&step_key, step, real)?,
            None if log => Step::Percent(log_percent(low, high)),
            None if linear > 0.0 => Step::Fixed(linear),
            // A range of one value has nowhere to step to, whatever the stride.
            None => Step::Fixed(1.0),
        };
        Ok(Range::Real { min: low, max: high, log, step })
    }
}

/// To a tenth of a per cent, as it is written out in `study.toml`.
fn log_percent(low: f64, high: f64) -> f64 {
    let ratio = libm::expm1((libm::log(high) - libm::log(low)) / STRIDES);
    (ratio * 1000.0).round().clamp(1.0, 500.0) / 10.0
}

fn int(key: &Key, value: &Value) -> Result<i64, Mistake> {
    value.as_int().ok_or_else(|| key.expected("a whole number", value))
}

fn real(key: &Key, value: &Value) -> Result<f64, Mistake> {
    value.as_real().filter(|real| real.is_finite()).ok_or_else(|| key.expected("a number", value))
}

fn stride<T>(
    key: &Key,
    step: &Value,
    number: fn(&Key, &Value) -> Result<T, Mistake>,
) -> Result<Step<T>, Mistake> {
    if let Some(text) = step.as_text() {
        let percent = text.trim().strip_suffix('%').and_then(|it| it.trim().parse().ok());
        if let Some(percent) = percent.filter(|percent| 0.0 < *percent && *percent < 100.0) {
            return Ok(Step::Percent(percent));
        }
    } else if real(key, step)? > 0.0 {
        return number(key, step).map(Step::Fixed);
    }
    Err(key.expected("a number above 0, or a percentage below 100 like \"5%\"", step))
}
