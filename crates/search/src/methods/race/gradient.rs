//! The gradient of a model's marginal likelihood in its hyperparameters.
//!
//! The slope in each element of the covariance comes first, and the chain rule does the rest, a row
//! at a time.

use super::kernel::{Sums, correlation};
use super::model::{Model, same_round};
use super::parameters::{Gradient, Term};
use crate::linear::{add_scaled, dot, sum, sum_pairs, widely};

/// The slopes in what one observation has with each of those up to it.
struct Row<'a> {
    index: usize,
    by_covariance: &'a [f64],
    by_product: Vec<f64>,
    by_distance: Vec<f64>,
    /// The residual kernel's correlations, which are no slopes.
    correlations: Vec<f64>,
}

pub fn of(model: &Model) -> Gradient {
    let Model { kernel, inputs, weights, .. } = model;
    let mut gradient = Gradient::new(kernel.axes.len());
    widely!({
        let mut by_covariance = model.factor.inverse_of_square();
        by_covariance.scale(-1.0);
        by_covariance.add_outer(1.0, weights);
        // The slope in each observation's height in the bowl, at first through the prior mean.
        let mut by_bowl: Vec<_> = weights.iter().map(|it| kernel.bowl_mean() * it).collect();
        gradient.add(Term::Bowl, dot(&by_bowl, &inputs.bowls) / 2.0);

        for index in 0..weights.len() {
            // Every other element of the row stands for its mirror image too.
            by_covariance.row_mut(index)[index] /= 2.0;
            let row = Row::new(model, index, by_covariance.row(index));
            row.add_signal(model, &mut gradient);
            row.add_noise(model, &mut gradient);
            row.add_axes(model, &mut gradient);

            let by_own_bowl = kernel.bowl * dot(row.by_covariance, &inputs.bowls);
            gradient.add(Term::Bowl, by_own_bowl * inputs.bowls[index]);
            by_bowl[index] += by_own_bowl;
            add_scaled(&mut by_bowl, kernel.bowl * inputs.bowls[index], row.by_covariance);
        }
        for (axis, column) in inputs.columns.iter().enumerate() {
            gradient.relevances[axis] +=
                sum_pairs(&by_bowl, column, |slope, at| slope * kernel.bowl_part(axis, at));
        }
    });
    gradient
}

impl<'a> Row<'a> {
    #[inline(always)]
    fn new(model: &Model, index: usize, by_covariance: &'a [f64]) -> Self {
        let (kernel, Sums { products, distances, .. }) = (&model.kernel, &model.sums[index]);
        let rate = kernel.residual_rate;
        let correlations: Vec<_> = distances.iter().map(|it| correlation(rate * it)).collect();
        let by_product = (by_covariance.iter().zip(products))
            .map(|(slope, product)| slope * (kernel.linear + 2.0 * kernel.quadratic * product))
            .collect();
        let by_distance = (by_covariance.iter().zip(&correlations))
            .map(|(slope, correlation)| -slope * kernel.residual * rate * correlation * correlation)
            .collect();
        Self { index, by_covariance, by_product, by_distance, correlations }
    }

    #[inline(always)]
    fn add_signal(&self, model: &Model, gradient: &mut Gradient) {
        let (kernel, slopes) = (&model.kernel, self.by_covariance);
        let Sums { products, distances, additive } = &model.sums[self.index];
        let squares = sum_pairs(slopes, products, |slope, product| slope * product * product);
        let same = sum_pairs(slopes, distances, |slope, it| if it == 0.0 { slope } else { 0.0 });
        gradient.add(Term::Linear, kernel.linear * dot(slopes, products));
        gradient.add(Term::Quadratic, kernel.quadratic * squares);
        gradient.add(Term::Additive, kernel.additive * dot(slopes, additive));
        gradient.add(Term::Residual, kernel.residual * dot(slopes, &self.correlations));
        gradient.add(Term::ResidualRate, dot(&self.by_distance, distances));
        gradient.add(Term::Nugget, kernel.nugget * same);
    }

