//! The values that settings and outcomes take.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// One setting's or outcome's value. Values are totally ordered, so that they can be keys.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Value {
    /// True or false.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// Any number.
    Real(f64),
    /// A name, a path, or any other text.
    Text(Arc<str>),
    /// A setting that does not apply, or an outcome that a game did not give. It is null in a table.
    Absent,
}

/// A [`Value`]'s type, which is also the type of its column in a table. Each can hold those
/// before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// True or false.
    Bool,
    /// A 64-bit signed integer.
    Int,
    /// A double.
    Real,
    /// UTF-8 text.
    Text,
}

impl Value {
    /// Its type. An absent value has the narrowest, as any column can hold it.
    pub fn kind(&self) -> Kind {
        match self {
            Self::Bool(_) | Self::Absent => Kind::Bool,
            Self::Int(_) => Kind::Int,
            Self::Real(_) => Kind::Real,
            Self::Text(_) => Kind::Text,
        }
    }

    /// The value of a number of either kind.
    pub fn as_real(&self) -> Option<f64> {
        match *self {
            Self::Int(int) => Some(int as f64),
            Self::Real(real) => Some(real),
            Self::Bool(_) | Self::Text(_) | Self::Absent => None,
        }
    }

    /// A number, or 1 for yes and 0 for no.
    pub fn as_score(&self) -> Option<f64> {
        match *self {
            Self::Bool(flag) => Some(f64::from(flag)),
            _ => self.as_real(),
        }
    }

    /// The same value as another kind, if that can hold it.
    pub fn convert(&self, kind: Kind) -> Option<Self> {
        match (self, kind) {
            (Self::Absent, _) => None,
            _ if self.kind() == kind => Some(self.clone()),
            (_, Kind::Text) => Some(self.to_string().as_str().into()),
            (_, Kind::Real) => self.as_score().map(Self::Real),
            (_, Kind::Int) => Self::Real(self.as_score()?).as_int().map(Self::Int),
            (_, Kind::Bool) => {
                self.as_int().filter(|int| (0..=1).contains(int)).map(|int| Self::Bool(int == 1))
            }
        }
    }

    /// The value of a whole number, so `1` and `1.0` mean the same.
    pub fn as_int(&self) -> Option<i64> {
        match *self {
            Self::Int(int) => Some(int),
            Self::Real(real) if real.fract() == 0.0 && real.abs() < i64::MAX as f64 => {
                Some(real as i64)
            }
            _ => None,
        }
    }

    /// The value of text.
    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// Text that tells its kind too, as `1.0` does, for a column that holds several kinds.
    pub fn spelling(&self) -> String {
        match self {
            Self::Real(real) => format!("{real:?}"),
            other => other.to_string(),
        }
    }

    /// The number or the truth value that `text` spells, or else that text.
    pub fn from_spelling(text: &str) -> Self {
        let real = || text.parse().ok().filter(|real: &f64| real.is_finite());
        let number = text.parse().ok().map(Self::Int).or_else(|| real().map(Self::Real));
        number.or_else(|| text.parse().ok().map(Self::Bool)).unwrap_or_else(|| text.into())
    }

    /// Itself among some sorted values, where `1` and `1.0` mean the same.
    pub fn among<'a>(&self, sorted: &'a [Self]) -> Option<&'a Self> {
        let real = self.as_real().map(|real| Self::Real(real + 0.0));
        let mut forms = [Some(self.clone()), self.as_int().map(Self::Int), real].into_iter();
        forms.find_map(|form| sorted.binary_search(&form?).ok()).map(|place| &sorted[place])
    }
}

impl Ord for Value {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => a.cmp(b),
            (Self::Int(a), Self::Int(b)) => a.cmp(b),
            (Self::Real(a), Self::Real(b)) => a.total_cmp(b),
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            (Self::Absent, _) | (_, Self::Absent) => {
                matches!(self, Self::Absent).cmp(&matches!(other, Self::Absent))
            }
            _ => self.kind().cmp(&other.kind()),
        }
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Value {}

/// Prints a value as it is typed on a command line. A real reads back exactly.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => value.fmt(f),
            Self::Int(value) => value.fmt(f),
            Self::Real(value) => value.fmt(f),
            Self::Text(value) => value.fmt(f),
            Self::Absent => Ok(()),
        }
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<i64> for Value {
    fn from(value: i64) -> Self {
        Self::Int(value)
    }
}

impl From<f64> for Value {
    fn from(value: f64) -> Self {
        Self::Real(value)
    }
}

impl From<&str> for Value {
    fn from(value: &str) -> Self {
        Self::Text(value.into())
    }
}
