//! The values that one tuned setting may take, and how they lie along the unit interval.

use rand::{Rng, RngExt};
use uphill_game::{Kind, Value};
use uphill_neural::Shape;

use crate::Grid;
use crate::methods::neat;

/// Both ends are included. On a `log` range, which lies above 0, equal ratios are equally wide.
#[derive(Clone, Debug, PartialEq)]
pub enum Range {
    /// Whole numbers.
    Int {
        /// The least.
        min: i64,
        /// The greatest.
        max: i64,
        /// Whether equal ratios are equally wide.
        log: bool,
        /// The climber's stride.
        step: Step<i64>,
    },
    /// Any numbers.
    Real {
        /// The least.
        min: f64,
        /// The greatest.
        max: f64,
        /// Whether equal ratios are equally wide.
        log: bool,
        /// The climber's stride.
        step: Step<f64>,
    },
    /// Evenly spaced numbers, of which the climber steps to the next.
    Grid(Grid),
    /// Sorted, and at least one. They may be of several kinds.
    Choices(Vec<Value>),
    /// Every network of this shape, as JSON. They lie along no line, so only `neat` moves here.
    Network(Shape),
}

/// The climber's stride.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step<T> {
    /// The same length everywhere.
    Fixed(T),
    /// A percentage of the value that is stepped from.
    Percent(f64),
}

/// A percentage is never taken of less than this share of a linear range, or 0 would be a trap.
const SMALLEST_SHARE: f64 = 0.01;

impl Range {
    /// The kind of its values, or text if they are [mixed](Self::is_mixed).
    pub fn kind(&self) -> Kind {
        if self.is_mixed() { Kind::Text } else { self.ends()[0].kind() }
    }

    /// Whether it has choices of several kinds, such as names and numbers.
    pub fn is_mixed(&self) -> bool {
        matches!(self, Self::Choices(all) if all[0].kind() != all[all.len() - 1].kind())
    }

    /// Its least value and its greatest.
    pub fn ends(&self) -> [Value; 2] {
        match *self {
            Self::Int { min, max, .. } => [min, max].map(Value::Int),
            Self::Real { min, max, .. } => [min, max].map(Value::Real),
            Self::Grid(grid) => [0, grid.steps].map(|index| grid.value(index)),
            Self::Choices(ref all) => [all[0].clone(), all[all.len() - 1].clone()],
            Self::Network(shape) => [shape; 2].map(neat::blank),
        }
    }

    /// Whether it holds `value`, which must be of its kind.
    pub fn contains(&self, value: &Value) -> bool {
        match (self, value) {
            (Self::Int { min, max, .. }, Value::Int(int)) => (min..=max).contains(&int),
            (Self::Real { min, max, .. }, Value::Real(real)) => (min..=max).contains(&real),
            (Self::Grid(grid), _) => grid.index(value).is_some_and(|it| grid.value(it) == *value),
            (Self::Choices(all), _) => all.binary_search(value).is_ok(),
            (Self::Network(_), Value::Text(text)) => text.starts_with('{'),
            _ => false,
        }
    }

    /// `value` as the range's kind, so that `1` and `1.0` mean the same. It may be out of range.
    pub fn convert(&self, value: &Value) -> Option<Value> {
        if let Self::Grid(grid) = self
            && let Some(index) = grid.index(value)
        {
            return Some(grid.value(index));
        } else if let Self::Choices(all) = self
            && self.is_mixed()
            && *value != Value::Absent
        {
            let typed = value.as_text().map_or_else(|| value.clone(), Value::from_spelling);
            return Some(typed.among(all).cloned().unwrap_or(typed));
        }
        match self.kind() {
            Kind::Int => value.as_int().map(Value::Int),
            // Adding zero makes -0 and 0 the same key.
            Kind::Real => value.as_real().map(|real| Value::Real(real + 0.0)),
            kind => (value.kind() == kind).then(|| value.clone()),
        }
    }

    /// The value in range that is nearest to this one. A name has none but itself.
    pub fn nearest(&self, value: &Value) -> Option<Value> {
        let own = self.convert(value).filter(|value| self.contains(value));
        if own.is_none() && self.is_ordered() && value.as_real().is_some() {
            return Some(self.at(self.place(value)));
        }
        own
    }

