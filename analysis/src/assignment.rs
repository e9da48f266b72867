//! Values by name: the `[compare]` values that make an arm, or the tuned settings of a pick.

use std::ops::Deref;
use std::sync::Arc;

use serde::{Serialize, Serializer};
use uphill_game::Value;
use uphill_tables::Column;

/// Settings and their values, in the tables' order. Clones share them, and in JSON they are an
/// object.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Assignment(Arc<[(Arc<str>, Value)]>);

/// One combination of the `[compare]` values. A study without any has one, empty.
pub type Arm = Assignment;

impl Assignment {
    /// The value of the setting with this name.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.iter().find(|(found, _)| **found == *name).map(|(_, value)| value)
    }

    pub(crate) fn new(names: &[Arc<str>], values: impl IntoIterator<Item = Value>) -> Self {
        Self(names.iter().cloned().zip(values).collect())
    }

    pub(crate) fn with_value(&self, place: usize, value: Value) -> Self {
        let mut pairs = self.to_vec();
        pairs[place].1 = value;
        Self(pairs.into())
    }

    pub(crate) fn names(columns: &[Column]) -> Vec<Arc<str>> {
        columns.iter().map(|column| column.name.as_str().into()).collect()
    }
}

impl Deref for Assignment {
    type Target = [(Arc<str>, Value)];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl Serialize for Assignment {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter().map(|(name, value)| (name, value)))
    }
}
