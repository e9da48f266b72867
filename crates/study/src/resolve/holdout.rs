//! What a study's results are to hold for, and the instances that it sets aside to find that out.

use crate::{Instances, Key, Mistake, Study};

const USUAL_SHARE: f64 = 0.3;

/// By default a study with fewer instances than this holds out none...
const FEWEST_TO_DIVIDE: usize = 10;
/// ...and a larger one up to half, to reach the fewest on which winning every time is evidence.
const ENOUGH_HELD_OUT: usize = 6;

/// Whether the instances are a sample of others. A lone one can only stand for itself.
pub fn generalize(study: &Study, instances: &Instances) -> Result<bool, Mistake> {
    let key = Key::new(["validate", "generalize"]);
    match study.validate.generalize {
        Some(_) if instances.is_empty() => Err(key.bad_key("this study has no instances")),
        Some(generalize) => Ok(generalize),
        None => Ok(instances.has_held_out() || instances.fewest_in_a_set().is_some()),
    }
}

/// The share to hold out, if the study tunes on instances and names no others for its final.
pub fn share(
    study: &Study,
    instances: &Instances,
    generalize: bool,
) -> Result<Option<f64>, Mistake> {
    let key = Key::new(["validate", "holdout_share"]);
    let count = match divisible_count(study, instances) {
        Ok(count) => count,
        Err(why) if study.validate.holdout_share.is_some() => return Err(key.bad_key(why)),
        Err(_) => return Ok(None),
    };
    match study.validate.holdout_share {
        Some(share) if (0.0..1.0).contains(&share) => Ok(Some(share)),
        Some(_) => Err(key.bad_value("this must be at least 0, and below 1")),
        None if !generalize || count < FEWEST_TO_DIVIDE => Ok(Some(0.0)),
        None => {
            let percent = (100.0 * ENOUGH_HELD_OUT.min(count / 2) as f64 / count as f64).round();
            Ok(Some(USUAL_SHARE.max(percent / 100.0)))
        }
    }
}

/// How many instances there are to divide, or why there are none.
fn divisible_count(study: &Study, instances: &Instances) -> Result<usize, &'static str> {
    if study.tune.is_empty() {
        Err("nothing is tuned, so every instance is fresh")
    } else if instances.has_held_out() {
        Err("this study names the final's instances itself")
    } else {
        instances.fewest_in_a_set().ok_or("this takes two instances or more")
    }
}