    /// Whether neighbouring values are alike, as numbers are and names are not.
    pub(crate) fn is_ordered(&self) -> bool {
        matches!(self.kind(), Kind::Int | Kind::Real)
    }

    /// One over the number of values: how far apart they lie on the unit interval, on average.
    pub(crate) fn grain(&self) -> f64 {
        match *self {
            Self::Int { min, max, .. } => 1.0 / (max.abs_diff(min) as f64 + 1.0),
            Self::Real { min, max, .. } => f64::from(min == max),
            Self::Grid(grid) => 1.0 / (grid.steps as f64 + 1.0),
            Self::Choices(ref all) => 1.0 / all.len() as f64,
            Self::Network(_) => 0.0,
        }
    }

    pub(crate) fn draw(&self, rng: &mut impl Rng) -> Value {
        match *self {
            Self::Int { min, max, log: false, .. } => Value::Int(rng.random_range(min..=max)),
            Self::Real { min, max, log: false, .. } => {
                Value::Real(rng.random_range(min..=max).clamp(min, max))
            }
            Self::Network(shape) => neat::draw(shape, rng),
            _ => self.at(rng.random()),
        }
    }

    /// The value at `place`, from 0 to 1. Each integer and each choice has a stretch of its own.
    pub(crate) fn at(&self, place: f64) -> Value {
        let ([low, high], log) = self.axis();
        let position = low * (1.0 - place) + high * place;
        let number = if log { libm::exp(position) } else { position };
        match *self {
            _ if place <= 0.0 || place >= 1.0 => self.ends()[usize::from(place > 0.0)].clone(),
            Self::Int { min, max, .. } => Value::Int((number.round() as i64).clamp(min, max)),
            Self::Real { min, max, .. } => Value::Real(number.clamp(min, max) + 0.0),
            Self::Grid(grid) => grid.value(grid.nearest(number)),
            Self::Choices(ref all) => all[(number.round() as usize).min(all.len() - 1)].clone(),
            Self::Network(shape) => neat::blank(shape),
        }
    }

    /// Where `value` lies, from 0 to 1. One out of range lies where its neighbour in range does.
    pub(crate) fn place(&self, value: &Value) -> f64 {
        let number = match self {
            Self::Choices(all) => {
                all.partition_point(|choice| choice < value).min(all.len() - 1) as f64
            }
            _ => value.as_real().unwrap_or_default(),
        };
        let ([low, high], log) = self.axis();
        let position = if log { libm::log(number.max(0.0)) } else { number };
        if low < high { ((position - low) / (high - low)).clamp(0.0, 1.0) } else { 0.5 }
    }

    /// The numbers at places 0 and 1, and whether they are logarithms.
    fn axis(&self) -> ([f64; 2], bool) {
        let (ends, log) = match *self {
            Self::Int { min, max, log, .. } => ([min as f64 - 0.5, max as f64 + 0.5], log),
            Self::Real { min, max, log, .. } => ([min, max], log),
            Self::Grid(grid) => (grid.span(), grid.log),
            Self::Choices(ref all) => ([-0.5, all.len() as f64 - 0.5], false),
            Self::Network(_) => ([0.0; 2], false),
        };
        (if log { ends.map(libm::log) } else { ends }, log)
    }

    /// Whether a stride's length depends on where it begins.
    pub(crate) fn has_relative_step(&self) -> bool {
        matches!(
            self,
            Self::Int { step: Step::Percent(_), .. } | Self::Real { step: Step::Percent(_), .. }
        )
    }

