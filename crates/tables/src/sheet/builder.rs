//! Takes a sheet's header and rows from either format, checks them, and builds its columns.

use std::collections::BTreeMap;

use arrow_array::builder::StringBuilder;
use arrow_array::{ArrayRef, RecordBatch};
use uphill_game::{Kind, Value};

use super::numerals::{self, DecimalMarks};
use super::{MOST_BYTES, Sheet, Wanted, too_large};
use crate::Column;
use crate::rows::Cell;
use crate::writer::Builder;

const MOST_OTHER_COLUMNS: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    /// Every cell is text, and says what it is by its looks.
    Text {
        has_decimal_points: bool,
    },
    Typed,
}

pub struct SheetBuilder<'a> {
    wanted: &'a Wanted<'a>,
    source: Source,
    /// The wanted settings, by the names that this file has for them.
    settings: Vec<Column>,
    /// The file's columns, from left to right.
    columns: Vec<InputColumn>,
    marks: DecimalMarks,
    rows: usize,
    bytes: usize,
}

enum InputColumn {
    Setting(usize, Builder),
    Other(OtherColumn),
}

/// A column that is not a setting. It is kept as text until all of it has shown what kind it is.
struct OtherColumn {
    name: String,
    kind: Option<Kind>,
    marks: DecimalMarks,
    texts: StringBuilder,
}

impl Wanted<'_> {
    /// Whether a column's name may stand for a setting.
    pub(super) fn has(&self, name: &str) -> bool {
        find(self.settings, name).is_some() || self.headings.values().any(|it| it == unquoted(name))
    }

    /// The settings, by the names that a file with this header has for them.
    fn named_as_in(&self, header: &[&str]) -> Vec<Column> {
        let column = |setting: &Column| {
            let heading = self.headings.get(&setting.name).filter(|it| header.contains(&&***it));
            Column { name: heading.unwrap_or(&setting.name).clone(), kind: setting.kind }
        };
        self.settings.iter().map(column).collect()
    }
}

/// The setting that a column's name stands for.
fn find(settings: &[Column], name: &str) -> Option<usize> {
    let (name, names) = (unquoted(name), || settings.iter().map(|it| &it.name));
    names().position(|it| it == name).or(names().position(|it| it.eq_ignore_ascii_case(name)))
}

impl<'a> SheetBuilder<'a> {
    pub fn new<'h>(
        wanted: &'a Wanted<'a>,
        header: impl Iterator<Item = &'h str>,
        source: Source,
    ) -> Result<Self, String> {
        let mut names: Vec<_> = header.map(unquoted).collect();
        names.truncate(names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1));
        if names.len() > wanted.settings.len() + MOST_OTHER_COLUMNS {
            return Err(format!("more than {MOST_OTHER_COLUMNS} columns besides the settings"));
        }
        let settings = wanted.named_as_in(&names);
        let found: Vec<_> = names.iter().map(|name| find(&settings, name)).collect();
        if let Some(missing) = (0..wanted.settings.len()).find(|it| !found.contains(&Some(*it))) {
            let (name, shown) = (&wanted.settings[missing].name, excerpt(&names.join(", ")));
            return Err(format!(
                "no column is named `{name}`, which is tuned; the header is {shown}"
            ));
        }

        let (mut columns, mut seen) = (Vec::new(), BTreeMap::new());
        for (place, (name, setting)) in (1..).zip(names.into_iter().zip(found)) {
            let name = if name.is_empty() { format!("column_{place}") } else { name.to_owned() };
            if let Some(first) = seen.insert(name.to_lowercase(), place) {
                return Err(format!("columns {first} and {place} are both {}", excerpt(&name)));
            }
            if wanted.untuned.iter().any(|untuned| untuned.eq_ignore_ascii_case(&name)) {
                let advice = "tune it, or remove or rename the column";
                return Err(format!("the setting `{name}` is not under [tune]: {advice}"));
            }
            columns.push(match setting {
                Some(index) => {
                    InputColumn::Setting(index, Builder::new(wanted.settings[index].kind))
                }
                None => {
                    let (marks, texts) = Default::default();
                    InputColumn::Other(OtherColumn { name, kind: None, marks, texts })
                }
            });
        }
        let marks =
            DecimalMarks::with_decimal_points(source == Source::Text { has_decimal_points: true });
        Ok(Self { wanted, source, settings, columns, marks, rows: 0, bytes: 0 })
    }

    /// Takes a row, unless it is blank. `row` is what [`Self::finish`] would be asked to name.
    pub fn row<'c>(
        &mut self,
        row: u64,
        cells: impl Iterator<Item = Cell<'c>>,
    ) -> Result<(), String> {
        let tidy = |cell| match cell {
            Cell::Text(text) if text.trim().is_empty() => Cell::Null,
            Cell::Text(text) if self.source != Source::Typed => Cell::Text(text.trim()),
            other => other,
        };
        let mut cells: Vec<_> = cells.map(tidy).collect();
        let Some(last) = cells.iter().rposition(|cell| *cell != Cell::Null) else { return Ok(()) };
        if last >= self.columns.len() {
            let (cells, names) = (last + 1, self.columns.len());
            return Err(format!("this row has {cells} cells, and the header has {names}"));
        }
        cells.resize(self.columns.len(), Cell::Null);

        for (column, cell) in self.columns.iter_mut().zip(cells) {
            self.bytes += size_of::<f64>();
            if let Cell::Text(text) = cell {
                self.bytes += text.len();
                if self.source != Source::Typed && text.contains(char::REPLACEMENT_CHARACTER) {
                    return Err("this is not UTF-8: save the file as \"CSV UTF-8\"".into());
                }
            }
            if self.bytes > MOST_BYTES {
                return Err(too_large());
            }
            match column {
                InputColumn::Setting(index, values) => {
                    let value = setting(self.wanted, *index, cell, row, &mut self.marks)?;
                    values.append((&value).into()).map_err(|why| why.to_string())?;
                }
                InputColumn::Other(other) => other.add(cell, self.source),
            }
        }
        self.rows += 1;
        Ok(())
    }

    pub fn finish(self, name_row: impl Fn(u64) -> String) -> Result<Sheet, String> {
        if self.rows == 0 {
            return Err("there are no rows under the header".into());
        }
        if let Some((row, text)) = self.marks.ambiguity(&self.marks) {
            let (thousands, decimal) = (text.replace(['.', ','], ""), format!("{text}0"));
            let advice = format!("write {thousands} or {decimal}");
            let why = "may have a decimal mark or a thousands separator";
            return Err(format!("{}: `{text}` {why}: {advice}", name_row(*row)));
        }
        let (mut settings, mut others) = (BTreeMap::new(), BTreeMap::new());
        for column in self.columns {
            match column {
                InputColumn::Setting(index, mut values) => {
                    settings.insert(index, (self.settings[index].clone(), values.finish()))
                }
                InputColumn::Other(other) if other.kind.is_none() => continue,
                InputColumn::Other(other) => {
                    others.insert(other.name.to_lowercase(), other.finish(&self.marks)?)
                }
            };
        }
        let columns = settings.values().chain(others.values());
        let columns = columns.map(|(column, array)| (&column.name, ArrayRef::clone(array)));
        let rows = RecordBatch::try_from_iter(columns).map_err(|why| why.to_string())?;
        Ok(Sheet { rows, others: others.into_values().map(|(column, _)| column).collect() })
    }
}

