//! A Parquet file's typed columns as the four kinds of value. What is no number or flag becomes
//! the text that people would write for it.

use std::fmt::Display;
use std::slice::Iter;

use arrow_array::cast::AsArray;
use arrow_array::types::{
    Decimal32Type, Decimal64Type, Decimal128Type, Decimal256Type, DecimalType, Float16Type,
    Float32Type, Float64Type,
};
use arrow_array::{
    Array, ListLikeArray, RecordBatch, downcast_integer_array, downcast_temporal_array,
};
use arrow_schema::{DataType, Field, TimeUnit};
use parquet::basic::{ConvertedType, LogicalType};
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor, SchemaDescriptor};
use uphill_game::Value;

use super::times;

/// The file's own columns, which has one for each innermost part of a list or a record, in order.
type Leaves<'a> = Iter<'a, ColumnDescPtr>;

/// Each column's values, in which a null is [`Value::Absent`].
pub fn columns(batch: &RecordBatch, schema: &SchemaDescriptor) -> Result<Vec<Vec<Value>>, String> {
    let (mut leaves, mut columns) = (schema.columns().iter(), Vec::new());
    for (field, array) in batch.schema_ref().fields().iter().zip(batch.columns()) {
        let values = values(array, &mut leaves).ok_or_else(|| {
            let name = field.name().escape_debug();
            format!("the column `{name}` cannot be read, as it holds {}", field.data_type())
        })?;
        columns.push(with_periods(field, values));
    }
    Ok(columns)
}

fn values(array: &dyn Array, leaves: &mut Leaves) -> Option<Vec<Value>> {
    use DataType::*;
    match array.data_type() {
        Dictionary(..) => {
            let dictionary = array.as_any_dictionary();
            let entries = values(dictionary.values(), leaves)?;
            let keys = if entries.is_empty() { Vec::new() } else { dictionary.normalized_keys() };
            Some(each(array, |row| keys.get(row).map_or(Value::Absent, |it| entries[*it].clone())))
        }
        List(_) => lists(array.as_list::<i32>(), leaves),
        LargeList(_) => lists(array.as_list::<i64>(), leaves),
        ListView(_) => lists(array.as_list_view::<i32>(), leaves),
        LargeListView(_) => lists(array.as_list_view::<i64>(), leaves),
        FixedSizeList(..) => lists(array.as_fixed_size_list(), leaves),
        Map(..) => {
            let maps = array.as_map();
            let (keys, entries) = (values(maps.keys(), leaves)?, values(maps.values(), leaves)?);
            let ends = maps.value_offsets();
            Some(each(array, |row| {
                record(
                    (ends[row] as usize..ends[row + 1] as usize)
                        .map(|at| (&keys[at], &entries[at])),
                )
            }))
        }
        Struct(fields) => {
            let parts = array.as_struct().columns().iter().map(|part| values(part, leaves));
            let parts = parts.collect::<Option<Vec<_>>>()?;
            let names = || fields.iter().map(|field| field.name());
            Some(each(array, |row| record(names().zip(parts.iter().map(|part| &part[row])))))
        }
        _ => scalars(array, leaves.next()?),
    }
}

fn scalars(array: &dyn Array, leaf: &ColumnDescriptor) -> Option<Vec<Value>> {
    use DataType::*;
    let bytes = |bytes: &[u8]| text(binary(bytes, leaf));
    Some(match array.data_type() {
        Null => vec![Value::Absent; array.len()],
        Boolean => each(array, |row| array.as_boolean().value(row).into()),
        Float16 => each(array, |row| by_digits(array.as_primitive::<Float16Type>().value(row))),
        Float32 => each(array, |row| by_digits(array.as_primitive::<Float32Type>().value(row))),
        Float64 => each(array, |row| array.as_primitive::<Float64Type>().value(row).into()),
        Decimal32(..) => decimals::<Decimal32Type>(array),
        Decimal64(..) => decimals::<Decimal64Type>(array),
        Decimal128(..) => decimals::<Decimal128Type>(array),
        Decimal256(..) => decimals::<Decimal256Type>(array),
        Utf8 => each(array, |row| array.as_string::<i32>().value(row).into()),
        LargeUtf8 => each(array, |row| array.as_string::<i64>().value(row).into()),
        Utf8View => each(array, |row| array.as_string_view().value(row).into()),
        Binary => each(array, |row| bytes(array.as_binary::<i32>().value(row))),
        LargeBinary => each(array, |row| bytes(array.as_binary::<i64>().value(row))),
        BinaryView => each(array, |row| bytes(array.as_binary_view().value(row))),
        FixedSizeBinary(_) => each(array, |row| bytes(array.as_fixed_size_binary().value(row))),
        kind if kind.is_temporal() => downcast_temporal_array!(
            array => each(array, |row| text(temporal(kind, array.value(row)))),
            _ => durations(array)?
        ),
        _ => downcast_integer_array!(
            array => each(array, |row| exactly(&array.value(row).to_string())),
            _ => return None
        ),
    })
}

