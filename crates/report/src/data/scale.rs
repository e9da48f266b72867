//! Puts one setting's values on a line, and cuts that into bins.

use std::collections::BTreeSet;

use uphill_analysis::{numbers, words};
use uphill_game::{Kind, Value};
use uphill_study::Tune;

use crate::chart::{Axis, span};

/// Of more choices than this, the rest are left out.
const MOST_CHOICES: usize = 12;

pub enum Scale {
    /// Each stands at its number in the list.
    Choices(Vec<Value>),
    /// The ends are places, and so logarithms if `log` says so.
    Numbers { ends: [f64; 2], log: bool, whole: bool },
}

impl Scale {
    /// Follows the study's range, and where that says nothing, the values `seen`.
    pub fn new<'a>(
        kind: Kind,
        range: Option<&'a Tune>,
        seen: impl Iterator<Item = &'a Value>,
    ) -> Self {
        match (kind, range) {
            (_, Some(Tune { choices: Some(choices), .. })) => Self::choices(choices.iter()),
            (Kind::Bool | Kind::Text, _) => {
                Self::choices(seen.collect::<BTreeSet<_>>().into_iter())
            }
            (_, Some(Tune { min: Some(min), max: Some(max), log, .. })) => {
                let [min, max] = [min, max].map(|end| end.as_real().unwrap_or_default());
                let log = *log == Some(true);
                let ends = if log { [min, max].map(libm::log10) } else { [min, max] };
                Self::Numbers { ends, log, whole: kind == Kind::Int }
            }
            _ => {
                let ends = span(seen.filter_map(Value::as_real));
                Self::Numbers { ends, log: false, whole: kind == Kind::Int }
            }
        }
    }

    fn choices<'a>(values: impl Iterator<Item = &'a Value>) -> Self {
        Self::Choices(values.take(MOST_CHOICES).cloned().collect())
    }

    pub fn place(&self, value: &Value) -> Option<f64> {
        match self {
            Self::Choices(choices) => {
                let is_it = |it: &Value| {
                    it == value || it.as_real().is_some_and(|x| Some(x) == value.as_real())
                };
                choices.iter().position(is_it).map(|place| place as f64)
            }
            Self::Numbers { log: true, .. } => {
                value.as_real().filter(|it| *it > 0.0).map(libm::log10)
            }
            Self::Numbers { .. } => value.as_real(),
        }
    }

    /// How far a place is from the first value to the last, from 0 to 1.
    pub fn share(&self, place: f64) -> f64 {
        let [low, high] = match self {
            Self::Choices(choices) => [0.0, choices.len() as f64 - 1.0],
            Self::Numbers { ends, .. } => *ends,
        };
        if low < high { ((place - low) / (high - low)).clamp(0.0, 1.0) } else { 0.5 }
    }

    /// How many bins it takes, if a range may have `most`.
    pub fn bins(&self, most: usize) -> usize {
        match self {
            Self::Choices(choices) => choices.len().max(1),
            Self::Numbers { ends: [low, high], log: false, whole: true } => {
                most.min(((high - low) as usize).saturating_add(1))
            }
            Self::Numbers { .. } => most,
        }
    }

    pub fn axis(&self, label: String) -> Axis {
        match self {
            Self::Choices(choices) => Axis::named(label, choices.iter().map(text)),
            Self::Numbers { ends, log: true, .. } => Axis::logarithmic(label, *ends),
            Self::Numbers { ends, whole, .. } => {
                Axis::exact(label, Axis::new("", *ends).ends, f64::from(u8::from(*whole)))
            }
        }
    }

    /// Its two ends, such as "1 to 400".
    pub fn describe(&self) -> String {
        match self {
            Self::Choices(choices) => match &choices[..] {
                [first, .., last] => format!("{} to {}", text(first), text(last)),
                few => few.iter().map(text).collect(),
            },
            Self::Numbers { ends, log, .. } => {
                let value = |end| if *log { libm::exp10(end) } else { end };
                // Undoing the logarithm blurs the last digits.
                let round = |it: f64| numbers::round(format!("{it:.3e}").parse().unwrap_or(it));
                let [low, high] = ends.map(value).map(round);
                format!("{low} to {high}{}", if *log { ", log" } else { "" })
            }
        }
    }
}

fn text(value: &Value) -> String {
    words::plain(&value.to_string())
}
