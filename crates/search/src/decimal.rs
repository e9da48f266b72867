//! Real numbers by their decimal places.

/// A double holds the powers of ten up to this one exactly.
const LARGEST_EXACT_POWER: usize = 22;

/// Below this, a product's rounding error is far less than [`NEAR_A_HALF`] leaves room for.
const LARGEST_SCALED: f64 = 1e12;
const NEAR_A_HALF: f64 = 0.499;

/// The number that `real` prints as with so many decimal places.
pub fn round_to(real: f64, places: usize) -> f64 {
    // Printing is exact, but a hundred times slower than arithmetic that mostly is too.
    if places <= LARGEST_EXACT_POWER {
        let scale = 10_u128.pow(places as u32) as f64;
        let (scaled, whole) = (real * scale, (real * scale).round());
        if scaled.abs() < LARGEST_SCALED && (scaled - whole).abs() < NEAR_A_HALF {
            return whole / scale + 0.0;
        }
    }
    format!("{real:.places$}").parse().unwrap_or(real) + 0.0
}

/// How many decimal places it takes to write `real`.
pub(crate) fn places_of(real: f64) -> usize {
    real.to_string().split_once('.').map_or(0, |(_, fraction)| fraction.len())
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn rounding_is_that_of_printing() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for _ in 0..50_000 {
            let digits = f64::from(rng.random_range(-99_999..99_999));
            let real = digits * libm::exp10(rng.random_range(-25..12).into());
            let places = rng.random_range(0..25_u8).into();
            let printed: f64 = format!("{real:.places$}").parse().unwrap();
            assert_eq!(round_to(real, places), printed, "{real} to {places}");
        }
    }
}
