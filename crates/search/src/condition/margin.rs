//! How far a condition is from changing, which shows the way out of what it forbids.
//!
//! This is the robustness of temporal logic: a comparison has the gap between its sides, `and` the
//! lesser of two margins, and `or` the greater.

use uphill_game::Value;

use super::{Condition, Item, Node, Operator};

impl Condition {
    /// Above 0 where it holds, and below 0 where it does not. It is infinite if no number decides.
    pub(crate) fn margin(&self, settings: &[Value]) -> f64 {
        self.0.margin(settings)
    }

    /// The places of the settings in those of its parts that make it what it is here. Of `a or b`,
    /// which holds, they are those of the sides that hold.
    pub(crate) fn deciding_settings(&self, settings: &[Value]) -> Vec<usize> {
        let (mut found, mut nodes) = (Vec::new(), vec![&self.0]);
        while let Some(node) = nodes.pop() {
            match node {
                Node::Not(inner) => nodes.push(inner),
                Node::Binary(Operator::And | Operator::Or, sides) => {
                    let whole = node.evaluate(settings);
                    nodes.extend(sides.iter().filter(|side| side.evaluate(settings) == whole));
                }
                _ => found.extend(node.settings()),
            }
        }
        found
    }
}

impl Node {
    fn margin(&self, settings: &[Value]) -> f64 {
        self.gap(settings).unwrap_or_else(|| {
            let holds = self.evaluate(settings) == Value::Bool(true);
            if holds { f64::INFINITY } else { f64::NEG_INFINITY }
        })
    }

    fn gap(&self, settings: &[Value]) -> Option<f64> {
        let number = |node: &Self| node.evaluate(settings).as_real();
        let margins = |sides: &[Self; 2]| sides.each_ref().map(|side| side.margin(settings));
        match self {
            Self::Not(inner) => inner.gap(settings).map(|gap| -gap),
            Self::Binary(Operator::And, sides) => margins(sides).into_iter().reduce(f64::min),
            Self::Binary(Operator::Or, sides) => margins(sides).into_iter().reduce(f64::max),
            Self::Binary(Operator::Compare([less, _, greater]), sides) => {
                let excess = number(&sides[0])? - number(&sides[1])?;
                Some(match (less, greater) {
                    (false, true) => excess,
                    (true, false) => -excess,
                    (true, true) => excess.abs(),
                    (false, false) => -excess.abs(),
                })
            }
            Self::In(inner, list) => {
                let number = number(inner)?;
                list.iter().filter_map(|item| item.depth(number)).reduce(f64::max)
            }
            _ => None,
        }
    }
}

impl Item {
    /// How far inside it a number lies.
    fn depth(&self, number: f64) -> Option<f64> {
        match *self {
            Self::One(ref value) => Some(-(number - value.as_real()?).abs()),
            Self::Span(low, high) => Some((number - low as f64).min(high as f64 - number)),
        }
    }
}
