//! A game's description of itself: its settings with their domains, and its outcomes.

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::spelling::MOST_LISTED;
use crate::{Kind, Outcome, Role, Settings, Unknown, Value};

/// A game's description of itself.
#[derive(Clone, Debug, Default)]
pub struct Schema {
    /// What a study file and the command line call it.
    pub name: String,
    /// A few words for `uphill games`.
    pub about: String,
    /// The version of the rules. Raise it whenever an outcome could change. A new setting whose
    /// default plays as before needs no new version, and nor does a new outcome.
    pub rules: u32,
    /// In the order of the tables' columns.
    pub settings: Arc<[Setting]>,
    /// In the order of each game's [values](crate::Outcomes::values).
    pub outcomes: Vec<Outcome>,
}

/// Something about a game, or a method, that a study can set.
#[derive(Clone, Debug)]
pub struct Setting {
    /// Its name in a study file and in the tables.
    pub name: String,
    /// A few words for `uphill games`.
    pub about: String,
    /// The values that it may take.
    pub domain: Domain,
    /// Its value unless a study gives another, or [`Value::Absent`] if a study must.
    pub default: Value,
}

/// The values that a setting may take. Ranges include both ends.
#[derive(Clone, Debug, PartialEq)]
pub enum Domain {
    /// True or false.
    Bool,
    /// Whole numbers.
    Int {
        /// The least.
        min: i64,
        /// The greatest.
        max: i64,
    },
    /// Any numbers.
    Real {
        /// The least.
        min: f64,
        /// The greatest.
        max: f64,
    },
    /// One of some names.
    Choice(Vec<String>),
    /// One of these sorted values of several kinds, or any other number. No name among them
    /// [spells](Value::from_spelling) a value of another kind.
    Mixed(Vec<Value>),
    /// The path of a text file, or of several, which are then the study's instances. It may be
    /// empty. The game gets [the file](crate::Settings::file) and never touches the disk.
    File,
    /// A file with a neural network of this shape, which a method may evolve.
    Network {
        /// How many values it takes.
        inputs: u32,
        /// How many it gives.
        outputs: u32,
    },
}

/// Why a game does not accept some settings.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Invalid(pub String);

impl From<Unknown> for Invalid {
    fn from(unknown: Unknown) -> Self {
        Self(unknown.to_string())
    }
}

impl Schema {
    /// Each setting at its default.
    pub fn defaults(&self) -> Settings {
        Settings::defaults(Arc::clone(&self.settings))
    }

    /// The place of the setting with this name.
    pub fn setting_index(&self, name: &str) -> Result<usize, Unknown> {
        Unknown::position("setting", name, self.settings.iter().map(|setting| &*setting.name))
    }

    /// The place of the outcome with this name.
    pub fn outcome_index(&self, name: &str) -> Result<usize, Unknown> {
        Unknown::position("outcome", name, self.outcomes.iter().map(|outcome| &*outcome.name))
    }

    /// The place of the first outcome with this role.
    pub fn outcome_with(&self, role: Role) -> Option<usize> {
        self.outcomes.iter().position(|outcome| outcome.role == role)
    }

    /// `base` with some settings changed, each given by its name and its value as typed.
    pub fn assign<'a>(
        &self,
        mut base: Settings,
        changes: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Settings, Invalid> {
        for (name, text) in changes {
            let index = self.setting_index(name)?;
            base.set(index, self.settings[index].parse(text)?);
        }
        Ok(base)
    }
}

impl Setting {
    /// A setting of any domain.
    pub fn new(name: &str, about: &str, domain: Domain, default: impl Into<Value>) -> Self {
        Self { name: name.into(), about: about.into(), domain, default: default.into() }
    }

    /// A whole number.
    pub fn int(name: &str, about: &str, range: RangeInclusive<i64>, default: i64) -> Self {
        let (min, max) = range.into_inner();
        Self::new(name, about, Domain::Int { min, max }, default)
    }

    /// Any number.
    pub fn real(name: &str, about: &str, range: RangeInclusive<f64>, default: f64) -> Self {
        let (min, max) = range.into_inner();
        Self::new(name, about, Domain::Real { min, max }, default)
    }

