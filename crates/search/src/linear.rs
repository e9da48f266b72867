//! The little linear algebra that the methods need. Every sum has a fixed order, so results have
//! the same bits on every machine, which libraries that pick a kernel at run time do not promise.

use std::f64::consts::TAU;

use rand::{Rng, RngExt};

/// Runs `work`, and all that is inlined into it, on the widest vectors that the processor has.
/// They change no operation and no order, and so no bit of a result.
macro_rules! widely {
    ($work:expr) => {
        fearless_simd::dispatch!(fearless_simd::Level::new(), _ => $work)
    };
}

pub(crate) use widely;

/// A symmetric or a lower triangular matrix, by the rows of its lower triangle.
#[derive(Clone, Debug, Default)]
pub struct Triangle {
    size: usize,
    values: Vec<f64>,
}

impl Triangle {
    #[inline(always)]
    pub fn from_fn(size: usize, mut value: impl FnMut(usize, usize) -> f64) -> Self {
        let mut values = Vec::with_capacity(size * (size + 1) / 2);
        for row in 0..size {
            values.extend((0..=row).map(|column| value(row, column)));
        }
        Self { size, values }
    }

    pub fn identity(size: usize) -> Self {
        Self::from_fn(size, |row, column| f64::from(row == column))
    }

    /// A row, up to and with its diagonal.
    #[inline(always)]
    pub fn row(&self, row: usize) -> &[f64] {
        &self.values[row * (row + 1) / 2..][..=row]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [f64] {
        &mut self.values[row * (row + 1) / 2..][..=row]
    }

    #[inline(always)]
    pub fn scale(&mut self, factor: f64) {
        self.values.iter_mut().for_each(|value| *value *= factor);
    }

    /// Adds `weight` times the outer product of `vector` with itself.
    #[inline(always)]
    pub fn add_outer(&mut self, weight: f64, vector: &[f64]) {
        for (row, value) in vector.iter().enumerate() {
            add_scaled(self.row_mut(row), weight * value, vector);
        }
    }

    /// The lower triangle L for which L Lᵀ is this symmetric matrix, or a regular one near it.
    #[inline(always)]
    pub fn cholesky(mut self) -> Self {
        for row in 0..self.size {
            let (above, current) = self.values.split_at_mut(row * (row + 1) / 2);
            for column in 0..row {
                let other = &above[column * (column + 1) / 2..][..=column];
                current[column] =
                    (current[column] - dot(&current[..column], other)) / other[column];
            }
            let least = (current[row] * 1e-12).max(f64::MIN_POSITIVE);
            current[row] = (current[row] - dot(&current[..row], current)).max(least).sqrt();
        }
        self
    }

    /// (L Lᵀ)⁻¹, as the sum of the outer products of the rows of L⁻¹.
    #[inline(always)]
    pub fn inverse_of_square(&self) -> Self {
        let mut inverse = Self::from_fn(self.size, |_, _| 0.0);
        for row in 0..self.size {
            let unit = (0..=row).map(|column| f64::from(column == row)).collect();
            inverse.add_outer(1.0, &self.solve_transposed(unit));
        }
        inverse
    }

    /// L `vector`.
    #[inline(always)]
    pub fn times(&self, vector: &[f64]) -> Vec<f64> {
        (0..self.size).map(|row| dot(self.row(row), vector)).collect()
    }

    /// L⁻¹ `vector`.
    #[inline(always)]
    pub fn solve(&self, mut vector: Vec<f64>) -> Vec<f64> {
        for index in 0..self.size {
            let row = self.row(index);
            vector[index] = (vector[index] - dot(&row[..index], &vector)) / row[index];
        }
        vector
    }

    /// L⁻ᵀ `vector`, over as many rows as it has.
    #[inline(always)]
    pub fn solve_transposed(&self, mut vector: Vec<f64>) -> Vec<f64> {
        for index in (0..vector.len()).rev() {
            let row = self.row(index);
            vector[index] /= row[index];
            let solved = vector[index];
            add_scaled(&mut vector[..index], -solved, row);
        }
        vector
    }
}

/// Over the length of the shorter. Four running sums let the compiler use vector instructions.
#[inline(always)]
pub fn sum_pairs(a: &[f64], b: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    let length = a.len().min(b.len());
    let ((a, a_rest), (b, b_rest)) = (a[..length].as_chunks::<4>(), b[..length].as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (a, b) in a.iter().zip(b) {
        sums = std::array::from_fn(|lane| sums[lane] + term(a[lane], b[lane]));
    }
    let rest: f64 = a_rest.iter().zip(b_rest).map(|(a, b)| term(*a, *b)).sum();
    (sums[0] + sums[2]) + (sums[1] + sums[3]) + rest
}

#[inline(always)]
pub fn sum(values: &[f64]) -> f64 {
    sum_pairs(values, values, |value, _| value)
}

#[inline(always)]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    sum_pairs(a, b, |a, b| a * b)
}

#[inline(always)]
pub fn add_scaled(sum: &mut [f64], factor: f64, vector: &[f64]) {
    sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += factor * value);
}

/// Independent standard normal draws, by the Box-Muller transform.
pub fn normals(rng: &mut impl Rng, count: usize) -> Vec<f64> {
    let pair = || {
        let radius = (-2.0 * libm::log(1.0 - rng.random::<f64>())).sqrt();
        let (sin, cos) = libm::sincos(TAU * rng.random::<f64>());
        [radius * sin, radius * cos]
    };
    std::iter::repeat_with(pair).flatten().take(count).collect()
}
