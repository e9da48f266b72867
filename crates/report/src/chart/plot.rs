//! A pair of axes, and the lines, dots and bars between them.

use std::fmt::Write;

use maud::{Markup, html};
use uphill_analysis::{Histogram, numbers};

use super::axis::TickLabel;
use super::{
    Axis, FAINT_TEXT, GRID, Glyph, PANEL_WIDTH, Panel, Style, TEXT, px, shortened, text_width,
};

const HEIGHT: f64 = 196.0;
const ROW_HEIGHT: f64 = 22.0;
/// Rows whose names are wider than this have them above, and not beside.
const WIDEST_BESIDE: f64 = 140.0;
const NAME_ABOVE: f64 = 12.0;

const RIGHT: f64 = PANEL_WIDTH - 20.0;
/// The room under the axes, for ticks and a label.
const FOOT: f64 = 48.0;
/// And for each further line of ticks.
const LINE: f64 = 13.0;

/// Dots are drawn a few to a path, series in turn, so that crowds darken and none hides another.
const DOTS_TO_A_PATH: usize = 20;

pub struct Plot {
    title: String,
    x: Axis,
    y: Axis,
    left: f64,
    top: f64,
    bottom: f64,
    names_above: bool,
    marks: Vec<Markup>,
}

impl Plot {
    pub fn new(title: String, x: Axis, y: Axis) -> Self {
        let left = 30.0 + widest(y.ticks.iter().map(|(_, text)| text));
        let top = if title.is_empty() { 12.0 } else { 30.0 };
        Self { title, x, y, left, top, bottom: top + HEIGHT, names_above: false, marks: Vec::new() }
    }

    /// Named rows, with the first on top and at y = 0. There is room for any of `all` the names, so
    /// that panels side by side line up.
    pub fn rows(title: String, x: Axis, names: &[String], all: &[String]) -> Self {
        let names_above = widest(all) > WIDEST_BESIDE;
        let mut y = Axis::named("", names.iter().cloned());
        y.ends = [y.ends[1], if names_above { -0.75 } else { -0.5 }];
        let row = (0.8 * HEIGHT / all.len() as f64).clamp(ROW_HEIGHT, 2.0 * ROW_HEIGHT)
            + if names_above { NAME_ABOVE } else { 0.0 };
        let left = if names_above { 20.0 } else { (14.0 + widest(all)).max(24.0) };
        let plot = Self::new(title, x, y);
        let height = (names.len() as f64 * row).round();
        Self { left, bottom: plot.top + height, names_above, ..plot }
    }

    pub fn line(&mut self, style: Style, points: impl IntoIterator<Item = [f64; 2]>) {
        let (path, Style { color, dashes }) = (self.path(points), style);
        self.marks.push(html! {
            path d=(path) fill="none" stroke=(color) stroke-width="1.8" stroke-dasharray=(dashes)
                stroke-linejoin="round" {}
        });
    }

    /// A faint area, from the low and the high end at each of some places in order.
    pub fn band(&mut self, style: Style, ends: &[[[f64; 2]; 2]]) {
        let outline =
            ends.iter().map(|[low, _]| *low).chain(ends.iter().rev().map(|[_, high]| *high));
        let path = self.path(outline);
        self.marks
            .push(html! { path class="band" d={(path) "Z"} fill=(style.color) opacity="0.15" {} });
    }

    /// A solid line between two points, such as an interval.
    pub fn segment(&mut self, style: Style, ends: [[f64; 2]; 2], width: f64, opacity: f64) {
        let path = self.path(ends);
        self.marks.push(html! {
            path d=(path) stroke=(style.color) stroke-width=(width) opacity=(opacity) {}
        });
    }

    /// One sign, which says `tip` under the pointer.
    pub fn mark(&mut self, glyph: Glyph, style: Style, at: [f64; 2], tip: &str) {
        let drawn = glyph.draw(style, self.place(at));
        self.marks.push(html! { g class="mark" { title { (tip) } (drawn) } });
    }

    /// Clouds of dots, smaller and fainter the more there are.
    pub fn scatter(&mut self, clouds: &[(Style, Vec<[f64; 2]>)]) {
        let (size, opacity) = match clouds.iter().map(|(_, dots)| dots.len()).sum() {
            0..200usize => (5.5, 0.7),
            200..1200 => (4.0, 0.55),
            _ => (2.6, 0.45),
        };
        let longest = clouds.iter().map(|(_, dots)| dots.len()).max().unwrap_or(0);
        let paths = longest.div_ceil(DOTS_TO_A_PATH);
        let path = |dots: &[[f64; 2]], turn| {
            let places = dots.iter().skip(turn).step_by(paths).map(|&dot| self.place(dot));
            places.map(|[x, y]| format!("M{x} {y}h.1")).collect::<String>()
        };
        let drawn = html! {
            g class="dots" stroke-width=(size) stroke-opacity=(opacity) stroke-linecap="round" {
                @for turn in 0..paths {
                    @for (style, dots) in clouds { path d=(path(dots, turn)) stroke=(style.color) {} }
                }
            }
        };
        self.marks.push(drawn);
    }

