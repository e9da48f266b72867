//! Reads typed values out of a TOML document, remembering where each one stands.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::{Range, RangeInclusive};

use toml::Spanned;
use toml::de::{DeTable, DeValue};
use uphill_game::{Unknown, Value};

use crate::error::Mistake;

/// A key and its value. The items of a list share its key.
#[derive(Clone)]
pub struct Entry<'a> {
    pub name: &'a str,
    /// The dotted key from the top of the file.
    path: String,
    key_span: Range<usize>,
    value: &'a Spanned<DeValue<'a>>,
}

/// A table's entries in the file's order. One that the file leaves out is empty.
#[derive(Default)]
pub struct Table<'a>(pub Vec<Entry<'a>>);

impl<'a> Table<'a> {
    pub fn new(table: &'a DeTable<'a>, prefix: &str) -> Self {
        let entries = table.iter().map(|(key, value)| Entry {
            name: key.get_ref(),
            path: format!("{prefix}{}", key.get_ref().escape_debug()),
            key_span: key.span(),
            value,
        });
        let mut entries: Vec<_> = entries.collect();
        entries.sort_by_key(|entry| entry.key_span.start);
        Self(entries)
    }

    pub fn of(entry: Option<&Entry<'a>>) -> Result<Self, Mistake> {
        entry.map_or(Ok(Self::default()), Entry::table)
    }

    /// The entries with these names, which are the only ones allowed.
    pub fn keys<const N: usize>(self, names: [&str; N]) -> Result<[Option<Entry<'a>>; N], Mistake> {
        let mut found = [const { None }; N];
        for entry in self.0 {
            let index =
                Unknown::position("key", entry.name, names).map_err(|e| entry.bad_key(e))?;
            found[index] = Some(entry);
        }
        Ok(found)
    }
}

impl<'a> Entry<'a> {
    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn bad_key(&self, why: impl Display) -> Mistake {
        Mistake { span: self.key_span.clone(), message: format!("{}: {why}", self.path) }
    }

    pub fn bad_value(&self, why: impl Display) -> Mistake {
        Mistake { span: self.value.span(), ..self.bad_key(why) }
    }

    pub fn expected(&self, what: &str) -> Mistake {
        let found = match self.value.get_ref() {
            DeValue::String(text) => format!("the text {text:?}"),
            DeValue::Array(_) => "a list".to_owned(),
            DeValue::Table(_) => "a table".to_owned(),
            DeValue::Datetime(_) => "a date".to_owned(),
            DeValue::Integer(int) => int.to_string(),
            DeValue::Float(real) => real.to_string(),
            DeValue::Boolean(flag) => flag.to_string(),
        };
        self.bad_value(format_args!("expected {what}, not {found}"))
    }

    pub fn table(&self) -> Result<Table<'a>, Mistake> {
        let table = self.value.get_ref().as_table().ok_or_else(|| self.expected("a table"))?;
        Ok(Table::new(table, &format!("{}.", self.path)))
    }

    pub fn items(&self) -> Result<Vec<Self>, Mistake> {
        let list = self.value.get_ref().as_array().ok_or_else(|| self.expected("a [list]"))?;
        Ok(list.iter().map(|value| Self { value, ..self.clone() }).collect())
    }

    /// A list of at least one item, each read by `read`, with no two alike. It comes back sorted by
    /// `key`, so that its order in the file changes nothing.
    pub fn set<T, K: Ord + Display>(
        &self,
        read: impl Fn(&Self) -> Result<T, Mistake>,
        key: impl Fn(&T) -> K,
    ) -> Result<Vec<T>, Mistake> {
        let mut items = BTreeMap::new();
        for entry in self.items()? {
            let item = read(&entry)?;
            if let Some(twin) = items.insert(key(&item), item) {
                return Err(entry.bad_value(format_args!("{} is listed twice", key(&twin))));
            }
        }
        if items.is_empty() {
            return Err(self.bad_value("the list is empty"));
        }
        Ok(items.into_values().collect())
    }

    pub fn value(&self) -> Result<Value, Mistake> {
        let value = match self.value.get_ref() {
            DeValue::Boolean(flag) => Some(Value::Bool(*flag)),
            DeValue::String(text) => Some(Value::from(&**text)),
            DeValue::Integer(int) => {
                i64::from_str_radix(int.as_str(), int.radix()).ok().map(Value::Int)
            }
            DeValue::Float(real) => {
                real.as_str().parse().ok().filter(|real: &f64| real.is_finite()).map(Value::Real)
            }
            _ => return Err(self.expected("one value")),
        };
        value.ok_or_else(|| self.expected("a finite number that fits in 64 bits"))
    }

    pub fn text(&self) -> Result<&'a str, Mistake> {
        self.value.get_ref().as_str().ok_or_else(|| self.expected("text in quotes"))
    }

    pub fn flag(&self) -> Result<bool, Mistake> {
        self.value.get_ref().as_bool().ok_or_else(|| self.expected("true or false"))
    }

    pub fn real(&self) -> Result<f64, Mistake> {
        self.value()?.as_real().ok_or_else(|| self.expected("a number"))
    }

    pub fn int(&self) -> Result<i64, Mistake> {
        self.value()?.as_int().ok_or_else(|| self.expected("a whole number"))
    }

    pub fn count(&self, allowed: RangeInclusive<u64>) -> Result<u64, Mistake> {
        let count = self.value()?.as_int().and_then(|int| u64::try_from(int).ok());
        count.filter(|count| allowed.contains(count)).ok_or_else(|| {
            self.expected(&format!("a whole number from {} to {}", allowed.start(), allowed.end()))
        })
    }
}
