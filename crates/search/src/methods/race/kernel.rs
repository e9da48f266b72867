//! The prior over utilities: a sum of simple models, each with a variance of its own.
//!
//! A linear term, a bowl and a full quadratic make a regression, which pools the weak evidence of
//! noisy games and finds the bottom of a smooth valley. An additive term lets each setting have a
//! curve of its own. A rational quadratic kernel takes up all that is left. Each axis has a weight,
//! which is automatic relevance determination.

use super::frame::Frame;
use super::parameters::{Parameters, Term};

/// The bowl's depth is expected to be this many times its standard deviation, so that the model
/// takes the games for a hill until they show otherwise.
const BOWL_CONFIDENCE: f64 = 1.7;

pub struct Kernel {
    pub axes: Vec<Axis>,
    pub linear: f64,
    pub quadratic: f64,
    pub bowl: f64,
    pub additive: f64,
    pub residual: f64,
    /// Of a point's own part, which says nothing of its neighbours.
    pub nugget: f64,
    /// One over the square of a length scale.
    pub additive_rate: f64,
    pub residual_rate: f64,
    /// Gives the bowl's heights a variance of about 1.
    pub bowl_scale: f64,
}

#[derive(Clone, Copy)]
pub struct Axis {
    pub is_ordered: bool,
    pub weight: f64,
    /// The coordinate of the bowl's bottom.
    pub anchor: f64,
}

/// Some points, as the kernel needs them.
pub struct Inputs {
    /// Their coordinates, by axis.
    pub columns: Vec<Vec<f64>>,
    pub bowls: Vec<f64>,
}

/// Weighted sums over the axes, between one point and each of several.
pub struct Sums {
    pub products: Vec<f64>,
    pub distances: Vec<f64>,
    pub additive: Vec<f64>,
}

/// The rational quadratic correlation at a squared distance.
#[inline(always)]
pub fn correlation(distance: f64) -> f64 {
    1.0 / (1.0 + distance)
}

impl Kernel {
    /// `anchor` is where the best was thought to be before any games.
    pub fn new(frame: &Frame, parameters: &Parameters, anchor: &[Option<f64>]) -> Self {
        let mut axes: Vec<_> = (frame.axes.iter().zip(frame.coordinates(anchor)).enumerate())
            .map(|(index, (axis, anchor))| Axis {
                is_ordered: axis.is_ordered,
                weight: parameters.relevance(index) / frame.axes.len() as f64,
                anchor: if axis.is_ordered { anchor } else { 0.0 },
            })
            .collect();
        // An anchor that the search has left behind gives way to the observations' centre.
        let count = axes.iter().filter(|axis| axis.is_ordered).count().max(1) as f64;
        let remoteness = axes.iter().map(|axis| axis.anchor * axis.anchor).sum::<f64>() / count;
        let share = 1.0 / (1.0 + remoteness * remoteness / 4.0);
        axes.iter_mut().for_each(|axis| axis.anchor *= share);
        Self {
            linear: parameters.value(Term::Linear),
            quadratic: parameters.value(Term::Quadratic),
            bowl: parameters.value(Term::Bowl),
            additive: parameters.value(Term::Additive),
            residual: parameters.value(Term::Residual),
            nugget: parameters.value(Term::Nugget),
            additive_rate: parameters.value(Term::AdditiveRate),
            residual_rate: parameters.value(Term::ResidualRate),
            bowl_scale: (axes.len() as f64 / (2.0 + 4.0 * remoteness * share * share)).sqrt(),
            axes,
        }
    }

    pub fn inputs(&self, columns: Vec<Vec<f64>>) -> Inputs {
        let mut bowls = vec![0.0; columns[0].len()];
        for (index, column) in columns.iter().enumerate() {
            bowls.iter_mut().zip(column).for_each(|(sum, at)| *sum += self.bowl_part(index, *at));
        }
        Inputs { columns, bowls }
    }

    /// What one axis adds to a point's height in the bowl.
    #[inline(always)]
    pub fn bowl_part(&self, axis: usize, at: f64) -> f64 {
        let Axis { is_ordered, weight, anchor } = self.axes[axis];
        if is_ordered { self.bowl_scale * weight * (at * (at - 2.0 * anchor) - 1.0) } else { 0.0 }
    }

    /// The prior mean utility at a height of 1 in the bowl.
    pub fn bowl_mean(&self) -> f64 {
        -BOWL_CONFIDENCE * self.bowl.sqrt()
    }

    /// Between point `index` of `from` and the first `count` of `to`.
    #[inline(always)]
    pub fn sums(&self, from: &Inputs, index: usize, to: &Inputs, count: usize) -> Sums {
        let [mut products, mut distances, mut additive] = [(); 3].map(|()| vec![0.0; count]);
        for ((axis, from), to) in self.axes.iter().zip(&from.columns).zip(&to.columns) {
            let (at, to) = (from[index], &to[..count]);
            for other in 0..count {
                let (product, distance) = axis.compare(at, to[other]);
                products[other] += axis.weight * product;
                distances[other] += axis.weight * distance;
                additive[other] += axis.weight * correlation(self.additive_rate * distance);
            }
        }
        Sums { products, distances, additive }
    }

    /// The covariances of the points that these are the sums of.
    #[inline(always)]
    pub fn covariances(&self, sums: &Sums, bowl: f64, to: &Inputs) -> Vec<f64> {
        let count = sums.products.len();
        let (distances, additive) = (&sums.distances[..count], &sums.additive[..count]);
        let (bowls, mut covariances) = (&to.bowls[..count], vec![0.0; count]);
        for (other, covariance) in covariances.iter_mut().enumerate() {
            // The 1 is for the unknown level of all the utilities.
            *covariance = 1.0
                + self.joint(sums.products[other], distances[other])
                + self.additive * additive[other]
                + self.bowl * bowl * bowls[other]
                + if distances[other] == 0.0 { self.nugget } else { 0.0 };
        }
        covariances
    }

    /// The terms that are not a sum over the axes, and the linear one.
    #[inline(always)]
    pub fn joint(&self, product: f64, distance: f64) -> f64 {
        product * (self.linear + self.quadratic * product)
            + self.residual * correlation(self.residual_rate * distance)
    }
}

impl Axis {
    /// The product of two coordinates and their squared distance. Names count as one-hot vectors.
    #[inline(always)]
    pub fn compare(&self, a: f64, b: f64) -> (f64, f64) {
        if self.is_ordered {
            (a * b, (a - b) * (a - b))
        } else {
            let same = if a == b { 1.0 } else { 0.0 };
            (same, 2.0 - 2.0 * same)
        }
    }
}
