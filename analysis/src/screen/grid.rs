//! Lays text out in columns, and wraps it to the screen.

use comfy_table::presets::NOTHING;
use comfy_table::{CellAlignment, ColumnConstraint, ContentArrangement, Table, Width};

pub const WIDTH: u16 = 100;

/// The least room that a column of prose is squeezed to.
const NARROWEST: u16 = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Align {
    Left,
    Right,
    /// Left, and wrapped if the screen is too narrow for it.
    Wrap,
}

/// Indented columns. One that is empty in every row is left out.
pub fn grid(aligns: &[Align], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = borderless();
    table.add_rows(rows);
    let widths = table.column_max_content_widths();
    let used: Vec<_> = (0..widths.len())
        .map(|place| table.column_cells_iter(place).flatten().any(|c| !c.content().is_empty()))
        .collect();
    for (place, (column, &align)) in table.column_iter_mut().zip(aligns).enumerate() {
        let constraint = if !used[place] {
            ColumnConstraint::Hidden
        } else if align == Align::Wrap && widths[place] > NARROWEST {
            ColumnConstraint::LowerBoundary(Width::Fixed(NARROWEST))
        } else {
            ColumnConstraint::ContentWidth
        };
        column.set_padding((2, 0)).set_constraint(constraint);
        if align == Align::Right {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}

/// Prose, wrapped to the screen.
pub fn paragraph(text: &str) -> String {
    let mut table = borderless();
    for column in table.add_row([text]).column_iter_mut() {
        column.set_padding((0, 0));
    }
    table.trim_fmt()
}

fn borderless() -> Table {
    let mut table = Table::new();
    table.load_style(NOTHING).set_content_arrangement(ContentArrangement::Dynamic).set_width(WIDTH);
    table
}