    /// The value `steps` strides from `origin`, unless that is out of range.
    pub(crate) fn stride(&self, origin: &Value, steps: i64) -> Option<Value> {
        let value = match *self {
            Self::Int { step: Step::Fixed(step), .. } => {
                Value::Int(origin.as_int()?.checked_add(step.checked_mul(steps)?)?)
            }
            Self::Int { step: Step::Percent(percent), .. } => {
                Value::Int((0..steps.abs()).try_fold(origin.as_int()?, |value, _| {
                    let length = ((value as f64).abs() * percent / 100.0).round() as i64;
                    value.checked_add(steps.signum() * length.max(1))
                })?)
            }
            Self::Real { min, max, step: Step::Fixed(step), .. } => {
                // Three strides of 0.1 from 0 must reach an end at 0.3, whatever the rounding.
                let value = origin.as_real()? + step * steps as f64;
                let within = value.clamp(min, max);
                Value::Real(if (value - within).abs() <= step * 1e-9 { within } else { value })
            }
            Self::Real { min, max, log, step: Step::Percent(percent) } => {
                let smallest = if log { min } else { (max - min) * SMALLEST_SHARE };
                Value::Real((0..steps.abs()).fold(origin.as_real()?, |value, _| {
                    value + steps.signum() as f64 * value.abs().max(smallest) * percent / 100.0
                }))
            }
            Self::Grid(grid) => {
                let index = grid.index(origin)?.checked_add_signed(steps)?;
                (index <= grid.steps).then(|| grid.value(index))?
            }
            Self::Choices(ref all) => {
                let index = all.binary_search(origin).ok()?.checked_add_signed(steps as isize)?;
                all.get(index)?.clone()
            }
            Self::Network(_) => return None,
        };
        self.contains(&value).then_some(value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn int(min: i64, max: i64, step: Step<i64>) -> Range {
        Range::Int { min, max, log: false, step }
    }

    fn real(min: f64, max: f64, step: Step<f64>) -> Range {
        Range::Real { min, max, log: false, step }
    }

    #[test]
    fn strides_reach_the_ends_and_no_further() {
        let real = real(0.0, 0.3, Step::Fixed(0.1));
        assert_eq!(real.stride(&Value::Real(0.0), 3), Some(Value::Real(0.3)));
        assert_eq!(real.stride(&Value::Real(0.0), 4), None);
        let int = int(0, i64::MAX, Step::Fixed(2));
        assert_eq!(int.stride(&Value::Int(2), -1), Some(Value::Int(0)));
        assert_eq!(int.stride(&Value::Int(1), -1), None);
        assert_eq!(int.stride(&Value::Int(i64::MAX), 1), None);
    }

    #[test]
    fn a_percentage_compounds_and_gets_away_from_zero() {
        let int = int(-400, 400, Step::Percent(10.0));
        for (from, steps, to) in [(100, 2, 121), (100, -2, 81), (-100, 1, -90), (0, -3, -3)] {
            assert_eq!(int.stride(&Value::Int(from), steps), Some(Value::Int(to)));
        }
        let real = real(-100.0, 100.0, Step::Percent(50.0));
        assert_eq!(real.stride(&Value::Real(8.0), -4), Some(Value::Real(0.0)));
        assert_eq!(real.stride(&Value::Real(80.0), 1), None);
    }

    #[test]
    fn every_value_is_found_at_its_place() {
        let choices = Range::Choices(["a", "b", "c"].map(Value::from).into());
        let log = Range::Int { min: 1, max: 1000, log: true, step: Step::Fixed(1) };
        let mixed = Range::Choices([true.into(), 4.into(), 0.5.into(), "auto".into()].into());
        let ints = [int(-3, 3, Step::Fixed(1)), int(7, 7, Step::Fixed(1))];
        let grids = [false, true].map(|log| Grid::of_reals(0.01, 9.0, 0.3, log).unwrap());
        let grids = grids.into_iter().chain([Grid::of_ints(32, 999, 32, true)]).map(Range::Grid);
        for range in [choices, mixed, log].into_iter().chain(ints).chain(grids) {
            for value in (0..).map_while(|steps| range.stride(&range.ends()[0], steps)) {
                assert_eq!(range.at(range.place(&value)), value);
            }
            assert_eq!([-1.0, 2.0].map(|place| range.at(place)), range.ends());
        }
    }

    #[test]
    fn the_middle_of_a_log_range_is_its_geometric_mean() {
        let range = Range::Real { min: 1e-6, max: 1.0, log: true, step: Step::Percent(5.0) };
        assert!((range.at(0.5).as_real().unwrap() - 1e-3).abs() < 1e-15);
    }
}
