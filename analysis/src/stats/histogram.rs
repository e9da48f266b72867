//! Histograms whose bins have round edges.

use serde::Serialize;

const MOST_BINS: usize = 20;

/// Counts in equal bins, 1, 2 or 5 times a power of ten wide. A bin holds its lower edge and not
/// its upper.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Histogram {
    /// The bins' edges in rising order, one more than there are counts.
    pub edges: Vec<f64>,
    /// How many values each bin holds.
    pub counts: Vec<u64>,
}

impl Histogram {
    /// The narrowest empty bins that cover `min` to `max` and are at least `finest` wide.
    pub(crate) fn covering(min: f64, max: f64, finest: f64) -> Self {
        Self::covering_in(MOST_BINS, min, max, finest)
    }

    /// The narrowest empty bins, at most `most`, that cover `min` to `max` and are at least
    /// `finest` wide.
    pub fn covering_in(most: usize, min: f64, max: f64, finest: f64) -> Self {
        // A lone value gets a bin of about a tenth of its size, and no bin is so narrow that its
        // edges round to the same number.
        let size = min.abs().max(max.abs());
        let span = if min < max { (max - min).max(size * 1e-12) } else { size };
        let least = if span.is_normal() { span / most as f64 } else { 1.0 }.max(finest);
        let exponents = least.log10().floor() as i32..=f64::MAX_10_EXP;
        let edges = exponents
            .flat_map(|exponent| [1, 2, 5].map(|digit| (digit, exponent)))
            .filter(|&(digit, exponent)| decimal(digit, exponent) >= least)
            .find_map(|(digit, exponent)| edges(digit, exponent, [min, max], most))
            .unwrap_or_else(|| vec![min, max]);
        Self { counts: vec![0; edges.len() - 1], edges }
    }

    /// The width of each bin.
    pub fn width(&self) -> f64 {
        // A width has one significant digit, and the subtraction can blur it.
        let width = self.edges[1] - self.edges[0];
        format!("{width:.0e}").parse().unwrap_or(width)
    }
}

/// The edges of bins `digit` × 10^`exponent` wide, unless it takes too many to cover the range.
fn edges(digit: i64, exponent: i32, [min, max]: [f64; 2], most: usize) -> Option<Vec<f64>> {
    let edge = |index: i64| decimal(index * digit, exponent);
    // The quotient is rounded, so the edges themselves have the last word.
    let near = (min / edge(1)).floor() as i64;
    let first = (near - 1..=near + 1).rfind(|&index| edge(index) <= min)?;
    let last = (first..=first + most as i64).find(|&index| edge(index) > max)?;
    Some((first..=last).map(edge).collect())
}

/// `digits` × 10^`exponent`, as a person would type it: 0.3, and never 0.30000000000000004.
fn decimal(digits: i64, exponent: i32) -> f64 {
    format!("{digits}e{exponent}").parse().expect("this is a number")
}

impl Extend<f64> for Histogram {
    fn extend<I: IntoIterator<Item = f64>>(&mut self, values: I) {
        let inner = &self.edges[1..self.counts.len()];
        for value in values {
            self.counts[inner.partition_point(|&edge| edge <= value)] += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edges_are_round() {
        let thousands = (2..=17).map(|thousand| f64::from(thousand) * 1e3);
        assert_eq!(Histogram::covering(2310.0, 16934.0, 0.0).edges, Vec::from_iter(thousands));
        assert_eq!(Histogram::covering(-0.1, 0.3, 0.1).edges, [-0.1, 0.0, 0.1, 0.2, 0.3, 0.4]);
        assert_eq!(Histogram::covering(21.0, 23.0, 1.0).edges, [21.0, 22.0, 23.0, 24.0]);
        assert_eq!(Histogram::covering(0.0, 0.0, 0.0).edges, [0.0, 1.0]);
        assert_eq!(Histogram::covering(8737.0, 8737.0, 0.0).edges, [8500.0, 9000.0]);
    }

    #[test]
    fn any_range_is_covered_by_a_few_distinct_edges() {
        let ends = [-1e300, -7.0, -1e-9, 0.0, 1e-300, 0.3, 1.0, 1.0 + f64::EPSILON, 20.0, 9e15];
        for (place, &min) in ends.iter().enumerate() {
            for &max in &ends[place..] {
                let edges = Histogram::covering(min, max, 0.0).edges;
                assert!(edges.len() <= MOST_BINS + 1 && edges.is_sorted_by(|a, b| a < b));
                assert!(edges[0] <= min && max < edges[edges.len() - 1], "{min} to {max}");
            }
        }
    }

    #[test]
    fn a_value_on_an_edge_goes_to_the_bin_above() {
        let mut histogram = Histogram::covering(0.1, 0.3, 0.1);
        histogram.extend([0.1, 0.19, 0.2, 0.3, 0.3]);
        assert_eq!(histogram.counts, [2, 1, 2]);
    }
}
