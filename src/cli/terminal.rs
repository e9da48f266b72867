//! What the commands share to speak to a person: the bar that the log must not tear, and tables.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::LazyLock;

use comfy_table::{Table, presets};
use indicatif::MultiProgress;

/// Draws on standard error, if that is a terminal.
pub static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Unlike `print!`, this does not panic on a closed pipe.
pub fn print(text: impl Display) -> io::Result<()> {
    io::stdout().write_all(text.to_string().as_bytes())
}

/// Text from a user's files or programs, with any control character but a line's end spelled out.
pub fn harmless(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() && c != '\n' && c != '\t' {
            shown.extend(c.escape_debug());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// Rows in aligned columns, with no rules between them.
pub fn columns<'a>(
    header: impl IntoIterator<Item = &'a str>,
    rows: impl IntoIterator<Item = Vec<String>>,
) -> Table {
    let mut table = Table::new();
    table
        .load_style(presets::NOTHING)
        .set_header(header.into_iter().map(harmless).collect::<Vec<_>>())
        .add_rows(rows.into_iter().map(|row| Vec::from_iter(row.iter().map(|it| harmless(it)))));
    for column in table.column_iter_mut() {
        column.set_padding((0, 2));
    }
    table
}

pub fn print_table(table: &Table) -> io::Result<()> {
    print(format_args!("{}\n", table.trim_fmt()))
}
