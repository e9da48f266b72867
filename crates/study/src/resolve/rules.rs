//! `when`, `digits` and `forbid`.

use std::collections::BTreeMap;

use uphill_game::{Kind, Schema};
use uphill_search::{Condition, Dimension, Range, Rules};

use super::design::Lines;
use crate::{Design, Key, Mistake, Tune, limits};

pub const MOST_DIGITS: u64 = 15;

/// A `when` that has yet to be put after those that it depends on.
struct Waiting {
    key: Key,
    dimension: usize,
    condition: Condition,
    needs: Vec<usize>,
}

pub fn resolve(
    lines: &Lines<Tune>,
    dimensions: &[Dimension],
    forbid: &[String],
    schema: &Schema,
) -> Result<Rules, Mistake> {
    let parse = |key: &Key, text: &String| {
        Condition::parse(text, &schema.settings).map_err(|why| key.bad_value(why))
    };
    let mut rules = Rules { tuned: lines.keys().copied().collect(), ..Rules::default() };
    let mut waiting = BTreeMap::new();
    for (dimension, (&place, (key, tune))) in lines.iter().enumerate() {
        if let Some(text) = &tune.when {
            let key = key.join("when");
            let condition = parse(&key, text)?;
            waiting
                .insert(place, Waiting { key, dimension, needs: condition.settings(), condition });
        }
        if let Some(digits) = tune.digits {
            let key = key.join("digits");
            let range = &dimensions[dimension].range;
            if range.kind() != Kind::Real || matches!(range, Range::Choices(_)) {
                return Err(key.bad_key("only a range of real numbers is rounded"));
            }
            rules.digits.push((dimension, key.count(digits, 0..=MOST_DIGITS)? as usize));
        }
    }
    while let Some(first) = waiting.values().next() {
        let is_ready = |it: &Waiting| it.needs.iter().all(|place| !waiting.contains_key(place));
        let Some(place) = waiting.iter().find(|(_, it)| is_ready(it)).map(|(place, _)| *place)
        else {
            return Err(first.key.bad_value("the conditions depend on each other in a circle"));
        };
        let Waiting { dimension, condition, .. } =
            waiting.remove(&place).expect("it was just found");
        rules.when.push((dimension, condition));
    }

    let key = Key::new(["forbid"]);
    if forbid.len() > limits::RULES {
        return Err(key.bad_key(format_args!("there may be at most {} rules", limits::RULES)));
    } else if !forbid.is_empty() {
        rules.forbid = key.set(forbid, parse, Condition::to_string)?;
    }
    Ok(rules)
}

/// Drops the arms that `forbid` rules out by themselves, and says why if it leaves another nothing
/// to play, or rules out a fixed start.
pub fn apply_forbid(design: &mut Design) -> Result<(), String> {
    let is_untuned =
        |rule: &&Condition| rule.settings().iter().all(|it| !design.tuned().contains(it));
    let rules: Vec<_> = design.space.rules.forbid.iter().filter(is_untuned).collect();
    let is_allowed = |arm: &usize| {
        let settings = design.settings(*arm, &[]);
        !rules.iter().any(|rule| rule.holds(&settings))
    };
    design.arms =
        (0..design.arms.len()).filter(is_allowed).map(|arm| design.arms[arm].clone()).collect();
    if design.arms.is_empty() {
        return Err("this leaves nothing to play".into());
    }
    for arm in 0..design.arms.len() {
        let space = design.space_of(arm);
        let Some(allowed) = space.any_allowed() else {
            let words = design.settings(arm, &[]).assignments().join(" ");
            let place =
                if design.axes.is_empty() { String::new() } else { format!(" with {words}") };
            return Err(format!("this leaves next to no settings to play{place}"));
        };
        let is_started = |rule: &&Condition| {
            let named = rule.settings();
            let mut dimensions = design.tuned().iter().zip(&space.dimensions);
            dimensions.all(|(place, it)| it.start.is_some() || !named.contains(place))
        };
        if let Some(rule) = space.admit(&space.start(&allowed)).err().filter(is_started) {
            return Err(format!("`{rule}` rules out the `start`"));
        }
    }
    Ok(())
}
