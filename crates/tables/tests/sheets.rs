//! A user's Parquet table: its codecs, and its columns of other types than ours.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use arrow_array::types::Int32Type;
use arrow_array::*;
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::data_type::{DoubleType, FixedLenByteArrayType};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use uphill_game::{Kind, Value};
use uphill_tables::{Column, Sheet, Wanted};

/// The first row's values of these columns, as they are read.
fn first_row(path: &Path, names: &[&str]) -> Vec<Value> {
    let settings =
        Vec::from_iter(names.iter().map(|&name| Column { name: name.into(), kind: Kind::Text }));
    let admit = |_, value: &Value| Ok(value.to_string().as_str().into());
    Sheet::read(
        path,
        &Wanted { settings: &settings, headings: &[].into(), untuned: &[], admit: &admit },
    )
    .unwrap()
    .settings(0)
    .collect()
}

#[test]
fn each_type_is_read_as_people_write_it_in_each_codec() {
    let decimal = |digits, scale| {
        Decimal128Array::from(vec![digits]).with_precision_and_scale(38, scale).unwrap()
    };
    let list = ListArray::from_iter_primitive::<Int32Type, _, _>([Some([Some(1), None])]);
    let columns: [(ArrayRef, &str); 12] = [
        (Arc::new(TimestampNanosecondArray::from(vec![-1])), "1969-12-31 23:59:59.999999999"),
        (
            Arc::new(
                TimestampMillisecondArray::from(vec![1_709_296_200_250]).with_timezone("+01:00"),
            ),
            "2024-03-01 12:30:00.25+00:00",
        ),
        (Arc::new(TimestampMicrosecondArray::from(vec![i64::MAX])), "infinity"),
        (Arc::new(Date32Array::from(vec![19_783])), "2024-03-01"),
        (Arc::new(Time64MicrosecondArray::from(vec![25_689_000_000])), "07:08:09"),
        (Arc::new(DurationSecondArray::from(vec![-90_000])), "-1 day -01:00:00"),
        (Arc::new(decimal(-250, 2)), "-2.5"),
        (Arc::new(decimal(12_345_678_901_234_567_891, 2)), "123456789012345678.91"),
        (Arc::new(Float32Array::from(vec![0.1])), "0.1"),
        (Arc::new(DictionaryArray::<Int32Type>::from_iter(["glad"])), "glad"),
        (Arc::new(BinaryArray::from_vec(vec![b"\0\xff"])), "0x00ff"),
        (Arc::new(list), "[1, null]"),
    ];
    let names = ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l"];
    let batch = RecordBatch::try_from_iter(names.iter().zip(columns.iter().map(|it| it.0.clone())))
        .unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    for codec in ["uncompressed", "snappy", "gzip(6)", "brotli(1)", "lz4", "lz4_raw", "zstd(1)"] {
        let properties = WriterProperties::builder()
            .set_compression(codec.parse::<Compression>().unwrap())
            .build();
        let mut writer =
            ArrowWriter::try_new(File::create(&file).unwrap(), batch.schema(), Some(properties))
                .unwrap();
        writer.write(&batch).unwrap();
        writer.close().unwrap();
        assert_eq!(
            first_row(file.path(), &names),
            columns.each_ref().map(|it| it.1.into()),
            "{codec}"
        );
    }
}

#[test]
fn an_interval_keeps_its_months_and_a_uuid_its_dashes() {
    let schema = "message m { required double x; required fixed_len_byte_array(12) span (INTERVAL);
        required fixed_len_byte_array(16) id (UUID); }";
    let schema = Arc::new(parse_message_type(schema).unwrap());
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut writer =
        SerializedFileWriter::new(File::create(&file).unwrap(), schema, Default::default())
            .unwrap();
    let mut group = writer.next_row_group().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    column.typed::<DoubleType>().write_batch(&[0.5], None, None).unwrap();
    column.close().unwrap();
    for bytes in [[14, 3, 1500].map(u32::to_le_bytes).concat(), Vec::from_iter(0..16)] {
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<FixedLenByteArrayType>().write_batch(&[bytes.into()], None, None).unwrap();
        column.close().unwrap();
    }
    group.close().unwrap();
    writer.close().unwrap();
    let right =
        ["0.5", "1 year 2 months 3 days 00:00:01.5", "00010203-0405-0607-0809-0a0b0c0d0e0f"];
    assert_eq!(first_row(file.path(), &["x", "span", "id"]), right.map(Value::from));
}
