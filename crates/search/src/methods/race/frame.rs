//! The coordinates in which the model sees the unit cube.
//!
//! They are centred on the observations and measured in their standard deviations, so the model
//! zooms in as the search does.

use super::observation::Observation;
use crate::linear::{Triangle, dot};
use crate::{Moments, Range, Space};

/// A linear range is wide if it lies above 0, and its top is this many times its bottom.
const WIDE_RATIO: f64 = 20.0;
/// Any narrower, and a place would have no digits left.
const LEAST_SPREAD: f64 = 1e-13;

/// The ways to see the cube, among which the likelihood chooses.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct View {
    /// Wide ranges are seen by their cube roots, as if the step from 4 to 40 mattered more than
    /// that from 360 to 396.
    pub warped: bool,
    /// The observations' correlations are taken out, which makes a slanted valley round.
    pub whitened: bool,
}

pub struct Frame {
    pub axes: Vec<Axis>,
    /// The Cholesky factor of the observations' correlations.
    pub whitening: Option<Triangle>,
}

pub struct Axis {
    pub is_ordered: bool,
    is_warped: bool,
    centre: f64,
    spread: f64,
}

pub fn is_wide(range: &Range) -> bool {
    match *range {
        Range::Int { min, max, log: false, .. } => min > 0 && max as f64 >= WIDE_RATIO * min as f64,
        Range::Real { min, max, log: false, .. } => min > 0.0 && max >= WIDE_RATIO * min,
        _ => false,
    }
}

impl Frame {
    pub fn new(space: &Space, observations: &[Observation], view: View) -> Self {
        let axis = |(index, range): (usize, &Range)| {
            let places = observations.iter().filter_map(|it| it.candidate.place[index]);
            Axis::new(range, view.warped && is_wide(range), places)
        };
        let axes = space.ranges().enumerate().map(axis).collect();
        let mut frame = Self { axes, whitening: None };
        if view.whitened {
            frame.whitening = Some(frame.correlations(space, observations).cholesky());
        }
        frame
    }

    pub fn coordinates(&self, place: &[Option<f64>]) -> Vec<f64> {
        let standard = self.axes.iter().zip(place).map(|(axis, at)| axis.coordinate(*at)).collect();
        match &self.whitening {
            Some(whitening) => whitening.solve(standard),
            None => standard,
        }
    }

    /// The coordinates of some places, by axis.
    pub fn columns<'a>(&self, places: impl Iterator<Item = &'a [Option<f64>]>) -> Vec<Vec<f64>> {
        let mut columns = vec![Vec::new(); self.axes.len()];
        for place in places {
            columns.iter_mut().zip(self.coordinates(place)).for_each(|(all, at)| all.push(at));
        }
        columns
    }

    /// Moves the numbers of `place` to where `side` times an offset in coordinates leads `from`.
    pub fn displace(&self, place: &mut [f64], from: &[f64], offset: &[f64], side: f64) {
        let offset = self.whitening.as_ref().map_or_else(|| offset.to_vec(), |it| it.times(offset));
        for (index, axis) in self.axes.iter().enumerate().filter(|(_, axis)| axis.is_ordered) {
            place[index] = axis.shift(from[index], side * offset[index]);
        }
    }

    /// The least of the observations' standard deviations along an axis of the cube.
    pub fn narrowest(&self) -> f64 {
        self.axes.iter().map(|axis| axis.spread).fold(1.0, f64::min)
    }

    /// Among the axes that have room to move in any direction, which names and few integers do not.
    fn correlations(&self, space: &Space, observations: &[Observation]) -> Triangle {
        let columns = self.columns(observations.iter().map(|it| &*it.candidate.place));
        let is_fine =
            |(axis, range): (&Axis, &Range)| axis.is_ordered && axis.spread > range.grain();
        let fine: Vec<_> = self.axes.iter().zip(space.ranges()).map(is_fine).collect();
        Triangle::from_fn(columns.len(), |a, b| {
            if a != b && fine[a] && fine[b] {
                dot(&columns[a], &columns[b]) / observations.len() as f64
            } else {
                f64::from(a == b)
            }
        })
    }
}

impl Axis {
    fn new(range: &Range, is_warped: bool, places: impl Iterator<Item = f64>) -> Self {
        let mut axis = Self { is_ordered: range.is_ordered(), is_warped, centre: 0.5, spread: 0.3 };
        let mut moments = Moments::default();
        moments.extend(places.map(|at| axis.warp(at)));
        if let Some(variance) = moments.variance() {
            let count = moments.count() as f64;
            let sd = (variance.max(0.0) * (count - 1.0) / count).sqrt();
            (axis.centre, axis.spread) =
                (moments.mean(), sd.max(range.grain() / 2.0).max(LEAST_SPREAD));
        }
        axis
    }

    /// A number that does not apply lies at the centre, and such a name is one of its own.
    pub fn coordinate(&self, place: Option<f64>) -> f64 {
        match (place, self.is_ordered) {
            (Some(at), true) => (self.warp(at) - self.centre) / self.spread,
            (Some(at), false) => at,
            (None, true) => 0.0,
            (None, false) => -1.0,
        }
    }

    /// The place that lies `by` standard deviations on. A move stops at the end of the range,
    /// where the best value often is.
    pub fn shift(&self, from: f64, by: f64) -> f64 {
        let to = (self.warp(from) + by * self.spread).clamp(0.0, 1.0);
        if self.is_warped { to * to * to } else { to }
    }

    fn warp(&self, at: f64) -> f64 {
        if self.is_warped { libm::cbrt(at) } else { at }
    }
}
