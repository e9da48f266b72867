//! A model's mean at a point that moves. A step along one axis costs no more with many axes.

use std::ops::Range;

use super::kernel::correlation;
use super::model::Model;
use crate::linear::{dot, sum_pairs};

#[derive(Clone)]
pub struct Surface<'a> {
    model: &'a Model,
    coordinates: Vec<f64>,
    /// With each observation: the kernel's sums, and its terms that are not a sum over the axes.
    products: Vec<f64>,
    distances: Vec<f64>,
    joint: Vec<f64>,
    /// The part of the mean that each axis gives by itself.
    parts: Vec<f64>,
    pub mean: f64,
}

impl<'a> Surface<'a> {
    #[inline(always)]
    pub fn new(model: &'a Model, place: &[Option<f64>]) -> Self {
        let zeros = vec![0.0; model.weights.len()];
        let mut surface = Self {
            model,
            coordinates: model.frame.coordinates(place),
            products: zeros.clone(),
            distances: zeros.clone(),
            joint: zeros,
            parts: vec![0.0; place.len()],
            mean: 0.0,
        };
        for axis in 0..place.len() {
            surface.add_axis(axis, 1.0);
            surface.parts[axis] = surface.part(axis);
        }
        surface.evaluate();
        surface
    }

    /// Follows a place that has changed along some axes.
    #[inline(always)]
    pub fn move_to(&mut self, place: &[Option<f64>], moved: Range<usize>) {
        let frame = &self.model.frame;
        if frame.whitening.is_some() {
            for (axis, to) in frame.coordinates(place).into_iter().enumerate() {
                self.set_coordinate(axis, to);
            }
        } else {
            for axis in moved {
                self.set_coordinate(axis, frame.axes[axis].coordinate(place[axis]));
            }
        }
        self.evaluate();
    }

    /// The squared distance from the observations' centre, in their standard deviations.
    #[inline(always)]
    pub fn remoteness(&self) -> f64 {
        let axes = self.coordinates.iter().zip(&self.model.kernel.axes);
        axes.filter(|(_, axis)| axis.is_ordered).map(|(at, _)| at * at).sum()
    }

    /// Takes over all that the next [move](Self::move_to) needs, without allocating. The mean is
    /// stale until then.
    #[inline(always)]
    pub fn copy_from(&mut self, other: &Self) {
        self.coordinates.copy_from_slice(&other.coordinates);
        self.products.copy_from_slice(&other.products);
        self.distances.copy_from_slice(&other.distances);
        self.parts.copy_from_slice(&other.parts);
    }

    #[inline(always)]
    fn set_coordinate(&mut self, axis: usize, to: f64) {
        // Whitening moves the other coordinates by its rounding.
        if (to - self.coordinates[axis]).abs() > 1e-9 {
            self.add_axis(axis, -1.0);
            self.coordinates[axis] = to;
            self.add_axis(axis, 1.0);
            self.parts[axis] = self.part(axis);
        }
    }

    #[inline(always)]
    fn add_axis(&mut self, index: usize, sign: f64) {
        let (axis, at) = (self.model.kernel.axes[index], self.coordinates[index]);
        let weight = sign * axis.weight;
        let sums = self.products.iter_mut().zip(&mut self.distances);
        for ((products, distances), other) in sums.zip(&self.model.inputs.columns[index]) {
            let (product, distance) = axis.compare(at, *other);
            *products += weight * product;
            *distances += weight * distance;
        }
    }

    #[inline(always)]
    fn part(&self, index: usize) -> f64 {
        let Model { kernel, weights, inputs, bowl_slope, .. } = self.model;
        let (axis, at, rate) = (kernel.axes[index], self.coordinates[index], kernel.additive_rate);
        let curve = sum_pairs(weights, &inputs.columns[index], |weight, other| {
            weight * correlation(rate * axis.compare(at, other).1)
        });
        kernel.additive * axis.weight * curve + bowl_slope * kernel.bowl_part(index, at)
    }

    #[inline(always)]
    fn evaluate(&mut self) {
        let Model { kernel, weights, level, .. } = self.model;
        let sums = self.products.iter().zip(&self.distances);
        for (joint, (product, distance)) in self.joint.iter_mut().zip(sums) {
            *joint = kernel.joint(*product, *distance);
        }
        self.mean = level + dot(weights, &self.joint) + self.parts.iter().sum::<f64>();
    }
}
