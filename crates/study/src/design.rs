//! Which settings a study plays: those that are fixed, its arms, and the space that it tunes in.

use std::sync::Arc;

use uphill_game::{Invalid, Kind, Setting, Settings, Value};
use uphill_search::{Point, Rules, Space};

/// A study's settings. Arms are in the tables' order, which is that of their values.
#[derive(Clone, Debug)]
pub struct Design {
    /// The game's defaults, under `[set]`.
    pub base: Settings,
    /// One for each line of `[compare]`, in the game's order.
    pub axes: Vec<Axis>,
    /// One for each combination of their values that is not forbidden.
    pub arms: Vec<Arm>,
    /// The tuned settings, in the game's order.
    pub space: Arc<Space>,
    /// The tuned settings as the user has them today. They may lie outside the space.
    pub baseline: Option<Point>,
    pub(crate) declared: Arc<[Setting]>,
}

/// One line of `[compare]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    /// The setting's place among the game's.
    pub setting: usize,
    /// Its values, sorted.
    pub values: Vec<Value>,
}

/// One combination of the compared values.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Arm {
    /// One for each axis.
    pub values: Vec<Value>,
    /// Names the arm by what it is, for seeds and the journal.
    pub key: String,
}

impl Arm {
    pub(crate) fn every(axes: &[Axis], declared: &[Setting]) -> Vec<Self> {
        axes.iter().fold(vec![Self::default()], |arms, axis| {
            let name = &declared[axis.setting].name;
            let extend = |arm: &Self, value: &Value| Self {
                values: arm.values.iter().chain([value]).cloned().collect(),
                // The length keeps text with separators in it from making two keys alike.
                key: format!("{}{name}:{}={value};", arm.key, value.to_string().len()),
            };
            arms.iter().flat_map(|arm| axis.values.iter().map(|value| extend(arm, value))).collect()
        })
    }
}

impl Design {
    /// The place among the game's settings of each of the space's dimensions.
    pub fn tuned(&self) -> &[usize] {
        &self.space.rules.tuned
    }

    /// All the game's settings for an arm, with the tuned ones at `point`.
    pub fn settings(&self, arm: usize, point: &[Value]) -> Settings {
        let mut settings = self.base.clone();
        for (axis, value) in self.axes.iter().zip(&self.arms[arm].values) {
            settings.set(axis.setting, value.clone());
        }
        for (&place, value) in self.tuned().iter().zip(point) {
            let value = match (self.declared[place].domain.kind(), value) {
                (Kind::Real, &Value::Int(int)) => Value::Real(int as f64),
                // A setting that does not apply keeps its default, if the game has one.
                (_, Value::Absent) => continue,
                _ => value.clone(),
            };
            settings.set(place, value);
        }
        settings
    }

    /// The arm and the point that give these settings, if any do.
    pub fn find(&self, settings: &Settings) -> Option<(usize, Point)> {
        let values = || self.axes.iter().map(|axis| &settings[axis.setting]);
        let arm = self.arms.binary_search_by(|arm| arm.values.iter().cmp(values())).ok()?;
        let dimensions = self.space.dimensions.iter().zip(self.tuned());
        let point: Vec<_> = dimensions
            .map(|(it, &place)| it.range.convert(&settings[place]).unwrap_or(Value::Absent))
            .collect();
        let point = self.space_of(arm).rules.apply(&point).ok()?;
        (self.space.contains(&point) && self.settings(arm, &point) == *settings)
            .then_some((arm, point))
    }

    /// The space as one arm sees it, since a condition may name what is compared.
    pub fn space_of(&self, arm: usize) -> Arc<Space> {
        if self.space.rules.is_empty() {
            return Arc::clone(&self.space);
        }
        let mut space = Space::clone(&self.space);
        space.rules.settings = self.settings(arm, &[]).to_vec();
        Arc::new(space)
    }

    /// The baseline as one arm plays it.
    pub fn baseline_of(&self, arm: usize) -> Option<Point> {
        self.space_of(arm).rules.apply(self.baseline.as_ref()?).ok()
    }

    /// Settings to play by hand, for a game that has no defaults of its own. Those that have no
    /// value get their arm's first, the baseline's, the `start` or the middle of their range, and
    /// those that do not apply are taken out.
    pub fn complete(&self, given: &Settings) -> Result<Settings, Invalid> {
        let mut settings = given.clone();
        if self.declared.iter().all(|setting| setting.default != Value::Absent) {
            return Ok(settings);
        }
        let middle = self.space.start(&self.space.middle());
        for point in [self.baseline.as_deref().unwrap_or_default(), &middle] {
            for (place, usual) in self.settings(0, point).iter().enumerate() {
                if settings[place] == Value::Absent {
                    settings.set(place, usual.clone());
                }
            }
        }
        let rules = Rules { settings: settings.to_vec(), ..self.space.rules.clone() };
        let point =
            rules.apply(&[]).map_err(|rule| Invalid(format!("`forbid` rules this out: {rule}")))?;
        for (&place, value) in self.tuned().iter().zip(&*point) {
            settings.set(place, value.clone());
        }
        Ok(settings)
    }
}
