//! The box that a search moves in: one range for each tuned setting.

use std::sync::Arc;

use rand::{Rng, RngExt};
use uphill_game::{Kind, Value};

/// A value for each of a [`Space`]'s dimensions, of its range's kind.
pub type Point = Arc<[Value]>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Space {
    pub dimensions: Vec<Dimension>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Dimension {
    pub name: String,
    pub range: Range,
    /// The value in every search's first evaluation, in place of a random one.
    pub start: Option<Value>,
}

/// Both ends are included. `step` is the climber's stride.
#[derive(Clone, Debug, PartialEq)]
pub enum Range {
    Int { min: i64, max: i64, step: i64 },
    Real { min: f64, max: f64, step: f64 },
}

impl Space {
    /// A uniform draw from the whole box.
    pub fn draw(&self, rng: &mut impl Rng) -> Point {
        self.dimensions.iter().map(|dimension| dimension.range.draw(rng)).collect()
    }

    /// Where a search begins: a uniform draw, but for the dimensions that fix their start.
    pub fn draw_start(&self, rng: &mut impl Rng) -> Point {
        let drawn = self.draw(rng);
        let pairs = self.dimensions.iter().zip(drawn.iter());
        pairs.map(|(dimension, drawn)| dimension.start.as_ref().unwrap_or(drawn).clone()).collect()
    }

    /// The point of every lowest value, and that of every highest.
    pub fn corners(&self) -> [Point; 2] {
        [0, 1].map(|end| self.dimensions.iter().map(|it| it.range.ends()[end].clone()).collect())
    }

    pub fn contains(&self, point: &[Value]) -> bool {
        point.len() == self.dimensions.len()
            && self.dimensions.iter().zip(point).all(|(dimension, at)| dimension.range.contains(at))
    }
}

impl Range {
    pub fn kind(&self) -> Kind {
        match self {
            Self::Int { .. } => Kind::Int,
            Self::Real { .. } => Kind::Real,
        }
    }

    pub fn ends(&self) -> [Value; 2] {
        match *self {
            Self::Int { min, max, .. } => [min, max].map(Value::Int),
            Self::Real { min, max, .. } => [min, max].map(Value::Real),
        }
    }

    pub fn contains(&self, value: &Value) -> bool {
        match (self, value) {
            (Self::Int { min, max, .. }, Value::Int(int)) => (min..=max).contains(&int),
            (Self::Real { min, max, .. }, Value::Real(real)) => (min..=max).contains(&real),
            _ => false,
        }
    }

    fn draw(&self, rng: &mut impl Rng) -> Value {
        match *self {
            Self::Int { min, max, .. } => Value::Int(rng.random_range(min..=max)),
            Self::Real { min, max, .. } => Value::Real(rng.random_range(min..=max).clamp(min, max)),
        }
    }

    /// The value `steps` strides from `origin`, unless that is out of range.
    pub(crate) fn stride(&self, origin: &Value, steps: i64) -> Option<Value> {
        match *self {
            Self::Int { step, .. } => {
                let value = origin.as_int()?.checked_add(step.checked_mul(steps)?)?;
                Some(Value::Int(value)).filter(|value| self.contains(value))
            }
            Self::Real { min, max, step } => {
                // Three strides of 0.1 from 0 must reach an end at 0.3, whatever the rounding.
                let value = origin.as_real()? + step * steps as f64;
                let within = value.clamp(min, max);
                ((value - within).abs() <= step * 1e-9).then_some(Value::Real(within))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strides_reach_the_ends_and_no_further() {
        let real = Range::Real { min: 0.0, max: 0.3, step: 0.1 };
        assert_eq!(real.stride(&Value::Real(0.0), 3), Some(Value::Real(0.3)));
        assert_eq!(real.stride(&Value::Real(0.0), 4), None);
        let int = Range::Int { min: 0, max: i64::MAX, step: 2 };
        assert_eq!(int.stride(&Value::Int(2), -1), Some(Value::Int(0)));
        assert_eq!(int.stride(&Value::Int(1), -1), None);
        assert_eq!(int.stride(&Value::Int(i64::MAX), 1), None);
    }
}
