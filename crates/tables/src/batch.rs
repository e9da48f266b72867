//! Some consecutive rows of some of a table's columns.

use std::borrow::Cow;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type};
use arrow_array::{Array, RecordBatch};
use arrow_schema::DataType;
use uphill_game::Value;

use crate::Field;
use crate::rows::Cell;

/// How many rows to hold at once: fewer of a wide table, so that memory stays bounded.
pub(crate) fn batch_rows(columns: usize) -> usize {
    ((1 << 19) / columns.max(1)).clamp(64, 8192)
}

/// Rows from a [`Cursor`](crate::Cursor). Its methods panic on a field that was not asked for, or
/// one of another kind.
pub struct RowBatch {
    pub(crate) fields: Arc<[Field]>,
    /// Those of them whose text spells values of several kinds.
    pub(crate) mixed: Arc<[Field]>,
    pub(crate) rows: RecordBatch,
}

impl RowBatch {
    /// How many rows it has, which is never 0.
    pub fn row_count(&self) -> usize {
        self.rows.num_rows()
    }

    /// A column of whole numbers without nulls.
    pub fn ints(&self, field: Field) -> &[i64] {
        self.array(field).as_primitive::<Int64Type>().values()
    }

    /// A column of numbers of either kind, and without nulls.
    pub fn reals(&self, field: Field) -> Cow<'_, [f64]> {
        match self.array(field).as_primitive_opt::<Float64Type>() {
            Some(reals) => Cow::Borrowed(reals.values()),
            None => self.ints(field).iter().map(|&int| int as f64).collect(),
        }
    }

    /// A column of any kind as numbers, with 1 for true. Nulls and text are `None`.
    pub fn scores(&self, field: Field) -> impl Iterator<Item = Option<f64>> {
        let array = self.array(field);
        // Most columns are plain numbers, which need no look at each cell's type.
        let is_plain = array.null_count() == 0 && array.data_type().is_numeric();
        let plain = if is_plain { Some(self.reals(field)) } else { None };
        (0..array.len()).map(move |row| match &plain {
            Some(reals) => Some(reals[row]),
            None => cell(array, row).to_value()?.as_score(),
        })
    }

    /// One cell, unless it is null. Among mixed values, a number is a number again.
    pub fn value(&self, field: Field, row: usize) -> Option<Value> {
        match cell(self.array(field), row) {
            Cell::Text(text) if self.mixed.contains(&field) => Some(Value::from_spelling(text)),
            other => other.to_value(),
        }
    }

    /// The first row, and each that differs from the one above it.
    pub(crate) fn changes(&self) -> impl Iterator<Item = usize> {
        // Groups are long, so most columns of a batch hold one value, which one comparison shows.
        let count = self.rows.num_rows();
        let columns = self.rows.columns().iter();
        let varying: Vec<_> = columns
            .filter(|column| *column.slice(0, count - 1) != *column.slice(1, count - 1))
            .collect();
        let end = if varying.is_empty() { 1 } else { count };
        (0..end).filter(move |&row| {
            row == 0 || varying.iter().any(|column| cell(column, row) != cell(column, row - 1))
        })
    }

    fn array(&self, field: Field) -> &dyn Array {
        let place = self.fields.iter().position(|&held| held == field);
        self.rows.column(place.expect("the cursor was opened with this field"))
    }
}

pub(crate) fn cell(array: &dyn Array, row: usize) -> Cell<'_> {
    match array.data_type() {
        _ if array.is_null(row) => Cell::Null,
        DataType::Boolean => Cell::Bool(array.as_boolean().value(row)),
        DataType::Int64 => Cell::Int(array.as_primitive::<Int64Type>().value(row)),
        DataType::Float64 => Cell::Real(array.as_primitive::<Float64Type>().value(row)),
        _ => Cell::Text(array.as_string::<i32>().value(row)),
    }
}
