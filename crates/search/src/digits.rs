//! What rounding to some `digits` does to a range.

use uphill_game::Value;

use crate::{Range, round_to};

/// Rounding may leave this share of a range without values, at either end...
const MOST_LOST: f64 = 0.1;
/// ...and on a log scale no more than this factor, however many decades there are.
const MOST_LOST_RATIO: f64 = 2.0;

/// An end that is this near to its rounded self, by its size, differs by a rounding error.
const TOLERANCE: f64 = 1e-9;

/// No double needs more decimal places.
const MOST_PLACES: usize = 340;

impl Range {
    /// A real value to so many decimal places, but still in range. Any other stays as it is.
    pub fn round(&self, value: &Value, digits: usize) -> Value {
        match (self, value) {
            (Self::Real { min, max, .. }, Value::Real(real)) => {
                Value::Real(round_to(*real, digits).clamp(*min, *max) + 0.0)
            }
            _ => value.clone(),
        }
    }

    /// The fewest decimal places that leave it values at or near both its ends.
    pub fn fewest_digits(&self) -> usize {
        let (min, max, log) = match *self {
            Self::Real { min, max, log, .. } if min < max => (min, max, log),
            Self::Grid(grid) => return grid.places(),
            _ => return 0,
        };
        let is_enough = |&digits: &usize| {
            let (low, high) = (round_up(min, digits), -round_up(-max, digits));
            self.place(&low.into()) <= MOST_LOST
                && self.place(&high.into()) >= 1.0 - MOST_LOST
                && (!log || low <= min * MOST_LOST_RATIO)
        };
        (0..MOST_PLACES).find(is_enough).unwrap_or(MOST_PLACES)
    }
}

fn round_up(real: f64, places: usize) -> f64 {
    let nearest = round_to(real, places);
    if nearest >= real - real.abs() * TOLERANCE {
        return nearest;
    }
    round_to(nearest + libm::exp10(-(places as f64)), places)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Step;

    #[test]
    fn a_range_needs_the_digits_that_reach_its_ends() {
        for (min, max, log, digits) in [
            (1e-9, 1e-4, true, 9),
            (1e-12, 1.0, true, 12),
            (0.0091, 0.0099, false, 4),
            (-0.0099, -0.0091, false, 4),
            (0.0, 1e-5, false, 5),
            (1e-9, 1.0, false, 1),
            (0.001234, 100.0, false, 0),
            (0.0, 1.0, false, 0),
            (0.1 + 0.2, 0.4, false, 1),
            (0.123, 0.123, false, 0),
        ] {
            let range = Range::Real { min, max, log, step: Step::Fixed(1.0) };
            assert_eq!(range.fewest_digits(), digits, "{min} to {max}");
        }
    }
}
