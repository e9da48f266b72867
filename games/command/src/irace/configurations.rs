//! irace's initial configurations, the first of which is a study's baseline.

use uphill_game::{Unknown, Value};
use uphill_search::round_to;

use super::parameters::Parameters;
use super::{Line, Result};

/// The first configuration that is not forbidden, with a value for each parameter.
pub fn baseline(
    header: &Line,
    rows: &[Line],
    parameters: &Parameters,
    notes: &mut Vec<String>,
) -> Result<Option<Vec<Value>>> {
    let names = || parameters.settings.iter().map(|setting| &*setting.name);
    let mut places = Vec::new();
    for name in cells(header)? {
        let place =
            Unknown::position("parameter", &name, names()).map_err(|why| header.error(why))?;
        if places.contains(&place) {
            return Err(header.error(format_args!("`{name}` is named twice")));
        }
        places.push(place);
    }
    for row in rows {
        let values = configuration(row, &places, parameters)?;
        if parameters.forbidden.iter().any(|rule| rule.holds(&values)) {
            continue;
        }
        if rows.len() > 1 {
            notes.push(format!(
                "{} is the [baseline], and the other configurations are left out",
                row.place
            ));
        }
        return Ok(Some(values));
    }
    notes.push(format!(
        "{}: no configuration under this is allowed, so there is no [baseline]",
        header.place
    ));
    Ok(None)
}

/// `places` are those of the parameters in the header.
fn configuration(row: &Line, places: &[usize], parameters: &Parameters) -> Result<Vec<Value>> {
    let cells = cells(row)?;
    // R takes one more cell in a row than in the header for the row's name.
    let cells = match cells.len().checked_sub(places.len()) {
        Some(extra @ 0..=1) => &cells[extra..],
        _ => return Err(row.error("this does not have a value for each name in the header")),
    };
    let mut texts: Vec<_> = parameters.all.iter().map(|it| it.fixed.as_deref()).collect();
    for (&place, cell) in
        places.iter().zip(cells).filter(|(_, it)| !["NA", "<NA>"].contains(&it.as_str()))
    {
        texts[place] = Some(cell);
    }
    let mut values = Vec::new();
    for (place, text) in texts.into_iter().enumerate() {
        let value = text.map_or(Ok(Value::Absent), |text| parameters.settings[place].parse(text));
        values.push(match (value.map_err(|why| row.error(why))?, parameters.all[place].digits) {
            (Value::Real(real), Some(digits)) => Value::Real(round_to(real, digits as usize)),
            (value, _) => value,
        });
    }

    for &place in &parameters.order {
        let parameter = &parameters.all[place];
        if parameter.when.as_ref().is_some_and(|when| !when.holds(&values)) {
            values[place] = Value::Absent;
        } else if values[place] == Value::Absent {
            let name = &parameters.settings[place].name;
            return Err(row.error(format_args!("this needs a value for `{name}`")));
        }
    }
    Ok(values)
}

fn cells(line: &Line) -> Result<Vec<String>> {
    shlex::split(&line.text).ok_or_else(|| line.error("a quote is never closed"))
}