    /// Histograms with the same bins, their bars side by side. The bars of whole numbers that have
    /// a bin each are `shift`ed, to stand on their ticks.
    pub fn bars(&mut self, series: &[(String, Style, &Histogram)], shift: f64) {
        for (place, (name, style, Histogram { edges, counts })) in series.iter().enumerate() {
            for (bin, &count) in edges.windows(2).zip(counts).filter(|(_, count)| **count > 0) {
                let [left, top] = self.place([bin[0] + shift, count as f64]);
                let room = self.place([bin[1] + shift, 0.0])[0] - left;
                let width = 0.86 * room / series.len() as f64;
                let left = left + 0.07 * room + place as f64 * width;
                // A lone outlier still shows.
                let height = (self.bottom - top).max(0.7);
                let [from, to] = [bin[0], bin[1]].map(numbers::round);
                let range = if shift == 0.0 { format!("{from} to {to}") } else { from };
                self.marks.push(html! {
                    rect class="bar" x=(px(left)) y=(px(self.bottom - height)) width=(px(width))
                        height=(px(height)) fill=(style.color) {
                        title { (name) ", " (range) ": " (numbers::count(count)) }
                    }
                });
            }
        }
    }

    pub fn finish(self) -> Panel {
        let Self { ref title, ref x, ref y, left, top, bottom, .. } = self;
        let across = |value| self.place([value, 0.0])[0];
        let down = |value| self.place([0.0, value])[1];
        let mut grid = String::new();
        for (value, _) in &x.ticks {
            let _ = write!(grid, "M{} {top}V{}", across(*value), bottom + 4.0);
        }
        for (value, _) in &y.ticks {
            let _ = write!(grid, "M{} {}H{RIGHT}", px(left), down(*value));
        }
        let labels = x.labels(RIGHT - left);
        let (anchor, names_left, lift) =
            if self.names_above { ("start", left, 8.0) } else { ("end", left - 7.0, -4.0) };
        let foot = bottom + LINE * labels.iter().map(|it| it.line).max().unwrap_or(0) as f64;
        let x_label = shortened(&x.label, PANEL_WIDTH);
        let middle = ((left + RIGHT) / 2.0).min(PANEL_WIDTH - text_width(&x_label) / 2.0);
        let content = html! {
            path d=(grid) stroke=(GRID) {}
            @for mark in &self.marks { (mark) }
            path d={"M" (px(left)) " " (bottom) "H" (RIGHT)} stroke=(FAINT_TEXT) {}
            g class="x" fill=(FAINT_TEXT) font-size="11" text-anchor="middle" {
                @for TickLabel { value, text, line } in &labels {
                    text x=(across(*value)) y=(bottom + 16.0 + LINE * *line as f64) { (text) }
                }
            }
            g class="y" fill=(FAINT_TEXT) font-size="11" text-anchor=(anchor) {
                @for (value, text) in &y.ticks {
                    text x=(px(names_left)) y=(px(down(*value) - lift)) { (shortened(text, RIGHT)) }
                }
            }
            g fill=(TEXT) text-anchor="middle" {
                text class="x-label" x=(px(middle)) y=(foot + 34.0) { (x_label) }
                @if !y.label.is_empty() {
                    text class="y-label" transform={"translate(15 " ((top + bottom) / 2.0) ")rotate(-90)"} {
                        (shortened(&y.label, HEIGHT + 2.0 * top + 12.0))
                    }
                }
            }
            @if !title.is_empty() {
                @let start = left.min(PANEL_WIDTH - 1.1 * text_width(title)).max(8.0);
                text class="title" x=(px(start)) y="20" font-weight="bold" fill=(TEXT) {
                    (shortened(title, 0.9 * PANEL_WIDTH))
                }
            }
        };
        let parts = [title, &y.label, &x.label].into_iter().filter(|part| !part.is_empty());
        let description = parts.cloned().collect::<Vec<_>>().join(", ");
        Panel { height: foot + FOOT, description, content }
    }

    fn place(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let across = self.left + self.x.share(x) * (RIGHT - self.left);
        [across, self.bottom - self.y.share(y) * (self.bottom - self.top)].map(px)
    }

    fn path(&self, points: impl IntoIterator<Item = [f64; 2]>) -> String {
        let places = points.into_iter().map(|point| self.place(point));
        let steps = places
            .enumerate()
            .map(|(n, [x, y])| format!("{}{x} {y}", if n == 0 { 'M' } else { ' ' }));
        steps.collect()
    }
}

fn widest<'a>(texts: impl IntoIterator<Item = &'a String>) -> f64 {
    texts.into_iter().map(|text| 0.92 * text_width(text)).fold(0.0, f64::max)
}
