//! Reads a sheet from Parquet.

use std::fs::File;

use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;

use super::builder::{SheetBuilder, Source};
use super::{Sheet, Wanted};
use crate::rows::Cell;

pub fn read(file: File, wanted: &Wanted) -> Result<Sheet, String> {
    let damaged = |cause| format!("cannot be read as Parquet ({cause})");
    let reader = SerializedFileReader::new(file).map_err(damaged)?;
    let fields = reader.metadata().file_metadata().schema().get_fields();
    let mut builder =
        SheetBuilder::new(wanted, fields.iter().map(|field| field.name()), Source::Typed)?;
    let name = |number| format!("row {number}");
    for (number, row) in (1..).zip(reader.get_row_iter(None).map_err(damaged)?) {
        let fields = row.map_err(damaged)?.into_columns().into_iter();
        let fields: Vec<_> = fields.map(|(_, field)| widen(field)).collect();
        let cells = fields.iter().map(|field| match field {
            Field::Bool(flag) => Cell::Bool(*flag),
            Field::Long(int) => Cell::Int(*int),
            Field::Double(real) => Cell::Real(*real),
            Field::Str(text) => Cell::Text(text),
            _ => Cell::Null,
        });
        builder.row(number, cells).map_err(|why| name(number) + ": " + &why)?;
    }
    builder.finish(name)
}

/// A field as the nearest of the four kinds of value.
fn widen(field: Field) -> Field {
    use Field::*;
    let widened = match field {
        Null | Bool(_) | Long(_) | Double(_) | Str(_) => return field,
        Byte(_) | Short(_) | Int(_) | UByte(_) | UShort(_) | UInt(_) | ULong(_) => {
            field.to_string().parse().map(Long).ok()
        }
        // Going by its digits keeps a single-precision 0.1 from becoming 0.10000000149.
        Float16(_) | Float(_) | Decimal(_) => field.to_string().parse().map(Double).ok(),
        _ => None,
    };
    widened.unwrap_or_else(|| Str(field.to_string()))
}
