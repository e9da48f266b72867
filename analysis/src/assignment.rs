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

    /// With other values, each made from its place, its name and itself.
    pub(crate) fn map_values(&self, change: impl Fn(usize, &str, &Value) -> Value) -> Self {
        let pairs = self.iter().enumerate();
        Self(
            pairs
                .map(|(place, (name, value))| (Arc::clone(name), change(place, name, value)))
                .collect(),
        )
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
