//! Draws plots as SVG. Nothing here knows of tables or studies.
//!
//! A [`Figure`] is made of panels of one width. The page lets them flow, so that they are as legible
//! on a phone as on a desk, and the figure's own file sets them in rows.

mod axis;
mod legend;
mod network;
mod plot;
mod ranking;

use maud::{Markup, html};

pub use axis::{Axis, span};
pub use legend::{Glyph, LegendKey};
pub use network::{DRAWN_LINKS, network_diagram, network_keys};
pub use plot::Plot;
pub use ranking::{MOST_ROWS, Mark, Row, ranking};

const PANEL_WIDTH: f64 = 360.0;
const MOST_COLUMNS: usize = 3;

const FONT: &str = "Helvetica, Arial, sans-serif";
const FONT_SIZE: f64 = 12.0;
/// A generous guess at a character's width.
const LETTER: f64 = 6.6;

const TEXT: &str = "#1c2330";
const FAINT_TEXT: &str = "#566070";
const GRID: &str = "#e6e9ee";

/// What tells one series from another. Lines differ in their dashes too, for print in grey.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Style {
    pub color: &'static str,
    dashes: &'static str,
}

/// Colors from Okabe and Ito's set for color-blind readers.
pub const METHOD_STYLES: [Style; 6] =
    styles(["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"]);
/// From Paul Tol's muted set, which has the same aim, so that no arm looks like a method.
pub const ARM_STYLES: [Style; 6] =
    styles(["#332288", "#cc6677", "#44aa99", "#999933", "#88ccee", "#882255"]);
pub const INK: Style = Style { color: TEXT, dashes: "none" };
pub const GUIDE: Style = Style { color: "#8a93a3", dashes: "3 4" };

const fn styles(colors: [&'static str; 6]) -> [Style; 6] {
    let dashes = ["none", "7 3", "2 3", "9 3 2 3", "12 4", "4 4"];
    let (mut styles, mut place) = ([INK; 6], 0);
    while place < styles.len() {
        styles[place] = Style { color: colors[place], dashes: dashes[place] };
        place += 1;
    }
    styles
}

pub struct Figure {
    /// The stem of its file's name.
    pub name: &'static str,
    pub title: String,
    pub caption: String,
    pub keys: Vec<LegendKey>,
    pub panels: Vec<Panel>,
}

/// One pair of axes, drawn.
pub struct Panel {
    height: f64,
    description: String,
    content: Markup,
}

impl Figure {
    pub fn file_name(&self) -> String {
        format!("{}.svg", self.name)
    }

    pub fn columns(&self) -> usize {
        if self.panels.len() == 4 { 2 } else { self.panels.len().min(MOST_COLUMNS) }
    }

    /// The figure as a file. Its title and caption are not drawn, as a paper sets its own.
    pub fn svg(&self) -> String {
        let width = self.columns() as f64 * PANEL_WIDTH;
        let (legend, mut height) = legend::draw(&self.keys, width);
        let mut placed = Vec::new();
        for row in self.panels.chunks(self.columns()) {
            let lefts = (0..).map(|column| f64::from(column) * PANEL_WIDTH);
            placed.extend(row.iter().zip(lefts).map(|(panel, left)| (panel, left, height)));
            height += row.iter().map(|panel| panel.height).fold(0.0, f64::max);
        }
        let markup = html! {
            svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height)
                viewBox={"0 0 " (width) " " (height)} font-family=(FONT) font-size=(FONT_SIZE) {
                title { (self.title) }
                desc { (self.caption) }
                rect width=(width) height=(height) fill="white" {}
                (legend)
                @for (panel, left, top) in placed {
                    g class="panel" transform={"translate(" (left) " " (top) ")"} { (panel.content) }
                }
            }
        };
        markup.into_string()
    }
}

impl Panel {
    /// The panel as an element of a page.
    pub fn inline(&self) -> Markup {
        html! {
            svg class="panel" role="img" aria-label=(self.description) font-family=(FONT)
                font-size=(FONT_SIZE) viewBox={"0 0 " (PANEL_WIDTH) " " (self.height)} { (self.content) }
        }
    }
}

/// A coordinate with no more digits than show.
fn px(coordinate: f64) -> f64 {
    (coordinate * 10.0).round() / 10.0
}

/// About how wide `text` is. Most characters that are not Latin, Greek or Cyrillic are double.
fn text_width(text: &str) -> f64 {
    text.chars().map(|letter| if letter < '\u{2e80}' { LETTER } else { 2.0 * LETTER }).sum()
}

/// `text` with its middle left out, if it is too wide. Names tend to differ at their ends.
fn shortened(text: &str, room: f64) -> String {
    let (letters, width): (Vec<_>, _) = (text.chars().collect(), text_width(text));
    if width <= room {
        return text.to_owned();
    }
    let kept = ((letters.len() as f64 * room / width) as usize).saturating_sub(1);
    let (head, tail) = (&letters[..kept.div_ceil(2)], &letters[letters.len() - kept / 2..]);
    head.iter().chain(&['…']).chain(tail).collect()
}
