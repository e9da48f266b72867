//! An axis: its range, its label, and ticks at round numbers.

use uphill_analysis::{Histogram, numbers};

use super::{shortened, text_width};

/// About the room that an axis has for its ticks' labels, side by side.
const ROOM: f64 = 250.0;

/// Labels that do not fit side by side take turns on up to this many lines.
const MOST_LINES: usize = 4;
/// The least room between two labels, and the most that one takes.
const GAP: f64 = 4.0;
const WIDEST_LABEL: f64 = 100.0;

/// A tick's text, and the line under the axis that it stands on.
pub(super) struct TickLabel {
    pub value: f64,
    pub text: String,
    pub line: usize,
}

#[derive(Clone)]
pub struct Axis {
    pub(super) label: String,
    pub(super) ticks: Vec<(f64, String)>,
    /// The values at its left or bottom end, and at the other.
    pub ends: [f64; 2],
}

/// The least and the greatest of some numbers.
pub fn span(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    let widen = |[low, high]: [f64; 2], value: f64| [low.min(value), high.max(value)];
    let span = values.into_iter().filter(|it| it.is_finite()).fold([f64::MAX, f64::MIN], widen);
    if span[0] <= span[1] { span } else { [0.0, 1.0] }
}

impl Axis {
    /// For numbers from `low` to `high`, with a little room at both ends.
    pub fn new(label: impl Into<String>, span: [f64; 2]) -> Self {
        Self::exact(label, padded(span), 0.0)
    }

    /// For amounts that are measured from zero. No two ticks are closer than `finest`.
    pub fn from_zero(label: impl Into<String>, most: f64, finest: f64) -> Self {
        Self::exact(label, [0.0, if most > 0.0 { most * 1.04 } else { 1.0 }], finest)
    }

    pub fn exact(label: impl Into<String>, ends @ [low, high]: [f64; 2], finest: f64) -> Self {
        let ticks = |most| {
            let edges = Histogram::covering_in(most, low, high, finest).edges;
            labelled(edges.into_iter().filter(|edge| (low..=high).contains(edge)))
        };
        let fits = |ticks: &Vec<(f64, String)>| {
            let widest = ticks.iter().map(|(_, text)| text_width(text)).fold(0.0, f64::max);
            (widest + GAP) * (ticks.len() as f64 - 0.5) <= ROOM
        };
        let ticks = [9, 7, 5].map(ticks).into_iter().find(fits).unwrap_or_else(|| ticks(4));
        Self { label: label.into(), ticks, ends }
    }

    /// For the logarithms, to base ten, of some numbers. The ticks show the numbers themselves.
    pub fn logarithmic(label: impl Into<String>, span: [f64; 2]) -> Self {
        let ends @ [low, high] = padded(span);
        let digits: &[i32] = if high - low > 2.0 { &[1] } else { &[1, 2, 5] };
        let powers = (low.floor() as i32..=high as i32).step_by(((high - low) / 5.0) as usize + 1);
        let round = powers.flat_map(|power| digits.iter().map(move |it| format!("{it}e{power}")));
        let mut values: Vec<f64> = round.filter_map(|text| text.parse().ok()).collect();
        values.retain(|&value| (low..=high).contains(&libm::log10(value)));
        if values.len() < 2 {
            let plain = Self::exact("", ends.map(libm::exp10), 0.0).ticks;
            values = plain.into_iter().map(|(value, _)| value).collect();
        }
        let tick = |value| (libm::log10(value), short(value));
        Self { label: label.into(), ticks: values.into_iter().map(tick).collect(), ends }
    }

    /// For things that stand at 0, 1, 2 and so on.
    pub fn named(label: impl Into<String>, names: impl IntoIterator<Item = String>) -> Self {
        let ticks: Vec<_> = (0..).map(f64::from).zip(names).collect();
        Self { label: label.into(), ends: [-0.5, ticks.len() as f64 - 0.5], ticks }
    }

    /// Its ticks' labels, laid out so that none touches another along an axis this long.
    pub(super) fn labels(&self, length: f64) -> Vec<TickLabel> {
        let apart = self
            .ticks
            .windows(2)
            .map(|it| (self.share(it[1].0) - self.share(it[0].0)).abs() * length);
        let nearest = apart.fold(length, f64::min);
        let widest = self.ticks.iter().map(|(_, text)| text_width(text)).fold(0.0, f64::max);
        let lines =
            (((widest.min(WIDEST_LABEL) + GAP) / nearest).ceil() as usize).clamp(1, MOST_LINES);
        let room = (lines as f64 * nearest - GAP).min(widest.max(WIDEST_LABEL));
        let label = |(place, (value, text)): (usize, &(f64, String))| TickLabel {
            value: *value,
            text: shortened(text, room),
            line: place % lines,
        };
        self.ticks.iter().enumerate().map(label).collect()
    }

