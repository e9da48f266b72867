//! What is held against a study only before it begins, as earlier releases ran such studies and their
//! folders must go on.

use uphill_search::Range;

use super::rules::MOST_DIGITS;
use super::tune;
use crate::{Error, Key, Mistake, Plan, Tune};

impl Plan {
    /// Refuses what would spoil a new run, and gives the mistakes that deserve only a warning.
    pub fn vet(&self) -> Result<Vec<Error>, Error> {
        let locate = |mistake: Mistake| mistake.locate(&self.study.source);
        check_digits(self).and_then(|()| check_starts(self)).map_err(locate)?;
        Ok(unused_steps(self).into_iter().map(locate).collect())
    }
}

fn check_digits(plan: &Plan) -> Result<(), Mistake> {
    let space = &plan.design.space;
    for &(dimension, digits) in &space.rules.digits {
        let (name, range) = (&space.dimensions[dimension].name, &space.dimensions[dimension].range);
        let needed = range.fewest_digits();
        if digits < needed {
            let advice = if needed as u64 > MOST_DIGITS {
                format!("it needs more than {MOST_DIGITS} digits, so leave them out")
            } else {
                format!("it needs digits = {needed} or more")
            };
            let why = format_args!("rounding would lose much of this range: {advice}");
            return Err(Key::new(["tune", name, "digits"]).bad_value(why));
        }
    }
    Ok(())
}

/// Fixed starts may leave nothing allowed, even by a rule that also names other settings.
fn check_starts(plan: &Plan) -> Result<(), Mistake> {
    let design = &plan.design;
    let has_starts = design.space.dimensions.iter().any(|it| it.start.is_some());
    if !has_starts || design.space.rules.forbid.is_empty() {
        return Ok(());
    }
    for space in (0..design.arms.len()).map(|arm| design.space_of(arm)) {
        let (middle, mut rng) = (space.middle(), plan.seeds.search("", "", 0).rng);
        if let Err(rule) = space.admit(&space.start(&middle))
            && space.allowed_start(&middle, &mut rng).is_none()
        {
            return Err(
                Key::new(["forbid"]).bad_key(format_args!("`{rule}` rules out the `start`"))
            );
        }
    }
    Ok(())
}

/// A step that is its range's default says nothing, as a run's own study spells that out.
fn unused_steps(plan: &Plan) -> Vec<Mistake> {
    if plan.searches.methods.iter().any(|method| method.kind.info.supports.strides) {
        return Vec::new();
    }
    let mut mistakes = Vec::new();
    for (dimension, &place) in plan.design.space.dimensions.iter().zip(plan.design.tuned()) {
        if !matches!(dimension.range, Range::Int { .. } | Range::Real { .. }) {
            continue;
        }
        let (key, line) = (Key::new(["tune", &dimension.name]), &plan.study.tune[&dimension.name]);
        let plain = Tune { step: None, ..line.clone() };
        let usual = tune::dimension(&key, &plain, &plan.schema.settings[place], false);
        let is_every_integer = line.integer == Some(true) && line.step == Some(1.into());
        if !is_every_integer && usual.is_ok_and(|usual| usual.range != dimension.range) {
            let advice = match line.step.as_ref().and_then(|step| step.as_text()) {
                Some(_) => "Only a number makes a grid, and `log = true` has ratios count alike",
                None => "For a grid, write `grid = true` beside it",
            };
            let why = format_args!("this has no effect, as no method here takes strides. {advice}");
            mistakes.push(key.join("step").bad_value(why));
        }
    }
    mistakes
}
