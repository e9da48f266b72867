//! Gives a setting another heading where its name would make two columns of one name.

use std::collections::BTreeSet;

use crate::{Field, Layout};

/// What goes before a setting's name where that is taken, as a column's or a placeholder's.
pub const SETTING_PREFIX: &str = "setting_";

/// A table's place among the study's, and a heading in it. Case does not tell headings apart, as SQL
/// ignores it.
type Heading = (usize, String);

impl Layout {
    /// The heading of a setting's columns, before any `start_` or `best_`.
    pub fn heading<'a>(&'a self, setting: &'a str) -> &'a str {
        self.headings.get(setting).map_or(setting, String::as_str)
    }

    /// Puts `setting_` before each setting's name that a table or one of the outcomes has already.
    pub fn with_unique_headings(mut self) -> Self {
        self.headings.clear();
        let mut taken = BTreeSet::new();
        let settings =
            Vec::from_iter(self.compare.iter().chain(&self.tuned).map(|it| it.name.clone()));
        let mut columns = vec![Vec::new(); settings.len()];
        for (place, table) in self.tables().into_iter().enumerate() {
            for field in table.fields(&self) {
                match self.setting_of(field) {
                    Some(setting) => columns[setting].push((place, field)),
                    None => drop(taken.insert(self.heading_in(place, field))),
                }
            }
        }

        // Each name is tried before any longer one, so a setting keeps its own wherever it can.
        let mut waiting = Vec::from_iter(settings.into_iter().zip(columns));
        while !waiting.is_empty() {
            waiting.retain(|(name, columns)| {
                let wanted = Vec::from_iter(columns.iter().map(|it| self.heading_in(it.0, it.1)));
                let is_taken = wanted.iter().any(|heading| taken.contains(heading));
                if is_taken {
                    let longer = format!("{SETTING_PREFIX}{}", self.heading(name));
                    self.headings.insert(name.clone(), longer);
                } else {
                    taken.extend(wanted);
                }
                is_taken
            });
        }
        self
    }

    fn heading_in(&self, table: usize, field: Field) -> Heading {
        (table, field.name(self).to_ascii_lowercase())
    }

    /// The place of a column's setting among the compared ones and then the tuned.
    fn setting_of(&self, field: Field) -> Option<usize> {
        match field {
            Field::Compare(index) => Some(index),
            Field::Setting(index) | Field::StartSetting(index) | Field::BestSetting(index) => {
                Some(self.compare.len() + index)
            }
            _ => None,
        }
    }
}
