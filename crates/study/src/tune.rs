//! Reads one line of `[tune]`.

use uphill_game::{Domain, Kind, Setting, Value};
use uphill_neural::Shape;
use uphill_search::{Dimension, Range, Step};

use crate::entry::Entry;
use crate::error::Mistake;

/// A real or a log range's default stride is about this many to the range.
const STRIDES: f64 = 100.0;

/// More choices than this are too many to list in a message.
const MOST_LISTED: usize = 16;

pub fn dimension(entry: &Entry, setting: &Setting) -> Result<Dimension, Mistake> {
    let forms = match setting.domain {
        Domain::Network { .. } => {
            "{} to evolve a network, or { choices = [\"a.json\", \"b.json\"] }"
        }
        _ => "a range like { min = 0, max = 9 }, or { choices = [1, 2, 4] }",
    };
    let table = entry.table().map_err(|_| match entry.name {
        "forbid" => entry.bad_key("this goes at the top of the file, before any [table]"),
        _ => entry.expected(forms),
    })?;
    let [choices, start, _when, of_a_range @ .., _digits] = table
        .keys(["choices", "start", "when", "min", "max", "integer", "log", "step", "digits"])?;
    let range = match (choices, of_a_range.iter().flatten().next()) {
        (Some(_), Some(key)) => return Err(key.bad_key("this does not go with `choices`")),
        (Some(choices), None) => {
            let choice =
                |item: &Entry| setting.admit(&item.value()?).map_err(|e| item.bad_value(e));
            Range::Choices(choices.set(choice, Value::clone)?)
        }
        (None, _) => match (&setting.domain, entry.table()?.0.first()) {
            (&Domain::Network { inputs, outputs }, None) => {
                Range::Network(Shape { inputs, outputs })
            }
            (Domain::Network { .. }, Some(key)) => {
                return Err(key.bad_key("a network to evolve takes no keys: write {}"));
            }
            _ => numbers(entry, setting, of_a_range)?,
        },
    };
    let start = start.map(|it| admit(&range, &it.value()?).map_err(|why| it.bad_value(why)));
    Ok(Dimension { name: setting.name.clone(), start: start.transpose()?, range })
}

/// `value` as one of the range's, or what it must be.
pub fn admit(range: &Range, value: &Value) -> Result<Value, String> {
    range.convert(value).filter(|value| range.contains(value)).ok_or_else(|| {
        let [min, max] = range.ends();
        let allowed = match range {
            Range::Int { .. } => format!("a whole number from {min} to {max}"),
            Range::Real { .. } => format!("a number from {min} to {max}"),
            Range::Network(_) => "a network".to_owned(),
            Range::Choices(all) if all.len() > MOST_LISTED => "one of its `choices`".to_owned(),
            Range::Choices(all) => {
                format!(
                    "one of {}",
                    all.iter().map(Value::to_string).collect::<Vec<_>>().join(", ")
                )
            }
        };
        format!("must be {allowed}, as under [tune], not {}", value.to_string().escape_debug())
    })
}

fn numbers(entry: &Entry, setting: &Setting, keys: [Option<Entry>; 5]) -> Result<Range, Mistake> {
    let (kind, [min, max, integer, log, step]) = (setting.domain.kind(), keys);
    if !matches!(kind, Kind::Int | Kind::Real) {
        return Err(entry.bad_key("only numbers have a range: list its `choices`"));
    }
    let (Some(min), Some(max)) = (min, max) else {
        return Err(entry.bad_value("a range needs both `min` and `max`"));
    };
    for end in [&min, &max] {
        setting.admit(&end.value()?).map_err(|why| end.bad_value(why))?;
    }
    let (low, high) = (min.real()? + 0.0, max.real()? + 0.0);
    if low > high {
        return Err(entry.bad_value("the range is empty: `min` is above `max`"));
    }
    if !(high - low).is_finite() {
        return Err(entry.bad_value("the range is too wide to measure"));
    }
    let log = log.map_or(Ok(false), |log| log.flag())?;
    if log && low <= 0.0 {
        return Err(min.expected("a number above 0, as the range is `log`"));
    }
    let integer = match integer {
        Some(integer) if kind == Kind::Int && !integer.flag()? => {
            return Err(integer.bad_value("the game takes only integers here"));
        }
        Some(integer) => integer.flag()?,
        None => kind == Kind::Int,
    };

    // To a tenth of a per cent, as it is written out in `study.toml`.
    let log_step = log.then(|| {
        let ratio = libm::expm1((libm::log(high) - libm::log(low)) / STRIDES);
        (ratio * 1000.0).round().clamp(1.0, 500.0) / 10.0
    });
    Ok(if integer {
        let step = stride(step, Entry::int, log_step.map_or(Step::Fixed(1), Step::Percent))?;
        Range::Int { min: min.int()?, max: max.int()?, log, step }
    } else {
        // A range of one value has nowhere to step to, whatever the stride.
        let linear = Some((high - low) / STRIDES).filter(|step| *step > 0.0).unwrap_or(1.0);
        let step = stride(step, Entry::real, log_step.map_or(Step::Fixed(linear), Step::Percent))?;
        Range::Real { min: low, max: high, log, step }
    })
}

fn stride<'a, T>(
    entry: Option<Entry<'a>>,
    number: fn(&Entry<'a>) -> Result<T, Mistake>,
    default: Step<T>,
) -> Result<Step<T>, Mistake> {
    let Some(entry) = entry else { return Ok(default) };
    let step = match entry.text() {
        Ok(text) => {
            let percent = text.trim().strip_suffix('%').and_then(|it| it.trim().parse().ok());
            percent.filter(|percent| 0.0 < *percent && *percent < 100.0).map(Step::Percent)
        }
        Err(_) if entry.real()? > 0.0 => Some(Step::Fixed(number(&entry)?)),
        Err(_) => None,
    };
    step.ok_or_else(|| entry.expected("a number above 0, or a percentage below 100 like \"5%\""))
}
