//! A problem's settings, in terms that both our methods and the peers are given.
//!
//! Here a point is a list of numbers: a choice is its index, and one that does not apply is NaN.

use serde::{Deserialize, Serialize};
use uphill_game::{Setting, Value};
use uphill_search::{Condition, Dimension, Point, Range, Space, Step};

use crate::random::Random;

/// The values that one setting may take.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Axis {
    Real { min: f64, max: f64, log: bool },
    Int { min: i64, max: i64, log: bool },
    Choice { count: usize },
}

/// `setting` applies only when the choice `parent` is `choice`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct When {
    pub setting: usize,
    pub parent: usize,
    pub choice: usize,
}

/// The settings, which are called `x0`, `x1` and so on, and the rules over them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Domain {
    pub axes: Vec<Axis>,
    /// Each comes after that of its parent.
    pub when: Vec<When>,
    pub forbid: Vec<String>,
}

impl Axis {
    pub const UNIT: Self = Self::real(0.0, 1.0);

    pub const fn real(min: f64, max: f64) -> Self {
        Self::Real { min, max, log: false }
    }

    pub const fn log_real(min: f64, max: f64) -> Self {
        Self::Real { min, max, log: true }
    }

    pub const fn int(min: i64, max: i64) -> Self {
        Self::Int { min, max, log: false }
    }

    pub const fn log_int(min: i64, max: i64) -> Self {
        Self::Int { min, max, log: true }
    }

    pub const fn choice(count: usize) -> Self {
        Self::Choice { count }
    }

    /// The number at `place`, from 0 to 1.
    pub fn at(self, place: f64) -> f64 {
        let between = |low: f64, high: f64, log| {
            if log { low * (high / low).powf(place) } else { low + (high - low) * place }
        };
        match self {
            Self::Real { min, max, log } => between(min, max, log).clamp(min, max),
            Self::Int { min, max, log } => {
                let (min, max) = (min as f64, max as f64);
                between(min - 0.5, max + 0.5, log).round().clamp(min, max) + 0.0
            }
            Self::Choice { count } => Self::int(0, count as i64 - 1).at(place),
        }
    }

    /// Where `number` lies, from 0 to 1.
    pub fn place(self, number: f64) -> f64 {
        match self {
            Self::Real { min, max, log: true } => (number / min).ln() / (max / min).ln(),
            Self::Real { min, max, log: false } => (number - min) / (max - min),
            Self::Int { min, max, log } => {
                Self::Real { min: min as f64 - 0.5, max: max as f64 + 0.5, log }.place(number)
            }
            Self::Choice { count } => (number + 0.5) / count as f64,
        }
    }

    fn range(self) -> Range {
        match self {
            Self::Real { min, max, log } => Range::Real { min, max, log, step: Step::Percent(5.0) },
            Self::Int { min, max, log } => Range::Int { min, max, log, step: Step::Fixed(1) },
            Self::Choice { count } => {
                Range::Choices((0..count).map(|index| self.value(index as f64)).collect())
            }
        }
    }

    fn setting(self, name: &str) -> Setting {
        match self {
            Self::Real { min, max, .. } => Setting::real(name, "", min..=max, min),
            Self::Int { min, max, .. } => Setting::int(name, "", min..=max, min),
            Self::Choice { count } => {
                let names: Vec<_> = (0..count).map(choice_name).collect();
                Setting::choice(name, "", names.iter().map(String::as_str))
            }
        }
    }

    fn value(self, number: f64) -> Value {
        match self {
            Self::Real { .. } => Value::Real(number),
            Self::Int { .. } => Value::Int(number.round() as i64),
            Self::Choice { .. } => choice_name(number as usize).as_str().into(),
        }
    }
}

impl Domain {
    pub fn new(axes: impl Into<Vec<Axis>>) -> Self {
        Self { axes: axes.into(), ..Self::default() }
    }

    /// `size` settings with the same range.
    pub fn cube(axis: Axis, size: usize) -> Self {
        Self::new(vec![axis; size])
    }

    /// The space that a study would make of it, with searches beginning at `start` if there is one.
    pub fn space(&self, start: Option<&[f64]>) -> Space {
        let dimension = |(index, axis): (usize, &Axis)| Dimension {
            name: format!("x{index}"),
            range: axis.range(),
            start: start.map(|start| axis.value(start[index])),
        };
        let mut space = Space::new(self.axes.iter().enumerate().map(dimension).collect());
        let named = self.axes.iter().zip(&space.dimensions);
        let settings: Vec<_> = named.map(|(axis, it)| axis.setting(&it.name)).collect();
        let parse = |text: &str| Condition::parse(text, &settings).expect("a valid condition");
        let when = |&When { setting, parent, choice }: &When| {
            (setting, parse(&format!("x{parent} == '{}'", choice_name(choice))))
        };
        space.rules.when = self.when.iter().map(when).collect();
        space.rules.forbid = self.forbid.iter().map(|text| parse(text)).collect();
        space.rules.settings = space.middle().to_vec();
        space.rules.tuned = (0..settings.len()).collect();
        space
    }

    /// The point of the [space](Self::space) that `numbers` stand for.
    pub fn point(&self, numbers: &[f64]) -> Point {
        self.axes.iter().zip(numbers).map(|(axis, &number)| axis.value(number)).collect()
    }

    /// Uniform draws that are allowed. They owe nothing to the search crate's own way of drawing,
    /// so that a change there leaves the cache valid.
    pub fn sample(&self, count: usize) -> Vec<Vec<f64>> {
        let (space, mut random) = (self.space(None), Random::new([0]));
        let draw = || self.axes.iter().map(|axis| axis.at(random.uniform(0.0, 1.0))).collect();
        std::iter::repeat_with(draw)
            .filter_map(|drawn: Vec<_>| space.admit(&self.point(&drawn)).ok())
            .map(|point| numbers(&point))
            .take(count)
            .collect()
    }
}

/// The numbers that stand for a point of a [`Domain::space`].
pub fn numbers(point: &[Value]) -> Vec<f64> {
    let number = |value: &Value| match value.as_text() {
        Some(name) => name[1..].parse().expect("a choice's name"),
        None => value.as_real().unwrap_or(f64::NAN),
    };
    point.iter().map(number).collect()
}

/// The zeros keep the names in the order of their indexes.
fn choice_name(index: usize) -> String {
    format!("c{index:03}")
}
