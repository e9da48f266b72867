//! Evenly spaced numbers, such as the multiples of 32 or of 0.25.

use uphill_game::Value;

use crate::decimal::{places_of, round_to};

/// A number that is this share of a step away from one of the values stands for it.
const TOLERANCE: f64 = 1e-6;

/// A double cannot tell neighbours apart that lie many more steps than this from 0.
const MOST_STEPS: f64 = 1e14;

/// A first number, and those that follow it at equal steps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    spacing: Spacing,
    /// How many steps lead to the last value.
    pub(crate) steps: u64,
    /// Whether equal ratios are equally wide.
    pub log: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Spacing {
    Int {
        min: i64,
        step: i64,
    },
    /// Each value is rounded to `places`, so that three steps of 0.1 make 0.3.
    Real {
        min: f64,
        step: f64,
        places: usize,
    },
}

impl Grid {
    /// Whole numbers from `min` to at most `max`. The `step` must be above 0.
    pub fn of_ints(min: i64, max: i64, step: i64, log: bool) -> Self {
        let steps = max.abs_diff(min) / step.unsigned_abs();
        Self { spacing: Spacing::Int { min, step }, steps, log }
    }

    /// Likewise for any numbers, unless the step is too small to tell them apart.
    pub fn of_reals(min: f64, max: f64, step: f64, log: bool) -> Option<Self> {
        if min.abs().max(max.abs()) / step > MOST_STEPS {
            return None;
        }
        let spacing = Spacing::Real { min, step, places: places_of(min).max(places_of(step)) };
        let mut grid = Self { spacing, steps: ((max - min) / step).round() as u64, log };
        if grid.number(grid.steps) > max {
            grid.steps = grid.steps.saturating_sub(1);
        }
        Some(grid)
    }

    /// How far apart its values are.
    pub fn step(&self) -> Value {
        match self.spacing {
            Spacing::Int { step, .. } => Value::Int(step),
            Spacing::Real { step, .. } => Value::Real(step),
        }
    }

    /// How many decimal places its values need.
    pub(crate) fn places(&self) -> usize {
        match self.spacing {
            Spacing::Int { .. } => 0,
            Spacing::Real { places, .. } => places,
        }
    }

    /// The value so many steps from the first.
    pub(crate) fn value(&self, index: u64) -> Value {
        match self.spacing {
            Spacing::Int { min, step } => {
                Value::Int((i128::from(min) + i128::from(index) * i128::from(step)) as i64)
            }
            Spacing::Real { min, step, places } => {
                Value::Real(round_to(min + index as f64 * step, places))
            }
        }
    }

    pub(crate) fn number(&self, index: u64) -> f64 {
        self.value(index).as_real().unwrap_or_default()
    }

    /// The index of the value that is nearest to `number`.
    pub(crate) fn nearest(&self, number: f64) -> u64 {
        let (min, step) = self.first_and_step();
        (((number - min) / step).round() as u64).min(self.steps)
    }

    /// The index of the value that `value` is, but for a rounding error.
    pub(crate) fn index(&self, value: &Value) -> Option<u64> {
        match self.spacing {
            Spacing::Int { min, step } => {
                let (int, step) = (value.as_int().filter(|int| *int >= min)?, step.unsigned_abs());
                let index = int.abs_diff(min) / step;
                (int.abs_diff(min) % step == 0 && index <= self.steps).then_some(index)
            }
            Spacing::Real { step, .. } => {
                let real = value.as_real()?;
                let index = self.nearest(real);
                ((real - self.number(index)).abs() <= step * TOLERANCE).then_some(index)
            }
        }
    }

    /// The ends of a line on which each value has a stretch of its own.
    pub(crate) fn span(&self) -> [f64; 2] {
        let (min, step) = self.first_and_step();
        let low = min - step / 2.0;
        // A logarithm must stay clear of 0.
        [if self.log { low.max(min / 2.0) } else { low }, self.number(self.steps) + step / 2.0]
    }

    fn first_and_step(&self) -> (f64, f64) {
        match self.spacing {
            Spacing::Int { min, step } => (min as f64, step as f64),
            Spacing::Real { min, step, .. } => (min, step),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn printed(grid: Grid) -> String {
        Vec::from_iter((0..=grid.steps).map(|index| grid.value(index).to_string())).join(" ")
    }

    #[test]
    fn values_print_cleanly_and_stop_at_the_end() {
        let reals = |min, max, step| printed(Grid::of_reals(min, max, step, false).unwrap());
        assert_eq!(reals(0.0, 0.3, 0.1), "0 0.1 0.2 0.3");
        assert_eq!(reals(-0.3, 0.19, 0.1), "-0.3 -0.2 -0.1 0 0.1");
        assert_eq!(reals(0.05, 0.7, 0.3), "0.05 0.35 0.65");
        assert_eq!(reals(1e-7, 3e-7, 1e-7), "0.0000001 0.0000002 0.0000003");
        assert_eq!(printed(Grid::of_ints(-32, 95, 32, false)), "-32 0 32 64");
        assert_eq!(Grid::of_reals(0.0, 1.0, 1e-20, false), None);
    }

    #[test]
    fn the_widest_whole_numbers_do_not_overflow() {
        let grid = Grid::of_ints(i64::MIN, i64::MAX, 3, false);
        assert_eq!(grid.value(grid.steps), Value::Int(i64::MAX));
        assert_eq!(grid.index(&Value::Int(i64::MAX)), Some(grid.steps));
        assert_eq!(grid.index(&Value::Int(i64::MAX - 1)), None);
    }
}