fn setting(
    wanted: &Wanted,
    index: usize,
    cell: Cell,
    row: u64,
    marks: &mut DecimalMarks,
) -> Result<Value, String> {
    let Column { name, kind } = &wanted.settings[index];
    let value = match (cell, kind) {
        (Cell::Text(text), Kind::Int | Kind::Real) => {
            let text = unquoted(text);
            let admits = |value: &Value| (wanted.admit)(index, value).is_ok();
            marks.note(row, text, |other| admits(&other.into()));
            let is_grouped = numerals::thousands(text).is_some_and(|other| admits(&other.into()));
            numerals::parse(text).filter(|value| !is_grouped || admits(value)).ok_or_else(|| {
                let form = "a plain number, without units or thousands separators";
                format!("`{name}` must be {form}, not {}", excerpt(text))
            })?
        }
        (Cell::Text(text), Kind::Bool) => flag(text).map_or_else(|| text.into(), Value::Bool),
        _ => cell.to_value().ok_or_else(|| format!("`{name}` is empty"))?,
    };
    (wanted.admit)(index, &value)
}

impl OtherColumn {
    fn add(&mut self, cell: Cell, source: Source) {
        let Some(value) = cell.to_value() else { return self.texts.append_null() };
        let kind = match cell {
            Cell::Text(text) if source != Source::Typed && !numerals::is_label(text) => {
                self.marks.note(0, text, |_| true);
                let typed = numerals::parse(text).or(flag(text).map(Value::Bool));
                typed.map_or(Kind::Text, |typed| typed.kind())
            }
            _ => value.kind(),
        };
        self.kind = Some(match (self.kind.unwrap_or(kind), kind) {
            (Kind::Int, Kind::Real) | (Kind::Real, Kind::Int) => Kind::Real,
            (earlier, kind) if earlier == kind => kind,
            _ => Kind::Text,
        });
        self.texts.append_value(value.to_string());
    }

    /// Ambiguous numbers stay text.
    fn finish(mut self, settings: &DecimalMarks) -> Result<(Column, ArrayRef), String> {
        let kind = match self.kind {
            Some(kind) if self.marks.ambiguity(settings).is_none() => kind,
            _ => Kind::Text,
        };
        let mut values = Builder::new(kind);
        for text in &self.texts.finish() {
            let cell = text.and_then(|text| match kind {
                Kind::Bool => flag(text).map(Cell::Bool),
                Kind::Int => numerals::parse(text)?.as_int().map(Cell::Int),
                Kind::Real => text
                    .replace(',', ".")
                    .replace(numerals::MINUS, "-")
                    .parse()
                    .ok()
                    .map(Cell::Real),
                Kind::Text => Some(Cell::Text(text)),
            });
            values.append(cell.unwrap_or(Cell::Null)).map_err(|why| why.to_string())?;
        }
        Ok((Column { name: self.name, kind }, values.finish()))
    }
}

fn flag(text: &str) -> Option<bool> {
    text.to_ascii_lowercase().parse().ok()
}

/// A space before a field's opening quote makes the quotes part of it.
fn unquoted(text: &str) -> &str {
    text.trim().trim_matches('"')
}

/// The start of someone's text, fit for a message.
fn excerpt(text: &str) -> String {
    format!("`{}`", text.chars().take(100).collect::<String>().escape_debug())
}
