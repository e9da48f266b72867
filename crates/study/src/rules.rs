//! Reads `when`, `digits` and `forbid`, and gives each arm the space that they leave it.

use std::collections::BTreeMap;
use std::sync::Arc;

use uphill_game::Schema;
use uphill_search::{Condition, Dimension, Range, Rules, Space};

use crate::{Entry, Mistake, Plan};

const MOST_RULES: usize = 1000;

/// `lines` are those of `[tune]`, by their settings' places.
pub fn read(
    lines: &BTreeMap<usize, Entry>,
    dimensions: &[Dimension],
    forbid: Option<&Entry>,
    schema: &Schema,
) -> Result<Rules, Mistake> {
    let condition = |entry: &Entry| {
        Condition::parse(entry.text()?, &schema.settings).map_err(|why| entry.bad_value(why))
    };
    let mut rules = Rules { tuned: lines.keys().copied().collect(), ..Rules::default() };
    let mut waiting = BTreeMap::new();
    for (dimension, (&place, line)) in lines.iter().enumerate() {
        for key in line.table()?.0 {
            match key.name {
                "when" => {
                    let when = condition(&key)?;
                    waiting.insert(place, (dimension, when.settings(), when, key));
                }
                "digits" if !matches!(dimensions[dimension].range, Range::Real { .. }) => {
                    return Err(key.bad_key("only a range of real numbers is rounded"));
                }
                "digits" => rules.digits.push((dimension, key.count(0..=15)? as usize)),
                _ => {}
            }
        }
    }
    while let Some((_, (.., first))) = waiting.first_key_value() {
        let is_ready = |needs: &[usize]| needs.iter().all(|place| !waiting.contains_key(place));
        let ready = waiting.iter().find(|(_, it)| is_ready(&it.1)).map(|(place, _)| *place);
        let circle = || first.bad_value("the conditions depend on each other in a circle");
        let place = ready.ok_or_else(circle)?;
        rules.when.extend(waiting.remove(&place).map(|(dimension, _, when, _)| (dimension, when)));
    }
    rules.forbid = match forbid {
        Some(entry) if entry.text().is_ok() => vec![condition(entry)?],
        Some(entry) if entry.items()?.len() > MOST_RULES => {
            return Err(entry.bad_key(format_args!("there may be at most {MOST_RULES} rules")));
        }
        Some(entry) => entry.set(condition, Condition::to_string)?,
        None => Vec::new(),
    };
    Ok(rules)
}

impl Plan {
    /// The space as one arm sees it, since a condition may name what is compared.
    pub fn space_of(&self, arm: usize) -> Arc<Space> {
        if self.space.rules.is_empty() {
            return Arc::clone(&self.space);
        }
        let mut space = Space::clone(&self.space);
        space.rules.settings = self.settings(arm, &[]).to_vec();
        Arc::new(space)
    }

    /// Drops the arms that `forbid` rules out by themselves, and says why if it leaves another
    /// nothing to play, or rules out a fixed start.
    pub(crate) fn apply_forbid(&mut self) -> Result<(), String> {
        let is_untuned =
            |rule: &&Condition| rule.settings().iter().all(|it| !self.tuned.contains(it));
        let rules: Vec<_> = self.space.rules.forbid.iter().filter(is_untuned).collect();
        let is_allowed = |arm: &usize| {
            let settings = self.settings(*arm, &[]);
            !rules.iter().any(|rule| rule.holds(&settings))
        };
        self.arms =
            (0..self.arms.len()).filter(is_allowed).map(|arm| self.arms[arm].clone()).collect();
        if self.arms.is_empty() {
            return Err("this leaves nothing to play".into());
        }
        for arm in 0..self.arms.len() {
            let space = self.space_of(arm);
            let Some(allowed) = space.any_allowed() else {
                let words = self.game.schema().assignments(&self.settings(arm, &[])).join(" ");
                let place =
                    if self.axes.is_empty() { String::new() } else { format!(" with {words}") };
                return Err(format!("this leaves next to no settings to play{place}"));
            };
            let is_started = |rule: &&Condition| {
                let named = rule.settings();
                let mut dimensions = self.tuned.iter().zip(&space.dimensions);
                dimensions.all(|(place, it)| it.start.is_some() || !named.contains(place))
            };
            if let Some(rule) = space.admit(&space.start(&allowed)).err().filter(is_started) {
                return Err(format!("`{rule}` rules out the `start`"));
            }
        }
        Ok(())
    }
}