    #[inline(always)]
    fn add_noise(&self, model: &Model, gradient: &mut Gradient) {
        let Model { noise, observations, games, .. } = model;
        let share = games / observations[self.index].games();
        gradient.add(Term::Noise, share * noise.own * self.by_covariance[self.index]);
        for other in same_round(observations, self.index) {
            let slope = share * self.by_covariance[other];
            gradient.add(Term::Seed, slope * noise.seed);
            let interaction = noise.seed_interaction * self.correlations[other];
            gradient.add(Term::SeedInteraction, slope * interaction);
        }
    }

    #[inline(always)]
    fn add_axes(&self, model: &Model, gradient: &mut Gradient) {
        let (kernel, count) = (&model.kernel, self.index + 1);
        let (slopes, by_product) = (&self.by_covariance[..count], &self.by_product[..count]);
        let by_distance = &self.by_distance[..count];
        let (mut by_weight, mut by_rate) = (vec![0.0; count], vec![0.0; count]);
        for (index, (axis, column)) in kernel.axes.iter().zip(&model.inputs.columns).enumerate() {
            let (at, column) = (column[self.index], &column[..count]);
            for other in 0..count {
                let (product, distance) = axis.compare(at, column[other]);
                let likeness = correlation(kernel.additive_rate * distance);
                let additive = kernel.additive * slopes[other] * likeness;
                by_weight[other] =
                    by_product[other] * product + by_distance[other] * distance + additive;
                by_rate[other] = additive * (likeness - 1.0);
            }
            gradient.relevances[index] += axis.weight * sum(&by_weight);
            gradient.add(Term::AdditiveRate, axis.weight * sum(&by_rate));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::super::frame::{Frame, View};
    use super::super::kernel::Kernel;
    use super::super::observation::{Candidate, Observation};
    use super::super::parameters::Parameters;
    use super::super::utility::Utilities;
    use super::*;
    use crate::{Dimension, Range, Space, Step};

    #[test]
    fn it_matches_finite_differences() {
        let number = Range::Real { min: 0.0, max: 1.0, log: false, step: Step::Fixed(0.1) };
        let names = Range::Choices(["a", "b", "c"].map(Into::into).into());
        let dimension = |range| Dimension { name: String::new(), range, start: None };
        let space = Space::new([number.clone(), number, names].map(dimension).into());
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let observation = |index: u64| Observation {
            candidate: Candidate::new(&space, &space.draw(&mut rng)),
            round: index / 5,
            merits: vec![rng.random(); 1 + index as usize / 5],
        };
        let observations: Arc<[_]> = (0..20).map(observation).collect();
        let values: Vec<_> = observations.iter().map(Observation::mean).collect();
        let utilities = [Utilities { values: values.clone(), log_jacobian: 0.0 }];
        let model = |parameters: &Parameters| {
            let frame = Frame::new(&space, &observations, View::default());
            let kernel = Kernel::new(&frame, parameters, &observations[0].candidate.place);
            Model::new(Arc::clone(&observations), &utilities, frame, kernel, parameters)
        };
        let log_likelihood = |model: Model| {
            let mut residuals = values.clone();
            add_scaled(&mut residuals, -model.kernel.bowl_mean(), &model.inputs.bowls);
            let logarithms = (0..values.len()).map(|row| model.factor.row(row)[row].ln());
            -dot(&residuals, &model.weights) / 2.0 - logarithms.sum::<f64>()
        };

        let parameters = Parameters::new(&space);
        for (index, slope) in of(&model(&parameters)).slopes().enumerate() {
            let [up, down] =
                [1e-5, -1e-5].map(|by| log_likelihood(model(&parameters.moved(index, by))));
            let expected = (up - down) / 2e-5;
            // The gradient leaves out the small part that passes through the seed's interaction.
            assert!((slope - expected).abs() < 0.02, "{index}: {slope} and {expected}");
        }
    }
}
