//! Chooses the model: its hyperparameters and its view of the cube, by their marginal likelihood.

use std::sync::Arc;

use super::frame::{self, Frame, View};
use super::kernel::Kernel;
use super::model::Model;
use super::observation::{Candidate, Observation};
use super::parameters::Parameters;
use super::risk::Risk;
use super::{gradient, utility};
use crate::Space;

/// With fewer observations than this a step is cheap, and a fit takes several.
const FEW_OBSERVATIONS: usize = 200;
const MOST_STEPS: usize = 6;
/// Correlations are judged only from so many observations for each number.
const OBSERVATIONS_TO_WHITEN: usize = 5;
/// The log likelihood by which a view must beat the plain one. On a wide range ratios tend to
/// matter, so warping has the benefit of the doubt.
const WARPING_PENALTY: f64 = -3.0;
const WHITENING_PENALTY: f64 = 6.0;

/// Each fit goes on from the last.
#[derive(Clone)]
pub struct Fitter {
    /// Where the best was thought to be before any games.
    anchor: Candidate,
    parameters: Parameters,
    view: View,
    fits: u64,
}

impl Fitter {
    pub fn new(space: &Space, anchor: Candidate) -> Self {
        Self { anchor, parameters: Parameters::new(space), view: View::default(), fits: 0 }
    }

    /// There must be an observation.
    pub fn fit(&mut self, space: &Space, observations: Arc<[Observation]>, risk: Risk) -> Model {
        let transformations = utility::transformations(&observations, risk);
        let model_of = |parameters: &Parameters, view| {
            let frame = Frame::new(space, &observations, view);
            let kernel = Kernel::new(&frame, parameters, &self.anchor.place);
            Model::new(Arc::clone(&observations), &transformations, frame, kernel, parameters)
        };
        let steps = match self.fits {
            0 => 2 * MOST_STEPS,
            _ => (FEW_OBSERVATIONS / observations.len()).min(MOST_STEPS),
        };
        for _ in 1..steps {
            self.parameters.climb(&gradient::of(&model_of(&self.parameters, self.view)));
        }
        let mut model = model_of(&self.parameters, self.view);
        if let Some(view) = self.rival_view(space, observations.len()) {
            let rival = model_of(&self.parameters, view);
            if rival.log_likelihood - penalty(view) > model.log_likelihood - penalty(self.view) {
                (model, self.view) = (rival, view);
            }
        }
        self.parameters.climb(&gradient::of(&model));
        self.fits += 1;
        model
    }

    /// The fits take turns to try each change of view.
    fn rival_view(&self, space: &Space, observations: usize) -> Option<View> {
        let View { warped, whitened } = self.view;
        let numbers = space.ranges().filter(|range| range.is_ordered()).count();
        if self.fits.is_multiple_of(2) {
            space.ranges().any(frame::is_wide).then_some(View { warped: !warped, whitened })
        } else if whitened || numbers > 1 && observations > OBSERVATIONS_TO_WHITEN * numbers {
            Some(View { warped, whitened: !whitened })
        } else {
            None
        }
    }
}

fn penalty(view: View) -> f64 {
    f64::from(view.warped) * WARPING_PENALTY + f64::from(view.whitened) * WHITENING_PENALTY
}
