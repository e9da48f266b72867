//! Named rows on one axis, each with a value or two and their intervals.

use super::{Axis, Glyph, MOST_COLUMNS, Panel, Plot, Style, span};

/// More rows than this are split between panels.
const MOST_IN_ONE_PANEL: usize = 14;
/// Any further rows are left out.
pub const MOST_ROWS: usize = 60;

pub struct Row {
    pub name: String,
    pub style: Style,
    /// A faint line joins the first to the last.
    pub marks: Vec<Mark>,
}

pub struct Mark {
    pub glyph: Glyph,
    pub value: f64,
    pub interval: Option<[f64; 2]>,
    pub tip: String,
}

pub fn ranking(label: &str, rows: impl IntoIterator<Item = Row>) -> Vec<Panel> {
    let rows: Vec<_> = rows.into_iter().take(MOST_ROWS).collect();
    let marks = rows.iter().flat_map(|row| &row.marks);
    let values = marks.flat_map(|mark| mark.interval.into_iter().flatten().chain([mark.value]));
    let axis = Axis::new(label, span(values));
    let names: Vec<_> = rows.iter().map(|row| row.name.clone()).collect();
    let panels = if rows.len() > MOST_IN_ONE_PANEL { MOST_COLUMNS } else { 1 };
    let each = rows.len().div_ceil(panels).max(1);
    let panel = |(rows, own): (&[Row], &[String])| {
        let mut plot = Plot::rows(String::new(), axis.clone(), own, &names);
        for (y, Row { name, style, marks }) in (0..).map(f64::from).zip(rows) {
            if let [first, .., last] = &marks[..] {
                plot.segment(*style, [[first.value, y], [last.value, y]], 7.0, 0.2);
            }
            for Mark { glyph, value, interval, tip } in marks {
                if let Some(interval) = interval {
                    plot.segment(*style, interval.map(|end| [end, y]), 2.0, 1.0);
                }
                plot.mark(*glyph, *style, [*value, y], &format!("{name}: {tip}"));
            }
        }
        plot.finish()
    };
    rows.chunks(each).zip(names.chunks(each)).map(panel).collect()
}
