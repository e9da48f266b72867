//! What a race believes about the merit of every place in the unit cube.

use rand::{Rng, RngExt};

use crate::linear::sum_pairs;

/// The longest step along an axis, in standard deviations of the sites.
const LONGEST_STEP: f64 = 4.0;

/// A smooth landscape: a hill or a hollow around each site. Its heights are merits on a scale of
/// their own, on which the sites' standard deviation is about 1.
pub struct Model {
    pub axes: Vec<Axis>,
    /// The height of each site's hill.
    pub hills: Vec<f64>,
    /// The sites, highest first.
    pub ranking: Vec<usize>,
    /// The mean of the better sites, in which their errors cancel.
    pub centre: Vec<f64>,
    /// The merit in one unit of height.
    pub scale: f64,
    /// The standard deviation of the sites' heights, without their noise.
    pub signal: f64,
    /// The standard deviation of a typical site's noise.
    pub site_noise: f64,
    /// The variance of one game, apart from what its seed does to every point.
    pub noise: f64,
}

/// One dimension, as the model sees it.
#[derive(Clone, Default)]
pub struct Axis {
    pub grain: f64,
    pub is_ordered: bool,
    /// Each site's coordinate, and their standard deviation.
    pub sites: Vec<f64>,
    pub spread: f64,
    /// How much the setting matters.
    pub weight: f64,
}

impl Model {
    /// To each site, squared.
    #[inline(always)]
    pub fn distances(&self, place: &[f64]) -> Vec<f64> {
        let mut distances = vec![0.0; self.hills.len()];
        for (axis, at) in self.axes.iter().zip(place) {
            axis.add_distances(*at, &mut distances);
        }
        distances
    }

    /// The height of the place that has these distances.
    #[inline(always)]
    pub fn height(&self, distances: &[f64]) -> f64 {
        sum_pairs(&self.hills, distances, |hill, distance| hill * likeness(distance))
    }
}

/// The correlation of two places' heights, by their squared distance.
pub fn likeness(distance: f64) -> f64 {
    1.0 / (1.0 + distance)
}

impl Axis {
    /// Squared. Any two names are equally far apart.
    #[inline(always)]
    pub fn distance(&self, a: f64, b: f64) -> f64 {
        let gap = (a - b).abs();
        self.weight * if self.is_ordered { gap * gap } else { f64::from(gap > self.grain / 2.0) }
    }

    #[inline(always)]
    pub fn add_distances(&self, from: f64, sums: &mut [f64]) {
        sums.iter_mut().zip(&self.sites).for_each(|(sum, site)| *sum += self.distance(from, *site));
    }

    /// A random move: to any name, or by about the sites' spread.
    pub fn step(&self, from: f64, rng: &mut impl Rng) -> f64 {
        let [length, side]: [f64; 2] = rng.random();
        match self.is_ordered {
            true => self.shift(from, LONGEST_STEP * self.spread * length * (2.0 * side - 1.0)),
            false => ((side / self.grain).floor() + 0.5) * self.grain,
        }
    }

    /// A move stops at the end of the range, where the best value often is.
    pub fn shift(&self, from: f64, by: f64) -> f64 {
        if self.is_ordered { (from + by).clamp(0.0, 1.0) } else { from }
    }

    /// The middle of some sites: for names, the first one's.
    pub fn middle(&self, sites: &[usize]) -> f64 {
        let sites = if self.is_ordered { sites } else { &sites[..1] };
        sites.iter().map(|&site| self.sites[site]).sum::<f64>() / sites.len() as f64
    }
}
