//! The values of a game's settings, by name or by place.

use std::cmp::Ordering;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use crate::{File, Invalid, Setting, Unknown, Value};

/// A value for each of a list of [`Setting`]s, of its domain's kind. It derefs to the values, in
/// the list's order.
///
/// Asking by name for a setting that is not in the list, or as another kind, is a bug and panics.
///
/// ```
/// use uphill_game::{Setting, Settings};
///
/// let settings = Settings::defaults([Setting::real("aim", "The height", -10.0..=10.0, 2.0)].into());
/// assert_eq!(settings.real("aim"), 2.0);
/// ```
#[derive(Clone)]
pub struct Settings {
    declared: Arc<[Setting]>,
    values: Box<[Value]>,
    /// What the values that name files stand for in one game, by their places.
    files: Vec<(usize, Arc<File>)>,
}

impl Settings {
    /// Each setting at its default.
    pub fn defaults(declared: Arc<[Setting]>) -> Self {
        let values = declared.iter().map(|setting| setting.default.clone()).collect();
        Self { declared, values, files: Vec::new() }
    }

    /// The settings with these values, unless there is not one for each.
    pub fn from_values(declared: Arc<[Setting]>, values: Box<[Value]>) -> Option<Self> {
        (declared.len() == values.len()).then(|| Self { declared, values, files: Vec::new() })
    }

    /// Replaces one value with another that the setting has [admitted](Setting::admit).
    pub fn set(&mut self, place: usize, value: Value) {
        self.values[place] = value;
        self.files.retain(|(attached, _)| *attached != place);
    }

    /// Supplies the file that one value names.
    pub fn attach(&mut self, place: usize, file: Arc<File>) {
        self.files.retain(|(attached, _)| *attached != place);
        self.files.push((place, file));
    }

    /// The file that has been [attached](Self::attach) at this place.
    pub fn attached(&self, place: usize) -> Option<&File> {
        self.files.iter().find(|(attached, _)| *attached == place).map(|(_, file)| &**file)
    }

    /// Each setting's name and value. One that does not apply is left out.
    pub fn named(&self) -> impl Iterator<Item = (&str, &Value)> {
        let pairs = self.declared.iter().map(|setting| &*setting.name).zip(&self.values);
        pairs.filter(|(_, value)| **value != Value::Absent)
    }

    /// The `name=value` words that turn the defaults into these settings.
    pub fn assignments(&self) -> Vec<String> {
        let pairs = self.declared.iter().zip(&self.values);
        let changed = pairs.filter(|(setting, value)| setting.default != **value);
        changed.map(|(setting, value)| format!("{}={value}", setting.name)).collect()
    }

    /// A setting's value, of whatever kind.
    #[track_caller]
    pub fn value(&self, name: &str) -> &Value {
        &self.values[self.place(name)]
    }

    /// A setting that is true or false.
    #[track_caller]
    pub fn flag(&self, name: &str) -> bool {
        *self.value(name) == Value::Bool(true)
    }

    /// A setting that is an integer.
    #[track_caller]
    pub fn int(&self, name: &str) -> i64 {
        let Some(value) = self.value(name).as_int() else { panic!("`{name}` is not an integer") };
        value
    }

    /// A setting that is a number of either kind.
    #[track_caller]
    pub fn real(&self, name: &str) -> f64 {
        let Some(value) = self.value(name).as_real() else { panic!("`{name}` is not a number") };
        value
    }

    /// A setting that is a choice, or a path.
    #[track_caller]
    pub fn text(&self, name: &str) -> &str {
        let Some(value) = self.value(name).as_text() else { panic!("`{name}` is not text") };
        value
    }

    /// What the chosen name stands for among `choices`.
    #[track_caller]
    pub fn choice<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> T {
        let chosen = self.text(name);
        choices.iter().find(|choice| choice.0 == chosen).expect("the setting is a choice").1
    }

    /// The file for this game, unless the setting is empty.
    #[track_caller]
    pub fn file(&self, name: &str) -> Result<Option<&File>, Invalid> {
        match (self.attached(self.place(name)), self.text(name)) {
            (Some(file), _) => Ok(Some(file)),
            (None, "") => Ok(None),
            (None, path) => Err(Invalid(format!("`{name}` names {path}, which was not read"))),
        }
    }

    /// Whether a setting has its default.
    #[track_caller]
    pub fn is_default(&self, name: &str) -> bool {
        let place = self.place(name);
        self.values[place] == self.declared[place].default
    }

    #[track_caller]
    fn place(&self, name: &str) -> usize {
        match Unknown::position("setting", name, self.declared.iter().map(|it| &*it.name)) {
            Ok(place) => place,
            Err(unknown) => panic!("{unknown}"),
        }
    }
}

impl Deref for Settings {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.values
    }
}

impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.named()).finish()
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
