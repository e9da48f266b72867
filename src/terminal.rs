//! What the commands share to speak to a person: the log, the bar that it must not tear, and tables.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::LazyLock;

use comfy_table::{Table, presets};
use indicatif::MultiProgress;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// Draws on standard error, if that is a terminal.
pub static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

pub fn start_logging() {
    let lines = tracing_subscriber::fmt::layer()
        .without_time()
        .with_level(false)
        .with_target(false)
        .log_internal_errors(false)
        .with_writer(|| AboveBars);
    tracing_subscriber::registry()
        .with(lines)
        .with(Targets::new().with_target("uphill", Level::INFO))
        .init();
}

struct AboveBars;

impl Write for AboveBars {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        BARS.suspend(|| io::stderr().write(line))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Unlike `print!`, this does not panic on a closed pipe.
pub fn print(text: impl Display) -> io::Result<()> {
    io::stdout().write_all(text.to_string().as_bytes())
}

/// Rows in aligned columns, with no rules between them.
pub fn columns<'a>(
    header: impl IntoIterator<Item = &'a str>,
    rows: impl IntoIterator<Item = Vec<String>>,
) -> Table {
    let mut table = Table::new();
    table
        .load_style(presets::NOTHING)
        .set_header(header.into_iter().collect::<Vec<_>>())
        .add_rows(rows);
    for column in table.column_iter_mut() {
        column.set_padding((0, 2));
    }
    table
}

pub fn print_table(table: &Table) -> io::Result<()> {
    print(format_args!("{}\n", table.trim_fmt()))
}