    /// A choice whose default is the first name.
    pub fn choice<'a>(name: &str, about: &str, names: impl IntoIterator<Item = &'a str>) -> Self {
        let names: Vec<String> = names.into_iter().map(String::from).collect();
        let default = Value::from(names[0].as_str());
        Self::new(name, about, Domain::Choice(names), default)
    }

    /// A [file](Domain::File), which by default is none.
    pub fn file(name: &str, about: &str) -> Self {
        Self::new(name, about, Domain::File, "")
    }

    /// Checks `value` against the domain, and returns it as the domain's kind.
    pub fn admit(&self, value: &Value) -> Result<Value, Invalid> {
        let admitted = match (&self.domain, value) {
            (Domain::Bool, Value::Bool(_)) => Some(value.clone()),
            (domain, Value::Text(_)) if domain.is_file() => Some(value.clone()),
            (Domain::Int { min, max }, _) => {
                value.as_int().filter(|int| (min..=max).contains(&int)).map(Value::Int)
            }
            (Domain::Real { min, max }, _) => {
                // Adding zero makes -0 and 0 the same key.
                let real = value.as_real().filter(|real| (min..=max).contains(&real));
                real.map(|real| Value::Real(real + 0.0))
            }
            (Domain::Choice(choices), Value::Text(text)) => {
                // A list that is long enough to matter comes from a study, which sorts it.
                if choices.binary_search_by(|choice| choice.as_str().cmp(text)).is_err() {
                    let what = format!("`{}` value", self.name);
                    Unknown::position(&what, text, choices.iter().map(String::as_str))?;
                }
                Some(value.clone())
            }
            (Domain::Mixed(all), _) => {
                value.among(all).or(value.as_real().and(Some(value))).cloned()
            }
            _ => None,
        };
        admitted.ok_or_else(|| {
            let found = match value {
                Value::Text(text) => format!("the text {text:?}"),
                other => other.to_string(),
            };
            let wanted = match &self.domain {
                Domain::Choice(all) if all.len() > MOST_LISTED => "one of its choices".to_owned(),
                Domain::Mixed(all) if all.len() > MOST_LISTED => "one of its choices".to_owned(),
                domain => domain.to_string(),
            };
            Invalid(format!("`{}` must be {wanted}, not {found}", self.name))
        })
    }

    /// Reads a value as it is typed on a command line.
    pub fn parse(&self, text: &str) -> Result<Value, Invalid> {
        let typed = match self.domain {
            Domain::Bool => text.parse().map(Value::Bool).ok(),
            Domain::Int { .. } | Domain::Real { .. } => {
                text.parse().map(Value::Int).or_else(|_| text.parse().map(Value::Real)).ok()
            }
            Domain::Mixed(_) => Some(Value::from_spelling(text)),
            Domain::Choice(_) | Domain::File | Domain::Network { .. } => None,
        };
        self.admit(&typed.unwrap_or_else(|| text.into()))
    }
}

impl Domain {
    /// Whether its values name files.
    pub fn is_file(&self) -> bool {
        matches!(self, Self::File | Self::Network { .. })
    }

    /// The names that it has as values.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let (names, values): (&[String], &[Value]) = match self {
            Self::Choice(names) => (names, &[]),
            Self::Mixed(values) => (&[], values),
            _ => (&[], &[]),
        };
        names.iter().map(String::as_str).chain(values.iter().filter_map(Value::as_text))
    }

    /// The kind of its values, or text if they are mixed.
    pub fn kind(&self) -> Kind {
        match self {
            Self::Bool => Kind::Bool,
            Self::Int { .. } => Kind::Int,
            Self::Real { .. } => Kind::Real,
            Self::Choice(_) | Self::Mixed(_) | Self::File | Self::Network { .. } => Kind::Text,
        }
    }
}

impl fmt::Display for Domain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => write!(f, "true or false"),
            Self::Int { min: i64::MIN, max: i64::MAX } => write!(f, "an integer"),
            Self::Real { min: f64::MIN, max: f64::MAX } => write!(f, "a number"),
            Self::Int { min, max } => write!(f, "an integer from {min} to {max}"),
            Self::Real { min, max } => write!(f, "a number from {min} to {max}"),
            Self::Choice(choices) => write!(f, "one of {}", choices.join(", ")),
            Self::Mixed(all) => {
                write!(f, "one of {}", Vec::from_iter(all.iter().map(Value::spelling)).join(", "))
            }
            Self::File => write!(f, "the path of a file, a folder or a glob"),
            Self::Network { inputs, outputs } => {
                write!(f, "the path of a network with {inputs} inputs and {outputs} outputs")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn setting(domain: Domain) -> Setting {
        Setting::new("x", "", domain, 0)
    }

    #[test]
    fn numbers_take_their_domains_kind() {
        assert_eq!(setting(Domain::Int { min: 0, max: 4 }).parse("4.0"), Ok(Value::Int(4)));
        let real = setting(Domain::Real { min: -1.0, max: 1.0 });
        assert_eq!(real.parse("1"), Ok(Value::Real(1.0)));
        assert_eq!(real.parse("-0.0"), Ok(Value::Real(0.0)));
    }

    #[test]
    fn values_outside_the_domain_are_refused() {
        let int = setting(Domain::Int { min: 0, max: 4 });
        let real = setting(Domain::Real { min: -1.0, max: 1.0 });
        for text in ["5", "-2", "1.5", "nan", "inf", "", "1,0"] {
            assert!(int.parse(text).is_err() && real.parse(text).is_err(), "{text}");
        }
        assert_eq!(int.parse("5").unwrap_err().0, "`x` must be an integer from 0 to 4, not 5");
    }
}
