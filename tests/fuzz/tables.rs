//! A user's table of settings, in CSV and in Parquet.

use std::fs;
use std::path::Path;

use fastrand::Rng;
use uphill_game::{Kind, Value};
use uphill_tables::{Column, Error, Sheet, Wanted};

use crate::mutation::{fuzz, mutate};

const CSV: &str =
    "A title\nid,power,pill,on,note\n007,100,2.5,true,\"a, b\"\n8,1000,1.125,FALSE,\n";
const WORDS: [&str; 8] = ["power", "pill", "on", "radius", ";", "|", "1,250", "\"1,5\""];

fn read(path: &Path) -> Result<Sheet, Error> {
    let settings = [("power", Kind::Int), ("pill", Kind::Real), ("on", Kind::Bool)]
        .map(|(name, kind)| Column { name: name.into(), kind });
    let admit =
        |index: usize, value: &Value| value.convert(settings[index].kind).ok_or("no".to_owned());
    Sheet::read(
        path,
        &Wanted { settings: &settings, headings: &[].into(), untuned: &["radius"], admit: &admit },
    )
}

fn is_read(bytes: &[u8], dir: &Path) -> bool {
    let [path, copy] = ["table", "copy"].map(|name| dir.join(name));
    fs::write(&path, bytes).unwrap();
    let Ok(sheet) = read(&path) else { return false };
    assert!((0..sheet.rows()).all(|row| sheet.settings(row).count() == 3));
    sheet.write(&copy).unwrap();
    assert_eq!(read(&copy).unwrap().digest(), sheet.digest());
    true
}

#[test]
fn a_csv_table_is_the_same_as_the_copy_that_a_run_keeps() {
    let dir = tempfile::tempdir().unwrap();
    fuzz(500, |rng| mutate(rng, CSV, &WORDS), |text| is_read(text.as_bytes(), dir.path()));
}

#[test]
fn a_damaged_parquet_table_is_read_or_refused() {
    let dir = tempfile::tempdir().unwrap();
    assert!(is_read(CSV.as_bytes(), dir.path()));
    let good = fs::read(dir.path().join("copy")).unwrap();
    let make = |rng: &mut Rng| (rng.usize(..good.len()), rng.u8(1..));
    fuzz(500, make, |&(at, bits)| {
        let mut bytes = good.clone();
        bytes[at] ^= bits;
        is_read(&bytes, dir.path())
    });
}
