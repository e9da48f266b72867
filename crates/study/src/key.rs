//! A place in a study, by its keys, and what can be wrong there.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::ops::RangeInclusive;

use uphill_game::Value;

use crate::{Mistake, write};

/// The way from the top of a study to one of its values, such as `tune.pill.min`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key(pub(crate) Vec<Segment>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Segment {
    Name(String),
    Item(usize),
}

impl Key {
    /// The key with these names, from the top.
    pub fn new<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        Self(names.into_iter().map(|name| Segment::Name(name.to_owned())).collect())
    }

    /// A key in the table that is here.
    pub fn join(&self, name: &str) -> Self {
        self.with(Segment::Name(name.to_owned()))
    }

    /// An item of the list that is here.
    pub fn item(&self, index: usize) -> Self {
        self.with(Segment::Item(index))
    }

    fn with(&self, segment: Segment) -> Self {
        Self(self.0.iter().cloned().chain([segment]).collect())
    }

    /// Its names, from the top.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|segment| match segment {
            Segment::Name(name) => Some(&**name),
            Segment::Item(_) => None,
        })
    }

    /// A mistake that lies in giving this key.
    pub fn bad_key(&self, why: impl Display) -> Mistake {
        Mistake { key: self.clone(), is_in_value: false, why: why.to_string() }
    }

    /// A mistake that lies in its value.
    pub fn bad_value(&self, why: impl Display) -> Mistake {
        Mistake { is_in_value: true, ..self.bad_key(why) }
    }

    /// Its value is `found`, and should be `what`.
    pub(crate) fn expected(&self, what: &str, found: &Value) -> Mistake {
        self.expected_toml(what, &write::value(found))
    }

    pub(crate) fn expected_toml(&self, what: &str, found: &toml::Value) -> Mistake {
        let found = match found {
            toml::Value::String(text) => format!("the text {text:?}"),
            toml::Value::Array(_) => "a list".to_owned(),
            toml::Value::Table(_) => "a table".to_owned(),
            toml::Value::Datetime(_) => "a date".to_owned(),
            number_or_flag => number_or_flag.to_string(),
        };
        self.bad_value(format_args!("expected {what}, not {found}"))
    }

    /// The count that is here, if it is within `allowed`.
    pub(crate) fn count(&self, count: u64, allowed: RangeInclusive<u64>) -> Result<u64, Mistake> {
        if allowed.contains(&count) {
            return Ok(count);
        }
        let (least, most) = allowed.into_inner();
        Err(self
            .bad_value(format_args!("expected a whole number from {least} to {most}, not {count}")))
    }

    /// The list that is here, each item read by `read`. It must have at least one, and no two alike.
    /// It comes back sorted by `name`, so that its order in the study changes nothing.
    pub(crate) fn set<I, T, K: Ord + Display>(
        &self,
        items: &[I],
        mut read: impl FnMut(&Self, &I) -> Result<T, Mistake>,
        name: impl Fn(&T) -> K,
    ) -> Result<Vec<T>, Mistake> {
        let mut sorted = BTreeMap::new();
        for (index, item) in items.iter().enumerate() {
            let key = self.item(index);
            let item = read(&key, item)?;
            if let Some(twin) = sorted.insert(name(&item), item) {
                return Err(key.bad_value(format_args!("{} is listed twice", name(&twin))));
            }
        }
        if sorted.is_empty() {
            return Err(self.bad_value("the list is empty"));
        }
        Ok(sorted.into_values().collect())
    }
}

impl Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (place, name) in self.names().enumerate() {
            write!(f, "{}{}", if place > 0 { "." } else { "" }, name.escape_debug())?;
        }
        Ok(())
    }
}
