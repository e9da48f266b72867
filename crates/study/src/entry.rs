//! Reads typed values out of TOML, remembering where each one stands.

use std::fmt::Display;
use std::ops::RangeInclusive;

use uphill_game::{Unknown, Value};

use crate::{Key, Mistake};

/// A value in a study, and its key. A method that reads it as some type fails with a [`Mistake`]
/// that points here.
#[derive(Clone)]
pub struct Entry<'a> {
    key: Key,
    value: &'a toml::Value,
}

/// A table in a study, and its key.
#[derive(Clone)]
pub struct Table<'a> {
    key: Key,
    table: &'a toml::Table,
}

impl<'a> Table<'a> {
    pub(crate) fn new(key: Key, table: &'a toml::Table) -> Self {
        Self { key, table }
    }

    /// Where it stands.
    pub fn key(&self) -> &Key {
        &self.key
    }

    /// Refuses any key but these, and suggests the nearest.
    pub fn allow_only(&self, names: &[&str]) -> Result<(), Mistake> {
        for (name, entry) in self.entries() {
            Unknown::position("key", name, names.iter().copied()).map_err(|e| entry.bad_key(e))?;
        }
        Ok(())
    }

    /// The entry with this name, if the study has it.
    pub fn get(&self, name: &str) -> Option<Entry<'a>> {
        Some(Entry { key: self.key.join(name), value: self.table.get(name)? })
    }

    /// What `read` makes of the entry with this name, if the study has it.
    pub fn read<T>(
        &self,
        name: &str,
        read: impl FnOnce(&Entry<'a>) -> Result<T, Mistake>,
    ) -> Result<Option<T>, Mistake> {
        self.get(name).as_ref().map(read).transpose()
    }

    /// Every name and entry, in the study's order.
    pub fn entries(&self) -> impl Iterator<Item = (&'a str, Entry<'a>)> {
        self.table.iter().map(|(name, value)| (&**name, Entry { key: self.key.join(name), value }))
    }
}

impl<'a> Entry<'a> {
    /// A mistake that lies in giving this key.
    pub fn bad_key(&self, why: impl Display) -> Mistake {
        self.key.bad_key(why)
    }

    /// A mistake that lies in its value.
    pub fn bad_value(&self, why: impl Display) -> Mistake {
        self.key.bad_value(why)
    }

    /// Its value should be `what`, such as "a list of words".
    pub fn expected(&self, what: &str) -> Mistake {
        self.key.expected_toml(what, self.value)
    }

    pub(crate) fn raw(&self) -> &'a toml::Value {
        self.value
    }

    /// Its value as a table.
    pub fn table(&self) -> Result<Table<'a>, Mistake> {
        let table = self.value.as_table().ok_or_else(|| self.expected("a table"))?;
        Ok(Table::new(self.key.clone(), table))
    }

    /// Its value as a list.
    pub fn items(&self) -> Result<Vec<Self>, Mistake> {
        let list = self.value.as_array().ok_or_else(|| self.expected("a [list]"))?;
        let item = |(index, value)| Self { key: self.key.item(index), value };
        Ok(list.iter().enumerate().map(item).collect())
    }

    /// Its value as a list, each item of which `read` reads.
    pub fn list<T>(&self, read: impl Fn(&Self) -> Result<T, Mistake>) -> Result<Vec<T>, Mistake> {
        self.items()?.iter().map(read).collect()
    }

    /// Its value as one number, text or flag.
    pub fn value(&self) -> Result<Value, Mistake> {
        match *self.value {
            toml::Value::Boolean(flag) => Ok(Value::Bool(flag)),
            toml::Value::String(ref text) => Ok(Value::from(&**text)),
            toml::Value::Integer(int) => Ok(Value::Int(int)),
            toml::Value::Float(real) if real.is_finite() => Ok(Value::Real(real)),
            toml::Value::Float(_) => Err(self.expected("a finite number")),
            _ => Err(self.expected("one value")),
        }
    }

    /// Its value as text.
    pub fn text(&self) -> Result<&'a str, Mistake> {
        self.value.as_str().ok_or_else(|| self.expected("text in quotes"))
    }

    /// Its value as true or false.
    pub fn flag(&self) -> Result<bool, Mistake> {
        self.value.as_bool().ok_or_else(|| self.expected("true or false"))
    }

    /// Its value as a number of either kind.
    pub fn real(&self) -> Result<f64, Mistake> {
        self.value()?.as_real().ok_or_else(|| self.expected("a number"))
    }

    /// Its value as a whole number that is not negative.
    pub fn whole(&self) -> Result<u64, Mistake> {
        let whole = self.value()?.as_int().and_then(|int| u64::try_from(int).ok());
        whole.ok_or_else(|| self.expected("a whole number that is not negative"))
    }

    /// Its value as a whole number within `allowed`.
    pub fn count(&self, allowed: RangeInclusive<u64>) -> Result<u64, Mistake> {
        self.key.count(self.whole()?, allowed)
    }
}