fn each(array: &dyn Array, value: impl Fn(usize) -> Value) -> Vec<Value> {
    (0..array.len())
        .map(|row| if array.is_null(row) { Value::Absent } else { value(row) })
        .collect()
}

fn text(text: String) -> Value {
    text.as_str().into()
}

/// This keeps a single-precision 0.1 from becoming 0.10000000149.
fn by_digits(real: impl Display) -> Value {
    real.to_string().parse().map_or(Value::Absent, Value::Real)
}

/// Digits as a number, or as they are if a number would lose some.
fn exactly(digits: &str) -> Value {
    let short = digits.trim_end_matches('0').trim_end_matches('.');
    match (digits.parse(), digits.parse::<f64>()) {
        (Ok(int), _) => Value::Int(int),
        (_, Ok(real)) if digits.contains('.') && real.to_string() == short => Value::Real(real),
        _ => digits.into(),
    }
}

fn decimals<T: DecimalType>(array: &dyn Array) -> Vec<Value> {
    each(array, |row| exactly(&array.as_primitive::<T>().value_as_string(row)))
}

fn temporal(kind: &DataType, count: impl Into<i64>) -> String {
    let count = count.into();
    match kind {
        DataType::Date32 => times::date(count),
        DataType::Date64 => times::date(count.div_euclid(86_400_000)),
        DataType::Timestamp(unit, zone) => times::instant(count, *unit, zone.is_some()),
        DataType::Time32(unit) | DataType::Time64(unit) => times::clock(count, *unit),
        _ => count.to_string(),
    }
}

fn durations(array: &dyn Array) -> Option<Vec<Value>> {
    let DataType::Duration(unit) = *array.data_type() else { return None };
    let data = array.to_data();
    Some(each(array, |row| text(times::duration(data.buffer::<i64>(0)[row], unit))))
}

fn binary(bytes: &[u8], leaf: &ColumnDescriptor) -> String {
    let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
    if leaf.logical_type_ref() == Some(&LogicalType::Uuid) && bytes.len() == 16 {
        return [0..4, 4..6, 6..8, 8..10, 10..16].map(|part| hex(&bytes[part])).join("-");
    }
    if let (ConvertedType::INTERVAL, (&[months, days, millis], [])) =
        (leaf.converted_type(), bytes.as_chunks())
    {
        let [months, days, millis] = [months, days, millis].map(u32::from_le_bytes);
        return times::interval(months.into(), days.into(), millis.into(), TimeUnit::Millisecond);
    }
    // Older writers do not mark text as such.
    match str::from_utf8(bytes) {
        Ok(text) if !text.contains(|c: char| c.is_control() && !c.is_whitespace()) => text.into(),
        _ => format!("0x{}", hex(bytes)),
    }
}

/// pandas keeps a period, such as a month, as a count, and its length in the column's metadata.
fn with_periods(field: &Field, values: Vec<Value>) -> Vec<Value> {
    let about = match (field.extension_type_name(), field.extension_type_metadata()) {
        (Some("pandas.period"), Some(about)) => serde_json::from_str(about).unwrap_or_default(),
        _ => serde_json::Value::Null,
    };
    let Some(length) = about["freq"].as_str() else { return values };
    let period = |value: Value| {
        value.as_int().and_then(|count| times::period(count, length)).map_or(value, text)
    };
    values.into_iter().map(period).collect()
}

fn lists(array: &impl ListLikeArray, leaves: &mut Leaves) -> Option<Vec<Value>> {
    let items = values(array.values(), leaves)?;
    Some(each(array, |row| {
        let items: Vec<_> = items[array.element_range(row)].iter().map(part).collect();
        text(format!("[{}]", items.join(", ")))
    }))
}

fn record<'a>(fields: impl Iterator<Item = (impl Display, &'a Value)>) -> Value {
    let fields: Vec<_> = fields.map(|(name, value)| format!("{name}: {}", part(value))).collect();
    text(format!("{{{}}}", fields.join(", ")))
}

fn part(value: &Value) -> String {
    if *value == Value::Absent { "null".into() } else { value.to_string() }
}
