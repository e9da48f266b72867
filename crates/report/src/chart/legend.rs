//! The signs that stand for data, and the legend that explains them.

use maud::{Markup, html};

use super::{PANEL_WIDTH, Style, TEXT, px, shortened, text_width};

const GLYPH_WIDTH: f64 = 26.0;
const LINE_HEIGHT: f64 = 20.0;
const MARGIN: f64 = 12.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Glyph {
    Dot,
    Ring,
    Cross,
    Diamond,
    Square,
    Line,
}

/// One entry of a legend.
#[derive(Clone)]
pub struct LegendKey {
    pub label: String,
    glyph: Glyph,
    style: Style,
}

impl Glyph {
    pub fn key(self, style: Style, label: impl Into<String>) -> LegendKey {
        LegendKey { label: label.into(), glyph: self, style }
    }

    pub(super) fn draw(self, Style { color, dashes }: Style, [x, y]: [f64; 2]) -> Markup {
        let from = |path: &str| format!("M{} {}{path}", px(x), px(y));
        match self {
            Self::Dot => html! { circle cx=(px(x)) cy=(px(y)) r="4" fill=(color) {} },
            Self::Ring => html! {
                circle cx=(px(x)) cy=(px(y)) r="5.2" fill="white" stroke=(color) stroke-width="1.6" {}
            },
            Self::Diamond => {
                html! { path d=(from("m0-6 6 6-6 6-6-6z")) fill=(color) stroke="white" {} }
            }
            Self::Cross => {
                html! { path d=(from("m-4-4 8 8m0-8-8 8")) stroke=(color) stroke-width="1.6" {} }
            }
            Self::Square => html! { path d=(from("m-5-5h10v10h-10z")) fill=(color) {} },
            Self::Line => html! {
                path d=(from("m-11 0h22")) stroke=(color) stroke-width="2" stroke-dasharray=(dashes) {}
            },
        }
    }
}

impl LegendKey {
    /// The sign alone, as an element of a page.
    pub fn inline(&self) -> Markup {
        let width = if self.glyph == Glyph::Line { 22.0 } else { 14.0 };
        html! {
            svg width=(width) height="14" aria-hidden="true" {
                (self.glyph.draw(self.style, [width / 2.0, 7.0]))
            }
        }
    }
}

/// The keys in as many lines as they need, and their height.
pub(super) fn draw(keys: &[LegendKey], width: f64) -> (Markup, f64) {
    let (mut placed, mut x, mut y) = (Vec::new(), width, -6.0);
    for key in keys {
        let label = shortened(&key.label, PANEL_WIDTH - 2.0 * MARGIN - GLYPH_WIDTH);
        let needed = GLYPH_WIDTH + text_width(&label) + MARGIN;
        if x + needed > width {
            (x, y) = (MARGIN, y + LINE_HEIGHT);
        }
        placed.push((key, label, x, y));
        x += needed;
    }
    let markup = html! {
        @for (key, label, x, y) in placed {
            (key.glyph.draw(key.style, [x + GLYPH_WIDTH / 2.0 - 2.0, y]))
            text x=(px(x + GLYPH_WIDTH)) y=(y + 4.0) fill=(TEXT) { (label) }
        }
    };
    (markup, y + 10.0)
}
