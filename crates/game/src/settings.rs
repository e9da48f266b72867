//! The values of a game's settings, and reading them by name.

use std::cmp::Ordering;
use std::ops::Deref;
use std::sync::Arc;

use crate::{File, Invalid, Setting, Value};

/// A value for each of a game's settings, in the schema's order and of its domain's kind.
#[derive(Clone, Debug)]
pub struct Settings {
    values: Box<[Value]>,
    /// What the values that name files stand for in one game, by their places.
    files: Vec<(usize, Arc<File>)>,
}

/// Settings by their names. Asking for one that the game does not have is a bug, and panics.
#[derive(Clone, Copy, Debug)]
pub struct Named<'a> {
    schema: &'a [Setting],
    settings: &'a Settings,
}

impl Settings {
    /// Replaces one value with another that the setting has [admitted](Setting::admit).
    pub fn set(&mut self, index: usize, value: Value) {
        self.values[index] = value;
        self.files.retain(|(place, _)| *place != index);
    }

    /// Supplies the file that one value names.
    pub fn attach(&mut self, index: usize, file: Arc<File>) {
        self.files.insert(0, (index, file));
    }

    pub fn file(&self, index: usize) -> Option<&File> {
        self.files.iter().find(|(place, _)| *place == index).map(|(_, file)| &**file)
    }

    pub fn named<'a>(&'a self, schema: &'a [Setting]) -> Named<'a> {
        Named { schema, settings: self }
    }
}

impl<'a> Named<'a> {
    pub fn flag(self, name: &str) -> bool {
        self.settings[self.place(name)] == Value::Bool(true)
    }

    pub fn int(self, name: &str) -> i64 {
        self.settings[self.place(name)].as_int().expect("the setting is an integer")
    }

    pub fn real(self, name: &str) -> f64 {
        self.settings[self.place(name)].as_real().expect("the setting is a number")
    }

    pub fn text(self, name: &str) -> &'a str {
        self.settings[self.place(name)].as_text().expect("the setting is text")
    }

    pub fn is_default(self, name: &str) -> bool {
        let place = self.place(name);
        self.settings[place] == self.schema[place].default
    }

    /// What the chosen name stands for among `choices`.
    pub fn choice<T: Copy>(self, name: &str, choices: &[(&str, T)]) -> T {
        let chosen = self.text(name);
        choices.iter().find(|choice| choice.0 == chosen).expect("the setting is a choice").1
    }

    /// The file for this game, unless the setting is empty.
    pub fn file(self, name: &str) -> Result<Option<&'a File>, Invalid> {
        let place = self.place(name);
        match (self.settings.file(place), self.text(name)) {
            (Some(file), _) => Ok(Some(file)),
            (None, "") => Ok(None),
            (None, path) => Err(Invalid(format!("`{name}` names {path}, which was not read"))),
        }
    }

    fn place(self, name: &str) -> usize {
        let place = self.schema.iter().position(|setting| setting.name == name);
        place.unwrap_or_else(|| panic!("the game has no setting `{name}`"))
    }
}

impl Deref for Settings {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.values
    }
}

impl FromIterator<Value> for Settings {
    fn from_iter<I: IntoIterator<Item = Value>>(values: I) -> Self {
        Self { values: values.into_iter().collect(), files: Vec::new() }
    }
}

impl Ord for Settings {
    fn cmp(&self, other: &Self) -> Ordering {
        self.values.cmp(&other.values)
    }
}

impl PartialOrd for Settings {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Settings {
    fn eq(&self, other: &Self) -> bool {
        self.values == other.values
    }
}

impl Eq for Settings {}
