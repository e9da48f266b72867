//! Reads a sheet from Parquet.

use std::fs::File;
use std::sync::Arc;

use parquet::arrow::arrow_reader::{ArrowReaderOptions, ParquetRecordBatchReaderBuilder};
use parquet::basic::ConvertedType;
use parquet::errors::ParquetError;
use parquet::file::metadata::ParquetMetaDataReader;
use parquet::schema::types::{SchemaDescriptor, Type, TypePtr};

use super::builder::{SheetBuilder, Source};
use super::{Sheet, Wanted, typed};

/// Few, as a batch is decoded before its size is known.
const BATCH_ROWS: usize = 256;

pub fn read(file: File, wanted: &Wanted) -> Result<Sheet, String> {
    let metadata = ParquetMetaDataReader::new().parse_and_finish(&file).map_err(damaged)?;
    let schema = metadata.file_metadata().schema_descr();
    let batches = open(&file, schema).and_then(|it| it.with_batch_size(BATCH_ROWS).build());
    let batches = batches.map_err(damaged)?;

    let names = schema.root_schema().get_fields().iter().map(|field| field.name());
    let mut builder = SheetBuilder::new(wanted, names, Source::Typed)?;
    let (name, mut number) = (|number| format!("row {number}"), 0);
    for batch in batches {
        let batch = batch.map_err(damaged)?;
        let columns = typed::columns(&batch, schema)?;
        for row in 0..batch.num_rows() {
            number += 1;
            let cells = columns.iter().map(|column| (&column[row]).into());
            builder.row(number, cells).map_err(|why| name(number) + ": " + &why)?;
        }
    }
    builder.finish(name)
}

fn open(
    file: &File,
    schema: &SchemaDescriptor,
) -> Result<ParquetRecordBatchReaderBuilder<File>, ParquetError> {
    let plain = SchemaDescriptor::new(with_raw_intervals(&schema.root_schema_ptr())?);
    let options = ArrowReaderOptions::new().with_parquet_schema(Arc::new(plain));
    let open =
        |options| ParquetRecordBatchReaderBuilder::try_new_with_options(file.try_clone()?, options);
    // The writer's own types tell a duration from a number, but some are that writer's alone.
    open(options.clone()).or_else(|_| open(options.with_skip_arrow_metadata(true)))
}

/// The reader would drop an interval's months, so it is asked for the bytes.
fn with_raw_intervals(field: &TypePtr) -> Result<TypePtr, ParquetError> {
    Ok(Arc::new(match &**field {
        Type::GroupType { basic_info, fields } => Type::GroupType {
            basic_info: basic_info.clone(),
            fields: fields.iter().map(with_raw_intervals).collect::<Result<_, _>>()?,
        },
        Type::PrimitiveType { basic_info, physical_type, type_length, .. }
            if basic_info.converted_type() == ConvertedType::INTERVAL =>
        {
            Type::primitive_type_builder(field.name(), *physical_type)
                .with_repetition(basic_info.repetition())
                .with_length(*type_length)
                .build()?
        }
        other => other.clone(),
    }))
}

fn damaged(cause: impl std::fmt::Display) -> String {
    format!("cannot be read as Parquet ({cause})")
}
