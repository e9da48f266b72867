//! A number that is worked out from settings, and how far it can reach.

use std::fmt;

use uphill_game::Setting;

use super::functions::Function;
use super::{Node, Operator, parse};

/// What one side of a [`Condition`](super::Condition)'s comparison may be, such as `2 * width + 1`.
#[derive(Clone, Debug, PartialEq)]
pub struct Formula(Node);

/// The least and the greatest.
type Bounds = [f64; 2];

impl Formula {
    /// Reads it in the language of conditions.
    pub fn parse(text: &str, settings: &[Setting]) -> Result<Self, String> {
        parse::formula(text, settings).map(Self)
    }

    /// The places of the settings that it names.
    pub fn settings(&self) -> Vec<usize> {
        self.0.settings()
    }

    /// A least and a greatest value that it never passes, given those of the setting at each place.
    /// There are none if it may grow without end, or be no number.
    pub fn bounds(&self, of_setting: &dyn Fn(usize) -> Option<[f64; 2]>) -> Option<[f64; 2]> {
        bounds(&self.0, of_setting)
    }
}

fn bounds(node: &Node, of_setting: &dyn Fn(usize) -> Option<Bounds>) -> Option<Bounds> {
    let inner = || node.children().iter().map(|it| bounds(it, of_setting)).collect();
    let found = match node {
        Node::Literal(value) => [value.as_score()?; 2],
        Node::Setting(place, _) => of_setting(*place)?,
        Node::Not(_) | Node::In(..) | Node::Call(Function::IsNa, _) => [0.0, 1.0],
        Node::Binary(Operator::And | Operator::Or | Operator::Compare(_), _) => [0.0, 1.0],
        Node::Binary(operator, _) => {
            let sides: Option<Vec<Bounds>> = inner();
            of_operator(*operator, sides?.try_into().ok()?)?
        }
        Node::Call(function, _) => of_function(*function, &inner()?),
    };
    found.iter().all(|end| end.is_finite()).then_some(found)
}

fn of_operator(operator: Operator, [left, right]: [Bounds; 2]) -> Option<Bounds> {
    let has_zero = |[low, high]: Bounds| low <= 0.0 && 0.0 <= high;
    let is_one_value = |[low, high]: Bounds| low == high;
    let mut lefts = left.to_vec();
    match operator {
        Operator::Divide | Operator::Quotient | Operator::Remainder if has_zero(right) => {
            return None;
        }
        Operator::Remainder if !(is_one_value(left) && is_one_value(right)) => {
            return Some([right[0].min(0.0), right[1].max(0.0)]);
        }
        Operator::Power if left[0] < 0.0 && !is_one_value(right) => return None,
        Operator::Power if has_zero(left) && right[0] < 0.0 => return None,
        Operator::Power if has_zero(left) => lefts.push(0.0),
        _ => {}
    }
    // What is left only rises or only falls with each side, so its extremes are at the corners.
    let corners = lefts.iter().flat_map(|&a| right.map(|b| operator.of_numbers(a, b)));
    let corners: Vec<_> = corners.collect();
    if corners.iter().any(|corner| corner.is_nan()) {
        return None;
    }
    Some([Function::Min, Function::Max].map(|extreme| extreme.of_numbers(&corners)))
}

fn of_function(function: Function, arguments: &[Bounds]) -> Bounds {
    let at =
        |side: usize| function.of_numbers(&Vec::from_iter(arguments.iter().map(|it| it[side])));
    match (function, arguments[0]) {
        (Function::Abs, [low, high]) => [low.max(-high).max(0.0), high.max(-low)],
        _ => [at(0), at(1)],
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.write(f, 0)
    }
}
