//! Reads a sheet from CSV. The header is the row that names the settings, wherever it stands.

use std::cmp::Reverse;

use csv::{Reader, ReaderBuilder, StringRecord};

use super::builder::{SheetBuilder, Source};
use super::{Sheet, Wanted};
use crate::rows::Cell;

const DELIMITERS: [u8; 4] = *b",;\t|";

/// How many rows may stand above the header.
const MOST_TITLE_ROWS: usize = 100;

pub fn read(text: &str, wanted: &Wanted) -> Result<Sheet, String> {
    let headers = DELIMITERS.into_iter().flat_map(|delimiter| {
        let rows = reader(text, delimiter).into_records().map_while(Result::ok);
        rows.take(MOST_TITLE_ROWS + 1).enumerate().map(move |(above, row)| (delimiter, above, row))
    });
    let named = |row: &StringRecord| row.iter().filter(|name| wanted.has(name)).count();
    let (delimiter, above, header) = headers
        .min_by_key(|(.., row)| Reverse(named(row).min(wanted.settings.len())))
        .ok_or("the file is empty")?;

    let source = Source::Text { has_decimal_points: delimiter == b',' };
    let mut builder = SheetBuilder::new(wanted, header.iter(), source)?;
    let line = |offset: u64| {
        // A row's position is the end of the one before, ahead of any empty lines.
        let rest = text[offset as usize..].trim_start_matches(['\r', '\n']);
        format!("line {}", text[..text.len() - rest.len()].lines().count() + 1)
    };
    for row in reader(text, delimiter).records().skip(above + 1) {
        let row = row.map_err(|why| why.to_string())?;
        let offset = row.position().map_or(0, csv::Position::byte);
        builder
            .row(offset, row.iter().map(Cell::Text))
            .map_err(|why| line(offset) + ": " + &why)?;
    }
    builder.finish(line)
}

fn reader(text: &str, delimiter: u8) -> Reader<&[u8]> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes())
}
