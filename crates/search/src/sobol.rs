//! Scrambled Sobol points, which cover the unit cube more evenly than independent draws.

use sobol_burley::NUM_DIMENSIONS;

/// The library's sequences have this many points.
const LENGTH: u64 = 1 << 16;

/// One sequence, by its scrambling. Past the library's length or dimensions, another takes over.
#[derive(Clone, Copy, Debug)]
pub struct Sobol(pub u32);

impl Sobol {
    /// The point with this index, in the unit cube.
    pub fn place(self, index: u64, dimensions: usize) -> Vec<f64> {
        let coordinate = |dimension: u32| {
            let sequence = (index / LENGTH) as u32 ^ (dimension / NUM_DIMENSIONS) << 24;
            let (index, dimension) = ((index % LENGTH) as u32, dimension % NUM_DIMENSIONS);
            sobol_burley::sample(index, dimension, self.0 ^ sequence).into()
        };
        (0..dimensions as u32).map(coordinate).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sixteen_points_fall_in_each_sixteenth_of_every_dimension() {
        for first in [0, 3 * LENGTH] {
            let places: Vec<_> = (first..first + 16).map(|at| Sobol(9).place(at, 1000)).collect();
            for dimension in 0..1000 {
                let cells = places.iter().map(|place| 1 << (place[dimension] * 16.0) as u32);
                assert_eq!(cells.sum::<u32>(), 0xFFFF);
            }
        }
    }
}