    /// How far along the axis a value lies, from 0 to 1.
    pub(super) fn share(&self, value: f64) -> f64 {
        let [from, to] = self.ends.map(|end| end / 2.0);
        ((value / 2.0 - from) / (to - from)).clamp(0.0, 1.0)
    }
}

fn padded([low, high]: [f64; 2]) -> [f64; 2] {
    let margin = match 0.04 * high - 0.04 * low {
        0.0 if low == 0.0 => 1.0,
        0.0 => low.abs() / 10.0,
        margin => margin,
    };
    [low - margin, high + margin]
}

/// Round numbers, with as many decimals each.
fn labelled(values: impl Iterator<Item = f64>) -> Vec<(f64, String)> {
    let mut ticks: Vec<_> = values.map(|value| (value, short(value))).collect();
    let decimals = |text: &str| text.split_once('.').map_or(0, |(_, rest)| rest.len());
    let most = ticks.iter().map(|(_, text)| decimals(text)).max().unwrap_or(0);
    if most > 0 && ticks.iter().all(|(_, text)| !text.contains('e')) {
        for (_, text) in ticks.iter_mut().filter(|(value, _)| *value != 0.0) {
            let point = if text.contains('.') { "" } else { "." };
            *text = format!("{text}{point}{}", "0".repeat(most - decimals(text)));
        }
    }
    ticks
}

fn short(value: f64) -> String {
    let (plain, scientific) = (numbers::round(value), format!("{value:e}"));
    let is_unwieldy = value != 0.0 && !(1e-4..1e7).contains(&value.abs());
    if is_unwieldy && scientific.len() < plain.len() { scientific } else { plain }.replace('-', "−")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: Axis) -> String {
        Vec::from_iter(axis.ticks.into_iter().map(|(_, text)| text)).join(" ")
    }

    #[test]
    fn ticks_are_round_and_few() {
        assert_eq!(labels(Axis::new("", [2071.0, 16934.0])), "5,000 10,000 15,000");
        assert_eq!(labels(Axis::new("", [-1.0, 1.0])), "−1.0 −0.5 0 0.5 1.0");
        assert_eq!(labels(Axis::from_zero("", 2.0, 1.0)), "0 1 2");
        assert_eq!(labels(Axis::from_zero("", 3e-9, 0.0)), "0 1e−9 2e−9 3e−9");
        assert_eq!(labels(Axis::logarithmic("", [-3.0, 0.0])), "0.001 0.01 0.1 1");
    }

    #[test]
    fn no_label_touches_another() {
        let choices =
            |count, name: &str| Axis::named("", (0..count).map(|it| format!("{name}{it}")));
        for axis in [
            choices(3, "a"),
            choices(5, "first-improvement-"),
            choices(12, "a-very-long-name-of-a-heuristic-"),
            Axis::logarithmic("", [-4.0, -2.2]),
            Axis::logarithmic("", [4.0, 5.8]),
            Axis::new("", [1_000_000.25, 1_000_000.75]),
        ] {
            let labels = axis.labels(200.0);
            for (place, a) in labels.iter().enumerate() {
                for b in labels[place + 1..].iter().filter(|b| b.line == a.line) {
                    let apart = 200.0 * (axis.share(b.value) - axis.share(a.value));
                    assert!(2.0 * apart > text_width(&a.text) + text_width(&b.text), "{}", a.text);
                }
            }
        }
    }

    #[test]
    fn any_span_gets_ticks_and_finite_places() {
        let ends = [-1e300, -7.0, 0.0, 1e-300, 0.3, 1.0, 1.0 + 1e-9, 9e15, 1e300];
        for (place, &low) in ends.iter().enumerate() {
            for &high in &ends[place..] {
                let axis = Axis::new("", [low, high]);
                assert!(!axis.ticks.is_empty(), "{low} to {high}");
                assert!(axis.share(low) > 0.0 && axis.share(high) < 1.0, "{low} to {high}");
            }
        }
    }
}
